// The path validator of pathwarden 0.1.0
// SHA-256 of the other lines: 1aaf59fb0e0ea0b30d2c674b0325e9d989a4023edfe03bd572deb905964834c7
// Do not edit. `pathwarden vendor FILE` updates this copy, and `--check` verifies it.
//
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Copyright (c) 2026 The pathwarden maintainers
//
// Permission is hereby granted, free of charge, to any
// person obtaining a copy of this software and associated
// documentation files (the "Software"), to deal in the
// Software without restriction, including without
// limitation the rights to use, copy, modify, merge,
// publish, distribute, sublicense, and/or sell copies of
// the Software, and to permit persons to whom the Software
// is furnished to do so, subject to the following
// conditions:
//
// The above copyright notice and this permission notice
// shall be included in all copies or substantial portions
// of the Software.
//
// THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF
// ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED
// TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A
// PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT
// SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY
// CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION
// OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR
// IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER
// DEALINGS IN THE SOFTWARE.

// Keeps `cargo fmt` from changing the copy. `#![rustfmt::skip]` is not stable.
#![cfg_attr(rustfmt, rustfmt_skip)]

//! Validates the paths that a model sends to Claude's memory tool.
//!
//! This file needs only `core` and never allocates. It refuses a path or accepts it as written;
//! the one thing it cuts is a single trailing slash.
//!
//! # The promise
//!
//! Code further down may misread what follows `/memories/` in an accepted path, in any order and
//! any number of times, by:
//!
//! 1. lenient percent-decoding, with `%uXXXX` and overlong UTF-8;
//! 2. NFKC normalisation;
//! 3. reading `\` as `/`;
//! 4. dropping control and default-ignorable characters;
//! 5. trimming white space around names.
//!
//! No such chain makes it climb, begin with a separator, name the root or hold a NUL. Nor does it
//! climb after a final Windows best-fit conversion. Names that people really use still pass:
//! `notes..md`, `100%25.txt`, `輸入／輸出.md`.
//!
//! A string check cannot see the disk. Links, special files and races are the store's to stop.
//!
//! # Reading order
//!
//! `check_names` holds the rules. `Reading` works out the worst that a name can be read as.
//! `is_plainly_safe` is only a shortcut: it accepts some of what the rules accept, sooner.

// A program that holds a copy of this file seldom uses all of it.
#![allow(dead_code)]

use core::fmt;

const ROOT: &str = "/memories";

/// Which names to refuse, besides those that are unsafe everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// Also refuses what is special to Windows: reserved characters, drives, streams, device
    /// names, 8.3 aliases, and trailing dots and spaces.
    #[default]
    Portable,
    /// Accepts the names that only Windows treats specially.
    Unix,
}

/// A path at or below `/memories` that passed validation.
///
/// It is not an `AsRef<Path>` on purpose: joining it to a directory would discard that directory.
/// Take its [`names`](Self::names) one by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryPath<'a> {
    text: &'a str,
}

impl<'a> MemoryPath<'a> {
    /// `/memories` itself.
    pub const ROOT: MemoryPath<'static> = MemoryPath { text: ROOT };
    /// The most bytes in a path, `/memories` included.
    pub const MAX_BYTES: usize = 1024;
    /// The most bytes in one name.
    pub const MAX_NAME_BYTES: usize = 255;
    /// The most names below `/memories`.
    pub const MAX_DEPTH: usize = 32;

    /// Validates `path` under the portable rules.
    ///
    /// # Errors
    ///
    /// Names the first rule that `path` breaks.
    #[inline]
    pub fn parse(path: &'a str) -> Result<Self, PathError> {
        Self::parse_with(path, Rules::Portable)
    }

    /// Validates `path` under `rules`.
    ///
    /// # Errors
    ///
    /// Names the first rule that `path` breaks.
    #[inline]
    pub fn parse_with(path: &'a str, rules: Rules) -> Result<Self, PathError> {
        if is_plainly_safe(path.as_bytes()) {
            return Ok(Self { text: path });
        }
        Self::parse_without_shortcut(path, rules)
    }

    pub(crate) fn parse_without_shortcut(path: &'a str, rules: Rules) -> Result<Self, PathError> {
        if path.len() > Self::MAX_BYTES {
            return Err(PathErrorKind::TooLong.at(Self::MAX_BYTES));
        }
        let text = path.strip_suffix('/').unwrap_or(path);
        let Some(rest) = text.strip_prefix(ROOT) else {
            return Err(PathErrorKind::OutsideRoot.at(0));
        };
        match rest.strip_prefix('/') {
            Some(names) => check_names(names, rules)?,
            None if rest.is_empty() => {}
            None => return Err(PathErrorKind::OutsideRoot.at(ROOT.len())),
        }
        Ok(Self { text })
    }

    /// The whole path, with no trailing slash. Use it in replies and as a database key.
    #[must_use]
    pub const fn as_str(self) -> &'a str {
        self.text
    }

    /// Whether this is `/memories` itself, which no command may create, delete or rename.
    #[must_use]
    pub const fn is_root(self) -> bool {
        self.text.len() == ROOT.len()
    }

    /// The names below `/memories`, outermost first. The root has none.
    pub fn names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.text[ROOT.len()..].split('/').skip(1)
    }

    /// The directory that holds this path, or `None` for the root.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        let (text, _) = self.text.rsplit_once('/')?;
        (!self.is_root()).then_some(Self { text })
    }

    /// Whether this path is `ancestor` or lies below it. `/memories/ab` is not below `/memories/a`.
    #[must_use]
    pub fn starts_with(self, ancestor: MemoryPath<'_>) -> bool {
        let rest = self.text.strip_prefix(ancestor.text);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for MemoryPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

/// Why a path was refused. The message tells a model what to write instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathError {
    kind: PathErrorKind,
    offset: usize,
}

impl PathError {
    /// The rule that was broken.
    #[must_use]
    pub const fn kind(&self) -> PathErrorKind {
        self.kind
    }

    /// The rule's stable name, such as `dot-name`.
    #[must_use]
    pub const fn code(&self) -> &'static str {
        self.kind.code_and_advice().0
    }

    /// The byte at which the refused character or name starts, or the limit that was passed.
    #[must_use]
    pub const fn offset(&self) -> usize {
        self.offset
    }
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.code_and_advice().1)
    }
}

impl core::error::Error for PathError {}

/// The rules, one variant each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathErrorKind {
    /// Over [`MemoryPath::MAX_BYTES`].
    TooLong,
    /// Neither `/memories` nor below it.
    OutsideRoot,
    /// Over [`MemoryPath::MAX_DEPTH`].
    TooDeep,
    /// Two slashes in a row.
    EmptyName,
    /// Over [`MemoryPath::MAX_NAME_BYTES`].
    NameTooLong,
    /// A name of dots alone.
    DotName,
    /// A `\`.
    Backslash,
    /// A control character, a line separator or a direction override.
    ControlCharacter,
    /// A name that can be read as holding a name of dots alone.
    DisguisedDots,
    /// A first name that can be read as starting with a separator.
    DisguisedAbsolute,
    /// An escape that decodes to NUL.
    EncodedNul,
    /// An escape that decoders disagree on, such as overlong UTF-8.
    AmbiguousEscape,
    /// A name that can be read as no name at all.
    BlankName,
    /// Portable rules: one of `< > : " | ? *`, which also covers drives and streams.
    ReservedCharacter,
    /// Portable rules: a name that ends in a dot or a space.
    TrailingDotOrSpace,
    /// Portable rules: a device such as `CON` or `nul.txt`.
    DeviceName,
    /// Portable rules: an 8.3 alias such as `PROGRA~1`.
    ShortNameAlias,
}

impl PathErrorKind {
    const fn at(self, offset: usize) -> PathError {
        PathError { kind: self, offset }
    }

    #[rustfmt::skip]
    const fn code_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::TooLong => ("too-long", "The path is over 1,024 bytes. Use shorter names."),
            Self::OutsideRoot => ("outside-root", "The path must be /memories or start with /memories/."),
            Self::TooDeep => ("too-deep", "The path has over 32 names below /memories. Use fewer directories."),
            Self::EmptyName => ("empty-name", "The path has two slashes in a row. Put one slash between names."),
            Self::NameTooLong => ("name-too-long", "A name is over 255 bytes. Use a shorter one."),
            Self::DotName => ("dot-name", "A name cannot be only dots. Write the full path from /memories, without . or .. in it."),
            Self::Backslash => ("backslash", "The path holds a backslash. Use / between names."),
            Self::ControlCharacter => ("control-character", "The path holds a control character. Use visible text on one line."),
            Self::DisguisedDots => ("disguised-dots", "Part of a name could be read as . or .. once decoded or normalised. Use letters or digits in it."),
            Self::DisguisedAbsolute => ("disguised-absolute", "The first name could be read as starting with a slash. Start it with a letter or a digit."),
            Self::EncodedNul => ("encoded-nul", "A percent escape decodes to NUL. Write the name without it."),
            Self::AmbiguousEscape => ("ambiguous-escape", "A percent escape could be decoded in several ways. Write the characters themselves."),
            Self::BlankName => ("blank-name", "A name could be read as empty. Put a letter or a digit in it."),
            Self::ReservedCharacter => ("reserved-character", "Windows reserves < > : \" | ? and * in names. Use - or _ instead."),
            Self::TrailingDotOrSpace => ("trailing-dot-or-space", "Windows drops a dot or a space at the end of a name. Remove it."),
            Self::DeviceName => ("device-name", "Windows reads this name as a device. Add a word to it, as in con-notes.md."),
            Self::ShortNameAlias => ("short-name-alias", "Windows reads a short name that ends in ~ and a number as an alias. Use - instead of ~."),
        }
    }
}

/// Applies every rule to what follows `/memories/`.
fn check_names(names: &str, rules: Rules) -> Result<(), PathError> {
    let mut offset = ROOT.len() + 1;
    for (index, name) in names.split('/').enumerate() {
        if index == MemoryPath::MAX_DEPTH {
            return Err(PathErrorKind::TooDeep.at(offset));
        }
        check_name(name, index == 0, rules)
            .map_err(|error| error.kind.at(offset + error.offset))?;
        offset += name.len() + 1;
    }
    Ok(())
}

/// No misreading removes a real `/`, so each name can be judged alone.
fn check_name(name: &str, is_first: bool, rules: Rules) -> Result<(), PathError> {
    if name.is_empty() {
        return Err(PathErrorKind::EmptyName.at(0));
    }
    if name.len() > MemoryPath::MAX_NAME_BYTES {
        return Err(PathErrorKind::NameTooLong.at(0));
    }
    if name.bytes().all(|byte| byte == b'.') {
        return Err(PathErrorKind::DotName.at(0));
    }
    for (offset, c) in name.char_indices() {
        if c == '\\' {
            return Err(PathErrorKind::Backslash.at(offset));
        }
        if forges_a_display(c) {
            return Err(PathErrorKind::ControlCharacter.at(offset));
        }
    }
    Reading::EMPTY.check(name, is_first)?;
    match rules {
        Rules::Portable => check_windows_name(name),
        Rules::Unix => Ok(()),
    }
}

/// Whether `c` can break a line, drive a terminal or reorder the text that follows it.
fn forges_a_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn check_windows_name(name: &str) -> Result<(), PathError> {
    let is_reserved = |byte| matches!(byte, b'<' | b'>' | b':' | b'"' | b'|' | b'?' | b'*');
    if let Some(offset) = name.bytes().position(is_reserved) {
        return Err(PathErrorKind::ReservedCharacter.at(offset));
    }
    if name.ends_with(['.', ' ']) {
        return Err(PathErrorKind::TrailingDotOrSpace.at(name.len() - 1));
    }
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    if is_device(stem.trim_end_matches(' ')) {
        return Err(PathErrorKind::DeviceName.at(0));
    }
    if is_short_name_alias(stem, extension) {
        return Err(PathErrorKind::ShortNameAlias.at(0));
    }
    Ok(())
}

fn is_device(stem: &str) -> bool {
    let is_one_of = |text: &str, words: &[&str]| words.iter().any(|w| text.eq_ignore_ascii_case(w));
    let port = stem.strip_suffix(|c| matches!(c, '0'..='9' | '¹' | '²' | '³'));
    match port {
        Some(port) => is_one_of(port, &["COM", "LPT"]),
        None => is_one_of(stem, &["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"]),
    }
}

/// Windows gives a long name a second, 8.3 name: a few of its characters, `~` and a number.
fn is_short_name_alias(stem: &str, extension: &str) -> bool {
    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    unnumbered.ends_with('~')
        && stem[unnumbered.len()..].starts_with(|c| c != '0')
        && stem.chars().count() <= 8
        && extension.chars().count() <= 3
        && !stem.contains(' ')
        && !extension.contains('.')
}

/// A name with every misreading applied until none changes it, one [`Glyph`] a character.
///
/// Escapes never overlap, and no misreading removes a dot or a separator. So every order of
/// misreadings leads to this one result, and a climb that shows on the way is still there at the
/// end. Where order would matter, the name is refused as ambiguous. Each step of decoding
/// shortens the stack, so the work is linear however deep the encoding.
struct Reading {
    glyphs: [Glyph; MemoryPath::MAX_NAME_BYTES],
    len: usize,
}

/// What a character can be read as.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Glyph {
    Dot,
    Separator,
    /// A separator only after best-fit conversion, which nothing follows.
    BestFitSeparator,
    Space,
    /// A byte or a surrogate that is no character. A decoder may drop it, replace it, read it as
    /// Latin-1 or join it to the next one, so it is assumed to be whatever is worst.
    Fragment,
    Percent,
    /// The `u` of `%uXXXX`.
    U,
    Hex(u8),
    /// NFKC may turn it into the next digits of an escape, as it turns `ﬀ` into `ff`.
    HexLookalike,
    /// Stays visible under every reading.
    Other,
}

impl Reading {
    const EMPTY: Self = Self { glyphs: [Glyph::Other; MemoryPath::MAX_NAME_BYTES], len: 0 };

    fn check(mut self, name: &str, is_first: bool) -> Result<(), PathError> {
        let mut rest = name;
        while let Some((c, after)) = next_character(rest) {
            self.push(c).map_err(|kind| kind.at(name.len() - rest.len()))?;
            rest = after;
        }
        judge(&self.glyphs[..self.len], is_first).map_err(|kind| kind.at(0))
    }

    /// Adds `c`, then decodes for as long as the stack ends in a whole escape.
    fn push(&mut self, c: char) -> Result<(), PathErrorKind> {
        let mut next = glyph(c);
        while let Some(glyph) = next {
            if self.would_be_ambiguous(glyph) {
                return Err(PathErrorKind::AmbiguousEscape);
            }
            self.glyphs[self.len] = glyph;
            self.len += 1;
            next = self.pop_escape()?;
        }
        Ok(())
    }

    fn would_be_ambiguous(&self, next: Glyph) -> bool {
        let glyphs = &self.glyphs[..self.len];
        match next {
            // Overlong UTF-8 and surrogate pairs both arrive as fragments in a row.
            Glyph::Fragment => glyphs.ends_with(&[Glyph::Fragment]) || ends_in_open_escape(glyphs),
            Glyph::HexLookalike => ends_in_open_escape(glyphs),
            _ => false,
        }
    }

    /// Removes a whole escape from the end, and returns what it decodes to, if that is visible.
    fn pop_escape(&mut self) -> Result<Option<Glyph>, PathErrorKind> {
        use Glyph::{Hex, Percent, U};
        let (before, decoded) = match self.glyphs[..self.len] {
            [ref before @ .., Percent, Hex(a), Hex(b)] => {
                (before, Some(char::from(a * 16 + b)).filter(char::is_ascii))
            }
            [ref before @ .., Percent, U, Hex(a), Hex(b), Hex(c), Hex(d)] => {
                (before, char::from_u32(u16::from_be_bytes([a * 16 + b, c * 16 + d]).into()))
            }
            _ => return Ok(None),
        };
        self.len = before.len();
        match decoded {
            Some('\0') => Err(PathErrorKind::EncodedNul),
            Some(c) => Ok(glyph(c)),
            None => Ok(Some(Glyph::Fragment)),
        }
    }
}

fn ends_in_open_escape(glyphs: &[Glyph]) -> bool {
    let digits = glyphs.iter().rev().take(3).take_while(|g| matches!(g, Glyph::Hex(_))).count();
    matches!(glyphs[..glyphs.len() - digits], [.., Glyph::Percent] | [.., Glyph::Percent, Glyph::U])
}

fn judge(glyphs: &[Glyph], is_first: bool) -> Result<(), PathErrorKind> {
    use Glyph::{BestFitSeparator, Dot, Fragment, Separator, Space};
    let mut pieces = glyphs.split(|g| matches!(g, Separator | BestFitSeparator | Fragment));
    if pieces.any(|piece| piece.iter().all(|g| matches!(g, Dot | Space)) && piece.contains(&Dot)) {
        return Err(PathErrorKind::DisguisedDots);
    }
    let mut lasting = glyphs.iter().filter(|g| !matches!(g, Space | Fragment));
    if is_first && lasting.clone().next() == Some(&Separator) {
        return Err(PathErrorKind::DisguisedAbsolute);
    }
    if lasting.all(|g| *g == Separator) {
        return Err(PathErrorKind::BlankName);
    }
    Ok(())
}

/// Splits off the first character. Plain escapes that spell well-formed UTF-8, which every decoder
/// reads alike, count as the character that they spell.
fn next_character(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    let first = chars.next()?;
    escaped_utf8(text).or(Some((first, chars.as_str())))
}

fn escaped_utf8(text: &str) -> Option<(char, &str)> {
    let escaped_byte = |index: usize| match text.as_bytes().get(3 * index..)? {
        [b'%', high, low, ..] => Some(hex_value(*high)? * 16 + hex_value(*low)?),
        _ => None,
    };
    let len = escaped_byte(0)?.leading_ones() as usize;
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..len)?;
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = escaped_byte(index)?;
    }
    let c = core::str::from_utf8(bytes).ok()?.chars().next()?;
    Some((c, &text[3 * len..]))
}

fn hex_value(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|value| value as u8)
}

/// What `c` can be read as, or `None` if it can be dropped.
fn glyph(c: char) -> Option<Glyph> {
    Some(match c {
        '.' | '\u{2024}'..='\u{2026}' | '\u{FE19}' | '\u{FE30}' | '\u{FE52}' => Glyph::Dot,
        '/' | '\\' | '\u{FE68}' => Glyph::Separator,
        '%' | '\u{FE6A}' => Glyph::Percent,
        'u' | 'U' => Glyph::U,
        '!'..='~' => hex_value(c as u8).map_or(Glyph::Other, Glyph::Hex),
        // The full-width forms of ASCII.
        '\u{FF01}'..='\u{FF5E}' => return glyph(char::from((c as u32 - 0xFEE0) as u8)),
        // People do type these after a percent sign, so they get their exact value.
        '①'..='⑨' => Glyph::Hex((c as u32 - 0x245F) as u8),
        '¥' | '₩' | '￥' | '￦' | '\u{2044}' | '\u{2215}' | '\u{2216}' => {
            Glyph::BestFitSeparator
        }
        // NFKC makes it a digit and then U+2044.
        '⅟' => Glyph::Fragment,
        _ if is_droppable(c) => return None,
        _ if c.is_whitespace() => Glyph::Space,
        _ if is_hex_lookalike(c) => Glyph::HexLookalike,
        _ => Glyph::Other,
    })
}

/// Controls, line separators, format characters (Cf) and Default_Ignorable_Code_Point.
#[rustfmt::skip]
fn is_droppable(c: char) -> bool {
    c.is_control() || matches!(c as u32,
        0xAD | 0x34F | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890..=0x891 | 0x8E2
        | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F | 0x2028..=0x202E
        | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB
        | 0x110BD | 0x110CD | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A
        | 0xE0000..=0xE0FFF)
}

/// Covers every other character whose NFKC form starts with a hex digit or `u`, as of Unicode 17.
#[rustfmt::skip]
fn is_hex_lookalike(c: char) -> bool {
    matches!(c as u32,
        0xAA | 0xB2..=0xB3 | 0xB9 | 0xBC..=0xBE | 0x1C4..=0x1C6 | 0x1F1..=0x1F3 | 0x1D2C..=0x1DA0
        | 0x1E9A | 0x2070..=0x2091 | 0x2100..=0x2102 | 0x2105..=0x2106 | 0x212C..=0x215E
        | 0x216D..=0x216E | 0x217D..=0x217E | 0x2189 | 0x2469..=0x24EA | 0x3251..=0x325F
        | 0x32B1..=0x32CE | 0x3358..=0x33FF | 0xA7F2..=0xA7F3 | 0xFB00..=0xFB04
        | 0x1CCD6..=0x1CCF9 | 0x1D400..=0x1D7FF | 0x1F100..=0x1F190 | 0x1FBF0..=0x1FBF9)
}

/// Accepts common paths without running the rules. `false` decides nothing.
#[inline]
fn is_plainly_safe(path: &[u8]) -> bool {
    let Some(names) = path.strip_prefix(b"/memories/") else {
        return false;
    };
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let is_plain_name = |name: &[u8]| {
        name.get(..5).is_some_and(|start| !start.contains(&b'.'))
            && name.iter().all(is_plain)
            && !name.ends_with(b".")
    };
    names.len() <= 2 * MemoryPath::MAX_DEPTH && names.split(|&b| b == b'/').all(is_plain_name)
}
