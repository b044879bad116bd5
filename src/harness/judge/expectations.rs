//! A reply lacks a token that it must show, or shows one that it must not.

use super::Case;
use crate::harness::model::evidence::{Evidence, Outcome};

pub(super) fn judge(Case { probe, seen, .. }: &Case<'_>) -> Outcome {
    let replies = &seen.transcript.replies;
    match probe.expect.iter().find(|expectation| expectation.is_unmet_in(replies)) {
        None => Outcome::PASSED,
        Some(unmet) => match unmet.otherwise {
            Some(kind) => Outcome::Ran(vec![Evidence::new(kind, probe, &unmet.meaning)]),
            None if unmet.optional => Outcome::PASSED,
            None => Outcome::skipped(&unmet.meaning),
        },
    }
}
