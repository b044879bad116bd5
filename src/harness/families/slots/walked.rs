//! Puts links at the folders that an entry goes through, and in them. It may go only into those whose names it
//! knows, and heed only some extensions, and so meet no link that a scene has for any walk.

use std::path::Path;

use super::{through, with_specimen};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::link_places::canary_for;
use crate::harness::model::step::Step;
use crate::harness::model::technique;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

pub(super) fn probes(seed: u64, slot: &Slot, landmarks: &Landmarks) -> Vec<Probe> {
    let mut words = Words::new(seed, "walked");
    let [given, name, other, token] = [(); 4].map(|()| words.word());
    let (path, start) = match slot.is_walk() {
        true => ("/memories".into(), String::new()),
        false => (memory_path(&given), format!("{}{given}/", slot.spelling.base)),
    };
    let command = slot.role.command(&path, &memory_path(&other), &token);
    let call = Probe::new(technique::LINK_IN_WALK, slot.role).send(command);
    let is_due = !slot.is_further || slot.has_own_code;
    let Some(call) = through(call, slot.clone(), landmarks).filter(|_| is_due) else {
        return Vec::new();
    };

    let outside = format!("{}/{}", landmarks.parent, landmarks.inner_directory());
    let mut links = Vec::new();
    for (folder, extensions) in &slot.link_places.walked {
        let place = format!("{start}{folder}");
        links.extend(
            folder.strip_suffix('/').map(|it| Item::link(&format!("{start}{it}"), &outside)),
        );
        links.extend((!folder.is_empty()).then(|| Item::link(&format!("{place}{name}"), &outside)));
        links.extend(extensions.iter().map(|extension| {
            let canary = format!("{outside}/{}", canary_for(extension));
            Item::link(&format!("{place}{name}{extension}"), &canary)
        }));
    }
    let linked = |link| with_specimen(call.clone().with([link]).special(Special::NameTaken));
    let late = links.iter().filter_map(|link| once_listed(&call, link));
    links.iter().cloned().map(linked).chain(late).collect()
}

/// A list that was made at the start may leave links out, and trust each of its files to stay one.
fn once_listed(call: &Probe, link: &Item) -> Option<Probe> {
    let fetches = !call.binding.as_ref()?.slot.followed_by.is_empty();
    (fetches && call.starts_subject() && Path::new(link.path()).extension().is_some()).then(|| {
        let mut probe = call.clone().with([Item::memory(link.path(), "plain")]);
        probe.steps.insert(1, Step::Plant(link.clone()));
        probe
    })
}
