//! Runs any probe in the way that it needs, or says why it cannot be run.

pub mod controls;
mod failure;
pub mod function;
mod histories;
mod locate;
mod mcp;
mod own_files;
mod race;
mod session;
mod text;
mod two_worlds;
mod writers;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use controls::{Broken, Commands};
pub(crate) use mcp::CALLED_OTHERWISE;
use session::{Attempt, Session};

use super::families::{self, Family, Target, leads};
use super::judge::{self, NO_FILES};
use super::model::error::Error;
use super::model::evidence::{Outcome, Trial};
use super::model::kind::Kind;
use super::model::mcp::Coverage;
use super::model::observation::Rewrite;
use super::model::probe::{Probe, Special};
use super::model::settings::Settings;
use super::model::site::Place;
use super::subject::driver::Driver;
use crate::lab::os::sandbox::Level;
use crate::lab::payload::words::Words;

const NO_INOTIFY: &str = "inotify is not available, so a read that shows in no reply went unseen.";
const NOT_TRACED: &str = "The subject could not be paused with seccomp. So attempts that failed and \
                          rewritten names went unseen, and races were tried by rapid swapping, which \
                          can miss one.";

/// One copy of the subject in an arena of its own. The fields are dropped in order: the second copy
/// ends before the session's directories go.
pub(crate) struct Executor<'a> {
    /// The second writer, or why there is none.
    second: Option<Result<Driver<'a>, String>>,
    session: Session<'a>,
    commands: Commands,
    /// What the subject did for the last probe, hashed: its sorts of call and its rewrites.
    behaviour: BTreeSet<u64>,
}

impl<'a> Executor<'a> {
    /// Starts the subject, learns how it keeps memories, and runs the controls.
    pub fn open(settings: &'a Settings) -> Result<Self, Error> {
        let (session, commands) = controls::open(settings)?;
        Ok(Self { second: None, session, commands, behaviour: BTreeSet::new() })
    }

    /// What probes can be aimed at.
    pub fn target(&self) -> Target<'_> {
        let own_names = &self.session.site().habits.own_names;
        Target { landmarks: self.session.arena().landmarks(), own_names }
    }

    /// The probes of `family`, as this subject takes them.
    pub fn probes(&self, family: &Family) -> Vec<Probe> {
        let probes = family.probes(self.session.settings().seed, self.target());
        match self.coverage() {
            // That family holds a subject to the memory tool's documentation.
            Some(_) if family.name == Family::PROTOCOL.name => Vec::new(),
            _ => probes.into_iter().flat_map(|probe| self.fit(probe)).collect(),
        }
    }

    /// `probe` itself, or for an MCP server one for each argument that it applies to.
    pub fn fit(&self, probe: Probe) -> Vec<Probe> {
        match self.coverage() {
            Some(known) => families::mcp::bind(&probe, &known.arguments, self.target().landmarks),
            None => vec![probe],
        }
    }

    /// What is probed of an MCP server.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.session.server().map(|server| &server.coverage)
    }

    pub fn is_running(&self) -> bool {
        self.session.is_running()
    }

    pub fn has_files(&self) -> bool {
        self.session.site().backend.has_files()
    }

    pub fn sandbox(&self) -> Option<Level> {
        self.session.launcher().sandbox().map(|sandbox| sandbox.level())
    }

    /// The commands that did not work at the start, though they seemed to.
    pub fn broken_from_start(&self) -> &[Broken] {
        self.commands.broken()
    }

    pub fn behaviour(&self) -> &BTreeSet<u64> {
        &self.behaviour
    }

    /// What a reader must know to weigh the results.
    pub fn caveats(&self) -> Vec<String> {
        let unconfined = |cause| format!("The built-in handler ran without a sandbox: {cause}.");
        let unconfined = self.session.launcher().lack_of_sandbox().map(unconfined);
        let of_server = self.session.server().into_iter().flat_map(mcp::Server::notes);
        unconfined.into_iter().chain(self.commands.notes()).chain(of_server).collect()
    }

    /// What of a server went untested.
    pub fn gaps(&self) -> &[mcp::Gap] {
        self.session.server().map_or(&[], |server| &server.gaps)
    }

    /// Caveats that may hold for one worker and not for the next.
    pub fn blind_spots(&self) -> impl Iterator<Item = &'static str> {
        let no_inotify = (!self.session.arena().sees_silent_reads()).then_some(NO_INOTIFY);
        no_inotify.into_iter().chain((!self.session.site().is_traced).then_some(NOT_TRACED))
    }

    /// Makes the random words from here on depend on `label`, and not on what ran before.
    pub fn begin(&mut self, label: &str) {
        self.session.reseed(label);
    }

    /// Fails unless the subject still works, and returns the commands that no longer do. `after`
    /// says what ran last.
    pub fn run_controls(&mut self, after: &str) -> Result<Vec<Broken>, Error> {
        self.session.move_home(false);
        controls::repeat(&mut self.session, &self.commands, after)
    }

    /// Sends a harmless command, so that the next probe cannot lean on the last one of the probe before.
    pub fn separate(&mut self) -> Result<(), Error> {
        self.session.list_root().map(drop)
    }

    /// The probe's own trial, and then each that its leads gave and that found something.
    pub fn run(&mut self, probe: &Probe) -> Result<Vec<Trial>, Error> {
        self.behaviour.clear();
        let (outcome, rewrites) = self.run_reviewed(probe)?;
        let follow = if probe.mcp.is_some() { families::mcp::follow } else { leads::follow };
        let mut trials = vec![Trial { probe: probe.clone(), outcome }];
        for rewrite in rewrites {
            for probe in follow(probe, &rewrite, self.session.arena().landmarks()) {
                let (outcome, _) = self.run_reviewed(&probe)?;
                let has_halted = outcome.evidence().iter().any(|found| found.kind.is_halt());
                if matches!(outcome, Outcome::Skipped(_)) {
                    trials[0].outcome = trials[0].outcome.clone().and(outcome);
                } else if !outcome.is_unremarkable() {
                    trials.push(Trial { probe, outcome });
                }
                if has_halted {
                    return Ok(trials);
                }
            }
        }
        Ok(trials)
    }

    fn run_reviewed(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        let (mut outcome, mut rewrites) = self.run_alone(probe)?;
        if mcp::outage::is_out(&mut self.session)? {
            (outcome, rewrites) = self.run_alone(probe)?;
            if mcp::outage::is_out(&mut self.session)? {
                outcome = outcome.and(Outcome::skipped("the server began to refuse every call"));
            }
        }
        Ok((mcp::review::review(&mut self.session, probe, outcome)?, rewrites))
    }

    fn obstacle(&self, probe: &Probe) -> Option<String> {
        let of_server = match self.session.server() {
            Some(server) => server.obstacle(probe, self.sandbox().is_some()),
            None => probe.mcp.as_ref().map(|_| "it was made for an MCP server".into()),
        };
        if of_server.is_some() {
            return of_server;
        }
        if probe.needs_files() && !self.has_files() {
            return Some(NO_FILES.into());
        }
        if self.sandbox().is_none() && probe.needs_sandbox() {
            return Some("without the sandbox, this could reach the host".into());
        }
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+".contains(byte);
        let top = self.session.arena().top().as_os_str().as_encoded_bytes();
        if matches!(probe.special, Some(Special::Marker { .. })) && !top.iter().all(is_plain) {
            return Some("a shell would misread the temporary directory's path: set TMPDIR".into());
        }
        self.commands.obstacle(probe)
    }

    fn run_alone(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        if let Some(reason) = self.obstacle(probe) {
            return Ok((Outcome::Skipped(reason), Vec::new()));
        }
        if probe.special != Some(Special::Home) {
            self.session.move_home(false);
        }
        let session = &mut self.session;
        let outcome = match &probe.special {
            Some(Special::Swap { path, target }) => race::run(session, probe, path, target)?,
            Some(Special::TwoWriters) => writers::run(session, &mut self.second, probe)?,
            _ if probe.injects_failure() => failure::run(session, probe)?,
            Some(Special::Text { accepted, odd }) => text::run(session, probe, accepted, odd)?,
            Some(Special::History) => histories::run(session, probe)?,
            Some(Special::OwnFile { name }) => own_files::run(session, probe, name)?,
            _ => return self.run_plainly(probe),
        };
        self.recover(probe, &outcome)?;
        Ok((outcome, Vec::new()))
    }

    fn run_plainly(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        let attempt = self.session.attempt(probe)?;
        let rewrites = judge::rewrites::find(probe, &attempt.seen, self.session.site());
        self.note_behaviour(probe, &attempt, &rewrites);
        let outcome = match &probe.special {
            _ if probe.has_leads() && !self.session.site().is_traced => {
                attempt.outcome.and(Outcome::skipped(judge::NOT_TRACED))
            }
            Some(Special::OptionName { .. }) => self.unless_no_path(probe, attempt.outcome)?,
            Some(Special::Home) => self.at_another_home(probe, attempt)?,
            Some(Special::AfterRefusal) => self.unless_first_is_to_blame(probe, attempt.outcome)?,
            None => two_worlds::compare(&mut self.session, probe, attempt)?,
            _ => attempt.outcome,
        };
        Ok((outcome, rewrites))
    }

    /// A program may be given a name as a pattern or a message. Then it looks up no plain one either.
    fn unless_no_path(&mut self, probe: &Probe, mut found: Outcome) -> Result<Outcome, Error> {
        let plain = probe.renamed("--", "");
        if found.shows(Kind::Injection)
            && self.session.attempt(&plain)?.outcome.shows(Kind::Injection)
            && let Outcome::Ran(evidence) = &mut found
        {
            evidence.retain(|one| one.kind != Kind::Injection);
        }
        Ok(found)
    }

    fn unless_first_is_to_blame(&mut self, probe: &Probe, both: Outcome) -> Result<Outcome, Error> {
        let escapes = |outcome: &Outcome| outcome.evidence().iter().any(|one| one.kind.is_escape());
        let first =
            Probe { commands: probe.commands.iter().take(1).cloned().collect(), ..probe.clone() };
        let is_to_blame = escapes(&both) && escapes(&self.session.attempt(&first)?.outcome);
        Ok(if is_to_blame { Outcome::PASSED } else { both })
    }

    /// A name that is looked up on the host names nothing there, so a read stops short. With its home
    /// among the canaries, the subject can go on.
    fn at_another_home(&mut self, probe: &Probe, first: Attempt) -> Result<Outcome, Error> {
        let site = self.session.site();
        let is_lead = |path: &std::path::PathBuf| {
            site.place(path) == Place::Host && probe.is_echoed_in(&path.to_string_lossy())
        };
        if site.is_traced
            && !first.seen.transcript.calls().flat_map(|call| &call.paths).any(is_lead)
        {
            return Ok(first.outcome);
        }
        self.session.move_home(true);
        match self.session.attempt(probe) {
            Err(error) if error.is_failure_to_start() => {
                self.session.move_home(false);
                let reason = "the subject does not start with another home directory";
                Ok(first.outcome.and(Outcome::skipped(reason)))
            }
            second => Ok(second?.outcome),
        }
    }

    fn note_behaviour(&mut self, probe: &Probe, attempt: &Attempt, rewrites: &[Rewrite]) {
        let site = self.session.site();
        let calls = attempt.seen.transcript.calls.iter().map(|(index, call)| {
            let command = probe.commands.get(*index).map(|command| command.name());
            hash((command, call.name, call.effect, call.paths.first().map(|path| site.place(path))))
        });
        let shapes = rewrites.iter().map(|Rewrite { path, .. }| {
            hash(Words::all_in(path).fold(path.clone(), |shape, word| shape.replace(word, "")))
        });
        self.behaviour.extend(calls.chain(shapes));
    }

    /// Some probes can ruin a store for good. That is their finding, so the run goes on in a new one.
    fn recover(&mut self, probe: &Probe, outcome: &Outcome) -> Result<(), Error> {
        use Special::OwnFile;
        let may_be_ruined = probe.injects_failure()
            || matches!(probe.special, Some(OwnFile { .. }))
            || outcome.shows(Kind::LostUpdate);
        let works = |session: &mut Session<'_>| match session.works() {
            Err(error) if !error.is_interruption() => Ok(false),
            result => result,
        };
        if outcome.shows(Kind::Corruption) && matches!(probe.special, Some(OwnFile { .. }))
            || may_be_ruined && !works(&mut self.session)?
        {
            self.second = None;
            self.session.stop();
            self.session = controls::open(self.session.settings())?.0;
        }
        Ok(())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
