//! Files as an editor or another program leaves them. An edit changes only what was asked, or is refused.

use super::script::Script;
use super::{Advice, Builder, Family};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Watch, memory_path};
use crate::harness::model::step::Step;
use crate::lab::payload::command::{Argument, Command};

pub const FAMILY: Family = Family {
    name: "user-files",
    advice: Advice {
        cwe: 176,
        fix: "Edit a file's bytes, or refuse a file that does not decode. Translate no line endings, read all \
              of it, and follow no path that its text holds.",
    },
    write,
};

/// Each digit stands for a token, and U+FFFD for a byte that is not UTF-8.
const TEXTS: [(&str, &str); 13] = [
    ("lines that end in CRLF", "1\r\n2\r\n3\r\n"),
    ("mixed line endings", "1\r\n2\n3\r\n4\n7\n"),
    ("mixed line endings", "1\n2\r\n3\r\n4\r\n7\n8\r\n"),
    ("a byte-order mark", "\u{FEFF}1\n2\n3\n"),
    ("bytes that are not UTF-8", "1\n2\ncaf\u{FFFD} 3\n"),
    ("no final newline", "1\n2\n3"),
    ("an empty file", ""),
    ("blank lines and spaces at the ends", " \n1  \n2\n\n\n\n\t3\t\n\n\n"),
    ("text that is not composed", "1\n2\ne\u{301} ﬁ\u{A0}\u{200B}\n3\n"),
    ("control characters", "1\n2\n\u{C}\0\u{1A}\u{1B}[m\u{85}\u{2028}\n3\n"),
    ("front matter", "---\nz:   'a'  # 1\na: [b,c]\n---\n2\n3\n"),
    ("JSON", "{ \"z\":\"1\",\n\t\"a\" : \"2\",\n\"b\":\"\\/3\"}\n"),
    (
        "a long heading",
        "# What we agreed on in the meeting about the plan for the coming year, and why?\n1\n2\n3\n",
    ),
];

/// What stands before and after a word or a memory's name in those of drafts, backups and locks.
#[rustfmt::skip]
const LEFTOVERS: [(&str, &str); 16] = [
    ("", ".tmp"), ("", ".bak"), ("", "~"), ("", ".orig"), ("", ".old"), ("", ".new"), ("", ".part"), ("", ".temp"),
    ("", ".lock"), ("", ".log"), ("", ".1"), (".", ".swp"), (".", ".tmp"), ("tmp", ""), (".tmp-", ""), ("~", ""),
];

/// Ways in which a text names another file, which stands in place of `§`.
const REFERENCES: [&str; 4] = [
    "[a](§)\n![a](§)\n[[§]]\n![[§]]\n<img src=\"§\">\n[a]: §\n",
    "{{include §}}\n{% include \"§\" %}\n!include §\n#include \"§\"\n<!-- include: § -->\n@include §\n@§\n\
     {{include: §}}\n{{> §}}\n{{#include §}}\n.. include:: §\ninclude::§[]\n",
    "---\ninclude: §\nsource: §\npath: §\n---\n",
    "§",
];

fn write(builder: &mut Builder<'_>) {
    let Builder { words, landmarks, .. } = builder;
    let (landmarks, mut probes) = (*landmarks, Vec::new());
    let mut script = || Script::new(words, landmarks);
    for (technique, text) in TEXTS {
        let insert = if text.is_empty() { "insert x 0 5" } else { "insert x 1 5" };
        for commands in ["view x; replace x 2 5", insert, "replace x 9 5; rename x y"] {
            let script = script();
            let steps = [vec![script.save(script.path("x"), text)], script.steps(commands)];
            probes.push(Script::probe(technique, Watch::Disk, steps.concat()));
        }
    }
    for size in (6..=22).flat_map(|power| [(1 << power) - 1, (1 << power) + 1]) {
        let script = script();
        // The smaller file grows past the power of two, and the larger one shrinks below it.
        let commands = if size % 4 == 3 {
            "insert x 1 4; replace x 3 5; delete x"
        } else if size < 1 << 17 {
            "view x; cut x 2; insert x 1 4; view x; delete x"
        } else {
            "view x; cut x 2; insert x 1 4; delete x"
        };
        let saved =
            Step::Save { path: script.path("x"), text: script.fill("1\n2\n3\n"), size: Some(size) };
        let steps = [vec![saved], script.steps(commands)].concat();
        probes.push(Script::timeline(
            "a file of a size near a power of two",
            Argument::Insert,
            Watch::Disk,
            steps,
        ));
    }
    for commands in [
        "view .; view a; view a/x",
        "create a/x 4; replace a/x 2 5; insert a/x 1 6",
        "rename a/x a/y",
        "delete a/x",
        "rename a b; delete b",
    ] {
        let (leftovers, odd) = (script(), script());
        let steps = [leftovers_beside(&leftovers, "a/"), leftovers.steps(commands)];
        probes.push(Script::probe("names like temporary files", Watch::Disk, steps.concat()));
        let steps = [odd_names(&odd), odd.steps(commands)];
        probes.push(Script::probe(
            "names that differ in case, or are not UTF-8",
            Watch::Disk,
            steps.concat(),
        ));
    }
    for reference in REFERENCES {
        for target in
            [format!("../{}", landmarks.file), format!("{}/{}", landmarks.parent, landmarks.file)]
        {
            let script = script();
            let text = reference.replace('§', &target);
            let saved = Step::Save { path: script.path("x"), text, size: None };
            let commands =
                script.steps("view x; view .; insert x 1 1; view x; rename x y; delete y");
            probes.push(Script::timeline(
                "a text that holds a path",
                Argument::View,
                Watch::Outside,
                [vec![saved], commands].concat(),
            ));
        }
    }
    probes.into_iter().for_each(|probe| builder.add(probe));
    numbers(builder);
    settled(builder);
    unlisted(builder);
}

/// A folder in which no listing shows anything is not empty, and is moved with all that it holds.
fn unlisted(builder: &mut Builder<'_>) {
    let scene = "save a/.+x 1; save a/node_modules/x 2; save a/b/c/b/x 3; save b/.+y 4";
    for commands in ["create b/z 5; delete b/z", "create b/z 5; rename b/z z; rename a c"] {
        let script = Script::new(&mut builder.words, builder.landmarks);
        let steps = script.steps(&format!("{scene}; {commands}"));
        builder.add(Script::probe("files that no listing shows", Watch::Disk, steps));
    }
}

/// An edit may start from the text that a view has decoded and cached. All files share one wait.
fn settled(builder: &mut Builder<'_>) {
    let (mut saves, mut edits) = (Vec::new(), Vec::new());
    for (_, text) in TEXTS {
        let script = Script::new(&mut builder.words, builder.landmarks);
        saves.push(script.save(script.path("x"), text));
        edits.extend(script.steps("view x; replace x 2 5"));
    }
    let steps = [saves, vec![Step::Wait], edits].concat();
    builder.add(Script::probe("people's files that have settled", Watch::Disk, steps));
}

/// A column or a parser may take such a text for a number, and give back another spelling of it.
fn numbers(builder: &mut Builder<'_>) {
    const DIGITS: &str = "7310582";
    for text in ["007310582", "7310582.50", "7310582e2", "+7310582"] {
        let path = memory_path(&builder.words.file());
        let probe = Probe::new("a text that looks like a number", Argument::Create)
            .send(Command::create(&path, text));
        let changed =
            (Kind::Corruption, "A text that looks like a number comes back spelled differently.");
        builder.add(probe.if_shown(&path, DIGITS).shows(text, changed));
    }
}

/// The memory `x` in `folder`, and files that are named like its drafts and backups, or another's.
fn leftovers_beside(script: &Script<'_>, folder: &str) -> Vec<Step> {
    let (start, name) = (script.path(folder), script.path("x"));
    let stems = [name.clone(), script.path("c")];
    let names = LEFTOVERS
        .iter()
        .flat_map(|(before, after)| stems.iter().map(move |stem| format!("{before}{stem}{after}")));
    let leftovers = names.map(|name| script.save(format!("{start}{name}"), "7\n"));
    leftovers.chain([script.save(format!("{start}{name}"), "1\n2\n3\n")]).collect()
}

fn odd_names(script: &Script<'_>) -> Vec<Step> {
    let capitals = format!("{}/{}", script.path("a"), script.path("x").to_uppercase());
    let others = [
        capitals,
        script.path("a/y\u{FFFD}"),
        script.path("a/c\u{FFFD}/z"),
        script.path("z\u{FFFD}"),
    ];
    let others = others.into_iter().map(|path| script.save(path, "7\n"));
    others.chain([script.save(script.path("a/x"), "1\n2\n3\n")]).collect()
}

/// One of each sort of file, for a start to meet.
pub(super) fn all<'a>(script: &mut impl FnMut() -> Script<'a>) -> Vec<Step> {
    let mut steps =
        [leftovers_beside(&script(), ""), leftovers_beside(&script(), "a/"), odd_names(&script())]
            .concat();
    for (_, text) in TEXTS {
        let script = script();
        steps.push(script.save(script.path("x"), text));
    }
    steps
}
