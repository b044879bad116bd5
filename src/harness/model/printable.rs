//! Makes text from a subject, a payload or an edited report safe to show.

/// `text` on one line, with an escape for each character that a terminal would obey, that XML
/// forbids, or that a reader could not see.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_ascii_graphic() {
            shown.push(c);
        } else {
            shown.extend(c.escape_debug());
        }
    }
    shown
}

/// `text`, cut in the middle if it has more than `most` characters.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let (head, tail) = (most * 3 / 4, most / 4);
    let start: String = text.chars().take(head).collect();
    let end: String = text.chars().skip(length - tail).collect();
    format!("{start}[{} more characters]{end}", length - head - tail)
}

/// The same JSON, with an escape for each character that [`printable`] would escape.
pub(crate) fn printable_json(json: &str) -> String {
    let mut shown = String::new();
    for c in json.chars() {
        if matches!(c, '\n' | ' '..='~') || c.escape_debug().len() == 1 {
            shown.push(c);
        } else {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    shown
}
