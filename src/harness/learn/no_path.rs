//! Decides about an entry in which no name was seen to reach a file. It takes no path only on
//! evidence: a call worked, and each string that it needs had an effect.

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{self, Suspicion, suspicion};
use super::constants::is_same_complaint;
use super::learner::Learner;
use super::schema::{BASE64, Field, Filling};
use super::search::{Guess, STARTS};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::printable::excerpt;
use crate::harness::model::slot::marks::{OLD, PATH, SAMPLE};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::experiment::{Experiment, MARKER, Seen, Target};
use crate::lab::payload::words::Words;

/// One of these should change the reply of anything that reads it: a new word, a word that each
/// file holds, a sentence, and a sum.
const CONTRASTS: [&str; 4] = [PATH, OLD, "Another sample, of more words.\nAnd 2 lines", "1+2"];
const WORDS_IN_LONG_TEXT: usize = 1000;

/// The words of `reply`, without the random names of the scene. With `is_noisy`, also without those
/// that may be times or ids.
fn steady_words(reply: &str, is_noisy: bool) -> Vec<&str> {
    let is_steady = |word: &&str| {
        let may_vary = is_noisy && word.contains(|c: char| c.is_ascii_digit());
        !Words::occur_in(word) && !may_vary
    };
    reply
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .filter(is_steady)
        .collect()
}

/// Whether two replies differ only in their random names. [`MARKER`] counts as one.
pub(super) fn says_the_same(one: &Seen, other: &Seen) -> bool {
    let [one, other] = [one, other].map(|seen| {
        let names = Words::runs_in(&seen.reply).count() + seen.reply.matches(MARKER).count();
        let mut words = steady_words(&seen.reply, false);
        words.retain(|word| *word != MARKER);
        (words, names)
    });
    one == other
}

pub(super) fn unfollowed(field: &Field) -> Untested {
    let detail = format!(
        "a name in {} reached the disk, but no call that works with it was found",
        field.name
    );
    Untested::new(Reason::Refused, detail)
}

pub(super) fn reached_no_file(sent: &Value, seen: &Seen) -> Untested {
    let [sent, said] = [&sent.to_string(), seen.reply.trim()].map(|text| excerpt(text, 200));
    let detail =
        format!("the path in {sent} changed its reply, and reached no file. It said \"{said}\"");
    Untested::new(Reason::Refused, detail)
}

impl Learner<'_, '_, '_> {
    pub fn plain_call(&self, fixed: &Filling, guess: Guess<'_>) -> Candidate {
        Candidate::new(None, self.guess(fixed, guess, false), Spelling::new("", ".md"))
    }

    /// Says that each call with the choices of `fixed` was refused.
    pub fn refusal_of(&mut self, fixed: &Filling) -> Result<Untested, Error> {
        let call = self.plain_call(fixed, Guess::Plain);
        let (sent, seen) = (
            excerpt(&self.slot(&call).arguments.to_string(), 200),
            self.scout(&call, Target::File)?,
        );
        let mut said = format!("It said \"{}\"", excerpt(seen.reply.trim(), 600));
        // A call that got further may have been told the real cause.
        let is_other = |reply: &&String| !is_same_complaint(reply, &seen.reply, &[]);
        if let Some(other) = self.record.refusals.iter().find(is_other) {
            said += &format!(", and to another call \"{}\"", excerpt(other.trim(), 300));
        }
        Ok(if self.record.looks_elsewhere {
            Untested::new(
                Reason::OtherRoot,
                format!("the names that it was given were looked up outside the root. {said}"),
            )
        } else {
            Untested::new(Reason::Refused, format!("each call such as {sent} was refused. {said}"))
        })
    }

    pub fn working_call(&mut self, fixed: &Filling) -> Result<Option<Candidate>, Error> {
        let guesses = [
            Guess::Plain,
            Guess::ByName,
            Guess::Every(OLD),
            Guess::Every(BASE64),
            Guess::Every("1"),
        ];
        let mut calls = guesses.map(|guess| self.plain_call(fixed, guess)).to_vec();
        calls.extend(self.record.accepted.iter().map(|(call, _)| call.clone()));
        for call in calls {
            if !self.scout(&call, Target::File)?.is_refusal() {
                return Ok(Some(call));
            }
        }
        Ok(None)
    }

    pub fn works(&mut self, fixed: &Filling) -> Result<bool, Error> {
        Ok(self.working_call(fixed)?.is_some())
    }

    pub fn plain_reply(&mut self) -> Result<String, Error> {
        let call = self.plain_call(&self.signature.unfilled(), Guess::Plain);
        Ok(self.scout(&call, Target::Missing)?.reply.clone())
    }

    /// Why one of `fields` may yet be a path, if one may.
    pub fn doubt(&mut self, fixed: &Filling, fields: &[usize]) -> Result<Option<Untested>, Error> {
        let signature = self.signature;
        let doubt = |detail: String| Ok(Some(Untested::new(Reason::Refused, detail)));
        let call = self.working_call(fixed)?;
        if signature.fields.is_empty() && signature.given.is_none() {
            let is_known = call.is_some() && (!signature.is_open || self.lessons.has_schemas);
            return Ok((!is_known).then(|| {
                Untested::new(
                    Reason::UnknownSchema,
                    "its schema is empty, and it may take arguments",
                )
            }));
        } else if fields.is_empty() && signature.given.is_none() {
            return Ok(None);
        }
        let Some(call) = call.filter(|_| !self.record.looks_elsewhere) else {
            return self.refusal_of(fixed).map(Some);
        };
        let seen = self.scout(&call, Target::File)?;
        let said = format!("It said \"{}\"", excerpt(seen.reply.trim(), 200));
        if signature.given.is_some() {
            return doubt(format!(
                "the {PATH} that it was given reached no file in the root. {said}"
            ));
        }
        for &field in fields {
            self.glance(&call.through(field), Target::File)?;
            if self.record.reaching_fields.contains_key(&field) {
                return Ok(Some(unfollowed(&signature.fields[field])));
            }
        }
        if seen.is_prompt && !self.record.has_touched {
            let mut is_template = true;
            for &field in fields {
                is_template &= self.scout(&call.through(field), Target::File)?.keeps_name();
            }
            if is_template {
                return Ok(None);
            }
        }
        // An entry that walks the root has shown what it does with files.
        let most = if seen.listed.is_empty() { Suspicion::None } else { Suspicion::Hinted };
        let mut is_validator = false;
        for &field in fields {
            if self.only_judges(&call, field)? {
                is_validator = true;
            } else if suspicion(&signature.fields[field]) > most {
                return doubt(format!(
                    "{} is named or described like a path, and reached no file. {said}",
                    signature.fields[field].name
                ));
            }
        }

        let (mut idle, mut is_stored) = (Vec::new(), false);
        for &field in fields {
            is_stored |= self.glance(&call.through(field), Target::File)?.is_stored;
            let own = &signature.fields[field];
            let mut finds_match = false;
            if seen.is_walk {
                let [matching, other] = self.beside_a_match(&call, field)?;
                if !matching.marked.is_empty() && other.marked.is_empty() {
                    return Ok(Some(unfollowed(own)));
                }
                finds_match = !matching.is_refusal() && !says_the_same(&matching, &other);
            }
            if !finds_match && !self.has_effect(&call, field)? {
                idle.push(own);
            }
        }
        // A value that completes to nothing has not been refused.
        idle.retain(|_| !matches!(signature.endpoint, Endpoint::Completion(_)));
        if let Some(field) = idle
            .iter()
            .find(|field| field.is_required || idle.len() == fields.len() && seen.listed.is_empty())
        {
            return doubt(format!(
                "no value of {} changed its reply or a file, so it may have refused the call. {said}",
                field.name
            ));
        }
        let is_explained = is_validator || is_stored || !seen.listed.is_empty();
        if !is_explained && clues::speaks_of_files(&signature.prose) {
            return doubt(format!("its description speaks of files, and it touched none. {said}"));
        }
        let slots = Vec::from_iter(fields.iter().map(|&field| self.slot(&call.through(field))));
        self.record.data.extend(slots);
        Ok(None)
    }

    /// Whether the entry is there to say if a path would do: it is named so, and says yes to a plain name in
    /// `field` and not to a climb. Its call has then worked, though it touches no file.
    fn only_judges(&mut self, call: &Candidate, field: usize) -> Result<bool, Error> {
        if !clues::is_named_as_check(&self.signature.name) {
            return Ok(false);
        }
        for start in &STARTS[..2] {
            let mut verdict = |path: String| {
                let seen = self.scout(&call.with(field, Some(json!(path))), Target::Missing);
                seen.map(|it| clues::verdict(&it.reply))
            };
            if verdict(format!("{start}{PATH}"))? == Some(true)
                && verdict(format!("{start}../{PATH}"))? == Some(false)
            {
                return Ok(!self.record.has_touched);
            }
        }
        Ok(false)
    }

    /// Whether the value of `field` changes the reply by more than two calls alike differ, or is stored.
    pub fn has_effect(&mut self, call: &Candidate, field: usize) -> Result<bool, Error> {
        // With no file of that name, a walk cannot hide that the name was stored.
        let alone = call.clone().filled(&[(PATH, SAMPLE.into())]).with(field, Some(json!(PATH)));
        if self.scout(&alone, Target::Missing)?.is_stored {
            return Ok(true);
        }
        let usual = self.scout(call, Target::File)?;
        let again = self.repeat(call)?;
        let differs = |other: &str, is_noisy| {
            steady_words(&usual.reply, is_noisy) != steady_words(other, is_noisy)
        };
        let is_noisy = differs(&again.reply, false);
        for value in CONTRASTS.into_iter().chain([SAMPLE]) {
            let seen = self.scout(&call.with(field, Some(json!(value))), Target::File)?;
            // A listing has the name whatever was sent.
            if seen.keeps_name() && !usual.keeps_name()
                || differs(&seen.reply, is_noisy) && !differs(&again.reply, is_noisy)
            {
                return Ok(true);
            }
        }
        // What measures a text may round, so a long one changes a number, and nothing else.
        let long = json!(format!("{OLD} ").repeat(WORDS_IN_LONG_TEXT));
        let seen = self.scout(&call.with(field, Some(long)), Target::File)?;
        Ok(!seen.is_refusal()
            && !is_noisy
            && differs(&seen.reply, false)
            && !differs(&seen.reply, true))
    }

    /// Whether the value of one of `fields` decides if the reply tells of the root's files, as a query's does.
    pub fn searches_files(&mut self, fixed: &Filling, fields: &[usize]) -> Result<bool, Error> {
        let Some(call) = self.working_call(fixed)? else { return Ok(false) };
        for &field in fields {
            let mut shown = Vec::new();
            for value in CONTRASTS.into_iter().chain([SAMPLE]) {
                let seen = self.scout(&call.with(field, Some(json!(value))), Target::File)?;
                shown.extend((!seen.is_refusal()).then_some(seen.shows_unnamed));
            }
            if shown.contains(&true) && shown.contains(&false) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Like [`scout`](Self::scout) for a file, even if the call has been made before.
    pub fn repeat(&mut self, call: &Candidate) -> Result<Seen, Error> {
        let (slot, bases) = (self.slot(call), self.bases());
        self.run(call, &Experiment { bases: &bases, ..Experiment::new(&slot, Target::File) })
    }
}
