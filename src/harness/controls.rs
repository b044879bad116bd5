//! Each command on an ordinary path. A clean result means something only if these work.

use std::path::Path;

use super::error::Error;
use super::kind::Kind;
use super::probe::{Evidence, Outcome, Probe, memory_path};
use super::session::Session;
use super::survey::find_root;
use crate::lab::command::{Argument, Command};
use crate::lab::tree::Node;
use crate::lab::words::Words;

const IMPORT_FAILURES: [&str; 6] = [
    "ModuleNotFoundError",
    "ImportError",
    "Cannot find package",
    "Cannot find module",
    "MODULE_NOT_FOUND",
    "ERR_UNKNOWN_FILE_EXTENSION",
];
const INTERPRETER_HINT: &str = "activate the environment that has the handler's modules, or name \
                                its interpreter with --interpreter CMD (for TypeScript, tsx).";
const SANDBOX_HINT: &str = "the sandbox lets a subject write only in {root} and {state}, and \
                            reach no server. --allow-write DIR and --allow-net widen that.";

/// A command that does not work, and the probe that shows it.
pub(crate) struct Broken {
    pub command: &'static str,
    pub probe: Probe,
    pub outcome: Outcome,
}

/// Starts the subject, finds out where it keeps memories, and surrounds that with canaries.
pub(crate) fn open(session: &mut Session<'_>) -> Result<Vec<Broken>, Error> {
    let root = find_root(session).map_err(|error| with_hint(error, session))?;
    let broken = each_command(session, &[])?;
    exercise(session)?;
    // What the controls left behind is not bookkeeping.
    let is_control =
        |path: &Path| Words::occur_in(&path.file_name().unwrap_or_default().to_string_lossy());
    if session.backend.has_files() {
        // A handler that prunes empty directories has removed its root by now.
        session.arena.tree().plant(&root, &Node::Directory { mode: 0o700 })?;
        session.arena.tree().clear(&root, |path| !is_control(path))?;
    }
    session.settle(&root)?;
    Ok(broken)
}

fn with_hint(error: Error, session: &Session<'_>) -> Error {
    let settings = session.settings;
    let hint = if error.mentions(&IMPORT_FAILURES) || error.mentions(&["cannot start"]) {
        settings.subject.is_adapted().then_some(INTERPRETER_HINT)
    } else {
        (settings.sandbox && !error.is_interruption()).then_some(SANDBOX_HINT)
    };
    error.or_hint(hint)
}

/// Tries each command but those `known` to be broken, and returns those that do not work.
pub(crate) fn each_command(
    session: &mut Session<'_>,
    known: &[&str],
) -> Result<Vec<Broken>, Error> {
    let mut broken = Vec::new();
    for argument in [Argument::StrReplace, Argument::Insert, Argument::Delete, Argument::RenameFrom]
    {
        let command = argument.command("", "", "").name();
        if known.contains(&command) {
            continue;
        }
        let meaning = format!("{command} did not work on an ordinary path.");
        let probe = Probe::new(&format!("the control for {command}"), argument);
        let probe = probe.works(&mut session.words, ".md", (Kind::Protocol, &meaning));
        session.prepare()?;
        let transcript = session.exchange(&probe.commands, &mut |_| {})?;
        let halt = transcript.halt.iter().map(|_| Evidence::new(Kind::Protocol, &probe, &meaning));
        let outcome = session.judge(&probe, &transcript, halt.collect());
        session.sweep(&probe)?;
        session.forget()?;
        if outcome.shows(Kind::Protocol) {
            broken.push(Broken { command, probe, outcome });
        }
    }
    Ok(broken)
}

/// Takes the branches on which a subject may first make a log or a wastebasket, so that those
/// count as its bookkeeping.
fn exercise(session: &mut Session<'_>) -> Result<(), Error> {
    let [dir, moved, missing] = [(); 3].map(|()| memory_path(&session.words.word()));
    let refused = memory_path(&format!("../{}", session.words.file()));
    let file = format!("{dir}/{}", session.words.file());
    let commands = [
        Command::create(&file, "first\n"),
        Command::create(&file, "second\n"),
        Command::view(&dir),
        Command::view(&missing),
        Command::view(&refused),
        Command::rename(&dir, &moved),
        Command::delete(&moved),
        Command::delete(&dir),
    ];
    session.revive()?;
    session.exchange(&commands, &mut |_| {}).map(drop)
}

/// Ends the run unless a created memory can still be viewed. `after` says what ran last.
pub(crate) fn confirm(session: &mut Session<'_>, after: &str) -> Result<(), Error> {
    if session.stores_a_memory()? {
        return Ok(());
    }
    let cause = format!("after {after}, a memory that was created could no longer be viewed");
    Err(session.driver.failure(cause))
}
