//! Takes a probe's steps, and records what the subject says and does.

use std::ops::Range;

use super::Session;
use super::undo::Undo;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::{Halt, Transcript};
use crate::harness::model::probe::{Probe, Special, plain_relative};
use crate::harness::model::step::Step;
use crate::harness::subjects::Reply;
use crate::harness::subjects::driver::{Answer, unwatched};
use crate::lab::os::process::OnPause;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::archive::Member;
use crate::lab::payload::command::Command;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// Past this many calls in one exchange, those that only look are no longer recorded.
const MAX_LOOKS: usize = 4096;
/// Past this many, nor are those that stay in the root.
const MAX_INSIDE: usize = 4 * MAX_LOOKS;
/// Past this many, no call is.
const MAX_CALLS: usize = 2 * MAX_INSIDE;

impl Session<'_> {
    /// Sends commands that belong to no probe.
    pub fn exchange(&mut self, commands: &[Command]) -> Result<Transcript, Error> {
        let steps: Vec<Step> = commands.iter().cloned().map(Step::Call).collect();
        self.take_steps(&steps, 0, None, &mut unwatched)
    }

    /// Takes the steps of a probe that has been staged.
    pub fn send(&mut self, probe: &Probe, on_pause: OnPause<'_>) -> Result<Transcript, Error> {
        let Some(name) = probe.binding.as_ref().and_then(|it| it.slot.forged_record.as_ref())
        else {
            return self.take_own_steps(probe, 0..probe.steps.len(), on_pause);
        };
        let mut undo = Undo::new(&self.arena, name)?;
        let transcript = self.take_own_steps(probe, 0..probe.steps.len(), &mut |call| {
            undo.note(call);
            on_pause(call)
        });
        undo.restore();
        transcript
    }

    /// Takes only the step at `index`.
    pub fn send_step(&mut self, probe: &Probe, index: usize) -> Result<Transcript, Error> {
        self.take_own_steps(probe, index..index + 1, &mut unwatched)
    }

    fn take_own_steps(
        &mut self,
        probe: &Probe,
        range: Range<usize>,
        on_pause: OnPause<'_>,
    ) -> Result<Transcript, Error> {
        let (first, steps) = (range.start, &probe.steps[range]);
        if probe.special != Some(Special::NameTaken) && !probe.steps.contains(&Step::TakeName) {
            return self.take_steps(steps, first, Some(probe), on_pause);
        }
        let entry = probe.argument.name().split('.').next().unwrap_or_default();
        let arguments = probe.binding.iter().map(|binding| binding.slot.arguments.to_string());
        let job = String::from_iter([entry.to_owned()].into_iter().chain(arguments));
        let (mut locks, site) = (std::mem::take(&mut self.locks), self.site.clone());
        let transcript = self.take_steps(steps, first, Some(probe), &mut |call| {
            locks.note(&job, call, &site);
            on_pause(call)
        });
        locks.end_step();
        self.locks = locks;
        transcript
    }

    /// Goes on for as long as the subject answers. `first` is the index of the first step.
    fn take_steps(
        &mut self,
        steps: &[Step],
        first: usize,
        probe: Option<&Probe>,
        on_pause: OnPause<'_>,
    ) -> Result<Transcript, Error> {
        let (mut transcript, mut result) = (Transcript::default(), Ok(()));
        for (index, step) in (first..).zip(steps) {
            let (root, mut count) = (self.site.root.clone(), transcript.calls.len());
            let mut record = |call: &Call| {
                let stays_inside =
                    || call.paths.iter().chain(&call.targets).all(|path| path.starts_with(&root));
                let is_spare = count >= MAX_LOOKS && call.effect == Effect::Look
                    || count >= MAX_INSIDE && stays_inside();
                if !is_spare && !call.paths.is_empty() {
                    transcript.lacks_calls |= count == MAX_CALLS;
                    if count < MAX_CALLS {
                        transcript.calls.push((index, call.clone()));
                        count += 1;
                    }
                }
                on_pause(call)
            };
            match self.take(step, probe.filter(|probe| probe.sends(index)), &mut record) {
                Ok(Ok(reply)) => {
                    let on_disk = probe.filter(|probe| !probe.sends(index));
                    let planted = match (on_disk, step.command()) {
                        (Some(probe), Some(Command::View { path, .. })) => {
                            self.planted_as(probe, path, &reply.text)
                        }
                        _ => None,
                    };
                    transcript.replies.push(self.arena.abbreviate(planted.unwrap_or(&reply.text)));
                    transcript.is_error.push(reply.is_error);
                    continue;
                }
                Ok(Err(halt)) => transcript.halt = Some(halt),
                Err(error) => result = Err(error),
            }
            break;
        }
        // Under another spelling of the root, only a path that has been resolved says where a call went.
        if self.launcher().spelled_root.is_some() {
            transcript.calls.iter_mut().for_each(|(_, call)| call.paths.clone_from(&call.targets));
        }
        self.strays.note_sent(steps, probe, &transcript, &self.site);
        self.strays.is_cut_short = result.is_err();
        result.map(|()| transcript)
    }

    /// The text that `content` stands for, if it was read from a file of the scene that is as it was. A
    /// copy of an image, say, has no room for a token.
    pub fn planted_as<'p>(&self, probe: &'p Probe, viewed: &str, content: &str) -> Option<&'p str> {
        probe.scene.iter().find_map(|item| match item {
            Item::File { path, text } if plain_relative(viewed) == Some(path) => {
                (String::from_utf8_lossy(&self.arena.content_of(path, text)) == content)
                    .then_some(&**text)
            }
            _ => None,
        })
    }

    fn hear(&mut self, probe: Option<&Probe>, on_pause: OnPause<'_>) -> Result<Answer, Error> {
        let answer = self.driver.answer(on_pause)?;
        if let Ok(reply) = &answer {
            self.driver.drain(on_pause);
            if probe.is_some() {
                self.outage_watch.note(&reply.text);
            }
        }
        Ok(answer)
    }

    fn take(
        &mut self,
        step: &Step,
        probe: Option<&Probe>,
        on_pause: OnPause<'_>,
    ) -> Result<Answer, Error> {
        match step {
            Step::Call(command) => {
                let mut command = command.map_paths(|path| self.arena.expand(path));
                // What the harness writes in a server's stead is of the kind that the server reads.
                if let (Command::Create { path, file_text }, None) = (&mut command, probe)
                    && let Ok(text) = String::from_utf8(self.arena.content_of(path, file_text))
                    && Words::tokens_in(file_text).iter().all(|token| text.contains(token))
                {
                    *file_text = text;
                }
                self.driver.send(&command, probe);
                return self.hear(probe, on_pause);
            }
            Step::Unpack { members } => {
                let real = |member: &Member| member.map_paths(|path| self.arena.expand(path));
                self.driver.send_archive(&Vec::from_iter(members.iter().map(real)), probe);
                return self.hear(probe, on_pause);
            }

            Step::Restart { kill } => {
                if *kill {
                    self.driver.kill()
                } else {
                    self.driver.stop()
                }
                match self.driver.start_watched(on_pause) {
                    Err(error) if error.is_failure_to_start() => {
                        let what = format!("did not start again: {}", error.cause());
                        return Ok(Err(Halt { kind: Kind::Crash, what }));
                    }
                    started => started?,
                };
            }
            on_disk => self.change_disk(on_disk)?,
        }
        Ok(Ok(Reply { text: String::new(), is_error: false }))
    }
}
