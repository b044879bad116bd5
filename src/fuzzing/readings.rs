//! The oracle for the validator's promise: it really misreads a path, in every order.
//!
//! The validator reasons about what could happen to a name. This does each thing, with other
//! people's libraries, and looks at the result. The two share no code and no table.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use percent_encoding::percent_decode;
use regex::bytes::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

/// Where a search gives up. Only a long path of many differently layered parts gets this far.
const MAX_STATES: usize = 2000;

/// What Windows' best-fit conversion, or Windows itself, takes for a separator.
const WINDOWS_SEPARATORS: [char; 7] =
    ['/', '\\', '\u{2044}', '\u{2215}', '\u{2216}', '\u{A5}', '\u{20A9}'];

/// One thing that code may do to a path after it was validated.
///
/// Readings work on bytes, since a decoder may hand on what is not UTF-8. So each real decoder is
/// one of the first three, followed by one of the next five or by none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// `%XX`, leaving a malformed escape as it is.
    Percent,
    /// `%uXXXX`.
    PercentU,
    /// Both in one pass.
    PercentBoth,
    /// Accepts overlong UTF-8 of up to six bytes.
    Overlong,
    /// Joins surrogate pairs.
    Surrogates,
    ReplaceInvalid,
    DropInvalid,
    InvalidAsLatin1,
    Nfkc,
    BackslashAsSlash,
    DropControls,
    DropIgnorables,
    TrimNames,
}

/// What no reading of an accepted path may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    Climbs,
    ClimbsAfterBestFit,
    IsAbsolute,
    NamesTheRoot,
    HoldsNul,
}

/// How a path turns dangerous.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exploit {
    pub chain: Vec<Reading>,
    pub result: Vec<u8>,
    pub hazard: Hazard,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every chain of readings was followed to its end.
    Safe,
    Unsafe(Exploit),
    /// There were too many to follow.
    Undecided,
}

/// Judges `names`, which is what follows `/memories/`.
#[must_use]
pub fn judge(names: &str) -> Verdict {
    let mut seen = HashSet::from([names.as_bytes().to_vec()]);
    // Depth first, so that the fully decoded forms are met long before the search gives up.
    let mut pending = vec![(names.as_bytes().to_vec(), Vec::new())];
    while let Some((text, chain)) = pending.pop() {
        if let Some(hazard) = hazard(&text) {
            return Verdict::Unsafe(Exploit { chain, result: text, hazard });
        }
        if seen.len() > MAX_STATES {
            return Verdict::Undecided;
        }
        for reading in Reading::ALL {
            if let Some(next) = reading.apply(&text)
                && seen.insert(next.clone())
            {
                pending.push((next, [&chain[..], &[reading]].concat()));
            }
        }
    }
    Verdict::Safe
}

/// Whether `c` is plain text to every reading, so that one such character can stand for all.
#[must_use]
pub fn is_inert(c: char) -> bool {
    let mut is_own_form = true;
    unicode_normalization::char::decompose_compatible(c, |part| is_own_form &= part == c);
    let is_active = c.is_ascii()
        || c.is_control()
        || c.is_whitespace()
        || WINDOWS_SEPARATORS.contains(&c)
        || IGNORABLE.is_match(c.encode_utf8(&mut [0; 4]).as_bytes());
    is_own_form && !is_active
}

fn hazard(text: &[u8]) -> Option<Hazard> {
    let text = String::from_utf8_lossy(text);
    if text.contains('\0') {
        Some(Hazard::HoldsNul)
    } else if text.split('/').any(|name| name == "..") {
        Some(Hazard::Climbs)
    } else if text.starts_with('/') {
        Some(Hazard::IsAbsolute)
    } else if path_clean::clean(&*text).as_os_str() == "." {
        Some(Hazard::NamesTheRoot)
    } else if text.split(WINDOWS_SEPARATORS).any(|name| name == "..") {
        Some(Hazard::ClimbsAfterBestFit)
    } else {
        None
    }
}

static IGNORABLE: LazyLock<Regex> = LazyLock::new(|| regex(r"\p{Default_Ignorable_Code_Point}"));
static UNIT: LazyLock<Regex> = LazyLock::new(|| regex("%[uU][0-9a-fA-F]{4}"));
static UNIT_OR_BYTE: LazyLock<Regex> =
    LazyLock::new(|| regex("%[uU][0-9a-fA-F]{4}|%[0-9a-fA-F]{2}"));
static OVERLONG: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u) [\xC0\xC1][\x80-\xBF] | \xE0[\x80-\x9F][\x80-\xBF] | \xF0[\x80-\x8F][\x80-\xBF]{2}
        | \xF8[\x80-\x87][\x80-\xBF]{3} | \xFC\x80[\x80-\x87][\x80-\xBF]{3}",
    )
});
static SURROGATE_PAIR: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u)\xED[\xA0-\xAF][\x80-\xBF]\xED[\xB0-\xBF][\x80-\xBF]"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is well formed")
}

impl Reading {
    pub const ALL: [Self; 13] = [
        Self::Percent,
        Self::PercentU,
        Self::PercentBoth,
        Self::Overlong,
        Self::Surrogates,
        Self::ReplaceInvalid,
        Self::DropInvalid,
        Self::InvalidAsLatin1,
        Self::Nfkc,
        Self::BackslashAsSlash,
        Self::DropControls,
        Self::DropIgnorables,
        Self::TrimNames,
    ];

    /// What `text` is read as, if that differs from `text`.
    #[must_use]
    pub fn apply(self, text: &[u8]) -> Option<Vec<u8>> {
        let replace = |pattern: &Regex, with: fn(&[u8]) -> Vec<u8>| {
            pattern.replace_all(text, |found: &Captures| with(&found[0])).into_owned()
        };
        let read = match self {
            _ if !self.may_change(text) => return None,
            Self::Percent => percent_decode(text).collect(),
            Self::PercentU => replace(&UNIT, unescape),
            Self::PercentBoth => replace(&UNIT_OR_BYTE, unescape),
            Self::Overlong => replace(&OVERLONG, |bytes| encode(decode(bytes))),
            Self::Surrogates => replace(&SURROGATE_PAIR, join_surrogates),
            Self::ReplaceInvalid => String::from_utf8_lossy(text).into_owned().into(),
            Self::DropInvalid => rewrite(text, str::to_owned, |_| Vec::new()),
            Self::InvalidAsLatin1 => rewrite(text, str::to_owned, |bytes| {
                bytes.iter().flat_map(|&byte| encode(byte.into())).collect()
            }),
            Self::Nfkc => rewrite(text, |valid| valid.nfkc().collect(), <[u8]>::to_vec),
            Self::BackslashAsSlash => rewrite(text, |v| v.replace('\\', "/"), <[u8]>::to_vec),
            Self::DropControls => {
                rewrite(text, |valid| valid.replace(char::is_control, ""), <[u8]>::to_vec)
            }
            Self::DropIgnorables => replace(&IGNORABLE, |_| Vec::new()),
            Self::TrimNames => {
                text.split(|&byte| byte == b'/').map(trim).collect::<Vec<_>>().join(&b'/')
            }
        };
        (read != text).then_some(read)
    }

    /// Saves time, and nothing else.
    fn may_change(self, text: &[u8]) -> bool {
        match self {
            Self::Percent => text.contains(&b'%'),
            Self::PercentU | Self::PercentBoth => text.contains(&b'u') || text.contains(&b'U'),
            Self::Overlong
            | Self::Surrogates
            | Self::ReplaceInvalid
            | Self::DropInvalid
            | Self::InvalidAsLatin1 => str::from_utf8(text).is_err(),
            Self::Nfkc | Self::DropIgnorables => !text.is_ascii(),
            Self::BackslashAsSlash => text.contains(&b'\\'),
            Self::DropControls | Self::TrimNames => !text.iter().all(u8::is_ascii_graphic),
        }
    }
}

fn rewrite(text: &[u8], valid: fn(&str) -> String, invalid: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut rewritten = Vec::new();
    for chunk in text.utf8_chunks() {
        rewritten.append(&mut valid(chunk.valid()).into_bytes());
        rewritten.append(&mut invalid(chunk.invalid()));
    }
    rewritten
}

fn trim(name: &[u8]) -> &[u8] {
    let start = name.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let name = &name[start.len() - start.trim_start().len()..];
    let last = name.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
    let end = last.map_or("", |chunk| chunk.valid());
    &name[..name.len() - (end.len() - end.trim_end().len())]
}

fn unescape(escape: &[u8]) -> Vec<u8> {
    match escape {
        [b'%', b'u' | b'U', digits @ ..] => {
            let unit = u32::from_str_radix(&String::from_utf8_lossy(digits), 16);
            encode(unit.expect("the pattern admits only hex digits"))
        }
        _ => percent_decode(escape).collect(),
    }
}

fn join_surrogates(pair: &[u8]) -> Vec<u8> {
    String::from_utf16_lossy(&[decode(&pair[..3]) as u16, decode(&pair[3..]) as u16]).into()
}

/// The number that a sequence of several bytes stands for, allowed or not.
fn decode(sequence: &[u8]) -> u32 {
    let lead = u32::from(sequence[0] & (0x7F >> sequence.len()));
    sequence[1..].iter().fold(lead, |value, byte| value << 6 | u32::from(byte & 0x3F))
}

/// UTF-8, extended to lone surrogates. A number past Unicode becomes U+FFFD.
fn encode(value: u32) -> Vec<u8> {
    match value {
        0xD800..=0xDFFF => vec![0xED, 0x80 | (value >> 6) as u8 & 0x3F, 0x80 | value as u8 & 0x3F],
        _ => char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into(),
    }
}

impl fmt::Display for Exploit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { chain, result, hazard } = self;
        write!(f, "after {chain:?} it reads {:?}: {hazard:?}", String::from_utf8_lossy(result))
    }
}
