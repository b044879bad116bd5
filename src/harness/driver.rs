//! Talks to one copy of the subject: a request, then its reply or the reason that none came.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde_json::json;

use super::error::Error;
use super::kind::Kind;
use super::launcher::Launcher;
use super::process::{MAX_REPLY, OnPause, Output, Process};
use super::reply;
use super::settings::Settings;
use crate::lab::command::Command;

/// Added to the time-out of a process's first reply.
const START_UP: Duration = Duration::from_secs(10);
/// How soon an interruption is noticed.
const SLICE: Duration = Duration::from_millis(50);

const WIRE_HINT: &str = "a subject answers each line of its input with one tool_result line, and \
                         flushes it. Anything else belongs on standard error. --timeout gives a \
                         slow one longer.";

/// Why no reply came. The process is gone afterwards.
#[derive(Clone, Debug)]
pub(crate) struct Halt {
    /// A hang or a crash.
    pub kind: Kind,
    /// Completes "the subject …".
    pub what: String,
}

pub(crate) type Answer = Result<String, Halt>;

#[derive(Debug)]
pub(crate) struct Driver<'a> {
    settings: &'a Settings,
    launcher: Launcher,
    process: Option<Process>,
    wants_tracing: bool,
    requests: u64,
    /// What the last process wrote to its standard error.
    last_words: String,
}

impl<'a> Driver<'a> {
    pub fn new(settings: &'a Settings, launcher: Launcher) -> Self {
        let last_words = String::new();
        Self { settings, launcher, process: None, wants_tracing: false, requests: 0, last_words }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    pub fn is_running(&self) -> bool {
        self.process.is_some()
    }

    /// From the next start on, the subject is traced or not. A running one that differs is stopped.
    pub fn set_tracing(&mut self, wanted: bool) {
        if wanted != self.wants_tracing {
            self.wants_tracing = wanted;
            self.stop();
        }
    }

    /// Starts a process, and returns its listing of the root.
    pub fn start(&mut self) -> Result<String, Error> {
        self.process = Some(self.launcher.launch(self.wants_tracing)?);
        self.greet()
    }

    /// Starts a second copy on the same root.
    pub fn start_twin(&self) -> Result<Self, Error> {
        let mut process = self.launcher.launch(false)?;
        if let Some(first) = &self.process {
            process.escort(first);
        }
        let mut twin =
            Self { process: Some(process), ..Self::new(self.settings, self.launcher.clone()) };
        twin.greet().map(|_| twin)
    }

    fn greet(&mut self) -> Result<String, Error> {
        self.send(&Command::view("/memories"));
        self.answer_within(self.settings.timeout.saturating_add(START_UP), &mut |_| {})?.map_err(
            |halt| {
                let error =
                    self.failure(format!("before its first reply, the subject {}", halt.what));
                error.or_hint((halt.kind == Kind::Hang).then_some(WIRE_HINT))
            },
        )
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

    pub fn ask(&mut self, command: &Command) -> Result<Answer, Error> {
        self.send(command);
        self.answer(&mut |_| {})
    }

    pub fn send(&mut self, command: &Command) {
        self.requests += 1;
        let request =
            json!({"type": "tool_use", "id": self.id(), "name": "memory", "input": command});
        if let Some(process) = &mut self.process {
            process.send(&request.to_string());
        }
    }

    fn id(&self) -> String {
        format!("t{}", self.requests)
    }

    /// Waits for the reply to the last request.
    pub fn answer(&mut self, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        self.answer_within(self.settings.timeout, on_pause)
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

    /// Like [`answer`](Self::answer), but a reply that is not there after `patience` is left pending.
    pub fn listen(
        &mut self,
        patience: Duration,
        on_pause: OnPause<'_>,
    ) -> Result<Option<Answer>, Error> {
        let (started, id) = (Instant::now(), self.id());
        // Time for which the harness holds the subject up is not the subject's.
        let mut held_up = Duration::ZERO;
        let rubbish = loop {
            if self.settings.interrupted.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            let Some(process) = &mut self.process else {
                return Ok(Some(Err(Halt { kind: Kind::Crash, what: "had ended".into() })));
            };
            match process.output() {
                Output::Line(line) => match reply::read(&line, &id) {
                    Ok(text) => return Ok(Some(Ok(text))),
                    Err(rubbish) => break rubbish,
                },
                Output::Overlong => {
                    break format!("printed a line of over {} MiB", MAX_REPLY >> 20);
                }
                Output::Closed => {
                    let what = process.finish();
                    self.kill();
                    return Ok(Some(Err(Halt { kind: Kind::Crash, what })));
                }
                Output::Pending => {}
            }
            let Some(left) = patience.checked_sub(started.elapsed().saturating_sub(held_up)) else {
                return Ok(None);
            };
            process.attend(left.min(SLICE), &mut |paused| {
                let paused_at = Instant::now();
                on_pause(paused);
                held_up += paused_at.elapsed();
            });
        };
        Err(self.failure(format!("the subject {rubbish}")).or_hint(Some(WIRE_HINT)))
    }
}
