//! Finds the files that a client comes to with no path: one entry lists them, and another fetches each by the id
//! that it was given. A server may make that list only once, at its start, and may read the files then too.

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::forms;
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
use crate::harness::session::experiment::{Access, Seen, Target, is_leftover};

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
    variations: Vec<Value>,
    takes_only_id: bool,
}

impl Fetch {
    /// The slot that makes the call of `listing` and then this one, with links where `walk` has them.
    fn after(&self, listing: &Slot, walk: &Slot) -> Slot {
        Slot {
            name: self.endpoint.slot_name(&self.name, "(listed)"),
            endpoint: listing.endpoint.clone(),
            followed_by: vec![self.endpoint.clone()],
            arguments: json!([listing.arguments, self.arguments]),
            variations: Vec::new(),
            ..walk.clone()
        }
    }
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
            let mut has_fetch = false;
            for lister in 0..self.entries.len() {
                has_fetch |= self.add_fetches(lister, &walk)?;
            }
            // The probes of a fetch have the start in them too.
            if has_fetch || self.only_holds_root(first, &walk.forms[0])? {
                found.remove(0);
            }
        }
        self.learnt[first].found.extend(found);
        self.session.stop();
        Ok(())
    }

    fn only_holds_root(&mut self, entry: usize, walk: &Slot) -> Result<bool, Error> {
        Ok(walk.link_places.walked.keys().all(String::is_empty)
            && self.among_files(entry, walk, walk)?.0.marked.is_empty())
    }

    /// Adds a slot for each fetch that goes to the files which `walk` meets, once `lister` has shown them. Returns
    /// whether there is one.
    fn add_fetches(&mut self, lister: usize, walk: &Found) -> Result<bool, Error> {
        let (own, usual) = (&self.signatures[lister][0], &walk.forms[0]);
        let is_free = own.given.is_none() && own.fields.iter().all(|field| !field.is_required);
        let listing = match usual.link_places.needs_new_process {
            false => usual.clone(),
            true if is_free && self.learnt[lister].lacks_path() => {
                let call = self.plain_call(lister);
                self.learner(lister).slot(&call)
            }
            true => return Ok(false),
        };
        let (alone, _) = self.among_files(lister, &listing, usual)?;
        let mut has_slot = false;
        for fetch in self.fetches(lister, &alone.reply) {
            let (both, owner) = (fetch.after(&listing, usual), fetch.owner);
            let (seen, walked) = self.among_files(lister, &both, usual)?;
            let doubt = self.lack_of_room(lister, &listing, &fetch, [&alone, &seen])?;
            let learnt = &mut self.learnt[owner];
            learnt.doubts.extend(doubt);
            let opened = |seen: &Seen| seen.opened.iter().filter(|path| is_leftover(path)).count();
            if seen.marked.len() <= alone.marked.len() && opened(&seen) <= opened(&alone) {
                continue;
            }
            tracing::debug!(slot = both.name, "fetches what {} lists", own.name);
            let mut forms = Vec::from_iter(walk.forms.iter().map(|it| fetch.after(&listing, it)));
            forms[0].link_places.walked = walked;
            let varied = |own| Slot {
                arguments: json!([listing.arguments, own]),
                is_further: true,
                has_own_code: true,
                ..forms[0].clone()
            };
            forms.extend(Vec::from_iter(fetch.variations.iter().map(varied)));
            learnt.found.push(Found::indirect(both, Access::Walks, Target::File, forms));
            // All that it was refused was an id that had not been listed.
            if fetch.takes_only_id && !seen.is_refusal() {
                learnt.doubts.retain(|doubt| doubt.reason != Reason::Refused);
            }
            has_slot = true;
        }
        Ok(has_slot)
    }

    /// A link is not fetched if the listing is too long, or if the user's own files fill its page.
    fn lack_of_room(
        &mut self,
        lister: usize,
        listing: &Slot,
        fetch: &Fetch,
        [alone, both]: [&Seen; 2],
    ) -> Result<Option<Untested>, Error> {
        let count = |seen: &Seen| fill_each(&fetch.arguments, &seen.reply).map_or(0, |it| it.len());
        let (arena, name) = (self.session.arena(), &self.entries[lister].name);
        let fetches_own = both.opened.iter().any(|it| arena.is_seeded(&arena.root().join(it)));
        let detail = if count(alone) > MAX_FETCHES {
            format!("only the first {MAX_FETCHES} items of {name} are fetched")
        } else if fetches_own && count(alone) <= count(&self.without_files(lister, listing)?) {
            format!(
                "the files of --fixture or --setup leave no room for a link in the reply of {name}"
            )
        } else {
            return Ok(None);
        };
        Ok(Some(Untested::new(Reason::OverLimit, detail)))
    }

    fn without_files(&mut self, lister: usize, listing: &Slot) -> Result<Seen, Error> {
        let (call, restarts) = (self.plain_call(lister), self.session.may_index_at_start());
        Learner { restarts, ..self.learner(lister) }.beside_files(&call, listing, &[])
    }

    /// The calls that take an id from the `reply` of `lister`. An entry with a path of its own meets links by that.
    fn fetches(&mut self, lister: usize, reply: &str) -> Vec<Fetch> {
        if let Some((endpoint, arguments)) = self.entries[lister].fetch.clone() {
            let (name, variations) = (self.entries[lister].name.clone(), Vec::new());
            return vec![Fetch {
                owner: lister,
                name,
                endpoint,
                arguments,
                variations,
                takes_only_id: false,
            }];
        }
        let mut all = Vec::new();
        for (owner, signature) in self.signatures.iter().map(|shapes| &shapes[0]).enumerate() {
            let is_open = signature.given.is_none() && self.learnt[owner].lacks_path();
            let link = links(reply, &[], signature).into_iter().next();
            let Some((field, mark)) = link.filter(|_| is_open && owner != lister) else { continue };
            let takes_only_id = self.signatures[owner].len() == 1 && signature.fields.len() == 1;
            let call = self.plain_call(owner).with(field, Some(json!(for_each_value(&mark))));
            let learner = self.learner(owner);
            let Slot { endpoint, arguments, .. } = learner.slot(&call);
            let (name, variations) =
                (signature.name.clone(), forms::variations(&learner, &call, &arguments));
            all.push(Fetch { owner, name, endpoint, arguments, variations, takes_only_id });
        }
        all
    }

    fn plain_call(&mut self, index: usize) -> Candidate {
        let learner = self.learner(index);
        learner.plain_call(&learner.signature.unfilled(), Guess::Plain)
    }

    /// Calls `slot` beside a file of each kind, in each folder of `walk`. Those folders come back with the
    /// kinds that it heeds there too.
    fn among_files(
        &mut self,
        lister: usize,
        slot: &Slot,
        walk: &Slot,
    ) -> Result<(Seen, Walked), Error> {
        let (restarts, mut walked) =
            (walk.link_places.needs_new_process, walk.link_places.walked.clone());
        let call = &self.plain_call(lister);
        let mut learner = Learner { restarts, ..self.learner(lister) };
        let files = Vec::from_iter(walked.keys().map(|it| learner.one_of_each_kind(call, it)));
        let seen = learner.beside_files(call, slot, &files.concat())?;
        walked.values_mut().zip(&files).for_each(|(kinds, own)| kinds.extend(heeded(&seen, own)));
        Ok((seen, walked))
    }
}
