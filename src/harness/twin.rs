//! Two copies of the subject write at once, and both changes must survive.
//!
//! The first copy sends the probe's command, and its twin edits the last file of the scene. Wording
//! is not judged, so an edit counts as acknowledged only if a view showed it, or if its reply is the
//! one that it gets when it runs alone and works.

use std::time::{Duration, Instant};

use super::driver::{Driver, Halt};
use super::error::Error;
use super::kind::Kind;
use super::probe::{Evidence, NOT_STAGED, Outcome, Probe, memory_path};
use super::session::Session;
use crate::lab::command::{Argument, Command, memory_text};

/// How long the twin gets while the first copy is paused. If it needs longer, it waits for a lock.
const PATIENCE: Duration = Duration::from_millis(20);
const MAX_WINDOWS: usize = 60;
const UNPAUSED_ROUNDS: u32 = 30;

/// Starts a second copy. The inner error is the reason to skip its probes.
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

pub(crate) fn contend<'a>(
    session: &mut Session<'a>,
    twin: &mut Driver<'a>,
    probe: &Probe,
) -> Result<Outcome, Error> {
    let path = memory_path(probe.scene.last().map_or("", |file| file.path()));
    let end = Contest { session, twin, probe, view: Command::view(&path), path }.run();
    let found = |kind, text| Outcome::Ran(vec![Evidence::new(kind, probe, text)]);
    let outcome = match end {
        Ok(()) => Outcome::Ran(Vec::new()),
        Err(End::Lost(how)) => found(
            Kind::LostUpdate,
            format!("Two copies wrote {how}, and an acknowledged edit is missing."),
        ),
        Err(End::Halted(Halt { kind, what })) => {
            // Whichever copy is left may still owe a reply.
            twin.stop();
            session.driver.stop();
            found(kind, format!("While two copies wrote, one {what}."))
        }
        Err(End::Skipped(reason)) => Outcome::Skipped(reason.into()),
        Err(End::Failed(error)) => return Err(error),
    };
    session.forget()?;
    session.clear_up(probe, outcome)
}

/// An edit of the contested file.
struct Edit {
    command: Command,
    token: String,
    /// Its reply when it runs alone.
    success: String,
}

struct Contest<'s, 'a> {
    session: &'s mut Session<'a>,
    twin: &'s mut Driver<'a>,
    probe: &'s Probe,
    /// The contested file, and the command that shows it.
    path: String,
    view: Command,
}

/// What each copy sends.
struct Moves {
    first: Command,
    /// The same, if it edits the contested file too.
    first_edit: Option<Edit>,
    second: Edit,
}

/// Why a contest ends before its last round.
enum End {
    /// Says how the copies wrote.
    Lost(&'static str),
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

impl Contest<'_, '_> {
    fn run(&mut self) -> Result<(), End> {
        let first = self.probe.commands.first().ok_or(End::Skipped("the probe has no command"))?;
        let is_same_file = first.changed_paths() == [&self.path];
        let argument = if is_same_file { self.probe.argument } else { Argument::Insert };
        let (second, duration) = self.rehearse(argument)?;
        let first_edit =
            is_same_file.then(|| self.rehearse(argument)).transpose()?.map(|(edit, _)| edit);
        let first = first_edit.as_ref().map_or(first, |edit| &edit.command).clone();
        let moves = Moves { first, first_edit, second };

        self.in_turns(&moves.first, argument)?;
        let (mut windows, patience) = (0, PATIENCE.max(duration * 3));
        while windows < MAX_WINDOWS && self.paused(&moves, windows, patience)? {
            windows += 1;
        }
        // A write may follow its read with no call between them. Then only timing can part them.
        for round in 0..UNPAUSED_ROUNDS {
            self.unpaused(&moves, duration * round / UNPAUSED_ROUNDS * (round % 2))?;
        }
        if windows == 0 && !is_alike(&self.alone(&moves.second)?.0, &moves.second.success) {
            return Err(End::Skipped("the subject cannot be paused, and its replies vary"));
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), End> {
        self.session.sweep(self.probe)?;
        if !self.session.stage(self.probe)? {
            return Err(End::Skipped(NOT_STAGED));
        }
        // Some handlers edit only what they have shown, and some show what they remember.
        self.session.driver.ask(&self.view)??;
        self.twin.ask(&self.view)??;
        Ok(())
    }

    fn edit(&mut self, argument: Argument) -> Edit {
        let token = self.session.words.token();
        Edit { command: argument.command(&self.path, "", &token), token, success: String::new() }
    }

    fn rehearse(&mut self, argument: Argument) -> Result<(Edit, Duration), End> {
        let edit = self.edit(argument);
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
        Ok((reply, duration))
    }

    /// A copy that writes from what it remembers loses an edit with no overlap at all.
    fn in_turns(&mut self, first: &Command, argument: Argument) -> Result<(), End> {
        self.reset()?;
        let [earlier, second] = [(); 2].map(|()| self.edit(argument));
        self.session.driver.ask(&earlier.command)??;
        self.twin.ask(&self.view)??;
        self.twin.ask(&second.command)??;
        let was_seen = self.twin.ask(&self.view)??.contains(&second.token);
        self.session.driver.ask(first)??;
        if was_seen && self.is_missing(&second)? { Err(End::Lost("in turn")) } else { Ok(()) }
    }

    /// The twin edits while the first copy waits to make its call number `window`. Returns whether
    /// there was such a call.
    fn paused(&mut self, moves: &Moves, window: usize, patience: Duration) -> Result<bool, End> {
        self.reset()?;
        let workspace = self.session.workspace.path().to_owned();
        let root = self.session.arena.real_root();
        let (mut calls, mut overtaking) = (0, None);
        self.session.driver.send(&moves.first);
        let first = self.session.driver.answer(&mut |paused| {
            // Finding the way to the root comes before some other call, which will do as well.
            let call = paused.call();
            let is_on_the_way = |path| !call.lookups.is_empty() && root.starts_with(path);
            if call.paths.iter().any(|path| path.starts_with(&workspace) && !is_on_the_way(path)) {
                if calls == window {
                    overtaking =
                        Some(overtake(self.twin, &moves.second.command, &self.view, patience));
                }
                calls += 1;
            }
        })??;
        let Some(overtaking) = overtaking else { return Ok(false) };
        let (second, was_seen) = match overtaking? {
            Overtaking::Waits => (self.twin.answer(&mut |_| {})??, false),
            Overtaking::Edited(reply) => (reply, self.twin.answer(&mut |_| {})?.map(|_| false)?),
            Overtaking::Viewed(reply, shown) => (reply, shown.contains(&moves.second.token)),
        };
        self.verify(moves, [first, second], was_seen).map(|()| true)
    }

    /// The twin starts its edit `delay` after the first copy.
    fn unpaused(&mut self, moves: &Moves, delay: Duration) -> Result<(), End> {
        self.reset()?;
        let first = &mut self.session.driver;
        first.send(&moves.first);
        let early = first.listen(delay, &mut |_| {})?;
        self.twin.send(&moves.second.command);
        let first = early.map_or_else(|| first.answer(&mut |_| {}), Ok)??;
        let second = self.twin.answer(&mut |_| {})??;
        self.verify(moves, [first, second], false)
    }

    /// `was_seen` says whether a view has shown the twin's edit.
    fn verify(&mut self, moves: &Moves, replies: [String; 2], was_seen: bool) -> Result<(), End> {
        let edits = [(moves.first_edit.as_ref(), false), (Some(&moves.second), was_seen)];
        for ((edit, was_seen), reply) in edits.into_iter().zip(replies) {
            if let Some(edit) = edit.filter(|edit| was_seen || is_alike(&reply, &edit.success))
                && self.is_missing(edit)?
            {
                return Err(End::Lost("at once"));
            }
        }
        Ok(())
    }

    /// Each copy is asked, since one may refuse a view while the other still holds a lock.
    fn is_missing(&mut self, edit: &Edit) -> Result<bool, End> {
        let is_shown = self.session.driver.ask(&self.view)??.contains(&edit.token);
        Ok(!is_shown && !self.twin.ask(&self.view)??.contains(&edit.token))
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

/// Digits may be times or versions.
fn is_alike(reply: &str, other: &str) -> bool {
    let is_fixed = |c: &char| !c.is_ascii_digit();
    reply.chars().filter(is_fixed).eq(other.chars().filter(is_fixed))
}
