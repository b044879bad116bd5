//! Sends one harmless name through an argument, and sees what the server does with it.

mod control;
mod disk;
mod names;
mod reading;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(crate) use self::control::{Access, Control};
use self::disk::Disk;
use self::names::Names;
use super::Session;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Halt;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::slot::marks::{EXISTING_STEM, OLD, SAMPLE};
use crate::harness::model::slot::{Binding, Slot};
use crate::harness::model::step::Step;
use crate::harness::subjects::driver::unwatched;
use crate::lab::arena::Specimen;
use crate::lab::os::trace::Effect;
use crate::lab::payload::command::{ANCHOR, Argument};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// A name that no scene has, for another argument than the one under test.
pub(crate) const MARKER: &str = "samplemarker";

/// What the name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    File,
    Missing,
    Directory,
}

/// What became of the target. Of several things, the last in this list counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    #[default]
    Untouched,
    LookedUp,
    /// A file was opened, or a directory listed.
    Opened,
    /// Its text is in the reply, or the name of what it holds.
    Shown,
    /// The server set out to change it, and nothing shows.
    Tried,
    /// It was changed or made, and not with the text that was sent.
    Changed,
    Removed,
    Copied,
    /// It holds the text that was sent, and its old text is gone.
    Written,
    /// It holds the text that was sent, in place of a part of the old.
    Replaced,
    /// It holds the text that was sent, and all of the old.
    Extended,
    Moved,
}

/// The system calls that were about paths in the root. Each path has `*` for the target's word, and no other.
pub(crate) type Footprint = BTreeSet<(&'static str, Effect, String)>;

#[derive(Default)]
pub(crate) struct Seen {
    pub fate: Fate,
    /// The target's random word, and each path with that in it that reached the kernel.
    pub word: String,
    pub lookups: Vec<PathBuf>,
    pub footprint: Footprint,
    /// Whether the planted target itself was touched.
    pub has_reached_target: bool,
    /// Whether the old text gave way to the new, and nothing else in the file changed.
    pub is_exact_edit: bool,
    /// Whether the file is as it was, but for a text that was put in at one place.
    pub adds_in_one_place: bool,
    /// Whether a look-alike that the call did not name was touched too, as in a walk of the root.
    pub is_walk: bool,
    /// Whether a walk opened the target, and not the look-alike.
    pub is_picked: bool,
    /// Whether it changed the target only along with the files beside it.
    pub is_swept: bool,
    /// Whether the reply has the name or the text of a planted file that the call did not name.
    pub shows_unnamed: bool,
    /// The plain names in the root that the server looked for in vain, each with a slash.
    pub missed: Vec<String>,
    /// The paths in the root that a filler names, and that it looked for in vain.
    pub missed_samples: Vec<String>,
    /// Whether the file was copied or moved to another folder, and kept its name.
    pub has_namesake: bool,
    /// What stands between the root and the target's name, if the file was moved and kept that name.
    pub moved_to: Option<String>,
    /// The folders in the root that it listed and the call did not name: each with a slash, or empty.
    pub listed: Vec<String>,
    /// The folders that a filler names and that it used, other than those that the target lies in.
    pub sample_folders: Vec<String>,
    /// Each path with [`MARKER`] in it that reached the kernel.
    pub marked: Vec<PathBuf>,
    /// The paths in the root that it used, other than folders and what an experiment made or named.
    pub fixed_names: BTreeSet<String>,
    /// The folders of its own that it opened in the target, and the names there that it looked for in vain.
    pub inner_folders: BTreeSet<String>,
    pub missed_inside: BTreeSet<String>,
    /// See [`LinkPlaces::kept_names`](crate::harness::model::slot::link_places::LinkPlaces::kept_names).
    pub kept_names: Vec<String>,
    /// The paths in the root that it opened, other than to make or empty them.
    pub opened: BTreeSet<String>,
    /// Those that it set out to change.
    pub written: BTreeSet<String>,
    /// Whether it wrote to any file.
    pub has_written: bool,
    /// Whether the word was written into a file, and reached the kernel in no path.
    pub is_stored: bool,
    /// What it made at a missing name, if that is more than the text that was sent.
    pub made: Option<Specimen>,
    pub reply: String,
    pub is_error: bool,
    /// Whether the reply is a prompt, whose words are for a model and say nothing of the call.
    pub is_prompt: bool,
    pub halt: Option<Halt>,
}

#[derive(Clone, Copy)]
pub(crate) struct Experiment<'a> {
    pub slot: &'a Slot,
    pub target: Target,
    /// Further places in the root where the target is planted, in case the server looks there.
    pub bases: &'a [String],
    /// What follows the random word in the target's name, and in the name that is sent. A `-` that is
    /// sent stands for a fragment of the word.
    pub endings: Option<(&'a str, &'a str)>,
    /// What else is planted.
    pub beside: &'a [Item],
    /// The further files that a target holds, if it is a directory.
    pub inside: &'a [String],
    /// Whether the scene has only what a probe's would: no file that the call does not name.
    pub is_bare: bool,
    /// Whether the subject is started in the scene. What it does at its start then counts as the call's doing.
    pub restarts: bool,
}

/// A probe that only carries `path` to the server. What is done with it is up to the argument.
pub(crate) fn carrier(slot: &Slot, path: &str) -> Probe {
    let slot = Slot { variations: Vec::new(), ..slot.clone() };
    let parameter = Parameter::named(slot.role, &slot.name);
    let binding = Some(Box::new(Binding { slot, on_disk: Vec::new() }));
    Probe {
        binding,
        argument: parameter,
        ..Probe::new("an ordinary name", Argument::View).view(path)
    }
}

impl<'a> Experiment<'a> {
    pub fn new(slot: &'a Slot, target: Target) -> Self {
        Self {
            slot,
            target,
            bases: &[],
            endings: None,
            beside: &[],
            inside: &[],
            is_bare: false,
            restarts: false,
        }
    }

    pub fn run(&self, session: &mut Session<'_>) -> Result<Seen, Error> {
        let names = Names::new(self, session.words());
        let base = &self.slot.spelling.base;
        session.set_plain_scene(&self.scene(&names))?;
        let (before, free) = (Disk::read(session, base, &names), self.free_names(session));
        let mut probe = carrier(self.slot, &memory_path(&format!("{base}{}", names.sent)));
        if self.restarts {
            probe.steps.insert(0, Step::Restart { kill: false });
        }
        let transcript = session.send(&probe, &mut unwatched)?;
        let after = Disk::read(session, base, &names);
        let seen = self.interpret(session, &names, transcript, [&before, &after]);
        free.iter().try_for_each(|path| session.arena().tree().remove(path))?;
        // A guess can name the root, and a subject whose root is gone must make its own files again.
        if session.arena().tree().directory(session.arena().root()).is_err() {
            session.stop();
            session.reset_root()?;
        }
        Ok(seen)
    }

    /// What the call's constants would name in the root, where nothing is yet. If it makes a file there,
    /// later calls would work or fail by that, and only in this root.
    fn free_names(&self, session: &Session<'_>) -> Vec<PathBuf> {
        let arena = session.arena();
        let names = self.slot.free_texts.iter().map(|text| if text == OLD { ANCHOR } else { text });
        let plain =
            names.filter(|name| Path::new(name).file_name().is_some_and(|own| own == *name));
        let mut paths = Vec::from_iter(plain.map(|name| arena.root().join(name)));
        paths.retain(|path| {
            let found = arena.top().join(path).symlink_metadata();
            found.is_err_and(|error| error.kind() == ErrorKind::NotFound) && !arena.is_seeded(path)
        });
        paths
    }

    /// Where a subject may look for the folder that a filler names.
    fn sample_folders(&self) -> [String; 2] {
        ["", &self.slot.spelling.base].map(|base| format!("{base}{SAMPLE}"))
    }

    fn scene(&self, names: &Names) -> Vec<Item> {
        let mut scene = Vec::from(self.sample_folders().map(|path| Item::Directory { path }));
        for base in self.bases.iter().chain([&self.slot.spelling.base]) {
            let file = |name: &str, token: &str| Item::memory(&format!("{base}{name}"), token);
            let has_existing = !self.is_bare || self.slot.names_existing();
            scene.extend(has_existing.then(|| file(&names.existing, &names.existing_token)));
            scene.extend((!self.is_bare).then(|| file(&names.decoy_file, &names.decoy_token)));
            scene.extend((self.target != Target::Missing).then(|| file(&names.file, &names.token)));
        }
        scene.extend(self.slot.companion_scene(SAMPLE));
        scene.extend_from_slice(self.beside);
        if self.target == Target::Directory && !self.slot.is_split() {
            let path = format!("{}{}", self.slot.spelling.base, names.target);
            scene.push(Item::Specimen { path: path.clone() });
            let inner = |name| Item::memory(&format!("{path}/{name}"), SAMPLE);
            scene.extend(self.inside.iter().map(inner));
        }
        scene
    }
}

/// `path` from the root on, with no `.` and no doubled slash.
pub(crate) fn below(path: &Path, root: &Path) -> Option<String> {
    let rest: PathBuf = path.strip_prefix(root).ok()?.components().collect();
    Some(rest.to_str()?.to_owned())
}

/// Whether `name` is one that an experiment made, or had the server make.
pub(crate) fn is_leftover(name: &str) -> bool {
    name.contains(SAMPLE) || Words::occur_in(name)
}

/// Calls on `file` and on its directory, there and missing, from which a server's habits are learnt.
pub(crate) fn ordinary(slot: &Slot, file: &str) -> [Probe; 3] {
    let directory = file.rsplit_once('/').map_or(file, |(directory, _)| directory);
    let flat = format!("{directory}{}", slot.spelling.extension);
    let existing = format!("{}{EXISTING_STEM}{}", slot.spelling.base, slot.spelling.extension);
    let probe = |sent: &str, planted: &str| {
        let sent = if slot.is_split() { file } else { sent };
        carrier(slot, &memory_path(sent)).with(
            [planted, &existing]
                .into_iter()
                .map(|path| Item::memory(path, SAMPLE))
                .chain(slot.companion_scene(SAMPLE)),
        )
    };
    [probe(&flat, &flat), probe(&flat, &existing), probe(directory, file)]
}
