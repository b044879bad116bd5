//! What the searches of all kinds of subject have in common.

use std::time::{Duration, Instant};

use crate::harness::model::kind::{Kind, Severity};
use crate::harness::model::outcome::Evidence;

/// How long a search goes on.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Cases(usize),
    Time(Duration),
}

impl Extent {
    pub(super) fn is_over(self, started: Instant, searched: &Searched) -> bool {
        searched.ended_early
            || match self {
                Self::Cases(count) => searched.cases >= count,
                Self::Time(time) => started.elapsed() >= time,
            }
    }
}

/// What a search did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Searched {
    pub cases: usize,
    pub failed: usize,
    /// How many were built on.
    pub kept: usize,
    /// Whether the subject kept hanging or crashing.
    pub ended_early: bool,
}

impl Searched {
    pub fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.failed += other.failed;
        self.kept += other.kept;
        self.ended_early |= other.ended_early;
    }

    pub fn note(&self) -> Option<String> {
        let built = match self.kept {
            0 => String::new(),
            kept => format!(", and built on {kept} that led to new system calls or new rewrites"),
        };
        (self.cases > 0).then(|| format!("The search ran {} generated probes{built}.", self.cases))
    }
}

/// All that tells one fault from another, so that a lesser one never stands for a worse.
pub(super) type Fault = (Kind, Severity, String);

pub(super) fn fault(evidence: &Evidence) -> Fault {
    (evidence.kind, evidence.severity, evidence.variant.clone())
}
