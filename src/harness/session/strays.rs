//! Keeps evidence from being dropped. Much is sent that is no probe's own run: controls, scenes,
//! clearing up, and repeats for comparison. And any run may be followed by an error. So whatever has
//! been sent is judged before the arena forgets it, and grave evidence is kept until it is asked for.

use super::Session;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::{Observation, Transcript};
use crate::harness::model::outcome::{Outcome, Trial};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::site::Site;
use crate::harness::model::step::Step;
use crate::harness::oracles;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::command::Argument;

#[derive(Default)]
pub(super) struct Strays {
    /// What has been sent since the oracles last looked.
    unjudged: Option<(Probe, Transcript)>,
    /// Whether an error came in place of its last reply, so that nobody else will judge it.
    pub is_cut_short: bool,
    found: Vec<Trial>,
}

impl Strays {
    /// `steps` have been taken, which are those of `probe` if there is one.
    pub fn note_sent(
        &mut self,
        steps: &[Step],
        probe: Option<&Probe>,
        seen: &Transcript,
        site: &Site,
    ) {
        let (whole, transcript) = self.unjudged.get_or_insert_with(|| {
            let role = steps.iter().find_map(Step::command).map_or(Argument::View, Argument::of);
            let unnamed = || Probe::new("commands that set or clear a scene", role);
            let probe =
                probe.filter(|probe| !probe.technique.is_empty() || probe.binding.is_some());
            (probe.map_or_else(unnamed, Probe::without_steps), Transcript::default())
        });
        // A special probe's own executor sends the rest again.
        if whole.special.is_none() || whole.steps.is_empty() {
            whole.steps.extend_from_slice(steps);
        }
        let may_escape = |call: &Call| {
            call.effect != Effect::Look
                && call.paths.iter().chain(&call.targets).any(|path| !path.starts_with(&site.root))
        };
        transcript.calls.extend(seen.calls.iter().filter(|(_, call)| may_escape(call)).cloned());
        transcript.replies.extend_from_slice(&seen.replies);
    }

    /// For a caller that has judged what was sent, and reports that itself.
    pub fn forget_sent(&mut self) {
        self.unjudged = None;
    }

    pub fn note_judged(&mut self, probe: &Probe, outcome: &Outcome) {
        self.unjudged = None;
        let is_grave = |kind: Kind| {
            kind.is_escape()
                || kind.is_halt()
                || kind == Kind::RootDestroyed
                || kind == Kind::Injection && matches!(probe.special, Some(Special::Marker { .. }))
        };
        let grave: Outcome =
            outcome.evidence.iter().filter(|found| is_grave(found.kind)).cloned().collect();
        if grave.has_failed() {
            self.found.push(Trial { probe: probe.clone(), outcome: grave });
        }
    }
}

impl Session<'_> {
    /// For a caller that is about to send the commands of `probe` through a driver itself.
    pub fn expect_strays(&mut self, probe: &Probe) {
        self.strays.note_sent(&probe.steps, Some(probe), &Transcript::default(), &self.site);
    }

    pub(super) fn judge_strays(&mut self) {
        // Until there are canaries, what the subject makes around its root is its own.
        if let (Some((probe, transcript)), Some(_)) = (self.strays.unjudged.take(), &self.root) {
            let outcome = if std::mem::take(&mut self.strays.is_cut_short) {
                let seen = self.observe(&probe, transcript);
                oracles::judge(&Probe { expect: Vec::new(), ..probe.clone() }, &seen, &self.site)
            } else {
                let seen = Observation {
                    transcript,
                    outside: self.arena.observe(),
                    ..Observation::default()
                };
                oracles::find_escapes(&probe, &seen, &self.site)
            };
            self.strays.note_judged(&probe, &outcome);
        }
    }

    /// For a caller that has come upon a fault, and reports something else.
    pub fn keep_stray(&mut self, trial: Trial) {
        self.strays.found.push(trial);
    }

    /// The grave evidence of every run since this was last asked.
    pub fn take_strays(&mut self) -> Vec<Trial> {
        self.judge_strays();
        std::mem::take(&mut self.strays.found)
    }
}
