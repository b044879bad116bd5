//! Ways out of dead ends, where a model cannot see what is wrong. A hint is only ever shown.

use super::span::Span;
use super::{lines, listing, lookalike, wording};
use crate::path::{MemoryPath, Rules};
use crate::store::{Access, Store, Transaction, is_reserved};

pub(super) fn for_missing(store: &dyn Store, path: MemoryPath<'_>) -> Option<String> {
    let mut transaction = store.begin(Access::Read).ok()?;
    let mut stored = MemoryPath::ROOT.to_string();
    for name in path.names() {
        let parent = MemoryPath::parse_with(&stored, Rules::Unix).ok()?;
        stored = stored_child(&mut *transaction, parent, name)?;
    }
    (stored != path.as_str()).then(|| wording::lookalike_path(path, &stored))
}

/// The path of the entry that is called `name`, or else of one that looks as if it were.
fn stored_child(
    transaction: &mut dyn Transaction,
    parent: MemoryPath<'_>,
    name: &str,
) -> Option<String> {
    let exact = format!("{parent}/{name}");
    if transaction.metadata(MemoryPath::parse_with(&exact, Rules::Unix).ok()?).is_ok() {
        return Some(exact);
    }
    let (folded, mut buffer) = (lookalike::fold(name), String::new());
    let looks_alike =
        |other: &str| !(name.is_ascii() && other.is_ascii()) && lookalike::fold(other) == folded;
    let entries = transaction.list(parent).ok()?;
    let mut usable = entries.iter().filter(|entry| !is_reserved(entry.name()));
    let entry = usable.find(|entry| str::from_utf8(entry.name()).is_ok_and(looks_alike))?;
    listing::path_of(parent, entry, &mut buffer).map(|path| path.to_string())
}

pub(super) fn for_no_match(text: &str, old: &str) -> Option<String> {
    if text.is_ascii() && old.is_ascii() {
        return None;
    }
    let found = lookalike::find(text, old)?;
    let line = 1 + text[..found.start].matches('\n').count();
    Some(wording::lookalike_text(old, &text[found], line))
}

/// `text` is the whole file, in which the lines `written` are new.
pub(super) fn for_written(text: &str, path: MemoryPath<'_>, written: Span) -> Option<String> {
    lines::first_too_long(text, path, written).map(wording::line_too_long)
}
