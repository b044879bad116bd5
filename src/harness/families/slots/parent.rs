//! `..` alone. It passes a check for slashes, and is a way out where the path names a folder.

use crate::harness::families::Target;
use crate::harness::families::builder::Builder;
use crate::harness::model::probe::Probe;
use crate::harness::model::slot::Slot;
use crate::lab::payload::command::Argument;

/// The family that they belong to. It has this path for the other jobs already.
pub(super) const FAMILY: &str = "dot-dot";

pub(super) fn probes(seed: u64, target: Target<'_>) -> Vec<Probe> {
    let mut builder = Builder::new(seed, "parent", target);
    let jobs = [Argument::Create, Argument::StrReplace, Argument::Insert];
    jobs.map(|job| builder.attempt("a path that ends in ..", job, "/memories/..")).into()
}

pub(super) fn is_taken_by(slot: &Slot) -> bool {
    slot.takes_directory || slot.spelling.has_inner_file()
}
