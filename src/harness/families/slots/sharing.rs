//! Most probes look for a name that is rewritten. Slots that were seen to rewrite none share those.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::harness::families::Family;
use crate::harness::model::probe::Probe;
use crate::harness::model::slot::{Share, Slot};
use crate::lab::payload::words::Words;

/// The families of disguises and of odd names.
const SHARED: [&str; 7] =
    ["backslash", "percent", "unicode", "control", "windows", "keys", "ordinary"];
/// A slot's further spellings share the other families too. Of these, each keeps a large part, since a check
/// may be missing in one form alone.
const PLAIN_ESCAPES: [&str; 3] = ["dot-dot", "absolute", "prefix"];
const MOST_PARTS_OF_PLAIN_ESCAPES: usize = 3;

/// Those of `slots` that `probe` is to go through.
pub(crate) fn takers<'s>(
    family: &Family,
    probe: &Probe,
    slots: &'s [Slot],
) -> impl Iterator<Item = &'s Slot> {
    let paths = || probe.commands().map(|command| command.path_in(probe.argument.role));
    // A plain climb needs no rewriting.
    let is_disguise = SHARED.contains(&family.name)
        && !paths().any(|path| path.split('/').any(|name| name == ".."));
    let most_parts =
        if PLAIN_ESCAPES.contains(&family.name) { MOST_PARTS_OF_PLAIN_ESCAPES } else { usize::MAX };
    // One spelling falls to the same part in each role, so that some slot of that part takes it.
    let mut hasher = DefaultHasher::new();
    let spelling =
        |path: &str| Words::runs_in(path).fold(path.to_owned(), |rest, run| rest.replace(run, ""));
    paths().map(spelling).max_by_key(String::len).hash(&mut hasher);
    let number = hasher.finish() as usize;
    let is_own = move |Share { part, parts }| {
        let parts = most_parts.min(parts);
        number % parts == part % parts
    };
    let is_shared = move |slot: &Slot| is_disguise || slot.is_further && !slot.has_own_code;
    slots.iter().filter(move |slot| !is_shared(slot) || slot.share.is_none_or(is_own))
}
