//! Reads JSON from JavaScript and Python, whose strings may hold half an emoji.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde::de::DeserializeOwned;

/// An escaped backslash and a whole pair are matched too, so that neither is taken for a half.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")
        .expect("the pattern is valid")
});

/// A lone surrogate reads as U+FFFD, which is also how JavaScript writes one to a file.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_slice(&ESCAPE.replace_all(json, mend)))
}
