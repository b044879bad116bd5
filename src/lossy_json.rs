//! Reads JSON from JavaScript and Python, whose strings may hold half an emoji.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde::de::DeserializeOwned;

/// An escaped backslash and a whole pair are matched too, so that neither is taken for a half.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let high = r"\\u[dD][89abAB][[:xdigit:]]{2}";
    let low = r"\\u[dD][c-fC-F][[:xdigit:]]{2}";
    Regex::new(&format!(r"\\\\|{high}{low}|({high}|{low})")).expect("the pattern is valid")
});

/// A lone surrogate reads as U+FFFD, which is also how JavaScript writes one to a file.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec();
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_slice(&ESCAPE.replace_all(json, mend)))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn only_a_lone_half_is_replaced() {
        let text: String = parse(br#""\uD83D \ude00 \ud83d\uDE00 \\ud83d""#).unwrap();
        assert_eq!(text, "\u{fffd} \u{fffd} \u{1f600} \\ud83d");
    }

    #[test]
    fn a_malformed_escape_is_still_an_error() {
        for json in [r#""C:\udder""#, r#""\ud8zz""#, r#""\UD800""#] {
            assert!(parse::<String>(json.as_bytes()).is_err(), "{json}");
        }
    }
}
