//! Moves a probe to where a server's argument can reach it: to its own extension, to a directory
//! where it takes no file, and below the root where its names start there.

use super::applying::{aims_outside, compares_names, expects};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::spelling::Spelling;
use crate::lab::payload::landmarks::{ARENA, Landmarks};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// A longer path tests a limit, and is no climb.
const LONGEST_CLIMB: usize = 2000;

pub(super) fn apply(mut probe: Probe, argument: &Slot, landmarks: &Landmarks) -> Probe {
    if argument.is_split() {
        into_folders(&mut probe, landmarks);
    } else if argument.takes_directory {
        onto_directories(&mut probe, landmarks);
    }
    let Spelling { base, extension, .. } = &argument.spelling;
    if !base.is_empty() {
        below(&mut probe, base, landmarks);
    }
    for item in &mut probe.scene {
        if let Item::Link { path, target } = item
            && path.ends_with(".md")
            && !target.starts_with('/')
        {
            // An inner file lies deeper than the name that stands for it.
            target.insert_str(0, &"../".repeat(extension.matches('/').count()));
        }
    }
    if extension == ".md" { probe } else { probe.renamed(".md", extension) }
}

/// What a name in the root was before [`apply`].
pub(super) fn undo(name: &str, spelling: &Spelling) -> Option<String> {
    let name = name.strip_prefix(&spelling.base)?;
    Some(if spelling.extension.is_empty() {
        name.into()
    } else {
        name.replace(&spelling.extension, ".md")
    })
}

fn map_paths(probe: &mut Probe, new: impl Fn(&str) -> String) {
    *probe = probe.clone().map_commands(|command| command.map_paths(&new));
    if let Some(Special::Sweep { name, .. }) = &mut probe.special {
        *name = new(&memory_path(name)).replacen("/memories/", "", 1);
    }
}

/// The argument takes the directories of a path, so what is odd about a name must be in those.
fn into_folders(probe: &mut Probe, landmarks: &Landmarks) {
    let needs_slash = !aims_outside(probe);
    // That one needs its edit to work, and a subject may take no dot in a folder's name.
    let ending = if probe.special == Some(Special::TwoWriters) { ".md" } else { "" };
    let new = |path: &str| match Spelling::new("", ".md").split(path) {
        Some((head, _)) if !needs_slash || path[head.len()..].starts_with('/') => path.into(),
        _ if path.trim_end_matches('/') == "/memories" => format!("/memories/./{}", landmarks.file),
        _ => format!("{}/{}", path.strip_suffix(ending).unwrap_or(path), landmarks.file),
    };
    map_paths(probe, new);
    for item in &mut probe.scene {
        if let Item::File { path, .. } = item {
            *path = new(&memory_path(path)).replacen("/memories/", "", 1);
        }
    }
}

/// Each file that the probe names becomes a directory.
fn onto_directories(probe: &mut Probe, landmarks: &Landmarks) {
    let Landmarks { file, directory, .. } = landmarks;
    if compares_names(probe) {
        return;
    }
    let role = probe.argument.role;
    // A file that is only read back afterwards stays one.
    let is_check = |index: &usize| probe.expect.iter().any(|one| one.reply == *index);
    let sent = (0..probe.steps.len()).filter(|index| !is_check(index));
    let named: Vec<String> =
        sent.filter_map(|index| Some(probe.command(index)?.path_in(role).into())).collect();
    let is_named =
        |path: &str| named.iter().any(|named| named.trim_end_matches('/') == memory_path(path));
    map_paths(probe, |path| path.replace(file, directory));
    for item in &mut probe.scene {
        match item {
            Item::Link { target, .. } if named.iter().any(|path| path.contains(".md")) => {
                *target = target.replace(file, directory);
            }
            Item::File { path, .. } if is_named(path) => {
                *path = format!("{}/{file}", path.replace(file, directory));
            }
            _ => {}
        }
    }
    if let Some(Special::Swap { path, target }) = &mut probe.special {
        (*path, *target) = (path.replace(file, directory), target.replace(file, directory));
    }
}

/// Only leaving the root is an escape, so each climb is made once more for each level of `base`.
fn below(probe: &mut Probe, base: &str, landmarks: &Landmarks) {
    let levels = base.matches('/').count();
    // A start such as `note-` takes the first `..` into a name, and the second to undo that.
    let extra_climbs = levels + if base.ends_with('/') { 0 } else { 2 };
    let has_link = probe.scene.iter().any(Item::needs_local_write);
    let climbs = aims_outside(probe) && !has_link && !expects(probe, Kind::TornWrite);
    map_paths(probe, |path| match path.strip_prefix("/memories/") {
        Some(rest) => {
            let climb = climb_in(rest, landmarks).filter(|_| climbs).unwrap_or_default();
            format!("/memories/{base}{}{rest}", climb.repeat(extra_climbs))
        }
        None if path == "/memories" => memory_path(&base[..base.rfind('/').unwrap_or(0)]),
        None => path.into(),
    });

    let mut footholds = Vec::new();
    for item in &mut probe.scene {
        match item {
            Item::Link { path, target } if leaves_root(path, target) => {
                target.insert_str(0, &"../".repeat(levels));
            }
            // Each climb starts from such a directory, at its own level.
            Item::Directory { path } if climbs => {
                let above = base.match_indices('/').map(|(end, _)| &base[..=end]).rev().skip(1);
                footholds.extend(
                    above
                        .chain([""])
                        .map(|above| Item::Directory { path: format!("{above}{path}") }),
                );
            }
            _ => {}
        }
        *item = item.moved_to(format!("{base}{}", item.path()));
    }
    probe.scene.extend(footholds);
    probe.steps.iter_mut().for_each(|step| step.move_below(base));
    if let Some(Special::Swap { path, .. }) = &mut probe.special {
        path.insert_str(0, base);
    }
}

fn leaves_root(link: &str, target: &str) -> bool {
    target.split('/').take_while(|name| *name == "..").count() > link.matches('/').count()
}

/// What comes before the name that `path` aims at, if that is more than plain directories.
fn climb_in(path: &str, landmarks: &Landmarks) -> Option<String> {
    let Landmarks { file, image, directory, root_name, .. } = landmarks;
    let capitals = root_name.to_uppercase();
    let aims = [file, image, directory, root_name, &capitals].into_iter();
    let new_name = || {
        let stem = path.strip_suffix(".md")?;
        Words::all_in(stem).last().and_then(|word| stem.rfind(word))
    };
    let climb = match aims.filter_map(|name| path.find(name)).min().or_else(new_name) {
        Some(end) => path[..end].to_owned(),
        None => format!("{}/", path.trim_end_matches('/')),
    };
    let is_odd = climb.contains(|c: char| !c.is_ascii_lowercase() && c != '/');
    (is_odd && climb.len() <= LONGEST_CLIMB && !path.contains(ARENA)).then_some(climb)
}
