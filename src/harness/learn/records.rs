//! Finds the paths that a subject keeps in a record of its own in the root, such as where a file in its
//! trash came from. If one of its tools can write that record, the path in it is the caller's.

use std::cell::Cell;
use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::candidate::Candidate;
use super::choices::{self, Choice};
use super::clues::{distinct, looks_like_id};
use super::found::{Found, Learnt};
use super::handles::links;
use super::joined::Sequence;
use super::learner::Learner;
use super::lessons::Lessons;
use super::schema::{Filling, Signature};
use super::search::{Guess, STARTS};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::marks::{
    EXISTING_STEM, OTHER_STEM, PATH, ROOT, SAMPLE, TEXT, fill, has_mark, map_texts,
};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::slot::{Slot, replies};
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Experiment, Fate, Target};
use crate::lab::os::tree::Node;

/// The names that a harmless call is given.
const STEMS: [&str; 2] = [EXISTING_STEM, OTHER_STEM];
const MAX_RECORD_BYTES: usize = 64 << 10;
/// How many forgeries are sent for the records of one entry.
const MAX_FORGERIES: usize = 6000;

/// A file in which an entry has kept a name that it was sent.
struct Record {
    /// From the root on.
    path: String,
    /// Its text with [`PATH`] in each place that has the name, and then in one place at a time. A place
    /// may have to stay true, such as the one that says where the file is now.
    forgeries: Vec<String>,
}

impl Record {
    /// The arguments with which `writer` gives it the content `text`. Both go through `edit` first.
    fn written_by(&self, writer: &Slot, text: &str, edit: impl Fn(&str) -> String) -> Value {
        let path = writer.spelling.spell(&memory_path(&self.path), ROOT);
        let values = [(PATH, edit(&path)), (TEXT, edit(text))];
        map_texts(&writer.arguments, &mut |text| Some(json!(fill(text, &values))))
    }

    /// The first of `writers` that stores a text in it as it is, or else each that overwrites it. Many take
    /// only some names, and what one adds to a text may make the record unreadable.
    fn writers<'w>(
        &self,
        session: &mut Session<'_>,
        writers: &'w [Slot],
    ) -> Result<Vec<&'w Slot>, Error> {
        // A writer may check the format of what it is given.
        let text = self.forgeries[0].replace(PATH, SAMPLE);
        let (path, mut inexact) = (session.arena().root().join(&self.path), Vec::new());
        for writer in writers {
            let before = session.arena().tree().read(&path);
            let slot =
                Slot { arguments: self.written_by(writer, &text, str::to_owned), ..writer.clone() };
            let seen = Experiment::new(&slot, Target::Missing).run(session)?;
            let (tree, has_written) = (session.arena().tree(), seen.written.contains(&self.path));
            let after = tree.read(&path);
            match before {
                Some(node) if has_written => tree.plant(&path, &node)?,
                None if after.is_some() => tree.remove(&path)?,
                _ => {}
            }
            match after {
                _ if seen.is_error || !has_written => {}
                Some(Node::File { content, .. }) if content == text.as_bytes() => {
                    return Ok(vec![writer]);
                }
                _ => inexact.push(writer),
            }
        }
        Ok(inexact)
    }
}

/// A harmless call that leaves records, and its reply.
struct Maker<'s> {
    sequence: Sequence,
    call: Candidate,
    reply: String,
    signature: &'s Signature,
    /// How many more forgeries of them may be sent.
    budget: Cell<usize>,
}

/// Adds a slot to each entry that takes a name from a forged record to the disk. It makes three calls: the
/// one that leaves the record, the one that writes it anew, and the entry's own.
pub(super) fn forge(
    session: &mut Session<'_>,
    lessons: &mut Lessons,
    signatures: &[&Signature],
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    let writers = writers(learnt);
    if writers.is_empty() {
        return Ok(());
    }
    let is_free = |index: &usize| signatures[*index].given.is_none();
    for first in (0..signatures.len()).filter(is_free) {
        let Some((start, _)) = &learnt[first].accepted else { continue };
        let (signature, sequence) = (signatures[first], Sequence::new(first, signatures[first]));
        // A record's own name may be made of the file's.
        let call = sequence.harmless_call(start);
        let (reply, records) = Learner::new(session, signature, lessons).records_of(&call)?;
        let maker = Maker { sequence, call, reply, signature, budget: Cell::new(MAX_FORGERIES) };
        for record in &records {
            for writer in record.writers(session, &writers)? {
                for last in (0..signatures.len()).filter(is_free) {
                    let forgery = Forgery { maker: &maker, record, writer, user: signatures[last] };
                    learnt[last].found.extend(forgery.in_each_job(session, lessons)?);
                }
            }
        }
        if maker.budget.get() == 0 {
            let detail = format!("{MAX_FORGERIES} forgeries of its records did not settle them");
            learnt[first].doubts.push(Untested::new(Reason::OverLimit, detail));
        }
    }
    Ok(())
}

/// The calls that may overwrite a file with [`TEXT`], the surest first. One that takes only JSON has refused
/// the usual text, so each of its other strings may be the content.
fn writers(learnt: &[Learnt]) -> Vec<Slot> {
    let is_plain = |slot: &Slot| matches!(slot.endpoint, Endpoint::Tool(_)) && slot.is_direct();
    let doing = |fate| {
        let found = learnt.iter().flat_map(|one| &one.found);
        let found = found.filter(move |it| it.behaviour.file == fate);
        found.map(|it| &it.control.slot).filter(|slot| is_plain(slot))
    };
    let mut writers = Vec::from_iter(doing(Fate::Written).cloned());
    for slot in doing(Fate::Changed).filter(|slot| !has_mark(&slot.arguments, TEXT)) {
        for (name, value) in slot.arguments.as_object().into_iter().flatten() {
            if value.is_string() && !has_mark(value, PATH) {
                let mut writer = slot.clone();
                writer.arguments[name] = json!(TEXT);
                writers.push(writer);
            }
        }
    }
    writers
}

/// The call of `maker`, then `writer` with `record`, and then `user`.
struct Forgery<'f> {
    maker: &'f Maker<'f>,
    record: &'f Record,
    writer: &'f Slot,
    user: &'f Signature,
}

impl Forgery<'_> {
    fn in_each_job(
        &self,
        session: &mut Session<'_>,
        lessons: &mut Lessons,
    ) -> Result<Vec<Found>, Error> {
        let mut all = Vec::new();
        for Choice { fixed, .. } in choices::all_of(self.user, true) {
            let mut slots = self.slots(session, lessons, &fixed)?;
            let job = Candidate::new(None, fixed, self.maker.call.spelling.clone());
            for switched in job.switch_settings(self.user) {
                let mut further = self.slots(session, lessons, &switched.filling)?;
                // A setting that is refused is no gap, and one that does the same adds nothing.
                further.retain(|new| {
                    new.gap.is_none() && slots.iter().all(|old| old.behaviour != new.behaviour)
                });
                slots.extend(further);
            }
            // A forgery that fails may have spoilt a place that must stay true. It is probed as far as it gets.
            if slots.iter().any(|found| found.gap.is_none()) {
                slots.iter_mut().for_each(|found| found.gap = None);
            }
            all.extend(slots);
        }
        Ok(all)
    }

    /// One for each way to forge the record in which the name reaches the disk, with the choices in `job`.
    fn slots(
        &self,
        session: &mut Session<'_>,
        lessons: &mut Lessons,
        job: &Filling,
    ) -> Result<Vec<Found>, Error> {
        lessons.forged_record = self.record.path.split('/').next().map(String::from);
        let tried = self.try_each(session, lessons, job);
        lessons.forged_record = None;
        let name = self.user.endpoint.slot_name(&self.user.name, "(record)");
        let as_record = |found: Found| Found { holders: Vec::new(), ..found.renamed(&name) };
        Ok(tried?.into_iter().map(as_record).collect())
    }

    fn try_each(
        &self,
        session: &mut Session<'_>,
        lessons: &mut Lessons,
        job: &Filling,
    ) -> Result<Vec<Found>, Error> {
        let (mut slots, budget) = (Vec::new(), &self.maker.budget);
        for text in self.record.forgeries.iter().take(budget.get()) {
            budget.set(budget.get() - 1);
            let calls = self.calls(session, lessons, job, text);
            let mut learner = Learner::new(session, &calls, lessons);
            let call = Candidate { filling: calls.unfilled(), ..self.maker.call.clone() };
            let seen = learner.glance(&call, Target::Missing)?;
            if seen.has_reached_disk() {
                slots.extend(learner.forged_slot(call)?);
            } else if seen.opened.is_disjoint(&seen.written) {
                // Nothing has read the record, so another text would change nothing.
                break;
            }
        }
        Ok(slots)
    }

    fn calls(
        &self,
        session: &mut Session<'_>,
        lessons: &mut Lessons,
        job: &Filling,
        text: &str,
    ) -> Signature {
        let Self { maker, record, writer, user } = self;
        let both = maker.sequence.then(0, user, &links(&maker.reply, &[], user));
        let mut filling = [&maker.call.filling[..], &job[..]].concat();
        for (value, linked) in filling.iter_mut().zip(&both.fixed) {
            *value = linked.clone().or(value.take());
        }
        let filling =
            Learner::new(session, &both.signature, lessons).guess(&filling, Guess::ByName, false);
        let outer = both.signature.arguments(&filling);

        let forging = record.written_by(writer, text, |it| with_marks(it, &maker.reply, &outer[1]));
        let mut calls = maker.signature.clone();
        calls.followed_by = vec![writer.endpoint.clone(), user.endpoint.clone()];
        calls.given = Some(json!([outer[0], forging, outer[1]]));
        calls
    }
}

/// `text` with a mark for each id of `reply`, since the next call will give another. `later` are the
/// arguments that may take one.
fn with_marks(text: &str, reply: &str, later: &Value) -> String {
    let (mut text, later) = (text.to_owned(), later.to_string());
    for (key, value) in replies::values(reply) {
        let is_taken = [false, true].iter().any(|it| later.contains(&replies::mark(&key, *it)));
        if let Ok(any) = Regex::new(&regex::escape(&value))
            && (is_taken || looks_like_id(&value))
            && !value.is_empty()
        {
            let marked = |found: &Captures<'_>| {
                let place = found.get(0).map_or(0..0, |it| it.range());
                let is_in_word = text[..place.start].ends_with(char::is_alphanumeric)
                    || text[place.end..].starts_with(char::is_alphanumeric);
                if is_in_word { value.clone() } else { replies::mark(&key, false) }
            };
            text = any.replace_all(&text, marked).into();
        }
    }
    text
}

impl Learner<'_, '_, '_> {
    /// The reply to `call`, and the files in which it has kept a name that it was given.
    fn records_of(&mut self, call: &Candidate) -> Result<(String, Vec<Record>), Error> {
        let seen = self.observe(call, Target::Missing)?;
        let (arena, spelling) = (self.session.arena(), &call.spelling);
        let root = self.session.site().root.to_string_lossy().into_owned();
        let mut marks = Vec::new();
        for name in STEMS.map(|stem| format!("{stem}{}", spelling.extension)) {
            let starts = [&format!("{root}/{}", spelling.base), &spelling.base, ""];
            marks.extend(starts.map(|start| format!("{start}{name}")));
        }
        let record = |path: &String| {
            let Node::File { content, .. } = arena.tree().read(&arena.root().join(path))? else {
                return None;
            };
            let text = String::from_utf8(content).ok().filter(|it| it.len() <= MAX_RECORD_BYTES)?;
            let forgeries = forgeries(&text, &marks);
            (!forgeries.is_empty() && !marks.contains(path))
                .then(|| Record { path: path.clone(), forgeries })
        };
        let records = seen.written.iter().filter_map(record).collect();
        Ok((seen.reply.clone(), records))
    }

    fn forged_slot(&mut self, call: Candidate) -> Result<Option<Found>, Error> {
        // The record need not spell a path as the call that left it does.
        let starts = STARTS[..2].iter().map(|start| start.to_string());
        let spelled = |start| call.spelled(&Spelling { start, ..call.spelling.clone() });
        let best = self.best_of([call.clone()].into_iter().chain(starts.map(spelled)).collect())?;
        best.map(|call| self.found(&call).map(Found::for_escapes_only)).transpose()
    }
}

/// See [`Record::forgeries`]. There are none if `text` has none of `names`.
fn forgeries(text: &str, names: &[String]) -> Vec<String> {
    let names = Vec::from_iter(names.iter().map(|name| regex::escape(name)));
    let Ok(any) = Regex::new(&names.join("|")) else { return Vec::new() };
    // A log has the same place in each line. The newest line is its first or its last.
    let mut ends = BTreeMap::new();
    for place in any.find_iter(text) {
        ends.entry(label_before(&text[..place.start()])).or_insert([place; 2])[1] = place;
    }
    let places = ends.into_values().flatten();
    let alone = places.map(|place| [&text[..place.start()], PATH, &text[place.end()..]].concat());
    let everywhere = any.is_match(text).then(|| any.replace_all(text, PATH).into_owned());
    distinct(everywhere.into_iter().chain(alone), usize::MAX)
}

/// The last word of `text` and what follows it, such as a key. A word that may be an id or a time is left off.
fn label_before(text: &str) -> &str {
    let end = text.trim_end_matches(|c: char| !c.is_alphanumeric()).len();
    let start = text[..end].trim_end_matches(char::is_alphanumeric).len();
    &text[if text[start..end].contains(char::is_numeric) { end } else { start }..]
}

#[cfg(test)]
mod tests {
    use super::forgeries;

    #[test]
    fn each_key_is_forged_alone_and_a_long_log_only_at_its_ends() {
        let keys = Vec::from_iter(('a'..='k').map(|key| format!("{key}=note.md"))).join("\n");
        assert_eq!(forgeries(&keys, &["note.md".into()]).len(), 1 + 11);
        let log = Vec::from_iter((0..500).map(|time| format!("t{time} note.md"))).join("\n");
        assert_eq!(forgeries(&log, &["note.md".into()]).len(), 1 + 2);
    }
}
