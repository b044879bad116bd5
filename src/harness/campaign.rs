//! A whole run: the controls, and then each family and the search, with the controls after each.

use super::controls;
use super::error::Error;
use super::families::{FAMILIES, Family};
use super::kind::Kind;
use super::ledger::Ledger;
use super::patience::Patience;
use super::probe::{Outcome, Probe};
use super::report::{Finding, Report};
use super::runner::Runner;
use super::search;
use super::settings::Settings;

const RUINED: &str = "two writers at once left the store unusable";

/// How far a run has got.
pub(crate) struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

struct Campaign<'a> {
    runner: Runner<'a>,
    ledger: Ledger,
    patience: Patience,
    notes: Vec<String>,
    /// The findings so far, as of the last time that the controls held.
    proven: Vec<String>,
}

pub(crate) fn run(settings: &Settings, progress: &dyn Fn(Progress)) -> Result<Report, Error> {
    vet(settings)?;
    let (runner, broken) = Runner::open(settings)?;
    let (ledger, patience, notes, proven) = Default::default();
    let mut campaign = Campaign { runner, ledger, patience, notes, proven };
    campaign.ledger.record_broken(broken);
    if let Err(error) = campaign.run_all(progress) {
        // A store that two writers have garbled is the finding, and no failure to test.
        let is_explained = campaign.ledger.findings().any(|found| found.kind == Kind::LostUpdate);
        if error.is_interruption() || !is_explained {
            return Err(error.with_findings(campaign.proven));
        }
        campaign.notes.push(format!("The run ended there, since {RUINED}: {}.", error.cause()));
    }

    let Campaign { mut runner, ledger, mut notes, .. } = campaign;
    let failed_controls = ledger.broken().len();
    let results = ledger.close();
    if results.summary.probes == failed_controls {
        let reason = results.skipped.first().map_or("none was selected", |skip| &skip.reason);
        return Err(runner.session.driver.failure(format!("no probe ran: {reason}")));
    }
    notes.extend(runner.caveats());
    Ok(Report::new(settings, runner.session.driver.launcher().landlock, notes, results))
}

impl Campaign<'_> {
    fn run_all(&mut self, progress: &dyn Fn(Progress)) -> Result<(), Error> {
        let (settings, landmarks) =
            (self.runner.session.settings, self.runner.session.arena.landmarks());
        let selected = FAMILIES.iter().filter(|family| settings.selects(family.name));
        let plan: Vec<_> =
            selected.map(|family| (family, family.probes(settings.seed, landmarks))).collect();
        let (mut done, total) = (0, plan.iter().map(|(_, probes)| probes.len()).sum());
        for (family, probes) in plan {
            for probe in probes {
                progress(Progress { stage: family.name, done, total });
                self.run_one(family, &probe)?;
                done += 1;
            }
            self.run_controls(&format!("the {} probes", family.name))?;
        }
        if !settings.fuzz.is_zero() {
            progress(Progress { stage: "search", done, total });
            self.notes.push(search::run(&mut self.runner, &mut self.ledger)?);
            self.run_controls("the search")?;
        }
        Ok(())
    }

    fn run_one(&mut self, family: &Family, probe: &Probe) -> Result<(), Error> {
        let exhausted = || self.patience.exhausted(family.name, probe).map(Into::into);
        let outcome = match self.ledger.obstacle(probe).or_else(exhausted) {
            Some(reason) => Outcome::Skipped(reason),
            None => self.runner.run(probe)?,
        };
        self.patience.note(family.name, probe, &outcome);
        self.ledger.record(family, probe, &outcome);
        Ok(())
    }

    /// A subject that has stopped working passes every probe, and a later restart would hide that.
    fn run_controls(&mut self, after: &str) -> Result<(), Error> {
        controls::confirm(&mut self.runner.session, after)?;
        let broken = controls::each_command(&mut self.runner.session, self.ledger.broken())?;
        self.ledger.record_broken(broken);
        self.proven = self.ledger.findings().map(Finding::title).collect();
        Ok(())
    }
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
