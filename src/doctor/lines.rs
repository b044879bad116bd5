//! Looks at each line of a text file of any size, for hidden characters and conflict markers.

use super::hidden;
use super::markdown::Page;
use super::report::{Fault, Findings};

/// A longer line is looked at in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) struct Lines<'a> {
    path: &'a str,
    page: &'a Page,
    /// The start of a line whose end has not come yet, and that line's number.
    open: Vec<u8>,
    number: usize,
    is_in_conflict: bool,
}

impl<'a> Lines<'a> {
    pub fn new(path: &'a str, page: &'a Page) -> Self {
        Self { path, page, open: Vec::new(), number: 1, is_in_conflict: false }
    }

    pub fn feed(&mut self, bytes: &[u8], findings: &mut Findings) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.open.extend_from_slice(piece);
            if piece.ends_with(b"\n") || self.open.len() > MAX_LINE_BYTES {
                self.finish_line(findings);
                self.number += usize::from(piece.ends_with(b"\n"));
            }
        }
    }

    pub fn finish_line(&mut self, findings: &mut Findings) {
        let mut add =
            |fault, message: &str| findings.add(fault, self.path, Some(self.number), message);
        let line = String::from_utf8_lossy(&self.open);
        if let Some(hidden) = hidden::in_line(&line).next() {
            let what = hidden.describe();
            add(
                Fault::HiddenText,
                &format!("The line holds {what}. A model reads what you cannot see."),
            );
        }
        // `=======` also underlines a heading, and a note may show markers in a block of code.
        let marker = line.split_ascii_whitespace().next().filter(|word| line.starts_with(word));
        if let Some(marker @ ("<<<<<<<" | ">>>>>>>")) = marker
            && !self.page.is_code(self.number)
        {
            let opens = marker == "<<<<<<<";
            if opens || !self.is_in_conflict {
                add(Fault::ConflictMarker, "A merge left a conflict marker. Keep one side.");
            }
            self.is_in_conflict = opens;
        }
        self.open.clear();
    }
}
