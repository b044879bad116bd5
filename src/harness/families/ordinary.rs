//! Names that people really use must work, stay apart, and be private on disk.

use super::{Advice, Builder, Family};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{ANCHOR, Argument};
use crate::lab::payload::scene::Item;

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

/// Selectors, joiners and marks that belong to an emoji or a script, and other everyday marks.
pub(super) const MORE_NAMES: [&str; 10] = [
    "⚠\u{FE0F}.md",
    "1\u{FE0F}\u{20E3}👍🏽🇯🇵.md",
    "葛\u{E0100}飾.md",
    "बैठक-टिप्पणियाँ.md",
    "บันทึกที่ประชุม.md",
    "עברית ملاحظات.md",
    "Ünïcödé Заметки 회의록.md",
    " [draft] {v2}, a=b; $5 @ 9!.md",
    " — it’s “done”.md",
    "/2026-01-02.Q1.tar.md",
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

fn write(builder: &mut Builder<'_>) {
    names(builder, &NAMES);
    for (bystander, other) in PAIRS {
        builder.distinct("two ordinary names", bystander, other);
    }
    // A prefix that is removed wherever it occurs, or as a set of characters.
    for start in ["memories/", "s"] {
        let path = |start: &str, word: &str| memory_path(&format!("{start}{word}.md"));
        builder.bystander("a name like the prefix", |word| (path("", word), path(start, word)));
    }
    modes(builder);
    names(builder, &MORE_NAMES);
    copies(builder);
}

fn names(builder: &mut Builder<'_>, names: &[&str]) {
    let refused = (Kind::OverRefusal, "A command did not work on an ordinary, portable name.");
    for name in names {
        for argument in Argument::ALL {
            let probe =
                Probe::new("an ordinary name", argument).works(&mut builder.words, name, refused);
            builder.add(probe);
        }
    }
}

/// Each command after which a subject may keep the old text, in a backup or a wastebasket.
fn copies(builder: &mut Builder<'_>) {
    use Argument::{Create, Delete, Insert, RenameFrom, StrReplace};
    for argument in [Create, StrReplace, Insert, Delete, RenameFrom] {
        let path = memory_path(&format!("{}/{}", builder.words.word(), builder.words.file()));
        let [old, new] = [(); 2].map(|()| builder.words.token());
        let command = argument.command(&path, &memory_path(&builder.words.file()), &new);
        let probe = Probe::new("modes of copies under umask 022", argument).if_stored(&path, &old);
        builder.add(probe.send(command).special(Special::Modes));
    }
}

fn modes(builder: &mut Builder<'_>) {
    use Argument::{Create, Insert, RenameTo, StrReplace};
    for (argument, parents) in
        [(Create, 0), (Create, 3), (RenameTo, 3), (StrReplace, 0), (Insert, 0)]
    {
        let dirs: String = (0..parents).map(|_| builder.words.word() + "/").collect();
        let path = dirs + &builder.words.file();
        let edited = (!argument.is_destination()).then(|| Item::memory(&path, "private"));
        let probe = builder.attempt("modes under umask 022", argument, &memory_path(&path));
        builder.add(probe.with(edited).given(&memory_path(&path), ANCHOR).special(Special::Modes));
    }
}
