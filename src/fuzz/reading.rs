//! Single steps by which code changes a path after it was checked, and a search of all their orders.
//!
//! The validator reasons about what could happen to a name. This does each thing, with other
//! people's libraries and tables, and looks at the result. The two share no code and no table.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;
use std::sync::LazyLock;

use percent_encoding::percent_decode;
use regex_syntax::hir::{Class, ClassUnicode, HirKind};
use unicode_normalization::UnicodeNormalization;

/// Where a search gives up. Only a long path of many differently layered parts gets this far.
const MAX_TEXTS: usize = 2000;

/// One thing that code may do to a path.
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
    /// Puts U+FFFD for what is not UTF-8.
    ReplaceInvalid,
    /// Drops what is not UTF-8.
    DropInvalid,
    /// Reads what is not UTF-8 as Latin-1.
    InvalidAsLatin1,
    /// Unicode's compatibility normalisation.
    Nfkc,
    /// Reads `\` as `/`.
    BackslashAsSlash,
    /// Drops control characters.
    DropControls,
    /// Drops default-ignorable characters.
    DropIgnorables,
    /// Trims white space around each name.
    TrimNames,
    /// Ends the path at the first NUL, as C does.
    CutAtNul,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Search<T> {
    /// After the readings of `chain` the text is `text`, in which the judge saw `hazard`.
    Found { chain: Vec<Reading>, text: Vec<u8>, hazard: T },
    /// Every chain of readings was followed to its end.
    Exhausted,
    /// There were too many to follow.
    GaveUp,
}

/// Shows `judge` the text, and all that `readings` make of it in any order and number.
pub(crate) fn search<T>(
    text: &[u8],
    readings: &[Reading],
    judge: impl Fn(&[u8]) -> Option<T>,
) -> Search<T> {
    let mut seen: HashSet<Rc<[u8]>> = HashSet::new();
    // Depth first, so that the fully decoded forms are met long before the search gives up. So
    // the chain that led to a pending text is always a start of the current one.
    let mut pending: Vec<(Rc<[u8]>, usize, Option<Reading>)> = vec![(text.into(), 0, None)];
    let (mut chain, mut read) = (Vec::new(), Vec::new());
    while let Some((text, depth, last)) = pending.pop() {
        chain.truncate(depth);
        chain.extend(last);
        if let Some(hazard) = judge(&text) {
            return Search::Found { chain, text: text.to_vec(), hazard };
        }
        if seen.len() >= MAX_TEXTS {
            return Search::GaveUp;
        }
        let traits = Traits::of(&text);
        for &reading in readings.iter().filter(|reading| reading.may_change(traits)) {
            reading.write(&text, &mut read);
            if read != *text && !seen.contains(&read[..]) {
                let next = Rc::<[u8]>::from(&read[..]);
                seen.insert(Rc::clone(&next));
                pending.push((next, chain.len(), Some(reading)));
            }
        }
    }
    Search::Exhausted
}

/// What a text holds that a reading could change. It saves time, and nothing else.
#[derive(Clone, Copy)]
struct Traits {
    has_escape: bool,
    has_unit_escape: bool,
    has_backslash: bool,
    has_blank: bool,
    is_ascii: bool,
    is_utf8: bool,
}

impl Traits {
    fn of(text: &[u8]) -> Self {
        let mut escapes = memchr::memchr_iter(b'%', text).peekable();
        let chars = || text.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        Self {
            has_escape: escapes.peek().is_some(),
            has_unit_escape: escapes.any(|at| matches!(text.get(at + 1), Some(b'u' | b'U'))),
            has_backslash: text.contains(&b'\\'),
            has_blank: chars().any(|c| c.is_control() || c.is_whitespace()),
            is_ascii: text.is_ascii(),
            is_utf8: str::from_utf8(text).is_ok(),
        }
    }
}

#[cfg(feature = "fuzzing")]
impl Reading {
    /// Every reading.
    pub const ALL: [Self; 14] = [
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
        Self::CutAtNul,
    ];

    /// What `text` is read as, if that differs from `text`.
    #[must_use]
    pub fn apply(self, text: &[u8]) -> Option<Vec<u8>> {
        match search(text, &[self], |read| (read != text).then_some(())) {
            Search::Found { text, .. } => Some(text),
            Search::Exhausted | Search::GaveUp => None,
        }
    }
}

impl Reading {
    fn may_change(self, text: Traits) -> bool {
        match self {
            Self::Percent => text.has_escape,
            Self::PercentU | Self::PercentBoth => text.has_unit_escape,
            Self::Overlong
            | Self::Surrogates
            | Self::ReplaceInvalid
            | Self::DropInvalid
            | Self::InvalidAsLatin1 => !text.is_utf8,
            Self::Nfkc | Self::DropIgnorables => !text.is_ascii,
            Self::BackslashAsSlash => text.has_backslash,
            Self::DropControls | Self::TrimNames | Self::CutAtNul => text.has_blank,
        }
    }

    /// Replaces `out` with what `text` is read as.
    fn write(self, text: &[u8], out: &mut Vec<u8>) {
        out.clear();
        match self {
            Self::Percent => out.extend(percent_decode(text)),
            Self::PercentU => replace(text, out, unit_escape),
            Self::PercentBoth => {
                replace(text, out, |at, out| unit_escape(at, out).or_else(|| byte_escape(at, out)));
            }
            Self::Overlong => replace(text, out, overlong),
            Self::Surrogates => replace(text, out, surrogate_pair),
            Self::ReplaceInvalid => out.extend(String::from_utf8_lossy(text).as_bytes()),
            Self::DropInvalid => text.utf8_chunks().for_each(|c| out.extend(c.valid().as_bytes())),
            Self::InvalidAsLatin1 => text.utf8_chunks().for_each(|chunk| {
                out.extend(chunk.valid().as_bytes());
                chunk.invalid().iter().for_each(|&byte| push(byte.into(), out));
            }),
            Self::Nfkc => rewrite(text, out, |valid| valid.nfkc()),
            Self::BackslashAsSlash => {
                out.extend(text.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }));
            }
            Self::DropControls => rewrite(text, out, |v| v.chars().filter(|c| !c.is_control())),
            Self::DropIgnorables => rewrite(text, out, |v| v.chars().filter(|&c| !is_ignorable(c))),
            Self::TrimNames => {
                for name in text.split(|&byte| byte == b'/') {
                    out.extend(trim(name));
                    out.push(b'/');
                }
                out.pop();
            }
            Self::CutAtNul => out.extend(text.iter().take_while(|&&byte| byte != 0)),
        }
    }
}

pub(crate) fn is_ignorable(c: char) -> bool {
    static IGNORABLE: LazyLock<ClassUnicode> = LazyLock::new(|| {
        match regex_syntax::parse(r"\p{Default_Ignorable_Code_Point}").map(|hir| hir.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(class))) => class,
            other => unreachable!("a property is a class of characters, not {other:?}"),
        }
    });
    IGNORABLE.iter().take_while(|range| range.start() <= c).any(|range| c <= range.end())
}

/// Copies `text`, but where `sequence` knows the bytes ahead, it writes and says how many it read.
fn replace(
    mut text: &[u8],
    out: &mut Vec<u8>,
    sequence: impl Fn(&[u8], &mut Vec<u8>) -> Option<usize>,
) {
    while let [first, ..] = text {
        let length = sequence(text, out).unwrap_or_else(|| {
            out.push(*first);
            1
        });
        text = &text[length..];
    }
}

/// Rewrites the valid parts of `text`, and keeps the rest.
fn rewrite<'a, I: Iterator<Item = char>>(
    text: &'a [u8],
    out: &mut Vec<u8>,
    valid: impl Fn(&'a str) -> I,
) {
    for chunk in text.utf8_chunks() {
        valid(chunk.valid()).for_each(|c| push(c, out));
        out.extend(chunk.invalid());
    }
}

fn trim(name: &[u8]) -> &[u8] {
    let start = name.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let name = &name[start.len() - start.trim_start().len()..];
    let last = name.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
    let end = last.map_or("", |chunk| chunk.valid());
    &name[..name.len() - (end.len() - end.trim_end().len())]
}

fn byte_escape(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    out.push(hex(text.strip_prefix(b"%")?.get(..2)?)? as u8);
    Some(3)
}

fn unit_escape(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let [b'%', b'u' | b'U', digits @ ..] = text else { return None };
    encode(hex(digits.get(..4)?)?, out);
    Some(6)
}

fn hex(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value, &digit| Some(value * 16 + char::from(digit).to_digit(16)?))
}

fn overlong(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let length = match text {
        [0xC0 | 0xC1, ..] => 2,
        [0xE0, 0x80..=0x9F, ..] => 3,
        [0xF0, 0x80..=0x8F, ..] => 4,
        [0xF8, 0x80..=0x87, ..] => 5,
        [0xFC, 0x80, 0x80..=0x87, ..] => 6,
        _ => return None,
    };
    encode(decode(text.get(..length)?)?, out);
    Some(length)
}

fn surrogate_pair(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let [0xED, 0xA0..=0xAF, _, 0xED, 0xB0..=0xBF, _, ..] = text else { return None };
    let units = [decode(&text[..3])? as u16, decode(&text[3..6])? as u16];
    push(char::decode_utf16(units).next()?.ok()?, out);
    Some(6)
}

/// The number that a sequence of several bytes stands for, allowed or not.
fn decode(sequence: &[u8]) -> Option<u32> {
    let lead = u32::from(sequence[0] & (0x7F >> sequence.len()));
    sequence[1..].iter().try_fold(lead, |value, &byte| {
        (byte & 0xC0 == 0x80).then_some(value << 6 | u32::from(byte & 0x3F))
    })
}

/// UTF-8, extended to lone surrogates. A number past Unicode becomes U+FFFD.
fn encode(value: u32, out: &mut Vec<u8>) {
    match value {
        0xD800..=0xDFFF => {
            out.extend([0xED, 0x80 | (value >> 6) as u8 & 0x3F, 0x80 | value as u8 & 0x3F]);
        }
        _ => push(char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER), out),
    }
}

fn push(c: char, out: &mut Vec<u8>) {
    out.extend(c.encode_utf8(&mut [0; 4]).bytes());
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Percent => "percent-decoding",
            Self::PercentU => "decoding %u escapes",
            Self::PercentBoth => "percent-decoding with %u escapes",
            Self::Overlong => "accepting overlong UTF-8",
            Self::Surrogates => "joining surrogates",
            Self::ReplaceInvalid => "replacing invalid UTF-8",
            Self::DropInvalid => "dropping invalid UTF-8",
            Self::InvalidAsLatin1 => "reading invalid UTF-8 as Latin-1",
            Self::Nfkc => "NFKC normalisation",
            Self::BackslashAsSlash => "reading \\ as /",
            Self::DropControls => "dropping control characters",
            Self::DropIgnorables => "dropping invisible characters",
            Self::TrimNames => "trimming white space",
            Self::CutAtNul => "cutting at NUL",
        })
    }
}
