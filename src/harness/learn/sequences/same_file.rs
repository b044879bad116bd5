//! Finds the call that must have worked on a file before another will, as an edit must before its undo.

use serde_json::json;

use super::Sequences;
use crate::harness::learn::candidate::Candidate;
use crate::harness::learn::found::Found;
use crate::harness::learn::learner::Learner;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::session::experiment::{Experiment, Fate, Target};

fn is_single(slot: &Slot) -> bool {
    slot.is_direct() && !slot.is_walk()
}

impl Sequences<'_, '_> {
    /// A slot that was refused stays, since the earlier call may turn a bad path away first.
    pub(super) fn learn_after_edits(&mut self) -> Result<(), Error> {
        let mut edits = Vec::new();
        for (entry, learnt) in self.learnt.iter().enumerate() {
            let is_edit = |it: &&Found| {
                matches!(
                    it.behaviour.file,
                    Fate::Changed | Fate::Written | Fate::Replaced | Fate::Extended
                )
            };
            let slots = learnt.found.iter().filter(is_edit).map(|it| &it.control.slot);
            edits.extend(slots.filter(|slot| is_single(slot)).map(|slot| (entry, slot.clone())));
        }
        for last in (0..self.learnt.len()).filter(|_| !edits.is_empty()) {
            for index in 0..self.learnt[last].found.len() {
                let alone = &self.learnt[last].found[index];
                if alone.gap.is_some()
                    && alone.behaviour.is_refused()
                    && let Some(found) =
                        self.after_an_edit(&edits, last, &alone.control.slot.clone())?
                {
                    self.learnt[last].found[index].gap = None;
                    self.learnt[last].found.push(found);
                }
            }
            for (slot, doubt) in self.learnt[last].refused_jobs.clone() {
                if self.learnt[last].doubts.contains(&doubt)
                    && let Some(found) = self.after_an_edit(&edits, last, &slot)?
                {
                    self.learnt[last].doubts.retain(|other| *other != doubt);
                    self.learnt[last].found.push(found);
                }
            }
        }
        Ok(())
    }

    /// `slot` of the entry `last`, after the first of `edits` that makes it work. Each comes with its entry.
    fn after_an_edit(
        &mut self,
        edits: &[(usize, Slot)],
        last: usize,
        slot: &Slot,
    ) -> Result<Option<Found>, Error> {
        for (first, edit) in edits.iter().filter(|_| is_single(slot)) {
            let mut both = self.signatures[*first].clone();
            both.followed_by = vec![slot.endpoint.clone()];
            both.given = Some(json!([edit.arguments, slot.arguments]));
            let mut call = Candidate::new(None, both.unfilled(), edit.spelling.clone());
            call.companions.clone_from(&edit.companions);

            // Alone, it would meet no canary at a name that is made from its path, such as a backup's.
            let alone = Slot { spelling: edit.spelling.clone(), ..slot.clone() };
            let mut learner = Learner::new(self.session, self.signatures[last], self.lessons);
            let plain = Candidate::new(None, learner.signature.unfilled(), edit.spelling.clone());
            let seen = learner.run(&plain, &Experiment::new(&alone, Target::File))?;
            let name = format!("{}{}", seen.word, edit.spelling.extension);
            if !seen.is_refusal() || !seen.lookups.iter().all(|path| path.ends_with(&name)) {
                continue;
            }

            let mut learner = Learner::new(self.session, &both, self.lessons);
            if !learner.observe(&call, Target::File)?.is_refusal() {
                let call = learner.measure(call)?;
                let mut found = learner.found(&call)?.for_escapes_only().renamed(&slot.name);
                found.forms[0].has_own_code = true;
                found.holders = vec![slot.name.clone()];
                return Ok(found.gap.is_none().then_some(found));
            }
        }
        Ok(None)
    }
}
