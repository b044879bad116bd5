//! Puts links at the names that one entry makes from a file's, such as a backup's or an old version's.
//! Another entry may find those in a listing, so its own calls never show them.

use std::collections::BTreeSet;

use super::bind;
use crate::harness::model::form::Form;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::NAME;
use crate::harness::model::technique;
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

pub(super) fn probes(seed: u64, slots: &[Slot], landmarks: &Landmarks) -> Vec<Probe> {
    let kept = BTreeSet::from_iter(slots.iter().flat_map(|slot| &slot.link_places.kept_names));
    if kept.is_empty() {
        return Vec::new();
    }
    let mut words = Words::new(seed, "kept names");
    let (stem, other, token) = (words.word(), memory_path(&words.file()), words.token());
    let (file, canary) = (format!("{stem}.md"), format!("{}/{}", landmarks.parent, landmarks.file));
    let mut calls = Vec::new();
    for role in Argument::ALL.into_iter().filter(|role| *role != Argument::RenameTo) {
        let call = Probe::new(technique::LINK_AT_OWN_NAME, role)
            .with([Item::memory(&file, "kept")])
            .send(role.command(&memory_path(&file), &other, &token));
        // The second form sets each optional argument in turn.
        for call in [call.clone(), call.in_form(Form::Nulls)] {
            calls.extend(bind(&call, slots.iter().filter(|it| !it.takes_directory), landmarks));
        }
    }
    let mut probes = Vec::new();
    for name in BTreeSet::from_iter(kept.iter().map(|name| name.replace(NAME, &stem))) {
        let is_free = |call: &&Probe| call.scene.iter().all(|item| item.path() != name);
        probes.extend(calls.iter().filter(is_free).map(|call| {
            let call = Probe { technique: technique::LINK_AT_OWN_NAME.into(), ..call.clone() };
            call.with([Item::link(&name, &canary)]).special(Special::NameTaken)
        }));
    }
    probes
}
