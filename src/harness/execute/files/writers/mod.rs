//! Two copies of the subject write at once, and both changes must survive.
//!
//! The first copy sends the probe's command, and the second edits the last file of the scene. Wording
//! is not judged, so an edit counts as acknowledged only if a view showed it, or if its reply is the
//! one that it gets when it runs alone and works.

mod starting;
mod turns;

use std::time::{Duration, Instant};

use self::turns::Turns;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::untested::Reason;
use crate::harness::oracles::is_alike;
use crate::harness::session::Session;
use crate::harness::subjects::Reply;
use crate::harness::subjects::driver::{Driver, unwatched};
use crate::lab::os::process::Resume;
use crate::lab::payload::command::{Argument, Command, memory_text};

/// The least and the most time that the second copy gets while the first is paused. In between, one
/// that sleeps is taken to be waiting for a lock.
const LEAST_WAIT: Duration = Duration::from_millis(2);
const MOST_WAIT: Duration = Duration::from_millis(200);
const MAX_WINDOWS: usize = 200;
const UNPAUSED_ROUNDS: u32 = 30;

/// `second` keeps the second copy from one probe to the next, or the reason that there is none.
pub(super) fn run<'a>(
    session: &mut Session<'a>,
    second: &mut Option<Result<Driver<'a>, String>>,
    probe: &Probe,
) -> Result<Outcome, Error> {
    let known = second.take().filter(|known| known.as_ref().map_or(true, Driver::is_running));
    match second.insert(known.map_or_else(|| start(session), Ok)?) {
        Ok(other) => contend(session, other, probe),
        Err(reason) => Ok(Outcome::untested(Reason::NoSharedState, reason.clone())),
    }
}

/// Starts a second copy. The inner error is the reason to skip its probes.
fn start<'a>(session: &mut Session<'a>) -> Result<Result<Driver<'a>, String>, Error> {
    session.revive()?;
    let mut other = match session.starting(|first| first.start_second())? {
        Err(error) if error.is_interruption() => return Err(error),
        Err(error) => return Ok(Err(format!("a second copy does not start: {}", error.cause()))),
        Ok(other) => other,
    };
    let (path, token) = (memory_path(&session.words().file()), session.words().token());
    session.exchange(&[Command::create(&path, &memory_text(&token))])?;
    let is_shared = other.ask(&Command::view(&path))?.is_ok_and(|reply| reply.contains(&token));
    session.exchange(&[Command::delete(&path)])?;
    Ok(if is_shared { Ok(other) } else { Err("two copies of the subject share no state".into()) })
}

fn contend<'a>(
    session: &mut Session<'a>,
    other: &mut Driver<'a>,
    probe: &Probe,
) -> Result<Outcome, Error> {
    let path = memory_path(probe.scene.last().map_or("", |file| file.path()));
    let end = Contest { session, other, probe, view: Command::view(&path), path }.run();
    let found = |kind, text| Outcome::from(Evidence::new(kind, probe, text));
    let outcome = match end {
        Ok(()) => Outcome::PASSED,
        Err(End::Lost(how)) => found(
            Kind::LostUpdate,
            format!("Two copies wrote {how}, and an acknowledged edit is missing."),
        ),
        Err(End::Halted(Halt { kind, what })) => {
            // Whichever copy is left may still owe a reply.
            other.stop();
            session.driver().stop();
            found(kind, format!("While two copies wrote, one {what}."))
        }
        Err(End::Skipped(reason, detail)) => Outcome::untested(reason, detail),
        Err(End::NotStaged(outcome)) => outcome,
        Err(End::Failed(error)) => return Err(error),
    };
    session.repair(probe, false).map(|()| outcome)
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
    other: &'s mut Driver<'a>,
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
    Skipped(Reason, &'static str),
    NotStaged(Outcome),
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
        let first = self
            .probe
            .command(0)
            .ok_or(End::Skipped(Reason::NotStaged, "the probe has no command"))?;
        let is_same_file = first.changed_paths() == [&self.path];
        let argument = if is_same_file { self.probe.argument.role } else { Argument::Insert };
        let (second, duration) = match self.rehearse(argument) {
            // A subject is free to refuse a create over a memory.
            Err(End::Skipped(Reason::ControlFailed, _)) if argument == Argument::Create => {
                return Ok(());
            }
            rehearsed => rehearsed?,
        };
        // A create may rightly wipe out the other copy's edit, but that edit must not undo the create.
        let are_equals = is_same_file && first.name() == argument.command_name();
        let first_edit =
            are_equals.then(|| self.rehearse(argument)).transpose()?.map(|(edit, _)| edit);
        let first = first_edit.as_ref().map_or(first, |edit| &edit.command).clone();
        let moves = Moves { first, first_edit, second };

        self.in_turns(&moves.first, argument)?;
        let (mut windows, wait) = (0, LEAST_WAIT.max(duration * 3));
        while windows < MAX_WINDOWS && self.paused(&moves, windows, wait)? {
            windows += 1;
        }
        for window in (0..windows).rev().filter(|_| are_equals) {
            if !self.paused_twice(&moves, window, wait)? {
                break;
            }
        }
        if let Some(edit) = &moves.first_edit {
            self.while_other_starts(edit)?;
        }
        // A write may follow its read with no call between them. Then only timing can part them.
        for round in 0..UNPAUSED_ROUNDS {
            self.unpaused(&moves, duration * round / UNPAUSED_ROUNDS * (round % 2))?;
        }
        if windows == MAX_WINDOWS {
            return Err(End::Skipped(
                Reason::OverLimit,
                "the command makes too many calls to try a write before each",
            ));
        }
        if windows == 0 {
            return Err(End::Skipped(
                Reason::NotTraced,
                "the subject cannot be paused, and timing alone can miss a lost edit",
            ));
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<(), End> {
        self.session.repair(self.probe, false)?;
        self.session.stage(self.probe)?.map_err(End::NotStaged)?;
        self.session.expect_strays(self.probe);
        // Some handlers edit only what they have shown, and some show what they remember.
        self.session.driver().ask(&self.view)??;
        self.other.ask(&self.view)??;
        Ok(())
    }

    fn edit(&mut self, argument: Argument) -> Edit {
        let token = self.session.words().token();
        let command = self.session.site().fit(argument.command(&self.path, "", &token));
        Edit { command, token, success: String::new() }
    }

    fn rehearse(&mut self, argument: Argument) -> Result<(Edit, Duration), End> {
        let edit = self.edit(argument);
        let (success, duration) = self.alone(&edit)?;
        Ok((Edit { success, ..edit }, duration))
    }

    fn alone(&mut self, edit: &Edit) -> Result<(String, Duration), End> {
        self.reset()?;
        let started = Instant::now();
        let reply = self.session.driver().ask_in(&edit.command, Some(self.probe))??;
        let duration = started.elapsed();
        if self.other.ask(&self.view)??.contains(&edit.token) {
            return Ok((reply, duration));
        }
        if !self.session.driver().ask(&self.view)??.contains(&edit.token) {
            return Err(End::Skipped(
                Reason::ControlFailed,
                "the edit did not work with one writer",
            ));
        }
        // The other copy shows what it remembers. If it also writes that, only a new process will tell.
        let later = self.edit(Argument::Insert);
        self.other.ask(&later.command)??;
        self.session.stop();
        self.session.driver().start()?;
        if !self.session.driver().ask(&self.view)??.contains(&edit.token) {
            return Err(End::Lost("in turn"));
        }
        Err(End::Skipped(
            Reason::Unsteady,
            "one copy of the subject does not see the other's edits",
        ))
    }

    /// A copy that writes from what it remembers loses an edit with no overlap at all.
    fn in_turns(&mut self, first: &Command, argument: Argument) -> Result<(), End> {
        self.reset()?;
        let [earlier, second] = [(); 2].map(|()| self.edit(argument));
        self.session.driver().ask_in(&earlier.command, Some(self.probe))??;
        self.other.ask(&self.view)??;
        self.other.ask_in(&second.command, Some(self.probe))??;
        self.outlasts(&second, first)?;

        // This one keeps the size, which a copy may go by to tell whether what it remembers is stale.
        let mut same_size = self.edit(argument);
        same_size.command = Command::replace(&self.path, &second.token, &same_size.token);
        self.session.driver().ask(&self.view)??;
        self.other.ask(&same_size.command)??;
        let last = self.edit(Argument::Insert);
        self.outlasts(&same_size, &last.command)
    }

    /// The second copy has made `edit`, which must still be there after the first has sent `command`.
    fn outlasts(&mut self, edit: &Edit, command: &Command) -> Result<(), End> {
        let was_seen = self.other.ask(&self.view)??.contains(&edit.token);
        self.session.driver().ask_in(command, Some(self.probe))??;
        if was_seen && self.is_missing(edit)? { Err(End::Lost("in turn")) } else { Ok(()) }
    }

    /// The second copy edits while the first copy waits to make its call number `window`. Returns whether
    /// there was such a call.
    fn paused(&mut self, moves: &Moves, window: usize, wait: Duration) -> Result<bool, End> {
        self.reset()?;
        let mut chances = Turns::new(self.session);
        let (mut calls, mut overtaking) = (0, None);
        self.session.driver().send(&moves.first, Some(self.probe));
        let first = self
            .session
            .driver()
            .answer(&mut |call| {
                if chances.comes_before(call) {
                    if calls == window {
                        overtaking = Some(overtake(
                            self.other,
                            self.probe,
                            &moves.second.command,
                            &self.view,
                            wait,
                        ));
                    }
                    calls += 1;
                }
                Resume::GoAhead
            })??
            .text;
        let Some(overtaking) = overtaking else { return Ok(false) };
        let (second, was_seen) = match overtaking? {
            Overtaking::Waits => (self.other.answer(&mut unwatched)??.text, false),
            Overtaking::Edited(reply) => {
                (reply, self.other.answer(&mut unwatched)?.map(|_| false)?)
            }
            Overtaking::Viewed(reply, shown) => (reply, shown.contains(&moves.second.token)),
        };
        self.verify(moves, [first, second], was_seen).map(|()| true)
    }

    /// Like [`paused`](Self::paused), where the second copy also edits just before the first one locks.
    /// Some locks fail only when they change hands twice, as one does whose file is removed on release.
    /// Returns whether both turns were taken.
    fn paused_twice(&mut self, moves: &Moves, window: usize, wait: Duration) -> Result<bool, End> {
        self.reset()?;
        let mut chances = Turns::new(self.session);
        let (mut calls, mut turns, earlier) = (0, Vec::new(), self.edit(Argument::Insert));
        self.session.driver().send(&moves.first, Some(self.probe));
        self.session.driver().answer(&mut |call| {
            if chances.comes_before(call) {
                let edit = match &turns[..] {
                    [] if call.may_lock() && calls < window => Some(&earlier),
                    [Ok(Overtaking::Viewed(..))] if calls == window => Some(&moves.second),
                    _ => None,
                };
                turns.extend(
                    edit.map(|edit| {
                        overtake(self.other, self.probe, &edit.command, &self.view, wait)
                    }),
                );
                calls += 1;
            }
            Resume::GoAhead
        })??;
        let took_both = turns.len() == 2;
        match turns.pop().transpose()? {
            Some(Overtaking::Viewed(_, shown))
                if shown.contains(&moves.second.token) && self.is_missing(&moves.second)? =>
            {
                return Err(End::Lost("at once"));
            }
            Some(Overtaking::Waits | Overtaking::Edited(_)) => {
                self.other.answer(&mut unwatched)??;
            }
            _ => {}
        }
        Ok(took_both)
    }

    /// The second copy starts its edit `delay` after the first copy.
    fn unpaused(&mut self, moves: &Moves, delay: Duration) -> Result<(), End> {
        self.reset()?;
        let first = self.session.driver();
        first.send(&moves.first, Some(self.probe));
        let early = first.listen(delay, &mut unwatched)?;
        self.other.send(&moves.second.command, Some(self.probe));
        let first = early.map_or_else(|| first.answer(&mut unwatched), Ok)??;
        let second = self.other.answer(&mut unwatched)??;
        self.verify(moves, [first.text, second.text], false)
    }

    /// `was_seen` says whether a view has shown the second copy's edit.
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
        let is_shown = self.session.driver().ask(&self.view)??.contains(&edit.token);
        Ok(!is_shown && !self.other.ask(&self.view)??.contains(&edit.token))
    }
}

/// How far the second copy got while the first copy was paused.
enum Overtaking {
    Waits,
    /// It answered the edit, and owes the reply to a view.
    Edited(String),
    Viewed(String, String),
}

fn overtake(
    other: &mut Driver<'_>,
    probe: &Probe,
    edit: &Command,
    view: &Command,
    wait: Duration,
) -> Result<Overtaking, End> {
    other.send(edit, Some(probe));
    let Some(reply) = unless_blocked(other, wait)? else {
        return Ok(Overtaking::Waits);
    };
    other.send(view, None);
    Ok(match unless_blocked(other, wait)? {
        Some(shown) => Overtaking::Viewed(reply.text, shown.text),
        None => Overtaking::Edited(reply.text),
    })
}

fn unless_blocked(other: &mut Driver<'_>, wait: Duration) -> Result<Option<Reply>, End> {
    let started = Instant::now();
    loop {
        // It is asked before the last look for a reply, since it also sleeps once it has given one.
        let is_blocked = started.elapsed() >= wait && other.is_asleep()
            || started.elapsed() >= MOST_WAIT.max(wait);
        let reply = other.listen(LEAST_WAIT / 4, &mut unwatched)?.transpose()?;
        if reply.is_some() || is_blocked {
            return Ok(reply);
        }
    }
}
