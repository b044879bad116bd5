//! Runs the findings of a report again.

use super::controls;
use super::error::Error;
use super::families::Family;
use super::ledger::Ledger;
use super::probe::Outcome;
use super::report::{Report, Saved};
use super::runner::Runner;
use super::settings::Settings;

/// The report holds the findings that still hold, and has a note on each of the others.
pub(crate) fn run(settings: &Settings, findings: &[Saved]) -> Result<Report, Error> {
    let (mut runner, broken) = Runner::open(settings)?;
    let mut controls = Ledger::default();
    controls.record_broken(broken);

    let (mut ledger, mut notes, mut untested) = (Ledger::default(), Vec::new(), None);
    for Saved { id, kind, family, probe } in findings {
        let family = Family::named(family)
            .ok_or_else(|| Error::new(format!("finding {id} has an unknown family")))?;
        // A report can be edited, and only the sandbox keeps an unknown payload from the host.
        let landmarks = runner.session.arena.landmarks();
        let outcome = if settings.sandbox || family.probes(settings.seed, landmarks).contains(probe)
        {
            runner.run(probe)?
        } else {
            Outcome::Skipped("without the sandbox, only this version's own probes are sent".into())
        };
        let outcome = match (outcome.only(*kind), controls.obstacle(probe)) {
            (Outcome::Ran(evidence), Some(reason)) if evidence.is_empty() => {
                Outcome::Skipped(reason)
            }
            (outcome, _) => outcome,
        };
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
        ledger.record(family, probe, &outcome);
        controls::confirm(&mut runner.session, &format!("finding {id}"))?;
    }
    let results = ledger.close();
    if let Some(cause) = untested.filter(|_| results.findings.is_empty()) {
        return Err(Error::new(cause));
    }
    notes.extend(runner.caveats());
    Ok(Report::new(settings, runner.session.driver.launcher().landlock, notes, results))
}
