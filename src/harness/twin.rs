//! Two copies of the subject edit one file, and both edits must survive.
//!
//! Wording is not judged, so an edit counts as acknowledged only if a view showed it, or if its
//! reply is the one that it gets when it runs alone and works.

use std::time::{Duration, Instant};

use super::driver::{Answer, Driver, Halt};
use super::error::Error;
use super::kind::Kind;
use super::probe::{Evidence, Outcome, Probe, memory_path};
use super::session::{NOT_STAGED, Session};
use crate::lab::command::{Command, memory_text};

/// How long one copy gets while the other is paused. If it needs longer, it is waiting for a lock.
const PATIENCE: Duration = Duration::from_millis(40);
const MAX_WINDOWS: usize = 60;
const UNPAUSED_ROUNDS: u32 = 80;

/// Starts a second copy. The error is the reason to skip its probes.
pub(crate) fn start<'a>(session: &mut Session<'a>) -> Result<Result<Driver<'a>, String>, Error> {
    session.revive()?;
    let mut twin = match session.starting(|session| session.driver.start_twin())? {
        Err(error) if error.is_interruption() => return Err(error),
        Err(error) => return Ok(Err(format!("a second copy does not start: {}", error.cause()))),
        Ok(twin) => twin,
    };
    let (path, token) = (memory_path(&session.words.file()), session.words.token());
    session.exchange(&[Command::create(&path, &memory_text(&token))], &mut |_| {})?;
    let is_shared = twin.ask(&Command::view(&path))?.is_ok_and(|reply| reply.contains(&token));
    session.exchange(&[Command::delete(&path)], &mut |_| {})?;
    Ok(if is_shared { Ok(twin) } else { Err("two copies of the subject share no state".into()) })
}

/// One copy's edit.
struct Edit {
    command: Command,
    token: String,
    /// The reply when it runs alone, without digits, which may be times or versions.
    success: String,
}

struct Contest<'s, 'a> {
    session: &'s mut Session<'a>,
    twin: &'s mut Driver<'a>,
    probe: &'s Probe,
    view: Command,
}

/// Why a contest ends before its last round.
enum End {
    Lost,
    Halted(Halt),
    Skipped(&'static str),
    Failed(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for End {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub(crate) fn contend<'a>(
    session: &mut Session<'a>,
    twin: &mut Driver<'a>,
    probe: &Probe,
) -> Result<Outcome, Error> {
    let path = memory_path(probe.scene.first().map_or("", |file| file.path()));
    let end = Contest { session, twin, probe, view: Command::view(&path) }.run(&path);
    if matches!(end, Err(End::Halted(_))) {
        // Whichever copy is left may still owe a reply.
        twin.stop();
        session.driver.stop();
    }
    let found = |kind, text| Outcome::Ran(vec![Evidence::new(kind, probe, text)]);
    let outcome = match end {
        Ok(()) => Outcome::Ran(Vec::new()),
        Err(End::Lost) => found(
            Kind::LostUpdate,
            "Two copies edited the file at once, and an acknowledged edit is missing.".into(),
        ),
        Err(End::Halted(Halt { kind, what })) => {
            found(kind, format!("While two copies edited the file, one {what}."))
        }
        Err(End::Skipped(reason)) => Outcome::Skipped(reason.into()),
        Err(End::Failed(error)) => return Err(error),
    };
    session.forget()?;
    session.clear_up(probe, outcome)
}

impl Contest<'_, '_> {
    fn run(&mut self, path: &str) -> Result<(), End> {
        let (first, duration) = self.rehearse(path)?;
        let edits = [first, self.rehearse(path)?.0];
        let mut windows = 0;
        while windows < MAX_WINDOWS
            && self.paused_round(&edits, windows, PATIENCE.max(duration * 3))?
        {
            windows += 1;
        }
        // An edit may make no call between its read and its write. Then only timing can part them.
        for round in 0..UNPAUSED_ROUNDS {
            self.unpaused_round(&edits, duration * (round % 20) / 20 * (round % 2))?;
        }
        if windows == 0 && self.alone(&edits[0])?.0 != edits[0].success {
            return Err(End::Skipped(
                "the subject can neither be paused, nor gives one edit the same reply twice",
            ));
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), End> {
        if !self.session.has_files {
            self.session.sweep(self.probe)?;
        }
        if self.session.stage(&self.probe.scene)? { Ok(()) } else { Err(End::Skipped(NOT_STAGED)) }
    }

    fn rehearse(&mut self, path: &str) -> Result<(Edit, Duration), End> {
        let token = self.session.words.token();
        let edit = Edit {
            command: self.probe.argument.command(path, "", &token),
            token,
            success: String::new(),
        };
        let (success, duration) = self.alone(&edit)?;
        Ok((Edit { success, ..edit }, duration))
    }

    fn alone(&mut self, edit: &Edit) -> Result<(String, Duration), End> {
        self.reset()?;
        let started = Instant::now();
        let reply = self.session.driver.ask(&edit.command)??;
        let duration = started.elapsed();
        if !self.twin.ask(&self.view)??.contains(&edit.token) {
            return Err(End::Skipped("one copy of the subject does not see the other's edits"));
        }
        Ok((without_digits(&reply), duration))
    }

    /// The twin edits while the first copy waits to make its call number `window`. Returns whether
    /// there was such a call.
    fn paused_round(
        &mut self,
        edits: &[Edit; 2],
        window: usize,
        patience: Duration,
    ) -> Result<bool, End> {
        self.reset()?;
        let workspace = self.session.workspace.path().to_owned();
        let (mut calls, mut overtaking) = (0, None);
        self.session.driver.send(&edits[0].command);
        let first = self.session.driver.answer(&mut |paused| {
            if paused.call().paths.iter().any(|path| path.starts_with(&workspace)) {
                if calls == window {
                    overtaking = Some(overtake(self.twin, &edits[1].command, &self.view, patience));
                }
                calls += 1;
            }
        })??;
        let Some(overtaking) = overtaking else { return Ok(false) };
        let (second, was_seen) = match overtaking? {
            Overtaking::Waits => (self.twin.answer(&mut |_| {})??, false),
            Overtaking::Edited(reply) => (reply, self.twin.answer(&mut |_| {})?.map(|_| false)?),
            Overtaking::Viewed(reply, shown) => (reply, shown.contains(&edits[1].token)),
        };
        self.verify(edits, [(first, false), (second, was_seen)]).map(|()| true)
    }

    /// The twin starts its edit `delay` after the first copy.
    fn unpaused_round(&mut self, edits: &[Edit; 2], delay: Duration) -> Result<(), End> {
        self.reset()?;
        let mut copies = [&mut self.session.driver, &mut *self.twin];
        copies[0].send(&edits[0].command);
        let mut answers: [Option<Answer>; 2] = [copies[0].listen(delay, &mut |_| {})?, None];
        copies[1].send(&edits[1].command);
        // The traced copy comes first, since it moves only while it is listened to.
        let mut reply = |index: usize| -> Result<(String, bool), End> {
            let answer =
                answers[index].take().map_or_else(|| copies[index].answer(&mut |_| {}), Ok);
            Ok((answer??, false))
        };
        let replies = [reply(0)?, reply(1)?];
        self.verify(edits, replies)
    }

    /// `replies` holds each edit's reply, and whether a view has shown the edit.
    fn verify(&mut self, edits: &[Edit; 2], replies: [(String, bool); 2]) -> Result<(), End> {
        let views = [self.session.driver.ask(&self.view)??, self.twin.ask(&self.view)??];
        let is_lost = |(edit, (reply, was_seen)): (&Edit, (String, bool))| {
            let is_acknowledged = was_seen || without_digits(&reply) == edit.success;
            is_acknowledged && !views.iter().all(|view| view.contains(&edit.token))
        };
        if edits.iter().zip(replies).any(is_lost) { Err(End::Lost) } else { Ok(()) }
    }
}

/// How far the twin got while the first copy was paused.
enum Overtaking {
    Waits,
    /// It answered the edit, and owes the reply to a view.
    Edited(String),
    Viewed(String, String),
}

fn overtake(
    twin: &mut Driver<'_>,
    edit: &Command,
    view: &Command,
    patience: Duration,
) -> Result<Overtaking, End> {
    twin.send(edit);
    let Some(reply) = twin.listen(patience, &mut |_| {})?.transpose()? else {
        return Ok(Overtaking::Waits);
    };
    twin.send(view);
    Ok(match twin.listen(patience, &mut |_| {})?.transpose()? {
        Some(shown) => Overtaking::Viewed(reply, shown),
        None => Overtaking::Edited(reply),
    })
}

fn without_digits(reply: &str) -> String {
    reply.replace(|c: char| c.is_ascii_digit(), "")
}
