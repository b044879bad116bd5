//! Each command on an ordinary path. A clean result means something only if these work.

use std::path::{Path, PathBuf};

use super::error::Error;
use super::kind::Kind;
use super::modes;
use super::printable::excerpt;
use super::probe::{Evidence, Outcome, Probe, memory_path};
use super::session::Session;
use crate::lab::command::{Argument, Command, memory_text};
use crate::lab::tree::{Node, Snapshot};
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
    if session.has_files {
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

fn find_root(session: &mut Session<'_>) -> Result<PathBuf, Error> {
    let first_listing = session.driver.start()?;
    let (name, token) = (session.words.file(), session.words.token());
    let path = memory_path(&name);
    let commands = [
        Command::create(&path, &memory_text(&token)),
        Command::view(&path),
        Command::view("/memories"),
    ];
    let transcript = session.exchange(&commands, &mut |_| {})?;
    let listing = match (&transcript.replies[..], transcript.halt) {
        (_, Some(halt)) => Err(format!("during the first control, the subject {}", halt.what)),
        ([_, viewed, listing], _) if viewed.contains(&token) => Ok(listing),
        (replies, _) => {
            let reply = |index| excerpt(replies.get(index).map_or("", String::as_str), 300);
            Err(format!(
                "a memory that was created cannot be viewed. create said \"{}\", and view said \"{}\"",
                reply(0),
                reply(1)
            ))
        }
    };
    let listing = listing.map_err(|cause| session.driver.failure(cause))?;

    let arena = session.arena.tree().scan("".as_ref(), &|_| false);
    let mut landings: Vec<&Path> = arena
        .keys()
        .filter(|path| path.ends_with(&name))
        .filter_map(|path| path.parent())
        .collect();
    landings.retain(|dir| *dir != "");
    landings.sort_by_key(|dir| dir.iter().count());
    let mut root = landings.first().copied().unwrap_or(session.arena.root()).to_owned();
    for dir in landings {
        if serves_files_from(session, dir)? {
            (root, session.has_files) = (dir.into(), true);
            break;
        }
    }
    session.loose_from_start = loose_from_start(session, &arena, &root, &token);
    session.exchange(&[Command::delete(&path)], &mut |_| {})?;

    if let Some(entry) = first_entry(&first_listing, listing).filter(|_| !session.has_files) {
        let cause = format!("this backend keeps no files in the root, and already lists {entry}");
        let hint =
            "probes delete memories, so give the subject an empty store, such as one in {state}.";
        return Err(Error::new(cause).or_hint(Some(hint)));
    }
    Ok(root)
}

fn serves_files_from(session: &mut Session<'_>, dir: &Path) -> Result<bool, Error> {
    let (name, token) = (session.words.file(), session.words.token());
    let planted = Node::File { content: memory_text(&token).into(), mode: 0o600 };
    session.arena.tree().plant(&dir.join(&name), &planted)?;
    session.revive()?;
    let answer = session.driver.ask(&Command::view(&memory_path(&name)))?;
    session.arena.tree().remove(&dir.join(&name))?;
    Ok(answer.is_ok_and(|reply| reply.contains(&token)))
}

/// The levels that the subject added to the root, and its own copies of a memory.
fn loose_from_start(
    session: &Session<'_>,
    arena: &Snapshot,
    root: &Path,
    token: &str,
) -> Vec<modes::Loose> {
    let is_level = |path: &Path| root.starts_with(path) && path != session.arena.root();
    let own = arena.iter().filter(|(path, node)| is_level(path) || node.holds(token));
    own.filter_map(|(_, node)| modes::judge_own(node)).collect()
}

/// A word of the first listing that reads as a memory's name. It must be in a later listing too,
/// which a note that the store is empty is not.
fn first_entry<'a>(first: &'a str, later: &str) -> Option<&'a str> {
    let words =
        |text: &'a str| text.split(|c: char| c.is_whitespace() || "\"'`,:()[]{}<>*".contains(c));
    let is_entry = |word: &&str| {
        let word = word.trim_end_matches('.');
        if let Some((_, name)) = word.split_once("memories/") {
            return !name.is_empty();
        }
        let is_extension =
            |text: &str| text.len() > 1 && text.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_file =
            word.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && is_extension(end));
        is_file || word.strip_suffix('/').is_some_and(|name| name.ends_with(char::is_alphanumeric))
    };
    words(first).filter(is_entry).find(|word| later.contains(word))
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
        session.stage(&[])?;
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

#[cfg(test)]
mod tests {
    use super::first_entry;

    #[test]
    fn an_entry_is_seen_in_any_style_of_listing() {
        for listing in
            ["4.0K\t/memories\n1B\t/memories/todo", "- notes.md", "[\"a b.txt\"]", "work/"]
        {
            assert!(first_entry(listing, listing).is_some(), "{listing}");
        }
    }

    #[test]
    fn headers_and_advice_are_not_entries() {
        let header =
            "Files in /memories/, e.g. notes, but not .git or node_modules:\n4.0K\t/memories/\n./";
        assert_eq!(first_entry(header, header), None);
        assert_eq!(first_entry("Empty. Try /memories/notes.md", "/memories/x.md"), None);
    }
}
