//! Generated scenes and command sequences, past the fixed probes.

mod case;
mod shrink;

use std::collections::HashSet;
use std::time::Instant;

use case::{Case, Menu};

use super::error::Error;
use super::kind::Kind;
use super::ledger::Ledger;
use super::probe::{Outcome, Probe};
use super::runner::Runner;
use crate::lab::command::Command;
use crate::lab::words::Words;

/// How many smaller forms of a failure are tried. Each hang or crash costs seconds.
const SHRINK_TRIES: usize = 400;
const SHRINK_TRIES_FOR_HALTS: usize = 8;
/// How many hangs and crashes end the search.
const MAX_HALTS: usize = 6;

/// Searches for the time that the settings give. Returns a note on what it did.
pub(crate) fn run(runner: &mut Runner<'_>, ledger: &mut Ledger) -> Result<String, Error> {
    let settings = runner.session.settings;
    let mut search = Search { runner, ledger, words: Words::new(settings.seed, "search") };
    let (started, mut cases, mut halts) = (Instant::now(), 0, 0);
    let mut shrunk = HashSet::new();
    while started.elapsed() < settings.fuzz && halts < MAX_HALTS {
        let menu = search.menu();
        let case = Case::generate(&mut search.words, &menu);
        let (probe, outcome) = search.attempt(&case)?;
        let Outcome::Ran(evidence) = outcome else { continue };
        cases += 1;
        halts += usize::from(evidence.iter().any(|evidence| evidence.kind.is_halt()));
        // A flawed subject fails all the time, so only the first failure of a sort is shrunk.
        let kinds = evidence.iter().map(|evidence| evidence.kind);
        let new: Vec<Kind> = kinds
            .filter(|&kind| shrunk.insert((kind, case.family().name, probe.argument)))
            .collect();
        if new.is_empty() {
            search.ledger.record_searched(!evidence.is_empty());
        }
        for kind in new {
            search.record_smallest(
                kind,
                case.clone(),
                (probe.clone(), Outcome::Ran(evidence.clone())),
            )?;
        }
    }
    let end = if halts == MAX_HALTS {
        ", and ended early because the subject kept hanging or crashing"
    } else {
        ""
    };
    Ok(format!("The search ran {cases} generated probes{end}."))
}

struct Search<'s, 'a> {
    runner: &'s mut Runner<'a>,
    ledger: &'s mut Ledger,
    words: Words,
}

impl Search<'_, '_> {
    /// The selected families, but for those that the subject has no files for or is known to halt on.
    fn menu(&self) -> Menu {
        let session = &self.runner.session;
        let halts_on =
            |name: &str| self.ledger.findings().any(|f| f.family == name && f.kind.is_halt());
        Menu::new(session.backend.has_files(), |name| {
            session.settings.selects(name) && !halts_on(name)
        })
    }

    fn attempt(&mut self, case: &Case) -> Result<(Probe, Outcome), Error> {
        let probe = case.probe(self.runner.session.arena.landmarks(), &mut self.words);
        let outcome = match self.ledger.obstacle(&probe) {
            Some(reason) => Outcome::Skipped(reason),
            None => {
                // Otherwise a case could lean on the last command of the one before, and shrink to
                // a form that does not fail alone.
                self.runner.session.prepare()?;
                self.runner.session.exchange(&[Command::view("/memories")], &mut |_| {})?;
                self.runner.run(&probe)?
            }
        };
        Ok((probe, outcome))
    }

    fn record_smallest(
        &mut self,
        kind: Kind,
        mut case: Case,
        mut failure: (Probe, Outcome),
    ) -> Result<(), Error> {
        let tries = if kind.is_halt() { SHRINK_TRIES_FOR_HALTS } else { SHRINK_TRIES };
        let mut candidates = shrink::smaller(&case).into_iter();
        for _ in 0..tries {
            let Some(candidate) = candidates.next() else { break };
            let attempt = self.attempt(&candidate)?;
            if attempt.1.shows(kind) {
                candidates = shrink::smaller(&candidate).into_iter();
                (case, failure) = (candidate, attempt);
            }
        }
        // The other kinds have their own smallest forms, and perhaps other families.
        self.ledger.record(case.family(), &failure.0, &failure.1.only(kind));
        Ok(())
    }
}
