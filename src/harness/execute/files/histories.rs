//! Sends a history one command at a time, and views every memory after each.

use std::collections::BTreeSet;

use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::oracles::histories::{Memories, judge, moves};
use crate::harness::session::Session;
use crate::lab::payload::command::Command;
use crate::lab::payload::words::Words;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    if let Err(outcome) = session.stage(probe)? {
        return Ok(outcome);
    }
    let (mut transcript, mut paths, mut before) =
        (Transcript::default(), BTreeSet::new(), Memories::new());
    let mut found = None;
    for command in probe.commands() {
        paths.extend(command.destination().map(String::from));
        paths.extend(moves(command, &before).into_iter().map(|(_, new)| new));
        let views = paths.iter().map(|path| Command::view(path));
        let seen =
            session.exchange(&[command.clone()].into_iter().chain(views).collect::<Vec<_>>())?;
        transcript.halt = seen.halt;
        let (None, [reply, views @ ..]) = (&transcript.halt, &seen.replies[..]) else { break };
        transcript.replies.push(reply.clone());
        let after = memories(&paths, views);
        found = judge(probe, command, &before, &after);
        if found.is_some() {
            break;
        }
        before = after;
    }
    let found = found.map(|found| session.with_replies(found, &transcript.replies));
    Ok(session.conclude(probe, transcript)?.outcome.and(found))
}

/// A directory is left out, since its listing may quote what it holds.
fn memories(paths: &BTreeSet<String>, views: &[String]) -> Memories {
    let tokens = |view| Words::tokens_in(view).into_iter().map(String::from).collect::<Vec<_>>();
    let shown = paths.iter().zip(views).map(|(path, view)| (path.clone(), tokens(view)));
    let mut memories: Memories = shown.filter(|(_, tokens)| !tokens.is_empty()).collect();
    let all = memories.clone();
    let quotes_child = |path: &String, tokens: &[String]| {
        let mut children = all.iter().filter(|(other, _)| other.starts_with(&format!("{path}/")));
        !path.ends_with(".md") && children.any(|(_, own)| tokens.contains(&own[0]))
    };
    memories.retain(|path, tokens| !quotes_child(path, tokens));
    memories
}
