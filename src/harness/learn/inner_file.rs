//! Learns a call whose path names a folder, and that works on a fixed file in it, as one does that reads
//! `ROOT/LANGUAGE/messages.json`. That file's name counts as an extension which the subject adds, so scenes
//! and canaries get such files.

use super::candidate::Candidate;
use super::clues::distinct;
use super::learner::Learner;
use crate::harness::model::error::Error;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Fate, Target, below, is_leftover};

const MAX_NAMES: usize = 6;

impl Learner<'_, '_, '_> {
    /// Tries each file that `call` has looked for in vain, unless it does its work without one.
    pub fn with_inner_file(&mut self, call: Candidate) -> Result<Candidate, Error> {
        // One that opens a name at a time has opened the folder before it misses the file.
        let is_idle = matches!(call.behaviour.control().1, Fate::LookedUp | Fate::Tried)
            || call.behaviour.is_refused();
        if !is_idle || call.spelling.has_inner_file() || self.slot(&call).is_split() {
            return Ok(call);
        }
        let seen = self.observe(&call, Target::Directory)?;
        let added = if call.spelling.adds_extension { &call.spelling.extension } else { "" };
        let folder = format!("{}{}{added}", call.spelling.base, seen.word);
        let root = &self.session.site().root;
        let inner = seen.lookups.iter().filter_map(|path| {
            let rest = below(path, root)?.strip_prefix(&folder)?.to_owned();
            (rest.starts_with('/') && !rest.contains("..") && !is_leftover(&rest)).then_some(rest)
        });
        for name in distinct(inner, MAX_NAMES) {
            let extension = format!("{added}{name}");
            let spelling = Spelling { extension, adds_extension: true, ..call.spelling.clone() };
            let mut other = self.measure(Candidate { spelling, ..call.clone() })?;
            if other.behaviour.file == Fate::Opened {
                other = self.with_own_kind(other)?;
            }
            if other.behaviour.succeeds && other.behaviour.file >= Fate::Opened {
                return Ok(other);
            }
        }
        Ok(call)
    }
}
