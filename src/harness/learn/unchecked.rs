//! Finds the arguments that the schema limits to a number or to a list, while the subject takes any text
//! there and makes a path of it. A client need not keep to a schema, and not every SDK enforces one.

use super::candidate::Candidate;
use super::found::{Found, Learnt};
use super::further::beside_in;
use super::learner::Learner;
use super::no_path::unfollowed;
use super::schema::{Filling, Sort};
use super::search::Guess;
use crate::harness::model::error::Error;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::Reason;
use crate::harness::session::experiment::Target;

impl Learner<'_, '_, '_> {
    /// Sends a name through each field that is no string, in the job that `fixed` picks and whose paths are
    /// `calls`. One that is refused is tried again only where a short choice may pick other code.
    pub fn add_unchecked(
        &mut self,
        fixed: &Filling,
        calls: &[Candidate],
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let signature = self.signature;
        let usual = match calls {
            _ if signature.given.is_some() || self.record.stopped.is_some() => return Ok(()),
            [] => self.plain_call(fixed, Guess::ByName),
            _ => beside_in(calls, &Spelling::new("", ".md"), true),
        };
        let has_own_code = signature.picks_own_code(fixed);
        let is_new_job = signature.short_choices(fixed).next().is_some();
        // What these calls are told says nothing of how to call the entry.
        let mut apart = Learner::new(self.session, signature, self.lessons);
        for (index, field) in signature.fields.iter().enumerate() {
            let is_checked = !is_new_job && self.record.checked_fields.contains(&index);
            if field.sort == Sort::String
                || is_checked
                || self.record.hanging_fields.contains(&index)
            {
                continue;
            }
            let mut settings = vec![usual.clone()];
            if field.sort != Sort::Switch {
                settings.extend(usual.switch_settings(signature));
            }
            for call in settings.iter().map(|call| call.through(index)) {
                if apart.record.stopped.is_some() {
                    break;
                } else if apart.glance(&call, Target::File)?.has_reached_disk() {
                    match apart.slot_of_unchecked(call)? {
                        Some(found) => learnt.add_unless_alike(found, has_own_code),
                        None => learnt.doubts.push(unfollowed(field)),
                    }
                    break;
                }
            }
            // A subject that hangs on a name in one field may yet take one in the next.
            if apart.record.stopped.take_if(|why| why.reason == Reason::Halted).is_some() {
                self.record.hanging_fields.insert(index);
            }
            let seen = apart.glance(&usual.through(index), Target::File)?;
            if seen.is_refusal()
                && !seen.has_reached_disk()
                && !seen.is_like(&*apart.scout(&usual, Target::File)?, &[])
            {
                self.record.checked_fields.insert(index);
            }
        }
        self.record.stopped = apart.record.stopped.filter(|why| why.reason != Reason::Halted);
        Ok(())
    }

    fn slot_of_unchecked(&mut self, call: Candidate) -> Result<Option<Found>, Error> {
        match self.locate(call.clone())? {
            // The other arguments are known to work as they are.
            Some(located) if located.behaviour.succeeds => self.found(&located).map(Some),
            Some(located) => self.refine(located).and_then(|it| self.found(&it)).map(Some),
            None => {
                let seen = self.observe(&call, Target::Missing)?;
                self.behind_stand_ins(&call, &seen).map_or(Ok(None), |it| self.renaming(&it))
            }
        }
    }
}
