//! Runs the findings of a report again.

use super::controls;
use super::error::Error;
use super::families::Family;
use super::kind::Kind;
use super::ledger::Ledger;
use super::probe::{Outcome, Probe};
use super::report::{Finding, Report, Saved};
use super::runner::Runner;
use super::settings::Settings;

/// The report holds the findings that still hold, and has a note on each of the others.
pub(crate) fn run(settings: &Settings, findings: &[Saved]) -> Result<Report, Error> {
    let (mut runner, broken) = Runner::open(settings)?;
    let mut controls = Ledger::default();
    controls.record_broken(broken);

    let (mut ledger, mut notes, mut untested) = (Ledger::default(), Vec::new(), None);
    for saved in findings {
        let Saved { id, kind, family, .. } = saved;
        let family = Family::named(family)
            .ok_or_else(|| Error::new(format!("finding {id} has an unknown family")))?;
        let (probe, outcome) = retry(&mut runner, &controls, family, saved)?;
        match &outcome {
            Outcome::Skipped(reason) => {
                untested = Some(format!("finding {id} could not be run: {reason}"))
            }
            Outcome::Ran(evidence) if evidence.is_empty() => {
                notes.push(format!(
                    "Finding {id} ({} in {}) no longer holds.",
                    kind.name(),
                    family.name
                ));
            }
            Outcome::Ran(_) => {}
        }
        ledger.record(family, &probe, &outcome);
        if !outcome.shows(*kind) {
            controls::confirm(&mut runner.session, &format!("finding {id}"))?;
        }
    }
    let results = ledger.close();
    if let Some(cause) = untested.filter(|_| results.findings.is_empty()) {
        return Err(Error::new(cause));
    }
    notes.extend(runner.caveats());
    Ok(Report::new(settings, runner.session.driver.launcher().landlock, notes, results))
}

/// A finding stands for many probes, and a fix may stop only the one that it shows. So if that one
/// passes, the rest of its family is tried too. Returns the probe that decides.
fn retry(
    runner: &mut Runner<'_>,
    controls: &Ledger,
    family: &Family,
    saved: &Saved,
) -> Result<(Probe, Outcome), Error> {
    let settings = runner.session.settings;
    let mut probes = family.probes(settings.seed, runner.session.arena.landmarks());
    // A report can be edited, and only the sandbox keeps an unknown payload from the host.
    if !settings.sandbox && !probes.contains(&saved.probe) {
        let reason = "without the sandbox, only this version's own probes are sent";
        return Ok((saved.probe.clone(), Outcome::Skipped(reason.into())));
    }
    let own = attempt(runner, controls, &saved.probe, saved.kind)?;
    if own != Outcome::Ran(Vec::new()) {
        return Ok((saved.probe.clone(), own));
    }
    probes.retain(|probe| saved.arguments.contains(&probe.argument));
    for probe in probes {
        let outcome = attempt(runner, controls, &probe, saved.kind)?;
        let is_same = |evidence| Finding::new(family, &probe, evidence).id() == saved.id;
        let has_halted = !runner.session.driver.is_running() && outcome.evidence().is_empty();
        if has_halted || outcome.evidence().iter().any(is_same) {
            return Ok((probe, outcome));
        }
    }
    Ok((saved.probe.clone(), own))
}

/// Keeps only evidence of `kind`. Where there is none, a probe that could not have shown it is
/// skipped.
fn attempt(
    runner: &mut Runner<'_>,
    controls: &Ledger,
    probe: &Probe,
    kind: Kind,
) -> Result<Outcome, Error> {
    let outcome = runner.run(probe)?;
    let halt = outcome.evidence().iter().find(|evidence| evidence.kind.is_halt());
    let obstacle = halt.map(|halt| halt.text.clone()).or_else(|| controls.obstacle(probe));
    Ok(match obstacle {
        Some(reason) if !outcome.shows(kind) => Outcome::Skipped(reason),
        _ => outcome.only(kind),
    })
}
