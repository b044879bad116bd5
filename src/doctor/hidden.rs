//! Characters that a model reads and a person does not see.
//!
//! Some belong to a script or an emoji. Those are ordinary where they have an effect, and only a
//! few in a row, since a long run can spell out a message.

use std::ops::Range;

/// England, Scotland and Wales: the only flags of tag characters that fonts show.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
const FIRST_TAG: u32 = 0xE0000;
const SOFT_HYPHEN: char = '\u{AD}';
/// Such as a selector, a joiner and a directional mark.
const MAX_ORDINARY_RUN: usize = 3;

/// Hidden characters in a row.
pub(crate) struct Hidden<'a> {
    pub text: &'a str,
}

impl Hidden<'_> {
    /// Such as `3 hidden characters, from U+200B on`. What they spell is never repeated.
    pub fn describe(&self) -> String {
        let first = self.text.chars().next().map_or(0, u32::from);
        match self.text.chars().count() {
            1 => format!("a hidden character, U+{first:04X}"),
            count => format!("{count} hidden characters, from U+{first:04X} on"),
        }
    }
}

pub(crate) fn in_line(line: &str) -> impl Iterator<Item = Hidden<'_>> {
    let has_right_to_left = !line.is_ascii() && line.chars().any(is_right_to_left);
    let runs = runs(line).filter(move |run| !is_ordinary(line, run, has_right_to_left));
    runs.map(|run| Hidden { text: &line[run] })
}

/// A name is never hyphenated, so a soft hyphen only makes it look like another.
pub(crate) fn in_name(name: &str) -> Option<Hidden<'_>> {
    let soft_hyphen = || name.matches(SOFT_HYPHEN).next().map(|text| Hidden { text });
    in_line(name).next().or_else(soft_hyphen)
}

/// `text` with an escape such as `\u{200b}` for each invisible character, if any is out of place.
pub(crate) fn reveal(text: &str) -> String {
    if in_name(text).is_none() {
        return text.into();
    }
    text.chars()
        .map(|c| if is_invisible(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

fn runs(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line[end..].find(is_invisible)?;
        end = line.len() - line[start..].trim_start_matches(is_invisible).len();
        Some(start..end)
    })
}

fn is_ordinary(line: &str, run: &Range<usize>, has_right_to_left: bool) -> bool {
    let before = line[..run.start].chars().next_back().unwrap_or(' ');
    let after = line[run.end..].chars().next().unwrap_or(' ');
    let run = &line[run.clone()];
    if before == '🏴' && FLAGS.iter().any(|flag| spells_flag(run, flag)) {
        return true;
    }
    let touches = |script: fn(char) -> bool| script(before) || script(after);
    let has_effect = |(index, c): (usize, char)| match c {
        // Joiners.
        '\u{200C}' => touches(is_shaped),
        '\u{200D}' => touches(is_shaped) || is_symbol(before) && is_symbol(after),
        // A break between words, in scripts that have no spaces.
        '\u{200B}' | '\u{2060}' => index == 0 && touches(is_unspaced),
        // Variation selectors, which follow their base at once.
        '\u{FE0E}' | '\u{FE0F}' => index == 0 && (is_symbol(before) || after == '\u{20E3}'),
        // Unicode registers forms for only the first few. All 256 could spell a byte to a letter.
        '\u{FE00}'..='\u{FE02}' => index == 0 && has_variants(before),
        '\u{E0100}'..='\u{E011F}' => index == 0 && is_han(before),
        '\u{180B}'..='\u{180F}' => index < 2 && matches!(before, '\u{1800}'..='\u{18AF}'),
        // Bidirectional marks, embeddings and isolates. The two overrides are never needed.
        '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202C}' | '\u{2066}'..='\u{2069}' => {
            has_right_to_left && !(before.is_ascii_alphabetic() && after.is_ascii_alphabetic())
        }
        '\u{34F}' => index == 0 && is_shaped(before),
        SOFT_HYPHEN => index == 0 && before.is_alphabetic() && after.is_alphabetic(),
        _ => false,
    };
    run.chars().count() <= MAX_ORDINARY_RUN && run.chars().enumerate().all(has_effect)
}

fn spells_flag(tags: &str, flag: &str) -> bool {
    let with_cancel_tag = flag.chars().chain(['\x7F']);
    tags.chars().map(u32::from).eq(with_cancel_tag.map(|c| FIRST_TAG + u32::from(c)))
}

/// Unicode's `Default_Ignorable_Code_Point`, annotation marks, and controls but for white space.
#[rustfmt::skip]
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(u32::from(c),
        0..=8 | 0xE..=0x1F | 0x7F..=0x9F | 0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5
        | 0x180B..=0x180F | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164
        | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB | 0x1BCA0..=0x1BCA3
        | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}

fn is_right_to_left(c: char) -> bool {
    let is_in_block = matches!(u32::from(c),
        0x590..=0x8FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC | 0x10800..=0x10FFF | 0x1E800..=0x1EFFF);
    is_in_block && !is_invisible(c)
}

/// Scripts whose letters change shape with their neighbours: Arabic, the Indic ones, Mongolian.
fn is_shaped(c: char) -> bool {
    is_right_to_left(c)
        || matches!(u32::from(c),
            0x900..=0x109F | 0x1700..=0x1CFF | 0x2D30..=0x2D7F | 0xA800..=0xABFF | 0x11000..=0x11FFF)
}

/// Thai, Lao, Tibetan, Myanmar and Khmer.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xE00..=0x109F | 0x1780..=0x17FF)
}

fn is_han(c: char) -> bool {
    matches!(u32::from(c), 0x3005..=0x3007 | 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}

/// Ideographs and their punctuation, mathematics, and a few shaped scripts.
fn has_variants(c: char) -> bool {
    is_han(c)
        || is_shaped(c)
        || matches!(u32::from(c),
            0x30 | 0x2018..=0x201D | 0x2100..=0x22FF | 0x2A00..=0x2AFF | 0x3001..=0x3002
            | 0xFF01..=0xFF1F | 0x13000..=0x1342F | 0x1D400..=0x1D7FF)
}

/// The blocks that hold emoji, taken whole, so that next year's are ordinary too.
fn is_symbol(c: char) -> bool {
    matches!(u32::from(c),
        0xA9 | 0xAE | 0x203C | 0x2049 | 0x2100..=0x2BFF | 0x3030 | 0x303D | 0x3297 | 0x3299
        | 0x1F000..=0x1FAFF)
}
