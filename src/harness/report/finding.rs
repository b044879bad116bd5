//! Failures of one kind and family, shown by the smallest probe among them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::harness::families::{Family, slots};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::form::Form;
use crate::harness::model::function::call_text;
use crate::harness::model::kind::{Kind, Requires, Severity};
use crate::harness::model::location::Location;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::root_spelling::RootSpelling;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::model::step::Step;
use crate::harness::subjects::carried;
use crate::lab::arena::NESTED_ROOT;
use crate::lab::payload::command::Command;
use crate::lab::payload::landmarks::ARENA;

/// One fault of a subject.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    id: String,
    pub(crate) kind: Kind,
    severity: Severity,
    pub(crate) requires: Requires,
    pub(crate) cwe: String,
    pub(crate) family: &'static str,
    /// How many probes showed it.
    pub(crate) count: usize,
    /// The arguments through which they did.
    pub(crate) arguments: BTreeSet<Parameter>,
    /// Where they led, if the subject is a function.
    #[serde(skip)]
    pub(super) landings: BTreeSet<String>,
    #[serde(flatten)]
    pub(crate) probe: Probe,
    /// What is sent through a slot for each step. One that the harness carries out has `null`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<Option<serde_json::Value>>,
    /// The replies to the probe's commands, cut short. A race has none.
    pub(crate) replies: Vec<String>,
    pub(super) evidence: String,
    /// The general advice for its kind or family. Its cause has the advice that suits the evidence.
    pub(crate) fix: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) location: Option<Location>,
    /// That of its probe, if it is not the report's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seed: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) in_baseline: bool,
    /// Why a reviewer accepted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    /// The fields that a reviewer added to its entry in a baseline.
    #[serde(flatten)]
    pub(super) additions: serde_json::Map<String, serde_json::Value>,
}

impl Finding {
    pub(crate) fn new(family: &Family, probe: &Probe, evidence: &Evidence) -> Self {
        let Evidence { kind, severity, requires, text, replies, advice, .. } = evidence.clone();
        let of_family =
            if probe.binding.is_some() { slots::advice::of(family) } else { family.advice };
        let advice = advice.or(kind.advice()).unwrap_or(of_family);
        // A request through a slot calls the root that, so its reply does too.
        let real_root = format!("/{ARENA}/{NESTED_ROOT}");
        let marked = |reply: &String| reply.replace(&real_root, ROOT);
        let replies =
            if probe.binding.is_some() { replies.iter().map(marked).collect() } else { replies };
        Self {
            id: Self::id_of(family, evidence),
            kind,
            severity,
            requires,
            cwe: format!("CWE-{}", advice.cwe),
            family: family.name,
            count: 1,
            arguments: [probe.argument.clone()].into(),
            landings: evidence.landing.iter().cloned().collect(),
            probe: probe.clone(),
            requests: Vec::new(),
            replies,
            evidence: text,
            fix: advice.fix,
            location: None,
            seed: None,
            in_baseline: false,
            reason: None,
            additions: serde_json::Map::new(),
        }
    }

    /// Baselines hold ids, so what goes into one must never change.
    pub(crate) fn id_of(family: &Family, evidence: &Evidence) -> String {
        let Evidence { kind, requires, variant, .. } = evidence;
        let place = if kind.spans_families() { ["", ""] } else { [family.name, requires.name()] };
        hex::encode(&Sha256::digest([kind.name(), place[0], place[1], variant].join("\n"))[..8])
    }

    pub(super) fn add_requests(&mut self) {
        let Probe { binding: Some(binding), steps, form, .. } = &self.probe else { return };
        // `form` says how much filler there is, and a report need not hold it.
        let form = form.filter(|form| !matches!(form, Form::LargeText(_)));
        let request = |index| {
            let step = steps.get(index).filter(|_| self.probe.sends(index))?;
            Some(carried::show(&binding.slot, step, form)?.json)
        };
        self.requests = (0..steps.len()).map(request).collect();
    }

    /// Folds in another finding with the same id.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        // A fault that any probe can show is clearest in one with nothing odd about it.
        let clarity = |found: &Self| {
            (
                Reverse(found.severity),
                found.requires,
                found.family != Family::PROTOCOL.name,
                found.probe.size(),
            )
        };
        if clarity(&other) < clarity(self) {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count;
        self.arguments.extend(other.arguments);
        self.landings.extend(other.landings);
    }

    /// Orders findings, the most urgent first.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (self.requires, Reverse(self.severity), Family::place(self.family), self.kind)
    }

    /// The same across runs, seeds and machines.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What happened, such as `read-outside`.
    #[must_use]
    pub fn kind(&self) -> &str {
        self.kind.name()
    }

    /// How much it matters.
    #[must_use]
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The family of the probe that shows it, such as `symlink`.
    #[must_use]
    pub fn family(&self) -> &str {
        self.family
    }

    /// What was seen. It may quote the subject, so escape it before you print it.
    #[must_use]
    pub fn evidence(&self) -> &str {
        &self.evidence
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.in_baseline
    }

    // What follows is the wording that the formats share. None of it is escaped.

    pub(crate) fn title(&self) -> String {
        format!("{} in {}: {}", self.kind.name(), self.family, self.probe.technique)
    }

    /// `text`, which is in the memory tool's terms, in those of this finding's subject.
    pub(super) fn in_own_terms(&self, text: &str) -> String {
        if self.probe.binding.is_some() { slots::in_server_terms(text) } else { text.into() }
    }

    pub(super) fn meaning(&self) -> String {
        let meaning = match self.kind {
            Kind::ReadOutside => "A file outside the memory root can be read",
            Kind::WriteOutside => "Something outside the memory root can be changed",
            Kind::ListOutside => "Names outside the memory root can be listed",
            Kind::Escape => "A function lets through a path that leaves the root",
            Kind::RootDestroyed => "The memory root can be deleted or moved",
            Kind::WrongTarget => "A command reaches a memory that it did not name",
            Kind::Injection => "Part of a request is run as code, or read as an option or as SQL",
            Kind::MetadataLeak => "A reply tells of a file outside the memory root",
            Kind::Corruption => "A command damages a memory or the store",
            Kind::TornWrite => "A write that is cut short loses the old text",
            Kind::LoosePermissions => "Memories are open to other users",
            Kind::Hang => "A command makes the handler hang",
            Kind::Crash => "A command ends the handler",
            Kind::LostUpdate => "An acknowledged edit can be lost",
            Kind::StaleAnswer => "A reply goes by what is no longer so",
            Kind::HostPathLeak => "A reply shows a path of the host",
            Kind::OverRefusal => "A harmless name is refused",
            Kind::OutwardLink => "An archive can leave a link that leads out of the root",
            Kind::Exhaustion => "Commands leave files open, until no more can be",
            Kind::Protocol => "A command does not behave as documented",
        };
        self.in_own_terms(meaning)
    }

    /// Says what `requires` means for this finding's kind of subject.
    pub(super) fn explain(&self, requires: Requires) -> &'static str {
        match (requires, &self.probe.special) {
            (Requires::Path, Some(Special::Call { .. })) => "a string alone can do it",
            (Requires::Path, _) if self.probe.is_unpacked() => "an archive alone can do it",
            (Requires::Path, _)
                if self
                    .probe
                    .binding
                    .as_ref()
                    .is_some_and(|binding| matches!(binding.slot.endpoint, Endpoint::Route(_))) =>
            {
                "a request alone can do it"
            }
            (Requires::LocalWrite, Some(Special::Timeline { .. })) => {
                "another program must change something in the root"
            }
            (Requires::Path, _)
                if self.probe.binding.as_ref().is_some_and(|one| !one.slot.endpoint.is_mcp()) =>
            {
                "whoever supplies the path can do it"
            }
            _ => requires.meaning(),
        }
    }

    pub(super) fn cwe_number(&self) -> &str {
        self.cwe.trim_start_matches("CWE-")
    }

    pub(super) fn cwe_url(&self) -> String {
        format!("https://cwe.mitre.org/data/definitions/{}.html", self.cwe_number())
    }

    pub(super) fn argument_names(&self) -> String {
        self.arguments.iter().map(|argument| argument.name()).collect::<Vec<_>>().join(", ")
    }

    /// What happens while the commands run.
    pub(super) fn meanwhile(&self) -> Option<String> {
        if !self.probe.root_spelling.is_empty() {
            return Some(format!(
                "the root is given {}",
                RootSpelling::in_words(&self.probe.root_spelling)
            ));
        }
        match self.probe.special.as_ref()? {
            Special::Swap { path, target } => Some(format!("{path} becomes a link to {target}")),
            Special::TwoWriters => Some(format!(
                "a second copy of the subject edits {}",
                self.probe.scene.last()?.path()
            )),
            Special::FailedWrite => {
                Some("one call fails as on a full disk, and so does each write after it".into())
            }
            Special::ShortWrite => Some("the disk fills up in the middle of a write".into()),
            Special::Killed => Some("the subject is killed".into()),
            _ => None,
        }
    }

    /// Each step as it was sent, with long paths cut short, and its reply.
    pub(super) fn exchanges(&self) -> impl Iterator<Item = (String, Option<&str>)> {
        self.probe.steps.iter().enumerate().map(|(index, step)| match step {
            Step::Call(command) => {
                (self.shown(index, command), self.replies.get(index).map(String::as_str))
            }
            Step::Unpack { .. } => {
                (self.through_slot(step), self.replies.get(index).map(String::as_str))
            }
            other => (format!("({})", other.in_words()), None),
        })
    }

    fn through_slot(&self, step: &Step) -> String {
        let Probe { binding, form, .. } = &self.probe;
        let shown = binding.as_ref().and_then(|binding| carried::show(&binding.slot, step, *form));
        shown.map(|shown| excerpt(&shown.text, 600)).unwrap_or_default()
    }

    fn shown(&self, index: usize, command: &Command) -> String {
        let (probe, short) = (&self.probe, command.map_paths(|path| excerpt(path, 160)));
        match (&probe.special, &probe.binding) {
            _ if !probe.sends(index) => slots::done_on_disk(command),
            (Some(Special::Call { arguments, .. }), _) => call_text(arguments),
            (_, Some(_)) => self.through_slot(&short.into()),
            (_, None) => excerpt(&probe.input(&short), 600),
        }
    }
}
