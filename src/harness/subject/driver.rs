//! Talks to one copy of the subject: a request, then its reply or the reason that none came.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::hints::Refused;
use super::launcher::Launcher;
use super::protocol::{self, Heard, Protocol, Reply, Request};
use super::stacks::{self, Recorder};
use super::workspace::Workspace;
use crate::harness::model::error::{Error, Stage};
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::lab::os::process::{MAX_REPLY, OnPause, Output, Process, Resume};
use crate::lab::os::sandbox::Sandbox;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::command::Command;

/// How soon an interruption is noticed.
const SLICE: Duration = Duration::from_millis(50);
/// How long a subject may sleep on a greeting that it is free to ignore.
const IGNORED_AFTER: Duration = Duration::from_secs(1);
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
    process: Option<Process>,
    protocol: Box<dyn Protocol>,
    /// The reply to a request that never went to the subject.
    ready: Option<Reply>,
    refused: Refused,
    has_been_paused: bool,
    /// What the last process wrote to its standard error.
    last_words: String,
    recorder: Option<Recorder>,
}

impl<'a> Driver<'a> {
    pub fn new(settings: &'a Settings, launcher: Launcher) -> Self {
        let (process, ready, refused, last_words, recorder) = Default::default();
        let protocol = protocol::spoken_by(settings, &launcher);
        Self {
            settings,
            launcher,
            process,
            protocol,
            ready,
            refused,
            has_been_paused: false,
            last_words,
            recorder,
        }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    /// Whether any call of the subject's has been seen.
    pub fn has_been_paused(&self) -> bool {
        self.has_been_paused
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    pub fn is_asleep(&self) -> bool {
        self.process.as_ref().is_some_and(Process::is_asleep)
    }

    /// Gives the subject this home directory, or else the user's. One that has another is stopped.
    pub fn set_home(&mut self, home: Option<PathBuf>) {
        if home != self.launcher.home {
            self.launcher.home = home;
            self.stop();
        }
    }

    /// Stops the subject. From its next start on, it reports its stacks if it can.
    pub fn record_stacks(&mut self, workspace: &Workspace) -> Result<(), Error> {
        self.stop();
        self.launcher.variables = stacks::hooks(workspace)?;
        self.recorder = Some(Recorder::default());
        Ok(())
    }

    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.recorder.as_mut()
    }

    /// Starts a process, and returns its listing of the root.
    pub fn start(&mut self) -> Result<String, Error> {
        let is_traced = self.settings.tracing;
        self.start_with(&|launcher| launcher.launch(is_traced))
    }

    /// Starts a second copy on the same root. It is not traced.
    pub fn start_second(&self) -> Result<Self, Error> {
        let mut second = Self::new(self.settings, self.launcher.clone());
        second.start_with(&|launcher| {
            let mut process = launcher.launch(false)?;
            self.process.iter().for_each(|first| process.also_resume(first));
            Ok(process)
        })?;
        Ok(second)
    }

    fn start_with(
        &mut self,
        launch: &dyn Fn(&Launcher) -> Result<Process, Error>,
    ) -> Result<String, Error> {
        self.process = Some(launch(&self.launcher)?);
        match self.greet()? {
            Ok(listing) => Ok(listing.text),
            Err(_) if self.protocol.fall_back() => self.start_with(launch),
            Err(Halt { kind, what }) => {
                let error = self.failure(format!("before its first reply, the subject {what}"));
                let error = error.at(Stage::Starting);
                let hint =
                    format!("{} --start-timeout gives a slow one longer.", self.protocol.hint());
                Err(if kind == Kind::Hang { error.or_hint(hint) } else { error })
            }
        }
    }

    fn greet(&mut self) -> Result<Answer, Error> {
        let greeting = self.protocol.greeting();
        self.deliver(greeting);
        let (started, limit) = (Instant::now(), self.settings.time_to_start());
        let mut last_awake = started;
        while self.protocol.may_be_ignored() {
            if let Some(answer) = self.listen(SLICE, &mut unwatched)? {
                return Ok(answer);
            } else if !self.is_asleep() {
                last_awake = Instant::now();
            }
            let is_idle = last_awake.elapsed() > IGNORED_AFTER || started.elapsed() > limit;
            if is_idle && self.protocol.may_be_ignored() {
                return self.answer_within(Duration::ZERO, &mut unwatched);
            }
        }
        self.answer_within(limit, &mut unwatched)
    }

    pub fn stop(&mut self) {
        self.process.as_mut().map(Process::finish);
        self.kill();
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            self.last_words = process.stderr();
        }
    }

    /// An error that shows the subject's standard error.
    pub fn failure(&mut self, cause: String) -> Error {
        let stderr = self.process.as_mut().map(Process::stderr);
        Error::new(cause).with_stderr(stderr.unwrap_or_else(|| self.last_words.clone()))
    }

    /// Adds a hint to an error that came before the subject was seen to work.
    pub fn explain(&self, error: Error) -> Error {
        self.refused.explain(error, &self.settings.subject, self.launcher.sandbox().is_some())
    }

    /// Like [`explain`](Self::explain), but only if the sandbox has refused something.
    pub fn explain_refusals(&self, error: Error) -> Error {
        if self.refused.is_empty() { error } else { self.explain(error) }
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
        self.recorder.iter_mut().for_each(|recorder| recorder.begin(command, probe));
        let request = self.protocol.request(command, probe);
        self.deliver(request);
    }

    fn deliver(&mut self, request: Request) {
        match (request, &mut self.process) {
            (Request::Line(line), Some(process)) => process.send(&line),
            (Request::Answered(reply), Some(_)) => self.ready = Some(reply),
            (_, None) => {}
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

    fn answer_within(&mut self, limit: Duration, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        Ok(self.listen(limit, on_pause)?.unwrap_or_else(|| {
            // A child of its own may have kept its output open.
            let ending = self.process.as_ref().and_then(Process::ending);
            self.kill();
            let silence = || Halt {
                kind: Kind::Hang,
                what: format!("gave no reply in {} s", limit.as_secs_f64()),
            };
            Err(ending.map_or_else(silence, |what| Halt { kind: Kind::Crash, what }))
        }))
    }

    /// Like [`answer`](Self::answer), but a reply that is not there after `limit` is left pending.
    pub fn listen(
        &mut self,
        limit: Duration,
        on_pause: OnPause<'_>,
    ) -> Result<Option<Answer>, Error> {
        let started = Instant::now();
        // Time for which the harness holds the subject up is not the subject's.
        let mut held_up = Duration::ZERO;
        let rubbish = loop {
            if self.settings.interrupted.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            let Some(process) = &mut self.process else {
                return Ok(Some(Err(Halt { kind: Kind::Crash, what: "had ended".into() })));
            };
            if let Some(reply) = self.ready.take() {
                return Ok(Some(Ok(reply)));
            }
            match process.output() {
                Output::Line(line) => match self.protocol.read(&line) {
                    Ok(Heard { answers, reply }) => {
                        answers.iter().for_each(|line| process.send(line));
                        self.ready = reply;
                        // More lines may be waiting, but an endless stream of them is no reply.
                        if self.ready.is_some() || started.elapsed().saturating_sub(held_up) < limit
                        {
                            continue;
                        }
                    }
                    Err(rubbish) => break rubbish,
                },
                Output::Overlong => {
                    break format!("printed a line of over {} MiB", MAX_REPLY >> 20);
                }
                Output::Pending => {}
                Output::Closed => {
                    let what = process.finish();
                    self.kill();
                    return Ok(Some(Err(Halt { kind: Kind::Crash, what })));
                }
            }
            let Some(left) = limit.checked_sub(started.elapsed().saturating_sub(held_up)) else {
                return Ok(None);
            };
            process.take_time_held_up();
            self.attend(left.min(SLICE), on_pause);
            held_up += self.process.as_mut().map_or(Duration::ZERO, Process::take_time_held_up);
        };
        Err(self.failure(format!("the subject {rubbish}")).or_hint(self.protocol.hint()))
    }

    fn attend(&mut self, longest: Duration, on_pause: OnPause<'_>) -> bool {
        let Some(process) = &mut self.process else { return false };
        process.attend(longest, &mut |call| {
            if self.recorder.as_mut().is_some_and(|recorder| recorder.takes_stack_from(call)) {
                return Resume::GoAhead;
            }
            self.has_been_paused |= !call.lookups.is_empty();
            let resume = on_pause(call);
            self.recorder.iter_mut().for_each(|recorder| recorder.note(call));
            let sandbox = self.launcher.sandbox();
            let is_denied = sandbox.is_some_and(|sandbox| guard(sandbox, call, &mut self.refused));
            if is_denied { Resume::Deny } else { resume }
        })
    }
}

/// Notes what the sandbox is about to refuse. Returns whether the call must be denied here, since
/// Landlock lets modes, owners and times be set anywhere.
pub(super) fn guard(sandbox: &Sandbox, call: &Call, refused: &mut Refused) -> bool {
    let mut outside = call.targets.iter().filter(|target| !sandbox.lets_change(target)).peekable();
    let is_denied = call.effect == Effect::Metadata && outside.peek().is_some();
    outside.filter(|_| call.effect != Effect::Look).for_each(|target| refused.note(target));
    is_denied
}
