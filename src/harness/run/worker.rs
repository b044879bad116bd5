//! Does one job after another on one copy of the subject. No job's result depends on those before it.

use super::budget::Budget;
use super::search;
use crate::harness::execute::Executor;
use crate::harness::execute::controls::Broken;
use crate::harness::families::Family;
use crate::harness::judge::two_worlds;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Outcome, Trial};
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;

#[derive(Clone, Copy)]
pub(super) enum Job {
    Family(&'static Family),
    /// With the number of its stream of random cases.
    Search(usize),
}

impl Job {
    pub fn name(self) -> &'static str {
        match self {
            Self::Family(family) => family.name,
            Self::Search(_) => "search",
        }
    }
}

/// What a job gave.
#[derive(Default)]
pub(super) struct Done {
    pub trials: Vec<(&'static Family, Trial)>,
    /// The commands that no longer worked afterwards.
    pub broken: Vec<Broken>,
    pub searched: search::Summary,
    pub stopped_by: Option<Error>,
}

pub(super) struct Worker<'a> {
    settings: &'a Settings,
    executor: Executor<'a>,
    /// The families in which this worker has seen the subject hang or crash.
    halted_in: Vec<&'static str>,
}

pub(super) fn not_reached(probes: impl IntoIterator<Item = Probe>) -> impl Iterator<Item = Trial> {
    let outcome = Outcome::skipped("the subject could not be started again");
    probes.into_iter().map(move |probe| Trial { probe, outcome: outcome.clone() })
}

impl<'a> Worker<'a> {
    pub fn new(settings: &'a Settings, executor: Executor<'a>) -> Self {
        Self { settings, executor, halted_in: Vec::new() }
    }

    pub fn into_executor(self) -> Executor<'a> {
        self.executor
    }

    pub fn run(&mut self, job: Job) -> Done {
        let mut done = Done::default();
        self.executor.begin(job.name());
        let (ran, after) = match job {
            Job::Family(family) => {
                (self.run_family(family, &mut done), format!("the {} probes", family.name))
            }
            Job::Search(stream) => {
                let may_use =
                    |name: &str| self.settings.selects(name) && !self.halted_in.contains(&name);
                let menu = search::Menu::new(self.executor.has_files(), may_use);
                let ran = search::run(&mut self.executor, self.settings, stream, menu, &mut done);
                (ran, "the search".into())
            }
        };
        match ran.and_then(|()| self.executor.run_controls(&after)) {
            Ok(broken) => done.broken = broken,
            Err(error) => done.stopped_by = Some(error),
        }
        if done.stopped_by.is_some() {
            // No control vouches for these.
            for (_, trial) in
                done.trials.iter_mut().filter(|(_, trial)| trial.outcome.is_unremarkable())
            {
                let skip = Outcome::skipped("the controls could not be run after these");
                trial.outcome = trial.outcome.clone().and(skip);
            }
        }
        done
    }

    fn run_family(&mut self, family: &'static Family, done: &mut Done) -> Result<(), Error> {
        let mut budget = Budget::default();
        let mut probes = self.executor.probes(family).into_iter();
        while let Some(probe) = probes.next() {
            let trials = match budget.exhausted(&probe) {
                Some(reason) => {
                    Ok(vec![Trial { probe: probe.clone(), outcome: Outcome::skipped(reason) }])
                }
                None => self.executor.run(&probe),
            };
            let trials = trials.inspect_err(|_| {
                let rest = not_reached([probe.clone()].into_iter().chain(probes.by_ref()));
                done.trials.extend(rest.map(|trial| (family, trial)));
            })?;
            for trial in trials {
                budget.note(&probe, &trial.outcome);
                done.trials.push((family, trial));
            }
        }
        two_worlds::drop_beside_escapes(done.trials.iter_mut().map(|(_, trial)| trial));
        self.halted_in.extend(budget.has_halted().then_some(family.name));
        Ok(())
    }
}
