//! The names that a store keeps for itself.

const RESERVED_PREFIX: &[u8] = b".pathwarden";

/// Whether `name` is kept for temporary files, bookkeeping and tenants.
///
/// Bytes past ASCII are skipped, since a disk that folds case may also ignore invisible characters.
pub(crate) fn is_reserved(name: &[u8]) -> bool {
    let ascii = name.iter().filter(|byte| byte.is_ascii()).map(u8::to_ascii_lowercase);
    ascii.take(RESERVED_PREFIX.len()).eq(RESERVED_PREFIX.iter().copied())
}

/// The name of a note or a partition: 1 to 128 of `a`–`z`, `0`–`9` and `-`.
///
/// It is safe as part of a file name, also on a disk that folds case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key<'a>(&'a str);

impl<'a> Key<'a> {
    /// Returns `None` if `text` is not of that form.
    #[must_use]
    pub fn new(text: &'a str) -> Option<Self> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        ((1..=128).contains(&text.len()) && text.bytes().all(is_allowed)).then_some(Self(text))
    }

    /// The key's text.
    #[must_use]
    pub const fn as_str(self) -> &'a str {
        self.0
    }
}
