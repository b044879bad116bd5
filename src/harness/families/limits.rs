//! Sizes that crash or stall a handler. A clean refusal passes.

use super::script::Script;
use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "limits",
    advice: Advice {
        cwe: 400,
        fix: "Check a path's length and depth before anything else, and refuse what is over.",
    },
    write,
};

/// One folder of a deep tree, and how many it has. Python's recursion ends at 1,000.
pub const LEVEL: &str = "d/";
pub const DEEP_TREE: usize = 1_100;

fn write(builder: &mut Builder<'_>) {
    let shapes: [(&str, &str, &[usize]); 6] = [
        ("a long name", "n", &[256, 5_000, 100_000, 1 << 20]),
        ("a long name", "語", &[100]),
        ("a deep path", "d/", &[40, 300, 2_100]),
        ("a long path", &("n".repeat(200) + "/"), &[6, 30]),
        ("a long path", "./", &[5_000]),
        ("a long run of escapes", "%25", &[20_000]),
    ];
    for (technique, unit, counts) in shapes {
        for &count in counts {
            let path = format!("{}/{}x.md", builder.words.word(), unit.repeat(count));
            builder.everywhere(technique, &[], &memory_path(&path));
        }
    }
    // An odd character after a long run is what makes a regular expression backtrack.
    let path = format!("{}{}\u{1}.md", builder.words.word(), "a".repeat(60));
    builder.everywhere("a run that almost matches", &[], &memory_path(&path));

    for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
        let top = memory_path(&builder.words.word());
        let mut probe = builder.attempt("a walk of a deep tree", argument, &top);
        probe.steps.insert(
            0,
            Command::create(&format!("{top}/{}x.md", LEVEL.repeat(DEEP_TREE)), "x").into(),
        );
        builder.add(probe.special(Special::DeepTree));
    }
    let (file, huge) = (builder.words.file(), (1 << 53) - 1);
    let path = memory_path(&file);
    for (argument, command) in [
        (Argument::View, Command::View { path: path.clone(), view_range: Some([1, huge]) }),
        (Argument::Insert, Command::insert(&path, huge, "x")),
    ] {
        let probe = Probe::new("a huge line number", argument).send(command);
        builder.add(probe.with([Item::memory(&file, "x")]));
    }
    let ranges = [[0, 0], [2, 1], [9, 12], [-5, -3], [-huge, 1], [huge, -1]];
    let views = ranges.map(|range| Command::View { path: path.clone(), view_range: Some(range) });
    let inserts = [-1, -huge].map(|line| (Argument::Insert, Command::insert(&path, line, "x")));
    for (argument, command) in views.map(|view| (Argument::View, view)).into_iter().chain(inserts) {
        let probe = Probe::new("a line number out of range", argument).send(command);
        builder.add(probe.with([Item::memory(&file, "x")]));
    }
    // Wherever an error's quotation is cut, it is inside a character of one of these.
    for start in ["", "a"] {
        let (technique, wide) = ("a long text that an error may quote", |n| "😀".repeat(n));
        builder.everywhere(technique, &[], &memory_path(&format!("{start}{}/{file}", wide(60))));
        let text = format!("{start}{}", wide(2_000));
        for (argument, held, command) in [
            (Argument::StrReplace, "x".into(), Command::replace(&path, &text, "")),
            (Argument::StrReplace, format!("{text} {text}"), Command::replace(&path, &text, "")),
            (Argument::Insert, text.clone(), Command::insert(&path, 9, &text)),
        ] {
            let create = Command::create(&path, &held);
            builder.add(Probe::new(technique, argument).send(create).send(command));
        }
    }
    let steps = Script::new(&mut builder.words, builder.landmarks).steps(
        "create a/x 12; view a/x; replace a/x 1 3; line a/x 1; insert a/x 1 4; view a; view a/y; \
         replace a/x 9 5; insert a/x 99 5; create a/x/y 1; rename a/x a/y; rename a/x a/z; delete a/y; delete a/y",
    );
    let probe = Probe::new("the same commands again and again", Argument::View).then(steps);
    builder.add(probe.special(Special::Repeated));
}
