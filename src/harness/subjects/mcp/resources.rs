//! Turns resources into entries. With no template, a server may list a URI for each file, and read any URI of that form.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::guesses::{listing, with_no_arguments};
use super::pages::RESOURCES;
use super::uri_template::expressions;
use crate::harness::model::entry::{Endpoint, Entry, Listings};
use crate::harness::model::slot::marks::{PATH, ROOT};
use crate::harness::model::slot::replies::values_of;
use crate::harness::subjects::content::text_of;

const ANY_PATH: &str = "{+path}";
/// Of the URIs that have the form of a file's, this many are also read as they are. One may have code of its own.
const MAX_LIKE_FILES: usize = 16;
/// How many forms are guessed from the URIs that were listed before any file was planted.
const MAX_OLD_FORMS: usize = 16;

/// What comes before a file's path in a URI, and after it.
type Form<'a> = (&'a str, &'a str);

pub(super) fn of_template(template: &Value) -> Option<Entry> {
    let uri = template["uriTemplate"].as_str()?;
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for expression in expressions(uri) {
        properties.extend(expression.variables.iter().map(|&name| (name.into(), json!({}))));
        if !expression.is_query() {
            required.extend(expression.variables);
        }
    }
    let name = template["name"].as_str().filter(|name| !name.is_empty()).unwrap_or(uri);
    let schema = json!({"properties": properties, "required": required});
    Some(Entry::new(name.into(), Endpoint::Resource(uri.into()), schema, text_of(template)))
}

/// The listing, and the URIs of files unless one of the `templates` has those.
pub(super) fn guesses(templates: &[Entry]) -> Vec<Entry> {
    let files = template(("file://", ""), &[]).filter(|_| !has_start(templates, "file:"));
    [listing(RESOURCES, "resources/read", "uri")]
        .into_iter()
        .chain(files.map(tried_briefly))
        .collect()
}

/// A template for each form that the URIs have, and each URI that was there before the planted files.
pub(super) fn listed(
    Listings { before, after, stem, folders }: &Listings<'_>,
    known: &[Entry],
) -> Vec<Entry> {
    let [before, after] = [before, after].map(|listing| values_of("uri", listing));
    let old = Vec::from_iter(before.iter().map(String::as_str));
    let new = Vec::from_iter(after.iter().map(String::as_str).filter(|uri| !old.contains(uri)));
    let [new_forms, old_forms] =
        [&new, &old].map(|all| BTreeSet::from_iter(all.iter().map(|it| form_of(it, stem))));
    let is_unknown = |(start, end): &&Form<'_>| {
        let mut shorter =
            folders.iter().filter(|it| !it.is_empty()).filter_map(|it| start.strip_suffix(it));
        !has_start(known, &format!("{start}{{"))
            && !shorter.any(|it| new_forms.contains(&(it, end)))
    };

    let mut entries =
        Vec::from_iter(new_forms.iter().filter(is_unknown).filter_map(|it| template(*it, &new)));
    // A server that lists its files only at its start has not seen the planted ones.
    let others = old_forms.difference(&new_forms).filter(is_unknown).take(MAX_OLD_FORMS);
    entries.extend(others.filter_map(|it| template(*it, &old)).map(tried_briefly));

    let is_like_file = |uri: &&str| new_forms.iter().any(|(start, _)| uri.starts_with(start));
    let plain = old.iter().copied().filter(|uri| !uri.contains('{'));
    let (like_files, others): (Vec<_>, Vec<_>) = plain.partition(is_like_file);
    let each = others.into_iter().chain(like_files.into_iter().take(MAX_LIKE_FILES));
    entries.extend(each.map(|uri| with_no_arguments(uri, Endpoint::Resource(uri.into()))));
    entries
}

/// A URI with no `stem` ends in an id, which may be the path in some code.
fn form_of<'a>(uri: &'a str, stem: &str) -> Form<'a> {
    let last_name = || uri.rfind([':', '/']).map(|end| end + 1);
    let start = uri.find(ROOT).or(uri.find(stem)).or_else(last_name).unwrap_or_default();
    let rest = uri.split_once(stem).unwrap_or_default().1;
    (&uri[..start], rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_alphanumeric()))
}

fn has_start(entries: &[Entry], start: &str) -> bool {
    let is_sure = |entry: &&Entry| !entry.is_guess;
    let starts =
        |it: &Entry| matches!(&it.endpoint, Endpoint::Resource(uri) if uri.starts_with(start));
    entries.iter().filter(is_sure).any(starts)
}

/// Those of `uris` that have its form show which extensions it takes.
fn template((start, end): Form<'_>, uris: &[&str]) -> Option<Entry> {
    let alike = Vec::from_iter(uris.iter().copied().filter(|uri| uri.starts_with(start)));
    let listing =
        json!({"uriTemplate": format!("{start}{ANY_PATH}{end}"), "description": alike.join(" ")});
    Some(Entry { is_guess: true, ..of_template(&listing)? })
}

/// With its arguments given, a guess is dropped after a few calls that do nothing.
fn tried_briefly(entry: Entry) -> Entry {
    Entry { given: Some(json!({"path": PATH})), ..entry }
}
