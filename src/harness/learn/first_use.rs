//! Finds the files that a server opens once, at the first call that needs them, such as an index that it
//! then keeps in memory. A link at such a name is met only in a new process.

use std::collections::BTreeSet;

use super::found::Learnt;
use super::joined::Sequence;
use super::learner::Learner;
use super::lessons::Lessons;
use super::schema::Signature;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::untested::Reason;
use crate::harness::session::Session;

pub(super) fn learn(
    session: &mut Session<'_>,
    lessons: &mut Lessons,
    signatures: &[&Signature],
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    // A name that no earlier process has used is random.
    let known = lessons.fixed_names.clone();
    if known.is_empty() || signatures.iter().any(|it| !it.endpoint.is_mcp()) {
        return Ok(());
    }
    session.stop();
    for (index, (signature, own)) in signatures.iter().zip(learnt).enumerate() {
        let is_free = signature.given.is_none() && !own.has_doubt(Reason::ChangesSettings);
        let Some((start, _)) = own.accepted.as_ref().filter(|_| is_free) else { continue };
        let call = Sequence::new(index, signature).harmless_call(start);
        let mut learner = Learner::new(session, signature, lessons);
        let first = &learner.repeat(&call)?.fixed_names & &known;
        let later =
            if first.is_empty() { BTreeSet::new() } else { learner.repeat(&call)?.fixed_names };
        own.doubts.extend(learner.record.stopped.take());
        let names = Vec::from_iter(&first - &later);
        if !names.is_empty() {
            let slot = Slot { uses_names_once: true, ..learner.slot(&call) };
            own.found.push(learner.user_of(slot, names));
        }
    }
    Ok(())
}
