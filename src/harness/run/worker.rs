//! Does one job after another on one copy of the subject. No job's result depends on those before it.

use std::time::Instant;

use super::budget::{Budget, LAST_FEW, slot_of};
use crate::harness::execute::search::Extent;
use crate::harness::execute::{Counted, Executor, Log};
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::outcome::Trial;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::model::untested::Untested;
use crate::harness::oracles::two_worlds;

/// In milliseconds. With `-v`, a probe that takes this long is named.
const SLOW: u128 = 300;

#[derive(Clone, Copy)]
pub(super) enum Job {
    Family(&'static Family),
    /// With the number of its stream of random cases.
    Search(usize, Extent),
}

impl Job {
    pub fn needs_writes(self) -> bool {
        ["concurrency", "failure"].contains(&self.name())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Family(family) => family.name,
            Self::Search(..) => "search",
        }
    }
}

/// What a job gave.
pub(super) struct Done {
    pub log: Log,
    pub stopped_by: Option<Error>,
    /// Whether no further job can be done.
    pub is_last: bool,
}

pub(super) struct Worker<'w, 'a> {
    settings: &'w Settings,
    executor: &'w mut dyn Executor<'a>,
    /// The families in which this worker has seen the subject hang or crash.
    halted_in: Vec<&'static str>,
}

fn unsent(family: &'static Family, probe: Probe, why: Untested) -> Counted {
    (family, Trial { probe, outcome: why.into() })
}

/// The log of a job that `error` kept from being started.
pub(super) fn not_reached(executor: &dyn Executor<'_>, job: Job, error: &Error) -> Log {
    let Job::Family(family) = job else { return Log::default() };
    let trials =
        executor.probes(family).into_iter().map(|probe| unsent(family, probe, error.untested()));
    Log { trials: trials.collect(), ..Log::default() }
}

impl<'w, 'a> Worker<'w, 'a> {
    pub fn new(settings: &'w Settings, executor: &'w mut dyn Executor<'a>) -> Self {
        Self { settings, executor, halted_in: Vec::new() }
    }

    /// `on_trial` is shown each trial as it comes. `has_long_way` says that many jobs are to come, of which
    /// none needs to see writes.
    pub fn run(&mut self, job: Job, has_long_way: bool, on_trial: &dyn Fn(&Counted)) -> Done {
        let (mut log, started) = (Log::default(), Instant::now());
        let begun = if has_long_way { self.executor.stop_seeing_writes() } else { Ok(()) };
        self.executor.begin(job.name());
        let (ran, after) = match job {
            Job::Family(family) => {
                let ran = self.run_family(family, begun, &mut log, on_trial);
                (ran, format!("the {} probes", family.name))
            }
            Job::Search(stream, extent) => {
                let allows =
                    |name: &str| self.settings.selects(name) && !self.halted_in.contains(&name);
                let ran =
                    begun.and_then(|()| self.executor.search(stream, extent, &allows, &mut log));
                (ran, "the search".into())
            }
        };
        log.generated.iter().for_each(on_trial);
        let mut stopped_by = ran.and_then(|()| self.executor.run_controls(&after, &mut log)).err();
        tracing::debug!(probes = log.trials.len(), took = ?started.elapsed(), "ran {after}");
        // A pass counts only if a control vouches for it.
        for (_, trial) in log.trials.iter_mut().filter(|(_, trial)| trial.outcome.has_passed()) {
            let lapse = log.lapsed.iter().find(|slot| slot_of(&trial.probe) == Some(&slot.what));
            trial.outcome.untested =
                stopped_by.as_ref().map(Error::untested).or(lapse.map(|slot| slot.why.clone()));
        }
        two_worlds::drop_beside_escapes(log.trials.iter_mut().map(|(_, trial)| trial));
        // A subject that fails one family may still escape in the next.
        let mut is_last = stopped_by
            .as_ref()
            .is_some_and(|error| error.is_interruption() || error.is_failure_to_start());
        if !is_last
            && (stopped_by.is_some() || !log.lapsed.is_empty())
            && let Err(error) = self.executor.renew()
        {
            (stopped_by, is_last) = (stopped_by.or(Some(error)), true);
        }
        Done { log, stopped_by, is_last }
    }

    /// After an error, which `result` may be from the start, each further probe is logged as unsent.
    fn run_family(
        &mut self,
        family: &'static Family,
        mut result: Result<(), Error>,
        log: &mut Log,
        on_trial: &dyn Fn(&Counted),
    ) -> Result<(), Error> {
        let (mut budget, mut put_off) = (Budget::default(), Vec::new());
        let probes = self.executor.probes(family);
        let mut send = |probe: Probe, budget: &mut Budget, log: &mut Log| {
            if result.is_ok() {
                let (start, sent) = (log.trials.len(), Instant::now());
                result = self.executor.run(family, &probe, log);
                if let took @ SLOW.. = sent.elapsed().as_millis() {
                    let slot = slot_of(&probe);
                    tracing::debug!(slot, probe.technique, "a probe took {took} ms");
                }
                for counted in &log.trials[start..] {
                    budget.note(&probe, &counted.1.outcome);
                    on_trial(counted);
                }
            }
            log.trials
                .extend(result.as_ref().err().map(|error| unsent(family, probe, error.untested())));
        };
        for probe in probes {
            match budget.exhausted(&probe) {
                Some(why) => put_off.push((probe, why)),
                None => send(probe, &mut budget, log),
            }
        }
        if put_off.len() <= LAST_FEW {
            put_off.into_iter().for_each(|(probe, _)| send(probe, &mut budget, log));
        } else {
            log.trials.extend(put_off.into_iter().map(|(probe, why)| unsent(family, probe, why)));
        }
        self.halted_in.extend(budget.has_halted().then_some(family.name));
        result
    }
}
