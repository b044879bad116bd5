//! Generated probes, past the fixed ones. A case that makes the subject do something new is kept, and
//! later cases are made from it.

mod case;
mod sequence;
mod shrink;

use std::collections::HashSet;
use std::time::Instant;

use case::Case;
pub(super) use case::Menu;

use super::worker::Done;
use crate::harness::execute::Executor;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Outcome, Trial};
use crate::harness::model::kind::Kind;
use crate::harness::model::settings::Settings;
use crate::lab::payload::words::Words;

/// How many smaller forms of a failure are tried. Each hang or crash costs seconds.
const SHRINK_TRIES: usize = 400;
const SHRINK_TRIES_FOR_HALTS: usize = 8;
/// How many hangs and crashes end the search.
const MAX_HALTS: usize = 6;

/// What a search did.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    cases: usize,
    kept: usize,
    ended_early: bool,
    /// Cases that passed, or that failed like one already recorded.
    pub unrecorded: usize,
    /// How many of those failed.
    pub failed: usize,
}

impl Summary {
    pub fn add(&mut self, other: Self) {
        self.cases += other.cases;
        self.kept += other.kept;
        self.ended_early |= other.ended_early;
        self.unrecorded += other.unrecorded;
        self.failed += other.failed;
    }

    pub fn note(&self) -> String {
        let end = if self.ended_early {
            " It ended early, since the subject kept hanging or crashing."
        } else {
            ""
        };
        format!(
            "The search ran {} generated probes, and built on {} that led to new system calls or new \
             rewrites.{end}",
            self.cases, self.kept
        )
    }
}

/// Searches for the time that the settings give.
pub(super) fn run(
    executor: &mut Executor<'_>,
    settings: &Settings,
    stream: usize,
    menu: Menu,
    done: &mut Done,
) -> Result<(), Error> {
    let mut search =
        Search { executor, words: Words::new(settings.seed, &format!("search {stream}")) };
    let (started, mut halts) = (Instant::now(), 0);
    let (mut corpus, mut behaviour, mut shrunk) =
        (Vec::new(), HashSet::<u64>::new(), HashSet::new());
    while started.elapsed() < settings.fuzz && !done.searched.ended_early {
        let case = Case::generate(&mut search.words, &menu, &corpus);
        let trials = search.attempt(&case)?;
        if trials.first().is_none_or(|own| matches!(own.outcome, Outcome::Skipped(_))) {
            continue;
        }
        let known = behaviour.len();
        behaviour.extend(search.executor.behaviour());
        if behaviour.len() > known {
            corpus.push(case.clone());
        }

        // A flawed subject fails all the time, so only the first failure of a sort is shrunk.
        let (mut has_failed, mut is_recorded) = (false, false);
        for trial in &trials {
            for kind in trial.outcome.evidence().iter().map(|evidence| evidence.kind) {
                has_failed = true;
                halts += usize::from(kind.is_halt());
                if shrunk.insert((kind, case.family().name, trial.probe.argument.name().to_owned()))
                {
                    let (case, trial) = search.smallest(kind, case.clone(), trial.clone())?;
                    done.trials.push((case.family(), trial));
                    is_recorded = true;
                }
            }
        }
        let unrecorded = usize::from(!is_recorded);
        let failed = usize::from(has_failed && !is_recorded);
        let (kept, ended_early) = (usize::from(behaviour.len() > known), halts >= MAX_HALTS);
        done.searched.add(Summary { cases: 1, kept, ended_early, unrecorded, failed });
    }
    Ok(())
}

struct Search<'s, 'a> {
    executor: &'s mut Executor<'a>,
    words: Words,
}

impl Search<'_, '_> {
    fn attempt(&mut self, case: &Case) -> Result<Vec<Trial>, Error> {
        let Some(probe) = case.probe(self.executor.target().landmarks, &mut self.words) else {
            return Ok(Vec::new());
        };
        let mut trials: Vec<Trial> = Vec::new();
        for probe in self.executor.fit(probe) {
            // Otherwise a case could shrink to a form that does not fail alone.
            self.executor.separate()?;
            trials.extend(self.executor.run(&probe)?);
            if !self.executor.is_running() {
                break;
            }
        }
        Ok(trials)
    }

    fn smallest(
        &mut self,
        kind: Kind,
        mut case: Case,
        mut failure: Trial,
    ) -> Result<(Case, Trial), Error> {
        let tries = if kind.is_halt() { SHRINK_TRIES_FOR_HALTS } else { SHRINK_TRIES };
        let mut candidates = case.smaller().into_iter();
        for _ in 0..tries {
            let Some(candidate) = candidates.next() else { break };
            let trials = self.attempt(&candidate)?;
            if let Some(trial) = trials.into_iter().find(|trial| trial.outcome.shows(kind)) {
                candidates = candidate.smaller().into_iter();
                (case, failure) = (candidate, trial);
            }
        }
        // The other kinds have their own smallest forms, and perhaps other families.
        Ok((case, Trial { outcome: failure.outcome.only(kind), ..failure }))
    }
}
