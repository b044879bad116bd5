//! JSON Lines: one reply for each request, in order.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;

use super::request::Request;
use super::result::ToolResult;
use super::salvage::IdScanner;
use super::wording;

/// The most bytes in a request, its line ending aside.
const MAX_REQUEST_BYTES: usize = 16 << 20;
/// What a buffer keeps between requests, so that one large request does not hold memory for ever.
const IDLE_BUFFER_BYTES: usize = 128 << 10;
/// Lets a client learn that the process lives before it sends a write, which it could not repeat.
/// This is no command, so it touches no store and no log.
const PING: &[u8] = br#"{"type":"ping"}"#;
const PONG: &[u8] = b"{\"type\":\"tool_result\",\"content\":\"pong\",\"is_error\":false}\n";

pub(super) fn serve(
    mut input: impl BufRead,
    mut output: impl Write,
    answer: impl Fn(&Request<'_>) -> ToolResult,
) -> io::Result<()> {
    let (mut line, mut reply) = (Vec::new(), Vec::new());
    while read_piece(&mut input, &mut line, MAX_REQUEST_BYTES + "\r\n".len())? {
        let content = line.strip_suffix(b"\n").unwrap_or(&line);
        let content = content.strip_suffix(b"\r").unwrap_or(content);
        let request = if content.len() > MAX_REQUEST_BYTES {
            let id = skip_line(&mut input, &mut line)?;
            Request::unreadable(id, wording::request_too_large(MAX_REQUEST_BYTES))
        } else {
            match content.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(content) {
                blank if blank.trim_ascii().is_empty() => continue,
                PING => {
                    output.write_all(PONG)?;
                    output.flush()?;
                    continue;
                }
                content => Request::from_line(content),
            }
        };
        reply.clear();
        reply.shrink_to(IDLE_BUFFER_BYTES);
        answer(&request)
            .serialize(&mut serde_json::Serializer::with_formatter(&mut reply, OneLine))?;
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(())
}

/// Reads to the end of the line, but no more than `limit` bytes. `false` is the end of the input.
fn read_piece(input: &mut impl BufRead, piece: &mut Vec<u8>, limit: usize) -> io::Result<bool> {
    piece.clear();
    piece.shrink_to(IDLE_BUFFER_BYTES);
    Ok(input.take(limit as u64).read_until(b'\n', piece)? > 0)
}

/// Drops the line that starts with `piece`, all but its id.
fn skip_line(input: &mut impl BufRead, piece: &mut Vec<u8>) -> io::Result<Option<String>> {
    let mut scanner = IdScanner::default();
    loop {
        scanner.feed(piece);
        if piece.ends_with(b"\n") || !read_piece(input, piece, IDLE_BUFFER_BYTES)? {
            return Ok(scanner.into_id());
        }
    }
}

/// Also escapes the line breaks that JSON allows raw, since Python's `splitlines` and Node's
/// `readline` would cut a reply in two at them.
struct OneLine;

impl serde_json::ser::Formatter for OneLine {
    fn write_string_fragment<W>(&mut self, writer: &mut W, mut text: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        let is_break = |&(_, c): &(usize, char)| matches!(c, '\u{85}' | '\u{2028}' | '\u{2029}');
        if !text.is_ascii() {
            while let Some((at, c)) = text.char_indices().find(is_break) {
                write!(writer, "{}\\u{:04x}", &text[..at], u32::from(c))?;
                text = &text[at + c.len_utf8()..];
            }
        }
        writer.write_all(text.as_bytes())
    }
}
