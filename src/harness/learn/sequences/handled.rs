//! Finds the paths that show only on a thing that an earlier call has made: one that a second call stores in
//! it for a third to use, and its id, if that is part of a file's name.

use serde_json::json;

use super::Sequences;
use crate::harness::learn::candidate::Candidate;
use crate::harness::learn::clues::{Suspicion, suspicion};
use crate::harness::learn::handles::Links;
use crate::harness::learn::joined::Sequence;
use crate::harness::learn::learner::Learner;
use crate::harness::learn::no_path::unfollowed;
use crate::harness::learn::schema::{Field, Sort};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::PATH;
use crate::harness::model::untested::Reason;
use crate::harness::session::experiment::Target;

impl Sequences<'_, '_> {
    /// `call` makes `start` work, and each of the `linked` entries takes a value from its reply.
    pub(super) fn learn_with_handle(
        &mut self,
        start: &Sequence,
        call: &Candidate,
        linked: &[(usize, Links)],
    ) -> Result<(), Error> {
        for (next, links) in linked {
            let both = start.then(*next, self.signatures[*next], links);
            for (field, mark) in links {
                self.add_path_behind_id(&both, call, *field, mark)?;
            }
            let own = self.signatures[*next];
            let is_open = |at: &usize| {
                suspicion(&own.fields[*at]) > Suspicion::None
                    && links.iter().all(|(linked, _)| linked != at)
            };
            for field in own.strings().filter(is_open) {
                for (last, links) in linked.iter().filter(|(last, _)| last != next) {
                    let all = both.then(*last, self.signatures[*last], links);
                    self.add_stored_path(&all, call, field)?;
                }
            }
        }
        Ok(())
    }

    /// A check of an id's format may see only its start. `field` is one of the second entry's.
    fn add_path_behind_id(
        &mut self,
        both: &Sequence,
        start: &Candidate,
        field: usize,
        mark: &str,
    ) -> Result<(), Error> {
        let (last, own) = (both.entries[1], &self.signatures[both.entries[1]].fields[field]);
        if own.sort != Sort::String || self.has_slot(&own.full_name()) {
            return Ok(());
        }
        let call = self.plainest_call(both, start, false)?.with_fixed_files();
        let behind =
            call.with(start.filling.len() + field, Some(json!(format!("{mark}/../{PATH}"))));
        let mut signature = both.signature.clone();
        signature.given = Some(signature.arguments(&behind.filling));
        let mut learner = Learner::new(self.session, &signature, self.lessons);
        let call = Candidate { field: None, filling: signature.unfilled(), ..call };
        if !learner.glance(&call, Target::File)?.has_reached_disk() {
            return Ok(());
        }
        let learnt = &mut self.learnt[last];
        match learner.best_of(vec![call])? {
            Some(call) => learnt
                .found
                .push(learner.found(&call)?.for_escapes_only().renamed(&own.full_name())),
            None => learnt.doubts.push(unfollowed(own)),
        }
        Ok(())
    }

    /// `field` is one of the second entry's, of the three in `all`.
    fn add_stored_path(
        &mut self,
        all: &Sequence,
        start: &Candidate,
        field: usize,
    ) -> Result<(), Error> {
        let middle = all.entries[1];
        let name = self.signatures[middle].fields[field].full_name();
        if self.has_slot(&name) {
            return Ok(());
        }
        let call = self
            .plainest_call(all, start, false)?
            .with_fixed_files()
            .through(start.filling.len() + field);
        let mut learner = Learner::new(self.session, &all.signature, self.lessons);
        if learner.glance(&call, Target::File)?.has_reached_disk()
            && let Some(call) = learner.best_of(vec![call])?
        {
            let (found, learnt) = (learner.found(&call)?, &mut self.learnt[middle]);
            // It works now, so nothing is in doubt unless it has another job or another path.
            let is_other = |(at, other): (usize, &Field)| {
                other.sort == Sort::Choice && other.is_required
                    || at != field && suspicion(other) == Suspicion::Named
            };
            if found.gap.is_none()
                && !self.signatures[middle].fields.iter().enumerate().any(is_other)
            {
                learnt.doubts.retain(|doubt| doubt.reason != Reason::Refused);
            }
            learnt.other_strings.retain(|other| *other != name);
            learnt.idle_paths.retain(|other| *other != name);
            learnt.found.push(found.for_escapes_only());
        }
        Ok(())
    }

    fn has_slot(&self, name: &str) -> bool {
        let all = self.learnt.iter().flat_map(|learnt| &learnt.found);
        all.filter(|found| found.gap.is_none()).any(|found| found.control.slot.name == name)
    }
}
