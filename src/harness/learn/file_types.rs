//! Finds the extensions that pick code of their own, as a reader's may for a PDF. The system calls show which do.

use std::collections::BTreeSet;
use std::path::Path;

use super::candidate::Candidate;
use super::clues;
use super::learner::Learner;
use super::walked::usual_extensions;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Experiment, Fate, Seen, Target};
use crate::lab::os::trace::Effect;

impl Learner<'_, '_, '_> {
    /// A form of `call` for each other way in which it treats a file of a type that it speaks of.
    pub fn forms_for_other_types(&mut self, call: &Candidate) -> Result<Vec<Slot>, Error> {
        let (own, target) = (&call.spelling, call.behaviour.control().0);
        if own.adds_extension || target == Target::Directory || call.wrapper().is_some() {
            return Ok(Vec::new());
        }
        let mut known = BTreeSet::from([calls_on(&*self.observe(call, target)?, own)]);
        let mut forms = Vec::new();
        for extension in self.types_to_compare().iter().filter(|it| **it != own.extension) {
            let other = call.with_extension(extension);
            let slot = self.slot(&other);
            let seen = self.run_apart(&other, &Experiment::new(&slot, target))?;
            if seen.fate >= Fate::Opened && known.insert(calls_on(&seen, &other.spelling)) {
                forms.push(Slot { has_own_code: true, ..slot });
            }
        }
        Ok(forms)
    }

    fn types_to_compare(&self) -> BTreeSet<String> {
        let prose = &self.signature.prose;
        let words =
            BTreeSet::from_iter(prose.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase));
        let is_due = |it: &&str| self.session.settings().thorough || words.contains(&it[1..]);
        usual_extensions()
            .filter(is_due)
            .map(String::from)
            .chain(clues::extensions(prose))
            .collect()
    }
}

/// The system calls that were about the target or its folders. Any other name may be random.
fn calls_on(
    seen: &Seen,
    Spelling { base, extension, .. }: &Spelling,
) -> BTreeSet<(&'static str, Effect, bool)> {
    let target = format!("{base}*{extension}");
    let own = seen.footprint.iter().filter(|(_, _, path)| Path::new(&target).starts_with(path));
    own.map(|(call, effect, path)| (*call, *effect, *path == target)).collect()
}
