//! What can go wrong in a store.

use std::borrow::Cow;
use std::io;

/// A store's refusal or failure. A model reads its message, so that never holds a host path.
///
/// ```
/// use pathwarden::store::{ErrorKind, StoreError};
///
/// let error = StoreError::new(ErrorKind::Io, "The database is restarting. Try again.");
/// assert_eq!(error.kind().code(), "io");
/// assert_eq!(StoreError::from(ErrorKind::NotFound).to_string(), "The path does not exist.");
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    kind: ErrorKind,
    message: Cow<'static, str>,
    #[source]
    source: Option<io::Error>,
}

impl StoreError {
    /// An error with a message of its own: whole sentences, for a model to read.
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    /// What kind of error this is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Rewords the one failure that follows a change. A model that took it for a refusal would
    /// repeat the change.
    #[cfg(any(unix, feature = "sqlite"))]
    pub(super) fn after_the_change(self) -> Self {
        let message = "The change was made, but the disk did not confirm it, so a crash could \
                       undo it. Do not repeat it.";
        Self { message: message.into(), ..self }
    }

    /// Undoes that rewording for bookkeeping, which is not the change that the model asked for.
    #[cfg(unix)]
    pub(super) fn before_the_change(mut self) -> Self {
        self.source.take().map_or(self, Self::from)
    }

    /// A lock was not free within its limit.
    pub(super) fn busy() -> Self {
        let message = "The store is busy: something else has kept it locked for too long. Nothing \
                       was changed. Try again later.";
        Self { source: Some(io::ErrorKind::TimedOut.into()), ..Self::new(ErrorKind::Io, message) }
    }

    #[cfg(feature = "sqlite")]
    pub(super) fn is_busy(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.kind() == io::ErrorKind::TimedOut)
    }

    pub(crate) fn unsupported(feature: &str) -> Self {
        Self::new(ErrorKind::Unsupported, format!("This store does not support {feature}."))
    }
}

impl From<ErrorKind> for StoreError {
    fn from(kind: ErrorKind) -> Self {
        Self::new(kind, kind.code_and_message().1)
    }
}

/// Always [`ErrorKind::Io`]. The message gives only the error's kind, since its text may hold a
/// host path; the whole error is the `source`.
impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        let cause = match error.raw_os_error() {
            Some(_) => error.to_string(),
            None => error.kind().to_string(),
        };
        let message = format!("The store failed: {cause}.").into();
        Self { kind: ErrorKind::Io, message, source: Some(error) }
    }
}

/// The kinds of [`StoreError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing is at the path. That includes a path that goes through a file.
    NotFound,
    /// Something is already at the destination.
    AlreadyExists,
    /// A file was needed.
    IsDirectory,
    /// A directory was needed: to list, or as the parent of a destination.
    NotDirectory,
    /// The path is, or goes through, a symbolic link.
    Link,
    /// The file has several hard links.
    HardLink,
    /// The path is a FIFO, a socket or a device.
    SpecialFile,
    /// The change would create, replace, delete or move the root.
    Root,
    /// The change would move a directory into itself.
    IntoItself,
    /// The path holds a name that starts with `.pathwarden`.
    Reserved,
    /// A name cannot be one entry of a directory, as `..` cannot. No valid path holds one.
    BadName,
    /// Changes are not allowed.
    ReadOnly,
    /// The change would go over a quota.
    Quota,
    /// The change would store a credential.
    Secret,
    /// The store lacks a feature, or is in a format that this version cannot read.
    Unsupported,
    /// The disk or the database failed.
    Io,
    /// A server was told to commit, and did not answer. The change may or may not have been made.
    OutcomeUnknown,
}

impl ErrorKind {
    /// The kind's stable name, such as `not-found`.
    #[must_use]
    pub const fn code(self) -> &'static str {
        self.code_and_message().0
    }

    #[rustfmt::skip]
    const fn code_and_message(self) -> (&'static str, &'static str) {
        match self {
            Self::NotFound => ("not-found", "The path does not exist."),
            Self::AlreadyExists => ("already-exists", "The path already exists."),
            Self::IsDirectory => ("is-directory", "The path is a directory, not a file."),
            Self::NotDirectory => ("not-directory", "Part of the path is a file, not a directory."),
            Self::Link => ("link", "The path is or goes through a symbolic link, and links are never followed."),
            Self::HardLink => ("hard-link", "The file has several hard links, so it is not read or changed."),
            Self::SpecialFile => ("special-file", "The path is not a regular file or a directory."),
            Self::Root => ("root", "The /memories directory itself cannot be created, deleted or renamed."),
            Self::IntoItself => ("into-itself", "A directory cannot be moved into itself."),
            Self::Reserved => ("reserved-name", "Names that start with .pathwarden are reserved. Choose another name."),
            Self::BadName => ("bad-name", "The path holds a name that cannot be stored."),
            Self::ReadOnly => ("read-only", "Memory is read-only."),
            Self::Quota => ("quota", "Memory is full. Delete or shorten something."),
            Self::Secret => ("secret", "The text holds a credential, and those are not stored."),
            Self::Unsupported => ("unsupported", "The store does not support this."),
            Self::Io => ("io", "The store failed."),
            Self::OutcomeUnknown => ("outcome-unknown", "The connection to the database was lost, so the change may or may not have been made. View the path before you try again."),
        }
    }
}
