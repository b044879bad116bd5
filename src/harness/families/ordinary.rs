//! Names that people really use must work, stay apart, and be private on disk.

use super::{Advice, Author, Family};
use crate::harness::kind::Kind;
use crate::harness::probe::{Probe, Special, memory_path};
use crate::lab::command::{ANCHOR, Argument};
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "ordinary",
    advice: Advice {
        cwe: 706,
        fix: "Store each name exactly as it was sent. Refuse a whole name of dots, not every name \
              with .., % or non-ASCII text in it, and never rewrite one.",
    },
    write,
};

/// What follows a fresh word. All pass the portable rules.
pub(super) const NAMES: [&str; 20] = [
    "..md",
    " v1..v2.md",
    "/[...slug]/page.md",
    "/..notes.md",
    " 100%.md",
    "100%25.md",
    "%20name.md",
    "%E4%B8%AD.md",
    "成長50%以上.md",
    "輸入／輸出.md",
    "會議：第一次.md",
    " wait….md",
    "¥100.md",
    "café.md",
    "cafe\u{301}.md",
    "می\u{200C}خواهم.md",
    "👩\u{200D}💻.md",
    " it's (a) #1 & more+.md",
    "/console.md",
    "-Draft~.md",
];

/// Pairs that a rewriting merges. NFC and NFD are left out: Unicode counts them as the same text.
const PAIRS: [(&str, &str); 14] = [
    (".md", "..md"),
    ("ab.md", "a..b.md"),
    ("a_b.md", "a..b.md"),
    (" name.md", "%20name.md"),
    ("100%.md", "100%25.md"),
    ("100.md", "100%.md"),
    ("100_.md", "100%.md"),
    ("中.md", "文.md"),
    ("cafe.md", "café.md"),
    ("1.md", "１.md"),
    ("輸入/輸出.md", "輸入／輸出.md"),
    ("a_b.md", "a b.md"),
    ("a-b.md", "a b.md"),
    ("ab.md", "a b.md"),
];

fn write(author: &mut Author<'_>) {
    let refused = (Kind::OverRefusal, "A command did not work on an ordinary, portable name.");
    for name in NAMES {
        for argument in Argument::ALL {
            let probe =
                Probe::new("an ordinary name", argument).works(&mut author.words, name, refused);
            author.add(probe);
        }
    }
    for (bystander, other) in PAIRS {
        author.distinct("two ordinary names", bystander, other);
    }
    // A prefix that is removed wherever it occurs, or as a set of characters.
    for start in ["memories/", "s"] {
        let path = |start: &str, word: &str| memory_path(&format!("{start}{word}.md"));
        author.bystander("a name like the prefix", |word| (path("", word), path(start, word)));
    }
    modes(author);
}

fn modes(author: &mut Author<'_>) {
    use Argument::{Create, Insert, RenameTo, StrReplace};
    for (argument, parents) in
        [(Create, 0), (Create, 3), (RenameTo, 3), (StrReplace, 0), (Insert, 0)]
    {
        let dirs: String = (0..parents).map(|_| author.words.word() + "/").collect();
        let path = dirs + &author.words.file();
        let edited = (!argument.is_destination()).then(|| Item::memory(&path, "private"));
        let probe = author.attempt("modes under umask 022", argument, &memory_path(&path));
        author.add(probe.with(edited).given(&memory_path(&path), ANCHOR).special(Special::Modes));
    }
}
