//! Runs a probe that puts a link at a name which the subject was seen to use. A call that never comes to
//! that name has not been tested by it.

use std::path::{Path, PathBuf};

use super::state::Files;
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::series::series_of;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::{Attempt, Session};
use crate::lab::payload::scene::Item;

pub(super) fn run(files: &mut Files<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let first = with_control(&mut files.session, probe)?;
    let (Some(Learnt::Slots(slots)), Some(Reason::ControlFailed)) = (&files.learnt, first.reason())
    else {
        return Ok(first);
    };
    // A new process may have forgotten what the other entries had made.
    slots.run_controls(&mut files.session, "a link at one of its own names")?;
    with_control(&mut files.session, probe)
}

fn with_control(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let linked = session.attempt(probe)?;
    let Some((Item::Link { path: link, .. }, rest)) = probe.scene.split_last() else {
        return Ok(linked.outcome);
    };
    let place = session.site().root.join(link);
    let is_there = |path: &PathBuf| path.starts_with(&place);
    if !linked.outcome.has_passed() || paths(&linked).any(is_there) {
        return Ok(linked.outcome);
    }
    // A listing tells a link from a file, so a subject can pass over the one and use the other.
    let names = probe.binding.iter().flat_map(|binding| &binding.slot.link_places.fixed_names);
    let files = names.filter(|name| Path::new(name).starts_with(link));
    let scene = rest.iter().cloned().chain(files.take(1).map(|name| Item::memory(name, "plain")));
    let plain = session.attempt(&Probe { scene: scene.collect(), ..probe.clone() })?;
    let is_next = |path: &PathBuf| path.parent() == place.parent() && series_of(path).is_some();
    let has_moved_on = series_of(&place).is_some()
        && paths(&plain).any(is_next)
        && plain.seen.transcript.is_error.last() == Some(&false);
    let untested = if paths(&plain).any(is_there) {
        None
    } else if has_moved_on {
        Some(Untested::new(
            Reason::RefusesName,
            "the subject has moved on to another numbered name",
        ))
    } else {
        let detail = format!("the call no longer came to {link}, where a link was put");
        Some(Untested::new(Reason::ControlFailed, detail))
    };
    Ok(linked.outcome.and(untested))
}

fn paths(attempt: &Attempt) -> impl Iterator<Item = &PathBuf> {
    attempt.seen.transcript.calls().flat_map(|call| &call.paths)
}
