//! A range of rows.

/// The rows that were asked for, counted from 1 with both ends included.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: u64,
    /// `None` is the last row that there is.
    pub last: Option<u64>,
}

impl Span {
    pub const ALL: Self = Self { first: 1, last: None };

    pub fn reaches(self, row: u64) -> bool {
        self.last.is_none_or(|last| row <= last)
    }
}
