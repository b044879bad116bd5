//! Talks to one copy of the subject: a request, then its reply or the reason that none came.

mod progress;
mod starting;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::progress::{Progress, SLOWDOWN};
use super::sequence::{Next, Sequence};
use super::{Heard, Protocol, Reply, before, carried, connect, on_disk};
use crate::harness::model::entry::{Catalogue, Entry, Listings};
use crate::harness::model::error::Error;
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::model::slot::marks::FILE;
use crate::harness::transport::Transport;
use crate::harness::transport::hints::Refused;
use crate::harness::transport::launcher::Launcher;
use crate::harness::transport::stacks::{self, Recorder};
use crate::harness::transport::workspace::Workspace;
use crate::lab::os::census;
use crate::lab::os::process::{MAX_REPLY, OnPause, Output, Process, Resume};
use crate::lab::os::sandbox::Sandbox;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::archive::Member;
use crate::lab::payload::command::Command;

/// How soon an interruption is noticed.
const SLICE: Duration = Duration::from_millis(50);
/// How many calls that follow a reply at once are counted with its command.
const MAX_LATE_CALLS: usize = 64;

pub(crate) type Answer = Result<Reply, Halt>;

/// For when a subject's calls are of no interest.
pub(crate) fn unwatched(_: &Call) -> Resume {
    Resume::GoAhead
}

pub(crate) struct Driver<'a> {
    settings: &'a Settings,
    launcher: Launcher,
    protocol: Box<dyn Protocol>,
    transport: Box<dyn Transport>,
    /// The reply to a request that never went to the subject.
    ready: Option<Result<Reply, Error>>,
    sequence: Sequence,
    refused: Refused,
    has_been_paused: bool,
    progress: Progress,
    start_time: Duration,
    /// What the last process wrote to its standard error.
    last_words: String,
    recorder: Option<Recorder>,
}

impl<'a> Driver<'a> {
    pub fn new(settings: &'a Settings, launcher: Launcher) -> Self {
        let (ready, sequence, refused, has_been_paused, last_words, recorder) = Default::default();
        let (protocol, transport) = connect(settings, &launcher);
        Self {
            settings,
            launcher,
            protocol,
            transport,
            ready,
            sequence,
            refused,
            has_been_paused,
            progress: Progress::default(),
            start_time: Duration::ZERO,
            last_words,
            recorder,
        }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    pub fn catalogue(&mut self) -> Result<Catalogue, Error> {
        match (self.survey()?, &self.settings.interface) {
            (None, _) => self.protocol.catalogue(),
            (Some(Halt { what, .. }), Interface::Http(_)) => {
                let cause = format!(
                    "asked for its start page and its OpenAPI description, the subject {what}"
                );
                Err(self.failure(cause).or_hint("with --request, it is not asked for those."))
            }
            (Some(Halt { what, .. }), _) => {
                Err(self.failure(format!("asked what it offers, the subject {what}")))
            }
        }
    }

    /// Asks all that the catalogue needs to be up to date, unless the subject halts.
    pub fn survey(&mut self) -> Result<Option<Halt>, Error> {
        while let Some(question) = self.protocol.survey() {
            self.transport.send(&question);
            let answer = match self.unless_ignored(&mut unwatched)? {
                None if self.protocol.may_be_ignored() => continue,
                // A service may build its description when it is first asked for.
                None => self.answer_within(3 * self.settings.timeout, &mut unwatched)?,
                Some(answer) => answer,
            };
            if let Err(halt) = answer {
                return Ok(Some(halt));
            }
        }
        Ok(None)
    }

    pub fn has_announced_entries(&self) -> bool {
        self.protocol.has_announced_entries()
    }

    pub fn listed_entries(&self, listings: &Listings<'_>, known: &[Entry]) -> Vec<Entry> {
        self.protocol.listed_entries(listings, known)
    }

    /// Whether any call of the subject's has been seen.
    pub fn has_been_paused(&self) -> bool {
        self.has_been_paused
    }

    pub fn is_adapted(&self) -> bool {
        self.settings.subject.is_adapted()
    }

    pub fn is_running(&self) -> bool {
        self.transport.is_started()
    }

    pub fn is_asleep(&mut self) -> bool {
        self.transport.process().is_some_and(|process| process.is_asleep())
    }

    pub fn open_files(&mut self) -> usize {
        self.transport.process().map_or(0, |process| census::open_files(process.id()))
    }

    /// Gives the subject this home directory, or else its private one. One that has another is stopped.
    pub fn set_home(&mut self, home: Option<PathBuf>) {
        if home != self.launcher.home {
            self.launcher.home = home;
            self.stop();
        }
    }

    /// Gives the subject its root as this text, or else by the real path. Returns whether it had another,
    /// and so has been stopped.
    pub fn set_spelled_root(&mut self, root: Option<String>) -> bool {
        let is_new = root != self.launcher.spelled_root;
        if is_new {
            self.launcher.spelled_root = root;
            self.stop();
        }
        is_new
    }

    /// Says whether writes and locks go unseen. A subject for which that was otherwise is stopped.
    pub fn hide_writes(&mut self, hides: bool) {
        if hides != self.launcher.hides_writes {
            self.launcher.hides_writes = hides;
            self.stop();
        }
    }

    /// Stops the subject. From its next start on, it reports its stacks if it can.
    pub fn record_stacks(&mut self, workspace: &Workspace) -> Result<(), Error> {
        self.stop();
        self.launcher.hides_writes = false;
        for (variable, item, separator) in stacks::hooks(workspace)? {
            self.launcher.put_first(variable, &item, separator);
        }
        self.recorder = Some(Recorder::default());
        Ok(())
    }

    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_mut()
    }

    /// The commands that `--before` stands for, each with the probe that carries it.
    pub fn before(&self) -> Result<Vec<(Command, Option<Probe>)>, Error> {
        let request = |written: &String| before::request(written, self.settings, &*self.protocol);
        self.settings.before.iter().map(request).collect()
    }

    /// What `--before` sent and got, for the arguments of the same names.
    pub fn constants(&self) -> BTreeMap<String, String> {
        before::constants(self.settings, &*self.protocol, &self.sequence.lasting)
    }

    /// Asks the subject to end, and kills it if it does not.
    pub fn stop(&mut self) {
        self.transport.wind_down();
        self.transport.process().map(Process::finish);
        self.kill();
    }

    pub fn kill(&mut self) {
        if let Some(process) = self.transport.process() {
            self.last_words = process.stderr();
        }
        self.transport.stop();
    }

    /// An error that shows the subject's standard error.
    pub fn failure(&mut self, cause: String) -> Error {
        let stderr = self.transport.process().map(Process::stderr);
        Error::new(cause)
            .with_stderr(self.protocol.screen(stderr.unwrap_or_else(|| self.last_words.clone())))
    }

    /// Adds a hint to an error that came before the subject was seen to work.
    pub fn explain(&self, error: Error) -> Error {
        self.refused.explain(error, &self.settings.subject, self.launcher.sandbox().is_some())
    }

    /// Like [`explain`](Self::explain), but blames the sandbox only if it has refused something.
    pub fn explain_refusals(&self, error: Error) -> Error {
        self.refused.explain(error, &self.settings.subject, !self.refused.is_empty())
    }

    /// The text of the reply to `command`.
    pub fn ask(&mut self, command: &Command) -> Result<Result<String, Halt>, Error> {
        self.ask_in(command, None)
    }

    /// Like [`ask`](Self::ask), for a command that goes the way that `probe`'s do.
    pub fn ask_in(
        &mut self,
        command: &Command,
        probe: Option<&Probe>,
    ) -> Result<Result<String, Halt>, Error> {
        self.send(command, probe);
        Ok(self.answer(&mut unwatched)?.map(|reply| reply.text))
    }

    pub fn send(&mut self, command: &Command, probe: Option<&Probe>) {
        self.send_with(command, None, probe);
    }

    pub fn send_archive(&mut self, members: &[Member], probe: Option<&Probe>) {
        self.send_with(&carried::beside_archive(), Some(members), probe);
    }

    fn send_with(&mut self, command: &Command, members: Option<&[Member]>, probe: Option<&Probe>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.begin(command, probe);
        }
        let slot = probe.and_then(|probe| probe.binding.as_ref()).map(|binding| &binding.slot);
        match slot.map(|slot| carried::put(slot, command, members, &self.launcher)) {
            Some(Err(error)) => {
                self.ready = Some(Err(Error::new(format!("cannot write {FILE}: {error}"))));
                return;
            }
            // No attacker could make this file either, such as a zip with too long a name.
            Some(Ok(Err(cause))) => {
                let text = format!("(no such file can be made: {cause})");
                self.ready = Some(Ok(Reply { text, is_error: true }));
                return;
            }
            Some(Ok(Ok(()))) | None => {}
        }
        let probe = self.sequence.begin(command, probe);
        self.deliver(command, probe.as_deref());
    }

    fn deliver(&mut self, command: &Command, probe: Option<&Probe>) {
        match self.protocol.request(command, probe) {
            Some(request) => self.transport.send(&request),
            None if self.is_running() => {
                let text = on_disk::carry_out(command, self.launcher.arena(), self.launcher.root());
                self.ready = Some(Ok(Reply { text: text.unwrap_or_default(), is_error: false }));
            }
            None => {}
        }
    }

    /// Waits for the reply to the last request.
    pub fn answer(&mut self, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        self.answer_within(self.settings.timeout, on_pause)
    }

    /// Lets the subject make the calls that it is waiting on already, though it has replied.
    pub fn drain(&mut self, on_pause: OnPause<'_>) {
        for _ in 0..MAX_LATE_CALLS {
            if !self.attend(Duration::ZERO, on_pause) {
                break;
            }
        }
    }

    /// Lets the subject work on for `time`, though it has replied.
    pub fn watch_for(&mut self, time: Duration, on_pause: OnPause<'_>) {
        let start = Instant::now();
        while let Some(rest) = time.checked_sub(start.elapsed()).filter(|_| self.is_running()) {
            self.attend(rest, on_pause);
        }
    }

    fn answer_within(&mut self, limit: Duration, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        self.progress = Progress::default();
        let mut answer = self.listen(limit, on_pause)?;
        for _ in 1..SLOWDOWN {
            if answer.is_none() && self.progress.has_advanced_within(limit / 2) {
                answer = self.listen(limit, on_pause)?;
            }
        }
        Ok(answer.unwrap_or_else(|| {
            // A child of its own may have kept its output open.
            let ending = self.transport.process().and_then(|process| process.ending());
            self.kill();
            let silence = format!("gave no reply in {} s", limit.as_secs_f64());
            Err(ending.map_or(Halt { kind: Kind::Hang, what: silence }, |what| Halt {
                kind: Kind::Crash,
                what,
            }))
        }))
    }

    /// Like [`answer`](Self::answer), but a reply that is not there after `limit` is left pending.
    pub fn listen(
        &mut self,
        limit: Duration,
        on_pause: OnPause<'_>,
    ) -> Result<Option<Answer>, Error> {
        self.transport.process().map(Process::take_time_held);
        let (mut waited, mut last_look) = (Duration::ZERO, Instant::now());
        let rubbish = loop {
            self.settings.may_go_on()?;
            if !self.is_running() {
                return Ok(Some(Err(Halt { kind: Kind::Crash, what: "had ended".into() })));
            }
            if let Some(reply) = self.ready.take() {
                return Ok(Some(Ok(reply?)));
            }
            // No round takes longer than a slice unless the run was suspended, or starved.
            waited += last_look.elapsed().min(2 * SLICE);
            last_look = Instant::now();
            match self.transport.receive() {
                Output::Message(message) => match self.protocol.read(&message) {
                    Ok(Heard { answers, reply }) => {
                        answers.iter().for_each(|answer| self.transport.send(answer));
                        match reply.map(|reply| self.sequence.take(reply)) {
                            Some(Next::Call(command, probe)) => {
                                self.deliver(&command, Some(&probe))
                            }
                            Some(Next::Done(reply)) => self.ready = Some(Ok(reply)),
                            None => {}
                        }
                        // More may be waiting, but an endless stream of messages is no reply.
                        if self.ready.is_some() || waited < limit {
                            continue;
                        }
                    }
                    Err(rubbish) => break rubbish,
                },
                Output::Overlong => {
                    break format!("printed a line of over {} MiB", MAX_REPLY >> 20);
                }
                Output::Unfit(what) => break what,
                Output::Pending => {}
                Output::Closed => {
                    let what = self.transport.process().map_or("had ended".into(), Process::finish);
                    self.kill();
                    return Ok(Some(Err(Halt { kind: Kind::Crash, what })));
                }
            }
            let Some(left) = limit.checked_sub(waited) else { return Ok(None) };
            self.attend(left.min(SLICE), on_pause);
            // Time for which the harness holds the subject up is not the subject's. A twentieth of it
            // still counts, so that an endless loop of dear calls ends.
            let held = self.transport.process().map(Process::take_time_held).unwrap_or_default();
            last_look += held - held / 20;
        };
        Err(self.failure(format!("the subject {rubbish}")).or_hint(self.protocol.hint()))
    }

    fn attend(&mut self, longest: Duration, on_pause: OnPause<'_>) -> bool {
        self.transport.attend(longest, &mut |call| {
            if self.recorder.as_mut().is_some_and(|recorder| recorder.takes_stack_from(call)) {
                return Resume::GoAhead;
            }
            self.has_been_paused |= !call.lookups.is_empty();
            self.progress.note(call, self.launcher.arena());
            let resume = on_pause(call);
            if let Some(recorder) = &mut self.recorder {
                recorder.note(call);
            }
            match self.launcher.sandbox() {
                Some(sandbox) if must_deny(sandbox, call, &mut self.refused) => Resume::Deny,
                _ => resume,
            }
        })
    }
}

/// Notes what the sandbox is about to refuse. Landlock lets modes, owners and times be set anywhere,
/// so those calls are denied here.
fn must_deny(sandbox: &Sandbox, call: &Call, refused: &mut Refused) -> bool {
    let outside: Vec<_> =
        call.targets.iter().filter(|target| !sandbox.lets_change(target)).collect();
    if call.effect != Effect::Look {
        outside.iter().for_each(|target| refused.note(target));
    }
    call.effect == Effect::Metadata && !outside.is_empty()
}
