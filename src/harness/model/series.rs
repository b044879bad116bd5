//! Files that a subject names by a counter, a date or an id.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// What `path` has in common with the others of its series, such as `tasks/T-*.json`, if it is in one.
pub(crate) fn series_of(path: &Path) -> Option<PathBuf> {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"[0-9]+\b|[0-9a-f]{6,}\b|[0-9]+_|[0-9]{2}";
        Regex::new(&format!(r"^(.*?)(?:\b|_)(?:{number}).*?(\.[A-Za-z]\w*)?$"))
            .expect("a fixed pattern")
    });
    let name = path.file_name()?.to_str().filter(|name| name.contains(char::is_numeric))?;
    NUMBERED.is_match(name).then(|| path.with_file_name(&*NUMBERED.replace(name, "$1*$2")))
}

#[cfg(test)]
mod tests {
    use super::series_of;

    #[test]
    fn a_counter_a_date_and_an_id_make_a_series_and_a_digit_in_a_word_does_not() {
        for (name, series) in [
            ("tasks/7.json", Some("tasks/*.json")),
            ("T-001.json", Some("T-*.json")),
            ("0002_add_users.sql", Some("*.sql")),
            ("2026-01-02.md", Some("*.md")),
            ("bin/c8a100a586", Some("bin/*")),
            ("2026/s3.json", None),
            ("db.sqlite3", None),
        ] {
            assert_eq!(series_of(name.as_ref()), series.map(Into::into), "{name}");
        }
    }
}
