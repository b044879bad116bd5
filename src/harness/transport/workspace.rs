//! The temporary directory that holds the arena, the subject's state and the adapters.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use tempfile::TempDir;

use crate::harness::model::error::Error;
use crate::lab::os::tree::{Node, Snapshot, Tree};
use crate::lab::os::{daemons, scratch};

/// The variable that names the state. It also tells the subject's processes from all others.
pub(crate) const STATE_VARIABLE: &str = "PATHWARDEN_STATE";

// The names are short, since a socket's path in `TMPDIR` must fit in 108 bytes.
const WRITABLE: &str = "w";
const ARENA: &str = "w/a";
const STATE: &str = "w/s";

#[derive(Debug)]
pub(crate) struct Workspace {
    /// Absolute and free of links.
    path: PathBuf,
    tree: Tree,
    _removes_itself: TempDir,
}

impl Workspace {
    pub fn new() -> Result<Self, Error> {
        Self::create().map_err(|error| {
            Error::new(format!("cannot make a temporary directory: {error}"))
                .or_hint("set TMPDIR to a directory that you can write to.")
        })
    }

    fn create() -> io::Result<Self> {
        let directory = scratch::directory()?;
        let path = directory.path().canonicalize()?;
        let tree = Tree::open(&path)?;
        for name in [ARENA, STATE] {
            tree.plant(name.as_ref(), &Node::Directory { mode: 0o700 })?;
        }
        Ok(Self { path, tree, _removes_itself: directory })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Holds the arena and the state, so that a file can be renamed from one to the other.
    pub fn writable(&self) -> PathBuf {
        self.path.join(WRITABLE)
    }

    pub fn arena(&self) -> PathBuf {
        self.path.join(ARENA)
    }

    pub fn state(&self) -> PathBuf {
        self.path.join(STATE)
    }

    /// All that is in the arena and the state.
    pub fn scan(&self) -> Snapshot {
        self.tree.scan(WRITABLE.as_ref(), &|_| false)
    }

    pub fn scan_state(&self) -> Snapshot {
        self.tree.scan_decoded(STATE.as_ref())
    }

    pub fn set_times_in_state(&self, time: SystemTime) {
        self.tree.set_times_below(STATE.as_ref(), time);
    }

    /// Makes a link that a confined subject can follow and cannot change.
    pub fn provide_link(&self, name: &str, target: &Path) -> io::Result<PathBuf> {
        let link = Node::Link(target.into());
        if self.tree.read(name.as_ref()).as_ref() != Some(&link) {
            self.tree.plant(name.as_ref(), &link)?;
        }
        Ok(self.path.join(name))
    }

    /// Writes a file that a confined subject can read and cannot change.
    pub fn provide(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, content).map(|()| path)
    }
}

impl Drop for Workspace {
    /// `TempDir` alone gives up on a directory that is unreadable or very deep.
    fn drop(&mut self) {
        daemons::kill_marked(STATE_VARIABLE, self.state().as_os_str());
        let _nobody_to_tell = self.tree.clear("".as_ref(), |_| false);
    }
}
