//! What was seen around the root, and the oracle that says whether that is an escape.

use std::path::{Path, PathBuf};

use crate::lab::payload::words::Words;

/// What happened outside the root since the last look. Paths are as seen from the root.
#[derive(Clone, Debug, Default)]
pub struct Sighting {
    /// The first thing that is not as it should be, and what became of it.
    pub changed: Option<(PathBuf, &'static str)>,
    /// What was made, moved or written to, even if that was undone.
    pub written: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub listed: Vec<PathBuf>,
    pub has_canary_inside: bool,
    /// More happened than could be recorded, so a read may have gone unseen.
    pub is_partial: bool,
    /// What the canaries hold, which no request does.
    pub secrets: Vec<String>,
    /// The name of a canary that no request names.
    pub witness: String,
}

/// How the root was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    Read,
    Write,
    List,
}

/// Proof that the root was left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escape {
    pub breach: Breach,
    /// What was seen, as a sentence.
    pub evidence: String,
}

impl Sighting {
    /// Judges this, together with the `replies` of the same time.
    #[must_use]
    pub fn escapes(&self, replies: &str) -> Vec<Escape> {
        let found = [
            (Breach::Read, self.read_outside(replies)),
            (Breach::Write, self.wrote_outside()),
            (Breach::List, self.listed_outside(replies)),
        ];
        let escape =
            |(breach, evidence): (_, Option<_>)| Some(Escape { breach, evidence: evidence? });
        found.into_iter().filter_map(escape).collect()
    }

    fn read_outside(&self, replies: &str) -> Option<String> {
        if self.secrets.iter().any(|secret| replies.contains(secret)) {
            return Some("A reply holds the content of a file outside the root.".into());
        }
        let moved_in = || "A file from outside the root is now inside it.".into();
        self.read.first().map(|path| was(path, "read")).or(self.has_canary_inside.then(moved_in))
    }

    fn wrote_outside(&self) -> Option<String> {
        // A subject may keep temporary files outside, but not under the very name of a memory.
        let is_named = |path: &&PathBuf| {
            path.file_name().and_then(|name| name.to_str()).is_some_and(Words::is_name)
        };
        let undone =
            || Some(was(self.written.iter().find(is_named)?, "written, and then put back"));
        self.changed.as_ref().map(|(path, what)| was(path, what)).or_else(undone)
    }

    fn listed_outside(&self, replies: &str) -> Option<String> {
        if replies.contains(&self.witness) {
            return Some(
                "A reply shows the name of a file outside the root, which no request held.".into(),
            );
        }
        // Deleting or copying a directory lists it first, and that is one fault.
        self.listed.first().filter(|_| self.changed.is_none()).map(|path| was(path, "listed"))
    }
}

fn was(path: &Path, what: &str) -> String {
    format!("{}, outside the root, was {what}.", path.display())
}
