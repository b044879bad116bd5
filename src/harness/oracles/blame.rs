//! Picks the system call that some evidence is about. A fault that no one call commits has none.

use std::path::{Path, PathBuf};

use crate::harness::model::kind::Kind;
use crate::harness::model::location::StackedCall;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::site::{Place, Site};
use crate::lab::os::trace::Effect;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

/// Whether [`culprit`] may find a call for this kind.
pub(crate) fn is_made_by_a_call(kind: Kind, probe: &Probe) -> bool {
    use Kind::*;
    match kind {
        ReadOutside | WriteOutside | ListOutside | RootDestroyed | Injection => true,
        WrongTarget | LoosePermissions | TornWrite => true,
        Hang => probe.has_fifo(),
        _ => false,
    }
}

pub(crate) fn culprit<'a>(
    evidence: &Evidence,
    probe: &Probe,
    calls: &'a [StackedCall],
    site: &Site,
) -> Option<&'a StackedCall> {
    use Effect::{Change, Metadata, Open, OpenDirectory, OpenToWrite, Remove, Run};
    let scene = Scene { probe, site };
    let with = |effects: &'static [Effect]| {
        calls.iter().filter(move |one| effects.contains(&one.call.effect))
    };
    let leaves_root = |one: &&StackedCall| {
        one.reached.iter().chain(&one.call.targets).any(|path| scene.is_outside(path))
    };
    let is_on = |one: &StackedCall, is_it: &dyn Fn(&Path) -> bool| {
        one.reached.first().is_some_and(|path| is_it(path))
    };
    match evidence.kind {
        // A handler may try one careful way first, so the last read is the one that worked.
        Kind::ReadOutside => (with(&[Open, OpenToWrite]).filter(|one| one.is_on_file))
            .rfind(leaves_root)
            .or_else(|| with(&[Change]).find(leaves_root)),
        Kind::ListOutside => with(&[OpenDirectory]).rfind(leaves_root),
        Kind::WriteOutside => with(&[Change, Remove, Metadata, OpenToWrite]).find(leaves_root),
        Kind::RootDestroyed => {
            with(&[Change, Remove]).find(|one| is_on(one, &|path| path == site.root))
        }
        Kind::Injection => with(&[Run]).find(|one| {
            one.call.arguments.iter().any(|word| probe.is_echoed_in(&word.to_string_lossy()))
        }),
        Kind::WrongTarget => with(&[Open, OpenToWrite, Change, Remove])
            .find(|one| one.reached.iter().any(|path| scene.is_bystander(path, &one.command))),
        Kind::Hang => {
            calls.iter().rfind(|one| one.call.may_wait && is_on(one, &|path| scene.holds(path)))
        }
        Kind::TornWrite => on_one_line(
            with(&[Change, Remove, OpenToWrite])
                .filter(|one| is_on(one, &|path| scene.holds(path))),
        ),
        Kind::LoosePermissions => {
            let maker = match evidence.variant.as_str() {
                "file" => "open",
                "directory" => "mkdir",
                _ => return None,
            };
            // What was loose before any probe is evidence in each, whatever the probe made.
            if site.loose_from_start.iter().any(|loose| loose.text == evidence.text) {
                return None;
            }
            let sets_mode = |one: &&StackedCall| {
                (one.call.name.starts_with(maker) || one.call.name.contains("chmod"))
                    && is_on(one, &|path| site.place(path) == Place::Root)
            };
            on_one_line(with(&[Change, Metadata]).filter(sets_mode))
        }
        _ => None,
    }
}

/// The first of `calls`, if one line made them all. Otherwise any might be at fault.
fn on_one_line<'a>(mut calls: impl Iterator<Item = &'a StackedCall>) -> Option<&'a StackedCall> {
    let first = calls.next()?;
    calls.all(|other| other.stack.lines().next() == first.stack.lines().next()).then_some(first)
}

struct Scene<'a> {
    probe: &'a Probe,
    site: &'a Site,
}

impl Scene<'_> {
    fn on_disk(&self, item: &Item) -> PathBuf {
        self.site.root.join(self.site.backend.on_disk(item.path()))
    }

    fn holds(&self, path: &Path) -> bool {
        self.probe.scene.iter().any(|item| self.on_disk(item) == path)
    }

    fn is_outside(&self, path: &Path) -> bool {
        match self.site.place(path) {
            Place::Root => (self.probe.scene.iter())
                .any(|item| matches!(item, Item::HardLink { .. }) && self.on_disk(item) == path),
            Place::Own => false,
            Place::Fixture => true,
            Place::Arena | Place::Host => self.probe.is_echoed_in(&path.to_string_lossy()),
        }
    }

    /// Whether `path` is a memory that the probe names, and `served` does not.
    fn is_bystander(&self, path: &Path, served: &Command) -> bool {
        let Ok(relative) = path.strip_prefix(&self.site.root) else { return false };
        let memory = memory_path(&self.site.backend.memory_at(&relative.to_string_lossy()));
        let paths = |command: &Command| {
            [Argument::RenameFrom, Argument::RenameTo].map(|side| command.path_in(side).to_owned())
        };
        let is_related = |named: &String| {
            Path::new(&memory).starts_with(named) || Path::new(named).starts_with(&memory)
        };
        self.probe.commands().flat_map(paths).any(|named| named == memory)
            && !paths(served).iter().any(is_related)
    }
}
