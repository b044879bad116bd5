//! What learning one entry gives.

use std::rc::Rc;

use serde_json::Value;

use super::behaviour::Behaviour;
use super::candidate::Candidate;
use super::clues::distinct;
use super::schema::Members;
use crate::harness::model::slot::Slot;
use crate::harness::model::untested::{Omission, Reason, Untested};
use crate::harness::session::experiment::{Access, Control, Fate, Seen, Target};

/// A path argument that has been found.
#[derive(Clone)]
pub(super) struct Found {
    pub control: Control,
    pub behaviour: Behaviour,
    /// Each `ENTRY.ARGUMENT` that holds the path under test.
    pub holders: Vec<String>,
    /// The first is the usual one.
    pub forms: Vec<Slot>,
    /// Why the code past its path went untested, if it did.
    pub gap: Option<Omission>,
}

impl Found {
    /// One whose call does nothing to its `target` that could be measured.
    pub fn indirect(slot: Slot, access: Access, target: Target, forms: Vec<Slot>) -> Self {
        let control = Control {
            slot,
            access,
            target,
            fate: Fate::Untouched,
            expects_success: access != Access::Walks,
        };
        Self { control, behaviour: Behaviour::default(), holders: Vec::new(), forms, gap: None }
    }

    /// The same, where what becomes of a file is not the path's doing alone.
    pub fn for_escapes_only(mut self) -> Self {
        for slot in self.forms.iter_mut().chain([&mut self.control.slot]) {
            (slot.is_further, slot.is_literal) = (true, false);
        }
        self
    }

    /// The same, where reports call it `name`.
    pub fn renamed(mut self, name: &str) -> Self {
        for slot in self.forms.iter_mut().chain([&mut self.control.slot]) {
            name.clone_into(&mut slot.name);
        }
        if let Some(Omission { what, why }) = &mut self.gap {
            why.detail = why.detail.replace(&std::mem::replace(what, name.into()), name);
        }
        self
    }

    /// Takes in `slot`, which goes through the same argument. It gets fewer probes, and the fewest unless it
    /// has code of its own.
    pub fn take_in(&mut self, mut slot: Slot, behaviour: Behaviour) {
        if self.forms.iter().any(|form| form.arguments == slot.arguments) {
            return;
        }
        slot.takes_one_line |= self.forms[0].takes_one_line;
        let companions = slot.companions.iter().chain(&self.forms[0].companions);
        slot.companions = distinct(companions.cloned(), usize::MAX);
        for other in behaviour.roles(&Slot { is_further: true, ..slot }) {
            if other.has_own_code {
                self.forms.push(other);
                continue;
            }
            for form in &mut self.forms {
                let is_usual = !form.is_further && form.role == other.role;
                if is_usual && !form.variations.contains(&other.arguments) {
                    form.variations.push(other.arguments.clone());
                }
            }
        }
    }
}

/// What has been found out about the open objects of one entry.
#[derive(Clone, Default)]
pub(super) struct FoundMembers {
    pub known: Members,
    /// Why there may be more. No sequence clears this.
    pub doubt: Option<Untested>,
}

/// What one entry gave.
#[derive(Default)]
pub(super) struct Learnt {
    pub found: Vec<Found>,
    /// Why it may take a path that is not among those.
    pub doubts: Vec<Untested>,
    /// Each `ENTRY.ARGUMENT` that is named like a path, and had no effect beside the paths that were found.
    pub idle_paths: Vec<String>,
    /// Each `ENTRY.ARGUMENT` that was tried, and not seen to be a path.
    pub other_strings: Vec<String>,
    /// A slot through each of those, if it has no path.
    pub data: Vec<Slot>,
    /// The fields of its first signature that take one of a few words, though the schema says string.
    pub undeclared_choices: Vec<(usize, Vec<Value>)>,
    pub members: FoundMembers,
    /// A call in its first signature that worked, and the reply.
    pub accepted: Option<(Candidate, String)>,
    /// A call for each job of that signature but the first.
    pub further_jobs: Vec<Candidate>,
    /// The call in its first signature that got furthest, with something harmless in its path.
    pub harmless: Option<Candidate>,
    /// A call that was refused, and how. If a new process answers otherwise, an earlier entry was to blame.
    pub refused: Option<(Slot, Target, Rc<Seen>)>,
    /// Each job that was always refused, with the path in an argument that is named like one, and its doubt.
    pub refused_jobs: Vec<(Slot, Untested)>,
    /// Whether any name that it was sent reached the disk.
    pub has_touched: bool,
    /// Whether it has a job that neither takes a path nor goes through the root's files.
    pub has_plain_job: bool,
    /// Whether no call worked, and one was told to log in.
    pub asks_for_login: bool,
    /// Whether it is one of the calls of a slot that takes several.
    pub is_in_sequence: bool,
}

impl Learnt {
    /// Whether an earlier call might let it get further.
    pub fn is_stuck(&self) -> bool {
        !self.doubts.is_empty() || self.found.iter().any(|found| found.gap.is_some())
    }

    /// Whether no argument of it is known for a path. It may yet walk the root.
    pub fn lacks_path(&self) -> bool {
        self.found.iter().all(|found| found.control.access == Access::Walks)
    }

    /// Whether it was seen to do nothing with files, in at least one of its jobs. It may keep a name for later.
    pub fn is_plain(&self) -> bool {
        self.found.is_empty() || self.lacks_path() && self.has_plain_job
    }

    /// Whether its paths may show only after some other call.
    pub fn awaits_opener(&self) -> bool {
        self.lacks_path() && self.is_stuck()
    }

    pub fn has_doubt(&self, reason: Reason) -> bool {
        self.doubts.iter().any(|doubt| doubt.reason == reason)
    }

    /// If a slot of that name does the same, `new` only adds its call to that one.
    pub fn add_unless_alike(&mut self, new: Found, has_own_code: bool) {
        let key = |found: &Found| {
            let Slot { name, carrier, spelling, .. } = &found.control.slot;
            (name.clone(), carrier.clone(), spelling.clone(), found.behaviour)
        };
        match self.found.iter_mut().find(|old| key(old) == key(&new)) {
            Some(old) => old.take_in(Slot { has_own_code, ..new.forms[0].clone() }, new.behaviour),
            None => self.found.push(new),
        }
    }

    /// Drops each single call through the same argument that was refused, or only looked at its path.
    pub fn make_way_for(&mut self, new: &Found) {
        self.found.retain(|old| {
            let Control { slot, fate, .. } = &old.control;
            slot.name != new.control.slot.name
                || !slot.followed_by.is_empty()
                || old.gap.is_none() && *fate > Fate::Opened
        });
    }
}
