//! How much of a `MEMORY.md` Claude Code loads.
//!
//! It takes out the front matter, comments that stand as blocks, and white space at both ends. Of
//! the rest it loads whole lines, up to two limits.

use super::front_matter::Document;
use super::markdown;

const MAX_LINES: usize = 200;
/// Counted in UTF-16 code units, as JavaScript counts.
const MAX_CHARACTERS: usize = 25_000;

/// An index, measured as it is loaded.
#[derive(Default)]
pub(crate) struct Load {
    pub lines: usize,
    pub characters: usize,
    pub cut: Option<Cut>,
}

pub(crate) struct Cut {
    /// The first line of the file that is not loaded whole, counted from 1.
    pub line: usize,
    /// The limit that was passed, such as `200 lines`.
    pub limit: &'static str,
    pub lost_characters: usize,
}

impl Load {
    pub fn of(index: &str) -> Self {
        let lines = kept_lines(index);
        let is_text = |(_, line): &(usize, String)| !line.trim().is_empty();
        let (Some(first), Some(last)) =
            (lines.iter().position(is_text), lines.iter().rposition(is_text))
        else {
            return Self::default();
        };
        let mut load = Self::default();
        for (at, (number, line)) in lines.iter().enumerate().take(last + 1).skip(first) {
            let line = if at == first { line.trim_start() } else { line };
            let line = if at == last { line.trim_end() } else { line };
            load.add_line(*number, line.encode_utf16().count() + usize::from(at > first));
        }
        load
    }

    fn add_line(&mut self, line: usize, characters: usize) {
        self.lines += 1;
        self.characters += characters;
        let limit = match (self.lines > MAX_LINES, self.characters > MAX_CHARACTERS) {
            (true, _) => "200 lines",
            (_, true) => "25,000 characters",
            _ => return,
        };
        self.cut.get_or_insert(Cut { line, limit, lost_characters: 0 }).lost_characters +=
            characters;
    }
}

/// What is left without front matter and comments, each line with its number in the file.
fn kept_lines(index: &str) -> Vec<(usize, String)> {
    let (front, body) = index.split_at(Document::split(index.as_bytes()).body_start);
    let mut number = 1 + front.matches('\n').count();
    let mut lines = vec![(number, String::new())];
    let mut kept_from = 0;
    for comment in
        markdown::block_comments(body).into_iter().chain(std::iter::once(body.len()..body.len()))
    {
        for (at, piece) in body[kept_from..comment.start].split('\n').enumerate() {
            number += usize::from(at > 0);
            match lines.last_mut() {
                Some(open) if at == 0 => *open = (number, std::mem::take(&mut open.1) + piece),
                _ => lines.push((number, piece.into())),
            }
        }
        number += body[comment.clone()].matches('\n').count();
        kept_from = comment.end;
    }
    lines
}
