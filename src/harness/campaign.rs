//! A whole run: the controls, the families, the search, and the controls again.

use super::controls;
use super::error::Error;
use super::families::{FAMILIES, Family};
use super::ledger::Ledger;
use super::patience::Patience;
use super::probe::Outcome;
use super::report::Report;
use super::runner::Runner;
use super::search;
use super::settings::Settings;

/// How far a run has got.
pub(crate) struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

pub(crate) fn run(settings: &Settings, progress: &dyn Fn(Progress)) -> Result<Report, Error> {
    vet(settings)?;
    let (mut runner, broken) = Runner::open(settings)?;
    let (mut ledger, mut patience) = (Ledger::default(), Patience::default());
    ledger.record_broken(broken);

    let selected = FAMILIES.iter().filter(|family| settings.selects(family.name));
    let landmarks = runner.session.arena.landmarks();
    let plan: Vec<_> =
        selected.map(|family| (family, family.probes(settings.seed, landmarks))).collect();
    let (mut done, total) = (0, plan.iter().map(|(_, probes)| probes.len()).sum());
    for (family, probes) in plan {
        for probe in probes {
            progress(Progress { stage: family.name, done, total });
            let obstacle = ledger
                .obstacle(&probe)
                .or_else(|| patience.exhausted(family.name, &probe).map(Into::into));
            let outcome = obstacle
                .map_or_else(|| runner.run(&probe), |reason| Ok(Outcome::Skipped(reason)))?;
            patience.note(family.name, &probe, &outcome);
            ledger.record(family, &probe, &outcome);
            done += 1;
        }
        // A subject that has stopped working would pass every probe, and a restart would hide that.
        controls::confirm(&mut runner.session, &format!("the {} probes", family.name))?;
    }
    let mut notes = Vec::new();
    if !settings.fuzz.is_zero() {
        progress(Progress { stage: "search", done, total });
        notes.push(search::run(&mut runner, &mut ledger)?);
        controls::confirm(&mut runner.session, "the search")?;
    }
    let broken = controls::each_command(&mut runner.session, ledger.broken())?;
    ledger.record_broken(broken);

    let failed_controls = ledger.broken().len();
    let results = ledger.close();
    if results.summary.probes == failed_controls {
        let reason = results.skipped.first().map_or("none was selected", |skip| &skip.reason);
        return Err(runner.session.driver.failure(format!("no probe ran: {reason}")));
    }
    notes.extend(runner.caveats());
    Ok(Report::new(settings, runner.session.driver.launcher().landlock, notes, results))
}

fn vet(settings: &Settings) -> Result<(), Error> {
    if let Some(unknown) = settings.only.iter().find(|name| Family::named(name).is_none()) {
        let known = Family::names().join(", ");
        return Err(Error::new(format!(
            "there is no family \"{unknown}\". The families are {known}"
        )));
    }
    if !settings.sandbox && !settings.fuzz.is_zero() {
        return Err(Error::new(
            "a search needs the sandbox, since it may delete the root through a link",
        ));
    }
    Ok(())
}
