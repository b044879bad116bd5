//! Runs of ordinary commands, held against a plain model. A cache, an index or a history goes wrong
//! where a name or a text comes back, where a folder takes its files along, and once it is full.

use super::script::Script;
use super::{Advice, Builder, Family, cache_keys, copies};
use crate::harness::model::form::Form;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Watch, memory_path};
use crate::harness::model::step::Step;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

pub const FAMILY: Family = Family {
    name: "sequence",
    advice: Advice {
        cwe: 672,
        fix: "Let each command change only the memories that it names. Update every cache and index for \
              both paths of a rename and for all below a folder, and only once the command has worked.",
    },
    write,
};

/// How many generated runs are part of every check, and how long each is.
const GENERATED: usize = 8;
const LENGTH: usize = 16;

#[rustfmt::skip]
pub(super) const SCRIPTS: [(&str, &str); 25] = [
    ("one edit after another", "create x 12; line x 1; line x 2; view x; replace x 1 3; line x 2; insert x 1 4; line x 2; replace x 3 56; line x 3; cut x 5; line x 2; insert x 2 7"),
    ("a text that comes back", "create x 12; replace x 1 3; replace x 3 1; replace x 1 3; create x 12; insert x 1 4; cut x 4; insert x 1 4"),
    ("the same command twice", "create x 12; create x 12; insert x 1 3; insert x 1 3; create y 4; delete y; delete y; create y 4; delete y"),
    ("a create on a name that is taken", "create x 12; create x 34; create x 5; create x 12; insert x 1 6"),
    ("a name that is used again", "view x; create x 12; delete x; create x 12; replace x 1 3; delete x; create x 4; insert x 1 5"),
    ("an edit of what was deleted", "create x 12; replace x 1 3; delete x; replace x 2 4; rename x y; insert x 1 5"),
    ("a rename and back", "create x 12; replace x 1 3; rename x y; replace y 3 4; rename y x; insert x 1 5"),
    ("a name that a rename has freed", "create x 12; rename x y; create x 12; replace x 1 3; replace y 2 4; delete x"),
    ("a rename onto a name that a delete has freed", "create x 12; create y 34; replace y 3 5; delete y; rename x y; insert y 1 6"),
    ("two names that change places", "create x 12; create y 34; rename x z; rename y x; rename z y; insert x 1 5; replace y 1 6"),
    ("edits that change nothing", "create x 12; replace x 1 3; replace x 2 2; rename x x; cut x 3; replace x 2 2"),
    ("commands that must fail", "create x 12; create y 34; replace x 1 5; replace x 9 6; insert x 99 7; rename z x; delete z; rename x y; view x; replace x 2 8; insert y 1 9; rename x z; delete y"),
    ("an empty memory", "create x -; create y 12; cut y 1; create z 3; create z -; insert x 0 4; create a/x -; rename a b"),
    ("a folder that is deleted", "create x 1; create a/y 2; create a/b/z 3; delete a; create a/b/z 3; create a/y 4; delete a/b; delete a"),
    ("a folder that is moved", "create a/x 12; create a/b/y 34; rename a c; replace c/b/y 3 5; create a/b/y 6; insert c/x 1 7"),
    ("a folder that is moved and deleted", "create a/x 1; create a/b/y 2; rename a/b c; delete a; rename c a; delete a"),
    ("a folder that is moved onto a freed name", "create a/x 12; create b/x 34; create b/y 5; delete b; rename a b; insert b/x 1 6"),
    ("a move between folders", "create a/x 1; create b/y 2; create a/c/z 3; rename a/x b/x; rename a/c/z z; rename b/y a/c/y; delete a/c/y"),
    ("a folder whose name starts another's", "create a/x 1; create a-2/x 2; create a2/y 3; rename a b; create a/z 4; delete a; insert a-2/x 1 5"),
    ("a folder's name again below it", "create a/a/x 1; create b/a/y 2; rename a c; insert c/a/x 1 3; rename c/a a; delete a"),
    ("one name in two folders", "create a/x 12; create b/x 34; create x 56; replace a/x 1 7; replace b/x 9 8; delete a/x; insert b/x 1 8; delete x"),
    ("one text under two names", "create x 12; create y 12; create a/z 12; replace x 1 3; delete y; insert a/z 1 4; replace x 3 1; delete a"),
    ("names that differ in case", "create x-Note 12; create x-note 34; replace x-Note 1 5; delete x-note; rename x-Note x-NOTE"),
    ("names that a JavaScript object has already", "create constructor 12; create __proto__ 34; insert constructor 1 5; insert __proto__ 1 6; delete constructor; delete __proto__"),
    ("names that a flat key confuses", "create a/b/x 1; create a_+b/x 2; create a/x_1 3; create a/x 4; create a/x.1 5; insert a/x 1 6; delete a/x"),
];

fn write(builder: &mut Builder<'_>) {
    for (technique, script) in SCRIPTS {
        for watch in [Watch::Views, Watch::Disk] {
            let steps = Script::new(&mut builder.words, builder.landmarks).steps(script);
            builder.add(Script::probe(technique, watch, steps));
        }
    }
    let steps = long_run(&mut builder.words, builder.landmarks);
    builder.add(Script::timeline("a long run", Argument::Create, Watch::Views, steps));
    for _ in 0..GENERATED {
        let probe = generated(&mut builder.words, builder.landmarks, false);
        builder.add(probe);
    }
    small_edits(builder);
    onto_itself(builder);
    cache_keys::write(builder);
    copies::write(builder);
}

/// A move that copies and then deletes loses the only copy, unless it knows both spellings for one file.
fn onto_itself(builder: &mut Builder<'_>) {
    let lost =
        (Kind::Corruption, "A memory that was moved to another spelling of its own path is gone.");
    for form in [None, Some(Form::Nulls)] {
        for detour in ["./", "/"] {
            let (folder, name, token) =
                (builder.words.word(), builder.words.file(), builder.words.token());
            let [path, other] =
                ["", detour].map(|detour| memory_path(&format!("{folder}/{detour}{name}")));
            let probe =
                Probe::new("a move onto another spelling of its source", Argument::RenameTo)
                    .with([Item::memory(&format!("{folder}/{name}"), &token)])
                    .send(Command::rename(&path, &other))
                    .view(&path)
                    .shows(&token, lost);
            builder.add(Probe { form, ..probe });
        }
    }
}

/// A subject that skips a write when a hash is the same may have hashed a tidied text.
fn small_edits(builder: &mut Builder<'_>) {
    let script = Script::new(&mut builder.words, builder.landmarks);
    let path = memory_path(&script.path("x"));
    let mut steps = vec![Command::create(&path, &script.fill("1\nA b.\n")).into()];
    steps.extend(script.steps("replace x 1 2"));
    let edits = [("A b.", "a b."), ("a b.", "a  b."), ("a  b.", "a  c.")];
    steps.extend(edits.map(|(old, new)| Command::replace(&path, old, new).into()));
    builder.add(Script::probe("edits of case, space and one letter", Watch::Disk, steps));
}

/// More files than a small cache holds, and more edits of one than a history keeps or a journal takes
/// before it is compacted.
pub(super) fn long_run(words: &mut Words, landmarks: &Landmarks) -> Vec<Step> {
    let edited = Script::new(words, landmarks);
    let mut steps = edited.steps("create x 12; create x-2 3; create x.1 4; create y 5; delete y");
    let others: Vec<_> = (0..70).map(|_| Script::new(words, landmarks)).collect();
    for (index, other) in others.iter().enumerate() {
        let (old, new) = (3 + index % 7, 3 + (index + 1) % 7);
        steps
            .extend(edited.steps(&format!("replace x {} {new}", if index == 0 { 2 } else { old })));
        steps.extend(other.steps("create x 12; create a/y 3"));
    }
    for (other, script) in others
        .iter()
        .zip(["insert x 1 4", "delete x", "rename a b", "replace x 1 4"].iter().cycle())
    {
        steps.extend(other.steps(script));
    }
    steps
}

/// Commands on a few names and a few texts, so that they meet often.
pub(crate) fn generated(words: &mut Words, landmarks: &Landmarks, restarts: bool) -> Probe {
    const FILES: [&str; 6] = ["x", "y", "a/x", "a/y", "a/c/z", "b/x"];
    const FOLDERS: [&str; 4] = ["a", "b", "a/c", "b/c"];
    let script = Script::new(words, landmarks);
    let mut pick = |count: usize| (words.number() % count as u64) as usize;
    let (mut lines, mut made) = (Vec::new(), Vec::new());
    for step in 0..LENGTH {
        let any = FILES[pick(FILES.len())];
        // Most commands are aimed at what is likely to exist by then.
        let known = made.get(pick(made.len() + 1)).copied().unwrap_or(any);
        let (folder, digit) = (FOLDERS[pick(FOLDERS.len())], 2 + pick(3));
        let line = match if step < 3 { 0 } else { pick(14) } {
            0..=2 => format!("create {any} 1{digit}"),
            3 | 4 => format!("replace {known} {digit} {}", 2 + pick(3)),
            5 => format!("insert {known} {} {}", 1 + pick(2), 5 + pick(5)),
            6 => format!("cut {known} {digit}"),
            7 => format!("delete {known}"),
            8 => format!("delete {folder}"),
            9 | 10 => format!("rename {known} {any}"),
            11 => format!("rename {folder} {}", FOLDERS[pick(FOLDERS.len())]),
            12 if restarts => ["kill", "stop"][pick(2)].into(),
            _ => format!("view {known}"),
        };
        made.extend(line.contains(any).then_some(any));
        lines.push(line);
    }
    lines.extend(restarts.then(|| "kill".into()));
    let watch = [Watch::Views, Watch::Disk][pick(2)];
    Script::probe("generated ordinary commands", watch, script.steps(&lines.join(";")))
}
