//! Where memories live.
//!
//! A command is one [`Transaction`] on a [`Store`]. A store only keeps bytes under names: the
//! wording of replies is the handler's, and limits are the policies'.

mod absent;
mod error;
#[cfg(unix)]
pub(crate) mod fs;
mod memory;
mod metadata;
mod names;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod rows;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(unix, feature = "policy"))]
pub(crate) mod sync;
pub(crate) mod wait;

use std::io::Read;
use std::sync::Arc;

pub use error::{ErrorKind, StoreError};
#[cfg(unix)]
pub use fs::FileStore;
pub use memory::MemoryStore;
pub use metadata::{Entry, Kind, Metadata};
pub use names::Key;
pub(crate) use names::is_reserved;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

use crate::path::MemoryPath;

/// Starts the name of what a delete took out of sight but could not remove.
#[cfg(any(unix, feature = "doctor"))]
pub(crate) const STUCK_PREFIX: &str = ".pathwarden-stuck-";

/// Added to a database's name for the file that keeps room back for deletes.
#[cfg(any(feature = "policy", feature = "sqlite"))]
pub(crate) const RESERVE_SUFFIX: &str = ".pathwarden-reserve";
/// Added to it for the directory of notes that were jotted while it was locked.
#[cfg(any(feature = "policy", feature = "sqlite"))]
pub(crate) const BACKLOG_SUFFIX: &str = ".pathwarden-notes";

/// A tree of memories that threads can share.
///
/// A backend implements [`begin`](Self::begin) and five methods of [`Transaction`]. The handler has
/// by then refused unsafe and reserved paths, changes to the root, and moves into themselves.
///
/// ```
/// use std::io::Read;
///
/// use pathwarden::store::*;
/// use pathwarden::{MemoryPath, handler::Handler};
///
/// /// One file that never changes.
/// struct Welcome;
/// const TEXT: &[u8] = b"Hello.";
///
/// impl Store for Welcome {
///     fn begin(&self, _: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
///         Ok(Box::new(Welcome))
///     }
/// }
///
/// impl Transaction for Welcome {
///     fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
///         match path.as_str() {
///             "/memories" => Ok(Metadata::new(Kind::Directory, 0)),
///             "/memories/welcome.md" => Ok(Metadata::new(Kind::File, TEXT.len() as u64)),
///             _ => Err(ErrorKind::NotFound.into()),
///         }
///     }
///
///     fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
///         match self.metadata(path)?.kind() {
///             Kind::File => Ok(Box::new(TEXT)),
///             _ => Err(ErrorKind::IsDirectory.into()),
///         }
///     }
///
///     fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
///         let file = Metadata::new(Kind::File, TEXT.len() as u64);
///         match self.metadata(path)?.kind() {
///             Kind::Directory => Ok(vec![Entry::new("welcome.md", file)]),
///             _ => Err(ErrorKind::NotDirectory.into()),
///         }
///     }
///
///     fn apply(&mut self, _: Change<'_>) -> Result<(), StoreError> {
///         Err(ErrorKind::ReadOnly.into())
///     }
///
///     fn commit(self: Box<Self>) -> Result<(), StoreError> {
///         Ok(())
///     }
/// }
///
/// let view = serde_json::json!({"command": "view", "path": "/memories"});
/// assert!(Handler::new(Welcome).handle(&view).text().ends_with("6B\t/memories/welcome.md"));
/// ```
pub trait Store: Send + Sync {
    /// Starts a transaction. One for [`Access::Write`] excludes every other writer, in this
    /// process and in others, until it ends.
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError>;

    /// Opens a separate tree that is kept in the same place, and that no path in this one reaches.
    /// This stores nothing: a partition reads as empty, and exists from its first transaction for
    /// [`Access::Write`]. Only tenants need it.
    fn partition(&self, _key: Key<'_>) -> Result<Box<dyn Store>, StoreError> {
        Err(StoreError::unsupported("partitions"))
    }

    /// The keys of the partitions that exist, in order.
    fn partitions(&self) -> Result<Vec<String>, StoreError> {
        Err(StoreError::unsupported("partitions"))
    }

    /// Removes a partition with its memories and notes, and any copy of them in the store's own
    /// files. A handle to it that is still open finds it empty.
    fn erase_partition(&self, _key: Key<'_>) -> Result<(), StoreError> {
        Err(StoreError::unsupported("partitions"))
    }
}

/// What a transaction may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Look, and change nothing.
    Read,
    /// Look and change, as the only writer.
    Write,
}

/// One command's access to a store.
///
/// A transaction sees its own changes. If it is dropped without [`commit`](Self::commit), a store
/// may keep or discard them, so make every check before [`apply`](Self::apply).
pub trait Transaction {
    /// Describes what is at `path`. A link is described, never followed.
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError>;

    /// Streams a file's content. Fails with [`ErrorKind::IsDirectory`] on a directory.
    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError>;

    /// A directory's own entries, ordered by the bytes of their names.
    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError>;

    /// Makes a change, whole or not at all.
    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError>;

    /// Reads a note: bookkeeping that no path reaches and no listing shows. Only policies need it.
    fn note(&mut self, _key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(None)
    }

    /// The keys of all notes, in order.
    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    /// Writes a note, or with `None` removes it. After a crash, a note that was written before a
    /// change is there if the change is.
    fn set_note(&mut self, _key: Key<'_>, _value: Option<&[u8]>) -> Result<(), StoreError> {
        Err(StoreError::unsupported("notes"))
    }

    /// Writes a note cheaply: with no wait for the disk, and in a reading transaction too. A power
    /// cut may lose it or leave it empty, and a partition that does not exist keeps none. An empty
    /// `value` removes the note.
    fn jot_note(&mut self, _key: Key<'_>, _value: &[u8]) -> Result<(), StoreError> {
        Err(StoreError::unsupported("notes"))
    }

    /// Ends the transaction. Once this returns, its changes survive a crash.
    fn commit(self: Box<Self>) -> Result<(), StoreError>;
}

/// The ways in which a command changes a store.
///
/// Missing parents of a destination are created. The root is never a valid target. No variant will
/// be added, so a store can match on them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// Makes a file. Fails with [`ErrorKind::AlreadyExists`] if the name is taken.
    Create {
        /// The new file.
        path: MemoryPath<'a>,
        /// All that it holds.
        content: &'a [u8],
    },
    /// Makes a file, or replaces the file that is there.
    Write {
        /// The file.
        path: MemoryPath<'a>,
        /// All that it holds afterwards.
        content: &'a [u8],
    },
    /// Removes a file, a link itself, or a directory with all that it holds.
    Delete {
        /// What to remove.
        path: MemoryPath<'a>,
    },
    /// Moves a file or a directory. Fails with [`ErrorKind::AlreadyExists`] if `to` is taken.
    Rename {
        /// What to move.
        from: MemoryPath<'a>,
        /// Its new path.
        to: MemoryPath<'a>,
    },
}

impl Change<'_> {
    /// Refuses what no store may do, whatever it holds.
    pub(crate) fn check(self, access: Access) -> Result<(), StoreError> {
        access.require_write()?;
        match self {
            Self::Create { path, .. } | Self::Write { path, .. } | Self::Delete { path } => {
                check_target(path)
            }
            Self::Rename { from, to } => {
                check_target(from)?;
                check_target(to)?;
                if to != from && to.starts_with(from) {
                    return Err(ErrorKind::IntoItself.into());
                }
                Ok(())
            }
        }
    }
}

impl Access {
    pub(crate) fn require_write(self) -> Result<(), StoreError> {
        match self {
            Self::Write => Ok(()),
            Self::Read => Err(ErrorKind::ReadOnly.into()),
        }
    }
}

fn check_target(path: MemoryPath<'_>) -> Result<(), StoreError> {
    if path.is_root() {
        return Err(ErrorKind::Root.into());
    }
    check_unreserved(path)
}

pub(crate) fn check_unreserved(path: MemoryPath<'_>) -> Result<(), StoreError> {
    if path.names().any(|name| is_reserved(name.as_bytes())) {
        return Err(ErrorKind::Reserved.into());
    }
    Ok(())
}

/// An unset variable in a script must not serve the working directory.
#[cfg(any(unix, feature = "sqlite"))]
fn require_named(path: &std::path::Path) -> Result<(), StoreError> {
    if path.as_os_str().is_empty() {
        return Err(StoreError::new(ErrorKind::BadName, "The store's path is empty."));
    }
    Ok(())
}

macro_rules! store_behind_pointer {
    ($($pointer:ident),*) => {$(
        impl<S: Store + ?Sized> Store for $pointer<S> {
            fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
                (**self).begin(access)
            }

            fn partition(&self, key: Key<'_>) -> Result<Box<dyn Store>, StoreError> {
                (**self).partition(key)
            }

            fn partitions(&self) -> Result<Vec<String>, StoreError> {
                (**self).partitions()
            }

            fn erase_partition(&self, key: Key<'_>) -> Result<(), StoreError> {
                (**self).erase_partition(key)
            }
        }
    )*};
}

store_behind_pointer!(Box, Arc);
