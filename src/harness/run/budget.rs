//! Bounds the time that a subject's hangs and crashes can cost. Each family has a budget of its own,
//! so what is skipped does not depend on the order of the families.

use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::untested::{Reason, Untested};

/// How many halts of one kind are borne before the probes that are like them are skipped.
struct Allowance {
    kind: Kind,
    for_technique: usize,
    for_family: usize,
    reason: &'static str,
}

const ALLOWANCES: [Allowance; 2] = [
    Allowance {
        kind: Kind::Hang,
        for_technique: 1,
        for_family: 2,
        reason: "the subject hung on probes like these",
    },
    Allowance {
        kind: Kind::Crash,
        for_technique: 3,
        for_family: 6,
        reason: "the subject crashed on probes like these",
    },
];

/// A subject whose slots were learnt has code of its own behind each. So each has an allowance, and a
/// family has this many times that.
const SLOTS: usize = 3;

/// If a family would skip no more probes than this, they are sent after all. That costs less than a gap.
pub(super) const LAST_FEW: usize = 3;

#[derive(Default)]
pub(super) struct Budget {
    halts: Vec<Halt>,
}

struct Halt {
    kind: Kind,
    technique: String,
    slot: Option<String>,
}

pub(super) fn slot_of(probe: &Probe) -> Option<&str> {
    probe.binding.as_ref().map(|binding| binding.slot.name.as_str())
}

impl Budget {
    pub fn note(&mut self, probe: &Probe, outcome: &Outcome) {
        // One that was only foreseen has cost no time.
        let halts =
            outcome.evidence.iter().filter(|found| found.kind.is_halt() && !found.is_attempt);
        let (technique, slot) = (&probe.technique, slot_of(probe));
        let halt = |kind| Halt { kind, technique: technique.clone(), slot: slot.map(Into::into) };
        self.halts.extend(halts.map(|found| halt(found.kind)));
    }

    pub fn has_halted(&self) -> bool {
        !self.halts.is_empty()
    }

    /// The reason to skip `probe`, if there is one. A second wait on a FIFO can be foreseen, so that is
    /// worth a try.
    pub fn exhausted(&self, probe: &Probe) -> Option<Untested> {
        let is_spent = |allowance: &&Allowance| {
            let halts = || self.halts.iter().filter(|halt| halt.kind == allowance.kind);
            let own = || halts().filter(|halt| halt.slot.as_deref() == slot_of(probe));
            let alike = own().filter(|halt| halt.technique == probe.technique);
            alike.count() >= allowance.for_technique && !probe.has_fifo()
                || own().count() >= allowance.for_family
                || halts().count() >= allowance.for_family * SLOTS
        };
        ALLOWANCES
            .iter()
            .find(is_spent)
            .map(|allowance| Untested::new(Reason::Halted, allowance.reason))
    }
}
