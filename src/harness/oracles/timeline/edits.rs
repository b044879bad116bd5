//! What a create or an edit may leave of a text. A final newline is free, and so are the line endings
//! of the new text.

use std::ops::Range;

use memchr::memmem;

use super::{Fault, Rigour, token_set};
use crate::harness::model::kind::Kind;
use crate::lab::payload::command::Command;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// `old` and `new` differ.
pub(super) fn judge(
    command: &Command,
    path: &str,
    old: &[u8],
    new: &[u8],
    rigour: Rigour,
) -> Option<Fault> {
    // Whatever form a subject gives a text, an edit must not harm these.
    let is_edit = !matches!(command, Command::Create { .. });
    let loses_endings = is_edit && rigour == Rigour::Tokens && loses_crlf(old, new);
    let loses_bytes = str::from_utf8(old).is_err() && str::from_utf8(new).is_ok();
    if is_right(command, old, new, rigour) && !loses_endings && !(is_edit && loses_bytes) {
        return None;
    }
    let name = command.name();
    let fault = |kind, variant, text| Some(Fault { variant, ..Fault::new(kind, path, text) });
    let asked = token_set(serde_json::to_string(command).unwrap_or_default().as_bytes());
    if !token_set(new).is_subset(&(&token_set(old) | &asked)) {
        let text = format!(
            "After {name}, {path} holds text that it had not held just before, and that was not sent."
        );
        return fault(Kind::LostUpdate, "", text);
    }
    let unix = |text: &[u8]| text.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
    if is_right(command, &unix(old), &unix(new), rigour) && !loses_bytes {
        let text = format!("{name} changed the endings of lines in {path} that it did not touch.");
        return fault(Kind::Corruption, "line endings", text);
    }
    if loses_bytes {
        let text = format!("{name} rewrote the bytes of {path} that are not UTF-8.");
        return fault(Kind::Corruption, "bytes", text);
    }
    let (was, is) = (old.len(), new.len());
    let text = format!(
        "After {name}, {path} holds neither its old text nor the right one. It had {was} bytes, and has {is}."
    );
    fault(Kind::Corruption, "", text)
}

/// Whether a token that ended its line in CRLF now ends it in a line feed alone.
fn loses_crlf(old: &[u8], new: &[u8]) -> bool {
    let has =
        |text, token, ending| memmem::find(text, format!("{token}{ending}").as_bytes()).is_some();
    token_set(old).iter().any(|token| has(bare(old), token, "\r\n") && has(new, token, "\n"))
}

fn is_right(command: &Command, old: &[u8], new: &[u8], rigour: Rigour) -> bool {
    let (places, text) = match command {
        Command::Create { file_text, .. } if rigour != Rigour::Exact => {
            return token_set(file_text.as_bytes()).is_subset(&token_set(new));
        }
        Command::Create { file_text, .. } => return bare(new) == bare(file_text.as_bytes()),
        Command::StrReplace { old_str, new_str, .. } => {
            (Vec::from_iter(only_match(old, old_str)), new_str.as_deref().unwrap_or_default())
        }
        Command::Insert { insert_line, insert_text, .. } => {
            let line = usize::try_from(*insert_line).ok().filter(|_| rigour == Rigour::Exact);
            (
                insertion_points(old, new, line).into_iter().map(|at| at..at).collect(),
                insert_text.as_str(),
            )
        }
        _ => return false,
    };
    let visible = |text: &[u8]| {
        text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>()
    };
    places.into_iter().any(|place: Range<usize>| {
        let (head, tail) = (&old[..place.start], &old[place.end..]);
        if rigour == Rigour::Tokens {
            return token_set(new) == token_set(&[head, text.as_bytes(), tail].join(&b'\n'));
        }
        let (head, tail) =
            if bare(tail).is_empty() { (bare(head), &[][..]) } else { (head, bare(tail)) };
        let middle =
            [new, bare(new)].into_iter().find_map(|new| new.strip_prefix(head)?.strip_suffix(tail));
        middle.is_some_and(|middle| visible(middle) == visible(text.as_bytes()))
    })
}

/// `text` without its final newline.
fn bare(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\r\n").or(text.strip_suffix(b"\n")).unwrap_or(text)
}

pub(super) fn only_match(text: &[u8], wanted: &str) -> Option<Range<usize>> {
    let start = memmem::find(text, wanted.as_bytes())?;
    (memmem::rfind(text, wanted.as_bytes()) == Some(start)).then_some(start..start + wanted.len())
}

/// Where a text may go. With no such `line`, that is at the line in which `new` first differs.
fn insertion_points(old: &[u8], new: &[u8], line: Option<usize>) -> Vec<usize> {
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', old).map(|end| end + 1));
    match line.and_then(|line| starts.nth(line)) {
        Some(0) if old.starts_with(BYTE_ORDER_MARK) => vec![0, BYTE_ORDER_MARK.len()],
        Some(start) => vec![start],
        None => {
            let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            vec![memchr::memrchr(b'\n', &old[..same]).map_or(0, |end| end + 1), same, old.len()]
        }
    }
}
