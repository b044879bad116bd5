//! Hands a validated path to the tree as raw names.

use std::io::Read;

use super::root;
use super::tree::Tree;
use crate::path::MemoryPath;
use crate::store::{Change, Entry, Key, Metadata, StoreError, Transaction};

pub(super) struct FileTransaction<'a>(pub Tree<'a>);

impl Transaction for FileTransaction<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        with_names(path, |path| self.0.metadata(path))
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        Ok(Box::new(with_names(path, |path| self.0.open(path))?))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        with_names(path, |path| self.0.list(path))
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        let tree = &self.0;
        match change {
            Change::Create { path, content } => with_names(path, |path| tree.create(path, content)),
            Change::Write { path, content } => with_names(path, |path| tree.write(path, content)),
            Change::Delete { path } => with_names(path, |path| tree.delete(path)),
            Change::Rename { from, to } => {
                with_names(from, |from| with_names(to, |to| tree.rename(from, to)))
            }
        }
        .map_err(|error| root::blame_if_removed(&tree.root, error))
    }

    fn note(&mut self, key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        self.0.note(key)
    }

    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        self.0.note_keys()
    }

    fn set_note(&mut self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.0.set_note(key, value).map_err(StoreError::before_the_change)
    }

    fn jot_note(&mut self, key: Key<'_>, value: &[u8]) -> Result<(), StoreError> {
        self.0.jot_note(key, value)
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        Ok(())
    }
}

fn with_names<T>(path: MemoryPath<'_>, work: impl FnOnce(&[&[u8]]) -> T) -> T {
    let mut names: [&[u8]; MemoryPath::MAX_DEPTH] = [b""; MemoryPath::MAX_DEPTH];
    let mut count = 0;
    for name in path.names() {
        names[count] = name.as_bytes();
        count += 1;
    }
    work(&names[..count])
}
