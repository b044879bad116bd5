//! Runs a probe again with the subject's stacks recorded, to find the line behind its evidence.

use super::Executor;
use crate::harness::judge::blame;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::Evidence;
use crate::harness::model::kind::Kind;
use crate::harness::model::location::Location;
use crate::harness::model::probe::Probe;
use crate::harness::subject::own_code::OwnCode;

impl Executor<'_> {
    /// `None` unless the evidence that `is_wanted` shows again, and one line is known to cause it.
    /// The subject runs with a hook from now on, so this comes after all other probes.
    pub fn locate(
        &mut self,
        probe: &Probe,
        kind: Kind,
        is_wanted: impl Fn(&Evidence) -> bool,
    ) -> Result<Option<Location>, Error> {
        if !blame::is_made_by_a_call(kind, probe) || !self.session.site().is_traced {
            return Ok(None);
        }
        if self.session.driver().recorder().is_none() {
            self.second = None;
            self.session.record_stacks()?;
        }
        match self.session.driver().recorder() {
            Some(recorder) if recorder.has_hook() => recorder.watch(probe),
            _ => return Ok(None),
        }
        let (outcome, _) = self.run_alone(probe)?;
        let calls = self.session.driver().recorder().map(|recorder| recorder.calls().to_vec());
        let (calls, site) = (calls.unwrap_or_default(), self.session.site());
        let own_code = OwnCode::new(&self.session.settings().subject, self.session.workspace());
        let evidence = outcome.evidence().iter().find(|evidence| is_wanted(evidence));
        let culprit = evidence.and_then(|evidence| blame::culprit(evidence, probe, &calls, site));
        Ok(culprit.and_then(|culprit| own_code.locate(&culprit.stack)))
    }
}
