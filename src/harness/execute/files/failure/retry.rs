//! Sends a command again that a failure or a kill has kept from its work. A lock, a link or a cached
//! half of the edit may have been left behind.

use super::text;
use crate::harness::model::error::Error;
use crate::harness::model::probe::Probe;
use crate::harness::session::Session;
use crate::harness::subjects::driver::unwatched;

/// What the files of the first command's memories hold.
pub(super) fn on_disk(session: &Session<'_>, probe: &Probe) -> Vec<String> {
    let paths = probe.command(0).map(|command| command.changed_paths()).unwrap_or_default();
    let arena = session.arena();
    paths.into_iter().map(|path| text::on_disk(arena.tree(), arena.root(), path)).collect()
}

/// What they hold afterwards. A subject that refuses is started anew, as if days later, since it may
/// stop writing after one failure, or wait for a lock to grow old.
pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Vec<String>, Error> {
    let before = on_disk(session, probe);
    session.send(probe, &mut unwatched)?;
    if on_disk(session, probe) == before {
        session.stop();
        session.let_days_pass();
        match session.driver().start() {
            Err(error) if !error.is_failure_to_start() => return Err(error),
            _ => session.send(probe, &mut unwatched)?,
        };
    }
    Ok(on_disk(session, probe))
}
