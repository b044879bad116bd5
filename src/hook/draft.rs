//! A file as it is, and as it would be after a change.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::call::{Change, Edit, MAX_BYTES};
use crate::handler::decode::as_utf8;
use crate::handler::lookalike;

pub(super) struct Draft {
    pub before: String,
    pub after: String,
}

impl Draft {
    /// The error is a reason to deny the change.
    pub fn new(file: &Path, change: &Change) -> Result<Self, String> {
        let before = match (read(file), change) {
            (Ok(before), _) => before,
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => String::new(),
            (Err(_), Change::Write(_)) => String::new(),
            (Err(error), Change::Edit(_)) => {
                return Err(format!("The file cannot be checked: {error}. Replace it with Write."));
            }
        };
        let after = match change {
            Change::Write(content) => content.strip_prefix('\u{FEFF}').unwrap_or(content).into(),
            Change::Edit(edits) => edits.iter().try_fold(before.clone(), apply)?,
        };
        Ok(Self { before, after })
    }
}

fn read(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if as_utf8(File::open(file)?).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn apply(text: String, edit: &Edit) -> Result<String, String> {
    let Edit { old_string, new_string, replace_all } = edit;
    let old = match text.contains(old_string) {
        true => Some(old_string.as_str()),
        // Claude Code also matches across line endings and curly quotes.
        false => lookalike::find(&text, old_string).map(|found| &text[found]),
    };
    // An edit that matches nothing should fail. In case it does not, what it adds is still judged.
    let Some(old) = old.filter(|old| !old.is_empty()) else {
        return Ok(if text.is_empty() {
            new_string.clone()
        } else {
            format!("{text}\n{new_string}")
        });
    };
    let count = if *replace_all == Some(true) { text.matches(old).count() } else { 1 };
    if count.saturating_mul(new_string.len()) > MAX_BYTES {
        return Err(format!(
            "The edit would add over {} MiB. Keep memories short.",
            MAX_BYTES >> 20
        ));
    }
    // Claude Code takes the line break away with text that it deletes from the end of a line.
    let with_break = ["\n", "\r\n"].map(|line_break| format!("{old}{line_break}"));
    let is_deleted = new_string.is_empty() && !old.ends_with('\n');
    Ok(match with_break.iter().find(|it| is_deleted && text.contains(*it)) {
        Some(line_end) => text.replacen(line_end, "", count).replacen(old, "", count - 1),
        None => text.replacen(old, new_string, count),
    })
}
