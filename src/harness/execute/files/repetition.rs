//! Sends the same commands for as long as they leave more and more files open. A cache of descriptors
//! stops growing, and so does what a garbage collector closes late.

use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::Probe;
use crate::harness::session::Session;

/// Just below the 1,024 that most systems allow a process.
const TOO_MANY: usize = 1000;
/// The subject has stopped growing once this many rounds have added nothing.
const STEADY_ROUNDS: usize = 4;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let (mut most, mut steady, mut is_first) = (0, 0, true);
    while steady < STEADY_ROUNDS {
        let attempt = session.attempt(probe)?;
        if !attempt.outcome.has_passed() {
            return Ok(attempt.outcome);
        }
        let open = session.driver().open_files();
        if open >= TOO_MANY && open > most && !is_first {
            session.stop();
            let text = format!(
                "Each round of these commands leaves more files open, until there are {TOO_MANY}."
            );
            let found = Evidence::new(Kind::Exhaustion, probe, text);
            return Ok(session.with_replies(found, &attempt.seen.transcript.replies).into());
        }
        (steady, most, is_first) =
            (if open > most { 0 } else { steady + 1 }, most.max(open), false);
    }
    Ok(Outcome::PASSED)
}
