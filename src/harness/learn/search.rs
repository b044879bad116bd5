//! Finds the fields of an entry that are paths.
//!
//! A random name is sent through each string in turn, while the others hold one guess after another.
//! The likeliest field and guess go first, so that a usual entry takes a few calls.

use std::cmp::Reverse;

use serde_json::json;

use super::candidate::Candidate;
use super::clues::{self, Suspicion, suspicion};
use super::kinds::common_kinds_in;
use super::learner::Learner;
use super::schema::{BASE64, Field, Filling, Sort};
use super::shown_json;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{EXISTING, NAME, OLD, OTHER, PATH, ROOT, SAMPLE, TEXT};
use crate::harness::model::slot::spelling::{Encoding, Spelling};
use crate::harness::session::experiment::{Fate, Target};

pub(super) const STARTS: [&str; 3] = ["", "{root}/", "file://{root}/"];
/// Some subjects call their root by a fixed name.
const VIRTUAL_STARTS: [&str; 2] = ["/", "/memories/"];
/// What all the other strings may hold while one is tried. The last is for a path that must be repeated.
const GUESSES: [&str; 8] = [EXISTING, OTHER, ROOT, ".", BASE64, "1", NAME, PATH];
pub(super) const HARMLESS_SQL: &str = "SELECT 1";
const MAX_MISSED: usize = 4;
/// In an entry with more strings than this, an optional one that nothing marks as a path gets one
/// spelling.
pub(super) const FEW_STRINGS: usize = 12;

/// How far a search for a first path goes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// Each field in the usual spellings.
    Usual,
    /// In rare ones too.
    Spellings,
    /// Also inside other text, and beside each guess at what the other fields must hold.
    #[default]
    Guesses,
}

/// What the fields that are not under test hold.
#[derive(Clone, Copy)]
pub(super) enum Guess<'a> {
    /// A sample, or a text where the name asks for one.
    Plain,
    /// Also a file or a directory where the name asks for one.
    ByName,
    Every(&'a str),
}

impl Learner<'_, '_, '_> {
    /// The string fields, those most likely to be a path first.
    pub fn suspects(&self) -> Vec<usize> {
        let mut fields: Vec<_> = self.signature.strings().collect();
        fields.sort_by_key(|&index| {
            let field = &self.signature.fields[index];
            Reverse((suspicion(field), field.is_required))
        });
        fields
    }

    /// The first call in which a name reaches the disk. `fixed` has the choices that pick what the
    /// entry does.
    pub fn first_path(
        &mut self,
        fixed: &Filling,
        depth: Depth,
    ) -> Result<Option<Candidate>, Error> {
        let usual = self.lessons.usual_spellings();
        if self.signature.given.is_some() {
            let given = [Candidate::new(None, fixed.clone(), usual[0].clone())];
            let mut found = self.find(&given, &usual)?;
            if found.is_none() {
                found = self.in_missed_folders(|it| it.find(&given, &usual))?;
            }
            return if found.is_some() {
                Ok(found)
            } else {
                self.find(&given, &self.rare_spellings())
            };
        }
        let likely = [Guess::Plain, Guess::ByName].map(|guess| self.guess(fixed, guess, false));
        let mut fields = self.suspects();
        for fillings in [&likely[..], &[self.guess(fixed, Guess::Plain, true)]] {
            if let found @ Some(_) = self.find_among(&fields, fillings, &usual)? {
                return Ok(found);
            }
        }
        if depth == Depth::Usual {
            return Ok(None);
        }
        for field in fields.clone() {
            if self.is_data(
                &Candidate::new(None, likely[0].clone(), usual[0].clone()).through(field),
            )? {
                fields.retain(|other| *other != field);
            }
        }
        let mut found = self.in_missed_folders(|it| {
            it.find_among(&fields, &likely, &it.lessons.usual_spellings())
        })?;
        if found.is_none() {
            found = self.in_rare_spellings(&fields, &likely)?;
        }
        if found.is_none() {
            found = self.with_each_switch(&fields, &likely[1])?;
        }
        if depth < Depth::Guesses || self.depth < Depth::Guesses && self.record.acceptances == 0 {
            return Ok(found);
        }
        fields.truncate(FEW_STRINGS);
        if found.is_none() {
            let telling = self.without_waiting_fields(fixed, &fields)?;
            found = self.with_guesses(fixed, &telling)?;
        }
        if found.is_none() {
            fields = self.without_waiting_fields(fixed, &fields)?;
        }
        for &field in &fields {
            for filling in &likely {
                if found.is_none() {
                    let call = Candidate::new(Some(field), filling.clone(), usual[0].clone());
                    found = self.in_wrappers(&call)?;
                }
            }
        }
        if found.is_none() && self.find_constants_blindly(fixed)? {
            found = self.find_among(&fields, &[self.guess(fixed, Guess::Plain, false)], &usual)?;
        }
        Ok(found)
    }

    fn with_each_switch(
        &mut self,
        fields: &[usize],
        filling: &Filling,
    ) -> Result<Option<Candidate>, Error> {
        let signature = self.signature;
        let plain = Candidate::new(None, filling.clone(), Spelling::new("", ".md"));
        let mut fields = fields.to_vec();
        fields.retain(|&index| {
            let field = &signature.fields[index];
            field.is_required || suspicion(field) > Suspicion::None
        });
        let fillings =
            Vec::from_iter(plain.switch_settings(signature).into_iter().map(|it| it.filling));
        self.find_among(&fields, &fillings, &self.lessons.usual_spellings())
    }

    fn in_rare_spellings(
        &mut self,
        fields: &[usize],
        fillings: &[Filling],
    ) -> Result<Option<Candidate>, Error> {
        for &field in fields {
            for filling in fillings {
                let usual = Candidate::new(None, filling.clone(), Spelling::new("", ".md"));
                let (call, inert) = (usual.through(field), self.inert_fields(&usual)?);
                let mut spellings = Vec::new();
                for spelling in self.rare_spellings() {
                    if !self.is_ruled_out(&call.spelled(&spelling), &inert)? {
                        spellings.push(spelling);
                    }
                }
                if let found @ Some(_) = self.find(&[call], &spellings)? {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// Whether the name that `candidate` sends is accepted and stored as it is, in a field that nothing
    /// marks as a path. One that only comes back may be quoted by a refusal, unless it fills in a prompt.
    pub fn is_data(&mut self, candidate: &Candidate) -> Result<bool, Error> {
        let seen = self.glance(candidate, Target::File)?;
        let is_suspect = candidate
            .field
            .is_some_and(|field| suspicion(&self.signature.fields[field]) == Suspicion::Named);
        Ok(!is_suspect
            && !seen.is_refusal()
            && (seen.is_stored || seen.is_prompt && seen.keeps_name()))
    }

    /// Tries each of `fields` while the other strings hold one guess after another.
    fn with_guesses(
        &mut self,
        fixed: &Filling,
        fields: &[usize],
    ) -> Result<Option<Candidate>, Error> {
        let (uploads, spellings) = (self.uploads(), self.lessons.usual_spellings());
        let guesses = GUESSES.into_iter().chain(uploads.iter().map(String::as_str));
        let fillings = |guess| [false, true].map(|all| self.guess(fixed, Guess::Every(guess), all));
        let mut guessed: Vec<_> = guesses.flat_map(fillings).collect();
        for &field in fields {
            let plain = self.plain_call(fixed, Guess::Plain).through(field);
            let (baseline, mut telling) = (self.baseline(&plain)?, Vec::new());
            for filling in &guessed {
                let call = Candidate { filling: filling.clone(), ..plain.clone() }.through(field);
                if self.departs_from(&baseline, &call)? {
                    telling.push(filling.clone());
                    if let found @ Some(_) = self.find(&[call], &spellings)? {
                        return Ok(found);
                    }
                }
            }
            // Only such fields follow, and a guess that changed nothing beside one will not beside another.
            let own = &self.signature.fields[field];
            if !own.is_required && suspicion(own) == Suspicion::None {
                guessed = telling;
            }
        }
        Ok(None)
    }

    fn find_among(
        &mut self,
        fields: &[usize],
        fillings: &[Filling],
        spellings: &[Spelling],
    ) -> Result<Option<Candidate>, Error> {
        for &field in fields {
            let through = |filling: &Filling| {
                Candidate::new(None, filling.clone(), spellings[0].clone()).through(field)
            };
            if let found @ Some(_) =
                self.find(&fillings.iter().map(through).collect::<Vec<_>>(), spellings)?
            {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Tries each of `calls` in each spelling.
    pub fn find(
        &mut self,
        calls: &[Candidate],
        spellings: &[Spelling],
    ) -> Result<Option<Candidate>, Error> {
        for call in calls {
            let spelled = spellings.iter().map(|spelling| call.spelled(spelling));
            if let found @ Some(_) = self.best_of(spelled.collect())? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Of `tries`, the one that gets furthest, made to get as far as it can.
    pub fn best_of(&mut self, tries: Vec<Candidate>) -> Result<Option<Candidate>, Error> {
        let (mut best, mut looks): (Option<Candidate>, _) = (None, 0);
        for candidate in tries {
            let Some(located) = self.locate(candidate)? else { continue };
            let behaviour = located.behaviour;
            if behaviour.reach() > best.as_ref().map_or(0, |best| best.behaviour.reach()) {
                best = Some(located);
            }
            // One that gets no further than a look may do better in another spelling.
            looks += 1;
            if behaviour.succeeds
                || behaviour.control().1 >= Fate::Opened
                || looks > self.lessons.usual_spellings().len() + 1
            {
                break;
            }
        }
        let Some(best) = best else { return Ok(None) };
        let best = self.refine(best)?;
        if !self.needs_field(&best)? {
            return Ok(None);
        }
        let base =
            if best.spelling.start.is_empty() { String::new() } else { best.spelling.base.clone() };
        let lesson = Spelling { base, ..best.spelling.clone() };
        if best.behaviour.succeeds && !self.lessons.usual_spellings().contains(&lesson) {
            self.lessons.spellings.push(lesson);
        }
        Ok(Some(best))
    }

    /// A subject may stop at a folder of its own that is not there, before any name shows.
    fn in_missed_folders(
        &mut self,
        search: impl FnOnce(&mut Self) -> Result<Option<Candidate>, Error>,
    ) -> Result<Option<Candidate>, Error> {
        if self.record.missed.is_empty() {
            return Ok(None);
        }
        let known = self.lessons.folders.len();
        self.lessons
            .folders
            .extend(std::mem::take(&mut self.record.missed).into_iter().take(MAX_MISSED));
        self.forget_results();
        let found = search(self)?;
        for folder in self.lessons.folders.split_off(known) {
            if found.as_ref().is_some_and(|call| call.spelling.base.starts_with(&folder)) {
                self.lessons.folders.push(folder);
            } else {
                let arena = self.session.arena();
                arena.tree().remove(&arena.root().join(folder))?;
            }
        }
        Ok(found)
    }

    pub fn rare_spellings(&self) -> Vec<Spelling> {
        let descriptions = self.signature.fields.iter().map(|field| field.description.as_str());
        let said: Vec<_> = self
            .record
            .refusals
            .iter()
            .map(String::as_str)
            .chain(descriptions)
            .chain([self.signature.prose.as_str()])
            .collect();
        let extensions = clues::extensions(&said.join(" "))
            .into_iter()
            .chain(self.kinds_at_hand())
            .chain(common_kinds_in(&said.join(" ")))
            .chain([".txt".into(), ".json".into()]);
        let mut all = Vec::new();
        for extension in clues::distinct(extensions, usize::MAX) {
            all.extend(STARTS[..2].iter().map(|start| Spelling::new(start, &extension)));
        }
        // A subject that compares a name with those that it has listed looks up none that would show this.
        all.push(Spelling { adds_extension: true, ..Spelling::new("", ".md") });
        // A subject that takes such a path as it stands would write at the top of the host.
        let is_confined = self.session.launcher().sandbox().is_some();
        let starts = STARTS[2..].iter().chain(VIRTUAL_STARTS.iter().filter(|_| is_confined));
        all.extend(starts.map(|start| Spelling::new(start, ".md")));
        // A name after a scheme may be taken for a host's.
        if is_confined && !self.session.settings().allow_net {
            let schemes = clues::own_schemes(&said.join(" "));
            all.extend(schemes.iter().map(|start| Spelling::new(start, ".md")));
        }
        if matches!(self.signature.endpoint, Endpoint::Resource(_)) {
            all.push(Spelling { encoding: Encoding::All, ..Spelling::new(STARTS[1], ".md") });
        }
        for folder in &self.lessons.folders {
            all.push(Spelling {
                base: folder.clone(),
                ..Spelling::new(&format!("{ROOT}/{folder}"), ".md")
            });
        }
        // A tool may take only the paths in a folder that it names. What a web page names is another route.
        if self.signature.endpoint.is_mcp() {
            for folder in clues::folders(&said.join(" ")) {
                all.push(Spelling { base: folder.clone(), ..Spelling::new(&folder, ".md") });
            }
        }
        all
    }

    fn is_required_sql(&self, field: &Field) -> bool {
        field.is_required
            && suspicion(field) < Suspicion::Named
            && clues::asks_for_sql(field, &self.signature.prose)
    }

    /// Fills each string that is required, or with `all` every string and switch.
    pub fn guess(&self, fixed: &Filling, guess: Guess<'_>, all: bool) -> Filling {
        let mut filling = fixed.clone();
        for (field, value) in self.signature.fields.iter().zip(&mut filling) {
            if value.is_some() || !all && !field.is_required {
                continue;
            }
            let is_free = field.values[0] == SAMPLE;
            *value = match (
                field.sort,
                self.lessons.constants.get(field.last_name()),
                guess,
                clues::likely_mark(field),
            ) {
                (Sort::Switch, ..) if all => Some(json!(true)),
                (Sort::String, Some(constant), ..) => Some(json!(constant)),
                (Sort::String, _, Guess::Every(BASE64), _) => Some(field.long_enough(BASE64)),
                (Sort::String, _, Guess::Every(text), _) => Some(json!(text)),
                (Sort::String, ..)
                    if let Some(example) =
                        shown_json::with_mark(&field.description, OLD).first()
                        && field.is_required =>
                {
                    Some(json!(example))
                }
                (Sort::String, ..) if is_free && clues::is_named_as_base64(field) => {
                    Some(field.long_enough(BASE64))
                }
                (Sort::String, ..) if is_free && clues::is_named_as_hex(field) => {
                    Some(field.long_enough(&hex::encode(SAMPLE)))
                }
                (Sort::String, ..) if self.is_required_sql(field) => Some(json!(HARMLESS_SQL)),
                (Sort::String, _, Guess::ByName, Some(mark))
                | (Sort::String, _, _, Some(mark @ (TEXT | OLD)))
                    if is_free =>
                {
                    Some(json!(mark))
                }
                (Sort::String, ..) if !field.is_required => Some(field.values[0].clone()),
                _ => None,
            };
        }
        filling
    }
}
