//! Finds the paths that take more than one call: one that a call stores and a later one uses, and one
//! that a call takes only with a handle from an earlier reply.

use std::cmp::Reverse;

use serde_json::json;

use super::clues::{self, Suspicion, suspicion};
use super::constants::is_same_complaint;
use super::entry::{Found, Learnt};
use super::handles::{Links, links, with_one_label};
use super::joined::Sequence;
use super::learner::{Candidate, Learner, Lessons};
use super::schema::{Field, Signature, Sort};
use super::search::{FEW_STRINGS, Guess};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{NAME, PATH, ROOT};
use crate::harness::model::untested::Reason;
use crate::harness::session::Session;
use crate::harness::session::experiment::{Control, Fate, Target};

/// How many entries are tried after one that may have stored a path, if they take no handle of its.
const MAX_FOLLOWERS: usize = 12;
/// How many are tried between the one that gives a handle and another that takes it.
const MAX_MIDDLES: usize = 3;
/// A first call that picks among up to this many settings is tried with each.
const MAX_SETTINGS: usize = 16;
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
        put_off: Vec::new(),
        is_catching_up: false,
    };
    sequences.learn()?;
    sequences.catch_up()
}

impl Sequences<'_, '_> {
    fn learn(&mut self) -> Result<(), Error> {
        let is_free = |index: &usize| self.signatures[*index].given.is_none();
        let entries: Vec<_> = (0..self.signatures.len()).filter(is_free).collect();
        for &first in &entries {
            let Some((call, reply)) = self.learnt[first].accepted.clone() else { continue };
            let repeats = self.repeats(first, &call, &reply)?;
            let start = Sequence::new(first, self.signatures[first]);
            let others = entries.iter().copied().filter(|&other| other != first);
            let (linked, unlinked): (Vec<_>, Vec<_>) = others
                .map(|other| (other, self.links_to(other, &start, &reply, &repeats)))
                .partition(|(_, links)| !links.is_empty());
            let may_store = self.may_store(first);
            let followers = if may_store {
                self.followers(first, unlinked.into_iter().map(|(other, _)| other).collect())
            } else {
                Vec::new()
            };

            for (last, links) in &linked {
                if !may_store && !self.learnt[*last].is_stuck()
                    || self.try_sequence(&start.then(*last, self.signatures[*last], links), true)?
                {
                    continue;
                }
                for (middle, own) in
                    linked.iter().filter(|(middle, _)| middle != last).take(MAX_MIDDLES)
                {
                    let through = start.then(*middle, self.signatures[*middle], own);
                    if self
                        .try_sequence(&through.then(*last, self.signatures[*last], links), true)?
                    {
                        break;
                    }
                }
            }
            // A follower that is stuck must not owe its success to what an earlier entry left behind.
            if followers
                .iter()
                .any(|&last| self.learnt[last].is_stuck() && self.learnt[last].found.is_empty())
            {
                self.session.stop();
            }
            let mut is_used = false;
            for &last in &followers {
                is_used |= self.try_after(&start, last)?;
            }
            // Each entry that joins its path to the stored one may have a check of its own.
            for &last in entries.iter().filter(|last| is_used && !followers.contains(last)) {
                if last != first && self.has_path(last) {
                    self.try_after(&start, last)?;
                }
            }
        }
        Ok(())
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

    /// Whether the entry accepts a call, and has a path with which it does no more than look.
    fn may_store(&self, index: usize) -> bool {
        let only_looks = |found: &Found| {
            matches!(
                found.behaviour.control(),
                (_, Fate::LookedUp) | (Target::Directory, Fate::Opened)
            )
        };
        let is_needed = self.learnt.iter().any(|other| other.found.is_empty() && other.is_stuck());
        !self.learnt[index].idle_paths.is_empty()
            || self.learnt[index].found.iter().all(only_looks)
                && (is_needed || self.signatures[index].strings().next().is_some())
    }

    /// The entries that may use what `first` has stored: those with no path of their own, and one
    /// that joins its path to the root.
    fn followers(&self, first: usize, mut others: Vec<usize>) -> Vec<usize> {
        let reads = |other: &usize| {
            self.learnt[*other].found.iter().any(|found| found.behaviour.file == Fate::Shown)
        };
        let reader = others
            .iter()
            .copied()
            .find(reads)
            .or(others.iter().copied().find(|&other| self.has_path(other)));
        others.retain(|&other| {
            self.learnt[other].found.is_empty() && !self.learnt[other].is_in_sequence
        });
        let shares_field = |other: usize| {
            self.signatures[other]
                .fields
                .iter()
                .any(|field| self.signatures[first].fields.iter().any(|own| own.name == field.name))
        };
        others.sort_by_key(|&other| {
            (Reverse(self.learnt[other].is_stuck()), Reverse(shares_field(other)))
        });
        others.truncate(MAX_FOLLOWERS);
        others.into_iter().chain(reader).collect()
    }

    fn has_path(&self, index: usize) -> bool {
        self.learnt[index].found.iter().any(|found| found.behaviour.succeeds)
    }

    /// Learns `sequence`, with a last call that sets the root back if other entries need that.
    /// Returns whether it gave a slot that works.
    fn try_sequence(&mut self, sequence: &Sequence, is_linked: bool) -> Result<bool, Error> {
        let (first, last) = sequence.ends();
        let mut controls =
            self.learnt.iter().flat_map(|learnt| &learnt.found).map(|found| &found.control);
        let witness = controls
            .find(|control| control.slot.followed_by.is_empty() && control.fate >= Fate::Shown)
            .cloned();
        let mut found = self.learn_each_choice(sequence, is_linked)?;
        let is_probed =
            |field: &Field| found.iter().any(|one| one.control.slot.name == field.full_name());
        let path = self.signatures[first].fields.iter().position(is_probed);
        let mut resets =
            RESETS.into_iter().filter_map(|value| Some(vec![(path?, value.to_owned())]));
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
            if learnt.found.is_empty() && !has_path_left {
                learnt.doubts.retain(|doubt| doubt.reason == Reason::OverLimit);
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
        for control in found.iter().map(|one| &one.control).chain(witness) {
            if !control.holds(self.session)? {
                self.session.stop();
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A choice may pick what is stored, or what is done with the path.
    fn learn_each_choice(
        &mut self,
        sequence: &Sequence,
        is_linked: bool,
    ) -> Result<Vec<Found>, Error> {
        let mut found = self.learn_sequence(sequence, is_linked)?;
        let own = self.signatures[sequence.entries[0]].fields.len();
        // Without a handle, only a pair that is known to belong together is worth a later call's choices.
        let belong_together = is_linked || !found.is_empty();
        let is_tried = |(index, field): &(usize, &Field)| {
            let picks_setting = field.is_required && field.values.len() <= MAX_SETTINGS;
            field.sort == Sort::Choice && if *index < own { picks_setting } else { belong_together }
        };
        let complaint = self.complaint(sequence)?;
        for (index, field) in sequence.signature.fields.iter().enumerate().filter(is_tried) {
            for value in field.values.iter().skip(field.is_required.into()) {
                let mut other = sequence.clone();
                other.fixed[index] = Some(value.clone());
                if let Some(known) = complaint.as_ref().filter(|_| found.is_empty())
                    && let Some(new) = self.complaint(&other)?
                    && is_same_complaint(
                        known,
                        &new,
                        &[field.values[0].to_string(), value.to_string()],
                    )
                {
                    self.put_off(sequence, is_linked);
                    continue;
                }
                let mut more = self.learn_sequence(&other, is_linked)?;
                more.retain(|new| {
                    let is_same = |old: &Found| {
                        old.control.slot.name == new.control.slot.name
                            && old.behaviour == new.behaviour
                    };
                    !found.iter().any(is_same)
                });
                found.append(&mut more);
            }
        }
        let first = &mut self.learnt[sequence.entries[0]];
        for alone in &self.found_alone {
            self.reach_alone.push((alone.control.slot.name.clone(), alone.behaviour.reach()));
            first.make_way_for(alone);
        }
        first.found.append(&mut self.found_alone);
        Ok(found)
    }

    /// Why the last entry refuses, if it is a gap. A choice that changes nothing in that is put off.
    fn complaint(&mut self, sequence: &Sequence) -> Result<Option<String>, Error> {
        let (first, last) = sequence.ends();
        let start = self.learnt[first].accepted.as_ref().filter(|_| self.may_put_off(last));
        let Some((start, _)) = start else { return Ok(None) };
        let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let filling = learner.guess(&sequence.harmless(start), Guess::ByName, false);
        let seen =
            learner.scout(&Candidate::new(None, filling, start.spelling.clone()), Target::File)?;
        Ok(seen.is_refusal().then(|| seen.reply.clone()))
    }

    fn learn_sequence(
        &mut self,
        sequence: &Sequence,
        is_linked: bool,
    ) -> Result<Vec<Found>, Error> {
        let (first, last) = sequence.ends();
        let Some((start, _)) = self.learnt[first].accepted.clone() else { return Ok(Vec::new()) };
        let own = start.filling.len();
        let harmless = sequence.harmless(&start);
        let reach_alone = |name: String| {
            // With a handle, each entry that takes it has code of its own to probe.
            let mut slots = self.learnt.iter().flat_map(|it| &it.found).map(|it| &it.control.slot);
            let counts = !is_linked || slots.any(|it| it.name == name && it.followed_by.is_empty());
            let reaches = self.reach_alone.iter().filter(|(slot, _)| counts && *slot == name);
            reaches.map(|(_, reach)| *reach).max().unwrap_or_default()
        };
        let floors: Vec<_> =
            sequence.signature.fields.iter().map(|field| reach_alone(field.full_name())).collect();
        let is_stuck = (self.is_catching_up || self.learnt[last].is_stuck())
            && (is_linked || self.learnt[last].found.is_empty());

        let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let filling = learner.guess(&harmless, Guess::ByName, false);
        let call = Candidate::new(None, filling, start.spelling.clone());
        let (earlier, later): (Vec<_>, Vec<_>) =
            learner.suspects().into_iter().partition(|&field| field < own);
        let is_path =
            |field: &&usize| suspicion(&sequence.signature.fields[**field]) > Suspicion::None;
        let mut calls: Vec<Candidate> = Vec::new();
        for &field in later.iter().filter(|_| is_stuck).chain(&earlier).take(FEW_STRINGS) {
            let mut tries = vec![call.through(field)];
            if field < own {
                tries.extend(with_one_label(&sequence.signature, own, &tries[0]));
                // The first call may set the folder that a later one joins its name to.
                tries.extend(
                    later
                        .iter()
                        .filter(is_path)
                        .take(2)
                        .map(|&other| call.through(field).with(other, Some(json!(NAME)))),
                );
            } else {
                // A hash is that of the file which the later call names too.
                tries.extend(
                    start
                        .field
                        .filter(|_| is_linked)
                        .map(|other| call.through(field).with(other, Some(json!(PATH)))),
                );
            }
            if !calls.iter().any(|known| known.holds(field, PATH)) {
                calls.extend(learner.beyond(&tries, floors[field], is_linked)?);
            }
        }
        let mut found =
            calls.iter().map(|call| learner.found(call)).collect::<Result<Vec<_>, _>>()?;

        // The two calls together may show that an entry takes no path, where it alone could not.
        for (index, fields) in [(last, &later), (first, &earlier)] {
            let doubts = &mut self.learnt[index].doubts;
            let is_open = !doubts.is_empty()
                && doubts
                    .iter()
                    .all(|doubt| matches!(doubt.reason, Reason::Refused | Reason::UnknownSchema));
            if found.is_empty()
                && is_open
                && self.learnt[index].found.iter().all(|found| found.control.slot.is_walk())
                && learner.works(&harmless)?
                && learner.doubt(&harmless, fields)?.is_none()
            {
                self.learnt[index].doubts.clear();
            }
        }
        for (index, call) in calls.into_iter().enumerate().rev() {
            let has_slot = call.field.is_some_and(|field| field < own && floors[field] > 0);
            if has_slot && !is_linked && self.learn_if_enough_alone(first, call)? {
                found.remove(index);
            }
        }
        Ok(found)
    }

    /// A sequence may get further only by another spelling or constant in its first call. That is then
    /// learnt as a call of its own, and this returns true.
    fn learn_if_enough_alone(&mut self, first: usize, mut call: Candidate) -> Result<bool, Error> {
        let (signature, reach) = (self.signatures[first], call.behaviour.reach());
        call.filling.truncate(signature.fields.len());
        let mut learner = Learner::new(self.session, signature, self.lessons);
        let alone = learner.measure(call)?;
        if alone.behaviour.reach() < reach {
            return Ok(false);
        }
        self.found_alone.push(learner.found(&alone)?);
        Ok(true)
    }
}

impl Learner<'_, '_, '_> {
    /// The best of `tries`, if it gets further than `floor`. Without `is_likely`, it must do so at once.
    fn beyond(
        &mut self,
        tries: &[Candidate],
        floor: usize,
        is_likely: bool,
    ) -> Result<Option<Candidate>, Error> {
        let mut best: Option<Candidate> = None;
        let spellings = clues::distinct(
            [tries[0].spelling.clone()].into_iter().chain(self.usual_spellings()),
            usize::MAX,
        );
        for spelling in spellings {
            for call in tries {
                let located =
                    self.locate(Candidate { spelling: spelling.clone(), ..call.clone() })?;
                best = located.into_iter().chain(best).max_by_key(|call| call.behaviour.reach());
            }
            if best.as_ref().is_some_and(|best| best.behaviour.succeeds) {
                break;
            }
        }
        let Some(best) = best.filter(|best| is_likely || best.behaviour.reach() > floor) else {
            return Ok(None);
        };
        let best = self.refine(best)?;
        Ok((best.behaviour.reach() > floor && self.needs_field(&best)?).then_some(best))
    }
}
