//! Counts outcomes. Failures of one kind and family become one finding, and what went untested a gap.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::execute::search::Searched;
use crate::harness::execute::{Broken, Counted, Log};
use crate::harness::families::{FAMILIES, Family};
use crate::harness::model::kind::{Requires, Severity};
use crate::harness::model::outcome::Trial;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::parameter::route_in;
use crate::harness::model::untested::{Omission, Reason, Untested, WHOLE_SUBJECT};
use crate::harness::report::{Cell, Finding, Gaps, Results, Skip, Summary};
use crate::lab::payload::command::{Argument, Command};

/// A family's place in [`FAMILIES`], and an argument.
type Position = (usize, Parameter);

#[derive(Default)]
pub(super) struct Tally {
    /// Kept with the commands that they used, since a pass is void if one of those does not work.
    passed: BTreeMap<(Position, Requires, BTreeSet<&'static str>), usize>,
    /// Kept with whether all their findings were low.
    failed: BTreeMap<(Position, bool), usize>,
    skipped: BTreeMap<(Position, String), usize>,
    searched: Searched,
    /// How many of the generated probes are in a cell.
    recorded: usize,
    findings: BTreeMap<String, Finding>,
    gaps: Gaps,
    broken: Vec<Broken>,
}

fn position(family: &Family, argument: Parameter) -> Position {
    (Family::place(family.name).expect("every family is listed"), argument)
}

impl Tally {
    pub fn add(&mut self, Log { trials, generated, searched, broken, lapsed }: Log) {
        trials.iter().for_each(|(family, trial)| self.record(family, trial));
        self.searched.add(searched);
        // The cases that a search has passed are not kept, so none of them can stand for the gap.
        if searched.cases > 0 {
            lapsed.iter().for_each(|slot| self.gaps.add(&slot.what, &slot.why, Requires::Path, 0));
        }
        if searched.ended_early {
            let why = Untested::new(
                Reason::Halted,
                "the search ended early, since the subject kept hanging or crashing",
            );
            self.gaps.add(WHOLE_SUBJECT, &why, Requires::Path, 0);
        }
        self.recorded += self.add_if_new(&generated);
        for one in broken {
            if self.broken.iter().all(|known| known.command != one.command) {
                self.record(Family::PROTOCOL, &one.trial);
                self.broken.push(one);
            }
        }
    }

    /// Records the trials that show something new, and returns their number.
    pub fn add_if_new(&mut self, trials: &[Counted]) -> usize {
        let new = Vec::from_iter(trials.iter().filter(|counted| self.is_new(counted)));
        new.iter().for_each(|(family, trial)| self.record(family, trial));
        new.len()
    }

    /// Whether it shows a fault, or an argument of one, that no probe so far has.
    fn is_new(&self, (family, Trial { probe, outcome }): &Counted) -> bool {
        outcome.evidence.iter().any(|found| {
            let known = self.findings.get(&Finding::id_of(family, found));
            known.is_none_or(|known| !known.arguments.contains(&probe.argument))
        })
    }

    pub fn record(&mut self, family: &Family, Trial { probe, outcome }: &Trial) {
        let position = position(family, probe.argument.clone());
        // A host path in errors counts only in the family that looks for it.
        let is_leak = !outcome.evidence.is_empty() && family.name == Family::PROTOCOL.name;
        let count = match &outcome.untested {
            Some(untested) if !outcome.has_failed() => {
                self.skipped.entry((position, untested.detail.clone())).or_default()
            }
            _ if outcome.has_failed() || is_leak => {
                let is_low = outcome.evidence.iter().all(|found| found.severity == Severity::Low);
                self.failed.entry((position, is_low)).or_default()
            }
            _ => self
                .passed
                .entry((position, probe.requires(), probe.commands().map(Command::name).collect()))
                .or_default(),
        };
        *count += 1;
        if let Some(untested) = &outcome.untested {
            self.gaps.add(probe.argument.name(), untested, probe.requires(), 1);
        }
        for finding in outcome.evidence.iter().map(|found| Finding::new(family, probe, found)) {
            match self.findings.get_mut(finding.id()) {
                Some(known) => known.absorb(finding),
                None => drop(self.findings.insert(finding.id().into(), finding)),
            }
        }
    }

    /// An entry or a slot that no probe can test counts as one skip, in the family that has the controls.
    pub fn omit(&mut self, omissions: impl IntoIterator<Item = Omission>) {
        for Omission { what, why } in omissions {
            self.gaps.add(&what, &why, Requires::Path, 0);
            if what != WHOLE_SUBJECT {
                let name = if what.contains('.') || route_in(&what).is_some() {
                    what
                } else {
                    format!("{what}.*")
                };
                let position = position(Family::PROTOCOL, Parameter::named(Argument::View, &name));
                *self.skipped.entry((position, why.detail)).or_default() += 1;
            }
        }
    }

    pub fn has_findings(&self) -> bool {
        !self.findings.is_empty()
    }

    pub fn close(mut self) -> Results {
        for broken in &self.broken {
            let why: Untested = broken.untested();
            // Its own control stands for the command even if no other probe was selected.
            self.gaps.add(broken.trial.probe.argument.name(), &why, Requires::Path, 0);
            for ((position, requires, _), count) in
                self.passed.extract_if(.., |(.., used), _| used.contains(broken.command))
            {
                self.gaps.add(position.1.name(), &why, requires, count);
                *self.skipped.entry((position, why.detail.clone())).or_default() += count;
            }
        }

        let mut cells = BTreeMap::new();
        let mut add = |position: &Position, count, to: fn(&mut Cell) -> &mut usize| {
            let new = || Cell::new(FAMILIES[position.0].name, position.1.clone());
            *to(cells.entry(position.clone()).or_insert_with(new)) += count;
        };
        let mut skips: BTreeMap<_, usize> = BTreeMap::new();
        self.passed.iter().for_each(|((at, ..), &count)| add(at, count, |cell| &mut cell.passed));
        for ((at, is_low), count) in &self.failed {
            add(at, *count, |cell| &mut cell.failed);
            add(at, if *is_low { *count } else { 0 }, |cell| &mut cell.low);
        }
        for ((at, reason), count) in self.skipped {
            add(&at, count, |cell| &mut cell.skipped);
            *skips.entry((at.0, reason)).or_default() += count;
        }

        let matrix: Vec<Cell> = cells.into_values().collect();
        let in_no_cell = |count: usize| count.saturating_sub(self.recorded);
        let mut summary = Summary {
            probes: in_no_cell(self.searched.cases),
            failed: in_no_cell(self.searched.failed),
            skipped: 0,
        };
        for cell in &matrix {
            summary.probes += cell.ran();
            summary.failed += cell.failed;
            summary.skipped += cell.skipped;
        }
        let skip = |((family, reason), count): ((usize, _), _)| Skip {
            family: FAMILIES[family].name.into(),
            reason,
            count,
        };
        let mut findings: Vec<Finding> = self.findings.into_values().collect();
        findings.sort_by_key(Finding::rank);
        let (skipped, notes) =
            (skips.into_iter().map(skip).collect(), self.searched.note().into_iter().collect());
        Results { summary, findings, kept: Vec::new(), gaps: self.gaps, skipped, matrix, notes }
    }
}
