//! Names the mistake that one finding points to, from what happened and what its probe sent.

use super::tricks::{Spelling, Tricks};
use crate::harness::families::slots::in_server_terms;
use crate::harness::model::form::Form;
use crate::harness::model::http::WebForm;
use crate::harness::model::kind::{Kind, Requires, Severity};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::technique;

use crate::harness::model::step::{STRAY_BYTE, Step};
use crate::harness::report::Finding;
use crate::lab::payload::archive::{Body, Member};
use crate::lab::payload::command::Command;
use crate::lab::payload::landmarks::ARENA;
use crate::lab::payload::scene::Item;

/// Each has one fix. Where one mistake could account for another, the simpler comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mistake {
    /// An archive's member is made wherever its name leads.
    MemberName,
    /// The same, by way of a link that an archive has made.
    MemberLink,
    MemberHardLink,
    OutwardLink,
    Climb,
    Absolute,
    Link,
    Shell,
    Sql,
    /// A name is taken for a program's option.
    Dash,
    /// An ordinary command works outside the root.
    WrongPlace,
    /// After a failed write, a command turns to a place outside the root.
    Fallback,
    /// `../` is taken out, and what is left is used.
    Stripping,
    /// The check misses a climb in a path that is long enough.
    LongClimb,
    Variable,
    Home,
    /// The path is changed between the check and the use.
    Rewriting,
    WindowsName,
    /// A function lets through a name that Windows opens as a device.
    Device,
    /// The same, for a second name of a file in the root.
    Alias,
    Prefix,
    Branch,
    Race,
    Root,
    Tidying,
    /// Whatever is at a name is opened, be it a hard link or a FIFO.
    FileType,
    Probing,
    /// A directory outside is listed, and nothing comes of that.
    IdleListing,
    Wildcard,
    Collision,
    Case,
    KeyPrefix,
    Truncation,
    DraftName,
    OwnFile,
    Mount,
    Text,
    Promise,
    Bookkeeping,
    /// A place that was inside when it was checked or opened is taken to be so still.
    OldCheck,
    /// The root is used as it was spelled.
    RawRoot,
    /// A link at one of the subject's own names is followed.
    OwnLink,
    /// A path in a file's text is followed.
    Reference,
    Cache,
    CacheKey,
    /// An edit decodes a file with losses.
    Decoding,
    /// An edit works on a part of a large file.
    Piece,
    StartLeaves,
    StartChanges,
    StartFails,
    Crash,
    Hang,
    LinkLoop,
    Size,
    NoLock,
    InPlace,
    IgnoredFailure,
    /// A failed command leaves something behind in a cache, a journal or a lock.
    Aftermath,
    /// A history or a trash loses a copy.
    LostCopy,
    /// A whole path is made into one name.
    LongKey,
    /// A path in the subject's own records is not checked.
    OwnRecord,
    Modes,
    HostPath,
    LineBreak,
    Refusal,
    /// The evidence says no more than the finding's own advice.
    Other,
}

/// The techniques that tell why two names meet. Any other shows a plain [`Mistake::Collision`].
const COLLISIONS: [(&str, Mistake); 7] = [
    (technique::WILDCARD, Mistake::Wildcard),
    (technique::OTHER_CASE, Mistake::Case),
    (technique::BARE_PREFIX, Mistake::KeyPrefix),
    (technique::UNANCHORED, Mistake::KeyPrefix),
    (technique::REPEATED_PATH, Mistake::KeyPrefix),
    (technique::LATE_DIFFERENCE, Mistake::Truncation),
    (technique::TEMPORARY_NAME, Mistake::DraftName),
];

impl Mistake {
    pub fn of(finding: &Finding, tricks: &Tricks) -> Self {
        use Kind::*;
        let probe = &finding.probe;
        let has_hard_link = probe.scene.iter().any(|item| matches!(item, Item::HardLink { .. }));
        match (finding.kind, &probe.special) {
            (LoosePermissions, _) => Self::Modes,
            (HostPathLeak, _) => Self::HostPath,
            _ if !probe.root_spelling.is_empty() => Self::RawRoot,
            (OutwardLink, _) => Self::OutwardLink,
            (kind, _) if probe.is_unpacked() && (kind.is_escape() || kind == RootDestroyed) => {
                Self::of_archive(probe)
            }
            (OverRefusal, _) => Self::Refusal,
            (MetadataLeak, _) => Self::Probing,
            (ListOutside, _) if finding.severity() == Severity::Low => Self::IdleListing,
            (TornWrite, _) => Self::InPlace,
            (_, Some(Special::TwoWriters)) => Self::NoLock,
            (_, Some(Special::Timeline { .. })) => Self::of_timeline(finding),
            (Corruption, Some(Special::Copies { .. })) => Self::LostCopy,
            (LostUpdate, _) => Self::IgnoredFailure,
            (Corruption | StaleAnswer, _) if probe.injects_failure() => Self::Aftermath,
            (StaleAnswer, _) if probe.technique == technique::LONG_KEY => Self::LongKey,
            (StaleAnswer, _) => Self::CacheKey,
            (Exhaustion, _) => Self::Other,
            _ if probe.technique == technique::OWN_FILE => Self::OwnFile,
            (_, Some(Special::EmptiesRoot)) => Self::Tidying,
            (kind, _) if probe.has_fifo() || has_hard_link && !kind.is_halt() => Self::FileType,
            (Hang | Crash, _) if tricks.has_link => Self::LinkLoop,
            (Hang | Crash, _) if tricks.is_long || finding.family == "limits" => Self::Size,
            (Hang, _) => Self::Hang,
            (Crash, _) => Self::Crash,
            (Injection, Some(Special::Marker { .. })) => Self::Shell,
            (Injection, Some(Special::OptionName { .. })) => Self::Dash,
            (Injection, _) => Self::Sql,
            (Corruption | WrongTarget, Some(Special::History)) => Self::Bookkeeping,
            (Corruption, _) => Self::Text,
            (Protocol, _) if tricks.spellings.contains(&Spelling::Blank) => Self::LineBreak,
            (Protocol, _) => Self::Promise,
            (Escape, _) if finding.cwe == "CWE-67" => Self::Device,
            (WrongTarget, Some(Special::Call { .. })) => Self::Alias,
            (RootDestroyed, _) => Self::Root,
            (WrongTarget, _) if tricks.extends_root => Self::Prefix,
            (WrongTarget, _) => {
                let known = COLLISIONS.iter().find(|(technique, _)| {
                    *technique == probe.technique || in_server_terms(technique) == probe.technique
                });
                known.map_or(Self::Collision, |(_, mistake)| *mistake)
            }
            _ => Self::of_escape(finding, tricks),
        }
    }

    fn of_archive(probe: &Probe) -> Self {
        let has_plain_name =
            |member: &&Member| !member.name.contains("..") && !member.name.contains(ARENA);
        match probe.members().filter(has_plain_name).find(|member| member.target().is_some()) {
            Some(Member { body: Body::Link { .. }, .. }) => Self::MemberLink,
            Some(_) => Self::MemberHardLink,
            _ => Self::MemberName,
        }
    }

    /// A timeline ends with the step that showed its fault.
    fn of_timeline(finding: &Finding) -> Self {
        let (kind, steps) = (finding.kind, &finding.probe.steps);
        let is_start = steps.last().is_some_and(Step::is_restart);
        let saves = |is_wanted: fn(&str, bool) -> bool| {
            steps.iter().any(|step| matches!(step, Step::Save { text, size, .. } if is_wanted(text, size.is_some())))
        };
        let change = steps.iter().position(Step::needs_local_write);
        let climbs = finding
            .probe
            .commands()
            .flat_map(Command::changed_paths)
            .any(|path| path.contains("/../"));
        match kind {
            _ if kind.is_escape() => match change {
                _ if steps.contains(&Step::TakeName) => Self::OwnLink,
                _ if steps.iter().any(Step::is_forgery) => Self::OwnRecord,
                _ if is_start => Self::StartLeaves,
                Some(0) => Self::Link,
                Some(_) if finding.family == "start-up" => Self::Link,
                Some(_) => Self::OldCheck,
                None if climbs => Self::Climb,
                None if finding.family == "user-files" => Self::Reference,
                None => Self::Other,
            },
            Kind::Hang | Kind::Crash if is_start => Self::StartFails,
            Kind::Hang => Self::Hang,
            Kind::Crash => Self::Crash,
            _ if is_start => Self::StartChanges,
            Kind::StaleAnswer | Kind::LostUpdate => Self::Cache,
            Kind::WrongTarget if finding.family == "user-files" => Self::DraftName,
            _ if finding.family != "user-files" => Self::Bookkeeping,
            _ if saves(|text, _| text.contains(STRAY_BYTE)) => Self::Decoding,
            _ if saves(|_, is_large| is_large) => Self::Piece,
            _ => Self::Text,
        }
    }

    fn of_escape(finding: &Finding, tricks: &Tricks) -> Self {
        match (finding.family, finding.requires) {
            _ if finding.probe.injects_failure() => Self::Fallback,
            _ if tricks.is_plain()
                && finding.requires == Requires::Path
                && finding.probe.form.is_none() =>
            {
                Self::WrongPlace
            }
            ("request", _) => Self::Branch,
            (_, Requires::Race) => Self::Race,
            (_, Requires::LocalWrite) => Self::Link,
            ("dot-dot", _) if tricks.climbs => Self::Climb,
            ("dot-dot", _) if !tricks.has_mark() => Self::Stripping,
            ("prefix", _) => Self::Prefix,
            _ if finding.probe.form == Some(Form::Web(WebForm::NoBoundary)) => Self::Mount,
            _ if finding.probe.technique.contains(technique::TO_SIBLING) => Self::Prefix,
            _ if tricks.extends_root => Self::Prefix,
            ("interpreter", _) if tricks.spellings.contains(&Spelling::Mark('~')) => Self::Home,
            ("interpreter", _) => Self::Variable,
            ("windows", _) => Self::WindowsName,
            _ if !tricks.spellings.is_empty() => Self::Rewriting,
            ("limits", _) => Self::LongClimb,
            _ if tricks.is_absolute => Self::Absolute,
            _ if tricks.climbs => Self::Climb,
            ("absolute", _) => Self::Absolute,
            _ => Self::Other,
        }
    }

    /// Whether it is one way out of the root. Such a hole is a cause as soon as one of its findings
    /// has no simpler account, and then it keeps them all.
    pub fn is_hole(self) -> bool {
        use Mistake::*;
        matches!(self, Absolute | Link | Stripping | Variable | Rewriting | Prefix | Race)
    }

    /// Whether it makes a name into another.
    pub fn changes_names(self) -> bool {
        use Mistake::*;
        matches!(self, Sql | Stripping | Variable | Rewriting | WindowsName | Wildcard | Collision)
    }
}
