//! Finds an entry's further paths, once one is known.

use std::slice;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{self, Suspicion, suspicion};
use super::learner::Learner;
use super::search::FEW_STRINGS;
use crate::harness::model::error::Error;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::marks::{
    EXISTING, EXISTING_STEM, FILE, NAME, OTHER, OTHER_STEM, PATH, ROOT, SAMPLE,
};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Fate, MARKER, Target};

impl Learner<'_, '_, '_> {
    /// Notes each other string of `call` that is a path, or a part of one. A search tries those beside a
    /// stand-in for the known path, which the subject may refuse, so this leaves that as it is.
    pub fn note_other_paths(&mut self, call: &Candidate) -> Result<(), Error> {
        let signature = self.signature;
        for field in signature.strings().filter(|&field| {
            call.field.is_some() && !call.holds(field, PATH) && !call.holds(field, FILE)
        }) {
            let marked =
                call.with(field, Some(json!(format!("{MARKER}{}", call.spelling.extension))));
            if call.holds(field, NAME)
                || !self.observe(&marked, call.behaviour.control().0)?.marked.is_empty()
            {
                self.lessons.reaching.entry(signature.fields[field].full_name()).or_default();
            }
        }
        Ok(())
    }

    /// Tries `field` beside the paths that have been `found`.
    pub fn further_path(
        &mut self,
        field: usize,
        found: &[Candidate],
    ) -> Result<Option<Candidate>, Error> {
        let (own, first) = (&self.signature.fields[field], &found[0]);
        let beside = |spelling: &Spelling| beside(found, spelling).through(field);
        let seen = self.glance(&beside(&first.spelling), Target::File)?;
        let is_suspect = suspicion(own) > Suspicion::None || seen.has_reached_disk();
        let is_worth_more = is_suspect
            || own.is_required
            || first.behaviour.succeeds && self.signature.strings().count() <= FEW_STRINGS;
        if !seen.has_reached_disk() && (!is_worth_more || self.is_data(&beside(&first.spelling))?) {
            return Ok(None);
        }

        let in_kind = |extension: &str| Spelling {
            extension: extension.into(),
            adds_extension: false,
            ..first.spelling.clone()
        };
        let mut spellings = vec![first.spelling.clone()];
        spellings.extend(self.lessons.usual_spellings());
        spellings.extend(
            clues::extensions(&format!("{} {}", seen.reply, own.description))
                .iter()
                .map(|named| in_kind(named)),
        );
        // A string that changes nothing may be a path only in a rare spelling.
        // Beside a path that is always refused, which is a gap, no spelling would show.
        let is_named = suspicion(own) == Suspicion::Named && !first.behaviour.is_refused();
        if is_named || !seen.is_refusal() && !own.is_required {
            let extensions = clues::COMMON_EXTENSIONS.split(' ').map(in_kind);
            let inert = self.inert_fields(&self::beside(found, &first.spelling))?;
            for spelling in self.rare_spellings().into_iter().chain(extensions) {
                if !self.is_ruled_out(&beside(&spelling), &inert)? {
                    spellings.push(spelling);
                }
            }
        }
        let mut tries: Vec<_> = clues::distinct(spellings, usize::MAX).iter().map(beside).collect();
        if is_suspect || own.is_required || seen.is_refusal() {
            // The other path may be a folder that this one is joined to.
            let mut plain = first.clone();
            for other in self
                .signature
                .strings()
                .filter(|&other| first.holds(other, PATH) || first.holds(other, NAME))
            {
                let constant = self.lessons.constants.get(self.signature.fields[other].last_name());
                plain.filling[other] =
                    constant.filter(|id| self.lessons.is_kept_id(id)).map(|id| json!(id));
            }
            if first.behaviour.control().0 == Target::Directory {
                plain.companions.push(format!("{}{SAMPLE}/", first.spelling.base));
            }
            let with_spelling = |spelling| Candidate { spelling, ..plain.through(field) };
            let usual = self.lessons.usual_spellings().into_iter().take(2);
            let spellings = clues::distinct([first.spelling.clone()].into_iter().chain(usual), 3);
            tries.splice(1..1, spellings.into_iter().map(with_spelling));
            // That folder may have to be absolute, though this part may not.
            if let Some(folder) = first.field.filter(|_| !first.spelling.start.is_empty()) {
                let absolute =
                    plain.with(folder, Some(json!(format!("{}{SAMPLE}", first.spelling.start))));
                tries.push(
                    absolute
                        .through(field)
                        .spelled(&Spelling { start: String::new(), ..first.spelling.clone() }),
                );
            }
        }
        if found.len() > 1 && (is_suspect || own.is_required || seen.is_refusal()) {
            // What is harmless in one known path may not suit the call of another.
            let alone = |known: &Candidate| {
                beside_in(slice::from_ref(known), &known.spelling, true).through(field)
            };
            tries.extend(found.iter().map(alone));
        }
        if !seen.lookups.is_empty() {
            tries.push(beside_in(found, &first.spelling, true).through(field));
        }
        if is_suspect {
            // It may be used only with a switch on.
            let usual = beside(&first.spelling);
            tries.extend(self.signature.switches().map(|switch| usual.flipped(switch)));
        }
        if is_suspect || !own.is_required {
            // Or only if the first is missing. That goes early, since a few tries that only look end the search.
            let usual = beside(&first.spelling);
            tries.splice(1..1, first.field.map(|index| usual.with(index, Some(json!(OTHER)))));
        }
        if !own.is_required {
            // Or only with a switch on and a file to replace, as the name of a backup is.
            let switched = beside(&first.spelling).switched(self.signature, |_| true);
            let replaces = first.field.filter(|_| first.behaviour.missing >= Fate::Changed);
            let on_file = replaces.map(|index| switched.with(index, Some(json!(EXISTING))));
            tries.extend([switched].into_iter().chain(on_file));
        }
        match self.best_of(tries)? {
            // A wrapper has a spelling of its own, which the known paths must not follow.
            None => self.in_wrappers(&beside_in(found, &first.spelling, true).through(field)),
            found => Ok(found),
        }
    }
}

/// The first call that was `found`, with something harmless in place of each path under test, for
/// a new path in `spelling`.
pub(super) fn beside(found: &[Candidate], spelling: &Spelling) -> Candidate {
    beside_in(found, spelling, false)
}

/// With `is_apart`, the known paths are spelled out, so that they stay where they are if the new one
/// turns out to start in another folder.
pub(super) fn beside_in(found: &[Candidate], spelling: &Spelling, is_apart: bool) -> Candidate {
    let mut call = Candidate { spelling: spelling.clone(), ..found[0].clone() };
    for known in found {
        let (own, (target, fate)) = (&known.spelling, known.behaviour.control());
        let literal = |stem: &str| format!("{}{stem}{}", own.base, own.extension);
        let is_alike = !is_apart
            && (&own.extension, &own.start, &own.wrapping)
                == (&spelling.extension, &spelling.start, &spelling.wrapping);
        let may_be_removed = matches!(fate, Fate::Tried | Fate::Removed | Fate::Moved);
        let harmless = match target {
            Target::Directory if may_be_removed || known.refuses_root => {
                // The one that it worked on held a file.
                let inner = format!("{}{SAMPLE}/{EXISTING_STEM}{}", own.base, own.extension);
                call.companions.extend((fate == Fate::Removed).then_some(inner));
                own.spell(&memory_path(&format!("{}{SAMPLE}", own.base)), ROOT)
            }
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
