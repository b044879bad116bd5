//! A reply of rows, cut to the length that the model expects.

use super::escape::first_chars;
use super::span::Span;
use super::wording;

/// The most characters in a view, its header and closing hint included.
pub(super) const MAX_CHARS: usize = 16_000;
/// Room for the footnote and the longest hint.
const HINT_CHARS: usize = 240;

pub(super) struct Page {
    text: String,
    chars: usize,
    span: Span,
    next_row: u64,
    /// Where to cut so that a hint still fits: the length of `text`, and the first row left out.
    cut: (usize, u64),
    footnote: Option<&'static str>,
}

impl Page {
    pub fn new(header: String, span: Span) -> Self {
        let (chars, cut) = (header.chars().count(), (header.len(), span.first));
        let mut text = header;
        text.reserve(4096);
        Self { text, chars, span, next_row: span.first, cut, footnote: None }
    }

    /// The number of the row to push next.
    pub fn next_row(&self) -> u64 {
        self.next_row
    }

    /// Sets a short line that follows the rows. Call it before the `push` that must allow for it.
    pub fn set_footnote(&mut self, footnote: &'static str) {
        if self.footnote.replace(footnote).is_none() {
            self.chars += 1 + footnote.chars().count();
        }
    }

    /// Adds a row that `write` appends. After `false` the page is too long, and must be cut.
    #[must_use]
    pub fn push(&mut self, write: impl FnOnce(&mut String)) -> bool {
        let start = self.text.len();
        self.text.push('\n');
        write(&mut self.text);
        let row = &self.text[start..];
        self.chars += if row.is_ascii() { row.len() } else { row.chars().count() };
        self.next_row += 1;
        if self.chars <= MAX_CHARS - HINT_CHARS {
            self.cut = (self.text.len(), self.next_row);
        }
        self.chars <= MAX_CHARS
    }

    pub fn whole(mut self) -> String {
        self.text.extend(self.footnote.into_iter().flat_map(|footnote| ["\n", footnote]));
        self.text
    }

    /// Ends after the last whole row that fits, or if none does, inside the first.
    /// `has_more` says whether rows follow those that were pushed.
    pub fn cut<E>(mut self, has_more: impl FnOnce() -> Result<bool, E>) -> Result<String, E> {
        let (length, first_left_out) = self.cut;
        let hint = if first_left_out > self.span.first {
            self.text.truncate(length);
            wording::cut_before(Span { first: first_left_out, ..self.span })
        } else {
            self.text.truncate(first_chars(&self.text, MAX_CHARS - HINT_CHARS).len());
            let rest = Span { first: first_left_out + 1, ..self.span };
            let goes_on = rest.first < self.next_row || (rest.reaches(rest.first) && has_more()?);
            wording::cut_inside(first_left_out, goes_on.then_some(rest))
        };
        Ok(self.whole() + "\n" + &hint)
    }
}
