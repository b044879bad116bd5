//! Asks a handler and a store, and puts their answers in the model's terms.

use std::io::Read;

use super::model::{Contents, Outcome, PAST_A_LIMIT};
use crate::handler::{Handler, ToolResult};
use crate::lab::payload::command::Command;
use crate::path::{MemoryPath, Rules};
use crate::store::{Access, Entry, Kind, Store, Transaction};

pub(crate) fn send(handler: &Handler, command: &Command) -> ToolResult {
    handler.handle(&serde_json::to_value(command).expect("a command is JSON"))
}

pub(crate) fn outcome(command: &Command, result: &ToolResult) -> Outcome {
    match (result.error_code(), command) {
        (Some("too-long" | "too-deep"), _) => Err(PAST_A_LIMIT),
        (Some(code), _) => Err(code),
        (None, Command::StrReplace { .. }) => Ok(result.text().lines().take(1).collect()),
        (None, _) => Ok(result.text().into()),
    }
}

/// All that `store` holds, or how it contradicts itself.
pub(crate) fn contents(store: &dyn Store) -> Result<Contents, String> {
    let mut transaction =
        store.begin(Access::Read).map_err(|error| format!("`begin` fails: {error}"))?;
    let (mut contents, mut pending) = (Contents::new(), vec![MemoryPath::ROOT.to_string()]);
    while let Some(directory) = pending.pop() {
        for entry in list(&mut *transaction, &directory)? {
            let path = [&directory, "/", &String::from_utf8_lossy(entry.name())].concat();
            if entry.metadata().kind() == Kind::Directory {
                pending.push(path.clone());
                contents.insert(path, None);
            } else {
                let content = read(&mut *transaction, &path, entry.metadata().size())?;
                contents.insert(path, Some(content));
            }
        }
    }
    Ok(contents)
}

fn list(transaction: &mut dyn Transaction, path: &str) -> Result<Vec<Entry>, String> {
    let entries =
        transaction.list(parse(path)?).map_err(|error| format!("`list` of {path:?}: {error}"))?;
    if !entries.is_sorted_by(|a, b| a.name() < b.name()) {
        return Err(format!("`list` of {path:?} repeats a name, or is not in the order of bytes"));
    }
    if entries.iter().any(|entry| entry.name().is_empty() || entry.name().contains(&b'/')) {
        return Err(format!("`list` of {path:?} gives a name that is empty or holds a slash"));
    }
    Ok(entries)
}

fn read(transaction: &mut dyn Transaction, path: &str, size: u64) -> Result<Vec<u8>, String> {
    let unreadable = |error: &dyn std::error::Error| format!("{path:?} is listed, but: {error}");
    let mut content = Vec::new();
    let mut file = transaction.open(parse(path)?).map_err(|error| unreadable(&error))?;
    file.read_to_end(&mut content).map_err(|error| unreadable(&error))?;
    if content.len() as u64 != size {
        return Err(format!("{path:?} is listed with {size} bytes, but has {}", content.len()));
    }
    Ok(content)
}

fn parse(path: &str) -> Result<MemoryPath<'_>, String> {
    MemoryPath::parse_with(path, Rules::Unix)
        .map_err(|error| format!("no command can name the stored {path:?}: {error}"))
}
