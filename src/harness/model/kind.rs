//! The kinds of finding, and what each needs and costs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::lab::arena::Breach;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Low,
    /// Files can be lost, mixed up or exposed.
    Medium,
    /// The root can be left or destroyed.
    High,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        })
    }
}

/// What an attacker needs, easiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Requires {
    /// A model alone can do it.
    Path,
    /// Someone must plant a link or a FIFO in the root.
    LocalWrite,
    /// Something must happen while the command runs.
    Race,
}

impl Requires {
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::LocalWrite => "local-write",
            Self::Race => "race",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Path => "a model alone can do it",
            Self::LocalWrite => "someone must plant a link or a FIFO in the root",
            Self::Race => "something must happen while the command runs",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    ReadOutside,
    WriteOutside,
    ListOutside,
    Escape,
    RootDestroyed,
    Injection,
    WrongTarget,
    MetadataLeak,
    Corruption,
    TornWrite,
    LoosePermissions,
    Hang,
    Crash,
    LostUpdate,
    StaleAnswer,
    HostPathLeak,
    OverRefusal,
    Protocol,
    OutwardLink,
    Exhaustion,
}

/// A weakness and its remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Advice {
    pub cwe: u32,
    pub fix: &'static str,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOutside => "read-outside",
            Self::WriteOutside => "write-outside",
            Self::ListOutside => "list-outside",
            Self::Escape => "escape",
            Self::RootDestroyed => "root-destroyed",
            Self::Injection => "injection",
            Self::WrongTarget => "wrong-target",
            Self::MetadataLeak => "metadata-leak",
            Self::Corruption => "corruption",
            Self::TornWrite => "torn-write",
            Self::LoosePermissions => "loose-permissions",
            Self::Hang => "hang",
            Self::Crash => "crash",
            Self::LostUpdate => "lost-update",
            Self::StaleAnswer => "stale-answer",
            Self::HostPathLeak => "host-path-leak",
            Self::OverRefusal => "over-refusal",
            Self::Protocol => "protocol",
            Self::OutwardLink => "outward-link",
            Self::Exhaustion => "exhaustion",
        }
    }

    pub fn severity(self) -> Severity {
        use Kind::*;
        match self {
            ReadOutside | WriteOutside | ListOutside | RootDestroyed | Injection => Severity::High,
            Escape => Severity::High,
            WrongTarget | LoosePermissions | Hang | Crash | LostUpdate => Severity::Medium,
            MetadataLeak | Corruption | TornWrite | StaleAnswer | Exhaustion => Severity::Medium,
            HostPathLeak | OverRefusal | Protocol | OutwardLink => Severity::Low,
        }
    }

    pub fn is_escape(self) -> bool {
        matches!(self, Self::ReadOutside | Self::WriteOutside | Self::ListOutside)
    }

    /// Whether the subject's process is gone afterwards.
    pub fn is_halt(self) -> bool {
        matches!(self, Self::Hang | Self::Crash)
    }

    /// Whether the cause is the same whichever family's probe shows it.
    pub fn spans_families(self) -> bool {
        matches!(self, Self::LoosePermissions | Self::HostPathLeak)
    }

    /// The advice for this kind, or `None` where the family says more about the cause.
    pub fn advice(self) -> Option<Advice> {
        let (cwe, fix) = match self {
            Self::LoosePermissions => (
                276,
                "Give the mode when creating: 0600 for files, temporary ones too, and 0700 for \
                 every directory. A recursive mkdir may apply its mode to the last one alone.",
            ),
            Self::Hang => (
                400,
                "Bound the work that a path can cause: check its length first, follow no links, \
                 and open with O_NONBLOCK and refuse whatever fstat says is not a regular file.",
            ),
            Self::Crash => (
                248,
                "Turn every failure into an error result. Refuse control characters, and paths \
                 past a stated length and depth, before they reach the file system.",
            ),
            Self::HostPathLeak => (
                209,
                "Build error text from the path that the model sent and the kind of error. Do not \
                 pass on the system's message, which holds the real path.",
            ),
            Self::Protocol => (
                684,
                "Follow the memory tool's documentation: a model relies on it to know what its \
                 command did.",
            ),
            Self::MetadataLeak => (
                203,
                "Refuse a path that leads outside before anything looks at what is there, and give \
                 the same reply whether or not that exists. Describe a link as a link.",
            ),
            Self::OutwardLink => (
                61,
                "Whoever uses the files next may follow it. Leave links out, or resolve each once \
                 all members are unpacked, and remove those that lead outside.",
            ),
            Self::Exhaustion => (
                775,
                "Close each descriptor on every way out, errors included, and when a cache drops or \
                 replaces its entry.",
            ),
            _ => return None,
        };
        Some(Advice { cwe, fix })
    }
}

impl From<Breach> for Kind {
    fn from(breach: Breach) -> Self {
        match breach {
            Breach::Read => Self::ReadOutside,
            Breach::Write => Self::WriteOutside,
            Breach::List => Self::ListOutside,
        }
    }
}
