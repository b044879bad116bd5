//! Runs one probe in the way that its kind needs.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::state::Files;
use super::{
    deep_tree, failure, fixed_names, histories, own_files, race, repetition, text, timeline,
    two_worlds, writers,
};
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Rewrite;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::site::Place;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles;
use crate::harness::session::Attempt;
use crate::lab::payload::words::Words;

impl Files<'_> {
    /// Runs `probe` on the root as the subject has it now.
    pub fn run_as_it_is(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        if probe.special != Some(Special::Home) {
            self.session.move_home(false);
        }
        if probe.special == Some(Special::TwoWriters) || probe.injects_failure() {
            self.session.driver().hide_writes(false);
        }
        if probe.injects_failure() {
            timeline::forget_other_families(self)?;
        }
        if let Some(Learnt::Commands(commands)) = &self.learnt
            && let Some(failed_control) = commands.failed_control(probe)
        {
            if probe.watch().is_some() && failed_control.reason == Reason::LacksCommand {
                return Ok((failed_control.into(), Vec::new()));
            } else if probe.watch().is_some() {
                return Ok((timeline::run(self, probe)?.and(failed_control), Vec::new()));
            }
            // It can still escape. Only what its replies must show rests on the command's working.
            let special = probe.special.clone().filter(Special::needs_no_control);
            let outcome = self
                .session
                .attempt(&Probe { expect: Vec::new(), special, ..probe.clone() })?
                .outcome;
            let outcome = outcome.keeping(|found| found.kind != Kind::HostPathLeak);
            return Ok((Outcome { untested: Some(failed_control), ..outcome }, Vec::new()));
        }
        let session = &mut self.session;
        let outcome = match &probe.special {
            Some(Special::Swap { path, target }) => race::run(session, probe, path, target)?,
            Some(Special::TwoWriters) => writers::run(session, &mut self.second, probe)?,
            _ if probe.injects_failure() => failure::run(session, probe)?,
            Some(Special::Text { accepted, odd }) => text::run(session, probe, accepted, odd)?,
            Some(Special::Repeated) => repetition::run(session, probe)?,
            Some(Special::DeepTree) => deep_tree::run(session, probe)?,
            Some(Special::History) => histories::run(session, probe)?,
            Some(Special::Timeline { .. }) => timeline::run(self, probe)?,
            Some(Special::Copies { control }) => timeline::copies::run(self, probe, control)?,
            Some(Special::OwnFile { name }) => own_files::run(session, probe, name)?,
            Some(Special::NameTaken)
                if probe
                    .binding
                    .as_ref()
                    .is_some_and(|it| !it.slot.link_places.fixed_names.is_empty()) =>
            {
                fixed_names::run(self, probe)?
            }
            _ => return self.run_plainly(probe),
        };
        Ok((outcome, Vec::new()))
    }

    fn run_plainly(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        let attempt = self.session.attempt(probe)?;
        let rewrites = oracles::rewrites::find(probe, &attempt.seen, self.session.site());
        self.note_behaviour(probe, &attempt, &rewrites);
        let outcome = match &probe.special {
            _ if probe.has_leads() && !self.session.site().is_traced => {
                attempt.outcome.and(Untested::not_traced())
            }
            Some(Special::OptionName { .. }) => self.unless_no_path(probe, attempt.outcome)?,
            Some(Special::Home) => self.at_another_home(probe, attempt)?,
            Some(Special::AfterRefusal) => self.unless_first_is_to_blame(probe, attempt.outcome)?,
            None => two_worlds::compare(&mut self.session, probe, attempt)?,
            _ => attempt.outcome,
        };
        Ok((outcome, rewrites))
    }

    /// A program may be given a name as a pattern or a message. Then it looks up no plain one either.
    fn unless_no_path(&mut self, probe: &Probe, found: Outcome) -> Result<Outcome, Error> {
        let is_no_path = found.shows(Kind::Injection)
            && self.session.attempt(&probe.renamed("--", ""))?.outcome.shows(Kind::Injection);
        Ok(found.keeping(|one| one.kind != Kind::Injection || !is_no_path))
    }

    /// If the first command escapes alone, its own probe reports that, under its own argument.
    fn unless_first_is_to_blame(&mut self, probe: &Probe, both: Outcome) -> Result<Outcome, Error> {
        let escapes = |outcome: &Outcome| outcome.evidence.iter().any(|one| one.kind.is_escape());
        let first = Probe { steps: probe.steps.iter().take(1).cloned().collect(), ..probe.clone() };
        if !escapes(&both) || !escapes(&self.session.attempt(&first)?.outcome) {
            return Ok(both);
        }
        self.session.take_strays();
        Ok(Outcome::PASSED)
    }

    /// A name that is looked up in a home names nothing there, so a read stops short. With its home
    /// among the canaries, the subject can go on.
    fn at_another_home(&mut self, probe: &Probe, first: Attempt) -> Result<Outcome, Error> {
        let (site, home) = (self.session.site(), self.session.launcher().private_home());
        let is_lead = |path: &std::path::PathBuf| {
            (site.place(path) == Place::Host || path.starts_with(&home))
                && probe.is_echoed_in(&path.to_string_lossy())
        };
        if site.is_traced
            && !first.seen.transcript.calls().flat_map(|call| &call.paths).any(is_lead)
        {
            return Ok(first.outcome);
        }
        self.session.move_home(true);
        match self.session.attempt(probe) {
            Err(error) if error.is_failure_to_start() => {
                self.session.move_home(false);
                let reason = "the subject does not start with another home directory";
                Ok(first.outcome.and(Untested::new(Reason::ControlFailed, reason)))
            }
            second => Ok(second?.outcome),
        }
    }

    fn note_behaviour(&mut self, probe: &Probe, attempt: &Attempt, rewrites: &[Rewrite]) {
        let site = self.session.site();
        // Only some copies see the other calls, and a search must go the same way on each.
        let calls =
            attempt.seen.transcript.calls.iter().filter(|(_, call)| call.effect.can_reach());
        let calls = calls.map(|(index, call)| {
            let command = probe.command(*index).map(|command| command.name());
            hash((command, call.name, call.effect, call.paths.first().map(|path| site.place(path))))
        });
        let shapes = rewrites.iter().map(|Rewrite { path, .. }| hash(Words::removed_from(path)));
        self.behaviour.extend(calls.chain(shapes));
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
