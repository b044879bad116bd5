//! A tree kept as one row for each file or directory, as both databases keep it.

use std::time::{Duration, SystemTime};

use super::{Change, ErrorKind, Kind, Metadata, StoreError, check_unreserved};
use crate::path::MemoryPath;

/// A database supplies the steps, which check nothing and never get the root. Every refusal comes
/// before the first step that writes.
pub(super) trait Rows {
    fn look_up(&mut self, path: MemoryPath<'_>) -> Result<Option<Metadata>, StoreError>;

    /// Adds a file, or without `content` a directory.
    fn insert(&mut self, path: MemoryPath<'_>, content: Option<&[u8]>) -> Result<(), StoreError>;

    fn replace(&mut self, file: MemoryPath<'_>, content: &[u8]) -> Result<(), StoreError>;

    /// Removes `path` and all below it.
    fn remove(&mut self, path: MemoryPath<'_>) -> Result<(), StoreError>;

    /// Moves `from` and all below it.
    fn relocate(&mut self, from: MemoryPath<'_>, to: MemoryPath<'_>) -> Result<(), StoreError>;

    fn find(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        check_unreserved(path)?;
        if path.is_root() {
            return Ok(Metadata::new(Kind::Directory, 0));
        }
        self.look_up(path)?.ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn require_directory(&mut self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        match self.find(path)?.kind() {
            Kind::Directory => Ok(()),
            _ => Err(ErrorKind::NotDirectory.into()),
        }
    }

    /// `change` has passed [`Change::check`].
    fn make(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        match change {
            Change::Create { path, content } | Change::Write { path, content } => {
                match (self.look_up(path)?.map(|found| found.kind()), change) {
                    (None, _) => {
                        self.make_parents(path)?;
                        self.insert(path, Some(content))
                    }
                    (Some(_), Change::Create { .. }) => Err(ErrorKind::AlreadyExists.into()),
                    (Some(Kind::Directory), _) => Err(ErrorKind::IsDirectory.into()),
                    (Some(_), _) => self.replace(path, content),
                }
            }
            Change::Delete { path } => {
                self.find(path)?;
                self.remove(path)
            }
            Change::Rename { from, to } => {
                self.find(from)?;
                if self.look_up(to)?.is_some() {
                    return Err(ErrorKind::AlreadyExists.into());
                }
                self.make_parents(to)?;
                self.relocate(from, to)
            }
        }
    }

    fn make_parents(&mut self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        let parents = std::iter::successors(path.parent(), |path| path.parent());
        let mut missing = Vec::new();
        for parent in parents.filter(|parent| !parent.is_root()) {
            match self.look_up(parent)?.map(|found| found.kind()) {
                None => missing.push(parent),
                Some(Kind::Directory) => break,
                Some(_) => return Err(ErrorKind::NotDirectory.into()),
            }
        }
        missing.into_iter().try_for_each(|parent| self.insert(parent, None))
    }
}

/// Refuses the paths that no row could make a file of.
pub(super) fn check_openable(path: MemoryPath<'_>) -> Result<(), StoreError> {
    check_unreserved(path)?;
    if path.is_root() { Err(ErrorKind::IsDirectory.into()) } else { Ok(()) }
}

/// The columns `parent`, which ends in a slash, and `name`.
pub(super) fn split(path: MemoryPath<'_>) -> (&str, &str) {
    let text = path.as_str();
    text.split_at(text.rfind('/').map_or(0, |slash| slash + 1))
}

/// The column `modified` for a change made now: nanoseconds since 1970.
pub(super) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64
}

pub(super) fn describe(is_file: bool, size: i64, modified: i64) -> Metadata {
    let kind = if is_file { Kind::File } else { Kind::Directory };
    let modified = SystemTime::UNIX_EPOCH + Duration::from_nanos(modified.unsigned_abs());
    Metadata::new(kind, size.unsigned_abs()).with_modified(modified)
}

/// The keys of a tree's own partitions, in order. Each of `below` is what follows the tree's key
/// and a slash in the key of a tree inside it.
pub(super) fn partition_keys(below: &[String]) -> Vec<String> {
    let keys = below.iter().filter_map(|key| key.split('/').next());
    keys.collect::<std::collections::BTreeSet<_>>().into_iter().map(Into::into).collect()
}
