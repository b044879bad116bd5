//! Learns one entry, in each shape that its arguments have and with each choice that they offer.

use std::ops::ControlFlow;
use std::slice;

use super::candidate::Candidate;
use super::choices::{self, Choice};
use super::clues::{Suspicion, asks_for_login, distinct, is_named_as_filter, suspicion};
use super::forms;
use super::found::{Found, Learnt};
use super::further::beside;
use super::job::Known;
use super::learner::Learner;
use super::lessons::{BestCall, Lessons};
use super::no_path::{reached_no_file, unfollowed};
use super::schema::{FEW_CHOICES, Field, Filling, LIMITS, Signature};
use super::search::{Depth, Guess};
use super::wrappers::may_not_apply;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{EXISTING_STEM, KEEPER, NAME, OLD, PATH};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Access, Control, Experiment, Target};

/// How many of the things that one entry can be told to do are learnt.
const MAX_CHOICES: usize = 256;
/// For this many choices the search goes on to rare spellings, even if their calls are accepted.
const THOROUGH_CHOICES: usize = 3;

pub(super) fn learn(
    session: &mut Session<'_>,
    signatures: &[Signature],
    lessons: &mut Lessons,
    depth: Depth,
) -> Result<Learnt, Error> {
    let (mut learnt, mut known) = (Learnt::default(), Known::new());
    lessons.stops.retain(|(endpoint, _)| *endpoint != signatures[0].endpoint);
    if signatures[0].is_cut {
        learnt.doubts.push(Untested::new(Reason::OverLimit, LIMITS));
    }
    for (index, signature) in signatures.iter().enumerate() {
        let mut learner = Learner { depth, ..Learner::new(session, signature, lessons) };
        if learner.learn_shape(index == 0, &mut known, &mut learnt)?.is_break() {
            break;
        }
    }
    let strings = signatures
        .iter()
        .filter(|one| one.given.is_none())
        .flat_map(|one| one.strings().map(|field| one.fields[field].full_name()));
    let is_path = |name: &String| learnt.found.iter().any(|found| found.control.slot.name == *name);
    learnt.other_strings = distinct(strings.filter(|name| !is_path(name)), usize::MAX);
    Ok(learnt)
}

impl<'s> Learner<'_, 's, '_> {
    /// It breaks if the entry is to be called no more.
    fn learn_shape(
        &mut self,
        is_first: bool,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<ControlFlow<()>, Error> {
        self.learn_choices(is_first, known, learnt)?;
        self.add_uploaded_archives(known, learnt)?;
        learnt.has_touched |= self.record.has_touched;
        learnt.asks_for_login |= self.record.acceptances == 0
            && self.record.refusals.iter().any(|reply| asks_for_login(reply));
        learnt.data.append(&mut self.record.data);
        if is_first {
            self.keep_calls_for_later(known, learnt)?;
        }
        let Some(stopped) = self.record.stopped.take() else {
            return Ok(ControlFlow::Continue(()));
        };
        // One with no string may hang or end because that is its job.
        let has_string =
            self.signature.given.is_some() || self.signature.strings().next().is_some();
        if has_string || stopped.reason == Reason::OutOfTime && !self.signature.fields.is_empty() {
            learnt.doubts.push(stopped);
        }
        Ok(ControlFlow::Break(()))
    }

    fn add_uploaded_archives(
        &mut self,
        known: &Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let own = known.iter().filter(|(signature, _)| std::ptr::eq(*signature, self.signature));
        for found in self.as_unpacker_of_uploads(&Vec::from_iter(own.map(|(_, it)| it.clone())))? {
            let may_be_path = |index: usize| {
                let field = &self.signature.fields[index];
                field.full_name() != found.control.slot.name
                    && (suspicion(field) > Suspicion::None
                        || self.record.reaching_fields.contains_key(&index))
            };
            if learnt.found.is_empty() && !self.signature.strings().any(may_be_path) {
                learnt.doubts.retain(|doubt| doubt.reason != Reason::Refused);
            }
            learnt.found.push(found);
        }
        for (format, doubt) in std::mem::take(&mut self.record.lost_members) {
            let has_slot = learnt.found.iter().any(|it| it.packing() == Some(format));
            learnt.doubts.extend((!has_slot).then_some(doubt));
        }
        Ok(())
    }

    /// Keeps the calls that a second pass and the sequences start from.
    fn keep_calls_for_later(
        &mut self,
        known: &Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        if learnt.is_stuck() && self.record.stopped.is_none() {
            let plain = self.plain_call(&self.signature.unfilled(), Guess::Plain);
            let call = known.first().map_or(&plain, |(_, call)| call);
            let target = call.behaviour.control().0;
            let seen = self.observe(call, target)?;
            learnt.refused = seen.is_refusal().then(|| (self.slot(call), target, seen));
        }
        if let Some((_, call)) = known.first() {
            learnt.undeclared_choices = self.undeclared_choices(call)?;
        }
        let calls = known.iter().map(|(_, call)| call.clone());
        let furthest = calls.max_by_key(|call| call.behaviour.reach());
        learnt.harmless = furthest.map(|call| beside(slice::from_ref(&call), &call.spelling));
        learnt.accepted = match known.iter().find(|(_, call)| call.behaviour.succeeds) {
            Some((_, call)) => {
                Some((call.clone(), self.observe(call, call.behaviour.control().0)?.reply.clone()))
            }
            None => self.record.accepted.take(),
        };
        Ok(())
    }

    fn learn_choices(
        &mut self,
        is_first: bool,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let choices = choices::all_of(self.signature, is_first);
        if choices.len() > MAX_CHOICES {
            learnt.doubts.push(Untested::new(
                Reason::OverLimit,
                format!("only {MAX_CHOICES} of its choices are learnt"),
            ));
        }
        let first = self.signature.unfilled();
        let (mut has_path, mut walks) = (false, Vec::new());
        let mut pathless = Vec::new();
        for (index, choice) in choices.into_iter().take(MAX_CHOICES).enumerate() {
            let Choice { fixed, field, is_to_itself } = choice;
            let field = field.map(|field| &self.signature.fields[field]);
            // An option of an option seldom picks the job, and is probed as a variation.
            if has_path && field.is_some_and(|field| !field.is_required && field.name.contains('.'))
            {
                continue;
            }
            let is_required = !is_to_itself && field.is_none_or(|field| field.is_required);
            // An optional choice may be only a setting of a walk that is known.
            let is_own_job = is_required || walks.is_empty();
            let is_thorough = self.signature.picks_own_code(&fixed)
                || known.is_empty()
                    && index < THOROUGH_CHOICES
                    && (is_required || !self.is_idle_choice(&fixed)?);
            let doubts = learnt.doubts.len();
            let calls = self.paths_of_choice(fixed.clone(), known, is_thorough, learnt)?;
            if is_to_itself {
                learnt.doubts.truncate(doubts);
            }
            self.note_unlocked()?;
            let refusals = doubts..learnt.doubts.len();
            let working = calls.first().or(self.record.accepted_in_job.as_ref());
            learnt.further_jobs.extend(working.filter(|_| is_first && index > 0).cloned());
            if is_first && is_own_job && walks.len() < FEW_CHOICES && self.record.stopped.is_none()
            {
                let walk = self.walk(&fixed, &calls)?;
                learnt.has_plain_job |=
                    calls.is_empty() && (walk.is_empty() || !self.meets_files(&fixed)?);
                walks.extend(walk);
            }
            let settings = self.telling_settings(&fixed, &calls, index == 0)?;
            if is_first {
                walks.extend(self.walks_with(&settings, &fixed, &calls)?);
            }
            self.add_unchecked(&fixed, &calls, learnt)?;
            if self.add_fixed_names(&calls, learnt)? {
                learnt.doubts.drain(refusals);
            }
            has_path |= !calls.is_empty();
            pathless.extend((is_required && calls.is_empty()).then_some(fixed));
            for call in calls {
                self.add(call.clone(), is_required, known, learnt)?;
                settings.iter().try_for_each(|it| self.add_setting(&call, it, learnt))?;
            }
        }
        self.note_unlocked()?;
        for fixed in pathless.iter().filter(|_| has_path) {
            self.doubt_job(fixed, known, learnt)?;
        }
        if !has_path && self.record.stopped.is_none() {
            let plain = self.plain_call(&first, Guess::Plain);
            let is_named =
                |&field: &usize| suspicion(&self.signature.fields[field]) == Suspicion::Named;
            let named = Vec::from_iter(self.signature.strings().filter(is_named));
            // A search shows what it was told to pick only if it matches.
            let searching = self.plain_call(&first, Guess::Every(OLD));
            let calls = match self.signature.given {
                Some(_) => vec![plain],
                None => Vec::from_iter(
                    named
                        .iter()
                        .flat_map(|&field| [&plain, &searching].map(|call| call.through(field))),
                ),
            };
            for BestCall { call, .. } in self.record.reaching_fields.clone().into_values() {
                has_path = has_path || self.add_if_prefixing(call, known, learnt)?;
            }
            for call in calls {
                has_path = has_path || self.add_if_indirect(call, known, learnt)?;
            }
        }
        learnt.found.append(&mut walks);
        if has_path {
            self.doubt_unreached_paths(known, learnt)?;
        }
        // A path that only picks from a listing does not show that the other strings had their turn.
        let paths = &learnt.found[..known.len()];
        let is_unproven = !has_path || paths.iter().all(|it| it.control.access == Access::Picks);
        if is_unproven && self.record.stopped.is_none() && learnt.doubts.is_empty() {
            let is_other = |&field: &usize| {
                !self.record.formatted_fields.contains(&field)
                    && (!has_path || known.iter().all(|(_, call)| call.field != Some(field)))
            };
            let fields = Vec::from_iter(self.signature.strings().filter(is_other));
            learnt.doubts.extend(self.doubt(&first, &fields)?);
        }
        Ok(())
    }

    /// A job may ignore the paths of its entry's other jobs. If it heeds one and reaches no file, it may
    /// have refused the call, and so is searched in full.
    fn doubt_job(
        &mut self,
        fixed: &Filling,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let (own, plain) = (self.signature, self.plain_call(fixed, Guess::Plain));
        let paths = known.iter().filter(|(signature, _)| std::ptr::eq(*signature, own));
        for field in distinct(paths.filter_map(|(_, call)| call.field), usize::MAX) {
            let seen = self.scout(&plain.through(field), Target::File)?;
            let is_needed =
                own.fields[field].is_required && suspicion(&own.fields[field]) == Suspicion::Named;
            if seen.is_refusal() && is_needed && self.scout(&plain, Target::File)?.is_refusal() {
                // If a call worked, it did so on what an earlier one had left.
                return self.doubt_refused_job(fixed, learnt);
            } else if seen.is_refusal() || !self.has_effect(&plain, field)? {
                continue;
            }
            let calls = self.paths(fixed, known, Depth::Guesses)?;
            if calls.is_empty() && !self.add_if_indirect(plain.through(field), known, learnt)? {
                let sent = self.slot(&plain.through(field)).arguments;
                learnt.doubts.push(reached_no_file(&sent, &seen));
            }
            return calls.into_iter().try_for_each(|call| self.add(call, true, known, learnt));
        }
        Ok(())
    }

    /// Returns whether `call` gives its file a name of its own, or picks it from a listing.
    fn add_if_indirect(
        &mut self,
        call: Candidate,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<bool, Error> {
        let found = match self.renaming(&call)? {
            None => self.filtering(&call)?,
            found => found,
        };
        let Some(found) = found else { return Ok(false) };
        learnt.found.insert(known.len(), found);
        known.push((self.signature, call));
        Ok(true)
    }

    /// The same, if it puts something of its own before the name.
    fn add_if_prefixing(
        &mut self,
        call: Candidate,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<bool, Error> {
        // A slug or a title may have to come with no extension.
        let bare = call.spelled(&Spelling { adds_extension: true, ..call.spelling.clone() });
        for call in [call, bare] {
            let seen = self.observe(&call, Target::Missing)?;
            if let Some(moved) = self.behind_stand_ins(&call, &seen) {
                return Ok(moved.spelling != call.spelling
                    && self.add_if_indirect(moved, known, learnt)?);
            }
        }
        Ok(false)
    }

    /// A call that does what a known one does gets fewer probes.
    fn add(
        &mut self,
        call: Candidate,
        is_required: bool,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let slot = self.slot(&call);
        let is_in_other_branch =
            call.field.is_some_and(|field| self.signature.fields[field].is_in_other_branch);
        let is_like = |((signature, other), found): &(&(&Signature, Candidate), &mut Found)| {
            let is_same_place = if std::ptr::eq(*signature, self.signature) {
                other.field == call.field
            } else {
                !is_in_other_branch && found.control.slot.name == slot.name
            };
            is_same_place
                && other.spelling == call.spelling
                && (other.behaviour == call.behaviour
                    || !is_required && call.behaviour.is_refused())
        };
        if let Some((_, found)) = known.iter().zip(&mut learnt.found).find(is_like) {
            let slot =
                if self.has_own_code(&call) { self.slot_with_own_code(&call)? } else { slot };
            found.take_in(slot, call.behaviour);
            // A choice that treats a file alike may yet unpack it, or follow the paths in it.
            if self.has_own_code(&call) || learnt.found.iter().all(|it| it.packing().is_none()) {
                learnt.found.extend(self.as_unpacker(&call)?);
            }
            return self.add_inner_paths(&call, learnt);
        }
        learnt.found.insert(known.len(), self.found(&call)?);
        learnt.found.extend(self.as_unpacker(&call)?);
        self.add_inner_paths(&call, learnt)?;
        known.push((self.signature, call));
        Ok(())
    }

    /// The slots and the control that `call` gives.
    pub fn found(&mut self, call: &Candidate) -> Result<Found, Error> {
        let (mut call, (target, fate)) = (call.clone(), call.behaviour.control());
        // Each experiment has these folders and that file, and a probe only what its slot names.
        let seen = self.observe(&call, target)?;
        call.companions
            .extend(seen.sample_folders.iter().map(|folder| format!("{folder}/{KEEPER}")));
        let slot = self.slot(&call);
        let bare = Experiment { is_bare: true, ..Experiment::new(&slot, target) };
        if seen.lookups.iter().any(|path| path.to_string_lossy().contains(EXISTING_STEM))
            || self.run_apart(&call, &bare)?.fate < fate
        {
            let Spelling { base, extension, .. } = &call.spelling;
            call.companions.push(format!("{base}{EXISTING_STEM}{extension}"));
        }
        self.note_other_paths(&call)?;
        let (call, slot) = (&call, self.slot(&call));
        tracing::debug!(slot = slot.name, arguments = %slot.arguments, ?target, ?fate, "takes a path");
        let gap = if may_not_apply(call) { None } else { self.gap(call, &slot)? };
        let expects_success = !self.observe(call, target)?.is_error;
        let control = Control { slot, access: Access::ByName, target, fate, expects_success };
        let (holders, forms) = (self.holders(call), forms::of(self, call)?);
        Ok(Found { control, behaviour: call.behaviour, holders, forms, gap })
    }

    /// Looks at each field that is not known for a path, though it is named like one or reached the disk.
    fn doubt_unreached_paths(
        &mut self,
        known: &mut Known<'s>,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let own = self.signature;
        for index in own.strings().filter(|_| own.given.is_none()) {
            let field = &own.fields[index];
            let is_known = |is_meant: &dyn Fn(&Field) -> bool| {
                known.iter().any(|(signature, call)| {
                    signature.strings().any(|other| {
                        is_meant(&signature.fields[other])
                            && (call.holds(other, PATH) || call.holds(other, NAME))
                    })
                })
            };
            // A map's keys go by the map's name, which a path anywhere in it explains.
            let map = field.name.strip_suffix(".keys");
            let is_label = map.is_some_and(|map| is_known(&|other| other.is_in_member("", map)));
            if is_known(&|other| other.name == field.name) {
                continue;
            } else if let Some(BestCall { call, .. }) =
                self.record.reaching_fields.get(&index).cloned()
            {
                if !self.add_if_prefixing(call, known, learnt)? {
                    learnt.doubts.push(unfollowed(field));
                }
                continue;
            } else if suspicion(field) != Suspicion::Named || is_label && !field.is_required {
                continue;
            }
            let working = known.iter().find(|(signature, _)| std::ptr::eq(*signature, own));
            if !self.record.accepted_fields.contains(&index) {
                if let Some((_, call)) = working
                    && self.names_a_key(call, index)?
                {
                    continue;
                }
                let name = &field.name;
                let detail = format!(
                    "{name} is named like a path, and each name that it was sent was refused"
                );
                learnt.doubts.push(Untested::new(Reason::Refused, detail));
            } else if let Some((_, call)) =
                working.filter(|_| !is_label && !is_named_as_filter(field))
            {
                let call = beside(slice::from_ref(call), &call.spelling);
                let alone = self.plain_call(&own.unfilled(), Guess::Every(OLD)).through(index);
                if !self.has_effect(&call, index)?
                    && !self.add_if_indirect(call.through(index), known, learnt)?
                    && !self.add_if_indirect(alone, known, learnt)?
                {
                    learnt.idle_paths.push(field.full_name());
                }
            }
        }
        Ok(())
    }
}
