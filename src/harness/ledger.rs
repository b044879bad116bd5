//! Counts outcomes, and folds failures with one cause into one finding.

use std::collections::{BTreeMap, BTreeSet};

use super::controls::Broken;
use super::families::{FAMILIES, Family};
use super::kind::Severity;
use super::probe::{Outcome, Probe};
use super::report::{Cell, Finding, Results, Skip, Summary};
use crate::lab::command::{Argument, Command};

/// A family's place in [`FAMILIES`], and an argument.
type Position = (usize, Argument);

#[derive(Default)]
pub(crate) struct Ledger {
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

fn position(family: &Family, probe: &Probe) -> Position {
    (FAMILIES.iter().take_while(|other| other.name != family.name).count(), probe.argument)
}

fn does_not_work(command: &str) -> String {
    format!("{command} does not work on an ordinary path")
}

impl Ledger {
    pub fn record(&mut self, family: &Family, probe: &Probe, outcome: &Outcome) {
        let position = position(family, probe);
        let findings: Vec<_> = outcome
            .evidence()
            .iter()
            .map(|evidence| Finding::new(family, probe, evidence))
            .collect();
        let is_low = findings.iter().all(|finding| finding.severity() == Severity::Low);
        let count = match outcome {
            Outcome::Skipped(reason) => self.skipped.entry((position, reason.clone())).or_default(),
            Outcome::Ran(evidence) if evidence.is_empty() => self
                .passed
                .entry((position, probe.commands.iter().map(Command::name).collect()))
                .or_default(),
            Outcome::Ran(_) => self.failed.entry((position, is_low)).or_default(),
        };
        *count += 1;
        for finding in findings {
            match self.findings.get_mut(finding.id()) {
                Some(known) => known.absorb(finding),
                None => drop(self.findings.insert(finding.id().into(), finding)),
            }
        }
    }

    /// Counts a generated probe that passed, or that failed like one already recorded.
    pub fn record_searched(&mut self, failed: bool) {
        self.searched.probes += 1;
        self.searched.failed += usize::from(failed);
    }

    pub fn record_broken(&mut self, all: Vec<Broken>) {
        for Broken { command, probe, outcome } in all {
            self.record(Family::PROTOCOL, &probe, &outcome);
            self.broken.push(command);
            for ((position, _), count) in
                self.passed.extract_if(.., |(_, used), _| used.contains(command))
            {
                *self.skipped.entry((position, does_not_work(command))).or_default() += count;
            }
        }
    }

    pub fn broken(&self) -> &[&'static str] {
        &self.broken
    }

    /// The reason to skip `probe`, if it needs a command that does not work.
    pub fn obstacle(&self, probe: &Probe) -> Option<String> {
        probe
            .commands
            .iter()
            .map(Command::name)
            .find(|name| self.broken.contains(name))
            .map(does_not_work)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.values()
    }

    pub fn close(self) -> Results {
        let mut cells = BTreeMap::new();
        let mut add = |position: Position, count, to: fn(&mut Cell) -> &mut usize| {
            *to(cells
                .entry(position)
                .or_insert_with(|| Cell::new(FAMILIES[position.0].name, position.1))) += count;
        };
        let mut skips: BTreeMap<_, usize> = BTreeMap::new();
        self.passed.iter().for_each(|((at, _), &count)| add(*at, count, |cell| &mut cell.passed));
        for ((at, is_low), count) in self.failed {
            add(at, count, |cell| &mut cell.failed);
            add(at, if is_low { count } else { 0 }, |cell| &mut cell.low);
        }
        for ((at, reason), count) in self.skipped {
            add(at, count, |cell| &mut cell.skipped);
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
        Results { summary, findings, skipped: skips.into_iter().map(skip).collect(), matrix }
    }
}
