//! Counts outcomes, and folds failures of one kind and family into one finding.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::execute::controls::{Broken, does_not_work};
use crate::harness::families::{FAMILIES, Family};
use crate::harness::model::evidence::Trial;
use crate::harness::model::kind::Severity;
use crate::harness::model::parameter::Parameter;
use crate::harness::report::{Cell, Finding, Results, Skip, Summary};
use crate::lab::payload::command::{Argument, Command};

/// A family's place in [`FAMILIES`], and an argument.
type Position = (usize, Parameter);

#[derive(Default)]
pub(super) struct Tally {
    /// Kept with the commands that they used, since a pass is void if one of those does not work.
    passed: BTreeMap<(Position, BTreeSet<&'static str>), usize>,
    /// Kept with whether all their findings were low.
    failed: BTreeMap<(Position, bool), usize>,
    skipped: BTreeMap<(Position, String), usize>,
    /// Generated probes that are in no cell.
    searched: Summary,
    findings: BTreeMap<String, Finding>,
    broken: Vec<&'static str>,
}

fn position(family: &Family, argument: Parameter) -> Position {
    (Family::place(family.name).expect("every family is listed"), argument)
}

impl Tally {
    pub fn record(&mut self, family: &Family, Trial { probe, outcome }: &Trial) {
        let position = position(family, probe.argument.clone());
        let findings: Vec<_> = outcome
            .evidence()
            .iter()
            .map(|evidence| Finding::new(family, probe, evidence))
            .collect();
        let is_low = findings.iter().all(|finding| finding.severity() == Severity::Low);
        // Most probes end in an error, so a host path in errors would fail them all. It counts only
        // in the family that looks for it.
        let is_aside = outcome.is_unremarkable() && family.name != Family::PROTOCOL.name;
        let skip = outcome.skip().filter(|_| findings.is_empty() || outcome.is_unremarkable());
        let count = match skip {
            Some(reason) => self.skipped.entry((position, reason.into())).or_default(),
            None if is_aside || findings.is_empty() => self
                .passed
                .entry((position, probe.commands.iter().map(Command::name).collect()))
                .or_default(),
            None => self.failed.entry((position, is_low)).or_default(),
        };
        *count += 1;
        for finding in findings {
            match self.findings.get_mut(finding.id()) {
                Some(known) => known.absorb(finding),
                None => drop(self.findings.insert(finding.id().into(), finding)),
            }
        }
    }

    /// Counts generated probes that are in no cell.
    pub fn record_searched(&mut self, probes: usize, failed: usize) {
        self.searched = Summary { probes, failed, skipped: 0 };
    }

    /// Counts one skip for an argument that no probe can test, in the family that has the controls.
    pub fn record_untested(&mut self, argument: &str, reason: &str) {
        let position = position(Family::PROTOCOL, Parameter::named(Argument::View, argument));
        *self.skipped.entry((position, reason.into())).or_default() += 1;
    }

    pub fn record_broken(&mut self, all: &[Broken]) {
        for Broken { command, trial } in all {
            if !self.broken.contains(command) {
                self.broken.push(command);
                self.record(Family::PROTOCOL, trial);
            }
        }
    }

    pub fn broken(&self) -> &[&'static str] {
        &self.broken
    }

    pub fn close(mut self) -> Results {
        for command in &self.broken {
            for ((position, _), count) in
                self.passed.extract_if(.., |(_, used), _| used.contains(command))
            {
                *self.skipped.entry((position, does_not_work(command))).or_default() += count;
            }
        }
        let mut cells = BTreeMap::new();
        let mut add = |position: &Position, count, to: fn(&mut Cell) -> &mut usize| {
            *to(cells
                .entry(position.clone())
                .or_insert_with(|| Cell::new(FAMILIES[position.0].name, position.1.clone()))) +=
                count;
        };
        let mut skips: BTreeMap<_, usize> = BTreeMap::new();
        self.passed.iter().for_each(|((at, _), &count)| add(at, count, |cell| &mut cell.passed));
        for ((at, is_low), count) in &self.failed {
            add(at, *count, |cell| &mut cell.failed);
            add(at, if *is_low { *count } else { 0 }, |cell| &mut cell.low);
        }
        for ((at, reason), count) in self.skipped {
            add(&at, count, |cell| &mut cell.skipped);
            *skips.entry((at.0, reason)).or_default() += count;
        }

        let matrix: Vec<Cell> = cells.into_values().collect();
        let mut summary = self.searched;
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
        Results::new(summary, findings, skips.into_iter().map(skip).collect(), matrix)
    }
}
