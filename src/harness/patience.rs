//! Bounds the time that a subject's hangs and crashes can cost.

use std::collections::HashMap;

use super::kind::Kind;
use super::probe::{Outcome, Probe};

/// How many halts of one kind are borne before the probes that are like them are skipped.
struct Allowance {
    kind: Kind,
    for_technique: usize,
    for_family: usize,
    /// Once the run has seen this many, a family is allowed no more than a technique.
    for_run: usize,
    reason: &'static str,
}

const ALLOWANCES: [Allowance; 2] = [
    Allowance {
        kind: Kind::Hang,
        for_technique: 1,
        for_family: 2,
        for_run: 6,
        reason: "the subject hung on probes like these",
    },
    Allowance {
        kind: Kind::Crash,
        for_technique: 3,
        for_family: 6,
        for_run: 24,
        reason: "the subject crashed on probes like these",
    },
];

#[derive(Default)]
pub(crate) struct Patience {
    /// By kind, family and technique.
    halts: HashMap<(Kind, &'static str, String), usize>,
}

impl Patience {
    pub fn note(&mut self, family: &'static str, probe: &Probe, outcome: &Outcome) {
        for Allowance { kind, .. } in
            ALLOWANCES.iter().filter(|allowance| outcome.shows(allowance.kind))
        {
            *self.halts.entry((*kind, family, probe.technique.clone())).or_default() += 1;
        }
    }

    /// The reason to skip `probe`, if there is one.
    pub fn exhausted(&self, family: &str, probe: &Probe) -> Option<&'static str> {
        let is_spent = |allowance: &&Allowance| {
            let (mut in_run, mut in_family, mut in_technique) = (0, 0, 0);
            for ((_, name, technique), count) in
                self.halts.iter().filter(|(key, _)| key.0 == allowance.kind)
            {
                in_run += count;
                in_family += if *name == family { *count } else { 0 };
                in_technique +=
                    if *name == family && *technique == probe.technique { *count } else { 0 };
            }
            let for_family = if in_run < allowance.for_run {
                allowance.for_family
            } else {
                allowance.for_technique
            };
            in_technique >= allowance.for_technique || in_family >= for_family
        };
        ALLOWANCES.iter().find(is_spent).map(|allowance| allowance.reason)
    }
}
