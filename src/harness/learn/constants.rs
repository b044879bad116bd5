//! Finds the values that a call's other strings must hold, such as a vault's id or a sheet's name.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{self, Suspicion, suspicion, words};
use super::learner::Learner;
use super::schema::{Field, Filling};
use super::search::Guess;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{
    EXISTING, EXISTING_STEM, NAME, OTHER, OTHER_STEM, PATH, SAMPLE, TEXT,
};
use crate::harness::session::experiment::{Fate, Target};
use crate::lab::payload::words::Words;

/// How many refusals in a row are answered, each with one more constant.
const MAX_STEPS: usize = 6;
/// How many guesses are made for one call, where nothing offers a value outright.
const MAX_GUESSES: usize = 80;

/// The words of what marks and samples stand for.
const FILLERS: [&str; 7] = ["sample", "text", "old", "new", "anchor", "md", "root"];

/// Whether two refusals say the same but for the values that they quote, among them those `sent`.
pub(super) fn is_same_complaint(one: &str, other: &str, sent: &[String]) -> bool {
    own_words(one, sent) == own_words(other, sent)
}

/// The words of `reply` that are neither numbers nor from what was sent.
pub(super) fn own_words(reply: &str, sent: &[String]) -> Vec<String> {
    let quoted: Vec<_> = sent.iter().flat_map(|value| words(value)).collect();
    let is_own = |word: &String| {
        !quoted.contains(word)
            && !FILLERS.contains(&word.as_str())
            && !Words::occur_in(word)
            && !word.contains(|c: char| c.is_ascii_digit())
    };
    words(reply).into_iter().filter(is_own).collect()
}

impl Learner<'_, '_, '_> {
    /// The required strings that `call` could change, those that `refusal` quotes or names first.
    fn open_fields(&self, call: &Candidate, refusal: &str) -> Vec<usize> {
        let (fields, said) = (&self.signature.fields, words(refusal));
        let is_open = |&index: &usize| {
            fields[index].is_required
                && call.field.is_some_and(|own| own != index)
                && !call.holds(index, NAME)
        };
        let mut open: Vec<_> = self.signature.strings().filter(is_open).collect();
        let is_named =
            |index: usize| words(fields[index].last_name()).iter().any(|word| said.contains(word));
        open.sort_by_key(|&index| Reverse((self.is_quoted(call, index, refusal), is_named(index))));
        open
    }

    pub fn is_quoted(&self, call: &Candidate, index: usize, refusal: &str) -> bool {
        let value = call.filling[index].as_ref().unwrap_or(&self.signature.fields[index].values[0]);
        value.as_str().is_some_and(|text| {
            refusal.contains(if [EXISTING, OTHER, TEXT].contains(&text) { SAMPLE } else { text })
        })
    }

    /// Each change to `call` that `refusal` suggests: another extension, a file for another path
    /// argument, or a constant. The fields in `settled` are changed only if it quotes them.
    fn answers(&mut self, call: &Candidate, refusal: &str, settled: &[usize]) -> Vec<Candidate> {
        let named = self.kinds_named_in(refusal);
        let is_about_path = Words::occur_in(refusal) || !refusal.contains(SAMPLE);
        let own = named.iter().take(3).filter(|_| {
            is_about_path
                && !call.spelling.adds_extension
                && !named.contains(&call.spelling.extension)
        });
        let mut all: Vec<_> = own.map(|extension| call.with_extension(extension)).collect();
        for index in self.open_fields(call, refusal) {
            let field = &self.signature.fields[index];
            let is_settled =
                settled.contains(&index) || self.lessons.constants.contains_key(field.last_name());
            if is_settled && !self.is_quoted(call, index, refusal) {
                continue;
            }
            let (is_path, start) = (suspicion(field) == Suspicion::Named, &call.spelling.start);
            let mut constants =
                if is_path { Vec::new() } else { clues::offered_constants(field, refusal) };
            let kinds = named.iter().cloned().chain(self.kinds_at_hand().filter(|_| is_path));
            for extension in clues::distinct(kinds, 3) {
                constants.extend(
                    [EXISTING_STEM, OTHER_STEM].map(|stem| format!("{start}{stem}{extension}")),
                );
            }
            all.extend(
                constants.into_iter().map(|constant| call.with(index, Some(json!(constant)))),
            );
        }
        all
    }

    /// Answers one refusal after another. A new complaint shows that the last one was met.
    pub fn answer_refusals(&mut self, call: Candidate) -> Result<Candidate, Error> {
        if call.behaviour.succeeds {
            return Ok(call);
        }
        let (target, fate) = call.behaviour.control();
        let mut refusals = vec![self.observe(&call, target)?.reply.clone()];
        let (mut step, mut best) = (call.clone(), call.clone());
        while refusals.len() <= MAX_STEPS && !best.behaviour.succeeds {
            let changed: Vec<_> = (0..call.filling.len())
                .filter(|&index| step.filling[index] != call.filling[index])
                .collect();
            // An answer that gets further is better than one that only earns a new complaint.
            let mut chosen = None;
            for next in self.answers(&step, &refusals[refusals.len() - 1], &changed) {
                if let Some(further) = self.if_further(next.clone(), &best)? {
                    (best, chosen) = (further, Some(next));
                    break;
                }
                let (seen, sent) =
                    (self.observe(&next, target)?, [next.texts(), step.texts()].concat());
                let is_new = seen.fate >= fate
                    && refusals.iter().all(|known| !is_same_complaint(known, &seen.reply, &sent));
                chosen = chosen.or(is_new.then_some(next));
            }
            let Some(next) = chosen else { break };
            refusals.push(self.observe(&next, target)?.reply.clone());
            step = next;
        }
        if best.behaviour.succeeds {
            (0..call.filling.len())
                .filter(|&index| best.filling[index] != call.filling[index])
                .for_each(|index| self.keep_constant(index, &best));
            return Ok(best);
        }
        // It is still refused, but only further on.
        let step = self.measure(step)?;
        Ok(if step.behaviour.reach() >= best.behaviour.reach() { step } else { best })
    }

    /// Tries the words that the subject has said anywhere.
    pub fn with_any_constant(&mut self, call: Candidate) -> Result<Candidate, Error> {
        if call.behaviour.succeeds {
            return Ok(call);
        }
        let refusal = self.observe(&call, call.behaviour.control().0)?.reply.clone();
        let is_unknown = |&index: &usize| {
            let field = &self.signature.fields[index];
            suspicion(field) != Suspicion::Named
                && !self.lessons.constants.contains_key(field.last_name())
        };
        let fields: Vec<_> =
            self.open_fields(&call, &refusal).into_iter().filter(is_unknown).collect();
        for (index, constant) in self.guesses(&fields, &refusal) {
            if let Some(further) =
                self.if_further(call.with(index, Some(json!(constant))), &call)?
            {
                self.keep_constant(index, &further);
                return Ok(further);
            }
        }
        Ok(call)
    }

    /// Looks for a constant with which a name reaches the disk at all. The name is in every other
    /// string meanwhile.
    pub fn find_constants_blindly(&mut self, fixed: &Filling) -> Result<bool, Error> {
        let mut required = self.suspects();
        required.retain(|&index| self.signature.fields[index].is_required);
        required.reverse();
        if self.signature.strings().count() < 2 {
            return Ok(false);
        }
        let filling = self.guess(fixed, Guess::Every(PATH), required.len() == 1);
        for (index, constant) in self.guesses(&required, &self.record.refusals.join("\n")) {
            for spelling in self.lessons.usual_spellings() {
                let call = Candidate::new(None, filling.clone(), spelling)
                    .with(index, Some(json!(constant)));
                let seen = self.scout(&call, Target::File)?;
                if seen.fate != Fate::Untouched
                    || !seen.is_walk && !self.landings(&seen, &call.spelling).is_empty()
                {
                    self.keep_constant(index, &call);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn guesses(&self, fields: &[usize], refusal: &str) -> Vec<(usize, String)> {
        let said: Vec<_> = [refusal]
            .into_iter()
            .chain(self.lessons.overheard.iter().map(String::as_str))
            .collect();
        let of_each = |constants: &dyn Fn(&Field) -> Vec<String>| {
            Vec::from_iter(fields.iter().flat_map(|&index| {
                constants(&self.signature.fields[index]).into_iter().map(move |it| (index, it))
            }))
        };
        let offered = of_each(&|field| clues::offered_constants(field, refusal));
        let possible = of_each(&|field| clues::possible_constants(field, &said));
        clues::distinct(offered.into_iter().chain(possible), MAX_GUESSES)
    }

    fn keep_constant(&mut self, index: usize, call: &Candidate) {
        if let Some(Value::String(constant)) = &call.filling[index] {
            let name = self.signature.fields[index].last_name();
            tracing::debug!(entry = self.signature.name, name, constant, "found a constant");
            self.lessons.constants.insert(name.into(), constant.clone());
        }
    }
}
