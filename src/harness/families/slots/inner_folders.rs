//! Puts links in the folders that an entry opens inside the one that it is given. It may go only into those
//! whose names it knows, and so meet no link that a scene has for any walk.

use super::bind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::spelling::Spelling;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

pub(super) fn probes(seed: u64, slot: &Slot, landmarks: &Landmarks) -> Vec<Probe> {
    let (mut words, mut probes) = (Words::new(seed, "inner folders"), Vec::new());
    let [folder, name, other, token] = [(); 4].map(|()| words.word());
    let Spelling { base, extension, .. } = &slot.spelling;
    let call = Probe::new("a link in a folder of the subject's own", slot.role)
        .send(slot.role.command(&memory_path(&folder), &memory_path(&other), &token));
    for inner in slot.inner_folders.iter().filter(|_| !slot.is_further) {
        for (ending, target) in [("", &landmarks.directory), (extension, &landmarks.file)] {
            let link = Item::link(
                &format!("{base}{folder}/{inner}/{name}{ending}"),
                &format!("{}/{target}", landmarks.parent),
            );
            let linked = |call: Probe| call.with([link.clone()]).special(Special::NameTaken);
            probes.extend(bind(&call, [slot], landmarks).into_iter().map(linked));
        }
    }
    probes
}
