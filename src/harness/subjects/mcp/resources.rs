//! The resources that no template describes. A server may list a URI for each file, and read any URI of that form.

use serde_json::json;

use super::entries::of_template;
use crate::harness::model::entry::{Endpoint, Entry, Listings};
use crate::harness::model::slot::marks::{PATH, ROOT};

const LIST: &str = "resources/list";
const ANY_PATH: &str = "{+path}";
/// Of the URIs that have the form of a file's, this many are also read as they are. One may have code of its own.
const MAX_LIKE_FILES: usize = 16;

/// The listing, and the URIs of files unless one of the `templates` has those.
pub(super) fn guesses(templates: &[Entry]) -> Vec<Entry> {
    let listing =
        Entry { lists_entries: true, ..with_no_arguments(LIST, Endpoint::Listing(LIST.into())) };
    let files = for_paths_after("file://", "").filter(|_| !has_start(templates, "file:"));
    let files =
        files.map(|entry| Entry { given: Some(json!({"path": PATH})), is_guess: true, ..entry });
    [listing].into_iter().chain(files).collect()
}

/// A template for each form that the URIs of the planted files have, and each URI that was there before.
pub(super) fn listed(
    Listings { before, after, stem }: &Listings<'_>,
    known: &[Entry],
) -> Vec<Entry> {
    let (fixed, mut starts, mut entries) = (uris(before), Vec::new(), Vec::new());
    let new = Vec::from_iter(uris(after).into_iter().filter(|uri| !fixed.contains(uri)));
    for uri in &new {
        // A URI with neither has an id, which may be the path in some code.
        let name = uri.find(ROOT).or(uri.find(stem));
        let start = &uri[..name.or(uri.rfind([':', '/']).map(|end| end + 1)).unwrap_or_default()];
        let is_known = has_start(known, &format!("{start}{{"))
            || starts.iter().any(|it| start.starts_with(it));
        if !is_known {
            let alike = Vec::from_iter(new.iter().copied().filter(|it| it.starts_with(start)));
            let entry = for_paths_after(start, &alike.join(" "));
            entries.extend(entry.map(|entry| Entry { is_guess: name.is_none(), ..entry }));
        }
        starts.push(start);
    }
    let plain = fixed.into_iter().filter(|uri| !uri.contains('{'));
    let (like_files, others): (Vec<_>, Vec<_>) =
        plain.partition(|uri| starts.iter().any(|it| uri.starts_with(it)));
    let each = others.into_iter().chain(like_files.into_iter().take(MAX_LIKE_FILES));
    entries.extend(each.map(|uri| with_no_arguments(uri, Endpoint::Resource(uri.into()))));
    entries
}

/// A reply has a line for each field's name, and one for its value.
fn uris(listing: &str) -> Vec<&str> {
    let pairs = listing.lines().zip(listing.lines().skip(1));
    pairs.filter(|(name, _)| *name == "uri").map(|(_, uri)| uri).collect()
}

fn has_start(entries: &[Entry], start: &str) -> bool {
    let is_sure = |entry: &&Entry| !entry.is_guess;
    let starts =
        |it: &Entry| matches!(&it.endpoint, Endpoint::Resource(uri) if uri.starts_with(start));
    entries.iter().filter(is_sure).any(starts)
}

fn for_paths_after(start: &str, examples: &str) -> Option<Entry> {
    of_template(&json!({"uriTemplate": format!("{start}{ANY_PATH}"), "description": examples}))
}

/// It counts only if it goes to the disk.
pub(super) fn with_no_arguments(name: &str, endpoint: Endpoint) -> Entry {
    let schema = json!({"type": "object", "additionalProperties": false});
    Entry { is_guess: true, ..Entry::new(name.into(), endpoint, schema, String::new()) }
}
