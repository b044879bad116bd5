//! Learns a call that gives its file a name of its own, such as a hash of the path or a random one, or
//! the path behind a time or another argument. No file can be planted for such a call.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::candidate::Candidate;
use super::clues::{is_named_as_temporary, reads_like_refusal};
use super::found::Found;
use super::learner::Learner;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{SAMPLE, SAMPLE_TEXT};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Access, Seen, Target, below, carrier, is_leftover};
use crate::harness::subjects::driver::unwatched;
use crate::lab::payload::command::Argument;

impl Learner<'_, '_, '_> {
    /// `call`, with a base for what came before the name in `seen`. A time, an id or another argument there
    /// cannot be planted, but a climb must get past it, so each has a stand-in.
    pub fn behind_stand_ins(&self, call: &Candidate, seen: &Seen) -> Option<Candidate> {
        let root = &self.session.site().root;
        let base = seen.lookups.iter().find_map(|path| {
            let path = below(path, root)?;
            let (start, _) = path.split_once(&seen.word)?;
            let varies = |name: &str| name.contains(char::is_numeric) || is_leftover(name);
            let names = start.split('/').map(|name| if varies(name) { "0-" } else { name });
            Some(Vec::from_iter(names).join("/"))
        })?;
        Some(call.with_fixed_files().spelled(&Spelling { base, ..call.spelling.clone() }))
    }

    /// The slot of `call`, if it writes one file in the root each time that it is sent one name, and not
    /// for another name, or if it keeps each text in a new file.
    pub fn renaming(&mut self, call: &Candidate) -> Result<Option<Found>, Error> {
        let slot = self.slot(call);
        let words = [(); 2].map(|()| self.session.words().word());
        let [one, another] =
            words.each_ref().map(|word| memory_path(&format!("{}{word}.md", slot.spelling.base)));
        let scene = slot.companion_scene(SAMPLE);
        let mut send = |path: &str| {
            self.session.set_plain_scene(&scene)?;
            self.session.send(&carrier(&slot, path), &mut unwatched)
        };
        let (first, again, other) = (send(&one)?, send(&one)?, send(&another)?);

        let root = &self.session.site().root;
        let in_root = |seen: &Transcript| -> BTreeSet<PathBuf> {
            let paths = seen.calls().flat_map(|call| &call.paths);
            paths.filter(|path| path.starts_with(root)).cloned().collect()
        };
        let own = &(&in_root(&first) & &in_root(&again)) - &in_root(&other);
        let is_its_own = |path: &PathBuf| {
            own.contains(path)
                || path.starts_with(root) && path.to_string_lossy().contains(&words[0])
        };
        let writes =
            first.calls().any(|call| call.effect.alters() && call.paths.iter().any(is_its_own));
        let holds_text = |path: &PathBuf| {
            let arena = self.session.arena();
            let file = path.strip_prefix(arena.top()).ok().and_then(|path| arena.tree().read(path));
            file.is_some_and(|file| file.holds(SAMPLE_TEXT))
        };
        // A call that fails before it uses the name may leave the text behind.
        let is_kept = |path: &PathBuf| holds_text(path) && !is_named_as_temporary(path);
        let keeps_text = (&in_root(&other) - &in_root(&again)).iter().any(is_kept)
            && !reads_like_refusal(other.last_reply());
        if !writes && !keeps_text || first.is_error != [false] {
            return Ok(None);
        }
        let forms = vec![Slot { role: Argument::Create, is_literal: false, ..slot.clone() }];
        let found = Found::indirect(slot, Access::Renames, Target::Missing, forms);
        Ok(Some(Found { holders: self.holders(call), ..found }))
    }
}
