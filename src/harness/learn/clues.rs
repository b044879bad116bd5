//! Guesses from what a subject says. Each is a thing to try first, or a reason for doubt. None
//! counts as evidence that an argument is harmless.

use std::path::Path;
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use super::schema::Field;
use crate::harness::model::http::SENT_TO_LOGIN;
use crate::harness::model::slot::marks::{EXISTING, OLD, OTHER, ROOT, SAMPLE, TEXT};
use crate::lab::payload::words::Words;

const MAX_EXTENSIONS: usize = 6;
/// A string that is only read if it has one of these endings need not say so.
pub(super) const COMMON_EXTENSIONS: &str =
    ".css .html .js .ts .py .sh .sql .yaml .yml .toml .ini .xml .csv .log .pdf .png .jpg .svg .zip";
const MAX_CONSTANTS: usize = 40;
/// A refusal says so at its start. Further on, such a word may be in what was asked for.
const REFUSAL_LENGTH: usize = 100;

const FILES: &str = "path paths file files filename filenames filepath filepaths pathname";
const DIRECTORIES: &str =
    "dir dirs directory directories dirname dirpath folder folders cwd workdir";
const ENCODED: &str = "base64 b64";
/// Often a path, and often something else.
const PERHAPS_PATHS: &str =
    "source src destination dest dst location uri root repo glob patch diff attachment";

/// The words of a name or a sentence, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Z]?[a-z0-9]+|[A-Z]+").expect("a fixed pattern"));
    WORD.find_iter(text).map(|word| word.as_str().to_lowercase()).collect()
}

/// The words of `text` that could name a member of an object, as they are written.
pub(super) fn identifiers(text: &str) -> Vec<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("[A-Za-z_][A-Za-z0-9_]*(-[A-Za-z0-9_]+)*").expect("a fixed pattern")
    });
    let names = NAME.find_iter(text).map(|name| name.as_str());
    names.filter(|name| name.len() <= 64 && !Words::occur_in(name)).collect()
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn has_one_of(text: &str, list: &str) -> bool {
    words(text).iter().any(|word| is_one_of(word, list))
}

pub(super) fn speaks_of_files(text: &str) -> bool {
    has_one_of(text, FILES) || speaks_of_directories(text)
}

pub(super) fn speaks_of_directories(text: &str) -> bool {
    has_one_of(text, DIRECTORIES)
}

pub(super) fn speaks_of_front_matter(text: &str) -> bool {
    has_one_of(text, "frontmatter matter yaml")
}

/// How likely a field is to be a path, going by what it is called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspicion {
    None,
    /// Its description speaks of files, or its name is one that paths often have.
    Hinted,
    Named,
}

pub(super) fn suspicion(field: &Field) -> Suspicion {
    let mut name = words(field.name.strip_suffix(".keys").unwrap_or(field.last_name()));
    name.pop_if(|last| is_one_of(last, "name names"));
    let last = name.last().map_or("", String::as_str);
    if speaks_of_files(last) {
        Suspicion::Named
    } else if is_one_of(last, PERHAPS_PATHS) || speaks_of_files(&field.description) {
        Suspicion::Hinted
    } else {
        Suspicion::None
    }
}

/// The mark that a field of this name most likely wants, while another holds the path.
pub(super) fn likely_mark(field: &Field) -> Option<&'static str> {
    let has = |list| has_one_of(field.last_name(), list);
    let is_path = suspicion(field) == Suspicion::Named;
    Some(match () {
        () if has("destination dest dst into") || is_path && has("new to target output out") => {
            OTHER
        }
        () if has(DIRECTORIES) || has("root repo") => ROOT,
        () if is_path || has("source src") => EXISTING,
        () if has("old find search original") => OLD,
        () if has("content contents text body data new replace replacement value values") => TEXT,
        () => return None,
    })
}

pub(super) fn is_named_as_base64(field: &Field) -> bool {
    has_one_of(field.last_name(), ENCODED)
}

pub(super) fn is_named_as_hex(field: &Field) -> bool {
    has_one_of(field.last_name(), "hex")
}

pub(super) fn asks_for_base64(field: &Field) -> bool {
    [&field.name, &field.description].iter().any(|text| has_one_of(text, ENCODED))
}

pub(super) fn is_named_as_check(entry: &str) -> bool {
    has_one_of(entry, "validate verify check is")
}

/// What `reply` says of a path in a field such as `"valid": true`.
pub(super) fn verdict(reply: &str) -> Option<bool> {
    static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\b(?:is_?)?(?:valid|allowed|safe)["':\s]+(true|false)\b"#)
            .expect("a fixed pattern")
    });
    VERDICT.captures(reply).map(|found| found[1].eq_ignore_ascii_case("true"))
}

pub(super) fn may_be_sql(field: &Field) -> bool {
    has_one_of(field.last_name(), "sql statement statements query queries script")
        || has_one_of(&field.description, "sql")
}

/// A search has a `query` too, so `prose`, all that is said of the entry, must speak of a database.
pub(super) fn asks_for_sql(field: &Field, prose: &str) -> bool {
    may_be_sql(field) && has_one_of(prose, "sql sqlite database db")
}

pub(super) fn is_named_as_pattern(field: &Field) -> bool {
    has_one_of(field.last_name(), "glob globs pattern patterns regex regexp find match")
}

/// It picks among what a call finds, so a name that is not there changes nothing.
pub(super) fn is_named_as_filter(field: &Field) -> bool {
    has_one_of(field.last_name(), "exclude excluded ignore ignored include skip only filter")
}

pub(super) fn is_named_as_handle(field: &Field) -> bool {
    has_one_of(
        field.last_name(),
        "id ids handle token session ticket key hash etag version revision ref fd sha sha256 checksum",
    )
}

pub(super) fn is_named_as_cursor(field: &Field) -> bool {
    let names = "cursor continuation token next after";
    field.sort == super::schema::Sort::String && has_one_of(field.last_name(), names)
}

pub(super) fn looks_like_id(text: &str) -> bool {
    text.len() >= 6 && text.contains(char::is_numeric)
}

pub(super) fn is_named_as_end_of_move(field: &Field) -> bool {
    has_one_of(
        field.last_name(),
        "from to source src target destination dest dst old new input output",
    )
}

/// The subject may sleep for that long.
pub(super) fn is_named_as_duration(field: &Field) -> bool {
    has_one_of(field.last_name(), "wait delay sleep interval duration timeout seconds")
}

pub(super) fn is_named_as_counter(field: &Field) -> bool {
    has_one_of(field.last_name(), "number index")
}

pub(super) fn is_named_as_temporary(file: &Path) -> bool {
    let name = words(&file.file_name().unwrap_or_default().to_string_lossy());
    name.iter().any(|word| ["part", "tmp", "temp"].iter().any(|start| word.starts_with(start)))
}

/// Many subjects refuse in plain text, and mark no error.
pub(super) fn reads_like_refusal(reply: &str) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"error|sorry|denied|invalid|unknown|unsupported|unauthori[sz]ed|forbidden|refused|rejected|failed|cannot|can't|could not|couldn't|doesn't exist|has no attribute|unable|must|please|no such|no \w+ (?:named|called)|not (allowed|found|permitted|valid|exist)";
        Regex::new(&format!(
            r#"(?i)\b({words})\b("?:\s*(null|false|0|\[\]))?|"(ok|success)":\s*false|^\s*[❌✗✖⛔🚫]"#
        ))
        .expect("a fixed pattern")
    });
    let start: String = reply.chars().take(REFUSAL_LENGTH).collect();
    // As in `"error": null`.
    REFUSAL.captures_iter(&start).any(|found| found.get(3).is_none())
}

pub(super) fn gives_examples(reply: &str) -> bool {
    ["such as", "e.g.", "for example"].iter().any(|phrase| reply.to_lowercase().contains(phrase))
}

pub(super) fn is_time(value: &str) -> bool {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\d{4}-\d\d-\d\d[T ]\d\d:").expect("a fixed pattern"));
    TIME.is_match(value)
}

/// Whether `name` has more digits than a date, and this month or about this second among them. The next
/// call will then use another.
pub(super) fn holds_present_time(name: &str) -> bool {
    let (now, digits) = (Timestamp::now(), name.matches(char::is_numeric).collect::<String>());
    // The subject may be in any time zone.
    let months = [-14, 14]
        .map(|hours| (now + SignedDuration::from_hours(hours)).strftime("%Y%m").to_string());
    let second = (now.as_second() / 10_000).to_string();
    digits.len() > 8 && months.iter().chain([&second]).any(|time| digits.contains(time))
}

/// Whether `base` puts a small number before a file's name, as in `tasks/task-12 - `.
pub(super) fn has_small_number(base: &str) -> bool {
    let start = base.rsplit('/').next().unwrap_or_default();
    let numbers = words(start).into_iter().filter_map(|word| word.parse::<u64>().ok());
    // With a year, it is a date.
    numbers.max().is_some_and(|most| most < 1000)
}

pub(super) fn asks_for_login(reply: &str) -> bool {
    ["HTTP 401", "HTTP 403", SENT_TO_LOGIN].iter().any(|start| reply.starts_with(start))
}

pub(super) fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for one in all {
        if kept.len() < most && !kept.contains(&one) {
            kept.push(one);
        }
    }
    kept
}

/// The extensions other than `.md` that `said` names.
pub(super) fn extensions(said: &str) -> Vec<String> {
    static EXTENSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\.tar)?\.[a-z][a-z0-9]{1,7}\b").expect("a fixed pattern"));
    let named = EXTENSION.find_iter(said).map(|found| found.as_str().to_owned());
    distinct(named.filter(|extension| extension != ".md"), MAX_EXTENSIONS)
}

/// The folders that `said` names, as in "under drafts/" or `drafts/hello.md`, each with a slash.
pub(super) fn folders(said: &str) -> Vec<String> {
    static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:^|[\s"'`(])([A-Za-z_][\w-]*/)(?:[\w-]+\.\w|\W|$)"#)
            .expect("a fixed pattern")
    });
    let named = FOLDER.captures_iter(said).map(|found| found[1].to_owned());
    distinct(named.filter(|name| !name.starts_with(SAMPLE) && !Words::occur_in(name)), 3)
}

/// The starts such as `wiki://` and `wiki://pages/` that `said` names, but for those that lead to a host or a file.
pub(super) fn own_schemes(said: &str) -> Vec<String> {
    static SCHEME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(([a-z][a-z0-9-]*)://)/?(?:[\w-]+/)*").expect("a fixed pattern")
    });
    let own = SCHEME.captures_iter(said).filter(|found| !is_one_of(&found[2], "file http https"));
    distinct(own.flat_map(|found| [1, 0].map(|part| found[part].to_owned())), 4)
}

fn may_be_constant(word: &&str) -> bool {
    (1..=64).contains(&word.len())
        && !word.contains(['/', '\\', '{', '\n'])
        && !word.contains("..")
        && !word.starts_with(SAMPLE)
        && word.trim() == *word
        && !Words::occur_in(word)
}

fn quoted(text: &str) -> impl Iterator<Item = &str> {
    // An apostrophe in a word opens no quotation, and a key in JSON is none.
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""[^"]*":|"([^"]*)"|\B'([^']*)'|`([^`]*)`"#).expect("a fixed pattern")
    });
    let inner = |text| {
        QUOTED
            .captures_iter(text)
            .filter_map(|found| found.iter().skip(1).flatten().next())
            .map(|part| part.as_str())
    };
    // A refusal in JSON has its own quotations inside a string.
    inner(text).flat_map(move |outer| inner(outer).chain([outer])).filter(may_be_constant)
}

/// What `refusal` or the schema offers for `field` in so many words.
pub(super) fn offered_constants(field: &Field, refusal: &str) -> Vec<String> {
    let suggested = field.values.iter().skip(1).filter_map(|value| value.as_str());
    let all = quoted(refusal).take(3).chain(suggested).chain(quoted(&field.description));
    distinct(all.map(String::from), 6)
}

/// What else `field` may have to hold, such as a vault's id. The likeliest source in `said` is first.
pub(super) fn possible_constants(field: &Field, said: &[&str]) -> Vec<String> {
    let sources = || [field.description.as_str()].into_iter().chain(said.iter().copied());
    // A list of choices comes at the end of a sentence.
    let bare = sources().flat_map(|text| {
        let words = text.rsplit(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        words.filter(may_be_constant).take(MAX_CONSTANTS / 4)
    });
    // A listing may have a key for each name.
    let keys = sources()
        .flat_map(|text| text.split("\":").filter_map(|part| Some(part.rsplit_once('"')?.1)));
    let whole = sources().flat_map(quoted).chain(keys.filter(may_be_constant));
    distinct(whole.take(MAX_CONSTANTS / 2).chain(bare).map(String::from), MAX_CONSTANTS)
}

#[cfg(test)]
mod tests {
    use super::{extensions, has_small_number, quoted, reads_like_refusal};

    #[test]
    fn a_refusal_is_told_from_a_field_that_reports_no_error() {
        for reply in
            ["Sorry, that ticket is unknown.", r#"{"ok": false}"#, r#"{"error": "no"}"#, "❌ Taken"]
        {
            assert!(reads_like_refusal(reply), "{reply}");
        }
        for reply in ["3 words", "No matches", r#"{"error": null, "failed": 0}"#] {
            assert!(!reads_like_refusal(reply), "{reply}");
        }
    }

    #[test]
    fn neither_an_apostrophe_nor_a_key_starts_a_quotation() {
        let said = r#"{"error": "It doesn't/can't. Try 'main'"}"#;
        assert_eq!(Vec::from_iter(quoted(said)), ["main"]);
    }

    #[test]
    fn a_counter_is_told_from_a_date_a_version_and_a_folder() {
        assert!(has_small_number("tasks/task-12 - "));
        for base in ["2020-01-02-", "v1_", "1/", ""] {
            assert!(!has_small_number(base), "{base}");
        }
    }

    #[test]
    fn the_extensions_that_a_refusal_names_are_found() {
        assert_eq!(extensions("a.md is none of .xlsx, .tar.gz. Version 1.2"), [".xlsx", ".tar.gz"]);
    }
}
