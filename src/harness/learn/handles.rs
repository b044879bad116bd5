//! How a later call refers to an earlier one: by a handle from its reply, or by a label that both take.

use serde_json::json;

use super::candidate::Candidate;
use super::clues::{self, words};
use super::learner::Learner;
use super::schema::{Field, Signature, Sort};
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{ROOT, SAMPLE};
use crate::harness::model::slot::replies;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::slot::wrapping::Wrapping;
use crate::harness::session::experiment::{Experiment, Fate, Seen, Target};
use crate::lab::payload::words::Words;

/// How long a word of a reply may be to be tried as an id, and how many are.
const MAX_ID: usize = 512;
const MAX_IDS: usize = 64;
const MAX_WRAPPINGS: usize = 4;
const MORE_THAN_A_PAGE: usize = 110;

/// The fields of an entry that take a value from an earlier reply, each with its mark.
pub(super) type Links = Vec<(usize, String)>;

/// Matches the values in `reply` to the fields of `next` that are named like handles, or like a value
/// that was made for the call. One that is in the reply to each of its `repeats`, if there are any, was not.
pub(super) fn links(reply: &str, repeats: &[String], next: &Signature) -> Links {
    let mut values = replies::values(reply);
    values.retain(|(key, _)| !Words::occur_in(key));
    let generated = values.iter().find(|(_, value)| {
        value.contains(|c: char| c.is_ascii_digit())
            && value.len() > 1
            && !value.contains('/')
            && !clues::is_time(value)
    });
    let fresh = generated.filter(|value| {
        repeats.is_empty() || repeats.iter().any(|it| !replies::values(it).contains(value))
    });
    let link = |(index, field): (usize, &Field)| {
        if !matches!(field.sort, Sort::String | Sort::Number) {
            return None;
        }
        let name = words(field.last_name());
        let is_handle = clues::is_named_as_handle(field);
        let by_name = values.iter().find(|(key, _)| {
            // A number that is named like no handle or counter is a setting that the reply repeats.
            let is_generated = field.sort == Sort::String && Some(key) == fresh.map(|(key, _)| key);
            words(key) == name && (is_handle || is_generated || clues::is_named_as_counter(field))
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

impl Learner<'_, '_, '_> {
    /// An entry gives out a cursor only if a page is full. So if it takes one, `call` is made on a crowded
    /// folder, and with each number at 1, which may be the size of a page.
    pub fn ask_for_a_cursor(&mut self, call: &Candidate) -> Result<(), Error> {
        let signature = self.signature;
        if !self.lessons.has_cursors || call.behaviour.control().1 > Fate::Shown {
            return Ok(());
        }
        let numbers =
            (0..signature.fields.len()).filter(|&at| signature.fields[at].sort == Sort::Number);
        let extension = &call.spelling.extension;
        let crowd = Vec::from_iter((0..MORE_THAN_A_PAGE).map(|at| format!("{at}{extension}")));
        for call in
            [call.clone()].into_iter().chain(numbers.map(|at| call.with(at, Some(json!(1)))))
        {
            let slot = self.slot(&call);
            let experiment = Experiment::new(&slot, call.behaviour.control().0);
            self.run(&call, &Experiment { inside: &crowd, ..experiment })?;
        }
        Ok(())
    }

    /// If the reply has an id that is the target's path in some code, other entries are sent such ids too.
    pub fn keep_spelling_of_ids(&mut self, seen: &Seen, sent: &Spelling, target: Target) {
        let known =
            Vec::from_iter(self.lessons.spellings.iter().filter_map(|it| it.wrapping.clone()));
        if seen.word.is_empty() || known.len() >= MAX_WRAPPINGS {
            return;
        }
        let extension = if target == Target::Directory { "" } else { &sent.extension };
        let name = format!("{}{extension}", seen.word);
        let ids = seen.reply.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=_-:".contains(c));
        // A listing has many plain names, which would use up the limit.
        let ids = ids
            .filter(|id| (name.len()..MAX_ID).contains(&id.len()) && !Words::occur_in(id))
            .take(MAX_IDS);
        let is_new = |(new, _): &(Wrapping, _)| known.iter().all(|old| !old.has_record_like(new));
        if let Some((wrapping, start)) = ids.filter_map(|id| Wrapping::of(id, &name)).find(is_new) {
            let start = start.replace(&*self.session.site().root.to_string_lossy(), ROOT);
            // A scout has its target in the sample folders too.
            let start = start.replace(&format!("{SAMPLE}/"), "");
            let plain = Spelling::new(&start, &sent.extension);
            for wrapping in clues::distinct([wrapping.without_label(), wrapping], 2) {
                self.lessons.spellings.push(Spelling { wrapping: Some(wrapping), ..plain.clone() });
            }
        }
    }
}

/// `call`, with one word in each string that the first call, of `own` fields, and a later one both
/// have. The path may be stored under that label.
pub(super) fn with_one_label(
    signature: &Signature,
    own: usize,
    call: &Candidate,
) -> Option<Candidate> {
    let mut labelled = None;
    for earlier in signature.strings().filter(|&field| field < own && Some(field) != call.field) {
        let is_same = |&later: &usize| {
            later >= own && signature.fields[later].name == signature.fields[earlier].name
        };
        for field in signature.strings().filter(is_same).flat_map(|later| [earlier, later]) {
            labelled.get_or_insert_with(|| call.clone()).filling[field] = Some(json!(SAMPLE));
        }
    }
    labelled
}
