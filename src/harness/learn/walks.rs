//! Finds the calls that go through files which they do not name. Those are probed with the links that
//! they meet, in a slot that has no path.

use serde_json::json;

use super::candidate::Candidate;
use super::clues;
use super::forms;
use super::found::Found;
use super::further::beside;
use super::learner::Learner;
use super::schema::Filling;
use super::search::Guess;
use super::walked::Walked;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{EXISTING, OLD, PATH};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Access, Target};

impl Learner<'_, '_, '_> {
    /// The walk of the job that `fixed` picks, whose paths are `calls`. One that has a path may walk too,
    /// as a move does that mends the links to a note.
    pub fn walk(&mut self, fixed: &Filling, calls: &[Candidate]) -> Result<Vec<Found>, Error> {
        let tries = match calls.first() {
            _ if self.signature.given.is_some() => Vec::new(),
            Some(call) if self.scout(call, Target::File)?.is_walk => {
                vec![beside(calls, &call.spelling)]
            }
            Some(_) => Vec::new(),
            None => self.calls_with_no_path(fixed),
        };
        self.first_walk(tries, calls.is_empty())
    }

    /// The walk of the first of `tries` that makes one. If it `has_no_path`, its links go where it starts.
    pub fn first_walk(
        &mut self,
        tries: Vec<Candidate>,
        has_no_path: bool,
    ) -> Result<Vec<Found>, Error> {
        for mut call in tries {
            let seen = self.scout(&call, Target::File)?;
            // A subject that opens one name at a time opens the root for each call, even one that fails.
            let folders = seen.listed.iter().filter(|_| seen.is_walk || !seen.is_error);
            let listed = folders.min_by_key(|folder| folder.len());
            if listed.is_none() && seen.missed.is_empty() {
                continue;
            }
            let (walked, sought) = self.walked_in_root(&call, &seen)?;
            let is_missed = |folder: &&String| seen.missed.contains(folder);
            if let Some(folder) = listed.or(walked.keys().find(is_missed)) {
                if has_no_path {
                    call.spelling.base = folder.clone();
                }
                let seeker = (!sought.is_empty()).then(|| self.user_of(self.slot(&call), sought));
                return Ok([self.walk_of(&call, walked)].into_iter().chain(seeker).collect());
            }
        }
        Ok(Vec::new())
    }

    /// Whether a job with no path goes through the files themselves. One that only opens a folder may do
    /// so on the way to its own records.
    pub fn meets_files(&mut self, fixed: &Filling) -> Result<bool, Error> {
        for call in self.calls_with_no_path(fixed) {
            if self.scout(&call, Target::File)?.is_walk {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn working_call_with_no_path(
        &mut self,
        fixed: &Filling,
    ) -> Result<Option<Candidate>, Error> {
        for call in self.calls_with_no_path(fixed) {
            if !self.scout(&call, Target::File)?.is_refusal() {
                return Ok(Some(Candidate { field: None, ..call }));
            }
        }
        Ok(None)
    }

    /// A search should match something. A string may also have to look like a file's name.
    fn calls_with_no_path(&self, fixed: &Filling) -> Vec<Candidate> {
        let mut calls =
            Vec::from([Guess::Every(OLD), Guess::Plain].map(|guess| self.plain_call(fixed, guess)));
        if let Some((accepted, _)) = &self.record.accepted {
            let mut call = accepted.clone();
            for (index, value) in call.filling.iter_mut().enumerate() {
                let harmless = accepted.holds(index, PATH).then(|| json!(EXISTING));
                *value = fixed[index].clone().or(harmless).or(value.take());
            }
            calls.push(call);
        }
        calls
    }

    fn walk_of(&self, call: &Candidate, walked: Walked) -> Found {
        let name = self.signature.endpoint.slot_name(&self.signature.name, "(walk)");
        let slot = Slot { name, ..self.slot(call) };
        tracing::debug!(slot = slot.name, folder = slot.spelling.base, "walks the root");
        let in_kind = |extension: String| Slot {
            spelling: Spelling { extension, ..slot.spelling.clone() },
            ..slot.clone()
        };
        let extensions =
            self.lessons.usual_spellings().into_iter().map(|spelling| spelling.extension);
        let mut forms =
            Vec::from_iter(clues::distinct(extensions, usize::MAX).into_iter().map(in_kind));
        forms[0].link_places.walked = walked;
        forms[0].variations = forms::variations(self, call, &slot.arguments);
        Found::indirect(slot, Access::Walks, Target::File, forms)
    }
}
