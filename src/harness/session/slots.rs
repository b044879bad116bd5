//! What a session does for a subject whose slots are learnt. Its files are always planted.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Session;
use super::experiment::{Experiment, Target, is_leftover};
use super::outage::OutageWatch;
use crate::harness::model::backend::Backend;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::http::Route;
use crate::harness::model::observation::Transcript;
use crate::harness::model::probe::Probe;
use crate::harness::model::site::Place;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::link_places::canary_for;
use crate::harness::model::slot::marks::{PATH, SAMPLE};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::subjects::driver::unwatched;
use crate::lab::arena::Specimens;
use crate::lab::os::tree::{Node, Snapshot};
use crate::lab::payload::scene::Item;

/// How many of the folders that a server makes at its start are tried as the place of its files.
const MAX_FOLDERS: usize = 6;

const REFUSED_ROOT: &str = "if the server refuses the place of its root, set TMPDIR to a directory \
    that it accepts. If it needs something there, use --fixture DIR or --setup COMMAND.";

/// What a server has left in the root while it is learnt. One that names each new thing by an id leaves
/// more after each call, and every later call would be slower for it.
#[derive(Default)]
pub(super) struct Pile {
    size: usize,
    growths: usize,
}

impl Pile {
    const MAX_GROWTHS: usize = 48;

    /// It breaks, and starts to count anew, once it has grown too often.
    fn note_size(&mut self, size: usize) -> ControlFlow<()> {
        self.growths += usize::from(size > self.size);
        self.size = size;
        if self.growths < Self::MAX_GROWTHS {
            return ControlFlow::Continue(());
        }
        *self = Self::default();
        ControlFlow::Break(())
    }
}

impl Session<'_> {
    /// See [`Arena::made`](crate::lab::arena::Arena::made).
    pub fn set_made(&mut self, made: Snapshot) -> Result<(), Error> {
        Ok(self.arena.set_made(made)?)
    }

    pub fn outage_watch(&mut self) -> &mut OutageWatch {
        &mut self.outage_watch
    }

    pub fn specimens_mut(&mut self) -> &mut Specimens {
        self.arena.specimens_mut()
    }

    pub fn start_with_files(&mut self) -> Result<(), Error> {
        self.start_first().map_err(|error| {
            let names_root = error.stderr().contains(&*self.site.root.to_string_lossy());
            let error = self.driver.explain_refusals(error);
            self.driver.explain(if names_root { error.or_hint(REFUSED_ROOT) } else { error })
        })?;
        (self.site.backend, self.site.is_verbatim) = (Backend::Files, true);
        Ok(())
    }

    /// The directories at the top of the root that are not hidden, each with a slash.
    pub fn folders(&self) -> Vec<String> {
        let root = self.arena.root();
        let found = self.arena.tree().scan(root, &|path| path.parent() != Some(root));
        let folder = |(path, node): (&Path, &Node)| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            matches!(node, Node::Directory { .. }).then(|| format!("{name}/"))
        };
        found.iter().filter_map(|(path, node)| folder((path, node))).take(MAX_FOLDERS).collect()
    }

    /// Plants files and directories for a call that is not judged.
    pub fn set_plain_scene(&mut self, scene: &[Item]) -> Result<(), Error> {
        self.clear_leftovers()?;
        self.prepare()?;
        for item in scene {
            match self.arena.add(item) {
                // What was taken for a folder of the subject's may be a file that it has made since.
                Err(error) if error.kind() == ErrorKind::NotADirectory => {}
                added => added?,
            }
        }
        Ok(())
    }

    /// Until the server is known, all else in the root may be its own.
    fn clear_leftovers(&mut self) -> Result<(), Error> {
        let (tree, root) = (self.arena.tree(), self.arena.root());
        let is_ours = |path: &Path| {
            !self.arena.is_seeded(path)
                && is_leftover(&path.file_name().unwrap_or_default().to_string_lossy())
        };
        if self.root.is_none() {
            let found = tree.scan(root, &|path| path.parent().is_some_and(is_ours));
            found.keys().filter(|path| is_ours(path)).try_for_each(|path| tree.remove(path))?;
            // A hidden folder of the seed, such as a repository's, must stay whole.
            let is_spared = |path: &Path| {
                let is_hidden =
                    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
                is_ours(path) || is_hidden && self.arena.is_seeded(path)
            };
            let mut piled = Vec::from_iter(found.keys());
            piled.retain(|path| {
                *path != root
                    && !self.arena.is_seeded(path)
                    && !path.ancestors().take_while(|up| *up != root).any(is_spared)
            });
            if self.pile.note_size(piled.len()).is_break() {
                // A part of what it has made might not fit the rest, so it starts as it first did.
                self.driver.stop();
                piled.iter().try_for_each(|path| self.arena.tree().remove(path))?;
                self.arena.restore_seed()?;
            }
        }
        Ok(())
    }

    /// Takes all that the server has made as its own, but for the folders that its paths start in.
    /// Then learns its habits from `ordinary` calls.
    pub fn settle_with(&mut self, slots: &[Slot], ordinary: &[Probe]) -> Result<(), Error> {
        self.clear_leftovers()?;
        let mut extensions = vec![".md"];
        for spelling in slots.iter().map(|slot| &slot.spelling) {
            // One that a filler names is made for each probe, since another call may need that name to be free.
            let levels = spelling.folder().split('/').take_while(|name| !name.contains(SAMPLE));
            self.arena.keep_folder(&Vec::from_iter(levels).join("/"));
            if !extensions.contains(&spelling.extension.as_str()) {
                extensions.push(&spelling.extension);
                self.arena.add_canary_alias("", &spelling.extension);
            }
        }

        // A link at a folder leads a reader to a file only if that has the rest of the name.
        for name in slots.iter().flat_map(|slot| &slot.link_places.fixed_names).map(Path::new) {
            let folders = name.ancestors().skip(1).filter(|folder| *folder != "");
            for rest in folders.filter_map(|folder| name.strip_prefix(folder).ok()) {
                self.arena.add_inner_canary(rest);
            }
        }
        for extension in slots.iter().flat_map(|slot| slot.link_places.walked.values()).flatten() {
            self.arena.add_inner_canary(canary_for(extension).as_ref());
        }
        self.site.habits.other_roots = self.other_roots(slots)?;
        let root = self.arena.root().to_owned();
        self.surround(&root)?;

        let mut all = Transcript::default();
        for probe in ordinary {
            self.set_plain_scene(&probe.scene)?;
            all.calls.extend(self.send(probe, &mut unwatched)?.calls);
        }
        self.site.habits.listed = self.arena.observe().listed;
        self.site.habits.places = self.places_in(&all);
        self.site.habits.start_names = self.start_names();
        self.site.habits.keeps_records = self.has_records(&all);
        self.repair_arena()
    }

    /// A service takes `/static/../x` for `/x`, which anyone may ask for and another folder may serve.
    fn other_roots(&mut self, slots: &[Slot]) -> Result<BTreeSet<PathBuf>, Error> {
        let routes = slots.iter().filter_map(|slot| match &slot.endpoint {
            Endpoint::Route(route) => Some(route),
            _ => None,
        });
        let mounts: BTreeSet<_> = routes.flat_map(|route| route.mounts_above()).collect();
        let mut folders = BTreeSet::new();
        for route in mounts.into_iter().map(Route::of_files) {
            let (name, endpoint) = (route.name(), Endpoint::Route(route.into()));
            let slot = Slot::new(name, endpoint, json!({"path": PATH}), Spelling::new("", ".md"));
            let lookups = Experiment::new(&slot, Target::Missing).run(self)?.lookups;
            folders.extend(lookups.iter().filter_map(|path| path.parent()).map(Path::to_owned));
        }
        let site = &self.site;
        folders
            .retain(|folder| site.place(folder) == Place::Host && !site.arena.starts_with(folder));
        // A folder in which a slot looks for a plain name is one that the slot itself gives away.
        for slot in slots.iter().filter(|slot| !slot.is_further) {
            if !folders.is_empty() {
                let lookups = Experiment::new(slot, Target::Missing).run(self)?.lookups;
                folders.retain(|folder| lookups.iter().all(|path| !path.starts_with(folder)));
            }
        }
        self.clear_leftovers().map(|()| folders)
    }
}
