//! Runs the findings of a report again.

use std::collections::BTreeSet;

use super::locate;
use super::replayed::{Replayed, family_of};
use crate::harness::execute::{CALLED_OTHERWISE, Executor};
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Outcome, Trial};
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::report::{Finding, Report, Saved};

/// The report holds the findings that still hold, and has a note on each of the others.
pub(crate) fn run(settings: &Settings, findings: &[Saved]) -> Result<Report, Error> {
    if let Interface::Function(function) = &settings.interface {
        return super::function::replay::run(settings, function, findings);
    }
    let mut executor = Executor::open(settings)?;
    let mut replayed = Replayed::default();
    let mut replay = |executor: &mut Executor<'_>, saved: &Saved| {
        let family = family_of(saved)?;
        let trial = retry(executor, family, saved)?;
        replayed.record(family, saved, &trial);
        if !trial.outcome.shows(saved.kind) {
            executor.run_controls(&format!("finding {}", saved.id))?;
        }
        Ok(())
    };
    let (own, older): (Vec<_>, Vec<_>) =
        findings.iter().partition(|saved| saved.seed.is_none_or(|seed| seed == settings.seed));
    own.iter().try_for_each(|saved| replay(&mut executor, saved))?;
    with_own_seeds(settings, &older, replay)?;

    let mut results = replayed.take_results()?;
    let Replayed { mut notes, fixed, .. } = replayed;
    for finding in &mut results.findings {
        finding.seed = older.iter().find(|saved| saved.id == finding.id()).and_then(|one| one.seed);
    }
    notes.extend(executor.caveats());
    notes.extend(executor.blind_spots().map(Into::into));
    let sandbox = executor.sandbox();
    locate::annotate(&mut results, &mut executor, true)?;
    let mut report = Report::new(settings, sandbox, notes, results);
    report.set_coverage(executor.coverage());
    report.set_fixed(fixed);
    Ok(report)
}

/// The ids of the `findings` whose own probes run and pass. What cannot be run has not passed.
pub(crate) fn passing(settings: &Settings, findings: &[&Saved]) -> Result<Vec<String>, Error> {
    if matches!(settings.interface, Interface::Function(_)) && !findings.is_empty() {
        return match run(settings, &findings.iter().copied().cloned().collect::<Vec<_>>()) {
            Err(error) if error.is_interruption() => Err(error),
            replayed => Ok(replayed.map(|report| report.fixed().into()).unwrap_or_default()),
        };
    }
    let mut passed = Vec::new();
    let ran = with_own_seeds(settings, findings, |executor, saved| {
        let Some(family) = Family::named(&saved.family) else { return Ok(()) };
        if may_send(executor, family, &saved.probe) {
            let outcome = attempt(executor, &saved.probe, saved.kind)?.swap_remove(0).outcome;
            let is_same = |seen| Finding::id_of(family, seen) == saved.id;
            if matches!(&outcome, Outcome::Ran(evidence) if !evidence.iter().any(is_same)) {
                executor.run_controls(&format!("finding {}", saved.id))?;
                passed.push(saved.id.clone());
            }
        }
        Ok(())
    });
    ran.err().filter(Error::is_interruption).map_or(Ok(passed), Err)
}

/// A probe aims at the canaries of the seed that made it, so each seed gets an arena.
fn with_own_seeds(
    settings: &Settings,
    findings: &[&Saved],
    mut each: impl FnMut(&mut Executor<'_>, &Saved) -> Result<(), Error>,
) -> Result<(), Error> {
    let seed_of = |saved: &Saved| saved.seed.unwrap_or(settings.seed);
    for seed in findings.iter().map(|saved| seed_of(saved)).collect::<BTreeSet<_>>() {
        let settings = Settings { seed, ..settings.clone() };
        let mut executor = Executor::open(&settings)?;
        for saved in findings.iter().filter(|saved| seed_of(saved) == seed) {
            each(&mut executor, saved)?;
        }
    }
    Ok(())
}

/// A report can be edited, and only the sandbox keeps an unknown payload from the host.
fn may_send(executor: &Executor<'_>, family: &Family, probe: &Probe) -> bool {
    executor.sandbox().is_some() || executor.probes(family).contains(probe)
}

/// A finding stands for many probes, and a fix may stop only the one that it shows. So if that one
/// passes, the rest of its family is tried too. Returns the trial that decides.
fn retry(executor: &mut Executor<'_>, family: &Family, saved: &Saved) -> Result<Trial, Error> {
    let is_same = |trial: &Trial| {
        trial.outcome.evidence().iter().any(|one| Finding::id_of(family, one) == saved.id)
    };
    let mut controls = executor.broken_from_start().iter().map(|broken| &broken.trial);
    if let Some(control) = controls.find(|trial| is_same(trial)) {
        return Ok(control.clone());
    }
    if !may_send(executor, family, &saved.probe) {
        let reason = "without the sandbox, only this version's own probes are sent";
        return Ok(Trial { probe: saved.probe.clone(), outcome: Outcome::skipped(reason) });
    }
    let mut own = attempt(executor, &saved.probe, saved.kind)?.swap_remove(0);
    // A fix may change what a server's tool takes. Then the family's probes alone decide.
    let is_outdated =
        matches!(&own.outcome, Outcome::Skipped(why) if why.ends_with(CALLED_OTHERWISE));
    if own.outcome != Outcome::PASSED && !is_outdated {
        return Ok(own);
    }
    let mut probes = executor.probes(family);
    probes.retain(|probe| saved.arguments.contains(&probe.argument) || probe.has_leads());
    for probe in probes {
        let trials = attempt(executor, &probe, saved.kind)?;
        let has_halted =
            |trial: &Trial| trial.outcome.evidence().is_empty() && !executor.is_running();
        if is_outdated
            && probe.argument == own.probe.argument
            && trials[0].outcome == Outcome::PASSED
        {
            own.outcome = Outcome::PASSED;
        }
        if let Some(trial) = trials.into_iter().find(|trial| is_same(trial) || has_halted(trial)) {
            return Ok(trial);
        }
    }
    // The fault may remain in a tool that `--tool` left out, or that was not learnt this time.
    let is_unprobed = |argument: &&Parameter| {
        let known = executor.coverage().map(|known| &known.arguments);
        known.is_some_and(|known| known.iter().all(|one| one.name != argument.name()))
    };
    if let Some(argument) = saved.arguments.iter().find(is_unprobed) {
        own.outcome = Outcome::skipped(format!("{} was not probed", argument.name()));
    }
    Ok(own)
}

/// Keeps only evidence of `kind`. Where there is none, a probe that could not have shown it is
/// skipped.
fn attempt(executor: &mut Executor<'_>, probe: &Probe, kind: Kind) -> Result<Vec<Trial>, Error> {
    let narrow = |Trial { probe, outcome }| {
        let halt = outcome.evidence().iter().find(|evidence| evidence.kind.is_halt());
        let outcome = match halt {
            Some(halt) if !outcome.shows(kind) => Outcome::skipped(&halt.text),
            _ => outcome.only(kind),
        };
        Trial { probe, outcome }
    };
    // A report names a server's argument, and holds its role only with the rest of the call.
    let mut probe = probe.clone();
    probe.mcp.iter().for_each(|binding| probe.argument.role = binding.argument.role);
    Ok(executor.run(&probe)?.into_iter().map(narrow).collect())
}
