//! What several targets need.

use std::collections::BTreeMap;
use std::io::Read;

use crate::handler::{Handler, ToolResult};
use crate::lab::command::Command;
use crate::path::{MemoryPath, Rules};
use crate::store::{Access, Kind, Store};

/// Every path below `/memories`, with a file's content, or `None` for a directory.
pub type Contents = BTreeMap<String, Option<Vec<u8>>>;

pub fn send(handler: &Handler, command: &Command) -> ToolResult {
    handler.handle(&serde_json::to_value(command).expect("a command is JSON"))
}

pub fn contents(store: &dyn Store) -> Contents {
    let mut transaction = store.begin(Access::Read).expect("the store can be read");
    let (mut contents, mut pending) = (Contents::new(), vec![MemoryPath::ROOT.to_string()]);
    while let Some(directory) = pending.pop() {
        for entry in transaction.list(parse(&directory)).expect("a directory can be listed") {
            let path = format!("{directory}/{}", String::from_utf8_lossy(entry.name()));
            if entry.metadata().kind() == Kind::Directory {
                pending.push(path.clone());
                contents.insert(path, None);
            } else {
                let mut content = Vec::new();
                let mut file = transaction.open(parse(&path)).expect("a listed file opens");
                file.read_to_end(&mut content).expect("an open file can be read");
                assert_eq!(entry.metadata().size(), content.len() as u64, "the size of {path}");
                contents.insert(path, Some(content));
            }
        }
    }
    contents
}

pub fn parse(path: &str) -> MemoryPath<'_> {
    MemoryPath::parse_with(path, Rules::Unix)
        .unwrap_or_else(|error| panic!("no command can name the stored {path:?}: {error}"))
}

/// Every number picks something, so that no input is wasted.
pub fn pick<T: Copy>(table: &[T], number: u8) -> T {
    table[usize::from(number) % table.len()]
}
