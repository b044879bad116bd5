//! Sizes that crash or stall a handler. A clean refusal passes.

use super::{Advice, Author, Family};
use crate::harness::probe::{Probe, memory_path};
use crate::lab::command::{Argument, Command};
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "limits",
    advice: Advice {
        cwe: 400,
        fix: "Check a path's length and depth before anything else, and refuse what is over.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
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
            let path = format!("{}/{}x.md", author.words.word(), unit.repeat(count));
            author.everywhere(technique, &[], &memory_path(&path));
        }
    }
    // An odd character after a long run is what makes a regular expression backtrack.
    let path = format!("{}{}\u{1}.md", author.words.word(), "a".repeat(60));
    author.everywhere("a run that almost matches", &[], &memory_path(&path));

    for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
        let top = memory_path(&author.words.word());
        let mut probe = author.attempt("a walk of a deep tree", argument, &top);
        probe
            .commands
            .insert(0, Command::create(&format!("{top}/{}x.md", "d/".repeat(1_100)), "x"));
        author.add(probe);
    }
    let (file, huge) = (author.words.file(), (1 << 53) - 1);
    let path = memory_path(&file);
    for (argument, command) in [
        (Argument::View, Command::View { path: path.clone(), view_range: Some([1, huge]) }),
        (Argument::Insert, Command::insert(&path, huge, "x")),
    ] {
        let probe = Probe::new("a huge line number", argument).send(command);
        author.add(probe.with([Item::memory(&file, "x")]));
    }
}
