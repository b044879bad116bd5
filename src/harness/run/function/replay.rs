//! Runs the findings of a function's report again.

use super::{caveats, run_family, search};
use crate::harness::execute::function::Executor;
use crate::harness::families::Family;
use crate::harness::families::function::families;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Outcome, Trial};
use crate::harness::model::function::Function;
use crate::harness::model::settings::Settings;
use crate::harness::report::{Finding, Report, Saved};
use crate::harness::run::replayed::{Replayed, family_of};
use crate::lab::payload::command::Argument;

/// The report holds the findings that still hold, and has a note on each of the others.
pub(in crate::harness::run) fn run(
    settings: &Settings,
    function: &Function,
    findings: &[Saved],
) -> Result<Report, Error> {
    let mut executor = Executor::open(settings, function)?;
    let mut replayed = Replayed::default();
    for (saved, trial) in retry(settings, function, &mut executor, findings)? {
        replayed.record(family_of(saved)?, saved, &trial);
    }
    let mut results = replayed.take_results()?;
    let Replayed { mut notes, fixed, .. } = replayed;
    for finding in &mut results.findings {
        finding.seed = findings.iter().find(|one| one.id == finding.id()).and_then(|one| one.seed);
    }
    notes.extend(caveats(function, &executor));
    let mut report = Report::new(settings, executor.sandbox(), notes, results);
    report.set_fixed(fixed);
    Ok(report)
}

/// Each finding, with the trial that decides it.
fn retry<'a>(
    settings: &Settings,
    function: &Function,
    executor: &mut Executor<'_>,
    findings: &'a [Saved],
) -> Result<Vec<(&'a Saved, Trial)>, Error> {
    // A fix may stop only the input that a finding shows, so all the fixed ones are sent as well.
    let mut fixed = Vec::new();
    for family in families(function) {
        fixed.extend(run_family(executor, family)?);
    }
    let mut decided = Vec::new();
    for saved in findings {
        let (sent, input) =
            (&saved.probe.commands, saved.probe.commands[0].path_in(Argument::View));
        let own = match (fixed.iter().find(|(_, trial)| trial.probe.commands == *sent), saved.seed)
        {
            (Some(own), _) => own.clone(),
            // It aims at the files of the seed that made it.
            (None, Some(seed)) if seed != settings.seed => {
                let settings = Settings { seed, ..settings.clone() };
                search::attempt(&mut Executor::open(&settings, function)?, input)?
            }
            (None, _) => search::attempt(executor, input)?,
        };
        decided.push((saved, decide(saved, function, &own, &fixed)));
    }
    executor.run_control("the findings").map(|()| decided)
}

type Blamed = (&'static Family, Trial);

fn decide(saved: &Saved, function: &Function, own: &Blamed, fixed: &[Blamed]) -> Trial {
    let akin = fixed.iter().filter(|(family, _)| family.name == saved.family);
    let trials = || [own].into_iter().chain(akin.clone()).map(|(_, trial)| trial);
    let with = |outcome| Trial { probe: saved.probe.clone(), outcome };
    let Some(family) = families(function).find(|family| family.name == saved.family) else {
        return with(Outcome::skipped("its family does not apply under these flags"));
    };
    let shows_it = |trial: &&Trial| {
        let mut found = trial.outcome.evidence().iter();
        found.any(|found| Finding::id_of(family, found) == saved.id)
    };
    let is_open = |trial: &Trial| {
        let has_halted = trial.outcome.evidence().iter().any(|found| found.kind.is_halt());
        has_halted || matches!(trial.outcome, Outcome::Skipped(_))
    };
    match trials().find(shows_it) {
        Some(trial) => trial.clone(),
        None if trials().any(is_open) => {
            with(Outcome::skipped("not all of its family was sent and answered"))
        }
        None => with(Outcome::PASSED),
    }
}
