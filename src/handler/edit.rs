//! Edits of text, with no I/O. An edit changes no byte but those that it was asked to.
//!
//! A model writes LF, and people's files may have CRLF or a mixture. So an LF that a model sends
//! matches either ending, and is written as the ending that it replaces, or else as that of the
//! line where it lands.

use std::borrow::Cow;
use std::iter::repeat;
use std::ops::{Range, RangeInclusive};

use memchr::{memchr_iter, memmem};

const BOM: char = '\u{FEFF}';
/// Each costs one more search, so the cap also keeps the time linear.
const MAX_REPORTED_LINES: usize = 50;

pub(super) struct Replaced {
    pub text: String,
    /// The lines that hold the new text, counted from 1.
    pub lines: RangeInclusive<u64>,
}

pub(super) enum ReplaceError {
    Empty,
    NoMatch,
    Several { lines: Vec<u64>, has_more: bool },
}

/// Replaces the only occurrence of `old`. Occurrences that overlap count as several.
pub(super) fn replace(text: &str, old: &str, new: &str) -> Result<Replaced, ReplaceError> {
    if old.is_empty() {
        return Err(ReplaceError::Empty);
    }
    // Whoever spells out a CR means that very byte.
    let is_exact = !text.contains("\r\n") || (old.contains('\r') && text.contains(old));
    let searched = if is_exact { Cow::Borrowed(text) } else { text.replace("\r\n", "\n").into() };
    let start = find_only(&searched, old)?;
    let first_line = 1 + line_feeds(&searched[..start]);
    let lines = first_line..=first_line + line_feeds(new.strip_suffix('\n').unwrap_or(new));

    let offset = |at| if is_exact { at } else { unfolded_offset(text, at) };
    // What `old` and `new` share is left alone, and so keeps its own endings.
    let (head, tail) = if is_exact || new.contains('\r') { (0, 0) } else { shared_ends(old, new) };
    let range = offset(start + head)..offset(start + old.len() - tail);
    let replaced_endings = endings(&text[range.clone()]);
    let endings = replaced_endings.chain(repeat(ending_at(text, range.end)));
    let new = with_endings(&new[head..new.len() - tail], endings);
    Ok(Replaced { text: splice(text, range, &new), lines })
}

/// Adds `new` as whole lines after line `after`. The error is the number of lines in `text`.
pub(super) fn insert(text: &str, after: i128, new: &str) -> Result<String, u64> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let lines = body.split_inclusive('\n');
    let count = lines.clone().count();
    let after = usize::try_from(after).ok().filter(|&after| after <= count).ok_or(count as u64)?;
    let at = text.len() - body.len() + lines.take(after).map(str::len).sum::<usize>();

    let before = if after > 0 && !text[..at].ends_with('\n') { "\n" } else { "" };
    let lines = [before, new, if new.ends_with('\n') { "" } else { "\n" }].concat();
    let ending = ending_at(text, at.saturating_sub(1));
    Ok(splice(text, at..at, &with_endings(&lines, repeat(ending))))
}

fn find_only(text: &str, old: &str) -> Result<usize, ReplaceError> {
    let (text, finder) = (text.as_bytes(), memmem::Finder::new(old));
    let find_from = |from: usize| Some(from + finder.find(&text[from..])?);
    let first = find_from(0).ok_or(ReplaceError::NoMatch)?;
    if find_from(first + 1).is_none() {
        return Ok(first);
    }
    let on_a_later_line = |&at: &usize| find_from(at + memchr::memchr(b'\n', &text[at..])? + 1);
    let mut starts = std::iter::successors(Some(first), on_a_later_line);
    let line_of = |at: usize| 1 + memchr_iter(b'\n', &text[..at]).count() as u64;
    let lines = starts.by_ref().take(MAX_REPORTED_LINES).map(line_of).collect();
    Err(ReplaceError::Several { lines, has_more: starts.next().is_some() })
}

/// How many bytes `a` and `b` share at the start, and then at the end.
fn shared_ends(a: &str, b: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let head = shared(a.chars().zip(b.chars()));
    (head, shared(a[head..].chars().rev().zip(b[head..].chars().rev())))
}

/// Where in `text` an offset lies that was counted with each CRLF as one byte.
fn unfolded_offset(text: &str, folded: usize) -> usize {
    let crlfs = memmem::find_iter(text.as_bytes(), "\r\n").enumerate();
    folded + crlfs.take_while(|(earlier, at)| at - earlier < folded).count()
}

/// The ending of the line that holds `offset`, or if it has none, of the line before.
fn ending_at(text: &str, offset: usize) -> &'static str {
    let (before, after) = text.as_bytes().split_at(offset);
    let next = memchr::memchr(b'\n', after).map(|at| offset + at);
    match next.or_else(|| memchr::memrchr(b'\n', before)) {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

fn endings(text: &str) -> impl Iterator<Item = &'static str> {
    memchr_iter(b'\n', text.as_bytes()).map(|at| ending_at(text, at))
}

/// Gives each line the next of `endings`. A line that has CRLF keeps it.
fn with_endings<'a>(text: &str, endings: impl Iterator<Item = &'a str>) -> String {
    let mut result = String::with_capacity(text.len());
    for (line, ending) in text.split_inclusive('\n').zip(endings) {
        match line.strip_suffix('\n') {
            Some(content) if !content.ends_with('\r') => result.extend([content, ending]),
            _ => result.push_str(line),
        }
    }
    result
}

fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

fn line_feeds(text: &str) -> u64 {
    memchr_iter(b'\n', text.as_bytes()).count() as u64
}
