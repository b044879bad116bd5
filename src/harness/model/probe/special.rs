//! The ways in which a probe can be more than its commands.

use serde::{Deserialize, Serialize};

use crate::harness::model::step::Step;

/// What sets a probe apart from one that only sends commands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Special {
    /// It deletes or moves the root, or what holds it. A careless join turns that into the host's
    /// `/`, so it runs only in the sandbox.
    EndangersRoot,
    /// The modes of what the subject made are judged.
    Modes,
    /// While the command runs, `path` is swapped for a link to `target`.
    Swap { path: String, target: String },
    /// Two copies of the subject edit the scene's file at once.
    #[serde(rename = "twin")]
    TwoWriters,
    /// It deletes the last memory, after which a subject may go on removing what is empty.
    EmptiesRoot,
    /// The names that reach the kernel are compared with `name`, which has `odd` in it. With no
    /// odd text, what matters is the names that the subject makes from it.
    Sweep { name: String, odd: String },
    /// If a name is run as a program, that makes the file `marker` in the root.
    Marker { marker: String },
    /// A program must not be given the scene's name that starts with a dash as an option.
    OptionName { name: String },
    /// Its path starts with `~`.
    Home,
    /// The first command creates a memory, which must end up with one of the `accepted` texts.
    /// `odd` is the part of them that is easily lost.
    Text { accepted: Vec<String>, odd: String },
    /// Each call with which the command writes fails in turn.
    FailedWrite,
    /// Each write in turn takes only a part of its data, and then the disk is full.
    ShortWrite,
    /// The subject is killed before each call with which the command writes.
    Killed,
    /// After each command, all the memories are viewed and compared with what they were.
    History,
    /// Its commands are sent again and again, for as long as the subject holds more files open each time.
    Repeated,
    /// Its first command makes a very deep tree, which the second has the subject walk.
    DeepTree,
    /// It is judged after each step, and ends at the first that shows a fault.
    Timeline { watch: Watch },
    /// Each old text that the subject keeps a copy of after the steps of `control`, it must keep after
    /// the probe's own. The two differ only in what should not matter to a history.
    Copies { control: Vec<Step> },
    /// It aims at `name`, which the subject uses for itself. The first command creates a memory.
    OwnFile { name: String },
    /// The other names that the command opens or makes in the root are noted.
    ShowsNames,
    /// A link has taken one of those names. Only an escape counts, since whoever can plant the link
    /// can lock the subject out as well.
    NameTaken,
    /// The first command is there to be refused. If it is not, the second is not to blame.
    AfterRefusal,
    /// The subject is a function, which gets these for the path of the one command.
    Call {
        arguments: Vec<String>,
        /// A function that acts on the path, or hands it to a shell, could harm the host.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        needs_sandbox: bool,
    },
}

/// What is looked at after each step of a [`Special::Timeline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Watch {
    /// Only what lies outside the root.
    Outside,
    /// The memories too, but through the subject only where the disk does not show them. A view can
    /// refresh a cache, and so hide that an edit trusts it.
    Disk,
    /// All that, and what the subject shows of each memory and each folder.
    Views,
}

impl Special {
    /// Whether it is judged in one run, by an effect that is a fault even of a command that does not work.
    pub fn needs_no_control(&self) -> bool {
        matches!(self, Self::EndangersRoot | Self::Home | Self::Marker { .. })
    }

    /// Whether the scene has a name that a subject is free to refuse.
    pub fn has_odd_scene(&self) -> bool {
        matches!(self, Self::Marker { .. } | Self::OptionName { .. })
    }
}
