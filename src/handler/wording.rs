//! All that the handler tells a model, with each failure's stable code.
//!
//! The first two parts are the replies that the memory tool's documentation recommends. Models
//! have seen them, so they stay exactly as they are, uneven as that is.

use std::collections::BTreeSet;
use std::io;
use std::str::Utf8Error;

use super::escape::{excerpt, first_chars};
use super::result::Failure;
use super::span::Span;
use crate::path::{MemoryPath, PathError};
use crate::store::{ErrorKind, StoreError};

const NOT_FOUND: &str = ErrorKind::NotFound.code();
const ALREADY_EXISTS: &str = ErrorKind::AlreadyExists.code();
const COMMANDS: &str = "view, create, str_replace, insert, delete or rename";
const MAX_ECHOED_CHARS: usize = 8000;
const MAX_NAMED_CODE_POINTS: usize = 8;
const MAX_TOOL_NAME_BYTES: usize = 128;

pub const A_STRING: &str = "a string";
pub const AN_OBJECT: &str = "an object";
pub const AN_INTEGER: &str = "a whole number";
pub const A_RANGE: &str = "two line numbers, such as [1, 20]";

macro_rules! failure {
    ($code:expr, $($message:tt)+) => { Failure::new($code, format!($($message)+)) };
}

// The documented successes.

pub fn listing_header(path: MemoryPath<'_>) -> String {
    format!(
        "Here're the files and directories up to 2 levels deep in {path}, \
         excluding hidden items and node_modules:"
    )
}

pub fn file_header(path: MemoryPath<'_>) -> String {
    format!("Here's the content of {path} with line numbers:")
}

pub fn created(path: MemoryPath<'_>) -> String {
    format!("File created successfully at: {path}")
}

pub fn replaced() -> String {
    "The memory file has been edited.".into()
}

pub fn inserted(path: MemoryPath<'_>) -> String {
    format!("The file {path} has been edited.")
}

pub fn deleted(path: MemoryPath<'_>) -> String {
    format!("Successfully deleted {path}")
}

pub fn renamed(from: MemoryPath<'_>, to: MemoryPath<'_>) -> String {
    format!("Successfully renamed {from} to {to}")
}

// The documented failures.

pub fn nothing_to_view(path: MemoryPath<'_>) -> Failure {
    failure!(NOT_FOUND, "The path {path} does not exist. Please provide a valid path.")
}

pub fn too_many_lines(path: MemoryPath<'_>) -> Failure {
    failure!("too-many-lines", "File {path} exceeds maximum line limit of 999,999 lines.")
}

pub fn file_exists(path: MemoryPath<'_>) -> Failure {
    failure!(ALREADY_EXISTS, "Error: File {path} already exists")
}

pub fn nothing_to_replace_in(path: MemoryPath<'_>) -> Failure {
    failure!(NOT_FOUND, "Error: The path {path} does not exist. Please provide a valid path.")
}

pub fn no_match(path: MemoryPath<'_>, old: &str) -> Failure {
    let old = echo(old);
    failure!(
        "no-match",
        "No replacement was performed, old_str `{old}` did not appear verbatim in {path}."
    )
}

pub fn several(old: &str, lines: &[u64], has_more: bool) -> Failure {
    let old = echo(old);
    let lines = lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    let more = if has_more { " and more" } else { "" };
    failure!(
        "several-matches",
        "No replacement was performed. Multiple occurrences of old_str `{old}` in lines: \
         {lines}{more}. Please ensure it is unique"
    )
}

pub fn missing(path: MemoryPath<'_>) -> Failure {
    failure!(NOT_FOUND, "Error: The path {path} does not exist")
}

pub fn bad_insert_line(line: i128, line_count: u64) -> Failure {
    failure!(
        "out-of-range",
        "Error: Invalid `insert_line` parameter: {line}. \
         It should be within the range of lines of the file: [0, {line_count}]"
    )
}

pub fn destination_exists(to: MemoryPath<'_>) -> Failure {
    failure!(ALREADY_EXISTS, "Error: The destination {to} already exists")
}

// Hints that follow a documented reply, on a line of their own.

pub fn lookalike_path(sent: MemoryPath<'_>, stored: &str) -> String {
    let difference = difference(sent.as_str(), stored);
    format!("(A path that looks the same exists, {difference}. Copy it exactly: {stored})")
}

pub fn lookalike_text(sent: &str, stored: &str, line: usize) -> String {
    let stored = stored.replace("\r\n", "\n");
    let (difference, stored) = (difference(sent, &stored), echo(&stored));
    format!("(Line {line} has text that looks the same, {difference}. Copy it exactly: `{stored}`)")
}

pub fn line_too_long(line: u64) -> String {
    format!(
        "(Line {line} is too long to view whole, since a view ends at 16,000 characters. \
         Break it into shorter lines.)"
    )
}

/// Names the code points, since a model cannot see how the two differ.
fn difference(sent: &str, stored: &str) -> String {
    let unusual = |text: &str| text.chars().filter(|c| !c.is_ascii()).collect::<BTreeSet<_>>();
    let only_in = |text, other| {
        let only = &unusual(text) - &unusual(other);
        let named = only.iter().take(MAX_NAMED_CODE_POINTS).map(|&c| format!("U+{:04X}", c as u32));
        named.collect::<Vec<_>>().join(", ")
    };
    match (only_in(stored, sent).as_str(), only_in(sent, stored).as_str()) {
        ("", "") => "stored in another Unicode form".into(),
        ("", lacking) => format!("stored without {lacking}"),
        (added, _) => format!("stored with {added}"),
    }
}

// Views that show less than the file holds.

pub const NOT_UTF8: &str =
    "(This file is not UTF-8 text. What cannot be read is shown as \u{FFFD}.)";

pub fn cut_before(rest: Span) -> String {
    format!("(Cut at 16,000 characters. To see the rest, view this path with {}.)", range(rest))
}

pub fn cut_inside(line: u64, rest: Option<Span>) -> String {
    let cut = format!("Cut at 16,000 characters. Line {line} is too long to show whole.");
    match rest {
        Some(rest) => format!("({cut} To go on, view this path with {}.)", range(rest)),
        None => format!("({cut})"),
    }
}

// Requests that cannot be read.

pub fn request_too_large(limit: usize) -> Failure {
    let limit = size(limit as u64);
    failure!("request-too-large", "Error: The request is over the limit of {limit}. Send less.")
}

pub fn request_not_utf8(error: &Utf8Error) -> Failure {
    let offset = error.valid_up_to();
    failure!("malformed-request", "Error: The request is not valid UTF-8, at byte {offset}.")
}

pub fn not_json(error: &serde_json::Error) -> Failure {
    // serde_json's own words for these do not name the cause.
    let cause = error.to_string();
    let cause = cause
        .replace("unexpected end of hex escape", "a lone surrogate")
        .replace("lone leading surrogate in hex escape", "a lone surrogate")
        .replace("recursion limit exceeded", "nesting past the limit of 127 levels");
    failure!("malformed-request", "Error: The request is not valid JSON: {cause}.")
}

pub fn not_a_request() -> Failure {
    failure!(
        "malformed-request",
        "Error: The request must be a JSON object: a `tool_use` block, or its `input`."
    )
}

/// The name is quoted whole or not at all: part of a credential could not be recognised as one.
pub fn other_tool(name: &str) -> Failure {
    let is_short = name.len() <= MAX_TOOL_NAME_BYTES;
    let name = if is_short { format!(" `{}`", excerpt(name)) } else { String::new() };
    failure!("unknown-tool", "Error: Unknown tool{name}. This is the `memory` tool.")
}

// Commands that make no sense.

pub fn missing_command() -> Failure {
    failure!("missing-field", "Error: Missing required parameter `command`. Use {COMMANDS}.")
}

pub fn unknown_command(name: &str) -> Failure {
    failure!("unknown-command", "Error: Unknown command `{}`. Use {COMMANDS}.", excerpt(name))
}

pub fn missing_field(field: &str) -> Failure {
    failure!("missing-field", "Error: Missing required parameter `{field}`.")
}

pub fn wrong_type(field: &str, expected: &str) -> Failure {
    failure!("invalid-field", "Error: Invalid `{field}` parameter. It should be {expected}.")
}

pub fn refused_path(field: &str, text: &str, error: PathError, guess: Option<&str>) -> Failure {
    let guess = guess.map(|guess| format!(" Did you mean {guess}?")).unwrap_or_default();
    failure!(
        error.code(),
        "Error: Invalid `{field}` parameter: `{}`. {error}{guess}",
        excerpt(text)
    )
}

pub fn empty_old_str() -> Failure {
    failure!(
        "invalid-field",
        "Error: Invalid `old_str` parameter. It cannot be empty. To add text, use `insert`."
    )
}

pub fn impossible_range(first: i128, last: i128) -> Failure {
    failure!(
        "out-of-range",
        "Error: Invalid `view_range` parameter: [{first}, {last}]. \
         Lines count from 1, and the end is -1 or not before the start."
    )
}

pub fn start_past_file(path: MemoryPath<'_>, first: u64, lines: u64) -> Failure {
    let plural = if lines == 1 { "" } else { "s" };
    failure!(
        "out-of-range",
        "Error: Invalid `view_range` parameter. It starts at {first}, \
         but {path} has {lines} line{plural}."
    )
}

pub fn start_past_listing(path: MemoryPath<'_>, first: u64, rows: u64) -> Failure {
    let plural = if rows == 1 { "" } else { "s" };
    failure!(
        "out-of-range",
        "Error: Invalid `view_range` parameter. It starts at {first}, \
         but the listing of {path} has {rows} row{plural}."
    )
}

// Limits.

pub fn file_too_large(path: MemoryPath<'_>, bytes: u64, limit: u64) -> Failure {
    failure!(
        "file-too-large",
        "Error: At {bytes} bytes, {path} is over the limit of {} for a file that is written or \
         edited. Keep the text in several smaller files.",
        size(limit)
    )
}

pub fn file_not_utf8(path: MemoryPath<'_>) -> Failure {
    failure!(
        "not-utf8",
        "Error: {path} is not UTF-8 text, so an edit could damage it. Create a new file instead."
    )
}

pub fn image_too_large(path: MemoryPath<'_>, max_bytes: usize, max_side: usize) -> Failure {
    failure!(
        "image-too-large",
        "Error: The image {path} is too large to view. The limit is {max_bytes} bytes \
         (5 MB once encoded) and {max_side} pixels a side."
    )
}

pub fn child_past_limits(child: MemoryPath<'_>, error: PathError) -> Failure {
    failure!(error.code(), "Error: The rename would move {child} past a limit. {error}")
}

/// A store's or a policy's message is written for the model, and holds no host path.
impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        failure!(error.kind().code(), "Error: {error}")
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast::<StoreError>().unwrap_or_else(StoreError::from).into()
    }
}

fn echo(text: &str) -> String {
    let start = first_chars(text, MAX_ECHOED_CHARS);
    [start, if start.len() < text.len() { "…" } else { "" }].concat()
}

fn range(span: Span) -> String {
    format!("view_range [{}, {}]", span.first, span.last.map_or(-1, i128::from))
}

fn size(bytes: u64) -> String {
    match bytes >> 20 {
        mib @ 1.. if mib << 20 == bytes => format!("{mib} MiB ({bytes} bytes)"),
        _ => format!("{bytes} bytes"),
    }
}
