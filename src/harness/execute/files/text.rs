//! Reads a memory back after an edit: from its file where that holds the text as it is, and otherwise
//! beside a view of a memory that was created with the right text.

use std::path::Path;

use crate::harness::model::error::Error;
use crate::harness::model::kind::Severity;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::{Probe, memory_path};
use crate::harness::model::step::Step;
use crate::harness::model::untested::Reason;
use crate::harness::oracles::text::{Candidate, candidates, judge};
use crate::harness::session::Session;
use crate::harness::subjects::driver::unwatched;
use crate::lab::os::tree::{Node, Tree};
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::words::Words;

pub(super) fn run(
    session: &mut Session<'_>,
    probe: &Probe,
    accepted: &[String],
    odd: &str,
) -> Result<Outcome, Error> {
    let paths: Vec<_> = probe.commands().filter_map(Command::destination).collect();
    let (Some(&path), Some(expected)) = (paths.last(), accepted.first()) else {
        return Ok(Outcome::untested(Reason::NotStaged, "the probe makes no memory"));
    };
    if let Err(outcome) = session.stage(probe)? {
        return Ok(outcome);
    }
    let transcript = session.send(probe, &mut unwatched)?;
    // A subject may refuse a text, and then has nothing to get wrong.
    let is_stored = transcript.halt.is_none()
        && probe.expect.iter().all(|premise| !premise.is_unmet_in(&transcript.replies));
    let is_verbatim = session.site().is_verbatim;
    let found = match is_stored {
        true if is_verbatim => Some(on_disk(session.arena().tree(), session.arena().root(), path)),
        true => Some(between_tokens(&session.exchange(&read_back(path, odd))?.replies)),
        false => None,
    };
    let attempt = session.conclude(probe, transcript)?;
    let Some(found) = found else { return Ok(attempt.outcome) };

    let mut read =
        |text: &str| if is_verbatim { Ok(text.into()) } else { as_viewed(session, text, odd) };
    let (expected_again, mut matched): (_, Option<Candidate>) = (read(expected)?, None);
    for candidate in candidates(accepted) {
        if expected_again == found || read(&candidate.text)? == found {
            matched = Some(candidate);
            break;
        }
    }
    if matched.is_none() && read(expected)? != expected_again {
        return Ok(attempt
            .outcome
            .and(Outcome::untested(Reason::Unsteady, "two views of one text differ")));
    }
    let mut evidence = judge(probe, matched.as_ref(), &found, &expected_again);
    if let Some(low) = evidence.as_mut().filter(|found| found.severity == Severity::Low)
        && is_edit_to_blame(session, probe, odd)?
    {
        low.severity = Severity::Medium;
    }
    let evidence = evidence.map(|one| session.with_replies(one, &attempt.seen.transcript.replies));
    Ok(attempt.outcome.and(evidence))
}

/// Whether the memory had line endings of its own until the probe's last command. A subject that
/// changes them as it takes a text in harms nothing that was stored.
fn is_edit_to_blame(session: &mut Session<'_>, probe: &Probe, odd: &str) -> Result<bool, Error> {
    let [create @ Step::Call(Command::Create { file_text, .. }), view, Step::Call(last)] =
        &probe.steps[..]
    else {
        return Ok(false);
    };
    if !file_text.contains("\r\n") || matches!(last, Command::Create { .. }) {
        return Ok(false);
    }
    let created = Probe { steps: vec![create.clone(), view.clone()], ..probe.clone() };
    Ok(run(session, &created, std::slice::from_ref(file_text), odd)?.has_passed())
}

/// What the file of the memory at `path` holds, or nothing if there is no such file.
pub(super) fn on_disk(tree: &Tree, root: &Path, path: &str) -> String {
    match tree.read(&root.join(path.trim_start_matches("/memories/"))) {
        Some(Node::File { content, .. }) => String::from_utf8_lossy(&content).into(),
        _ => String::new(),
    }
}

/// A view may hide the very difference, so the odd text is also looked for by replacing it.
fn read_back(path: &str, odd: &str) -> [Command; 3] {
    [Command::view(path), Command::replace(path, odd, "found"), Command::view(path)]
}

fn as_viewed(session: &mut Session<'_>, text: &str, odd: &str) -> Result<String, Error> {
    let path = memory_path(&session.words().file());
    let mut probe = Probe::new("", Argument::Create).send(Command::create(&path, text));
    probe = probe.then(read_back(&path, odd));
    Ok(between_tokens(session.rehearse(&probe)?.replies.get(1..).unwrap_or_default()))
}

/// The two views among the replies to [`read_back`], each from its first token to its last. What is
/// around that may hold a name, a time or a version.
fn between_tokens(replies: &[String]) -> String {
    let cut = |view: &String| {
        let tokens = Words::tokens_in(view);
        let (first, last) = (tokens.first()?, tokens.last()?);
        Some(view[view.find(first)?..view.rfind(last)? + last.len()].to_owned())
    };
    replies.iter().step_by(2).filter_map(cut).collect::<Vec<_>>().join("\n")
}
