//! Why something was not tested. Only an [`Untested`] says so: no note, no early return, no empty list.

use serde::{Deserialize, Serialize};

/// Reports and baselines hold these as keys, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    /// The subject keeps no files by name, so no link can be planted.
    NoFiles,
    LacksCommand,
    /// The subject cannot have two writers.
    NoSharedState,
    /// The subject works, and never holds a file of the name that the probe is about.
    RefusesName,
    /// The subject keeps nothing on disk that a failed write could tear.
    WritesNoFile,
    /// It would take this subject very long, so it is left to `--thorough`. A smaller one has passed.
    NotThorough,

    NotTraced,
    NoInotify,
    NoSandbox,
    /// The temporary directory's disk, or its path, does not allow the probe.
    UnfitDisk,

    /// More happened, or more was offered, than the harness takes.
    OverLimit,
    ControlFailed,
    NotStaged,
    /// The subject hung or crashed, on this call or on others like it.
    Halted,
    /// The same call gives different replies.
    Unsteady,
    /// The reply cannot be judged.
    Unreadable,
    /// The probe could reach the host through this subject.
    Unsafe,
    StoppedWorking,
    OutOfTime,
    Interrupted,

    /// No call to the entry is known to have worked.
    Refused,
    UnknownSchema,
    /// The entry looks names up outside the root.
    OtherRoot,
    /// Other entries stop working once this one has been called.
    ChangesSettings,
    /// The call gives a path back and uses none, so an escape would show nowhere.
    ReturnsPath,
    /// The same path goes to several places at once.
    SeveralPaths,

    /// A saved probe is for a slot that the subject was not seen to have.
    NoSuchSlot,
    /// A saved probe's slot now takes other arguments.
    CalledOtherwise,
    /// A baseline says that probes were skipped, and not why. It accepts any gap there.
    Unstated,
}

impl Reason {
    /// Whether there was something to test. If not, the probe does not apply to this subject.
    pub fn is_gap(self) -> bool {
        use Reason::*;
        !matches!(
            self,
            NoFiles | LacksCommand | NoSharedState | RefusesName | WritesNoFile | NotThorough
        )
    }

    pub fn is_of_the_machine(self) -> bool {
        matches!(self, Self::NotTraced | Self::NoInotify | Self::NoSandbox | Self::UnfitDisk)
    }

    pub fn key(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Untested {
    pub reason: Reason,
    /// The same in words, with what the subject said.
    pub detail: String,
}

impl Untested {
    pub fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }

    pub fn no_files() -> Self {
        Self::new(Reason::NoFiles, "the backend keeps no files by name in the root")
    }

    pub fn not_traced() -> Self {
        Self::new(
            Reason::NotTraced,
            "the subject cannot be paused, so its system calls are not seen",
        )
    }

    pub fn no_sandbox() -> Self {
        Self::new(Reason::NoSandbox, "without the sandbox, this could reach the host")
    }

    pub fn not_staged() -> Self {
        Self::new(Reason::NotStaged, "the subject did not store a memory that the probe needs")
    }
}

/// What a gap is about if it holds for every entry.
pub(crate) const WHOLE_SUBJECT: &str = "the subject";

/// Something that went untested, and that no one probe stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Omission {
    /// An entry, a slot or [`WHOLE_SUBJECT`].
    pub what: String,
    pub why: Untested,
}

impl Omission {
    pub fn new(what: &str, reason: Reason, detail: impl Into<String>) -> Self {
        Self { what: what.into(), why: Untested::new(reason, detail) }
    }
}
