//! Starts a copy of the subject, greets it, and sends it the requests of `--before`.

use std::time::{Duration, Instant};

use super::{Answer, Driver, SLICE, unwatched};
use crate::harness::model::error::{Error, Stage};
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::printable::excerpt;
use crate::harness::subjects::sequence::Sequence;
use crate::harness::subjects::{Reply, before};
use crate::lab::os::process::{OnPause, Process};

/// How long a subject may sleep on a greeting that it is free to ignore.
const IGNORED_AFTER: Duration = Duration::from_secs(1);

impl Driver<'_> {
    /// Starts the subject, and returns its reply to the greeting.
    pub fn start(&mut self) -> Result<String, Error> {
        self.start_watched(&mut unwatched)
    }

    pub fn start_watched(&mut self, on_pause: OnPause<'_>) -> Result<String, Error> {
        let started = Instant::now();
        let greeted = self.start_beside(None, on_pause);
        self.start_time = started.elapsed();
        tracing::trace!(took = ?self.start_time, "started the subject");
        greeted
    }

    /// How long the last start took.
    pub fn start_time(&self) -> Duration {
        self.start_time
    }

    /// Starts a second copy on the same root. It is not traced.
    pub fn start_second(&mut self) -> Result<Self, Error> {
        let mut second = Self::new(self.settings, self.launcher.clone());
        second.launcher.pauses = None;
        second.start_beside(self.transport.process().as_deref(), &mut unwatched)?;
        Ok(second)
    }

    /// Starts a subject that is stopped, and leaves its reply to the greeting pending.
    pub fn begin_to_start(&mut self) -> Result<(), Error> {
        self.transport.start(&self.launcher)?;
        self.transport.send(&self.protocol.greeting());
        Ok(())
    }

    /// See [`Process::also_resume`].
    pub fn also_resume(&mut self, first: &mut Self) {
        if let (Some(process), Some(first)) = (self.transport.process(), first.transport.process())
        {
            process.also_resume(first);
        }
    }

    fn start_beside(
        &mut self,
        first: Option<&Process>,
        on_pause: OnPause<'_>,
    ) -> Result<String, Error> {
        self.sequence = Sequence::default();
        self.transport.start(&self.launcher)?;
        if let (Some(process), Some(first)) = (self.transport.process(), first) {
            process.also_resume(first);
        }
        match self.greet(on_pause)? {
            Ok(reply) => self.send_before(on_pause).map(|()| reply.text),
            Err(_) if self.protocol.fall_back() => self.start_beside(first, on_pause),
            Err(Halt { kind, what }) => {
                let error = self.failure(format!("before its first reply, the subject {what}"));
                let error = error.at(Stage::Starting);
                let hint =
                    format!("{} --start-timeout gives a slow one longer.", self.protocol.hint());
                // A server that has ended may have gone into the background.
                Err(
                    if kind == Kind::Hang
                        || self.settings.interface.listens() && what.ends_with("code 0")
                    {
                        error.or_hint(hint)
                    } else {
                        error
                    },
                )
            }
        }
    }

    fn send_before(&mut self, on_pause: OnPause<'_>) -> Result<(), Error> {
        for written in &self.settings.before {
            let (command, probe) = before::request(written, self.settings, &*self.protocol)?;
            self.send(&command, probe.as_ref());
            let what = match self.answer_within(self.settings.time_to_start(), on_pause)? {
                Ok(Reply { text, is_error: false }) => {
                    self.sequence.lasting.note(&text);
                    self.protocol.note_replies(&self.sequence.lasting);
                    continue;
                }
                Ok(refusal) => format!("said \"{}\"", excerpt(refusal.text.trim(), 200)),
                Err(halt) => halt.what,
            };
            // The request itself may hold a password.
            let name = probe
                .and_then(|probe| probe.binding)
                .map_or(command.name().into(), |binding| binding.slot.name);
            return Err(self
                .failure(format!("--before {name} failed: the subject {what}"))
                .at(Stage::Starting));
        }
        Ok(())
    }

    fn greet(&mut self, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        self.transport.send(&self.protocol.greeting());
        match self.unless_ignored(on_pause)? {
            Some(answer) => Ok(answer),
            None if self.protocol.may_be_ignored() => self.answer_within(Duration::ZERO, on_pause),
            None => self.answer_within(self.settings.time_to_start(), on_pause),
        }
    }

    /// Waits for as long as the subject is free to ignore the last request, and does not sleep on it.
    pub(super) fn unless_ignored(
        &mut self,
        on_pause: OnPause<'_>,
    ) -> Result<Option<Answer>, Error> {
        let limit = self.settings.time_to_start();
        let (mut waited, mut slept) = (Duration::ZERO, Duration::ZERO);
        while self.protocol.may_be_ignored() && slept <= IGNORED_AFTER && waited <= limit {
            if let Some(answer) = self.listen(SLICE, on_pause)? {
                return Ok(Some(answer));
            }
            waited += SLICE;
            slept = if self.is_asleep() { slept + SLICE } else { Duration::ZERO };
        }
        Ok(None)
    }
}
