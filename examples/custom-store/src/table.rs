//! Memories as rows of a key-value table. A map stands in for your database.
//!
//! Only files have rows. A directory exists while a file is below it.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Mutex, MutexGuard};

use pathwarden::MemoryPath;
use pathwarden::store::{
    Access, Change, Entry, ErrorKind, Kind, Metadata, Store, StoreError, Transaction,
};

type Rows = BTreeMap<String, Vec<u8>>;

#[derive(Default)]
pub struct Table(Mutex<Rows>);

impl Store for Table {
    fn begin(&self, _: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        Ok(Box::new(Locked(self.0.lock().map_err(|_| ErrorKind::Io)?)))
    }
}

struct Locked<'a>(MutexGuard<'a, Rows>);

impl Locked<'_> {
    /// The keys of `path` and of all that is below it.
    fn keys_from(&self, path: MemoryPath<'_>) -> Vec<String> {
        // Without the slash, deleting `notes` would take `notes-old` too, and the test would fail.
        let below = format!("{path}/");
        let is_within = |key: &&String| *key == path.as_str() || key.starts_with(&below);
        self.0.keys().filter(is_within).cloned().collect()
    }

    fn require_free(&self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        let mut parents = std::iter::successors(path.parent(), |parent| parent.parent());
        if parents.any(|parent| self.0.contains_key(parent.as_str())) {
            return Err(ErrorKind::NotDirectory.into());
        }
        if !self.keys_from(path).is_empty() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        Ok(())
    }
}

impl Transaction for Locked<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        match self.0.get(path.as_str()) {
            Some(content) => Ok(Metadata::new(Kind::File, content.len() as u64)),
            None if path.is_root() || !self.keys_from(path).is_empty() => {
                Ok(Metadata::new(Kind::Directory, 0))
            }
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        self.metadata(path)?;
        let content = self.0.get(path.as_str()).ok_or(ErrorKind::IsDirectory)?;
        Ok(Box::new(content.as_slice()))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        if self.metadata(path)?.kind() != Kind::Directory {
            return Err(ErrorKind::NotDirectory.into());
        }
        let (below, mut entries) = (format!("{path}/"), BTreeMap::new());
        for (key, content) in self.0.iter() {
            let Some(rest) = key.strip_prefix(&below) else { continue };
            match rest.split_once('/') {
                Some((name, _)) => entries.insert(name, Metadata::new(Kind::Directory, 0)),
                None => entries.insert(rest, Metadata::new(Kind::File, content.len() as u64)),
            };
        }
        Ok(entries.into_iter().map(|(name, metadata)| Entry::new(name, metadata)).collect())
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        match change {
            Change::Write { path, content } if self.0.contains_key(path.as_str()) => {
                self.0.insert(path.to_string(), content.into());
            }
            Change::Create { path, content } | Change::Write { path, content } => {
                self.require_free(path)?;
                self.0.insert(path.to_string(), content.into());
            }
            Change::Delete { path } => {
                self.metadata(path)?;
                for key in self.keys_from(path) {
                    self.0.remove(&key);
                }
            }
            Change::Rename { from, to } => {
                self.metadata(from)?;
                self.require_free(to)?;
                for key in self.keys_from(from) {
                    let content = self.0.remove(&key).unwrap_or_default();
                    self.0.insert(format!("{to}{}", &key[from.as_str().len()..]), content);
                }
            }
        }
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        Ok(())
    }
}
