//! Shows a file as numbered lines, and reads no further than the reply goes.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::decode::as_utf8;
use super::page::{MAX_CHARS, Page};
use super::result::Failure;
use super::span::Span;
use super::wording;
use crate::path::MemoryPath;

/// The last line whose number fits in six columns.
const MAX_LINES: u64 = 999_999;
/// No more of one line can show, since a character has at most four bytes.
const MAX_LINE_BYTES: u64 = 4 * MAX_CHARS as u64;
/// How far to look for the end of a line that was cut, only to learn whether another follows.
const MAX_LOOKAHEAD_BYTES: u64 = 64 << 20;
/// A line feed, the line's number and a tab.
const ROW_PREFIX_CHARS: usize = 8;

/// `header`, then the lines of `span`. Without a span, an empty file is no error.
pub(super) fn show(
    file: impl Read,
    path: MemoryPath<'_>,
    header: String,
    span: Option<Span>,
) -> Result<String, Failure> {
    let mut file = as_utf8(file);
    let wanted = span.unwrap_or(Span::ALL);
    let skipped = skip_lines(&mut file, (wanted.first - 1).min(MAX_LINES))?;
    let mut page = Page::new(header, wanted);
    let mut line = Vec::with_capacity(256);
    while wanted.reaches(page.next_row()) {
        let number = page.next_row();
        line.clear();
        file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        if line.is_empty() {
            break;
        }
        if number > MAX_LINES {
            return Err(wording::too_many_lines(path));
        }
        let content = decode(&line, line.len() as u64 == MAX_LINE_BYTES).unwrap_or_else(|lossy| {
            page.set_footnote(wording::NOT_UTF8);
            lossy
        });
        if !page.push(|text| write_row(text, number, &content)) {
            return Ok(page.cut(|| has_another_line(&mut file, line.ends_with(b"\n")))?);
        }
    }
    if span.is_some() && page.next_row() == wanted.first {
        return Err(wording::start_past_file(path, wanted.first, skipped));
    }
    Ok(page.whole())
}

/// The first of the lines `written` whose end no view of `text` can show.
pub(super) fn first_too_long(text: &str, path: MemoryPath<'_>, written: Span) -> Option<u64> {
    // This settles nearly every write, whatever its path.
    if text.len() < MAX_CHARS / 2 {
        return None;
    }
    let room = MAX_CHARS - wording::file_header(path).chars().count() - ROW_PREFIX_CHARS;
    let lines = (1..).zip(text.strip_prefix('\u{FEFF}').unwrap_or(text).lines());
    lines
        .skip_while(|(number, _)| *number < written.first)
        .take_while(|(number, _)| written.reaches(*number))
        .find(|(_, line)| line.len() > room && line.chars().count() > room)
        .map(|(number, _)| number)
}

/// Passes over up to `count` lines, and returns how many there were.
fn skip_lines(file: &mut impl BufRead, count: u64) -> io::Result<u64> {
    let mut skipped = 0;
    while skipped < count && file.skip_until(b'\n')? > 0 {
        skipped += 1;
        // Counting the lines of a chunk is much quicker than visiting each. A line takes at least
        // one byte, so this chunk cannot hold too many.
        let buffer = file.fill_buf()?;
        let chunk = &buffer[..(count - skipped).min(buffer.len() as u64) as usize];
        let whole_lines = memchr::memrchr(b'\n', chunk).map_or(0, |last| last + 1);
        skipped += memchr::memchr_iter(b'\n', chunk).count() as u64;
        file.consume(whole_lines);
    }
    Ok(skipped)
}

fn has_another_line(file: &mut impl BufRead, is_at_line_start: bool) -> io::Result<bool> {
    if !is_at_line_start {
        file.take(MAX_LOOKAHEAD_BYTES).skip_until(b'\n')?;
    }
    Ok(!file.fill_buf()?.is_empty())
}

/// A line without its ending. If it is not UTF-8, the error is as much as can be read of it.
fn decode(line: &[u8], is_cut: bool) -> Result<Cow<'_, str>, Cow<'_, str>> {
    let line = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line);
    match str::from_utf8(line) {
        Ok(line) => Ok(line.into()),
        Err(error) if is_cut && error.error_len().is_none() => Ok(String::from_utf8_lossy(line)),
        Err(_) => Err(String::from_utf8_lossy(line)),
    }
}

fn write_row(text: &mut String, number: u64, line: &str) {
    for place in [100_000, 10_000, 1_000, 100, 10, 1] {
        text.push(if number < place {
            ' '
        } else {
            char::from(b'0' + (number / place % 10) as u8)
        });
    }
    text.push('\t');
    text.push_str(line);
}
