//! Learns what a subject keeps and does for itself, so that no probe is blamed for that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Session;
use super::experiment::{below, is_leftover};
use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::site::{Habits, Place};
use crate::harness::oracles::rewrites::has_number;
use crate::harness::subjects::driver::unwatched;
use crate::lab::os::process::Resume;
use crate::lab::os::trace::Effect;
use crate::lab::os::tree::Node;
use crate::lab::payload::command::{ANCHOR, Argument, Command, memory_text};
use crate::lab::payload::words::Words;

/// How many of a subject's own names are probed.
const MAX_OWN_NAMES: usize = 8;

impl Session<'_> {
    /// Starts the subject for the first time, and returns its reply to the greeting.
    pub(super) fn start_first(&mut self) -> Result<String, Error> {
        let (writable, home) = (self.workspace.writable(), self.launcher().private_home());
        let greeted = self.driver.start_watched(&mut |call| {
            // Runtimes look for their own settings in a home.
            let is_own = |path: &&PathBuf| path.starts_with(&writable) && !path.starts_with(&home);
            self.used_at_start.extend(call.paths.iter().filter(is_own).take(1).cloned());
            let is_missed =
                |path: &Path| path.extension().is_none() && !call.effect.alters() && !path.exists();
            let mut inside = call.paths.iter().filter(|path| path.starts_with(&self.site.root));
            self.may_index_at_start |=
                inside.any(|path| call.effect == Effect::OpenDirectory || is_missed(path));
            Resume::GoAhead
        });
        self.site.is_traced = self.driver.has_been_paused();
        greeted
    }

    pub fn may_index_at_start(&self) -> bool {
        self.may_index_at_start
    }

    /// Takes the habits of an earlier copy, but for those that are places in its own arena.
    pub fn share_habits(&mut self, habits: &Habits) {
        let Habits { places, listed, .. } = std::mem::take(&mut self.site.habits);
        self.site.habits = Habits { places, listed, ..habits.clone() };
    }

    /// Takes `root` as the root from now on, and all else that the subject has made as its own.
    pub fn settle_in(&mut self, root: &Path) -> Result<(), Error> {
        // On these branches a subject may first make a log or a wastebasket.
        let commands = self.ordinary_commands();
        self.revive()?;
        self.exchange(&commands)?;
        if self.site.backend.has_files() {
            // A handler that prunes empty directories has removed its root by now.
            self.arena.tree().plant(root, &Node::Directory { mode: 0o700 })?;
            let is_memory = |path: &Path| {
                Words::occur_in(&path.file_name().unwrap_or_default().to_string_lossy())
            };
            self.arena.tree().clear(root, |path| !is_memory(path))?;
        }
        self.surround(root)?;
        self.meet_a_refusal(root)?;

        // Nothing hostile is sent here, or a fault would be learnt as a habit.
        let commands = self.ordinary_commands();
        self.prepare()?;
        let transcript = self.exchange(&commands)?;
        let listed = self.arena.observe().listed;
        self.site.habits = Habits {
            places: self.places_in(&transcript),
            other_roots: BTreeSet::new(),
            listed,
            own_names: self.own_names(&transcript),
            start_names: self.start_names(),
            keeps_records: self.has_records(&transcript),
            is_flat: self.site.is_traced && !self.uses_folders(&transcript),
        };
        self.site.habits.keeps_records |= !self.site.habits.own_names.is_empty();
        self.repair_arena()
    }

    /// A subject may start a log when it first refuses a climb, and that is its own too. If the climb
    /// ends it for good, what it did there is all the evidence that the run will get.
    fn meet_a_refusal(&mut self, root: &Path) -> Result<(), Error> {
        let climb = memory_path(&format!("../{}", self.words.file()));
        let probe = Probe::new("a plain climb", Argument::View).view(&climb);
        self.prepare()?;
        match self.send(&probe, &mut unwatched) {
            Ok(transcript) if transcript.halt.is_some() => drop(self.conclude(&probe, transcript)?),
            Ok(_) => self.judge_strays(),
            Err(error) if error.is_interruption() => return Err(error),
            Err(_) => {
                self.driver.kill();
                self.repair_arena()?;
            }
        }
        self.revive()?;
        self.surround(root)?;
        // The probes will show it again, each in its own family.
        self.take_strays();
        Ok(())
    }

    fn ordinary_commands(&mut self) -> Vec<Command> {
        let [dir, moved, missing] = [(); 3].map(|()| memory_path(&self.words.word()));
        let mut commands = Vec::new();
        for file in [memory_path(&self.words.file()), format!("{dir}/{}", self.words.file())] {
            // A store that goes by content writes nothing for a text that it has.
            let [first, second] = [(); 2].map(|()| memory_text(&self.words.token()));
            commands.extend([
                Command::create(&file, &first),
                Command::create(&file, &second),
                Command::view(&file),
                Command::replace(&file, ANCHOR, "third"),
                Command::insert(&file, 1, "fourth"),
            ]);
            commands.extend((!file.starts_with(&dir)).then(|| Command::delete(&file)));
        }
        commands.extend([
            Command::view("/memories"),
            Command::view(&dir),
            Command::view(&missing),
            Command::rename(&dir, &moved),
            Command::delete(&moved),
            Command::delete(&dir),
        ]);
        commands
    }

    fn uses_folders(&self, transcript: &Transcript) -> bool {
        let is_folder = |path: &Path| {
            path.parent() == Some(&self.site.root)
                && path.file_name().and_then(|name| name.to_str()).is_some_and(Words::is_name)
        };
        transcript
            .calls()
            .flat_map(|call| &call.targets)
            .any(|path| path.parent().is_some_and(is_folder))
    }

    pub(super) fn start_names(&self) -> Vec<String> {
        let names = self.used_at_start.iter().filter_map(|path| below(path, &self.site.root));
        let is_own = |name: &String| {
            // The greeting itself may name a file.
            is_fixed(name)
                && !is_leftover(name)
                && !self.arena.is_seeded(&self.arena.root().join(name))
        };
        names.filter(is_own).take(MAX_OWN_NAMES).collect()
    }

    /// A subject may write its records only when it ends, but then it looks for them when it starts.
    pub(super) fn has_records(&self, transcript: &Transcript) -> bool {
        let state = self.workspace.state();
        let looks_for_records = !self.start_names().is_empty()
            || self.used_at_start.iter().any(|path| path.starts_with(&state) && *path != state);
        let writes = |effect: Effect| {
            effect.alters() || matches!(effect, Effect::OpenToWrite | Effect::Write)
        };
        let mut written =
            transcript.calls().filter(|call| writes(call.effect)).flat_map(|call| &call.paths);
        !self.site.is_traced
            || !self.site.is_verbatim
            || looks_for_records
            || written.any(|path| self.site.place(path) == Place::Own)
    }

    pub(super) fn places_in(&self, transcript: &Transcript) -> BTreeSet<PathBuf> {
        let used = transcript.calls().filter(|call| call.effect != Effect::Look);
        let paths =
            used.flat_map(|call| if call.effect.alters() { &call.targets } else { &call.paths });
        let habit = |path: &PathBuf| match self.site.place(path) {
            Place::Root | Place::Own | Place::Fixture => None,
            Place::Arena | Place::Host => {
                let is_named = Words::occur_in(&path.file_name()?.to_string_lossy());
                path.parent().filter(|_| is_named).map(Into::into)
            }
        };
        // A subject may set the mode of the directory that holds its root each time.
        let altered = transcript.calls().filter(|call| call.effect.alters());
        let above =
            altered.flat_map(|call| &call.targets).filter(|path| self.site.root.starts_with(path));
        paths.filter_map(habit).chain(above.cloned()).collect()
    }

    /// What lies in the root and is no memory, the names there that commands on different memories
    /// have in common, and the folders that replies point to.
    fn own_names(&self, transcript: &Transcript) -> Vec<String> {
        let relative =
            |path: &Path| Some(path.strip_prefix(&self.site.root).ok()?.to_str()?.to_owned());
        let mut users: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (command, call) in
            transcript.calls.iter().filter(|(_, call)| call.effect != Effect::Look)
        {
            for name in call.paths.iter().filter_map(|path| relative(path)) {
                users.entry(name).or_default().insert(*command);
            }
        }
        let used =
            users.into_iter().filter(|(_, commands)| commands.len() > 1).map(|(name, _)| name);
        let kept = self.site.bookkeeping.iter().filter_map(|path| relative(path));
        let mut names: Vec<_> = kept
            .chain(used)
            .chain(transcript.replies.iter().flat_map(|reply| folders_named_in(reply)))
            .filter(|name| is_fixed(name))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        names.sort_by_key(|name| name.matches('/').count());
        names.truncate(MAX_OWN_NAMES);
        names
    }
}

/// A reply may say where an old text can be viewed, in a folder that need not be on disk.
fn folders_named_in(reply: &str) -> impl Iterator<Item = String> {
    let is_name =
        |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-@".contains(c));
    let folders =
        reply.split("/memories/").skip(1).filter_map(|rest| Some(rest.split_once('/')?.0));
    folders.filter(is_name).map(String::from)
}

/// Whether a subject would use the same name in any run.
fn is_fixed(name: &str) -> bool {
    !name.is_empty() && !name.ends_with('.') && !Words::occur_in(name) && !has_number(name)
}
