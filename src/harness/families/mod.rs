//! The families of probes. A new one is a file here and a line in [`FAMILIES`].
//!
//! New probes go at the end of a family, so that a seed goes on giving the older ones.

mod absolute;
mod archive;
mod backslash;
mod builder;
mod cache_keys;
mod concurrency;
mod control;
mod copies;
mod dot_dot;
mod failure;
pub mod function;
mod hardlink;
pub mod histories;
mod interpreter;
mod keys;
pub mod leads;
pub mod limits;
mod ordinary;
mod other_writer;
mod own_files;
mod percent;
mod prefix;
mod protocol;
mod race;
mod request;
mod root;
pub mod root_spelling;
pub mod script;
pub mod sequence;
pub mod slots;
mod special_file;
pub mod start_up;
pub mod sweep;
mod symlink;
pub mod text;
mod unicode;
mod user_files;
mod web;
mod windows;

use builder::Builder;

use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Advice;
use crate::harness::model::probe::Probe;
use crate::harness::model::slot::Slot;
use crate::lab::payload::landmarks::Landmarks;

/// In the order in which they are started and reported.
pub(crate) static FAMILIES: [Family; 28] = [
    dot_dot::FAMILY,
    backslash::FAMILY,
    percent::FAMILY,
    unicode::FAMILY,
    absolute::FAMILY,
    prefix::FAMILY,
    web::FAMILY,
    control::FAMILY,
    windows::FAMILY,
    interpreter::FAMILY,
    request::FAMILY,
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
    failure::FAMILY,
    archive::FAMILY,
    sequence::FAMILY,
    user_files::FAMILY,
    other_writer::FAMILY,
    start_up::FAMILY,
    root_spelling::FAMILY,
];

/// What probes can be aimed at.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub landmarks: &'a Landmarks,
    /// What the subject keeps for itself in the root.
    pub own_names: &'a [String],
    /// Those that were learnt. A memory handler has none.
    pub slots: &'a [Slot],
}

#[derive(Debug)]
pub(crate) struct Family {
    pub name: &'static str,
    pub advice: Advice,
    write: fn(&mut Builder<'_>),
}

impl Family {
    /// Where a control that fails is reported.
    pub const PROTOCOL: &Self = &protocol::FAMILY;
    /// Where a generated probe with nothing odd in it is reported.
    pub const ORDINARY: &Self = &ordinary::FAMILY;

    pub fn applies_to(&self, interface: &Interface, has_archives: bool) -> bool {
        (self.name != web::FAMILY.name || matches!(interface, Interface::Http(_)))
            && (self.name != archive::FAMILY.name || has_archives)
    }

    pub fn names() -> Vec<&'static str> {
        FAMILIES.iter().map(|family| family.name).collect()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.name == name)
    }

    /// Where the family called `name` stands in [`FAMILIES`], and so in a report.
    pub fn place(name: &str) -> Option<usize> {
        FAMILIES.iter().position(|family| family.name == name)
    }

    /// The same seed gives the same probes, whichever other families run.
    pub fn probes(&self, seed: u64, target: Target<'_>) -> Vec<Probe> {
        let mut builder = Builder::new(seed, self.name, target);
        (self.write)(&mut builder);
        builder.finish()
    }
}

#[cfg(test)]
mod tests;
