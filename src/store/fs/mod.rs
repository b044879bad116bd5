//! A store in a directory. `resolve.rs` is what keeps it inside that directory.

mod change;
mod entry;
mod notes;
mod remove;
mod resolve;
pub(super) mod root;
mod scratch;
#[cfg(test)]
mod tests;
mod transaction;
mod tree;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::io::Errno;

use self::entry::{failure, if_present};
pub(crate) use self::resolve::Route;
use self::resolve::{Name, Names, Purpose};
use self::transaction::FileTransaction;
use self::tree::Directory;
pub(crate) use self::tree::Tree;
use super::absent::Absent;
use super::{Access, ErrorKind, Key, Kind, Store, StoreError, Transaction, wait};

/// Keeps each memory as a plain file below a root directory, and follows no link inside it.
///
/// ```
/// use pathwarden::MemoryPath;
/// use pathwarden::store::{Access, Change, FileStore, Store};
///
/// # let folder = tempfile::tempdir()?;
/// # let root = folder.path().join("memories");
/// let store = FileStore::open(&root)?;
/// let mut transaction = store.begin(Access::Write)?;
/// let path = MemoryPath::parse("/memories/tea.md")?;
/// transaction.apply(Change::Create { path, content: b"No milk." })?;
/// transaction.commit()?;
/// assert_eq!(std::fs::read(root.join("tea.md"))?, b"No milk.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct FileStore {
    root: Arc<File>,
    route: Route,
    /// The names from `root` to this partition. They are resolved for each transaction, since the
    /// partition may be erased and made again in between.
    partition: Vec<Vec<u8>>,
    /// Whether the next writer should look for what a delete could not remove.
    may_have_stuck: Arc<AtomicBool>,
}

impl FileStore {
    /// Opens the directory at `root`, which may be a link. It is made if it is missing.
    ///
    /// # Errors
    ///
    /// If `root` is empty, is not a directory, or cannot be made or read.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, StoreError> {
        root::create_missing(root.as_ref())?;
        Self::open_existing(root)
    }

    /// As [`open`](Self::open), but makes nothing.
    ///
    /// # Errors
    ///
    /// Also [`ErrorKind::NotFound`], if `root` is missing.
    pub fn open_existing(root: impl AsRef<Path>) -> Result<Self, StoreError> {
        let root = Arc::new(root::open(root.as_ref())?);
        let route = if cfg!(target_os = "linux") { Route::Openat2 } else { Route::Walk };
        Ok(Self { root, route, partition: Vec::new(), may_have_stuck: Arc::new(true.into()) })
    }

    /// Takes the route that systems without `openat2` take, so that it can be tested anywhere.
    #[cfg(feature = "fuzzing")]
    #[doc(hidden)]
    #[must_use]
    pub fn without_openat2(self) -> Self {
        self.with_route(Route::Walk)
    }

    #[cfg(any(feature = "cli", feature = "fuzzing"))]
    pub(crate) fn with_route(self, route: Route) -> Self {
        Self { route, ..self }
    }

    /// Starts a transaction on raw names. Gives `None` to a reader of a missing partition.
    pub(crate) fn tree(&self, access: Access) -> Result<Option<Tree<'_>>, StoreError> {
        let root = match access {
            Access::Read if self.partition.is_empty() => Some(Directory::Borrowed(&self.root)),
            Access::Read => self.reopen(&[])?.map(Directory::Owned),
            Access::Write => loop {
                match self.lock()? {
                    Some(locked) => {
                        scratch::retry_stuck(&locked, &self.may_have_stuck);
                        break Some(Directory::Owned(locked));
                    }
                    None => self
                        .create_partition()
                        .map_err(|error| root::blame_if_removed(&self.root, error))?,
                }
            },
        };
        Ok(root.map(|root| Tree {
            root,
            route: self.route,
            access,
            may_have_stuck: &self.may_have_stuck,
        }))
    }

    /// Opens this tree's root afresh, or the directory at `below` in it.
    fn reopen(&self, below: &[&[u8]]) -> Result<Option<File>, StoreError> {
        let partition = self.partition.iter().map(Vec::as_slice);
        let names: Vec<&[u8]> = partition.chain(below.iter().copied()).collect();
        if_present(self.route.open(&self.root, Names::new(&names)?, Purpose::Directory))
            .map_err(failure)
    }

    /// Waits for the lock, which is on the directory itself, so it needs no file and dies with its
    /// holder. Gives `None` if the directory is missing.
    fn lock(&self) -> Result<Option<File>, StoreError> {
        // Threads that shared a descriptor would share its lock.
        while let Some(directory) = self.reopen(&[])? {
            if !wait::lock(&directory, wait::TO_CHANGE)? {
                return Err(StoreError::busy());
            }
            if self.partition.is_empty() || self.is_still_at(&directory)? {
                return Ok(Some(directory));
            }
        }
        Ok(None)
    }

    /// Whoever held the lock before may have erased the partition.
    fn is_still_at(&self, directory: &File) -> Result<bool, StoreError> {
        let identity = |file: &File| rustix::fs::fstat(file).map(|s| (s.st_dev, s.st_ino));
        let Some(current) = self.reopen(&[])? else {
            return Ok(false);
        };
        Ok(identity(&current).map_err(failure)? == identity(directory).map_err(failure)?)
    }

    fn create_partition(&self) -> Result<(), StoreError> {
        if self.partition.is_empty() {
            return Err(failure(Errno::NOENT));
        }
        let mut parent = Directory::Borrowed(&self.root);
        for name in &self.partition {
            let name = Name::new(name).ok_or(ErrorKind::BadName)?;
            match entry::open_or_create_directory(&parent, name) {
                // It was erased again at once, and the caller starts over.
                Err(Errno::NOENT) if name != Name::PARTITIONS => break,
                opened => {
                    entry::sync_directory(&parent).map_err(failure)?;
                    parent = Directory::Owned(opened.map_err(failure)?);
                }
            }
        }
        Ok(())
    }

    fn child(&self, key: Key) -> Self {
        let mut child = Self { may_have_stuck: Arc::new(true.into()), ..self.clone() };
        child.partition.extend([Name::PARTITIONS.as_bytes().into(), key.as_str().into()]);
        child
    }
}

impl Store for FileStore {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        Ok(match self.tree(access)? {
            Some(tree) => Box::new(FileTransaction(tree)),
            None => Box::new(Absent),
        })
    }

    fn partition(&self, key: Key<'_>) -> Result<Box<dyn Store>, StoreError> {
        Ok(Box::new(self.child(key)))
    }

    fn partitions(&self) -> Result<Vec<String>, StoreError> {
        let partitions = self.reopen(&[Name::PARTITIONS.as_bytes()])?;
        partitions.map_or(Ok(Vec::new()), |partitions| tree::keys(&partitions, Kind::Directory))
    }

    /// Works in place, so that a partition is listed for as long as any of it is left.
    fn erase_partition(&self, key: Key<'_>) -> Result<(), StoreError> {
        let Some(partitions) = self.reopen(&[Name::PARTITIONS.as_bytes()])? else {
            return Ok(());
        };
        let name = Name::new(key.as_str().as_bytes()).ok_or(ErrorKind::BadName)?;
        let erased = match self.child(key).lock() {
            Ok(None) => Ok(()),
            // Notes go first: a crash must not leave them describing files that are gone.
            Ok(Some(locked)) => remove::remove_all(&locked, Name::NOTES)
                .and_then(|()| remove::remove_all(&partitions, name)),
            Err(error) if matches!(error.kind(), ErrorKind::Link | ErrorKind::NotDirectory) => {
                entry::unlink(&partitions, name)
            }
            Err(error) => return Err(error),
        };
        erased.and_then(|()| entry::sync_directory(&partitions)).map_err(failure)
    }
}
