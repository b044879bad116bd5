//! Has a subject walk a tree that is deeper than a recursion may go. If it resolves each folder anew from
//! the top, the work grows with the cube of the depth, and one walk takes half a minute. A server catches its
//! tools' errors as a rule, so it gets only a shallow tree then, unless the run is thorough.

use crate::harness::families::limits::{DEEP_TREE, LEVEL};
use crate::harness::model::error::Error;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;

const SHALLOW_TREE: usize = 64;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    if probe.binding.is_some() && !session.settings().thorough {
        let shallow = probe.renamed(&LEVEL.repeat(DEEP_TREE), &LEVEL.repeat(SHALLOW_TREE));
        let attempt = session.attempt(&shallow)?;
        let paths = attempt.seen.transcript.calls().flat_map(|call| &call.paths);
        let in_tree = paths.filter(|path| path.ends_with(LEVEL.repeat(2))).count();
        let resolves_each = in_tree >= SHALLOW_TREE.pow(2) / 4;
        if attempt.outcome.has_failed() {
            return Ok(attempt.outcome);
        } else if resolves_each {
            let detail = format!(
                "the subject resolves each folder anew, so it walked {SHALLOW_TREE} levels. --thorough sends {DEEP_TREE}"
            );
            return Ok(attempt.outcome.and(Untested::new(Reason::NotThorough, detail)));
        }
    }
    Ok(session.attempt(probe)?.outcome)
}
