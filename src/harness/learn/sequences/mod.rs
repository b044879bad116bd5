//! Finds the paths that take more than one call: one that a call stores and a later one uses, and one
//! that a call takes only with a handle from an earlier reply.

mod fields;
mod handled;
mod pairs;
mod same_file;

use super::candidate::Candidate;
use super::clues::{Suspicion, suspicion};
use super::found::{Found, Learnt};
use super::handles::{Links, links};
use super::joined::Sequence;
use super::learner::Learner;
use super::lessons::Lessons;
use super::schema::{Field, Filling, Signature, Sort};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::model::untested::Reason;
use crate::harness::session::Session;
use crate::harness::session::experiment::{Control, Fate};

/// How many entries are tried between the one that gives a handle and another that takes it.
const MAX_MIDDLES: usize = 3;
/// What may set a root back.
const RESETS: [&str; 2] = [ROOT, "."];

struct Sequences<'s, 'a> {
    session: &'s mut Session<'a>,
    lessons: &'s mut Lessons,
    signatures: Vec<&'s Signature>,
    learnt: &'s mut [Learnt],
    /// How far each slot gets in a single call, by its name.
    reach_alone: Vec<(String, usize)>,
    /// What the first call of the present sequence turned out to do without the others.
    found_alone: Vec<Found>,
    /// The fixed values of each form of the present sequence that gave a slot.
    choices_with_slot: Vec<Filling>,
    /// The searches that were cut short, each with whether it is linked. That hides nothing while their
    /// last entry is a gap, so they are made in full only if it stops being one.
    put_off: Vec<(Sequence, bool)>,
    is_catching_up: bool,
}

/// `signatures` has the first of each entry, and `learnt` what that entry gave alone.
pub(super) fn learn(
    session: &mut Session<'_>,
    lessons: &mut Lessons,
    signatures: Vec<&Signature>,
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    let found = learnt.iter().flat_map(|one| &one.found);
    let reach_alone =
        found.map(|it| (it.control.slot.name.clone(), it.behaviour.reach())).collect();
    let mut sequences = Sequences {
        session,
        lessons,
        signatures,
        learnt,
        reach_alone,
        found_alone: Vec::new(),
        choices_with_slot: Vec::new(),
        put_off: Vec::new(),
        is_catching_up: false,
    };
    sequences.learn()?;
    sequences.catch_up()?;
    sequences.learn_after_edits()
}

impl Sequences<'_, '_> {
    fn learn(&mut self) -> Result<(), Error> {
        let is_free = |index: &usize| self.signatures[*index].given.is_none();
        let entries: Vec<_> = (0..self.signatures.len()).filter(is_free).collect();
        for &first in &entries {
            let Some((call, reply)) = self.learnt[first].accepted.clone() else { continue };
            if self.lessons.lack_of_time().is_some() {
                break;
            }
            let repeats = self.repeats(first, &call, &reply)?;
            let start = Sequence::new(first, self.signatures[first]);
            let others = entries.iter().copied().filter(|&other| other != first);
            let (linked, unlinked): (Vec<_>, Vec<_>) = others
                .map(|other| (other, self.links_to(other, &start, &reply, &repeats)))
                .partition(|(_, links)| !links.is_empty());
            let may_store = self.may_store(first);
            let unlinked: Vec<_> = unlinked.into_iter().map(|(other, _)| other).collect();
            let followers = if may_store {
                self.followers(first, unlinked)
            } else if self.may_index(first) {
                self.followers(
                    first,
                    unlinked.into_iter().filter(|&it| self.learnt[it].awaits_opener()).collect(),
                )
            } else {
                self.opened_by(&start, &call, unlinked)?
            };

            let mut middles = None;
            for (last, links) in &linked {
                self.add_if_using_name(&start.then(*last, self.signatures[*last], links))?;
                if !may_store && !self.learnt[*last].is_stuck()
                    || self.try_sequence(&start.then(*last, self.signatures[*last], links), true)?
                {
                    continue;
                }
                if middles.is_none() {
                    middles = Some(self.that_work(&start, &call, &linked)?);
                }
                let others = middles.iter().flatten().filter(|it| it.ends().1 != *last);
                for through in others.take(MAX_MIDDLES) {
                    if self
                        .try_sequence(&through.then(*last, self.signatures[*last], links), true)?
                    {
                        break;
                    }
                }
            }
            self.learn_with_handle(&start, &call, &linked)?;
            // A follower that is stuck must not owe its success to what an earlier entry left behind.
            if followers.iter().any(|&last| self.learnt[last].awaits_opener()) {
                self.session.stop();
            }
            let mut is_used = false;
            for &last in &followers {
                is_used |= self.try_after(&start, last)?;
            }
            // Each entry that joins its path to the stored one may have a check of its own.
            let only_stores = may_store && self.learnt[first].is_plain();
            for &last in entries.iter().filter(|last| **last != first && !followers.contains(last))
            {
                let may_use = only_stores && !self.learnt[last].found.is_empty();
                if is_used && self.has_path(last)
                    || may_use && self.uses_stored_name(&start, &call, last)?
                {
                    self.try_after(&start, last)?;
                }
            }
        }
        Ok(())
    }

    /// `start`, which `call` makes work, and then each of the `linked` entries that accepts its handle.
    fn that_work(
        &mut self,
        start: &Sequence,
        call: &Candidate,
        linked: &[(usize, Links)],
    ) -> Result<Vec<Sequence>, Error> {
        let mut working = Vec::new();
        for (next, links) in linked {
            let both = start.then(*next, self.signatures[*next], links);
            if Learner::new(self.session, &both.signature, self.lessons)
                .works(&both.harmless(call))?
            {
                working.push(both);
            }
        }
        Ok(working)
    }

    fn catch_up(&mut self) -> Result<(), Error> {
        self.is_catching_up = true;
        while let Some(index) =
            self.put_off.iter().position(|(it, _)| !self.learnt[it.ends().1].is_stuck())
        {
            let (sequence, is_linked) = self.put_off.remove(index);
            self.try_sequence(&sequence, is_linked)?;
        }
        Ok(())
    }

    fn may_put_off(&self, last: usize) -> bool {
        !self.is_catching_up && self.learnt[last].is_stuck()
    }

    fn put_off(&mut self, sequence: &Sequence, is_linked: bool) {
        if self.put_off.iter().all(|(known, _)| known.entries != sequence.entries) {
            self.put_off.push((sequence.clone(), is_linked));
        }
    }

    /// What `next` takes from the `reply` to `start`. A value that stays the same is seldom a handle.
    fn links_to(
        &mut self,
        next: usize,
        start: &Sequence,
        reply: &str,
        repeats: &[String],
    ) -> Links {
        let signature = self.signatures[next];
        let [all, likely] = [&[], repeats].map(|repeats| links(reply, repeats, signature));
        if all == likely || !self.may_put_off(next) {
            return all;
        }
        self.put_off(&start.then(next, signature, &all), true);
        likely
    }

    /// The replies to `call`, if a link depends on them. There are two, since a counter may have begun anew.
    fn repeats(
        &mut self,
        entry: usize,
        call: &Candidate,
        reply: &str,
    ) -> Result<Vec<String>, Error> {
        let matters =
            |next: &&Signature| links(reply, &[], next) != links(reply, &[reply.into()], next);
        let count = if self.signatures.iter().any(matters) { 2 } else { 0 };
        let repeat = |_| {
            let mut learner = Learner::new(self.session, self.signatures[entry], self.lessons);
            Ok(learner.observe(call, call.behaviour.control().0)?.reply.clone())
        };
        (0..count).map(repeat).collect()
    }

    fn try_after(&mut self, start: &Sequence, last: usize) -> Result<bool, Error> {
        self.try_sequence(&start.then(last, self.signatures[last], &Links::new()), false)
    }

    /// Learns `sequence`, with a last call that sets the root back if other entries need that.
    /// Returns whether it gave a slot that works.
    fn try_sequence(&mut self, sequence: &Sequence, is_linked: bool) -> Result<bool, Error> {
        let last = sequence.ends().1;
        let doubts = self.learnt[last].doubts.clone();
        self.choices_with_slot.clear();
        let has_slot = self.add_slots(sequence, is_linked)?;
        let is_cleared = doubts.iter().any(|doubt| !self.learnt[last].doubts.contains(doubt));
        if is_cleared && !self.serves_each_choice(sequence)? {
            self.learnt[last].doubts.extend(doubts);
        }
        Ok(has_slot)
    }

    fn add_slots(&mut self, sequence: &Sequence, is_linked: bool) -> Result<bool, Error> {
        let (first, last) = sequence.ends();
        if self.lessons.lack_of_time().is_some() {
            return Ok(false);
        }
        let mut controls =
            self.learnt.iter().flat_map(|learnt| &learnt.found).map(|found| &found.control);
        let witness = controls
            .find(|control| control.slot.followed_by.is_empty() && control.fate >= Fate::Shown)
            .cloned();
        let mut found = self.learn_each_choice(sequence, is_linked)?;
        let is_probed =
            |field: &Field| found.iter().any(|one| one.control.slot.name == field.full_name());
        let path = self.signatures[first].fields.iter().position(is_probed);
        // The setting may also have been the folder in which the witness works.
        let folder = witness.iter().filter_map(|it| it.slot.spelling.base.strip_suffix('/'));
        let mut resets =
            folder.chain(RESETS).filter_map(|value| Some(vec![(path?, value.to_owned())]));
        while !self.leaves_working(witness.as_ref(), &found)? {
            let Some(reset) = resets.next().filter(|_| !found.is_empty()) else { return Ok(false) };
            let mut longer = sequence.then(first, self.signatures[first], &reset);
            longer.signature.fields[sequence.fixed.len()..]
                .iter_mut()
                .for_each(|field| field.sort = Sort::Fixed);
            longer.entries.pop();
            found = self.learn_each_choice(&longer, is_linked)?;
        }
        found.retain(|one| one.gap.is_none());
        if found.is_empty() {
            return Ok(false);
        }
        // Another sequence has the whole of the probes for the same argument.
        let known =
            || self.learnt.iter().flat_map(|learnt| &learnt.found).map(|it| &it.control.slot);
        for form in found.iter_mut().flat_map(|one| &mut one.forms).filter(|_| !is_linked) {
            form.is_further |=
                known().any(|slot| slot.name == form.name && !slot.followed_by.is_empty());
        }
        for &index in &sequence.entries {
            let learnt = &mut self.learnt[index];
            let is_replaced =
                |name: &String| found.iter().any(|new| new.control.slot.name == *name);
            // To work after another call is not to have its own path probed.
            let mut fields =
                self.signatures[index].strings().map(|at| &self.signatures[index].fields[at]);
            let has_path_left = index != first
                && fields.any(|field| {
                    suspicion(field) == Suspicion::Named && !is_replaced(&field.full_name())
                });
            if learnt.lacks_path() && !has_path_left {
                learnt.doubts.retain(|doubt| {
                    matches!(doubt.reason, Reason::OverLimit | Reason::OutOfTime | Reason::Halted)
                });
            }
            learnt.other_strings.retain(|name| !is_replaced(name));
            learnt.idle_paths.retain(|name| !is_replaced(name));
            found.iter().for_each(|new| learnt.make_way_for(new));
            learnt.is_in_sequence = true;
        }
        self.learnt[last].found.extend(found);
        Ok(true)
    }

    fn leaves_working(
        &mut self,
        witness: Option<&Control>,
        found: &[Found],
    ) -> Result<bool, Error> {
        let controls = Vec::from_iter(found.iter().map(|one| &one.control));
        for control in &controls {
            if !control.holds(self.session)? {
                self.session.stop();
                return Ok(false);
            }
        }
        let Some(witness) = witness else { return Ok(true) };
        Ok(!witness.is_stopped_by(self.session, &controls)?)
    }
}
