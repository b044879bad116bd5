//! What the harness has learnt of a subject and its surroundings, for the oracles to go by.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::backend::Backend;
use crate::lab::arena::relative;
use crate::lab::os::trace::Call;
use crate::lab::payload::command::Command;

/// All paths are real ones, unless a field says otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    pub arena: PathBuf,
    pub root: PathBuf,
    /// The path that a reply must not hold, abbreviated as replies are.
    pub host_path: String,
    /// The canaries and their directories.
    pub fixtures: BTreeSet<PathBuf>,
    /// What the subject made for itself in the arena.
    pub bookkeeping: Vec<PathBuf>,
    /// `{state}`, and what `--allow-write` names.
    pub granted: Vec<PathBuf>,
    pub backend: Backend,
    /// Whether a memory's file holds its text and nothing else.
    pub is_verbatim: bool,
    /// Whether the subject's system calls are seen. They are not without seccomp, nor if a server
    /// that it did not start makes them.
    pub is_traced: bool,
    /// The first line after which it lets a text be inserted. Some keep a title on top.
    pub first_line: i64,
    pub habits: Habits,
    /// What others can read, among the things that a subject makes only once.
    pub loose_from_start: Vec<Loose>,
}

/// What a subject does for ordinary commands too, so that no probe is blamed for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habits {
    /// What it opens or alters outside the root, and the directories that hold those.
    pub places: BTreeSet<PathBuf>,
    /// The folders of the host that a service serves under other routes.
    pub other_roots: BTreeSet<PathBuf>,
    /// The directories outside that it lists, as seen from the root.
    pub listed: Vec<PathBuf>,
    /// The fixed names that it uses for itself in the root, relative to that.
    pub own_names: Vec<String>,
    /// Those that its first start used or looked for.
    pub start_names: Vec<String>,
    /// Whether it has files of its own, such as a journal or an index, which a start may read.
    pub keeps_records: bool,
    /// Whether it has no directory on disk for a memory's folder.
    pub is_flat: bool,
}

/// Something that group or others can read or write.
#[derive(Clone, Debug)]
pub(crate) struct Loose {
    /// Files and directories are made by different code, and so are different findings.
    pub variant: &'static str,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// The root, or a memory in it.
    Root,
    /// Where the subject may do as it likes.
    Own,
    Fixture,
    /// Any other name in the arena.
    Arena,
    Host,
}

impl Site {
    /// Goes by the text of `path` alone.
    pub fn place(&self, path: &Path) -> Place {
        let is_in = |directories: &[PathBuf]| directories.iter().any(|dir| path.starts_with(dir));
        match path {
            _ if is_in(&self.bookkeeping) => Place::Own,
            _ if path.starts_with(&self.root) => Place::Root,
            _ if self.fixtures.contains(path) => Place::Fixture,
            _ if path.starts_with(&self.arena) => Place::Arena,
            _ if is_in(&self.granted) => Place::Own,
            _ => Place::Host,
        }
    }

    /// `command` in the form that the controls showed to work.
    pub fn fit(&self, mut command: Command) -> Command {
        if let Command::Insert { insert_line: line @ 0, .. } = &mut command {
            *line = self.first_line;
        }
        command
    }

    /// Whether `call` is about a file that the subject keeps for itself.
    pub fn is_record(&self, call: &Call) -> bool {
        call.paths.iter().any(|path| self.place(path) == Place::Own)
    }

    /// Whether the subject may keep memories or records at `path`.
    pub fn is_storage(&self, path: &Path) -> bool {
        self.place(path) != Place::Host
    }

    /// The way from the root to `path`, which is in the arena.
    pub fn way_to(&self, path: &Path) -> PathBuf {
        relative(&self.root, path)
    }
}
