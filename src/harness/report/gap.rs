//! What went untested though it applies. A run with a gap that nobody has accepted is incomplete.

use serde::{Deserialize, Serialize};

use crate::harness::model::kind::Requires;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::parameter::route_in;
use crate::harness::model::untested::{Reason, Untested, WHOLE_SUBJECT};

/// Something that was not tested, and what would let it be.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gap {
    what: String,
    pub(super) reason: Reason,
    #[serde(default)]
    pub(super) detail: String,
    #[serde(default)]
    remedy: String,
    /// How many probes it stands for. An entry that could not be learnt has none.
    #[serde(default)]
    pub(super) probes: usize,
    /// The least that an attack on it would require.
    #[serde(default = "a_path")]
    pub(super) requires: Requires,
    /// Why it does not make the run incomplete, if it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) accepted: Option<String>,
}

fn a_path() -> Requires {
    Requires::Path
}

impl Gap {
    /// The entry or the argument, such as `read_file` or `insert`, or else "the subject".
    #[must_use]
    pub fn what(&self) -> &str {
        &self.what
    }

    /// A fixed key, such as `control-failed`.
    #[must_use]
    pub fn reason(&self) -> String {
        self.reason.key()
    }

    /// The reason in words. It may quote the subject, so escape it before you print it.
    #[must_use]
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// The flag to add.
    #[must_use]
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    pub(super) fn is_in(&self, entry: &str) -> bool {
        self.what == entry
            || Parameter::try_from(self.what.clone()).is_ok_and(|slot| slot.belongs_to(entry))
    }

    /// Whether `--accept-untested=NAME` names it: by itself, by its entry or by its reason.
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.is_in(name) || self.reason.key() == name
    }

    /// Whether a baseline's gap `held` accepts it.
    pub(super) fn is_held_by(&self, held: &Self) -> bool {
        self.is_like(held) || self.what == held.what && held.reason == Reason::Unstated
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.what, self.reason) == (&other.what, other.reason)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Gaps(pub(super) Vec<Gap>);

impl Gaps {
    /// What does not apply to the subject is no gap, and is passed over.
    pub fn add(
        &mut self,
        what: &str,
        Untested { reason, detail }: &Untested,
        requires: Requires,
        probes: usize,
    ) {
        if !reason.is_gap() {
            return;
        }
        let (reason, remedy) = (*reason, remedy(what, *reason));
        let gap = Gap {
            what: what.into(),
            reason,
            detail: detail.clone(),
            remedy,
            probes,
            requires,
            accepted: None,
        };
        match self.0.iter_mut().find(|known| known.is_like(&gap)) {
            Some(known) => {
                (known.probes, known.requires) =
                    (known.probes + probes, known.requires.min(requires))
            }
            None => self.0.push(gap),
        }
    }

    /// A program or a line of code has its arguments already, so no flag can give it others.
    pub(super) fn advise_on_calls(&mut self) {
        for gap in self.0.iter_mut().filter(|gap| gap.reason == Reason::Refused) {
            let cure = "make the call work by hand; --fixture or --setup, if it needs a file";
            gap.remedy = format!("{cure}; or {}", flag_to_accept(&gap.what, gap.reason));
        }
    }

    /// Those that are told in the same words, together.
    pub(super) fn groups(&self) -> Vec<Group<'_>> {
        let mut groups: Vec<Group<'_>> = Vec::new();
        for gap in &self.0 {
            let words = (&gap.detail, &gap.accepted, gap.reason);
            match groups.iter_mut().find(|group| {
                (&group.lead.detail, &group.lead.accepted, group.lead.reason) == words
            }) {
                Some(group) => group.all.push(gap),
                None => groups.push(Group { lead: gap, all: vec![gap] }),
            }
        }
        groups.sort_by_key(|group| group.lead.accepted.is_some());
        groups
    }
}

pub(super) struct Group<'a> {
    pub lead: &'a Gap,
    all: Vec<&'a Gap>,
}

impl Group<'_> {
    /// Such as "view, create (12 probes)".
    pub fn what(&self) -> String {
        let names = self.all.iter().map(|gap| gap.what()).collect::<Vec<_>>().join(", ");
        match self.all.iter().map(|gap| gap.probes).sum() {
            0 => names,
            probes => format!("{names} ({})", super::verdict::counted(probes, "probe")),
        }
    }

    /// What was not tested, and why.
    pub fn summary(&self) -> String {
        let (what, detail) = (self.what(), self.lead.detail());
        if detail.starts_with(&format!("{what} ")) {
            detail.into()
        } else {
            format!("{what}: {detail}")
        }
    }

    /// Why it is accepted, or else its remedy.
    pub fn advice(&self) -> String {
        match (&self.lead.accepted, self.all.len()) {
            (Some(why), _) => why.clone(),
            (None, 1) => self.lead.remedy.clone(),
            (None, _) => remedy(WHOLE_SUBJECT, self.lead.reason),
        }
    }
}

fn flag_to_accept(what: &str, reason: Reason) -> String {
    match what {
        WHOLE_SUBJECT => format!("--accept-untested={}", reason.key()),
        name if name.contains(' ') => format!("--accept-untested='{name}'"),
        name => format!("--accept-untested={name}"),
    }
}

fn remedy(what: &str, reason: Reason) -> String {
    use Reason::*;
    let accept = flag_to_accept(what, reason);
    let entry = what.split('.').next().unwrap_or(what);
    let cure = match reason {
        Interrupted => return "run it again, with --max-time to bound it".into(),
        OutOfTime => "a longer --max-time, or fewer families with --only".into(),
        Refused | UnknownSchema if let Some(route) = route_in(what) => {
            format!(
                "--request '{route} …' with {{path}} and values that work, and --header or --before for a login"
            )
        }
        // Such a slot, as `TOOL.(record)`, is no argument that a flag could fill.
        Refused | ControlFailed if what.ends_with(')') => {
            "--fixture, --setup or --before, if it needs a file or an earlier call".into()
        }
        Refused | UnknownSchema => {
            format!(
                r#"--tool '{entry}={{"NAME":"{{path}}", …}}' with arguments that work; --fixture, --setup or --before, if it needs a file or an earlier call"#
            )
        }
        ChangesSettings => "--tool NAME for each of the others".into(),
        ReturnsPath => "--function join, which judges the path that comes back".into(),
        SeveralPaths => "a run for each place, with a fixed name in the others".into(),
        OtherRoot => "give the subject {root} as its directory".into(),
        Halted => "mend the hang or the crash, or give a longer --timeout".into(),
        Unreadable => "wrap it in a function that gives the path alone".into(),
        ControlFailed => "make it work on an ordinary path".into(),
        NoSandbox => "run it in the sandbox, without --no-sandbox".into(),
        UnfitDisk => "set TMPDIR to a plain path on another disk".into(),
        NoInotify => "raise fs.inotify.max_user_instances, or lower --jobs".into(),
        NotTraced => "run it as a 64-bit program, where seccomp is allowed".into(),
        _ => return accept,
    };
    format!("{cure}; or {accept}")
}
