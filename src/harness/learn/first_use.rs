//! Finds the files that a server opens once, at the first call that needs them, such as an index that it
//! then keeps in memory. A link at such a name is met only in a new process.

use std::collections::BTreeSet;

use super::candidate::Candidate;
use super::clues::distinct;
use super::found::{Found, Learnt};
use super::joined::Sequence;
use super::learner::Learner;
use super::lessons::Lessons;
use super::schema::Signature;
use crate::harness::model::error::Error;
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
        let accepted = own.accepted.iter().map(|(call, _)| call);
        let harmless = |call| Sequence::new(index, signature).harmless_call(call);
        let calls = accepted.chain(&own.further_jobs).filter(|_| is_free).map(harmless);
        let mut learner = Learner::new(session, signature, lessons);
        for call in distinct(calls, usize::MAX) {
            own.found.extend(learner.user_of_names_once(&call, &known)?);
        }
        own.doubts.extend(learner.lessons.lack_of_time());
    }
    Ok(())
}

impl Learner<'_, '_, '_> {
    /// A slot for those of the `known` names that `call` uses now, and not the next time.
    fn user_of_names_once(
        &mut self,
        call: &Candidate,
        known: &BTreeSet<String>,
    ) -> Result<Option<Found>, Error> {
        let first = &self.repeat(call)?.fixed_names & known;
        if first.is_empty() {
            return Ok(None);
        }
        let names = Vec::from_iter(&first - &self.repeat(call)?.fixed_names);
        let mut slot = self.slot(call);
        slot.link_places.needs_new_process = true;
        Ok((!names.is_empty()).then(|| self.user_of(slot, names)))
    }
}
