//! Joins several calls into one signature, which is then learnt like any other.

use serde_json::json;

use super::candidate::Candidate;
use super::clues::{self, Suspicion, suspicion};
use super::further::beside;
use super::handles::Links;
use super::schema::{Filling, Signature, Sort};
use crate::harness::model::slot::marks::{OTHER, PATH, ROOT};

/// Calls in a row, and the values that are fixed in them.
#[derive(Clone)]
pub(super) struct Sequence {
    pub signature: Signature,
    pub fixed: Filling,
    /// The index of each entry in it.
    pub entries: Vec<usize>,
}

impl Sequence {
    pub fn new(index: usize, first: &Signature) -> Self {
        Self { signature: first.clone(), fixed: first.unfilled(), entries: vec![index] }
    }

    /// Its first and its last entry.
    pub fn ends(&self) -> (usize, usize) {
        (self.entries[0], self.entries[self.entries.len() - 1])
    }

    pub fn then(&self, index: usize, next: &Signature, links: &Links) -> Self {
        let mut longer = Self {
            signature: self.signature.then(next),
            fixed: [self.fixed.clone(), next.unfilled()].concat(),
            entries: [&self.entries[..], &[index]].concat(),
        };
        for (field, mark) in links {
            longer.signature.fields[self.fixed.len() + field].sort = Sort::Fixed;
            longer.fixed[self.fixed.len() + field] = Some(json!(mark));
        }
        longer
    }

    /// `start` with no path under test, and with files whose names are the same each time.
    pub fn harmless_call(&self, start: &Candidate) -> Candidate {
        Candidate { field: None, filling: self.harmless(start), ..start.clone() }.with_fixed_files()
    }

    /// What the first call needs to work, as it did in `start`, while a later one has the path.
    pub fn harmless(&self, start: &Candidate) -> Filling {
        let own = start.filling.len();
        let mut harmless = self.fixed.clone();
        // One that takes only a name would refuse the root.
        let takes_path =
            |field: usize| suspicion(&self.signature.fields[field]) == Suspicion::Named;
        let is_opener = start.behaviour.furnishes_folder() && start.field.is_some_and(takes_path);
        if start.behaviour.reach() > 0 && !is_opener {
            harmless[..own]
                .clone_from_slice(&beside(std::slice::from_ref(start), &start.spelling).filling);
        } else {
            let other = |field| {
                if start.holds(field, PATH) {
                    let is_folder = clues::likely_mark(&self.signature.fields[field]) == Some(ROOT);
                    Some(json!(if is_folder || is_opener { ROOT } else { OTHER }))
                } else {
                    start.filling[field].clone()
                }
            };
            harmless.splice(..own, (0..own).map(other));
            // What it keeps under a key, a later call asks for by the same one.
            let fields = &self.signature.fields;
            if let Some(key) = start.field.filter(|&key| suspicion(&fields[key]) == Suspicion::None)
            {
                for later in self
                    .signature
                    .strings()
                    .filter(|&it| it >= own && fields[it].name == fields[key].name)
                {
                    harmless[later] = harmless[key].clone();
                }
            }
        }
        for (value, chosen) in harmless.iter_mut().zip(&self.fixed) {
            *value = chosen.clone().or(value.take());
        }
        harmless
    }
}
