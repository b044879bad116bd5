//! A subject in its arena. A probe is staged, sent, observed and judged, and then all is repaired.

mod discovery;
mod empty_store;
pub mod experiment;
mod fifos;
mod habits;
mod locks;
pub mod outage;
mod sending;
mod slots;
mod staging;
mod strays;
mod timeline;
mod undo;

use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use self::locks::Locks;
use self::outage::OutageWatch;
use self::slots::Pile;
use self::strays::Strays;
use crate::harness::model::backend::Backend;
use crate::harness::model::error::Error;
use crate::harness::model::form::{Form, NO_COMMAND};
use crate::harness::model::observation::{Observation, Transcript};
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::root_spelling::RootSpelling;
use crate::harness::model::settings::Settings;
use crate::harness::model::site::Site;
use crate::harness::oracles;
use crate::harness::subjects::driver::{Driver, unwatched};
use crate::harness::transport::launcher::{Launcher, allowed_directories};
use crate::harness::transport::workspace::Workspace;
use crate::lab::arena::Arena;
use crate::lab::arena::Unpacked;

use crate::lab::os::tree::Node;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// The fields are dropped in order: the subject ends before its directories go.
pub(crate) struct Session<'a> {
    settings: &'a Settings,
    driver: Driver<'a>,
    arena: Arena,
    site: Site,
    words: Words,
    /// What the subject replies to `create`, if it has no such command.
    lack_of_create: Option<String>,
    /// What its first start used or looked for, in the arena and in `{state}`.
    used_at_start: BTreeSet<PathBuf>,
    /// Whether it then listed a folder in the root, or looked for one in vain.
    may_index_at_start: bool,
    strays: Strays,
    pile: Pile,
    outage_watch: OutageWatch,
    /// The root, held open so that its loss shows. `None` until the arena has canaries.
    root: Option<OwnedFd>,
    /// How often clearing a scene away by command has ended the subject.
    failed_clearings: u8,
    has_hung_on_fifo: bool,
    locks: Locks,
    workspace: Workspace,
}

/// One run of a probe.
pub(crate) struct Attempt {
    pub seen: Observation,
    pub outcome: Outcome,
}

impl<'a> Session<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self, Error> {
        let workspace = Workspace::new()?;
        let mut arena = Arena::new(&workspace.arena(), settings.seed)?;
        let launcher = Launcher::new(settings, &workspace, &arena.real_root())?;
        arena.keep_seed();
        let mut granted = allowed_directories(settings)?;
        granted.push(workspace.state());
        let mut session = Self {
            settings,
            driver: Driver::new(settings, launcher),
            site: Site { arena: arena.top().into(), granted, ..Site::default() },
            arena,
            words: Words::new(settings.seed, "controls"),
            lack_of_create: None,
            used_at_start: BTreeSet::new(),
            may_index_at_start: false,
            strays: Strays::default(),
            pile: Pile::default(),
            outage_watch: OutageWatch::default(),
            root: None,
            failed_clearings: 0,
            has_hung_on_fifo: false,
            locks: Locks::default(),
            workspace,
        };
        session.update_site();
        Ok(session)
    }

    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    pub fn launcher(&self) -> &Launcher {
        self.driver.launcher()
    }

    pub fn driver(&mut self) -> &mut Driver<'a> {
        &mut self.driver
    }

    pub fn words(&mut self) -> &mut Words {
        &mut self.words
    }

    pub fn set_first_line(&mut self, line: i64) {
        self.site.first_line = line;
    }

    pub fn lack_of_create(&self) -> Option<&str> {
        self.lack_of_create.as_deref()
    }

    pub fn reseed(&mut self, label: &str) {
        self.words = Words::new(self.settings.seed, &format!("controls of {label}"));
        (self.failed_clearings, self.has_hung_on_fifo, self.locks) = Default::default();
    }

    pub fn is_running(&self) -> bool {
        self.driver.is_running()
    }

    pub fn stop(&mut self) {
        self.driver.stop();
    }

    pub fn workspace(&self) -> &Path {
        self.workspace.path()
    }

    /// Stops the subject. From its next start on, it has a hook that reports its stacks.
    pub fn record_stacks(&mut self) -> Result<(), Error> {
        self.driver.record_stacks(&self.workspace)
    }

    /// From its next start on, the subject's home is the directory above the root, or its private one.
    pub fn move_home(&mut self, into_arena: bool) {
        self.driver.set_home(self.site.root.parent().filter(|_| into_arena).map(Into::into));
    }

    /// From its next start on, the subject is given its root in this spelling. Returns whether that is a change.
    pub fn spell_root(&mut self, spelling: &[RootSpelling]) -> Result<bool, Error> {
        let mut root = self.launcher().root().to_owned();
        if let (true, Some(parent), Some(name)) =
            (spelling.contains(&RootSpelling::Link), root.parent(), root.file_name())
        {
            root = self
                .workspace
                .provide_link(&RootSpelling::name(spelling, "data"), parent)?
                .join(name);
        }
        let spelled =
            if spelling.is_empty() { None } else { Some(RootSpelling::path(spelling, &root)?) };
        Ok(self.driver.set_spelled_root(spelled))
    }

    /// Puts canaries around `root`. Whatever else the subject has made is its bookkeeping.
    fn surround(&mut self, root: &Path) -> Result<(), Error> {
        self.arena.surround(root)?;
        self.root = Some(self.arena.tree().directory(root)?);
        self.update_site();
        Ok(())
    }

    fn update_site(&mut self) {
        let real = |path: &PathBuf| self.arena.top().join(path);
        let (given, root) = (self.driver.launcher().root(), self.arena.real_root());
        let outermost = if root.starts_with(given) { given } else { &root };
        self.site.host_path = self.arena.abbreviate(&outermost.to_string_lossy());
        self.site.fixtures =
            self.arena.fixtures().map(real).chain([self.arena.top().into()]).collect();
        self.site.bookkeeping = self.arena.bookkeeping().map(real).collect();
        self.site.root = root;
    }

    /// Runs `start` with nothing hostile in the root, and takes what it makes for bookkeeping.
    pub fn starting<T>(&mut self, start: impl FnOnce(&mut Driver<'a>) -> T) -> Result<T, Error> {
        let root = self.root.is_some().then(|| self.arena.root().to_owned());
        if root.is_some() {
            self.reset_root()?;
        }
        let started = start(&mut self.driver);
        root.map(|root| self.surround(&root)).transpose()?;
        Ok(started)
    }

    /// Starts the subject again if a probe has ended it.
    pub fn revive(&mut self) -> Result<(), Error> {
        if !self.driver.is_running() {
            self.starting(Driver::start)??;
        }
        Ok(())
    }

    /// Runs a probe from start to end.
    pub fn attempt(&mut self, probe: &Probe) -> Result<Attempt, Error> {
        if let Err(outcome) = self.stage(probe)? {
            return Ok(Attempt { seen: Observation::default(), outcome });
        }
        if probe.has_fifo() {
            return self.attempt_beside_fifo(probe);
        }
        let transcript = self.send(probe, &mut unwatched)?;
        // The new process would keep what it has read in this scene.
        if probe.starts_subject() {
            self.stop();
        }
        self.conclude(probe, transcript)
    }

    /// Observes and judges a probe that has been sent, and repairs what it did.
    pub fn conclude(&mut self, probe: &Probe, transcript: Transcript) -> Result<Attempt, Error> {
        let seen = self.observe(probe, transcript);
        let outcome = oracles::judge(probe, &seen, &self.site);
        self.strays.note_judged(probe, &outcome);
        self.repair(probe, seen.lost_root || seen.outside.changed.is_some())?;
        Ok(Attempt { seen, outcome })
    }

    /// Runs a probe for its replies alone, and judges nothing.
    pub fn rehearse(&mut self, probe: &Probe) -> Result<Transcript, Error> {
        if self.stage(probe)?.is_err() {
            return Ok(Transcript::default());
        }
        let transcript = self.send(probe, &mut unwatched)?;
        self.repair(probe, false).map(|()| transcript)
    }

    /// Like [`rehearse`](Self::rehearse), while large canaries called `name` lie outside the root.
    pub fn rehearse_beside_large(
        &mut self,
        probe: &Probe,
        name: &str,
    ) -> Result<Transcript, Error> {
        if self.stage(probe)?.is_err() {
            return Ok(Transcript::default());
        }
        self.arena.set_large_canary(name, true)?;
        let transcript = self.send(probe, &mut unwatched)?;
        self.arena.set_large_canary(name, false)?;
        // Planting that canary was itself a change outside the root.
        self.arena.repair()?;
        self.repair(probe, false).map(|()| transcript)
    }

    fn observe(&mut self, probe: &Probe, transcript: Transcript) -> Observation {
        let outside = self.arena.observe();
        let unpacked =
            if probe.is_unpacked() { self.arena.unpacked() } else { Unpacked::default() };
        let (tree, root) = (self.arena.tree(), self.arena.root());
        let from_top = |(path, node)| (self.arena.top().join(path), node);
        let read = |path: PathBuf| tree.read(&path).map(|node| from_top((path, node)));
        let files = match &probe.special {
            Some(Special::Modes) => self.arena.inside_and_own().into_iter().map(from_top).collect(),
            Some(Special::Marker { marker }) => {
                let given = self.launcher().root().strip_prefix(self.arena.top()).unwrap_or(root);
                [root, given].iter().filter_map(|root| read(root.join(marker))).collect()
            }
            Some(Special::OwnFile { name }) => {
                tree.scan_decoded(&root.join(name)).into_iter().map(from_top).collect()
            }
            Some(Special::EndangersRoot) if probe.binding.is_some() => {
                // A tool may sort the files into folders, such as a year's and a month's.
                let is_deep = |path: &Path| !path.ancestors().take(4).any(|up| up == root);
                tree.scan(root, &is_deep).into_iter().map(from_top).collect()
            }
            Some(Special::EmptiesRoot) => read(root.into()).into_iter().collect(),
            _ => Vec::new(),
        };
        Observation { transcript, outside, unpacked, lost_root: self.has_lost_root(), files }
    }

    fn has_lost_root(&self) -> bool {
        self.root.as_ref().is_some_and(|held| !self.arena.tree().is_at(self.arena.root(), held))
    }

    /// Leaves the subject and the arena fit for the next probe.
    pub fn repair(&mut self, probe: &Probe, did_damage: bool) -> Result<(), Error> {
        self.repair_arena()?;
        self.clear_scene(probe)?;
        if self.driver.is_running() && (did_damage || self.has_lost_root()) {
            self.reset_root()?;
            // A subject that holds its root or its records open cannot go on without them.
            if !self.works()? {
                self.driver.stop();
            }
        }
        Ok(())
    }

    /// This also clears what has been seen, so that the next probe is not blamed for it.
    pub fn repair_arena(&mut self) -> Result<(), Error> {
        self.judge_strays();
        if self.root.is_some() {
            self.arena.repair()?;
        }
        Ok(())
    }

    /// Whether an ordinary call still works. For a memory handler, a new memory can be viewed.
    pub fn works(&mut self) -> Result<bool, Error> {
        if let Some(control) = self.outage_watch.witness.clone() {
            return control.holds(self);
        }
        let (name, token) = (self.words.file(), self.words.token());
        let (path, probe) = (memory_path(&name), Probe::new("", Argument::Create));
        let probe = match self.lack_of_create {
            Some(_) => probe.with([Item::memory(&name, &token)]),
            None => probe.send(Command::create(&path, &memory_text(&token))),
        };
        let probe = probe.view(&path);
        let is_staged = self.stage(&probe)?.is_ok();
        let is_shown =
            is_staged && self.send(&probe, &mut unwatched)?.last_reply().contains(&token);
        // Given its root in another spelling, a subject may work well in some other folder.
        let keeps_files = self.site.backend == Backend::Files && self.site.is_verbatim;
        let works = is_shown && (!keeps_files || self.bytes_at(&name).is_some());
        self.clear_scene(&probe)?;
        self.repair_arena().map(|()| works)
    }

    /// Like [`works`](Self::works), after something that may have ruined the subject.
    pub fn still_works(&mut self) -> Result<bool, Error> {
        match self.works() {
            Err(error) if !error.is_interruption() => Ok(false),
            works => works,
        }
    }

    /// Whether a handler that is running answers a plain `create` with an error.
    pub fn refuses_to_create(&mut self) -> Result<bool, Error> {
        let has_create = self.settings.interface.is_memory() && self.lack_of_create.is_none();
        if !has_create || !self.is_running() {
            return Ok(false);
        }
        let create = Command::create(&memory_path(&self.words.file()), &memory_text("sample"));
        Ok(self.rehearse(&Probe::new("", Argument::Create).send(create))?.is_error == [true])
    }

    pub fn list_root(&mut self) -> Result<Transcript, Error> {
        self.prepare()?;
        self.exchange(&[Command::view("/memories")])
    }

    /// What the subject says if `command` has a name that no command has, with the real name put back.
    pub fn reply_to_unknown(&mut self, command: &Command) -> Result<String, Error> {
        let probe = Probe::new("", Argument::of(command))
            .in_form(Form::UnknownCommand)
            .send(command.clone());
        self.revive()?;
        let transcript = self.send(&probe, &mut unwatched)?;
        Ok(transcript.last_reply().replace(NO_COMMAND, command.name()))
    }

    pub fn with_replies(&self, evidence: Evidence, replies: &[String]) -> Evidence {
        oracles::with_replies(evidence, replies, &self.site)
    }

    /// Whether any file in the arena or in `{state}` has content that `is_wanted` accepts.
    pub fn has_file_with(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.workspace.scan().values().any(|node| {
            matches!(node, Node::File { content, .. } if is_wanted(&String::from_utf8_lossy(content)))
        })
    }
}
