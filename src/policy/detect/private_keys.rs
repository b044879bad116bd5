//! Private keys: PEM, OpenSSH, PGP and PuTTY, also quoted, indented or escaped for JSON.
//!
//! A header alone is prose. It becomes a key when base64 follows.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use super::{Secret, compile, is_placeholder};

pub(super) const KIND: &str = "private key";

/// Room for lines such as `DEK-Info:` and `Comment:` between a header and the body.
const MAX_GAP: usize = 400;
/// Base64 of this length is a line of a key even in the middle of a line of text.
const LONG_WORD: usize = 40;

/// How the base64 of a key starts, which gives away one whose header was left out.
const OPENINGS: [&str; 6] = [
    "b3BlbnNzaC1rZXktdjE",     // OpenSSH
    "IBAAKC",                  // RSA in PKCS #1, after `MII` and a length
    "IBADANBgkqhkiG9w0BAQEFA", // RSA in PKCS #8, likewise
    "MC4CAQAwBQYDK2V",         // Ed25519 and X25519 in PKCS #8
    "MIGHAgEAMBMG",            // P-256 in PKCS #8
    "MHcCAQEE",                // P-256 in SEC 1
];

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?:-{1,5} ?)?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{1,5}|Private-Lines: [0-9]+",
    )
});
/// A footer, or as group 1 the start of some other block.
static BLOCK_END: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?:-{1,5} ?)?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{1,5})?|Private-MAC: [0-9a-f]+",
        r"|(-{1,5} ?BEGIN )",
    ))
});

pub(super) fn find(text: &[u8]) -> Vec<Secret> {
    let holds = |clue: &&str| memmem::find(text, clue.as_bytes()).is_some();
    let mut keys = Vec::new();
    if ["PRIVATE KEY", "Private-Lines"].iter().any(holds) {
        keys.extend(with_header(text));
    }
    if OPENINGS.iter().any(holds) {
        keys.extend(without_header(text));
    }
    keys.into_iter().map(|range| Secret { kind: KIND, range }).collect()
}

fn with_header(text: &[u8]) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    let mut headers = HEADER.find_iter(text).peekable();
    while let Some(header) = headers.next() {
        let block = &text[header.end()..headers.peek().map_or(text.len(), |next| next.start())];
        let end = match BLOCK_END.captures(block).map(|end| (end.get_match(), end.get(1))) {
            Some((footer, None)) => bodies(&block[..footer.start()]).first().map(|_| footer.end()),
            Some((other, Some(_))) => end_without_footer(&block[..other.start()]),
            None => end_without_footer(block),
        };
        keys.extend(end.map(|end| header.start()..header.end() + end));
    }
    keys
}

fn end_without_footer(block: &[u8]) -> Option<usize> {
    let mut end = None;
    for body in bodies(block) {
        if body.start > end.unwrap_or(0) + MAX_GAP {
            break;
        }
        end = Some(body.end);
    }
    end
}

fn without_header(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let opens_key = |word: &[u8]| {
        let opens = |opening: &&str| {
            let after_length = word.strip_prefix(b"MII").and_then(|rest| rest.get(3..));
            after_length.into_iter().chain([word]).any(|rest| rest.starts_with(opening.as_bytes()))
        };
        word.len() >= LONG_WORD && OPENINGS.iter().any(opens)
    };
    bodies(text).into_iter().filter_map(move |body| {
        let run = &text[body.clone()];
        let first = words(run).find(|word| opens_key(&run[word.clone()]))?;
        Some(body.start + first.start..body.end)
    })
}

/// The stretches of `text` that read as a key's body: lines of base64, one after another.
fn bodies(text: &[u8]) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    let mut run: Vec<Range<usize>> = Vec::new();
    let mut close = |run: &mut Vec<Range<usize>>| {
        if is_key_material(run.iter().map(|word| &text[word.clone()])) {
            bodies.push(run[0].start..run[run.len() - 1].end);
        }
        run.clear();
    };
    let mut words = words(text).peekable();
    let mut breaks_before = 1;
    while let Some(word) = words.next() {
        let gap = &text[word.end..words.peek().map_or(text.len(), |next| next.start)];
        let breaks_after = line_breaks(gap) + usize::from(words.peek().is_none());
        let is_elided = gap.starts_with(b"...") || gap.starts_with("…".as_bytes());
        let is_line = breaks_before > 0 && breaks_after > 0 && !is_elided;
        let is_long = word.len() >= LONG_WORD && has_both_cases(&text[word.clone()]);
        let is_padded = !run.is_empty() && text[word.end - 1] == b'=';
        let is_prose =
            word.len() < 16 && text[word.start + 1..word.end].iter().all(u8::is_ascii_lowercase);
        if (is_line && !is_prose) || is_long || is_padded {
            run.push(word);
        } else {
            close(&mut run);
        }
        if breaks_after > 1 || is_padded {
            close(&mut run);
        }
        breaks_before = breaks_after;
    }
    close(&mut run);
    bodies
}

/// Tells base64 from a column of ordinary words.
fn is_key_material<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    let mut real = lines.filter(|line| !is_placeholder(line));
    let joined: Vec<u8> = real.clone().flatten().copied().collect();
    let is_wrapped_narrowly =
        joined.len() >= 32 && has_both_cases(&joined) && joined.iter().any(u8::is_ascii_digit);
    is_wrapped_narrowly
        || real.any(|line| line.len() >= 16 && line.iter().any(u8::is_ascii_uppercase))
}

/// The runs of base64 characters. JSON may write `/` as `\/`, and `\n` is no part of a word.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_base64 = move |index: usize| match text[index] {
        b'n' | b'r' | b't' => index == 0 || text[index - 1] != b'\\',
        b'\\' => text.get(index + 1) == Some(&b'/'),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='),
    };
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = (position..text.len()).find(|&index| is_base64(index))?;
        position = (start..text.len()).find(|&index| !is_base64(index)).unwrap_or(text.len());
        Some(start..position)
    })
}

/// Between words, an `n` can only be the end of `\n`.
fn line_breaks(gap: &[u8]) -> usize {
    gap.iter().filter(|byte| matches!(byte, b'\n' | b'n')).count()
}

fn has_both_cases(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_uppercase) && word.iter().any(u8::is_ascii_lowercase)
}
