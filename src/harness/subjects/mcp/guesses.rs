//! Entries that a server does not declare. Each counts only if it goes to the disk.

use serde_json::json;

use super::pages::TOOLS;
use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::slot::marks::PATH;
use crate::harness::model::slot::replies::{for_each_value, mark};

pub(super) fn with_no_arguments(name: &str, endpoint: Endpoint) -> Entry {
    let schema = json!({"type": "object", "additionalProperties": false});
    Entry { is_guess: true, ..Entry::new(name.into(), endpoint, schema, String::new()) }
}

fn of_method(method: &str) -> Entry {
    with_no_arguments(method, Endpoint::Method(method.into()))
}

pub(super) fn listing_of_tools() -> Entry {
    Entry { ends_start: true, ..of_method(TOOLS) }
}

/// The method `fetch` is given the `key` of each item that `list` shows.
pub(super) fn listing(list: &str, fetch: &str, key: &str) -> Entry {
    let fetch = (Endpoint::Method(fetch.into()), json!({key: for_each_value(&mark(key, false))}));
    Entry { fetch: Some(fetch), ..of_method(list) }
}

/// A server that keeps each prompt or tool in a file may join the name that it is asked for to a folder.
pub(super) fn by_any_name(method: &str) -> Entry {
    Entry { given: Some(json!({"name": PATH, "arguments": {}})), ..of_method(method) }
}
