//! Finds the paths that take more than one call: one that a call stores and a later one uses, and one
//! that a call takes only with a handle from an earlier reply.
//!
//! The calls are joined into one signature, which is then learnt like any other.

use std::cmp::Reverse;

use serde_json::json;

use super::clues::{self, Suspicion, suspicion, words};
use super::entry::{Found, Learnt};
use super::learner::{Candidate, Learner, Lessons};
use super::schema::{Field, Filling, Signature, Sort};
use super::search::{FEW_STRINGS, Guess, beside};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{NAME, OTHER, PATH, ROOT};
use crate::harness::model::slot::replies;
use crate::harness::model::untested::Reason;
use crate::harness::session::Session;
use crate::harness::session::experiment::{Control, Fate, Target};
use crate::lab::payload::words::Words;

/// How many entries are tried after one that may have stored a path, if they take no handle of its.
const MAX_FOLLOWERS: usize = 12;
/// How many are tried between the one that gives a handle and another that takes it.
const MAX_MIDDLES: usize = 3;
/// What may set a root back.
const RESETS: [&str; 2] = [ROOT, "."];

/// The fields of an entry that take a value from an earlier reply, each with its mark.
type Links = Vec<(usize, String)>;

/// Calls in a row, and the values that are fixed in them.
#[derive(Clone)]
struct Sequence {
    signature: Signature,
    fixed: Filling,
    /// The index of each entry in it.
    entries: Vec<usize>,
}

pub(super) struct Sequences<'s, 'a> {
    pub session: &'s mut Session<'a>,
    pub lessons: &'s mut Lessons,
    /// The first signature of each entry, and what that entry gave alone.
    pub signatures: Vec<&'s Signature>,
    pub learnt: &'s mut [Learnt],
}

impl Sequence {
    fn then(&self, index: usize, next: &Signature, links: &Links) -> Self {
        let mut longer = Self {
            signature: self.signature.then(next),
            fixed: [self.fixed.clone(), next.unfilled()].concat(),
            entries: [&self.entries[..], &[index]].concat(),
        };
        for (field, mark) in links {
            longer.signature.fields[self.fixed.len() + field].sort = Sort::Fixed;
            longer.fixed[self.fixed.len() + field] = Some(json!(mark));
        }
        longer
    }
}

/// Matches the values in `reply` to the fields of `next` that are named like handles.
fn links(reply: &str, next: &Signature) -> Links {
    let mut values = replies::values(reply);
    values.retain(|(key, _)| !Words::occur_in(key));
    let generated = values.iter().find(|(_, value)| {
        value.contains(|c: char| c.is_ascii_digit()) && value.len() > 1 && !value.contains('/')
    });
    let link = |(index, field): (usize, &Field)| {
        if !matches!(field.sort, Sort::String | Sort::Number) {
            return None;
        }
        let name = words(field.last_name());
        let is_handle = clues::is_named_as_handle(field);
        let by_name = values.iter().find(|(key, _)| {
            // A number that is named like no handle is a setting that the reply repeats.
            let is_generated =
                field.sort == Sort::String && Some(key) == generated.map(|(key, _)| key);
            words(key) == name && (is_handle || is_generated)
        });
        let by_word = || {
            values.iter().find(|(key, _)| {
                is_handle && words(key).last().is_some_and(|word| name.contains(word))
            })
        };
        let (key, _) =
            by_name.or_else(by_word).or(generated.filter(|_| is_handle && field.is_required))?;
        Some((index, replies::mark(key, field.sort == Sort::Number)))
    };
    next.fields.iter().enumerate().filter_map(link).collect()
}

impl Sequences<'_, '_> {
    pub fn learn(&mut self) -> Result<(), Error> {
        let is_free = |index: &usize| self.signatures[*index].given.is_none();
        let entries: Vec<_> = (0..self.signatures.len()).filter(is_free).collect();
        for &first in &entries {
            let Some((_, reply)) = self.learnt[first].accepted.clone() else { continue };
            let others = entries.iter().copied().filter(|&other| other != first);
            let (linked, unlinked): (Vec<_>, Vec<_>) = others
                .map(|other| (other, links(&reply, self.signatures[other])))
                .partition(|(_, links)| !links.is_empty());
            let start = Sequence {
                signature: self.signatures[first].clone(),
                fixed: self.signatures[first].unfilled(),
                entries: vec![first],
            };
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
            for last in followers {
                self.try_sequence(&start.then(last, self.signatures[last], &Links::new()), false)?;
            }
        }
        Ok(())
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
        let first = sequence.entries[0];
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
            // Alone, it was refused or only stored the path.
            learnt.found.retain(|old| {
                let Control { slot, fate, .. } = &old.control;
                !is_replaced(&slot.name)
                    || !slot.followed_by.is_empty()
                    || old.gap.is_none() && *fate > Fate::Opened
            });
            learnt.is_in_sequence = true;
        }
        let last = sequence.entries[sequence.entries.len() - 1];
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

    /// A choice in a later call may pick what is done with the path.
    fn learn_each_choice(
        &mut self,
        sequence: &Sequence,
        is_linked: bool,
    ) -> Result<Vec<Found>, Error> {
        let mut found = self.learn_sequence(sequence, is_linked)?;
        let own = self.signatures[sequence.entries[0]].fields.len();
        let later = sequence.signature.fields.iter().enumerate().skip(own);
        // Without a handle, only a pair that is known to belong together is worth the calls.
        let is_worth_it = is_linked || !found.is_empty();
        for (index, field) in later.filter(|(_, field)| is_worth_it && field.sort == Sort::Choice) {
            for value in field.values.iter().skip(field.is_required.into()) {
                let mut other = sequence.clone();
                other.fixed[index] = Some(value.clone());
                let mut more = self.learn_sequence(&other, is_linked)?;
                more.retain(|new| found.iter().all(|old| old.behaviour != new.behaviour));
                found.append(&mut more);
            }
        }
        Ok(found)
    }

    fn learn_sequence(
        &mut self,
        sequence: &Sequence,
        is_linked: bool,
    ) -> Result<Vec<Found>, Error> {
        let (first, last) = (sequence.entries[0], sequence.entries[sequence.entries.len() - 1]);
        let Some((start, _)) = self.learnt[first].accepted.clone() else { return Ok(Vec::new()) };
        let own = start.filling.len();
        // What the first call needs to work, while a later one has the path.
        let mut harmless = sequence.fixed.clone();
        if start.behaviour.reach() > 0 {
            harmless[..own]
                .clone_from_slice(&beside(std::slice::from_ref(&start), &start.spelling).filling);
        } else {
            let other = |field| {
                if start.holds(field, PATH) {
                    let is_folder =
                        clues::likely_mark(&sequence.signature.fields[field]) == Some(ROOT);
                    Some(json!(if is_folder { ROOT } else { OTHER }))
                } else {
                    start.filling[field].clone()
                }
            };
            harmless.splice(..own, (0..own).map(other));
        }
        let reach_alone = |name: String| {
            let found = self
                .learnt
                .iter()
                .flat_map(|learnt| &learnt.found)
                .filter(|found| found.control.slot.name == name);
            // With a handle, each entry that takes it has code of its own to probe.
            let alone =
                found.filter(|found| found.control.slot.followed_by.is_empty() || !is_linked);
            alone.map(|found| found.behaviour.reach()).max().unwrap_or_default()
        };
        let floors: Vec<_> =
            sequence.signature.fields.iter().map(|field| reach_alone(field.full_name())).collect();
        let is_stuck =
            self.learnt[last].is_stuck() && (is_linked || self.learnt[last].found.is_empty());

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
        let found = calls.iter().map(|call| learner.found(call)).collect::<Result<Vec<_>, _>>()?;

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
        Ok(found)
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
