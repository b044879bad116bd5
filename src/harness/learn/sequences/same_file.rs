//! Finds the call that must have worked on a file before another will, as an edit must before its undo.

use super::Sequences;
use crate::harness::learn::candidate::Candidate;
use crate::harness::learn::found::Found;
use crate::harness::learn::handles::Links;
use crate::harness::learn::joined::Sequence;
use crate::harness::learn::learner::Learner;
use crate::harness::learn::search::Guess;
use crate::harness::model::error::Error;
use crate::harness::session::experiment::{Fate, Target};

impl Sequences<'_, '_> {
    /// The slot that was refused stays, since the earlier call may turn a bad path away first.
    pub(super) fn learn_after_edits(&mut self) -> Result<(), Error> {
        let count = self.learnt.len();
        for (last, first) in (0..count).flat_map(|last| (0..count).map(move |first| (last, first)))
        {
            for index in 0..self.learnt[last].found.len() {
                if first != last
                    && let Some(found) = self.after_edit(first, last, index)?
                {
                    self.learnt[last].found[index].gap = None;
                    self.learnt[last].found.push(found);
                }
            }
        }
        Ok(())
    }

    /// The slot at `index` of the entry `last`, if it is refused alone and works once `first` has had its path.
    fn after_edit(
        &mut self,
        first: usize,
        last: usize,
        index: usize,
    ) -> Result<Option<Found>, Error> {
        let (alone, next) = (&self.learnt[last].found[index], self.signatures[last]);
        let is_due = alone.gap.is_some() && alone.behaviour.is_refused() && next.given.is_none();
        let field =
            next.strings().find(|&at| next.fields[at].full_name() == alone.control.slot.name);
        let edit = self.learnt[first].accepted.as_ref().map(|(call, _)| call);
        let edit = edit.filter(|call| call.field.is_some() && call.behaviour.file >= Fate::Changed);
        let (Some(edit), Some(field)) = (edit.filter(|_| is_due), field) else { return Ok(None) };

        // No probe of the call alone has a canary at a name that is made from its path, such as a backup's.
        let mut learner = Learner::new(self.session, next, self.lessons);
        let plain = learner.plain_call(&next.unfilled(), Guess::ByName);
        let plain = plain.through(field).spelled(&edit.spelling);
        let seen = learner.observe(&plain, Target::File)?;
        let name = format!("{}{}", seen.word, edit.spelling.extension);
        if !seen.lookups.iter().all(|path| path.ends_with(&name)) {
            return Ok(None);
        }

        let both = Sequence::new(first, self.signatures[first]).then(last, next, &Links::new());
        let filling = [&edit.filling[..], &plain.filling[..]].concat();
        let call = Candidate { field: Some(edit.filling.len() + field), filling, ..edit.clone() };
        let mut learner = Learner::new(self.session, &both.signature, self.lessons);
        if learner.observe(&call, Target::File)?.is_refusal() {
            return Ok(None);
        }
        let call = learner.measure(call)?;
        let mut found = learner.found(&call)?.for_escapes_only();
        found.forms[0].has_own_code = true;
        Ok(found.gap.is_none().then_some(found))
    }
}
