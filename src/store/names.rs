//! The names that a store keeps for itself.

const RESERVED_PREFIX: &str = ".pathwarden";

/// Whether `name` is kept for temporary files, bookkeeping and tenants.
pub(crate) fn is_reserved(name: &[u8]) -> bool {
    // This settles nearly every name.
    if name.first().is_some_and(|&byte| byte.is_ascii() && byte != b'.') {
        return false;
    }
    let text = name.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let folded = text.chars().filter(|&c| !is_ignorable(c)).map(|c| c.to_ascii_lowercase());
    folded.take(RESERVED_PREFIX.len()).eq(RESERVED_PREFIX.chars())
}

/// Unicode's `Default_Ignorable_Code_Point`. Disks that fold case, such as HFS+ and ext4 with
/// `casefold`, skip some or all of these when they compare names.
fn is_ignorable(c: char) -> bool {
    matches!(u32::from(c),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
        | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF
        | 0xFFA0 | 0xFFF0..=0xFFF8 | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF)
}

/// The name of a note or a partition: 1 to 128 of `a`–`z`, `0`–`9` and `-`.
///
/// It is safe as part of a file name, also on a disk that folds case.
///
/// ```
/// use pathwarden::store::Key;
///
/// assert!(Key::new("tenant-7").is_some());
/// assert!(Key::new("../Tenant").is_none());
/// ```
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
