//! Finds the paths of one job of an entry: one way to fill in its choices.

use super::candidate::Candidate;
use super::clues::{Suspicion, suspicion};
use super::found::Learnt;
use super::learner::Learner;
use super::schema::{Filling, Signature, Sort};
use super::search::{Depth, Guess};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::PATH;
use crate::harness::session::experiment::Target;

/// The paths that are known of an entry, each with the signature that it was found in. They are in
/// the order of [`Learnt::found`].
pub(super) type Known<'s> = Vec<(&'s Signature, Candidate)>;

impl<'s> Learner<'_, 's, '_> {
    /// The search goes deep if `is_thorough`, or if each call is refused at first.
    pub fn paths_of_choice(
        &mut self,
        mut fixed: Filling,
        known: &Known<'s>,
        is_thorough: bool,
        learnt: &mut Learnt,
    ) -> Result<Vec<Candidate>, Error> {
        let acceptances = self.record.acceptances;
        let is_refused = |learner: &Self| {
            learner.record.acceptances == acceptances
                && learner.signature.strings().next().is_some()
        };
        self.record.accepted_in_job = None;
        let mut calls = self.paths(&fixed, known, Depth::Usual)?;
        if calls.is_empty() {
            calls = self.paths_beside_accepted(&fixed, known)?;
        }
        if !calls.is_empty() || !is_thorough && !is_refused(self) {
            return Ok(calls);
        }
        let mut demanded = fixed.clone();
        while calls.is_empty() && self.meet_demand(&mut demanded)? {
            calls = self.paths(&demanded, known, Depth::Usual)?;
        }
        // A refusal may name a string that it does not need, so those are guessed anew.
        for (index, field) in self.signature.fields.iter().enumerate() {
            if field.sort != Sort::String {
                fixed[index] = demanded[index].take();
            }
        }
        let plain = self.plain_call(&fixed, Guess::Plain);
        if calls.is_empty() {
            let depth = if self.is_dead_end(&plain)? { Depth::Spellings } else { Depth::Guesses };
            calls = self.paths(&fixed, known, depth)?;
        }
        if calls.is_empty() && is_refused(self) && self.add_front_matter(&mut fixed) {
            calls = self.paths(&fixed, known, Depth::Spellings)?;
        }
        if calls.is_empty() {
            calls = self.paths_beside_accepted(&fixed, known)?;
        }
        if calls.is_empty()
            && is_refused(self)
            && !self.takes_a_listed_word(&fixed)?
            && self.record.stopped.is_none()
        {
            self.doubt_refused_job(&fixed, learnt)?;
            self.record.dead_ends.push(plain);
        }
        Ok(calls)
    }

    pub fn doubt_refused_job(&mut self, fixed: &Filling, learnt: &mut Learnt) -> Result<(), Error> {
        let doubt = self.refusal_of(fixed)?;
        if learnt.doubts.contains(&doubt) {
            return Ok(());
        }
        let is_named = |&at: &usize| suspicion(&self.signature.fields[at]) == Suspicion::Named;
        if let [field] = Vec::from_iter(self.signature.strings().filter(is_named))[..] {
            let call = self.plain_call(fixed, Guess::Plain).through(field);
            learnt.refused_jobs.push((self.slot(&call), doubt.clone()));
        }
        learnt.doubts.push(doubt);
        Ok(())
    }

    /// Whether `call` may run other code than one that does the same to a file.
    pub fn has_own_code(&self, call: &Candidate) -> bool {
        let mut fields = self.signature.fields.iter().zip(&call.filling);
        let is_first_job =
            fields.all(|(field, value)| field.sort != Sort::Choice || value.is_none());
        self.signature.picks_own_code(&call.filling) || is_first_job && call.wrapper().is_some()
    }

    /// A job has no path only if each string was tried in a call that works. So if the plain call is
    /// refused, the search is made again on the values of one that was accepted.
    fn paths_beside_accepted(
        &mut self,
        fixed: &Filling,
        known: &Known<'s>,
    ) -> Result<Vec<Candidate>, Error> {
        let Some(mut call) = self.record.accepted_in_job.clone() else { return Ok(Vec::new()) };
        if !self.scout(&self.plain_call(fixed, Guess::Plain), Target::File)?.is_refusal() {
            return Ok(Vec::new());
        }
        let usual = self.guess(fixed, Guess::ByName, true);
        for field in self.signature.strings() {
            if call.holds(field, PATH) {
                call.filling[field] = usual[field].clone();
            }
        }
        self.paths(&call.filling, known, Depth::Usual)
    }

    /// A call for each path among the arguments.
    pub fn paths(
        &mut self,
        fixed: &Filling,
        known: &Known<'s>,
        depth: Depth,
    ) -> Result<Vec<Candidate>, Error> {
        let (mut found, mut is_new_job) = (Vec::<Candidate>::new(), false);
        for (signature, call) in known {
            let Some(carried) = self.carried_over(signature, call, fixed) else { continue };
            if found.iter().any(|call| call.field == carried.field) {
                continue;
            } else if self.behaves_as_before(&carried)? {
                found.push(carried);
            } else if let Some(located) = self.locate(carried)? {
                found.push(self.refine(located)?);
                is_new_job = true;
            }
        }
        if found.is_empty() {
            found.extend(self.first_path(fixed, depth)?);
            is_new_job = true;
        }
        if found.first().is_none_or(|call| call.field.is_none()) {
            return Ok(found);
        }
        if is_new_job {
            self.ask_for_a_cursor(&found[0])?;
        }
        let (fields, mut open) = (&self.signature.fields, self.suspects());
        let has_own_code = self.signature.picks_own_code(fixed);
        open.retain(|&index| {
            let field = &fields[index];
            is_new_job
                || has_own_code
                || field.is_in_other_branch
                || suspicion(field) == Suspicion::Named
        });
        let mut known = 0;
        while known < found.len() {
            known = found.len();
            for &index in &open {
                if !found.iter().any(|call| call.holds(index, PATH)) {
                    let further = self.further_path(index, &found)?;
                    found.extend(further);
                }
            }
            // One may show only beside a path that was found after it.
            open.retain(|&index| suspicion(&self.signature.fields[index]) == Suspicion::Named);
        }
        let mut jobs = Vec::new();
        for call in found {
            let others = self.in_like_wrappers(&call)?;
            jobs.extend(if is_new_job { self.with_switches(call)? } else { vec![call] });
            jobs.extend(others);
        }
        Ok(jobs)
    }

    /// `call`, which works in `signature`, with the choices of `fixed` and in this signature.
    fn carried_over(
        &self,
        signature: &Signature,
        call: &Candidate,
        fixed: &Filling,
    ) -> Option<Candidate> {
        let mut carried = Candidate { field: None, filling: fixed.clone(), ..call.clone() };
        for (index, field) in
            self.signature.fields.iter().enumerate().filter(|(_, field)| field.sort != Sort::Choice)
        {
            let is_same = |&other: &usize| {
                (&signature.fields[other].name, signature.fields[other].sort)
                    == (&field.name, field.sort)
            };
            // The items of a list have one name.
            let earlier = self.signature.fields[..index]
                .iter()
                .filter(|other| other.name == field.name)
                .count();
            let Some(same) = (0..signature.fields.len()).filter(is_same).nth(earlier) else {
                continue;
            };
            carried.filling[index] = call.filling[same].clone().or(fixed[index].clone());
            carried.field = carried.field.or((call.field == Some(same)).then_some(index));
        }
        carried.field.map(|_| carried)
    }

    fn behaves_as_before(&mut self, call: &Candidate) -> Result<bool, Error> {
        let (target, fate) = call.behaviour.control();
        let seen = self.observe(call, target)?;
        Ok(seen.fate == fate
            && seen.is_refusal() != call.behaviour.succeeds
            && self.observe(call, Target::File)?.fate == call.behaviour.file)
    }
}
