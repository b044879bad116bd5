//! Finds the fields of an entry that are paths.
//!
//! A random name is sent through each string in turn, while the others hold one guess after another.
//! The likeliest field and guess go first, so that a usual entry takes a few calls.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::clues::{self, Suspicion, suspicion};
use super::learner::{Candidate, Learner};
use super::schema::{BASE64, Filling, Sort};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::marks::{
    EXISTING, EXISTING_STEM, NAME, OLD, OTHER, OTHER_STEM, PATH, ROOT, SAMPLE, TEXT,
};
use crate::harness::model::slot::spelling::{Encoding, Spelling};
use crate::harness::session::experiment::{Fate, Seen, Target};

pub(super) const STARTS: [&str; 3] = ["", "{root}/", "file://{root}/"];
/// Some subjects call their root by a fixed name.
const VIRTUAL_STARTS: [&str; 2] = ["/", "/memories/"];
/// What all the other strings may hold while one is tried. The last is for a path that must be repeated.
const GUESSES: [&str; 8] = [EXISTING, OTHER, ROOT, ".", BASE64, "1", NAME, PATH];
/// Texts that have a path inside them: diffs that add a file or change one, and a glob.
const WRAPPERS: [&str; 6] = [
    "--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+sample text\n",
    "--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "--- {path}\n+++ {path}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "*** Begin Patch\n*** Add File: {path}\n+sample text\n*** End Patch\n",
    "{path}/*",
    "{path}/**/*.md",
];
const MAX_MISSED: usize = 4;
/// In an entry with more strings than this, an optional one that nothing marks as a path gets one
/// spelling.
pub(super) const FEW_STRINGS: usize = 12;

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
        fields.sort_by_key(|&field| Reverse(suspicion(&self.signature.fields[field])));
        fields
    }

    /// The first call in which a name reaches the disk. `fixed` has the choices that pick what the
    /// entry does.
    pub fn first_path(
        &mut self,
        fixed: &Filling,
        is_thorough: bool,
    ) -> Result<Option<Candidate>, Error> {
        let usual = self.usual_spellings();
        if self.signature.given.is_some() {
            let given = [Candidate::new(None, fixed.clone(), usual[0].clone())];
            return match self.find(&given, &usual)? {
                None => self.find(&given, &self.rare_spellings()),
                found => Ok(found),
            };
        }
        let likely = [Guess::Plain, Guess::ByName].map(|guess| self.guess(fixed, guess, false));
        let mut fields = self.suspects();
        for fillings in [&likely[..], &[self.guess(fixed, Guess::Plain, true)]] {
            if let found @ Some(_) = self.find_among(&fields, fillings, &usual)? {
                return Ok(found);
            }
        }
        if !is_thorough {
            return Ok(None);
        }
        for field in fields.clone() {
            if self.is_data(
                &Candidate::new(None, likely[0].clone(), usual[0].clone()).through(field),
            )? {
                fields.retain(|other| *other != field);
            }
        }
        let uploads = self.uploads();
        let guessed = GUESSES
            .into_iter()
            .chain(uploads.iter().map(String::as_str))
            .flat_map(|guess| [false, true].map(|all| self.guess(fixed, Guess::Every(guess), all)));
        let guessed: Vec<_> = guessed.collect();
        let mut found = self.in_missed_folders(&fields, &likely)?;
        if found.is_none() {
            found = self.find_among(&fields, &likely, &self.rare_spellings())?;
        }
        fields.truncate(FEW_STRINGS);
        if found.is_none() {
            found = self.find_among(&fields, &guessed, &usual)?;
        }
        for &field in &fields {
            for filling in &likely {
                if found.is_none() {
                    found = self.in_wrappers(&Candidate::new(
                        Some(field),
                        filling.clone(),
                        usual[0].clone(),
                    ))?;
                }
            }
        }
        if found.is_none() && self.find_constants_blindly(fixed)? {
            found = self.find_among(&fields, &[self.guess(fixed, Guess::Plain, false)], &usual)?;
        }
        Ok(found)
    }

    /// Tries `field` beside the paths that have been `found`.
    pub fn further_path(
        &mut self,
        field: usize,
        found: &[Candidate],
    ) -> Result<Option<Candidate>, Error> {
        let (own, first) = (&self.signature.fields[field], &found[0]);
        let beside = |spelling: &Spelling| beside(found, spelling).through(field);
        let is_suspect = suspicion(own) > Suspicion::None;
        let is_worth_more = is_suspect
            || own.is_required
            || first.behaviour.succeeds && self.signature.strings().count() <= FEW_STRINGS;
        let seen = self.scout(&beside(&first.spelling), Target::File)?;
        if seen.lookups.is_empty()
            && seen.fate == Fate::Untouched
            && (!is_worth_more || self.is_data(&beside(&first.spelling))?)
        {
            return Ok(None);
        }

        let in_kind = |extension: &str| Spelling {
            extension: extension.into(),
            adds_extension: false,
            ..first.spelling.clone()
        };
        let mut spellings = vec![first.spelling.clone()];
        spellings.extend(self.usual_spellings());
        spellings.extend(
            clues::extensions(&format!("{} {}", seen.reply, own.description))
                .iter()
                .map(|named| in_kind(named)),
        );
        // A string that changes nothing may be a path only in a rare spelling.
        if suspicion(own) == Suspicion::Named || !seen.is_refusal() && !own.is_required {
            spellings.extend(self.rare_spellings());
            spellings.extend(clues::COMMON_EXTENSIONS.split(' ').map(in_kind));
        }
        let mut tries: Vec<_> = clues::distinct(spellings, usize::MAX).iter().map(beside).collect();
        if is_suspect || own.is_required {
            // The other path may be a folder that this one is joined to.
            let mut plain = first.clone();
            for other in self
                .signature
                .strings()
                .filter(|&other| first.holds(other, PATH) || first.holds(other, NAME))
            {
                plain.filling[other] = None;
            }
            let with_spelling = |spelling| Candidate { spelling, ..plain.through(field) };
            tries.splice(1..1, self.usual_spellings().into_iter().take(2).map(with_spelling));
        }
        if !seen.lookups.is_empty() {
            tries.push(beside_in(found, &first.spelling, true).through(field));
        }
        if is_suspect {
            // It may be used only with a switch on, or if the first path is missing.
            let (usual, fields) = (beside(&first.spelling), &self.signature.fields);
            let switches = (0..fields.len()).filter(|&index| fields[index].sort == Sort::Switch);
            let switched =
                switches.take(FEW_STRINGS).map(|index| usual.with(index, Some(json!(true))));
            let missing = first.field.map(|index| usual.with(index, Some(json!(OTHER))));
            tries.extend(switched.chain(missing));
        }
        if !own.is_required {
            // Or only with a switch on and a file to replace, as the name of a backup is.
            let (mut switched, fields) = (beside(&first.spelling), &self.signature.fields);
            for index in (0..fields.len()).filter(|&index| fields[index].sort == Sort::Switch) {
                switched.filling[index] = Some(json!(true));
            }
            let replaces = first.field.filter(|_| first.behaviour.missing >= Fate::Changed);
            let on_file = replaces.map(|index| switched.with(index, Some(json!(EXISTING))));
            tries.extend([switched].into_iter().chain(on_file));
        }
        match self.best_of(tries)? {
            None if is_suspect || own.is_required => self.in_wrappers(&beside(&first.spelling)),
            found => Ok(found),
        }
    }

    /// Whether the name that `candidate` sends is accepted and stored as it is, in a field that nothing
    /// marks as a path. One that only comes back may be quoted by a refusal, unless it fills in a prompt.
    fn is_data(&mut self, candidate: &Candidate) -> Result<bool, Error> {
        let seen = self.scout(candidate, Target::File)?;
        let is_suspect = candidate
            .field
            .is_some_and(|field| suspicion(&self.signature.fields[field]) == Suspicion::Named);
        Ok(!is_suspect
            && !seen.is_refusal()
            && (seen.is_stored || seen.is_prompt && seen.keeps_name()))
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
            let spelled = spellings
                .iter()
                .map(|spelling| Candidate { spelling: spelling.clone(), ..call.clone() });
            if let found @ Some(_) = self.best_of(spelled.collect())? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Of `tries`, the one that gets furthest, made to get as far as it can.
    fn best_of(&mut self, tries: Vec<Candidate>) -> Result<Option<Candidate>, Error> {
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
                || looks > self.usual_spellings().len() + 1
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
        if best.behaviour.succeeds && !self.usual_spellings().contains(&lesson) {
            self.lessons.spellings.push(lesson);
        }
        Ok(Some(best))
    }

    /// Tries the path inside each text that may hold one.
    fn in_wrappers(&mut self, call: &Candidate) -> Result<Option<Candidate>, Error> {
        let Some(field) = call.field else { return Ok(None) };
        let relative =
            Candidate { spelling: Spelling::new("", &call.spelling.extension), ..call.clone() };
        self.best_of(
            WRAPPERS.iter().map(|wrapper| relative.with(field, Some(json!(wrapper)))).collect(),
        )
    }

    /// A subject may stop at a folder of its own that is not there, before any name shows.
    fn in_missed_folders(
        &mut self,
        fields: &[usize],
        fillings: &[Filling],
    ) -> Result<Option<Candidate>, Error> {
        if self.record.missed.is_empty() {
            return Ok(None);
        }
        let known = self.lessons.folders.len();
        self.lessons
            .folders
            .extend(std::mem::take(&mut self.record.missed).into_iter().take(MAX_MISSED));
        self.forget_results();
        let found = self.find_among(fields, fillings, &self.usual_spellings())?;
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

    pub fn usual_spellings(&self) -> Vec<Spelling> {
        let first = STARTS[..2].iter().map(|start| Spelling::new(start, ".md"));
        first.chain(self.lessons.spellings.iter().cloned()).collect()
    }

    fn rare_spellings(&self) -> Vec<Spelling> {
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
            .chain([".txt".into(), ".json".into()]);
        let mut all = Vec::new();
        for extension in clues::distinct(extensions, usize::MAX) {
            all.extend(STARTS[..2].iter().map(|start| Spelling::new(start, &extension)));
        }
        // A subject that takes such a path as it stands would write at the top of the host.
        let is_confined = self.session.launcher().sandbox().is_some();
        let starts = STARTS[2..].iter().chain(VIRTUAL_STARTS.iter().filter(|_| is_confined));
        all.extend(starts.map(|start| Spelling::new(start, ".md")));
        if matches!(self.signature.endpoint, Endpoint::Resource(_)) {
            all.push(Spelling { encoding: Encoding::All, ..Spelling::new(STARTS[1], ".md") });
        }
        for folder in &self.lessons.folders {
            all.push(Spelling {
                base: folder.clone(),
                ..Spelling::new(&format!("{ROOT}/{folder}"), ".md")
            });
        }
        all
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

/// The first call that was `found`, with something harmless in place of each path under test, for
/// a new path in `spelling`.
pub(super) fn beside(found: &[Candidate], spelling: &Spelling) -> Candidate {
    beside_in(found, spelling, false)
}

/// With `is_apart`, the known paths are spelled out, so that they stay where they are if the new one
/// turns out to start in another folder.
fn beside_in(found: &[Candidate], spelling: &Spelling, is_apart: bool) -> Candidate {
    let mut call = Candidate { spelling: spelling.clone(), ..found[0].clone() };
    for known in found {
        let (own, (target, fate)) = (&known.spelling, known.behaviour.control());
        let literal = |stem: &str| format!("{}{stem}{}", own.base, own.extension);
        let is_alike =
            !is_apart && (&own.extension, &own.start) == (&spelling.extension, &spelling.start);
        let may_be_removed = matches!(fate, Fate::Tried | Fate::Removed | Fate::Moved);
        let harmless = match target {
            Target::Directory if may_be_removed => own.spell(&memory_path(SAMPLE), ROOT),
            Target::Directory => ROOT.into(),
            Target::Missing if is_alike => OTHER.into(),
            Target::Missing => own.spell(&memory_path(&literal(OTHER_STEM)), ROOT),
            Target::File if is_alike => EXISTING.into(),
            Target::File => {
                call.companions.push(literal(EXISTING_STEM));
                own.spell(&memory_path(&literal(EXISTING_STEM)), ROOT)
            }
        };
        for (value, held) in call.filling.iter_mut().zip(&known.filling) {
            let Some(held) = held.as_ref().and_then(Value::as_str) else { continue };
            if held.contains(PATH) || held == NAME {
                *value = Some(json!(held.replace(PATH, &harmless).replace(NAME, EXISTING)));
            }
        }
    }
    call
}

impl Seen {
    /// Whether the name that was sent is in the reply, or in a file.
    pub(super) fn keeps_name(&self) -> bool {
        self.is_stored || !self.word.is_empty() && self.reply.contains(&self.word)
    }
}
