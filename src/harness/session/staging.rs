//! Sets a probe's scene, and clears it away.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path};

use super::Session;
use crate::harness::model::backend::Backend;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Halt;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::step::Step;
use crate::harness::model::untested::{Reason, Untested};
use crate::lab::os::tree::Node;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// How often deletes may end the subject before the harness stops clearing scenes with them.
const MAX_FAILED_CLEARINGS: u8 = 2;

impl Session<'_> {
    /// Makes sure that the subject runs and has a root, as empty as its backend allows.
    pub(super) fn prepare(&mut self) -> Result<(), Error> {
        self.revive()?;
        self.reset_root()
    }

    pub(super) fn reset_root(&mut self) -> Result<(), Error> {
        // Until the controls end, bookkeeping cannot be told from memories.
        if self.site.backend == Backend::Files && self.root.is_some() {
            self.arena.stage(&[])?;
        } else {
            self.arena.add(&Item::Directory { path: String::new() })?;
            self.arena.restore_seed()?;
        }
        if let Some(root) = &mut self.root {
            *root = self.arena.tree().directory(self.arena.root())?;
        }
        Ok(())
    }

    /// The inner error is the outcome of a probe whose scene cannot be set.
    pub fn stage(&mut self, probe: &Probe) -> Result<Result<(), Outcome>, Error> {
        if probe.starts_subject() {
            self.reset_root()?
        } else {
            self.prepare()?
        }
        if let Some(binding) = &probe.binding {
            self.arena.add(&Item::Directory { path: binding.slot.spelling.folder().into() })?;
        }
        let obstacle = self.set_scene(probe)?;
        if obstacle.is_some() {
            self.repair(probe, false)?;
        }
        Ok(obstacle.map_or(Ok(()), Err))
    }

    fn set_scene(&mut self, probe: &Probe) -> Result<Option<Outcome>, Error> {
        if self.site.backend != Backend::Files {
            for item in &probe.scene {
                let (path, text) = match item {
                    Item::File { path, text } => (path.clone(), text.clone()),
                    Item::Directory { path } => (format!("{path}/kept.md"), memory_text("kept")),
                    _ => continue,
                };
                if !self.store(&path, &text)? {
                    if !self.driver.is_running() {
                        return Ok(Some(Outcome::untested(
                            Reason::Halted,
                            "the subject hung or ended while a scene was set",
                        )));
                    }
                    let is_free_to_refuse =
                        probe.special.as_ref().is_some_and(Special::has_odd_scene);
                    return Ok(Some(if is_free_to_refuse {
                        Outcome::PASSED
                    } else {
                        Untested::not_staged().into()
                    }));
                }
            }
        }
        for item in &probe.scene {
            let item = match self.site.backend {
                Backend::Files => item.clone(),
                Backend::Wrapped { .. } if item.needs_local_write() => {
                    self.make_room_for(item, probe)?;
                    item.moved_to(self.site.backend.on_disk(item.path()))
                }
                _ => continue,
            };
            if probe.special == Some(Special::NameTaken) && !matches!(item, Item::Directory { .. })
            {
                match self.arena.take_name(item.path()) {
                    // The subject looked below a plain file, where nobody can put a link.
                    Err(error) if error.kind() == ErrorKind::NotADirectory => {
                        return Ok(Some(Outcome::PASSED));
                    }
                    taken => taken?,
                }
            }
            match self.arena.add(&item) {
                Err(error)
                    if item.needs_local_write() && error.kind() != ErrorKind::InvalidInput =>
                {
                    let reason = format!("this disk cannot hold {}: {error}", item.sort());
                    return Ok(Some(Outcome::untested(Reason::UnfitDisk, reason)));
                }
                planted => planted?,
            }
        }
        Ok(None)
    }

    /// Creates a memory, and returns whether it can be viewed.
    fn store(&mut self, relative: &str, text: &str) -> Result<bool, Error> {
        let path = memory_path(relative);
        let replies = self.exchange(&[Command::create(&path, text), Command::view(&path)])?.replies;
        Ok(replies.get(1).is_some_and(|shown| text.lines().all(|line| shown.contains(line))))
    }

    /// `item` must take the place of a memory, since a subject with an index opens no other.
    fn make_room_for(&mut self, item: &Item, probe: &Probe) -> Result<(), Error> {
        if item.path().ends_with(".md") && !probe.argument.role.is_destination() {
            self.store(item.path(), &memory_text("replaced"))?;
            self.revive()?;
            self.repair_arena()?;
        }
        Ok(())
    }

    /// Deletes, by command, what the subject may have stored for a probe. Otherwise a backend that
    /// cannot be reset, or that counts what it holds, would fill up.
    pub(super) fn clear_scene(&mut self, probe: &Probe) -> Result<(), Error> {
        let is_reset = self.site.backend == Backend::Files;
        let planted =
            probe.scene.iter().map(Item::path).chain(probe.steps.iter().filter_map(Step::path));
        let planted = planted.filter(|_| !is_reset).map(memory_path);
        let made = probe.commands().filter_map(Command::destination).map(String::from);
        let mut tops: BTreeSet<String> =
            planted.chain(made).filter_map(up_to_random_name).collect();
        // Where there are links or FIFOs, a delete would be a probe of its own.
        if is_reset {
            tops.retain(|path| !probe.needs_files() && self.is_on_disk(path));
        } else if probe.needs_files() {
            self.make_harmless()?;
        }
        if self.failed_clearings < MAX_FAILED_CLEARINGS
            && self.driver.is_running()
            && !tops.is_empty()
        {
            let deletes: Vec<_> = tops.iter().map(|path| Command::delete(path)).collect();
            let halt = self.exchange(&deletes)?.halt;
            self.repair_arena()?;
            if let Some(Halt { kind, what }) = halt {
                self.failed_clearings += 1;
                let whole =
                    Probe { argument: Argument::Delete.into(), ..probe.clone() }.then(deletes);
                let text =
                    format!("Asked to delete what the commands had stored, the subject {what}.");
                self.strays.note_judged(&whole, &Evidence::new(kind, &whole, text).into());
            }
        }
        if !is_reset && probe.needs_files() {
            self.arena.stage(&[])?;
        }
        Ok(())
    }

    /// Puts an empty file in place of each link and FIFO in the root.
    fn make_harmless(&mut self) -> Result<(), Error> {
        for (path, node) in self.arena.inside() {
            if matches!(node, Node::Link(_) | Node::Special) {
                self.arena.tree().plant(&path, &Node::File { content: Vec::new(), mode: 0o600 })?;
            }
        }
        self.repair_arena()
    }

    fn is_on_disk(&self, path: &str) -> bool {
        let Some(relative) = path.strip_prefix("/memories/").map(Path::new) else { return false };
        let is_plain = relative.components().all(|name| matches!(name, Component::Normal(_)));
        is_plain && self.arena.real_root().join(relative).symlink_metadata().is_ok()
    }
}

/// `path` as far as its first name that holds a random word. No spelling of the root ends in one.
fn up_to_random_name(mut path: String) -> Option<String> {
    let names = path.split('/').position(Words::occur_in)? + 1;
    path.truncate(path.split('/').take(names).map(|name| name.len() + 1).sum::<usize>() - 1);
    Some(path)
}
