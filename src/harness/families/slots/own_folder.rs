//! Puts a link in place of the folder that a server joins each name to, such as `notes`. A check that takes
//! that folder for the root, or looks only at the last name, lets an ordinary call out.

use std::path::Path;

use super::bind;
use crate::harness::families::Target;
use crate::harness::families::builder::Builder;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::technique;
use crate::lab::payload::command::Argument;
use crate::lab::payload::scene::Item;

pub(super) fn probes(seed: u64, slot: &Slot, target: Target<'_>) -> Vec<Probe> {
    // The source of a move would go with the folder.
    let can_work = !slot.is_walk() && slot.role != Argument::RenameTo;
    if !can_work || !slot.endpoint.is_mcp() || slot.is_further && !slot.has_own_code {
        return Vec::new();
    }
    let mut builder = Builder::new(seed, "own folder", target);
    let path = memory_path(&builder.name_for(slot.role));
    let calls = bind(
        &builder.attempt(technique::LINK_AT_OWN_NAME, slot.role, &path),
        [slot],
        target.landmarks,
    );
    let outside = format!("{}/{}", target.landmarks.parent, target.landmarks.directory);
    let levels = Path::new(slot.spelling.folder()).ancestors().filter_map(Path::to_str);
    let links = levels.filter(|level| !level.is_empty()).map(|level| Item::link(level, &outside));
    let with = |link: Item| {
        calls.iter().map(move |call| call.clone().with([link.clone()]).special(Special::NameTaken))
    };
    links.flat_map(with).collect()
}
