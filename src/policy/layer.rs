//! How a policy wraps a transaction.

use std::io::Read;

use crate::path::MemoryPath;
use crate::store::{Change, Entry, Key, Metadata, StoreError, Transaction};

/// One policy's say in a transaction. All else goes straight to the transaction below.
pub(super) trait Layer {
    /// Refuses `change`, or passes it on to `below`.
    fn apply(&self, below: &mut dyn Transaction, change: Change<'_>) -> Result<(), StoreError>;

    /// Hears that the file at `path` was opened.
    fn after_open(&mut self, _path: MemoryPath<'_>) {}

    /// Has the last word in a transaction that is about to be committed.
    fn before_commit(&self, _below: &mut dyn Transaction) {}
}

pub(super) fn wrap<'a>(
    below: Box<dyn Transaction + 'a>,
    layer: impl Layer + 'a,
) -> Box<dyn Transaction + 'a> {
    Box::new(Layered { below, layer })
}

struct Layered<'a, L> {
    below: Box<dyn Transaction + 'a>,
    layer: L,
}

impl<L: Layer> Transaction for Layered<'_, L> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        self.below.metadata(path)
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        self.below.open(path).inspect(|_| self.layer.after_open(path))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        self.below.list(path)
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        self.layer.apply(&mut *self.below, change)
    }

    fn note(&mut self, key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        self.below.note(key)
    }

    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        self.below.note_keys()
    }

    fn set_note(&mut self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.below.set_note(key, value)
    }

    fn jot_note(&mut self, key: Key<'_>, value: &[u8]) -> Result<(), StoreError> {
        self.below.jot_note(key, value)
    }

    fn commit(mut self: Box<Self>) -> Result<(), StoreError> {
        self.layer.before_commit(&mut *self.below);
        self.below.commit()
    }
}
