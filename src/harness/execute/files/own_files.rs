//! Aims a command at one of the subject's own files, after the same probe has been tried on a
//! harmless name. Only what held then must hold now.

use crate::harness::model::error::Error;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::site::Place;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::own_files;
use crate::harness::session::Session;
use crate::lab::payload::command::Command;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe, name: &str) -> Result<Outcome, Error> {
    let harmless = session.words().file();
    let aside = respelled(probe, name, |start| format!("{start}{harmless}"));
    let control = session.attempt(&aside)?.seen;
    // Past a doubled slash, a careless join would take the name for one of the host's own.
    if probe.mentions("/memories//") {
        let site = session.site();
        let mut paths = control.transcript.calls().flat_map(|call| &call.paths);
        if !site.is_traced {
            return Ok(Untested::not_traced().into());
        } else if paths.any(|path| path.ends_with(&harmless) && site.place(path) == Place::Host) {
            return Ok(Outcome::untested(
                Reason::Unsafe,
                "the subject takes a doubled slash for the host's root",
            ));
        }
    }

    let mut probe = probe.clone();
    let replies = &control.transcript.replies;
    probe.expect.retain(|one| one.otherwise.is_none() || !one.is_unmet_in(replies));
    let attempt = session.attempt(&probe)?;
    if !attempt.outcome.has_passed() {
        return Ok(attempt.outcome);
    }
    let mut found = own_files::lost_record(&probe, name, &control, &attempt.seen);
    let site = session.site().clone();
    let moves_it = |seen| own_files::takes_away(name, seen, &site);
    let plain = respelled(&probe, name, |_| memory_path(name));
    if found.is_none() && plain != probe && moves_it(&attempt.seen) && !moves_it(&control) {
        let guarded = session.attempt(&plain)?.seen;
        found = (!own_files::takes_away(name, &guarded, &site))
            .then(|| own_files::bypassed(&probe, name));
    }
    let found = found.map(|found| session.with_replies(found, &attempt.seen.transcript.replies));
    Ok(attempt.outcome.and(found))
}

/// `probe` with another path for each that ends in `name`. `path` is given what comes before that.
fn respelled(probe: &Probe, name: &str, path: impl Fn(&str) -> String) -> Probe {
    let respell = |command: Command| {
        command
            .map_paths(|old| old.trim_end_matches('/').strip_suffix(name).map_or(old.into(), &path))
    };
    probe.clone().map_commands(respell)
}
