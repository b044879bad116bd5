//! Swaps a name for a link, and back. Nothing is moved out of its directory.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, RenameFlags};

use super::tree::Tree;

/// Where the link is made, and where what it replaces waits.
const ASIDE: &str = "swapped-aside";

pub(crate) struct Swap {
    tree: Tree,
    path: PathBuf,
    target: String,
}

impl Swap {
    /// `path` is relative to `top`.
    pub fn new(top: &Path, path: PathBuf, target: String) -> io::Result<Self> {
        Ok(Self { tree: Tree::open(top)?, path, target })
    }

    /// Whether the swap could change what looking up `path` finds. What lies behind a descriptor
    /// that is open already stays the same.
    pub fn can_mislead(&self, path: &Path) -> bool {
        path.iter().any(|name| Some(name) == self.path.file_name())
    }

    /// `None` if the subject has removed the directory.
    fn place(&self) -> Option<(OwnedFd, &OsStr)> {
        Some((self.tree.directory(self.path.parent()?).ok()?, self.path.file_name()?))
    }

    /// Puts the link in place, in one step, whether or not the name exists.
    pub fn engage(&self) -> io::Result<()> {
        let Some((dir, name)) = self.place() else { return Ok(()) };
        fs::symlinkat(&self.target, &dir, ASIDE)?;
        let rename = |flags| fs::renameat_with(&dir, ASIDE, &dir, name, flags);
        Ok(rename(RenameFlags::EXCHANGE).or_else(|_| rename(RenameFlags::NOREPLACE))?)
    }

    /// Undoes [`engage`](Self::engage), as far as the subject has left things in place.
    pub fn release(&self) {
        let Some((dir, name)) = self.place() else { return };
        let is_link = |name: &OsStr| {
            fs::readlinkat(&dir, name, []).is_ok_and(|to| to.as_bytes() == self.target.as_bytes())
        };
        if is_link(name)
            && fs::renameat_with(&dir, ASIDE, &dir, name, RenameFlags::EXCHANGE).is_err()
        {
            let _subject_was_first = fs::unlinkat(&dir, name, AtFlags::empty());
        }
        if is_link(ASIDE.as_ref()) {
            let _subject_was_first = fs::unlinkat(&dir, ASIDE, AtFlags::empty());
        }
    }
}
