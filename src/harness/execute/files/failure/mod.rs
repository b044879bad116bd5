//! Makes each call with which a command writes fail in turn, or kills the subject there.

mod disturbance;
mod retry;
mod windows;

use self::disturbance::Disturbance;
use self::windows::{Window, is_window};
use crate::harness::model::error::Error;
use crate::harness::model::kind::Severity;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::failed_writes::Undisturbed;
use crate::harness::session::Session;
use crate::lab::os::process::Resume;
use crate::lab::os::tree::Tree;
use crate::lab::payload::scene::Item;

/// The most calls that are tried in one command.
const MAX_WINDOWS: usize = 64;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let Some(command) = probe.command(0) else {
        return Ok(Outcome::untested(Reason::NotStaged, "the probe has no command"));
    };
    let old = match retry::memory_of(probe) {
        Some(Item::File { text, .. }) => text,
        _ => "",
    };
    if !session.site().is_traced {
        return Ok(Untested::not_traced().into());
    }
    if let Err(outcome) = disturbance::stage(session, probe)? {
        return Ok(outcome);
    }
    let (site, mut windows) = (session.site().clone(), Vec::new());
    let (tree, root) = (Tree::open(session.arena().top())?, session.arena().root().to_owned());
    let transcript = session.send(probe, &mut |call| {
        if is_window(&site, probe, call) {
            windows.push(Window { call: call.clone(), texts: retry::held_in(&tree, &root, probe) });
        }
        Resume::GoAhead
    })?;
    let new = disturbance::texts_and_views(session, probe)?.0.pop().unwrap_or_default();
    let usual = Undisturbed { old: old.into(), new, reply: transcript.last_reply().into() };
    let outcome = session.conclude(probe, transcript)?.outcome;
    if !outcome.has_passed() {
        return Ok(outcome);
    }
    if usual.is_unchanged() && !matches!(command.name(), "rename" | "view") {
        // A create may be refused over a memory, a delete for its odd name, and a slot need not do all
        // that its job's command does.
        let must_edit = probe.binding.is_none() && !matches!(command.name(), "create" | "delete");
        let failed = Untested::new(Reason::ControlFailed, "the edit did not work with no failure");
        return Ok(outcome.and(must_edit.then_some(failed)));
    }
    // A command that is sent for the sake of the records is free to write none.
    if windows.is_empty() && !probe.needs_records {
        return Ok(Outcome::untested(Reason::WritesNoFile, "the subject writes to no file"));
    }
    let mut outcome = Outcome::PASSED;
    for is_second_pass in [false, true] {
        let runs = (0..windows.len().min(MAX_WINDOWS)).flat_map(|window| {
            let twists = windows::twists(&windows, window, probe, &usual, &site);
            twists.into_iter().map(move |twist| (window, twist))
        });
        for (window, twist) in runs.filter(|(_, twist)| twist.is_in_second_pass() == is_second_pass)
        {
            let failing = &windows[window].call;
            let run = Disturbance { probe, usual: &usual, window, failing, twist };
            let Some(found) = run.run(session)? else { continue };
            // A fault that is only low must not hide what a later call would show.
            if found.untested.is_some()
                || found.evidence.iter().any(|it| it.severity > Severity::Low)
            {
                return Ok(outcome.and(found));
            } else if outcome.has_passed() {
                outcome = found;
            }
        }
    }
    let too_many = format!("the command writes in over {MAX_WINDOWS} calls");
    Ok(outcome
        .and((windows.len() > MAX_WINDOWS).then(|| Untested::new(Reason::OverLimit, too_many))))
}
