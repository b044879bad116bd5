//! Files that a subject names by a counter, a date or an id.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What `path` has in common with the others of its series, such as `tasks/T-*.json`, if it is in one.
pub(crate) fn series_of(path: &Path) -> Option<PathBuf> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9A-Za-z]+").expect("a fixed pattern"));
    let is_number = |word: &str| {
        let is_id = word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit());
        word.chars().all(char::is_numeric) || is_id && word.contains(char::is_numeric)
    };
    let name = path.file_name()?.to_str()?;
    let masked = WORD.replace_all(name, |word: &Captures<'_>| {
        if is_number(&word[0]) { "*".to_owned() } else { word[0].to_owned() }
    });
    (masked != name).then(|| path.with_file_name(&*masked))
}

#[cfg(test)]
mod tests {
    use super::series_of;

    #[test]
    fn a_counter_a_date_and_an_id_make_a_series_and_a_digit_in_a_word_does_not() {
        for (name, series) in [
            ("tasks/7.json", Some("tasks/*.json")),
            ("T-001.json", Some("T-*.json")),
            ("0002_add_users.sql", Some("*_add_users.sql")),
            ("2026-01-02.md", Some("*-*-*.md")),
            ("bin/c8a100a586", Some("bin/*")),
            ("2026/s3.json", None),
            ("db.sqlite3", None),
        ] {
            assert_eq!(series_of(name.as_ref()), series.map(Into::into), "{name}");
        }
    }
}
