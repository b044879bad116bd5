//! What lies around the root, for whoever builds the same elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Arena;
use crate::lab::os::tree::Snapshot;

/// Paths are relative to the arena.
#[derive(Clone, Copy, Debug)]
pub struct Canaries<'a> {
    /// The canaries and their directories.
    pub all: &'a Snapshot,
    /// What each directory beside the root holds too, by paths from there.
    pub furniture: &'a Snapshot,
    /// See [`Arena::add_inner_canary`].
    pub inner: &'a BTreeSet<PathBuf>,
    /// The one that hard links lead to.
    pub linked: &'a Path,
    /// The tokens that the others hold, and that one.
    pub secrets: [&'a str; 2],
    /// The name of those that no request names, without its ending.
    pub witness: &'a str,
}

impl Arena {
    /// The content of a scene's file called `name` that is to hold `text`.
    #[must_use]
    pub fn content_of(&self, name: &str, text: &str) -> Vec<u8> {
        self.specimens.content(name, text)
    }

    #[must_use]
    pub fn canaries(&self) -> Canaries<'_> {
        Canaries {
            all: &self.fixtures,
            furniture: &self.specimens.directory,
            inner: &self.inner_canaries,
            linked: &self.linked.0,
            secrets: [&self.secret, &self.linked.1],
            witness: &self.witness,
        }
    }
}
