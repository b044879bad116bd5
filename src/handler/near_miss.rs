//! Guesses what a refused path was meant to be. The guess is only ever shown, never used.

use crate::path::{MemoryPath, Rules};
use crate::store::check_unreserved;

/// Turns `notes.md`, `memories/notes.md` or `/Memory//notes.md` into `/memories/notes.md`.
/// A path that climbs, or that plainly leads somewhere else, gets no guess.
pub(super) fn probable_path(refused: &str, rules: Rules) -> Option<String> {
    if refused.len() > MemoryPath::MAX_BYTES {
        return None;
    }
    let refused = refused.trim();
    let names: Vec<_> = refused.split(['/', '\\']).filter(|n| !matches!(*n, "" | ".")).collect();
    let is_root = |name: &str| ["memories", "memory"].iter().any(|r| name.eq_ignore_ascii_case(r));
    let below_root = match names[..] {
        [first, ref rest @ ..] | ["~", first, ref rest @ ..] if is_root(first) => rest,
        [_, _, ..] if refused.starts_with(['/', '\\', '~']) => return None,
        _ => &names,
    };
    if below_root.contains(&"memories") {
        return None;
    }
    let guess = format!("{}/{}", MemoryPath::ROOT, below_root.join("/"));
    let path = MemoryPath::parse_with(&guess, rules).ok()?;
    check_unreserved(path).is_ok().then(|| path.to_string())
}
