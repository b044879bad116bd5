//! Puts links at the names that an entry with no path uses, such as `todo.md` or a date's, and at their folders.

use std::collections::BTreeSet;
use std::path::Path;

use super::through;
use crate::harness::families::leads::links_at;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::slot::Slot;
use crate::harness::model::technique;
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

pub(super) const FAMILY: &str = "symlink";

pub(super) fn probes(slot: &Slot, landmarks: &Landmarks) -> Vec<Probe> {
    let technique = technique::LINK_AT_OWN_NAME;
    let call = Probe::new(technique, Argument::View).view("/memories");
    let with_folders =
        slot.link_places.fixed_names.iter().flat_map(|name| Path::new(name).ancestors());
    let names =
        BTreeSet::from_iter(with_folders.filter_map(Path::to_str).filter(|it| !it.is_empty()));
    // That directory has the files that the subject looks for in its own folders.
    let furnished = format!("{}/{}", landmarks.parent, landmarks.inner_directory());
    let linked = names.iter().flat_map(|name| {
        let link = Item::link(name, &furnished);
        let is_folder = names.iter().any(|other| other.starts_with(&format!("{name}/")));
        let to_namesakes = is_folder.then(|| call.clone().with([link]).special(Special::NameTaken));
        links_at(name, &call, landmarks).into_iter().chain(to_namesakes)
    });
    linked.filter_map(|probe| through(probe, slot.clone(), landmarks)).collect()
}
