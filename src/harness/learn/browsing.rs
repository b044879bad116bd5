//! Finds the files that a client comes to with no path: one entry lists them, and another fetches each by the id
//! that it was given. A server may make that list only once, at its start, and may read the files then too.

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::found::{Found, Learnt};
use super::handles::links;
use super::learner::Learner;
use super::lessons::Lessons;
use super::schema::Signature;
use super::search::Guess;
use super::walked::{Walked, heeded};
use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::replies::{MAX_FETCHES, fill_each, for_each_value};
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Access, Seen, Target};

struct Browsing<'b, 'a> {
    session: &'b mut Session<'a>,
    lessons: &'b mut Lessons,
    entries: &'b [Entry],
    signatures: &'b [Vec<Signature>],
    learnt: &'b mut [Learnt],
}

/// A call that is made for each item of a listing.
struct Fetch {
    /// The index of the entry that gets the slot.
    owner: usize,
    name: String,
    endpoint: Endpoint,
    arguments: Value,
    takes_only_id: bool,
}

pub(super) fn learn(
    session: &mut Session<'_>,
    lessons: &mut Lessons,
    entries: &[Entry],
    signatures: &[Vec<Signature>],
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    let mut browsing = Browsing { session, lessons, entries, signatures, learnt };
    let is_walk = |found: &&Found| {
        found.control.access == Access::Walks && !found.forms[0].link_places.walked.is_empty()
    };
    let walks = browsing.learnt.iter().map(|own| own.found.iter().find(is_walk).cloned());
    for (lister, walk) in Vec::from_iter(walks).into_iter().enumerate() {
        walk.map(|walk| browsing.add_fetches(lister, &walk)).transpose()?;
    }
    browsing.add_start()
}

impl<'b, 'a> Browsing<'b, 'a> {
    fn learner(&mut self, index: usize) -> Learner<'_, 'b, 'a> {
        Learner::new(self.session, &self.signatures[index][0], self.lessons)
    }

    /// The start counts as a walk, which the listing of the tools ends.
    fn add_start(&mut self) -> Result<(), Error> {
        let first = self.entries.iter().position(|entry| entry.ends_start);
        let Some(first) = first.filter(|_| self.session.may_index_at_start()) else {
            return Ok(());
        };
        let unfilled = self.signatures[first][0].unfilled();
        let mut found = Learner { restarts: true, ..self.learner(first) }.walk(&unfilled, &[])?;
        for form in found.iter_mut().flat_map(|one| &mut one.forms) {
            form.link_places.needs_new_process = true;
        }
        if let Some(walk) = found.first().cloned() {
            // A server may open its root only to hold it. The probes of a fetch have the start in them too.
            let (slot, call) =
                (&walk.forms[0], self.learner(first).plain_call(&unfilled, Guess::Plain));
            let mut is_idle = slot.link_places.walked.keys().all(String::is_empty)
                && self.among_files(first, &call, slot, slot)?.0.marked.is_empty();
            for lister in 0..self.entries.len() {
                is_idle |= self.add_fetches(lister, &walk)?;
            }
            found.drain(..usize::from(is_idle));
        }
        self.learnt[first].found.extend(found);
        self.session.stop();
        Ok(())
    }

    /// Adds a slot for each fetch that goes to the files which `walk` meets, once `lister` has shown them. Returns
    /// whether there is one.
    fn add_fetches(&mut self, lister: usize, walk: &Found) -> Result<bool, Error> {
        let (own, usual) = (&self.signatures[lister][0], &walk.forms[0]);
        let is_free = own.given.is_none() && own.fields.iter().all(|field| !field.is_required);
        let call = self.learner(lister).plain_call(&own.unfilled(), Guess::Plain);
        let listing = match usual.link_places.needs_new_process {
            false => usual.clone(),
            true if is_free && self.learnt[lister].lacks_path() => self.learner(lister).slot(&call),
            true => return Ok(false),
        };
        let (alone, _) = self.among_files(lister, &call, &listing, usual)?;
        let mut has_slot = false;
        for Fetch { owner, name, endpoint, arguments, takes_only_id } in
            self.fetches(lister, &alone.reply)
        {
            if fill_each(&arguments, &alone.reply).is_some_and(|all| all.len() == MAX_FETCHES) {
                let detail =
                    format!("only the first {MAX_FETCHES} items of {} are fetched", own.name);
                self.learnt[owner].doubts.push(Untested::new(Reason::OverLimit, detail));
            }
            let with_fetch = |slot: &Slot| Slot {
                name: endpoint.slot_name(&name, "(listed)"),
                endpoint: listing.endpoint.clone(),
                followed_by: vec![endpoint.clone()],
                arguments: json!([listing.arguments, arguments]),
                variations: Vec::new(),
                ..slot.clone()
            };
            let both = with_fetch(usual);
            let (seen, walked) = self.among_files(lister, &call, &both, usual)?;
            if seen.marked.len() <= alone.marked.len() {
                continue;
            }
            tracing::debug!(slot = both.name, "fetches what {} lists", own.name);
            let mut forms = Vec::from_iter(walk.forms.iter().map(with_fetch));
            forms[0].link_places.walked = walked;
            let learnt = &mut self.learnt[owner];
            learnt.found.push(Found::indirect(both, Access::Walks, Target::File, forms));
            // All that it was refused was an id that had not been listed.
            if takes_only_id && !seen.is_refusal() {
                learnt.doubts.retain(|doubt| doubt.reason != Reason::Refused);
            }
            has_slot = true;
        }
        Ok(has_slot)
    }

    /// One that has a path of its own meets links by that.
    fn fetches(&mut self, lister: usize, reply: &str) -> Vec<Fetch> {
        if let Some((endpoint, arguments)) = self.entries[lister].fetch.clone() {
            let name = self.entries[lister].name.clone();
            return vec![Fetch { owner: lister, name, endpoint, arguments, takes_only_id: false }];
        }
        let mut all = Vec::new();
        for (owner, signature) in self.signatures.iter().map(|shapes| &shapes[0]).enumerate() {
            let is_open = signature.given.is_none() && self.learnt[owner].lacks_path();
            let link = links(reply, &[], signature).into_iter().next();
            let Some((field, mark)) = link.filter(|_| is_open && owner != lister) else { continue };
            let learner = self.learner(owner);
            let call = learner.plain_call(&signature.unfilled(), Guess::Plain);
            let Slot { endpoint, arguments, .. } =
                learner.slot(&call.with(field, Some(json!(for_each_value(&mark)))));
            let takes_only_id = self.signatures[owner].len() == 1 && signature.fields.len() == 1;
            all.push(Fetch {
                owner,
                name: signature.name.clone(),
                endpoint,
                arguments,
                takes_only_id,
            });
        }
        all
    }

    /// Calls `slot` beside a file of each kind, in each folder of `walk`. Those folders come back with the
    /// kinds that it heeds there too.
    fn among_files(
        &mut self,
        lister: usize,
        call: &Candidate,
        slot: &Slot,
        walk: &Slot,
    ) -> Result<(Seen, Walked), Error> {
        let (restarts, mut walked) =
            (walk.link_places.needs_new_process, walk.link_places.walked.clone());
        let mut learner = Learner { restarts, ..self.learner(lister) };
        let files = Vec::from_iter(walked.keys().map(|it| learner.one_of_each_kind(call, it)));
        let seen = learner.beside_files(call, slot, &files.concat())?;
        walked.values_mut().zip(&files).for_each(|(kinds, own)| kinds.extend(heeded(&seen, own)));
        Ok((seen, walked))
    }
}
