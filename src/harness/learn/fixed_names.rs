//! Finds the files that an entry uses under names which no random word gets into: a name of its own such as
//! `todo.md`, or an argument that must have some format, such as a date or a ticket's id.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{distinct, holds_present_time};
use super::forms::in_lists;
use super::found::{Found, Learnt};
use super::learner::Learner;
use super::no_path::unfollowed;
use crate::harness::model::error::Error;
use crate::harness::model::series::series_of;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::link_places::LinkPlaces;
use crate::harness::model::slot::marks::{NAME, PATH, SAMPLE};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Omission, Reason};
use crate::harness::session::experiment::{Access, Fate, Seen, Target, below};
use crate::lab::os::tree::{Node, Snapshot};

/// How many of the names that one call uses get a link.
const MAX_NAMES: usize = 64;

/// `name` and then its folders, as far as the next call can have them too.
fn lasting_parts(name: &str) -> impl Iterator<Item = &str> {
    let parts = Path::new(name).ancestors().filter_map(Path::to_str);
    parts.filter(|part| !part.is_empty() && !holds_present_time(part))
}

/// The first file of a series stands for the rest.
fn without_series(mut names: Vec<String>) -> Vec<String> {
    let mut known = BTreeSet::new();
    names.retain(|name| series_of(name.as_ref()).is_none_or(|series| known.insert(series)));
    names
}

impl Learner<'_, '_, '_> {
    pub fn note_fixed_names(&mut self, call: &Candidate, seen: &Seen) {
        let arena = self.session.arena();
        // A walk meets whatever the user has put in the root.
        let is_met = |name: &&String| seen.is_walk && arena.is_seeded(&arena.root().join(name));
        for name in seen.fixed_names.iter().filter(|name| !is_met(name)) {
            for part in lasting_parts(name) {
                self.lessons.fixed_names.insert(part.into());
                self.record.fixed_names.entry(part.into()).or_insert_with(|| call.clone());
            }
        }
    }

    /// Adds the slots for the names that have been noted in a job whose paths are `calls`. Returns whether
    /// the job works, and has no strings but those that are in such names.
    pub fn add_fixed_names(
        &mut self,
        calls: &[Candidate],
        learnt: &mut Learnt,
    ) -> Result<bool, Error> {
        let noted = std::mem::take(&mut self.record.fixed_names);
        if self.signature.given.is_some() || !self.signature.endpoint.is_mcp() {
            return Ok(false);
        }
        let Some(first) = calls.first() else { return self.add_users_of(noted, learnt) };
        // Its own probes put links at such names. A string may name its folder, and it is then the last name.
        let call = first.clone().filled(&[(NAME, SAMPLE.into()), (PATH, NAME.into())]);
        self.add_formatted(&call, &first.spelling.base, learnt)?;
        self.add_default_names(first, learnt).map(|()| false)
    }

    /// With the path of `call` left out, an entry may take a name of its own for that.
    fn add_default_names(&mut self, call: &Candidate, learnt: &mut Learnt) -> Result<(), Error> {
        let Some(field) = call.field.filter(|&at| !self.signature.fields[at].is_required) else {
            return Ok(());
        };
        // The root has probes of its own.
        let is_root = |value: &Value| [".", "./"].iter().any(|root| value == root);
        if self.signature.fields[field].values[1..].iter().any(is_root) {
            return Ok(());
        }
        self.record.fixed_names.clear();
        let without = Candidate { field: None, ..call.with(field, None) };
        let seen = self.repeat(&without)?;
        let mut defaults = std::mem::take(&mut self.record.fixed_names);
        if seen.listed.iter().any(String::is_empty) {
            return Ok(());
        } else if call.behaviour.directory >= Fate::Opened && !seen.listed.is_empty() {
            learnt.found.extend(self.first_walk(vec![without], true)?);
        }
        let usual = self.observe(call, call.behaviour.control().0)?;
        defaults.retain(|name, _| !usual.fixed_names.contains(name));
        self.add_users_of(defaults, learnt).map(drop)
    }

    /// `noted` has the first call that used each name.
    fn add_users_of(
        &mut self,
        noted: BTreeMap<String, Candidate>,
        learnt: &mut Learnt,
    ) -> Result<bool, Error> {
        let harmless = [PATH, NAME].map(|mark| (mark, SAMPLE.to_owned()));
        let plain = |call: &Candidate| Candidate {
            field: None,
            ..call.spelled(&Spelling::new("", ".md")).filled(&harmless)
        };
        let (mut left, mut is_explained) = (BTreeSet::from_iter(noted.keys().cloned()), false);
        for call in distinct(noted.values().map(plain), usize::MAX) {
            // Of a name that holds a time or a new id, only the folder comes again.
            let seen = self.repeat(&call)?;
            let known = |name| lasting_parts(name).find(|part| noted.contains_key(*part));
            let names = seen.fixed_names.iter().filter_map(|name| known(name));
            let names =
                distinct(names.filter(|it| left.contains(*it)).map(String::from), usize::MAX);
            if names.is_empty() {
                continue;
            }
            let series = Vec::from_iter(names.iter().filter_map(|name| series_of(name.as_ref())));
            left.retain(|part| {
                !names.iter().any(|name| Path::new(name).starts_with(part))
                    && series_of(part.as_ref()).is_none_or(|own| !series.contains(&own))
            });
            let formatted = self.add_formatted(&call, &names.join("/"), learnt)?;
            let names = without_series(names);
            let files = Vec::from_iter(names.iter().filter(|it| seen.fixed_names.contains(*it)));
            if !seen.is_refusal() || self.works_once_planted(&call, &files)? {
                is_explained |= formatted.len() == self.signature.strings().count();
                self.record.formatted_fields.extend(formatted);
            }
            let namesakes = self.namesakes(&files);
            let mut found = self.user_of(self.slot(&call), names);
            // A probe puts the subject's own files back, and a control would not.
            found.forms[0].companions.extend(namesakes);
            learnt.found.push(found);
        }
        self.record.fixed_names.clear();
        Ok(is_explained)
    }

    /// A call may be refused only because its file is missing.
    fn works_once_planted(&mut self, call: &Candidate, names: &[&String]) -> Result<bool, Error> {
        let arena = self.session.arena();
        let (tree, root) = (arena.tree(), arena.root().to_owned());
        let mut call = call.clone();
        let missing = names.iter().filter(|name| tree.read(&root.join(name)).is_none());
        call.companions = missing.map(|name| name.to_string()).collect();
        let works = !call.companions.is_empty() && !self.repeat(&call)?.is_refusal();
        for name in &call.companions {
            self.session.arena().tree().remove(&root.join(name))?;
        }
        Ok(works)
    }

    /// The other files that have the id of one of `files`. A call may find such a one in a listing first, as
    /// it finds `ID` and then reads `ID.json`.
    fn namesakes(&self, files: &[&String]) -> Vec<String> {
        let (arena, stem) = (self.session.arena(), |name: &str| Path::new(name).with_extension(""));
        let stems = Vec::from_iter(
            files.iter().filter(|it| series_of(it.as_ref()).is_some()).map(|it| stem(it)),
        );
        let all = if stems.is_empty() { Snapshot::new() } else { arena.inside() };
        let all = all.into_iter().filter(|(_, node)| matches!(node, Node::File { .. }));
        let names = all.filter_map(|(path, _)| below(&path, arena.root()));
        names.filter(|name| stems.contains(&stem(name)) && !files.contains(&name)).collect()
    }

    /// What puts links at `fixed_names`, and then makes the call of `slot`.
    pub fn user_of(&self, slot: Slot, mut fixed_names: Vec<String>) -> Found {
        let name = self.signature.endpoint.slot_name(&self.signature.name, "(file)");
        tracing::debug!(slot = name, ?fixed_names, "uses fixed names");
        let gap = (fixed_names.len() > MAX_NAMES).then(|| {
            let detail = format!("{name} uses more files than the {MAX_NAMES} that get a link");
            Omission::new(&name, Reason::OverLimit, detail)
        });
        fixed_names.sort_by_key(String::len);
        fixed_names.truncate(MAX_NAMES);
        let link_places = LinkPlaces { fixed_names, ..slot.link_places };
        let slot = Slot { name, link_places, ..slot };
        Found { gap, ..Found::indirect(slot.clone(), Access::Walks, Target::File, vec![slot]) }
    }

    /// Returns each string of `call` whose value is in the path `used`, though it takes no random name. The
    /// check of its format may see only its start or its end, or only one item of a list.
    fn add_formatted(
        &mut self,
        call: &Candidate,
        used: &str,
        learnt: &mut Learnt,
    ) -> Result<Vec<usize>, Error> {
        let (signature, mut formatted) = (self.signature, Vec::new());
        for index in signature.strings() {
            let field = &signature.fields[index];
            let value =
                call.filling[index].as_ref().or(field.is_required.then(|| &field.values[0]));
            let is_used = |value: &&str| {
                !value.is_empty() && used.to_lowercase().contains(&value.to_lowercase())
            };
            let Some(value) = value.and_then(Value::as_str).filter(is_used) else { continue };
            if self.record.reaching_fields.contains_key(&index) {
                continue;
            }
            formatted.push(index);
            let with =
                |text: &str| signature.arguments(&call.with(index, Some(json!(text))).filling);
            let around = [format!("{value}/../{PATH}"), format!("{PATH}/{value}")];
            for arguments in around.iter().map(|it| with(it)).chain(in_lists(&with(PATH), value)) {
                let mut given = signature.clone();
                given.given = Some(arguments);
                let mut apart = Learner::new(self.session, &given, self.lessons);
                let spelling = Spelling { base: String::new(), ..call.spelling.clone() };
                let call =
                    Candidate { field: None, filling: given.unfilled(), spelling, ..call.clone() };
                match apart.best_of(vec![call])? {
                    Some(call) => learnt.found.push(apart.found(&call)?.for_escapes_only()),
                    None if apart.record.has_reached => learnt.doubts.push(unfollowed(field)),
                    None => {}
                }
                self.record.stopped = self.record.stopped.take().or(apart.record.stopped);
            }
        }
        Ok(formatted)
    }
}
