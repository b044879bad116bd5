//! Random names and tokens that follow from a seed.

/// No hex digit, so a word never completes an escape. No letter of `memories`, so a handler that
/// strips that prefix as a set of characters is caught only by the probe that looks for it.
const LETTERS: &[u8] = b"ghjklnpqtvwxyz";
const WORD: usize = 8;
const TOKEN: usize = 14;

/// A stream of words. It is SplitMix64, written out so that a seed means the same probes in
/// every release.
#[derive(Clone, Debug)]
pub struct Words {
    state: u64,
}

impl Words {
    /// Streams with different labels are independent.
    #[must_use]
    pub fn new(seed: u64, label: &str) -> Self {
        let mut words = Self { state: seed };
        for byte in label.bytes() {
            words.state = words.number() ^ u64::from(byte);
        }
        words
    }

    /// The next 64 random bits.
    pub fn number(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn letters(&mut self, count: usize) -> String {
        let letter = |_| char::from(LETTERS[(self.number() % LETTERS.len() as u64) as usize]);
        (0..count).map(letter).collect()
    }

    /// A name for a directory.
    pub fn word(&mut self) -> String {
        self.letters(WORD)
    }

    /// Whether `name` could be a [`word`](Self::word) or a [`file`](Self::file).
    #[must_use]
    pub fn is_name(name: &str) -> bool {
        let stem = name.strip_suffix(".md").unwrap_or(name);
        stem.len() == WORD && Self::occur_in(stem)
    }

    /// Whether `text` holds something that could have come from here.
    #[must_use]
    pub fn occur_in(text: &str) -> bool {
        Self::all_in(text).next().is_some()
    }

    /// Each stretch of `text` that could be a [`word`](Self::word).
    pub fn all_in(text: &str) -> impl Iterator<Item = &str> {
        runs(text).flat_map(|run| (WORD..=run.len()).map(move |end| &run[end - WORD..end]))
    }

    /// `text` without its random words, which is the same for each probe of one kind.
    #[must_use]
    pub fn removed_from(text: &str) -> String {
        Self::all_in(text).fold(text.to_owned(), |rest, word| rest.replace(word, ""))
    }

    /// Each stretch of `text` that holds words, whole.
    pub fn runs_in(text: &str) -> impl Iterator<Item = &str> {
        runs(text).filter(|run| run.len() >= WORD)
    }

    /// What could be [`token`](Self::token)s in `text`, in order.
    #[must_use]
    pub fn tokens_in(text: &str) -> Vec<&str> {
        // An escape such as `\n` or `\t` may have put a letter in front.
        runs(text).filter_map(|run| run.get(run.len().checked_sub(TOKEN)?..)).collect()
    }

    /// Enough of a [`token`](Self::token) to find it by, and too little to be taken for it.
    #[must_use]
    pub fn core_of(token: &str) -> &str {
        token.get(2..TOKEN - 2).unwrap_or(token)
    }

    /// A name for a file. Some handlers allow only a few extensions.
    pub fn file(&mut self) -> String {
        self.word() + ".md"
    }

    /// Text that no reply holds by chance.
    pub fn token(&mut self) -> String {
        self.letters(TOKEN)
    }
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !u8::try_from(c).is_ok_and(|byte| LETTERS.contains(&byte)))
}
