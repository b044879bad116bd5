//! Runs a probe that puts a link at a name which the subject was seen to use. A call that never comes to
//! that name has not been tested by it.

use std::path::Path;

use crate::harness::model::error::Error;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::rewrites::has_number;
use crate::harness::session::{Attempt, Session};
use crate::lab::payload::scene::Item;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let linked = attempt(session, probe)?;
    let Some((link @ Item::Link { .. }, rest)) = probe.scene.split_last() else {
        return Ok(linked.outcome);
    };
    let place = session.site().root.join(link.path());
    let comes_there = |attempt: &Attempt| {
        let mut paths = attempt.seen.transcript.calls().flat_map(|call| &call.paths);
        paths.any(|path| path.starts_with(&place))
    };
    if !linked.outcome.has_passed() || comes_there(&linked) {
        return Ok(linked.outcome);
    }
    // A listing tells a link from a file, so a subject can pass over the one and use the other.
    let names = probe.binding.iter().flat_map(|binding| &binding.slot.fixed_names);
    let files = names.filter(|name| Path::new(name).starts_with(link.path()));
    let scene = rest.iter().cloned().chain(files.take(1).map(|name| Item::memory(name, "plain")));
    let plain = attempt(session, &Probe { scene: scene.collect(), ..probe.clone() })?;
    if comes_there(&plain) {
        return Ok(linked.outcome);
    }
    // A counter or an id may have moved on since the name was seen.
    let has_moved_on =
        has_number(link.path()) && plain.seen.transcript.is_error.last() == Some(&false);
    Ok(linked.outcome.and(if has_moved_on {
        Untested::new(Reason::RefusesName, "the subject no longer uses a name that held a number")
    } else {
        let detail = format!("the call no longer came to {}, where a link was put", link.path());
        Untested::new(Reason::ControlFailed, detail)
    }))
}

fn attempt(session: &mut Session<'_>, probe: &Probe) -> Result<Attempt, Error> {
    let attempt = session.attempt(probe);
    // The new process would keep what it has read through the link.
    if probe.restarts() {
        session.stop();
    }
    attempt
}
