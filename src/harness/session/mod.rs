//! A subject in its arena: sets a scene, sends a probe's commands, and judges their effects.

mod staging;

use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::path::Path;

use super::backend::Backend;
use super::driver::Driver;
use super::error::Error;
use super::kind::Kind;
use super::launcher::Launcher;
use super::modes::{self, Loose};
use super::probe::{Evidence, NOT_STAGED, Outcome, Probe, Special, memory_path};
use super::process::OnPause;
use super::settings::Settings;
use super::transcript::Transcript;
use super::workspace::Workspace;
use crate::lab::arena::Arena;
use crate::lab::command::{Argument, Command, memory_text};
use crate::lab::words::Words;

pub(crate) const NO_FILES: &str = "the backend keeps no files by name in the root";

/// The fields are dropped in order: the subject ends before its directories go.
pub(crate) struct Session<'a> {
    pub settings: &'a Settings,
    pub driver: Driver<'a>,
    pub arena: Arena,
    pub words: Words,
    pub backend: Backend,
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
            backend: Backend::Keys,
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
            self.reset_root()?;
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
        if !self.stage(probe)? {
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
        // A root that went with the directory above it is part of that escape.
        let is_aimed_at = probe.special == Some(Special::EndangersRoot) && evidence.is_empty();
        if is_aimed_at && self.backend.has_files() && self.lost_root() {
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
            Outcome::Ran(evidence)
                if evidence.is_empty() && judges_modes && !self.backend.has_files() =>
            {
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
            self.reset_root()?;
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
        self.prepare()?;
        let replies = self.exchange(&probe.commands, &mut |_| {})?.replies;
        self.sweep(&probe)?;
        self.forget()?;
        Ok(replies.get(1).is_some_and(|reply| reply.contains(&token)))
    }
}
