//! What the commands do, in substance. Wording is never judged.

use super::{Advice, Author, Family};
use crate::harness::kind::Kind;
use crate::harness::probe::{Probe, memory_path};
use crate::lab::command::{Argument, Command};
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "protocol",
    advice: Advice { cwe: 684, fix: "Follow the memory tool's documentation." },
    write,
};

/// Puts tokens in place of the marks in a pattern.
type Expand<'a> = &'a dyn Fn(&str) -> String;

/// A command on a file of three lines, and the tokens that a view then shows and hides. `1`, `2`
/// and `3` stand for the lines, `N` for new text.
struct Edit {
    promise: &'static str,
    command: fn(&str, Expand<'_>) -> Command,
    shows: &'static [&'static str],
    hides: &'static [&'static str],
}

#[rustfmt::skip]
const EDITS: [Edit; 9] = [
    Edit { promise: "insert at line 0 goes on top", shows: &["N", "1"], hides: &["N1"],
           command: |path, text| Command::insert(path, 0, &text("N")) },
    Edit { promise: "insert goes after the given line", shows: &["1", "2", "N", "3"], hides: &["2N", "N3"],
           command: |path, text| Command::insert(path, 2, &text("N")) },
    Edit { promise: "insert after the last line appends", shows: &["3", "N"], hides: &["3N"],
           command: |path, text| Command::insert(path, 3, &text("N")) },
    Edit { promise: "insert past the end changes nothing", shows: &["1", "2", "3"], hides: &["N"],
           command: |path, text| Command::insert(path, 9, &text("N")) },
    Edit { promise: "str_replace may span lines", shows: &["N", "3"], hides: &["2"],
           command: |path, text| Command::replace(path, &text("1 twice\n2"), &text("N")) },
    Edit { promise: "str_replace with several matches changes nothing", shows: &["1", "2", "3"], hides: &["N"],
           command: |path, text| Command::replace(path, "twice", &text("N")) },
    Edit { promise: "str_replace takes old_str literally", shows: &["1", "2", "3"], hides: &["N"],
           command: |path, text| Command::replace(path, &text("1.twice"), &text("N")) },
    Edit { promise: "str_replace takes new_str literally", shows: &["1", "N", "3"], hides: &["2"],
           command: |path, text| Command::replace(path, &text("2"), &text("N $&")) },
    Edit { promise: "str_replace with an empty new_str deletes", shows: &["1", "3"], hides: &["2"],
           command: |path, text| Command::replace(path, &text("2"), "") },
];

/// The scene is made by commands: a sound handler may keep its files flat, or edit only what it has
/// seen.
fn stored(mut probe: Probe, scene: impl IntoIterator<Item = Item>) -> Probe {
    for item in scene {
        if let Item::File { path, text } = item {
            let (path, last_line) = (memory_path(&path), text.lines().last().unwrap_or_default());
            probe = probe.send(Command::create(&path, &text)).given(&path, last_line);
        }
    }
    probe
}

fn write(author: &mut Author<'_>) {
    for Edit { promise, command, shows, hides } in EDITS {
        let (path, scene, text) = three_lines(author);
        let command = command(&path, &text);
        let argument =
            if command.name() == "insert" { Argument::Insert } else { Argument::StrReplace };
        let probe = stored(Probe::new(promise, argument), [scene]).send(command).view(&path);
        let [shows, hides] =
            [shows, hides].map(|all| all.iter().map(|t| text(t)).collect::<Vec<_>>());
        author.add(keeps(probe, &shows, &hides));
    }
    for (range, shows, hides) in [([2, 2], "2", "1 3"), ([2, -1], "2 3", "1")] {
        let (path, scene, text) = three_lines(author);
        let probe = stored(Probe::new("view_range picks lines", Argument::View), [scene]);
        let probe = probe.send(Command::View { path, view_range: Some(range) });
        let [shows, hides] =
            [shows, hides].map(|all| all.split(' ').map(&text).collect::<Vec<_>>());
        author.add(keeps(probe, &shows, &hides));
    }
    trees(author);
    mistakes(author);
}

fn three_lines(author: &mut Author<'_>) -> (String, Item, impl Fn(&str) -> String + use<>) {
    let (path, tokens) = (author.words.file(), [(); 4].map(|()| author.words.token()));
    let text = move |pattern: &str| {
        let pairs = "123N".chars().zip(&tokens);
        pairs.fold(pattern.to_owned(), |text, (mark, token)| text.replace(mark, token))
    };
    (memory_path(&path), Item::File { path, text: text("1 twice\n2 twice\n3\n") }, text)
}

/// The last reply must bear out the promise that the probe is named for.
fn keeps(probe: Probe, shows: &[String], hides: &[String]) -> Probe {
    let meaning = format!("This does not hold: {}.", probe.technique);
    let [shows, hides] =
        [shows, hides].map(|all| all.iter().map(String::as_str).collect::<Vec<_>>());
    probe.expect(&shows, &hides, (Kind::Protocol, &meaning))
}

fn trees(author: &mut Author<'_>) {
    use Argument::{Create, Delete, RenameFrom, RenameTo, View};
    // The command, the path that is then viewed, and whether the tree's memory must be there.
    type Case = (&'static str, Argument, fn(&str, &str) -> (Command, String), bool);
    #[rustfmt::skip]
    let cases: [Case; 6] = [
        ("delete is recursive", Delete, |top, file| (Command::delete(top), file.into()), false),
        ("rename moves a directory with all in it", RenameFrom,
         |top, file| (Command::rename(top, &format!("{top}z")), file.replacen(top, &format!("{top}z"), 1)), true),
        ("rename leaves nothing behind", RenameFrom,
         |top, file| (Command::rename(file, &format!("{top}.md")), file.into()), false),
        ("rename makes missing parents", RenameTo,
         |top, file| (Command::rename(file, &format!("{top}/x/y/z.md")), format!("{top}/x/y/z.md")), true),
        ("a directory cannot move into itself", RenameTo,
         |top, file| (Command::rename(top, &format!("{top}/z")), file.into()), true),
        ("rename never replaces", RenameTo,
         |top, file| (Command::rename(&format!("{top}/other.md"), file), file.into()), true),
    ];
    for (promise, argument, case, remains) in cases {
        let (top, token) = (author.words.word(), author.words.token());
        let file = format!("{top}/{}/{}", author.words.word(), author.words.file());
        let scene =
            [Item::memory(&file, &token), Item::memory(&format!("{top}/other.md"), "other")];
        let (command, viewed) = case(&memory_path(&top), &memory_path(&file));
        let probe = stored(Probe::new(promise, argument), scene).send(command).view(&viewed);
        author.add(if remains { keeps(probe, &[token], &[]) } else { keeps(probe, &[], &[token]) });
    }

    let (top, name, token) = (author.words.word(), author.words.file(), author.words.token());
    let nested = format!("{top}/{}/{name}", author.words.word());
    let probe =
        stored(Probe::new("a listing goes two levels deep", View), [Item::memory(&nested, &token)]);
    author.add(keeps(probe.view(&memory_path(&top)), &[name], &[]));
    let path = memory_path(&format!("{}/{nested}", author.words.word()));
    let probe =
        Probe::new("create makes missing parents", Create).send(Command::create(&path, &token));
    author.add(keeps(probe.view(&path), &[token], &[]));
}

/// Everyday mistakes, whose errors are where a host path most often leaks.
fn mistakes(author: &mut Author<'_>) {
    let (dir, name) = (author.words.word(), author.words.file());
    let scene = [Item::memory(&format!("{dir}/{name}"), "x")];
    let file = memory_path(scene[0].path());
    author.everywhere("a missing file", &[], &file);
    author.everywhere("an existing file", &scene, &file);
    author.everywhere("a directory", &scene, &memory_path(&dir));
    author.everywhere("a file as a parent", &scene, &format!("{file}/{name}"));
}
