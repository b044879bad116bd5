//! Finds the paths among the fields of one sequence, with each of its choices.

use serde_json::json;

use super::Sequences;
use crate::harness::learn::candidate::Candidate;
use crate::harness::learn::clues::{self, Suspicion, suspicion};
use crate::harness::learn::constants::is_same_complaint;
use crate::harness::learn::found::Found;
use crate::harness::learn::further::{beside, beside_in};
use crate::harness::learn::handles::with_one_label;
use crate::harness::learn::joined::Sequence;
use crate::harness::learn::learner::Learner;
use crate::harness::learn::schema::{Field, Sort};
use crate::harness::learn::search::{FEW_STRINGS, Guess};
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{NAME, OTHER, PATH};
use crate::harness::model::untested::Reason;
use crate::harness::session::experiment::{Access, Control, Experiment, Target};
use crate::lab::payload::command::Argument;

/// A first call that picks among up to this many settings is tried with each.
const MAX_SETTINGS: usize = 16;

impl Sequences<'_, '_> {
    /// A choice may pick what is stored, or what is done with the path.
    pub(super) fn learn_each_choice(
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

    /// No file can be planted for a call that gives its file a place of its own. So the entry that takes its
    /// handle meets an odd name only after that call, and gets a slot with it if it uses the name.
    pub(super) fn add_if_using_name(&mut self, sequence: &Sequence) -> Result<(), Error> {
        let first = sequence.ends().0;
        let renamers = self.learnt[first].found.iter().filter(|found| {
            found.control.access == Access::Renames && found.control.slot.followed_by.is_empty()
        });
        for alone in Vec::from_iter(renamers.cloned()) {
            let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
            let call = learner.plain_call(&sequence.fixed, Guess::Plain);
            let mut both = alone.control.slot.clone();
            both.arguments = json!([both.arguments, learner.slot(&call).arguments[1]]);
            both.followed_by.clone_from(&sequence.signature.followed_by);
            let mut run = |slot| learner.run(&call, &Experiment::new(slot, Target::Missing));
            let (without, with) = (run(&alone.control.slot)?, run(&both)?);
            if !with.is_refusal() && with.lookups.len() > without.lookups.len() {
                let forms =
                    vec![Slot { role: Argument::Create, is_literal: false, ..both.clone() }];
                let control = Control { slot: both, ..alone.control };
                self.learnt[first].found.push(Found { control, forms, ..alone });
            }
        }
        Ok(())
    }

    /// Whether each job that the last entry must be told has a slot, or else works.
    pub(super) fn serves_each_choice(&mut self, sequence: &Sequence) -> Result<bool, Error> {
        let (first, last) = sequence.ends();
        let Some((start, _)) = self.learnt[first].accepted.clone() else { return Ok(false) };
        let fields = &self.signatures[last].fields;
        let indices = sequence.fixed.len() - fields.len()..;
        for (index, field) in
            indices.zip(fields).filter(|(_, it)| it.sort == Sort::Choice && it.is_required)
        {
            for (rank, value) in field.values.iter().enumerate() {
                let mut other = sequence.clone();
                other.fixed[index] = (rank > 0).then(|| value.clone());
                let mut learner = Learner::new(self.session, &other.signature, self.lessons);
                if !self.choices_with_slot.contains(&other.fixed)
                    && !learner.works(&other.harmless(&start))?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Why the last entry refuses, if it is a gap. A choice that changes nothing in that is put off.
    fn complaint(&mut self, sequence: &Sequence) -> Result<Option<String>, Error> {
        let Some(call) = self.call_to_gap(sequence) else { return Ok(None) };
        let seen = Learner::new(self.session, &sequence.signature, self.lessons)
            .scout(&call, Target::File)?;
        Ok(seen.is_refusal().then(|| seen.reply.clone()))
    }

    /// The plainest call of `sequence`, if the search for its last entry may be put off.
    fn call_to_gap(&mut self, sequence: &Sequence) -> Option<Candidate> {
        let (first, last) = sequence.ends();
        let (start, _) = self.learnt[first].accepted.as_ref().filter(|_| self.may_put_off(last))?;
        let learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let filling = learner.guess(&sequence.harmless(start), Guess::ByName, false);
        Some(Candidate::new(None, filling, start.spelling.clone()))
    }

    /// Whether the last entry is a gap, and is refused just the same if it gets no value from an earlier reply.
    fn ignores_handles(&mut self, sequence: &Sequence) -> Result<bool, Error> {
        let (first, last) = sequence.ends();
        let Some(linked) = self.call_to_gap(sequence) else { return Ok(false) };
        let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let earlier = sequence.entries.iter().take_while(|entry| **entry != last);
        let own_start: usize = earlier.map(|&entry| self.signatures[entry].fields.len()).sum();
        let mut unlinked = linked.clone();
        for field in own_start..linked.filling.len() {
            if sequence.signature.fields[field].sort == Sort::Fixed {
                unlinked.filling[field] = None;
            }
        }
        let (with, without) =
            (learner.scout(&linked, Target::File)?, learner.scout(&unlinked, Target::File)?);
        let handles =
            Vec::from_iter(self.learnt[first].accepted.iter().map(|(_, reply)| reply.clone()));
        Ok(with.is_refusal() && with.is_like(&without, &handles))
    }

    /// A call of `sequence` with no path under test, which works if one is known that does. `start` is one
    /// in which its first entry works. With `is_likely`, other sorts of text are tried too, such as base64.
    pub(super) fn plainest_call(
        &mut self,
        sequence: &Sequence,
        start: &Candidate,
        is_likely: bool,
    ) -> Result<Candidate, Error> {
        let (harmless, last) = (sequence.harmless(start), sequence.ends().1);
        let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let mut call = Candidate::new(
            None,
            learner.guess(&harmless, Guess::ByName, false),
            start.spelling.clone(),
        );
        let known = self.learnt[last]
            .accepted
            .as_ref()
            .filter(|(own, _)| own.behaviour.succeeds && sequence.entries.len() == 2);
        if !is_likely && known.is_none() || !learner.scout(&call, Target::File)?.is_refusal() {
            return Ok(call);
        }
        if let Some((own, _)) = known {
            let own = beside_in(std::slice::from_ref(own), &own.spelling, true);
            call.companions = own.companions;
            for (field, value) in (start.filling.len()..).zip(own.filling) {
                call.filling[field] = harmless[field].clone().or(value);
            }
        }
        if is_likely
            && learner.scout(&call, Target::File)?.is_refusal()
            && let Some(working) = learner.working_call(&harmless)?
        {
            call.filling = working.filling;
        }
        Ok(call)
    }

    fn learn_sequence(
        &mut self,
        sequence: &Sequence,
        is_linked: bool,
    ) -> Result<Vec<Found>, Error> {
        let (first, last) = sequence.ends();
        let Some((start, _)) = self.learnt[first].accepted.clone() else { return Ok(Vec::new()) };
        let is_likely = is_linked && !self.ignores_handles(sequence)?;
        if is_linked && !is_likely {
            self.put_off(sequence, is_linked);
        }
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
            && (is_linked || self.learnt[last].lacks_path());

        let call = self.plainest_call(sequence, &start, is_likely)?;
        let mut learner = Learner::new(self.session, &sequence.signature, self.lessons);
        let (earlier, later): (Vec<_>, Vec<_>) =
            learner.suspects().into_iter().partition(|&field| field < own);
        let is_path =
            |field: &&usize| suspicion(&sequence.signature.fields[**field]) > Suspicion::None;
        let mut calls: Vec<Candidate> = Vec::new();
        for &field in later.iter().filter(|_| is_stuck).chain(&earlier).take(FEW_STRINGS) {
            let mut tries = vec![call.through(field)];
            if field < own {
                tries.extend(with_one_label(&sequence.signature, own, &tries[0]));
                // Its other path may be the folder of this one.
                let folder = (0..own).find(|&other| other != field && call.holds(other, OTHER));
                tries.extend(folder.map(|other| call.through(field).with(other, None)));
                // The first call may set the folder that a later one joins its name to.
                tries.extend(
                    later
                        .iter()
                        .filter(is_path)
                        .take(2)
                        .map(|&other| call.through(field).with(other, Some(json!(NAME)))),
                );
            } else {
                // It may be the folder of a path that is known.
                tries.extend(
                    calls.first().map(|known| beside(&calls, &known.spelling).through(field)),
                );
                // A hash is that of the file which the later call names too.
                if let Some(other) = start.field.filter(|_| is_linked) {
                    let both = call.through(field).with(other, Some(json!(PATH)));
                    tries.extend(learner.adds_lookups(&both, field)?.then_some(both));
                }
            }
            if !calls.iter().any(|known| known.holds(field, PATH)) {
                calls.extend(learner.beyond(&tries, floors[field], is_likely)?);
            }
        }
        let mut found =
            calls.iter().map(|call| learner.found(call)).collect::<Result<Vec<_>, _>>()?;
        if found.iter().any(|one| one.gap.is_none()) {
            self.choices_with_slot.push(sequence.fixed.clone());
        }

        // The two calls together may show that an entry takes no path, where it alone could not.
        // An entry that was accepted alone and takes no handle gains nothing, and a change may be the other's.
        let has_gained = is_linked
            || self.learnt[last].refused.is_some()
            || self.learnt[last].awaits_opener() && learner.searches_files(&harmless, &later)?;
        for (index, fields) in
            [(last, &later), (first, &earlier)].into_iter().skip(usize::from(!has_gained))
        {
            let doubts = &mut self.learnt[index].doubts;
            let is_open = !doubts.is_empty()
                && doubts
                    .iter()
                    .all(|doubt| matches!(doubt.reason, Reason::Refused | Reason::UnknownSchema));
            if found.is_empty()
                && is_open
                && self.learnt[index].lacks_path()
                && learner.works(&harmless)?
                && learner.doubt(&harmless, fields)?.is_none()
                && learner.record.stopped.is_none()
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
    /// Whether the name does more on the disk for being in `field` too.
    fn adds_lookups(&mut self, call: &Candidate, field: usize) -> Result<bool, Error> {
        for target in [Target::File, Target::Missing, Target::Directory] {
            let (with, without) =
                (self.scout(call, target)?, self.scout(&call.with(field, None), target)?);
            if with.lookups.len() > without.lookups.len() || with.fate > without.fate {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The best of `tries`, if it gets further than `floor`. Without `is_likely`, it must do so at once.
    fn beyond(
        &mut self,
        tries: &[Candidate],
        floor: usize,
        is_likely: bool,
    ) -> Result<Option<Candidate>, Error> {
        let mut best: Option<Candidate> = None;
        let spellings = clues::distinct(
            [tries[0].spelling.clone()].into_iter().chain(self.lessons.usual_spellings()),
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
