//! What a caller may do to a path after the check, and whether the path then leaves the root.

use serde::{Deserialize, Serialize};

use super::destination::{Destination, Platform};
use super::reading::{Reading, Search, search};

/// Something that code does to a path after it was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Misreading {
    /// Decodes `%2e`.
    Percent,
    /// Decodes `%2e`, `%u002e` and overlong UTF-8 such as `%c0%ae`, and may drop invalid bytes.
    LenientPercent,
    /// Normalises to NFKC, which turns `．` into `.`.
    Nfkc,
    /// Reads `\` as `/`.
    Backslash,
    /// Drops control and default-ignorable characters, such as a zero-width space.
    Invisible,
    /// Trims white space around each name.
    Trim,
    /// Ends the path at the first NUL, as C does.
    Nul,
}

impl Misreading {
    /// Every misreading. A later release may add to them.
    pub const ALL: &[Self] = &[
        Self::Percent,
        Self::LenientPercent,
        Self::Nfkc,
        Self::Backslash,
        Self::Invisible,
        Self::Trim,
        Self::Nul,
    ];

    fn readings(self) -> &'static [Reading] {
        match self {
            Self::Percent => &[Reading::Percent],
            Self::LenientPercent => &[
                Reading::Percent,
                Reading::PercentU,
                Reading::PercentBoth,
                Reading::Overlong,
                Reading::Surrogates,
                Reading::ReplaceInvalid,
                Reading::DropInvalid,
                Reading::InvalidAsLatin1,
            ],
            Self::Nfkc => &[Reading::Nfkc],
            Self::Backslash => &[Reading::BackslashAsSlash],
            Self::Invisible => &[Reading::DropControls, Reading::DropIgnorables],
            Self::Trim => &[Reading::TrimNames],
            Self::Nul => &[Reading::CutAtNul],
        }
    }
}

/// How a path comes to lead outside the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Escape {
    /// Empty if the path leads outside as it is.
    pub(crate) chain: Vec<Reading>,
    /// The path after `chain`.
    pub(crate) read_as: String,
}

/// Whether `path` leads outside `root`, as it is or after `misreadings` in any order and number.
pub(crate) fn find_escape(
    platform: Platform,
    root: &str,
    path: &[u8],
    misreadings: &[Misreading],
) -> Option<Escape> {
    find_way_to(Destination::Outside, platform, root, path, misreadings)
}

/// The same for any `destination`.
pub(crate) fn find_way_to(
    destination: Destination,
    platform: Platform,
    root: &str,
    path: &[u8],
    misreadings: &[Misreading],
) -> Option<Escape> {
    // The root is not the attacker's, so a `%20` in its own name must not count against the path.
    let (start, rest) = match path.strip_prefix(root.as_bytes()) {
        Some(rest) if rest.first().is_none_or(|&next| platform.is_separator(next.into())) => {
            (root, rest)
        }
        _ => ("", path),
    };
    find_way_in(destination, platform, root, rest, misreadings, |rest| [start, rest].concat())
}

/// As [`find_escape`], for a `part` that is misread first, and that `place` then makes a path of.
#[cfg(all(feature = "harness", target_os = "linux"))]
pub(crate) fn find_escape_in(
    platform: Platform,
    root: &str,
    part: &[u8],
    misreadings: &[Misreading],
    place: impl Fn(&str) -> String,
) -> Option<Escape> {
    find_way_in(Destination::Outside, platform, root, part, misreadings, place)
}

fn find_way_in(
    destination: Destination,
    platform: Platform,
    root: &str,
    part: &[u8],
    misreadings: &[Misreading],
    place: impl Fn(&str) -> String,
) -> Option<Escape> {
    let whole = |rest: &[u8]| place(&String::from_utf8_lossy(rest));
    let arrives =
        |rest: &[u8]| (platform.destination(root, &whole(rest)) == destination).then_some(());
    let readings: Vec<Reading> = misreadings.iter().flat_map(|m| m.readings()).copied().collect();
    match search(part, &readings, arrives) {
        Search::Found { chain, text, .. } => Some(Escape { chain, read_as: whole(&text) }),
        Search::Exhausted | Search::GaveUp => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn escapes(below: &str, misreadings: &[Misreading]) -> bool {
        let root = "/srv/my%20root ";
        find_escape(Platform::Unix, root, format!("{root}/{below}").as_bytes(), misreadings)
            .is_some()
    }

    #[test]
    fn a_disguise_escapes_only_under_its_own_misreading() {
        for (below, needed) in [
            ("%252e%2e/a", Misreading::Percent),
            ("%c0%ae%u002e/a", Misreading::LenientPercent),
            ("‥／a", Misreading::Nfkc),
            ("..\\a", Misreading::Backslash),
            (".\u{200B}\u{1}./a", Misreading::Invisible),
            (" ..\u{3000}/a", Misreading::Trim),
            ("..\0a", Misreading::Nul),
        ] {
            for &misreading in Misreading::ALL {
                let includes_it =
                    (misreading, needed) == (Misreading::LenientPercent, Misreading::Percent);
                let expected = misreading == needed || includes_it;
                assert_eq!(escapes(below, &[misreading]), expected, "{below:?} {misreading:?}");
            }
            assert!(!escapes(below, &[]), "{below:?}");
        }
    }

    #[test]
    fn misreadings_chain_in_any_order_and_spare_the_root() {
        assert!(escapes("％2e%ef%bc%8e/a", &[Misreading::Percent, Misreading::Nfkc]));
        assert!(!escapes("a%20b", Misreading::ALL));
        assert_eq!(find_escape(Platform::Unix, "/a%20b", b"/a%20b", Misreading::ALL), None);
    }
}
