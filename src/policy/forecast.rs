//! What a change will do, learnt before it is made.
//!
//! Bookkeeping is written ahead of its change, and should not be for one that is bound to fail.
//! The store still makes its own checks: nothing here keeps anyone inside the root.

use crate::path::MemoryPath;
use crate::store::{Access, Change, ErrorKind, Kind, Metadata, StoreError, Transaction};

#[derive(Default)]
pub(super) struct Forecast {
    /// The size of the file that is replaced.
    pub(super) replaced: Option<u64>,
    /// The missing parents of the destination.
    pub(super) new_directories: u64,
}

/// Fails as the store would, short of a failure of the disk.
pub(super) fn forecast(
    tx: &mut dyn Transaction,
    change: Change<'_>,
) -> Result<Forecast, StoreError> {
    change.check(Access::Write)?;
    let destination = match change {
        Change::Delete { path } => return tx.metadata(path).map(|_| Forecast::default()),
        Change::Create { path, .. } | Change::Write { path, .. } => path,
        Change::Rename { from, to } => {
            require_ordinary(tx.metadata(from)?.kind())?;
            to
        }
    };
    let (existing, found) = nearest_existing(tx, destination)?;
    if existing != destination {
        if found.kind() != Kind::Directory {
            return Err(ErrorKind::NotDirectory.into());
        }
        let missing = destination.names().count() - existing.names().count();
        return Ok(Forecast { replaced: None, new_directories: missing as u64 - 1 });
    }
    match (change, found.kind()) {
        (Change::Write { .. }, Kind::Directory) => Err(ErrorKind::IsDirectory.into()),
        (Change::Write { .. }, kind) => require_ordinary(kind)
            .map(|()| Forecast { replaced: Some(found.size()), new_directories: 0 }),
        _ => Err(ErrorKind::AlreadyExists.into()),
    }
}

/// `path` if it exists, and otherwise its deepest ancestor that does.
pub(super) fn nearest_existing<'a>(
    tx: &mut dyn Transaction,
    mut path: MemoryPath<'a>,
) -> Result<(MemoryPath<'a>, Metadata), StoreError> {
    loop {
        match (tx.metadata(path), path.parent()) {
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => path = parent,
            (found, _) => return Ok((path, found?)),
        }
    }
}

fn require_ordinary(kind: Kind) -> Result<(), StoreError> {
    match kind {
        Kind::File | Kind::Directory => Ok(()),
        Kind::Link => Err(ErrorKind::Link.into()),
        Kind::HardLinked => Err(ErrorKind::HardLink.into()),
        Kind::Special => Err(ErrorKind::SpecialFile.into()),
    }
}
