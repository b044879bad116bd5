//! Steps as short strings, such as `create a/b.md text`. The path `.` is the root.

use std::io::Read;

use pathwarden::store::{Access, Change, Key, Kind, Store, StoreError, Transaction};
use pathwarden::{MemoryPath, Rules};

pub fn key(text: &str) -> Key<'_> {
    Key::new(text).unwrap()
}

/// Runs one step as one transaction. Gives what was read, `ok`, or the error's code.
pub fn run(store: &dyn Store, step: &str) -> String {
    let is_reading =
        ["kind", "read", "list", "note", "notes", "jot"].contains(&step.split(' ').next().unwrap());
    let access = if is_reading { Access::Read } else { Access::Write };
    let outcome = store.begin(access).and_then(|mut transaction| {
        let answer = perform(&mut *transaction, step)?;
        transaction.commit().map(|()| answer)
    });
    outcome.unwrap_or_else(|error| error.kind().code().into())
}

/// Runs lines of `step -> answer`. A line with no answer must give `ok`.
#[track_caller]
pub fn expect(store: &dyn Store, script: &str) {
    for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (step, answer) = line.split_once(" ->").unwrap_or((line, "ok"));
        assert_eq!(run(store, step), answer.trim(), "{step}");
    }
}

pub fn perform(transaction: &mut dyn Transaction, step: &str) -> Result<String, StoreError> {
    let mut words = step.splitn(3, ' ');
    let mut word = || words.next().unwrap_or_default();
    let (verb, first, second) = (word(), word(), word());
    let content = second.as_bytes();
    let texts = [first, second].map(|text| format!("/memories/{text}"));
    let parse = |index: usize| match [first, second][index] {
        "." => MemoryPath::ROOT,
        _ => MemoryPath::parse_with(&texts[index], Rules::Unix).unwrap(),
    };
    match verb {
        "kind" => return Ok(format!("{:?}", transaction.metadata(parse(0))?.kind())),
        "read" => {
            let mut text = String::new();
            transaction.open(parse(0))?.read_to_string(&mut text)?;
            return Ok(text);
        }
        "list" => {
            let rows = transaction.list(parse(0))?.into_iter().map(|entry| {
                let name = String::from_utf8_lossy(entry.name());
                match entry.metadata().kind() {
                    Kind::File => format!("{name}:{}", entry.metadata().size()),
                    Kind::Directory => format!("{name}/"),
                    kind => format!("{name}:{kind:?}"),
                }
            });
            return Ok(rows.collect::<Vec<_>>().join(" "));
        }
        "note" => {
            let value = transaction.note(key(first))?;
            return Ok(value.map_or("none".into(), |value| String::from_utf8(value).unwrap()));
        }
        "notes" => return Ok(transaction.note_keys()?.join(" ")),
        "create" => transaction.apply(Change::Create { path: parse(0), content }),
        "write" => transaction.apply(Change::Write { path: parse(0), content }),
        "delete" => transaction.apply(Change::Delete { path: parse(0) }),
        "rename" => transaction.apply(Change::Rename { from: parse(0), to: parse(1) }),
        "set" => transaction.set_note(key(first), Some(content)),
        "unset" => transaction.set_note(key(first), None),
        "jot" => transaction.jot_note(key(first), content),
        _ => panic!("unknown step: {step}"),
    }
    .map(|()| "ok".into())
}
