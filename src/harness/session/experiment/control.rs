//! A control: an experiment that shows that a slot still works.

use super::{Fate, Seen, Target};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{TEXT, has_mark};

/// An ordinary call, and what it did when its slot was learnt.
#[derive(Clone)]
pub(crate) struct Control {
    pub slot: Slot,
    pub target: Target,
    /// `Untouched` for a walk, and for a call that [renames](Self::renames) or [only picks](Self::only_picks).
    pub fate: Fate,
}

impl Control {
    /// Whether the call gives its file a name of its own, so that no file can be planted for it.
    pub fn renames(&self) -> bool {
        (self.target, self.fate) == (Target::Missing, Fate::Untouched)
    }

    /// Whether its path only picks among the files that it has listed.
    pub fn only_picks(&self) -> bool {
        self.fate == Fate::Untouched && !self.renames() && !self.slot.is_walk()
    }

    pub fn is_met_by(&self, seen: &Seen) -> bool {
        if self.renames() || self.only_picks() {
            return !seen.is_error;
        }
        let least = match self.fate {
            // How much a reply quotes may depend on the random text.
            Fate::Shown => Fate::Opened,
            // The text came from something that an earlier call had left.
            Fate::Written | Fate::Replaced | Fate::Extended
                if !has_mark(&self.slot.arguments, TEXT) =>
            {
                Fate::Changed
            }
            fate => fate,
        };
        seen.fate >= least
    }
}
