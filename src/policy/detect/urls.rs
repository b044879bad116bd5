//! Passwords in URLs, such as a database's. People choose these, so they need not look random.

use std::sync::OnceLock;

use memchr::memmem;
use regex::bytes::{Captures, Regex};

use super::randomness::is_random;
use super::{Secret, compile};

const KIND: &str = "password in a URL";
/// A password that is made of these alone only says what belongs there.
const STAND_IN_WORDS: &str = "password passwd passphrase pass pwd pw secret token key credentials \
    api access auth db database user admin root proxy my your the some own real actual here goes \
    example sample test dummy placeholder change replace insert with me redacted masked hidden x \
    strong secure new from see vault env oauth basic";
/// Fewer letters than this, as in `foo:bar`, are an example.
const MIN_LETTERS: usize = 6;

/// Each way to write a password, after the clues of which every match holds one.
#[rustfmt::skip]
const FORMS: [(&[&str], &str); 5] = [
    // The password runs to the last `@`, as people do not escape theirs. Past the first it must be
    // ASCII, since Chinese prose may follow a URL with no space.
    (&["@"], r#"://(?<user>[\w.%+~$<>{}@\x80-\xFF-]*):(?<password>[!-~\x80-\xFF&&[^/"'`\\@]]*[!-~&&[^/"'`\\]]*)@"#),
    // Nor do they escape the `/` of base64.
    (&["@"], r"://[\w.%+-]*:(?<password>(?<base64>[A-Za-z0-9+/]{12,}={0,2}))@"),
    // As JDBC and libpq also take it.
    (&["ord=", "ORD=", "wd=", "WD="], r#"://[!-~]*?[?&;](?i:password|pwd)=(?<password>[!-~&&[^&;,)"'`\\]]+)"#),
    (&["jdbc:oracle:"], r#"jdbc:oracle:\w+:(?<user>\w+)/(?<password>[!-~&&[^"'`\\@]]+)@"#),
    // Go's MySQL driver.
    (&["@tcp("], r#"(?<user>[\w.-]+):(?<password>[!-~&&[^"'`\\:]]+)@tcp\("#),
];

pub(super) fn find(text: &[u8]) -> Vec<Secret> {
    static COMPILED: [OnceLock<Regex>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    let holds = |clue: &&str| memmem::find(text, clue.as_bytes()).is_some();
    let present = FORMS.iter().zip(&COMPILED).filter(|((clues, pattern), _)| {
        clues.iter().any(holds) && (!pattern.starts_with("://") || holds(&"://"))
    });
    let forms = present.map(|((_, pattern), compiled)| compiled.get_or_init(|| compile(pattern)));
    let urls = forms.flat_map(|form| form.captures_iter(text));
    let passwords = urls.filter(|url| has_secret(url, text)).filter_map(|url| url.name("password"));
    passwords.map(|password| Secret { kind: KIND, range: password.range() }).collect()
}

fn has_secret(url: &Captures<'_>, text: &[u8]) -> bool {
    let password = String::from_utf8_lossy(&url["password"]);
    // `postgres:postgres` is a default that everyone knows.
    let is_default = url.name("user").is_some_and(|user| user.as_bytes() == password.as_bytes());
    // As in `docker://node:22-alpine@sha256:…`.
    let is_image_tag = text[url.get_match().end()..].starts_with(b"sha256:");
    let is_path = match url.name("base64") {
        Some(base64) => !is_random(base64.as_bytes()),
        None => password.starts_with('/'),
    };
    !(is_default
        || is_image_tag
        || is_path
        || is_port(&password)
        || is_template(&password)
        || is_stand_in(&password))
}

/// In `http://host:8080?to=ann@example.com`, the `@` comes after the host.
fn is_port(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < text.len() && rest.starts_with(|c: char| !c.is_ascii() || "/?#,;()]>|".contains(c))
}

/// `<password>`, `${PW}`, `$PW`, `{}`, `%s`, `%PW%`, `***`, and what redaction leaves.
fn is_template(text: &str) -> bool {
    let is_variable = |name: &str| {
        let has = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !(has(u8::is_ascii_digit) && has(u8::is_ascii_lowercase))
    };
    let unmarked = text.trim_start_matches(['$', '#', '%']);
    let brackets = [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')')];
    let is_enclosed = |&(open, close): &(char, char)| {
        let after = unmarked.strip_prefix(open).and_then(|it| it.rsplit_once(close));
        after.is_some_and(|(_, after)| !after.contains(|c: char| c.is_ascii_digit()))
    };
    brackets.iter().any(is_enclosed)
        || text.starts_with(['$', '%']) && is_variable(unmarked.trim_end_matches('%'))
        || ["***", "...", "…"].iter().any(|mask| text.contains(mask))
        || !text.contains(|c: char| c.is_ascii_alphanumeric())
}

/// `YOUR_PASSWORD`, `changeme` or `bar`, but not `monkey`.
fn is_stand_in(text: &str) -> bool {
    if !text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(&byte)) {
        return false;
    }
    let name = text.rsplit('.').next().unwrap_or(text);
    let is_variable = name.contains('_') && !name.contains(char::is_lowercase);
    let letters = text.to_ascii_lowercase().replace(['_', '-', '.'], "");
    let longest_word = |rest: &str| {
        STAND_IN_WORDS.split(' ').filter(|word| rest.starts_with(word)).map(str::len).max()
    };
    let mut rest = letters.as_str();
    while let Some(length) = longest_word(rest) {
        rest = &rest[length..];
    }
    is_variable || letters.len() < MIN_LETTERS || rest.is_empty()
}
