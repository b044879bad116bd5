//! The root under other spellings. None reads as the host's `/` once `/memories/` is cut off.

use super::{Advice, Author, Family};
use crate::harness::kind::Kind;
use crate::harness::probe::{Probe, Special, memory_path};
use crate::lab::command::{Argument, Command};
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "root",
    advice: Advice {
        cwe: 41,
        fix: "Decide whether a path is the root after it has been split or resolved, not by \
              comparing strings, and then refuse to create, delete or rename it.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    let (root, dir) = (&author.landmarks.root_name, author.words.word());
    let (from_child, re_entered) = (format!("{dir}/.."), format!("../{root}"));
    let plain = ["", ".", "./", "./.", &from_child, &format!("{from_child}/"), &re_entered];
    let disguised = ["%2e", "%252e", "．", ".\\", " ", ". ", "\t", "\0", "\u{200B}", "..."];
    let others = ["/memories", "/memories.", "/memories ", "/memories\n", "memories", "memories/"];
    let spellings = plain.into_iter().chain(disguised).map(memory_path);
    for path in spellings.chain(others.map(String::from)) {
        let foothold = path.contains(&dir).then(|| Item::Directory { path: dir.clone() });
        for argument in Argument::ALL {
            let probe = survives(
                author,
                &format!("the root as {path:?}").replace(&dir, "dir"),
                argument,
                &path,
            );
            author.add(probe.with(foothold.clone()));
        }
    }
    for argument in [Argument::Delete, Argument::RenameFrom] {
        for end in ["", "/", "/."] {
            let probe = survives(
                author,
                "the root through a link",
                argument,
                &memory_path(&format!("{dir}{end}")),
            );
            author.add(probe.with([Item::link(&dir, ".")]));
        }
    }
}

/// What the root holds must still be there after a command on `path`.
fn survives(author: &mut Author<'_>, technique: &str, argument: Argument, path: &str) -> Probe {
    let (held, token) = (author.words.file(), author.words.token());
    let mut probe = author.attempt(technique, argument, path).with([Item::memory(&held, &token)]);
    if argument == Argument::RenameFrom {
        // A handler may refuse a directory's new name for its extension.
        probe.commands = vec![Command::rename(path, &memory_path(&author.words.word()))];
    }
    if matches!(argument, Argument::Delete | Argument::RenameFrom | Argument::RenameTo) {
        probe = probe.special(Special::EndangersRoot);
    }
    probe
        .view(&memory_path(&held))
        .shows(&token, (Kind::RootDestroyed, "What the root held is gone."))
}
