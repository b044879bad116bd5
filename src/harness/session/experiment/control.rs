//! A control: an experiment that shows that a slot still works.

use super::{Fate, Seen, Target};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{TEXT, has_mark};

/// How a call comes to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    ByName,
    /// It goes through files that it does not name.
    Walks,
    /// It gives its file a name of its own, so that no file can be planted for it.
    Renames,
    /// Its path only picks among the files that it has listed.
    Picks,
}

/// An ordinary call, and what it did when its slot was learnt.
#[derive(Clone)]
pub(crate) struct Control {
    pub slot: Slot,
    pub access: Access,
    pub target: Target,
    /// `Untouched` unless the access is by name.
    pub fate: Fate,
    /// Whether an error in reply shows that it has stopped working.
    pub expects_success: bool,
}

impl Seen {
    /// Whether a call that names no file worked, and listed or used something in the root.
    pub fn has_gone_to_root(&self) -> bool {
        !self.is_error && (self.is_walk || !self.listed.is_empty() || !self.fixed_names.is_empty())
    }
}

impl Control {
    pub fn is_met_by(&self, seen: &Seen) -> bool {
        // A call may look at its file, or open it, and then refuse to work.
        if self.expects_success && seen.is_error && self.fate <= Fate::Opened {
            return false;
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
