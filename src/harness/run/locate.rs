//! Adds to a run's results what only a running subject can tell.

use crate::harness::execute::Executor;
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::Evidence;
use crate::harness::report::{Finding, Results};

/// Gives each finding its line. The findings stand without one, so only an interruption is an error.
pub(super) fn annotate(
    results: &mut Results,
    executor: &mut Executor<'_>,
    can_start: bool,
) -> Result<(), Error> {
    results.has_files = executor.has_files();
    executor.begin("locations");
    for finding in results.findings.iter_mut().filter(|_| can_start) {
        let Some(family) = Family::named(finding.family) else { continue };
        let is_same = |seen: &Evidence| Finding::id_of(family, seen) == finding.id();
        match executor.locate(&finding.probe, finding.kind, is_same) {
            Ok(location) => finding.location = location,
            Err(error) if error.is_interruption() => return Err(error),
            Err(_) => break,
        }
    }
    Ok(())
}
