//! Learns a path that only picks among the files which a call has listed. It reaches no file by its name,
//! but one that aims outside may.

use super::behaviour::Behaviour;
use super::found::Found;
use super::learner::{Candidate, Learner};
use super::no_path::steady_words;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::session::experiment::{Control, Experiment, Fate, Seen, Target};
use crate::lab::payload::words::Words;

impl Learner<'_, '_, '_> {
    /// The slot of `call`, if in one scene its reply depends on whether it names the target.
    pub fn filtering(&mut self, call: &Candidate) -> Result<Option<Found>, Error> {
        let slot = self.slot(call);
        for target in [Target::File, Target::Directory] {
            let mut send = |ending| {
                self.run(
                    call,
                    &Experiment { endings: Some(("", ending)), ..Experiment::new(&slot, target) },
                )
            };
            let named = send("")?;
            if !named.is_walk || named.is_refusal() {
                continue;
            }
            if says_the_same(&named, &send("")?) && !says_the_same(&named, &send("a")?) {
                let takes_directory = target == Target::Directory;
                return Ok(Some(Found {
                    forms: vec![Slot { takes_directory, is_literal: false, ..slot.clone() }],
                    control: Control { slot, target, fate: Fate::Untouched },
                    behaviour: Behaviour::default(),
                    holders: self.holders(call),
                    gap: None,
                }));
            }
        }
        Ok(None)
    }
}

/// Each scene has other random names, so only their number counts.
fn says_the_same(one: &Seen, other: &Seen) -> bool {
    let [one, other] = [one, other]
        .map(|seen| (steady_words(&seen.reply, false), Words::runs_in(&seen.reply).count()));
    one == other
}
