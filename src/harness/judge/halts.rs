//! The subject hung or ended.

use super::Case;
use crate::harness::model::evidence::{Evidence, Outcome};
use crate::harness::model::observation::Halt;

pub(super) fn judge(Case { probe, seen, .. }: &Case<'_>) -> Outcome {
    let unanswered = probe.commands.get(seen.transcript.replies.len());
    let command = unanswered.map_or("a command", |command| command.name());
    let evidence = |Halt { kind, what }: &Halt| {
        Evidence::new(*kind, probe, format!("Sent {command}, the subject {what}."))
    };
    seen.transcript.halt.as_ref().map(evidence).into()
}
