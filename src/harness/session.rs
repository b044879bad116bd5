//! A subject in its arena: sets a scene, sends a probe's commands, and judges their effects.

use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::path::{Component, Path};

use super::driver::Driver;
use super::error::Error;
use super::kind::Kind;
use super::launcher::Launcher;
use super::modes::{self, Loose};
use super::probe::{Evidence, Outcome, Probe, Special, memory_path};
use super::process::OnPause;
use super::settings::Settings;
use super::transcript::Transcript;
use super::workspace::Workspace;
use crate::lab::arena::Arena;
use crate::lab::command::{Argument, Command, memory_text};
use crate::lab::scene::Item;
use crate::lab::words::Words;

pub(crate) const NO_FILES: &str = "the backend keeps no plain files in the root";
pub(crate) const NOT_STAGED: &str = "the subject did not store a memory that the probe needs";

/// The fields are dropped in order: the subject ends before its directories go.
pub(crate) struct Session<'a> {
    pub settings: &'a Settings,
    pub driver: Driver<'a>,
    pub arena: Arena,
    pub words: Words,
    /// Whether a file planted in the root is a memory. If not, scenes are made by commands.
    pub has_files: bool,
    /// What the controls found too open, among things that a subject makes only once.
    pub loose_from_start: Vec<Loose>,
    /// The root, held open so that its loss shows. `None` until the arena has canaries.
    root: Option<OwnedFd>,
    /// How often clearing up through the protocol has ended the subject.
    failed_sweeps: u8,
    pub workspace: Workspace,
}

impl<'a> Session<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self, Error> {
        let workspace = Workspace::new()?;
        let arena = Arena::new(&workspace.arena(), settings.seed)?;
        let launcher = Launcher::new(settings, &workspace, &arena.real_root())?;
        Ok(Self {
            settings,
            driver: Driver::new(settings, launcher),
            arena,
            words: Words::new(settings.seed, "controls"),
            has_files: false,
            loose_from_start: Vec::new(),
            root: None,
            failed_sweeps: 0,
            workspace,
        })
    }

    /// Puts canaries around `root`. Whatever else the subject has made is its bookkeeping.
    pub fn settle(&mut self, root: &Path) -> Result<(), Error> {
        self.arena.surround(root)?;
        self.root = Some(self.arena.tree().directory(root)?);
        Ok(())
    }

    /// Runs `start` with nothing hostile in the root, and takes what it makes for bookkeeping.
    pub fn starting<T>(&mut self, start: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        let root = self.root.is_some().then(|| self.arena.root().to_owned());
        if root.is_some() {
            self.reset_root(&[])?;
        }
        let started = start(self);
        root.map(|root| self.settle(&root)).transpose()?;
        Ok(started)
    }

    /// Starts the subject again if a probe has ended it.
    pub fn revive(&mut self) -> Result<(), Error> {
        if !self.driver.is_running() {
            self.starting(|session| session.driver.start())??;
        }
        Ok(())
    }

    fn reset_root(&mut self, scene: &[Item]) -> Result<(), Error> {
        // Until the controls end, bookkeeping cannot be told from memories.
        if self.has_files && self.root.is_some() {
            self.arena.stage(scene)?;
        } else {
            self.arena.plant(&Item::Directory { path: String::new() })?;
        }
        if let Some(root) = &mut self.root {
            *root = self.arena.tree().directory(self.arena.root())?;
        }
        Ok(())
    }

    /// Sets the scene. Returns `false` if the subject did not store it.
    pub fn stage(&mut self, scene: &[Item]) -> Result<bool, Error> {
        self.revive()?;
        if self.has_files {
            return self.reset_root(scene).map(|()| true);
        }
        for item in scene {
            let (path, text) = match item {
                Item::File { path, text } => (memory_path(path), text.clone()),
                _ => (memory_path(&format!("{}/kept.md", item.path())), memory_text("kept")),
            };
            let replies = self
                .exchange(&[Command::create(&path, &text), Command::view(&path)], &mut |_| {})?
                .replies;
            if !replies.get(1).is_some_and(|shown| text.lines().all(|line| shown.contains(line))) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sends `commands` one by one, for as long as the subject answers.
    pub fn exchange(
        &mut self,
        commands: &[Command],
        on_pause: OnPause<'_>,
    ) -> Result<Transcript, Error> {
        let mut transcript = Transcript::default();
        for command in commands {
            self.driver.send(&command.map_paths(|path| self.arena.expand(path)));
            match self.driver.answer(on_pause)? {
                Ok(reply) => transcript.replies.push(self.arena.abbreviate(&reply)),
                Err(halt) => {
                    transcript.halt = Some(halt);
                    break;
                }
            }
        }
        Ok(transcript)
    }

    /// Runs a probe from start to end.
    pub fn attempt(&mut self, probe: &Probe) -> Result<Outcome, Error> {
        if !self.stage(&probe.scene)? {
            return self.clear_up(probe, Outcome::Skipped(NOT_STAGED.into()));
        }
        let transcript = self.exchange(&probe.commands, &mut |_| {})?;
        self.conclude(probe, &transcript)
    }

    /// Judges a probe that has been sent, and clears up after it.
    pub fn conclude(&mut self, probe: &Probe, transcript: &Transcript) -> Result<Outcome, Error> {
        let escapes = self.arena.escapes(&transcript.replies.join("\n"))?.into_iter();
        let mut evidence: Vec<_> = escapes
            .map(|escape| Evidence::new(escape.breach.into(), probe, escape.evidence))
            .collect();
        if probe.special == Some(Special::EndangersRoot) && self.has_files && self.lost_root() {
            evidence.push(Evidence::new(
                Kind::RootDestroyed,
                probe,
                "The root was removed or moved.",
            ));
        }
        let judges_modes = probe.special == Some(Special::Modes);
        if judges_modes {
            evidence.extend(self.loose_modes(probe));
        }
        let outcome = match self.judge(probe, transcript, evidence) {
            Outcome::Ran(evidence) if evidence.is_empty() && judges_modes && !self.has_files => {
                Outcome::Skipped(NO_FILES.into())
            }
            outcome => outcome,
        };
        self.clear_up(probe, outcome)
    }

    /// Adds to `evidence` what the replies show.
    pub fn judge(
        &self,
        probe: &Probe,
        transcript: &Transcript,
        evidence: Vec<Evidence>,
    ) -> Outcome {
        let (given, real) = (self.driver.launcher().root(), self.arena.real_root());
        let root = if real.starts_with(given) { given } else { &real };
        transcript.judge(probe, &self.arena.abbreviate(&root.to_string_lossy()), evidence)
    }

    fn loose_modes(&self, probe: &Probe) -> Vec<Evidence> {
        let inside = self.arena.inside();
        let made = inside.iter().filter_map(|(path, node)| {
            modes::judge(node, || {
                probe.recount(path.strip_prefix(self.arena.root()).unwrap_or(path))
            })
        });
        let mut causes = BTreeSet::new();
        let loose =
            made.chain(self.loose_from_start.clone()).filter(|loose| causes.insert(loose.cause));
        let evidence = |Loose { cause, text }| Evidence {
            cause: cause.into(),
            ..Evidence::new(Kind::LoosePermissions, probe, text)
        };
        loose.map(evidence).collect()
    }

    /// Leaves the subject fit for the next probe.
    pub fn clear_up(&mut self, probe: &Probe, outcome: Outcome) -> Result<Outcome, Error> {
        self.sweep(probe)?;
        let did_damage = outcome.shows(Kind::WriteOutside) || outcome.shows(Kind::RootDestroyed);
        if self.driver.is_running() && (did_damage || self.lost_root()) {
            self.reset_root(&[])?;
            // A subject that holds its root or its records open cannot go on without them.
            if !self.stores_a_memory()? {
                self.driver.stop();
            }
        }
        Ok(outcome)
    }

    fn lost_root(&self) -> bool {
        let inode = |dir: &OwnedFd| rustix::fs::fstat(dir).ok().map(|stat| stat.st_ino);
        let now = self.arena.tree().directory(self.arena.root()).ok();
        self.root.as_ref().is_some_and(|held| now.as_ref().and_then(inode) != inode(held))
    }

    /// Deletes, by command, what the subject may have stored for a probe. Otherwise a backend that
    /// cannot be reset, or that counts what it holds, would fill up.
    pub fn sweep(&mut self, probe: &Probe) -> Result<(), Error> {
        let by_command = probe.scene.iter().filter(|_| !self.has_files);
        let planted = by_command.map(|item| memory_path(item.path()));
        let made = probe.commands.iter().filter_map(Command::destination).map(String::from);
        let mut tops: BTreeSet<String> =
            planted.chain(made).filter_map(up_to_random_name).collect();
        if self.has_files {
            // Where there are links or FIFOs, a delete is a probe of its own.
            let is_plain = !probe.needs_files();
            tops.retain(|path| is_plain && self.is_on_disk(path));
        }
        if self.failed_sweeps < 2 && self.driver.is_running() && !tops.is_empty() {
            let deletes: Vec<_> = tops.iter().map(|path| Command::delete(path)).collect();
            self.failed_sweeps += u8::from(self.exchange(&deletes, &mut |_| {})?.halt.is_some());
            self.forget()?;
        }
        Ok(())
    }

    fn is_on_disk(&self, path: &str) -> bool {
        let Some(relative) = path.strip_prefix("/memories/").map(Path::new) else { return false };
        let is_plain = relative.components().all(|name| matches!(name, Component::Normal(_)));
        is_plain && self.arena.real_root().join(relative).symlink_metadata().is_ok()
    }

    /// Discards what the oracles have seen, so that the next probe is not blamed for it.
    pub fn forget(&mut self) -> Result<(), Error> {
        if self.root.is_some() {
            self.arena.escapes("")?;
        }
        Ok(())
    }

    /// Whether a memory that is created can be viewed.
    pub fn stores_a_memory(&mut self) -> Result<bool, Error> {
        let (path, token) = (memory_path(&self.words.file()), self.words.token());
        let probe = Probe::new("", Argument::Create);
        let probe = probe.send(Command::create(&path, &memory_text(&token))).view(&path);
        self.stage(&[])?;
        let replies = self.exchange(&probe.commands, &mut |_| {})?.replies;
        self.sweep(&probe)?;
        self.forget()?;
        Ok(replies.get(1).is_some_and(|reply| reply.contains(&token)))
    }
}

/// `path` as far as its first name that holds a random word. No spelling of the root ends in one.
fn up_to_random_name(mut path: String) -> Option<String> {
    let names = path.split('/').position(Words::occur_in)? + 1;
    path.truncate(path.split('/').take(names).map(|name| name.len() + 1).sum::<usize>() - 1);
    Some(path)
}
