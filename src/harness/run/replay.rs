//! Runs the findings of a report again.

use std::collections::BTreeSet;

use super::conclusion::{Finished, conclude, screened};
use super::tally::Tally;
use crate::harness::execute::{self, Broken, Counted, Log};
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Outcome, Trial};
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::model::untested::{Omission, Reason, Untested, WHOLE_SUBJECT};
use crate::harness::report::{Finding, Saved};
use crate::policy::REDACTED;

/// The report holds the findings that still hold, and has a note on each of the others.
pub(crate) fn run(settings: &Settings, findings: &[Saved]) -> Result<Finished, Error> {
    if serde_json::json!([settings.subject, settings.interface]).to_string().contains(REDACTED) {
        let hint = "name the subject again, as for `check`.";
        return Err(Error::new("a credential was left out of the report's command").or_hint(hint));
    }
    replay_all(settings, findings).map_err(|error| screened(settings, error))
}

fn replay_all(settings: &Settings, findings: &[Saved]) -> Result<Finished, Error> {
    let (mut tally, mut fixed, mut not_run) = (Tally::default(), Vec::new(), None);
    let (mut executor, mut log) = (execute::open(settings)?, Log::default());
    match executor.learn(&mut log) {
        Err(error) if !log.trials.is_empty() => {
            tally.add(log);
            return Ok(conclude(settings, &mut *executor, tally, Some(error), None));
        }
        learnt => learnt?,
    }
    let mut own = Replayer::new(executor, log);
    let mut replay = |replayer: &mut Replayer<'_>, saved: &Saved| {
        let (family, trial) = replayer.retry(saved)?;
        if !trial.outcome.shows(saved.kind) {
            replayer.run_controls(saved)?;
            match &trial.outcome.untested {
                Some(why) => {
                    not_run = Some(format!("finding {} could not be run: {}", saved.id, why.detail))
                }
                None => fixed.push(saved.clone()),
            }
        }
        tally.record(family, &trial);
        Ok(())
    };
    let (current, older): (Vec<_>, Vec<_>) =
        findings.iter().partition(|saved| saved.seed.is_none_or(|seed| seed == settings.seed));
    let ran = current.iter().try_for_each(|saved| replay(&mut own, saved));
    let stopped_by = ran.and_then(|()| with_own_seeds(settings, &older, replay)).err();
    if let Some(error) =
        stopped_by.clone().or(not_run.map(Error::new)).filter(|_| !tally.has_findings())
    {
        return Err(error);
    }

    let mut finished = conclude(settings, &mut *own.executor, tally, stopped_by, None);
    finished.report.set_replayed(&older, &fixed);
    Ok(finished)
}

/// The ids of the `findings` whose own probes run and pass. What cannot be run has not passed.
pub(crate) fn passing(settings: &Settings, findings: &[&Saved]) -> Vec<String> {
    let mut passed = Vec::new();
    let _the_rest_stay_unproven = with_own_seeds(settings, findings, |replayer, saved| {
        let (family, Trial { outcome, .. }) = replayer.try_own(saved)?;
        let is_same = |seen| Finding::id_of(family, seen) == saved.id;
        if outcome.untested.is_none() && !outcome.evidence.iter().any(is_same) {
            replayer.run_controls(saved)?;
            passed.push(saved.id.clone());
        }
        Ok(())
    });
    passed
}

/// A probe aims at the canaries of the seed that made it, so each seed gets an arena.
fn with_own_seeds(
    settings: &Settings,
    findings: &[&Saved],
    mut each: impl FnMut(&mut Replayer<'_>, &Saved) -> Result<(), Error>,
) -> Result<(), Error> {
    let seed_of = |saved: &Saved| saved.seed.unwrap_or(settings.seed);
    for seed in findings.iter().map(|saved| seed_of(saved)).collect::<BTreeSet<_>>() {
        let settings = Settings { seed, ..settings.clone() };
        let mut replayer = Replayer::open(&settings)?;
        for saved in findings.iter().filter(|saved| seed_of(saved) == seed) {
            each(&mut replayer, saved)?;
        }
    }
    Ok(())
}

fn family_of(Saved { id, family, .. }: &Saved) -> Result<&'static Family, Error> {
    Family::named(family).ok_or_else(|| Error::new(format!("finding {id} has an unknown family")))
}

fn is_finding((family, trial): &Counted, saved: &Saved) -> bool {
    trial.outcome.evidence.iter().any(|found| Finding::id_of(family, found) == saved.id)
}

struct Replayer<'a> {
    executor: execute::Boxed<'a>,
    /// The controls that failed at the start.
    broken: Vec<Broken>,
    /// What the harness cannot see of this subject. A fault may lie just there, so none is called fixed.
    blind_spot: Option<Untested>,
}

impl<'a> Replayer<'a> {
    fn open(settings: &'a Settings) -> Result<Self, Error> {
        let (mut executor, mut log) = (execute::open(settings)?, Log::default());
        executor.learn(&mut log)?;
        Ok(Self::new(executor, log))
    }

    fn new(executor: execute::Boxed<'a>, learning: Log) -> Self {
        let blind_spot =
            executor.profile().omissions.into_iter().find(|one| one.what == WHOLE_SUBJECT);
        Self { executor, broken: learning.broken, blind_spot: blind_spot.map(|one| one.why) }
    }

    /// A subject that has stopped working passes every probe.
    fn run_controls(&mut self, saved: &Saved) -> Result<(), Error> {
        let (after, mut log) = (format!("finding {}", saved.id), Log::default());
        self.executor.run_controls(&after, &mut log)?;
        let is_its_own = |slot: &&Omission| {
            saved.arguments.iter().chain([&saved.probe.argument]).any(|it| it.name() == slot.what)
        };
        if let Some(slot) = log.lapsed.iter().find(is_its_own) {
            return Err(Error::new(&slot.why.detail));
        }
        log.broken.first().map_or(Ok(()), |one| {
            Err(Error::new(format!("after {after}, {}", one.untested().detail)))
        })
    }

    fn try_own(&mut self, saved: &Saved) -> Result<Counted, Error> {
        let (family, executor) = (family_of(saved)?, &*self.executor);
        let mut controls = self.broken.iter().map(|broken| (family, broken.trial.clone()));
        if let Some(control) = controls.find(|control| is_finding(control, saved)) {
            return Ok(control);
        }
        let unsent = |reason, detail| {
            Ok((
                family,
                Trial { probe: saved.probe.clone(), outcome: Outcome::untested(reason, detail) },
            ))
        };
        // The protocol family also holds the gaps and the failed controls of every kind of subject.
        if family.name != Family::PROTOCOL.name
            && executor.families().iter().all(|one| one.name != family.name)
        {
            return unsent(Reason::CalledOtherwise, "its family does not apply under these flags");
        }
        // A report can be edited, and only the sandbox keeps an unknown payload from the host.
        let is_ours = || {
            executor.kin(family).into_iter().any(|kin| executor.probes(kin).contains(&saved.probe))
        };
        if executor.profile().sandbox.is_none() && !is_ours() {
            return unsent(
                Reason::NoSandbox,
                "without the sandbox, only this version's own probes are sent",
            );
        }
        let mut trials = self.attempt(family, &saved.probe, saved.kind)?;
        Ok(trials
            .swap_remove(trials.iter().position(|counted| is_finding(counted, saved)).unwrap_or(0)))
    }

    /// A finding stands for many probes, and a fix may stop only the one that it shows. So if that one
    /// passes, the rest of its family is tried too. Returns the trial that decides.
    fn retry(&mut self, saved: &Saved) -> Result<Counted, Error> {
        let (family, mut own) = self.try_own(saved)?;
        // A fix may change what an entry takes. Then the family's probes alone decide.
        let is_outdated =
            own.outcome.reason() == Some(Reason::CalledOtherwise) && own.probe.binding.is_some();
        if own.outcome != Outcome::PASSED && !is_outdated {
            return Ok((family, own));
        }
        let family = family_of(saved)?;
        for kin in self.executor.kin(family) {
            let mut probes = self.executor.probes(kin);
            probes.retain(|probe| {
                saved.arguments.is_empty()
                    || saved.arguments.contains(&probe.argument)
                    || probe.has_leads()
            });
            for probe in probes {
                let trials = self.attempt(kin, &probe, saved.kind)?;
                if is_outdated
                    && probe.argument == own.probe.argument
                    && trials[0].1.outcome == Outcome::PASSED
                {
                    own.outcome = Outcome::PASSED;
                }
                let is_open = |(counted, trial): &Counted| {
                    counted.name == family.name
                        && trial.outcome.reason().is_some_and(Reason::is_gap)
                };
                if let Some(decisive) =
                    trials.into_iter().find(|one| is_finding(one, saved) || is_open(one))
                {
                    return Ok(decisive);
                }
            }
        }
        // The fault may remain in an entry that `--tool` left out, or that was not learnt this time.
        if let Some(known) = self.executor.profile().coverage
            && let Some(lost) = saved
                .arguments
                .iter()
                .find(|one| known.slots.iter().all(|slot| slot.name != one.name()))
        {
            own.outcome =
                Outcome::untested(Reason::NoSuchSlot, format!("{} was not probed", lost.name()));
        }
        Ok((family, own))
    }

    /// Keeps only evidence of `kind`. A probe that halted before it could show that is untested.
    fn attempt(
        &mut self,
        family: &'static Family,
        probe: &Probe,
        kind: Kind,
    ) -> Result<Vec<Counted>, Error> {
        // A report names a slot, and holds its role only with the rest of the call.
        let (mut probe, mut log) = (probe.clone(), Log::default());
        if let Some(binding) = &probe.binding {
            probe.argument.role = binding.slot.role;
        }
        let ran = self.executor.run(family, &probe, &mut log);
        if log.trials.iter().all(|(_, trial)| !trial.outcome.shows(kind)) {
            ran?;
        }
        let narrow = |(family, Trial { probe, outcome }): Counted| {
            let halt =
                outcome.evidence.iter().find(|found| found.kind.is_halt() && !outcome.shows(kind));
            let halt = halt.map(|halt| Untested::new(Reason::Halted, &halt.text));
            let halt = halt.or(self.blind_spot.clone().filter(|_| !outcome.shows(kind)));
            (
                family,
                Trial {
                    probe,
                    outcome: Outcome::from(halt).and(outcome.keeping(|found| found.kind == kind)),
                },
            )
        };
        Ok(log.trials.into_iter().map(narrow).collect())
    }
}
