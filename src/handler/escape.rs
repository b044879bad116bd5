//! Makes someone else's text safe to show on one line.

use std::fmt::{self, Write};

/// Displays bytes with an escape, such as `\n` or `\xff`, for all that is not UTF-8 or could break
/// a line, drive a terminal or reorder text. Each escape holds a `\`, which no valid path does.
pub(crate) struct Escaped<'a>(pub &'a [u8]);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            let mut rest = chunk.valid();
            while let Some((at, c)) = rest.char_indices().find(|&(_, c)| forges_a_display(c)) {
                write!(f, "{}{}", &rest[..at], c.escape_default())?;
                rest = &rest[at + c.len_utf8()..];
            }
            f.write_str(rest)?;
            chunk.invalid().escape_ascii().try_for_each(|byte| f.write_char(byte.into()))?;
        }
        Ok(())
    }
}

pub(crate) fn forges_a_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// The first `count` characters of `text`.
pub(crate) fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The start of `text`, escaped, with `…` if there is more.
pub(crate) fn excerpt(text: &str) -> String {
    let start = first_chars(text, 200);
    format!("{}{}", Escaped(start.as_bytes()), if start.len() < text.len() { "…" } else { "" })
}
