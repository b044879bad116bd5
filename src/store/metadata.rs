//! Descriptions of what a store holds.

use std::time::SystemTime;

/// What kind of thing a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A memory.
    File,
    /// A directory. It stays when its last entry goes.
    Directory,
    /// A symbolic link.
    Link,
    /// A file with several hard links, any of which may lie outside the store.
    HardLinked,
    /// A FIFO, a socket or a device.
    Special,
}

/// What a store knows of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    kind: Kind,
    size: u64,
    modified: Option<SystemTime>,
    mode: Option<u32>,
}

impl Metadata {
    /// Describes a thing of `kind`. `size` is a file's content in bytes, and otherwise 0.
    #[must_use]
    pub const fn new(kind: Kind, size: u64) -> Self {
        Self { kind, size, modified: None, mode: None }
    }

    /// Adds the time of the last change, without which a memory never expires.
    #[must_use]
    pub const fn with_modified(mut self, modified: SystemTime) -> Self {
        self.modified = Some(modified);
        self
    }

    /// Adds Unix permission bits.
    #[cfg(unix)]
    pub(super) const fn with_mode(mut self, mode: u32) -> Self {
        self.mode = Some(mode);
        self
    }

    /// What kind of thing this is.
    #[must_use]
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// A file's content in bytes, and otherwise 0.
    #[must_use]
    pub const fn size(&self) -> u64 {
        self.size
    }

    /// The time of the last change, if the store keeps it.
    #[must_use]
    pub const fn modified(&self) -> Option<SystemTime> {
        self.modified
    }

    /// Unix permission bits, if the store has them.
    #[cfg(feature = "doctor")]
    pub(crate) const fn mode(&self) -> Option<u32> {
        self.mode
    }
}

/// One name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    name: Vec<u8>,
    metadata: Metadata,
}

impl Entry {
    /// Pairs a name with its description.
    pub fn new(name: impl Into<Vec<u8>>, metadata: Metadata) -> Self {
        Self { name: name.into(), metadata }
    }

    /// The name as stored. Someone else may have written it: it need not be valid, or even UTF-8.
    #[must_use]
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// What the name stands for.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.metadata
    }
}
