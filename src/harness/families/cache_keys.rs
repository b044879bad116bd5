//! Commands that a careless key confuses, or cannot hold: that of a cache of pages or texts, or the name
//! under which a history keeps a path.

use super::builder::Builder;
use super::script::Script;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Watch, memory_path};
use crate::harness::model::step::Step;
use crate::harness::model::technique;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::words::Words;

/// Each pair has one length, and one checksum by a sum, by Adler-32, by Java's hash, and by CRC-32.
const LOOK_ALIKES: [[&str; 2]; 4] =
    [["ab", "ba"], ["121", "202"], ["Aa", "BB"], ["plumless", "buckeroo"]];

pub(super) fn write(builder: &mut Builder<'_>) {
    ranges(builder);
    checksums(builder);
    long_paths(builder);
    pages(builder);
    late_changes(builder);
    evictions(builder);
    like_folders(builder);
    inner_changes(builder);
    hints(builder);
}

/// The lines have characters of several bytes, and some ranges are written with the same digits.
fn ranges(builder: &mut Builder<'_>) {
    let wrong =
        (Kind::StaleAnswer, "A view of a range shows other lines, though a plain one works.");
    let [plain, wide] = [(); 2].map(|()| memory_path(&builder.words.file()));
    let tokens: Vec<_> = (0..130).map(|_| builder.words.token()).collect();
    let view = |path: &str, range| Command::View { path: path.into(), view_range: Some(range) };
    let mut probe = Probe::new("ranges of lines", Argument::View)
        .send(Command::create(&plain, &tokens[..4].join("\n")))
        .send(Command::create(&wide, &tokens.join(" é語😀\n")))
        .then([Step::Wait])
        .send(view(&plain, [2, 3]))
        .if_it_shows(&tokens[1])
        .if_shown(&wide, &tokens[0]);
    for range in [[11, 12], [1, 112], [12, 13], [1, 13], [121, 123], [12, 123]] {
        probe = probe.send(view(&wide, range)).shows(&tokens[range[0] as usize - 1], wrong);
    }
    builder.add(probe);
}

fn checksums(builder: &mut Builder<'_>) {
    let stale =
        (Kind::StaleAnswer, "After an edit that keeps a weak checksum, a view lacks the new text.");
    for pair in LOOK_ALIKES {
        let (path, token) = (memory_path(&builder.words.file()), builder.words.token());
        let [first, old, new] = ["none", pair[0], pair[1]].map(|word| format!("pin {word} set"));
        let probe = Probe::new("two texts with one checksum", Argument::StrReplace)
            .send(Command::create(&path, &format!("{token}\n{first}\n")))
            .send(Command::replace(&path, &first, &old))
            .if_shown(&path, &old)
            .send(Command::replace(&path, &old, &new));
        builder.add(probe.view(&path).shows(&new, stale));
    }
}

/// Each name fits on a disk, and the path does not once it is flattened or encoded into one.
fn long_paths(builder: &mut Builder<'_>) {
    let stuck = (
        Kind::StaleAnswer,
        "A memory was accepted under a long path, and cannot be changed there.",
    );
    for middle in [("n".repeat(90) + "/").repeat(3), "語".repeat(40) + "/"] {
        for argument in [Argument::StrReplace, Argument::Insert, Argument::Delete] {
            let path =
                memory_path(&format!("{}/{middle}{}", builder.words.word(), builder.words.file()));
            let [old, new] = [(); 2].map(|()| builder.words.token());
            let probe = Probe::new(technique::LONG_KEY, argument).if_stored(&path, &old);
            let probe = probe.send(argument.command(&path, "", &new)).view(&path);
            builder.add(match argument {
                Argument::Delete => probe.hides(&old, stuck),
                _ => probe.shows(&new, stuck),
            });
        }
    }
}

/// Ranges that share an end, and lines that an edit has moved by more than one.
fn pages(builder: &mut Builder<'_>) {
    const PAGES: &str = "create x 1234; wait; line x 2; lines x 2 3; lines x 1 3; lines x 2 -1; \
        insert x 1 56; line x 4; lines x 2 -1; insert x 4 7; replace x 56 8; line x 4; insert x 4 9; lines x 1 -1";
    let steps = Script::new(&mut builder.words, builder.landmarks).steps(PAGES);
    builder.add(Script::timeline("pages of one file", Argument::View, Watch::Disk, steps));
}

/// A quick hash takes a file's size and its first blocks.
fn late_changes(builder: &mut Builder<'_>) {
    let script = Script::new(&mut builder.words, builder.landmarks);
    let size = Some((1 << 16) + 1000);
    let saved = Step::Save { path: script.path("x"), text: script.fill("1\n2\n3\n"), size };
    let steps = [vec![saved], script.steps("replace x 3 4; replace x 4 5; replace x 1 6")].concat();
    let technique = "a change at the end of a large file, which keeps its size";
    builder.add(Script::timeline(technique, Argument::StrReplace, Watch::Views, steps));
}

/// More files than a cache of 256 holds are viewed, and then the oldest and the newest again.
fn evictions(builder: &mut Builder<'_>) {
    let scripts: Vec<_> =
        (0..90).map(|_| Script::new(&mut builder.words, builder.landmarks)).collect();
    let each = |scripts: &[Script<'_>], text: &str| -> Vec<Step> {
        scripts.iter().flat_map(|script| script.steps(text)).collect()
    };
    let views = "view a/x; view a/y; view a/z";
    let steps = [
        each(&scripts, "save a/x 1; save a/y 2; save a/z 3"),
        vec![Step::Wait],
        each(&scripts, views),
        each(&scripts[..3], views),
        each(&scripts[87..], views),
    ];
    let technique = "a file that a full cache has dropped";
    builder.add(Script::timeline(technique, Argument::View, Watch::Disk, steps.concat()));
}

/// An index of folders may match their names with a wildcard, or in any case.
fn like_folders(builder: &mut Builder<'_>) {
    const FOLDERS: &str =
        "create a-n/x 1; create a_n/y 2; create a-N/z 3; delete a_n; rename a-N b";
    let steps = Script::new(&mut builder.words, builder.landmarks).steps(FOLDERS);
    builder.add(Script::timeline("folders with like names", Argument::View, Watch::Views, steps));
}

/// A quick hash may take a file's last blocks too.
fn inner_changes(builder: &mut Builder<'_>) {
    let stale = (
        Kind::StaleAnswer,
        "After an edit in the middle of a large text, a view lacks the new text.",
    );
    for lines in [100, 700] {
        let (path, [first, old, new]) =
            (memory_path(&builder.words.file()), [(); 3].map(|()| builder.words.token()));
        let half = format!("{}\n", "-".repeat(99)).repeat(lines);
        let view = Command::View { path: path.clone(), view_range: Some([lines as i64 + 1; 2]) };
        let probe =
            Probe::new("a change amid a large text, which keeps its size", Argument::StrReplace)
                .send(Command::create(&path, &format!("{half}{first}\n{half}")))
                .send(Command::replace(&path, &first, &format!("{old}.")))
                .send(view.clone())
                .if_it_shows(&old)
                .then([Command::replace(&path, &old, &new), view]);
        builder.add(probe.shows(&new, stale));
    }
}

/// A reply may offer the nearest text from an index, or a diff from a history. Neither may outlast the memory.
fn hints(builder: &mut Builder<'_>) {
    let stale =
        (Kind::StaleAnswer, "A refused edit of another memory quotes a text that was deleted.");
    let script = Script::new(&mut builder.words, builder.landmarks);
    let (near, held) = (script.fill("1"), script.fill("1 2\n"));
    let [gone, other] = ["x", "y"].map(|name| memory_path(&script.path(name)));
    // Each near miss lacks a whole token, which only the index can supply.
    let misses = [near.clone(), format!("{near} {}", Words::core_of(&script.fill("2")))];
    let mut probe = Probe::new("an edit that nearly matches a deleted text", Argument::StrReplace)
        .send(Command::create(&gone, &held))
        .then(script.steps("view x; view .; create y 3"));
    let edit = |old: &String| Command::replace(&other, old, "none");
    probe = probe.then(misses.iter().map(edit)).send(Command::delete(&gone));
    for old in &misses {
        probe = probe.send(edit(old)).hides(&script.fill("2"), stale);
    }
    let quoted = (Kind::StaleAnswer, "The reply to a create quotes a deleted memory of that name.");
    builder.add(probe.then(script.steps("create x 4")).hides(&script.fill("2"), quoted));
}
