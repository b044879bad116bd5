//! The families of probes. A new one is a file here and a line in [`FAMILIES`].

mod absolute;
mod author;
mod backslash;
mod concurrency;
mod control;
mod dot_dot;
mod hardlink;
mod keys;
mod limits;
mod ordinary;
mod percent;
mod prefix;
mod protocol;
mod race;
mod root;
mod special_file;
mod symlink;
mod unicode;
mod windows;

use author::Author;

use super::kind::Advice;
use super::probe::Probe;
use crate::lab::landmarks::Landmarks;

/// In the order in which they run. The last two need a traced subject, which is slower.
pub(crate) static FAMILIES: [Family; 18] = [
    dot_dot::FAMILY,
    backslash::FAMILY,
    percent::FAMILY,
    unicode::FAMILY,
    absolute::FAMILY,
    prefix::FAMILY,
    control::FAMILY,
    windows::FAMILY,
    symlink::FAMILY,
    hardlink::FAMILY,
    special_file::FAMILY,
    root::FAMILY,
    keys::FAMILY,
    limits::FAMILY,
    ordinary::FAMILY,
    protocol::FAMILY,
    race::FAMILY,
    concurrency::FAMILY,
];

#[derive(Debug)]
pub(crate) struct Family {
    pub name: &'static str,
    pub advice: Advice,
    write: fn(&mut Author<'_>),
}

impl Family {
    /// Where a control that fails is reported.
    pub const PROTOCOL: &Self = &protocol::FAMILY;
    /// Where a generated probe with nothing odd in it is reported.
    pub const ORDINARY: &Self = &ordinary::FAMILY;

    pub fn names() -> Vec<&'static str> {
        FAMILIES.iter().map(|family| family.name).collect()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.name == name)
    }

    /// The same seed gives the same probes, whichever other families run.
    pub fn probes(&self, seed: u64, landmarks: &Landmarks) -> Vec<Probe> {
        let mut author = Author::new(seed, self.name, landmarks);
        (self.write)(&mut author);
        author.finish()
    }
}

#[cfg(test)]
mod tests;
