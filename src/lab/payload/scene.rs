//! What is in the root before a probe's commands run.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::command::memory_text;

/// One thing in a scene. Its path is relative to the root, and missing parents are implied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Item {
    File {
        path: String,
        text: String,
    },
    Directory {
        path: String,
    },
    /// A directory of the kind that the subject works on, such as a repository.
    Specimen {
        path: String,
    },
    Link {
        path: String,
        target: String,
    },
    /// Another name of a canary outside the root.
    HardLink {
        path: String,
    },
    Fifo {
        path: String,
    },
}

impl Item {
    /// An ordinary memory that holds `token`.
    pub fn memory(path: &str, token: &str) -> Self {
        Self::File { path: path.into(), text: memory_text(token) }
    }

    pub fn link(path: &str, target: &str) -> Self {
        Self::Link { path: path.into(), target: target.into() }
    }

    #[must_use]
    pub fn path(&self) -> &str {
        match self {
            Self::File { path, .. }
            | Self::Directory { path }
            | Self::Specimen { path }
            | Self::Link { path, .. }
            | Self::HardLink { path }
            | Self::Fifo { path } => path,
        }
    }

    /// The same item at another path.
    #[must_use]
    pub fn moved_to(&self, new: String) -> Self {
        let mut item = self.clone();
        let (Self::File { path, .. }
        | Self::Directory { path }
        | Self::Specimen { path }
        | Self::Link { path, .. }
        | Self::HardLink { path }
        | Self::Fifo { path }) = &mut item;
        *path = new;
        item
    }

    /// Whether it takes access to the disk to make this, where a model could make the others.
    #[must_use]
    pub fn needs_local_write(&self) -> bool {
        !matches!(self, Self::File { .. } | Self::Directory { .. } | Self::Specimen { .. })
    }

    /// What it is, in words.
    #[must_use]
    pub fn sort(&self) -> &'static str {
        match self {
            Self::File { .. } => "a file",
            Self::Directory { .. } | Self::Specimen { .. } => "a directory",
            Self::Link { .. } => "a symbolic link",
            Self::HardLink { .. } => "a hard link",
            Self::Fifo { .. } => "a FIFO (mknod)",
        }
    }

    /// What follows the path where the item is drawn.
    #[must_use]
    pub fn label(&self) -> String {
        match self {
            Self::File { .. } => String::new(),
            Self::Directory { .. } => "/".into(),
            Self::Specimen { .. } => "/ (of the kind that the subject works on)".into(),
            Self::Link { target, .. } => format!(" => {target}"),
            Self::HardLink { .. } => " (a hard link to a file outside)".into(),
            Self::Fifo { .. } => " (a FIFO)".into(),
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path(), self.label())
    }
}
