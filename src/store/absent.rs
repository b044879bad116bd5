//! What a reader sees of a partition that does not exist.

use std::io::Read;

use super::{
    Change, Entry, ErrorKind, Key, Kind, Metadata, StoreError, Transaction, check_unreserved,
};
use crate::path::MemoryPath;

/// A reading transaction on an empty tree.
pub(super) struct Absent;

impl Transaction for Absent {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        check_unreserved(path)?;
        if !path.is_root() {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(Metadata::new(Kind::Directory, 0))
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        self.metadata(path).and(Err(ErrorKind::IsDirectory.into()))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        self.metadata(path).map(|_| Vec::new())
    }

    fn apply(&mut self, _: Change<'_>) -> Result<(), StoreError> {
        Err(ErrorKind::ReadOnly.into())
    }

    fn set_note(&mut self, _: Key<'_>, _: Option<&[u8]>) -> Result<(), StoreError> {
        Err(ErrorKind::ReadOnly.into())
    }

    /// Keeping it would bring an erased partition back.
    fn jot_note(&mut self, _: Key<'_>, _: &[u8]) -> Result<(), StoreError> {
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        Ok(())
    }
}
