//! Adds up a replay: which findings still hold, which are fixed, and which could not be run.

use super::tally::Tally;
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Outcome, Trial};
use crate::harness::report::{Results, Saved};

#[derive(Default)]
pub(super) struct Replayed {
    tally: Tally,
    untested: Option<String>,
    pub notes: Vec<String>,
    /// The ids of the findings that no longer hold.
    pub fixed: Vec<String>,
}

pub(super) fn family_of(Saved { id, family, .. }: &Saved) -> Result<&'static Family, Error> {
    Family::named(family).ok_or_else(|| Error::new(format!("finding {id} has an unknown family")))
}

impl Replayed {
    /// `trial` is the one that decides `saved`.
    pub fn record(&mut self, family: &Family, Saved { id, kind, .. }: &Saved, trial: &Trial) {
        match &trial.outcome {
            Outcome::Skipped(reason) => {
                self.untested = Some(format!("finding {id} could not be run: {reason}"));
            }
            Outcome::Ran(evidence) if evidence.is_empty() => {
                let (kind, family) = (kind.name(), family.name);
                self.notes.push(format!("Finding {id} ({kind} in {family}) no longer holds."));
                self.fixed.push(id.clone());
            }
            Outcome::Ran(_) => {}
        }
        self.tally.record(family, trial);
    }

    /// A replay that finds nothing is not clean if one of its findings could not be run.
    pub fn take_results(&mut self) -> Result<Results, Error> {
        let results = std::mem::take(&mut self.tally).close();
        match self.untested.take().filter(|_| results.findings.is_empty()) {
            Some(cause) => Err(Error::new(cause)),
            None => Ok(results),
        }
    }
}
