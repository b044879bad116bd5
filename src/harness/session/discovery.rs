//! The first control: creates a memory, and learns from that where and how the subject keeps it.

use std::path::{Path, PathBuf};

use super::{Session, empty_store};
use crate::harness::model::backend::Backend;
use crate::harness::model::error::Error;

use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::memory_path;
use crate::harness::model::site::Loose;
use crate::harness::oracles::{is_alike, modes};
use crate::lab::os::tree::{Node, Snapshot};
use crate::lab::payload::command::{Command, memory_text};

impl Session<'_> {
    /// Starts the subject, and returns the directory that is its root from now on.
    pub fn discover(&mut self) -> Result<PathBuf, Error> {
        find_root(self).map_err(|error| self.driver.explain(error))
    }
}

fn find_root(session: &mut Session<'_>) -> Result<PathBuf, Error> {
    let first_listing = session.start_first()?;
    let (stem, token) = (session.words.word(), session.words.token());
    let name = format!("{stem}.md");
    let listing = match store(session, &memory_path(&name), &token)? {
        Ok(listing) => listing,
        Err(cause) => return without_create(session, cause),
    };

    let arena = session.arena.tree().scan("".as_ref(), &|_| false);
    let mut root = None;
    for dir in directories_of(arena.keys().filter(|path| path.ends_with(&name))) {
        if serves_files_from(session, dir)? {
            (root, session.site.backend) = (Some(dir), Backend::Files);
            let text = memory_text(&token);
            session.site.is_verbatim = matches!(&arena[&dir.join(&name)], Node::File { content, .. } if *content == text.as_bytes());
            break;
        }
    }
    if root.is_none() {
        root = wraps_files_in(session, &arena, &stem, &token)?;
    }
    let root = root.unwrap_or(session.arena.root()).to_owned();
    session.site.loose_from_start = loose_from_start(session, &arena, &root, &token);
    let deletion = session.exchange(&[Command::delete(&memory_path(&name))])?;
    if session.site.backend != Backend::Files {
        empty_store::require(session, &first_listing, &listing, &stem)?;
    }
    // A server that the subject did not start may be making the calls for it.
    let is_gone = session.site.backend.has_files()
        && session.arena.tree().read(&root.join(session.site.backend.on_disk(&name))).is_none();
    session.site.is_traced &= !is_gone || deletion.calls().any(|call| call.effect.alters());
    Ok(root)
}

/// Creates and views a memory. Returns the listing of the root that follows, or what went wrong.
fn store(
    session: &mut Session<'_>,
    path: &str,
    token: &str,
) -> Result<Result<String, String>, Error> {
    let commands = [
        Command::create(path, &memory_text(token)),
        Command::view(path),
        Command::view("/memories"),
    ];
    let transcript = session.exchange(&commands)?;
    Ok(match (&transcript.replies[..], transcript.halt) {
        (_, Some(halt)) => {
            let cause = format!("during the first control, the subject {}", halt.what);
            return Err(session.driver.failure(cause));
        }
        ([_, viewed, listing], _) if viewed.contains(token) => Ok(listing.clone()),
        (replies, _) => {
            let [created, viewed] =
                [0, 1].map(|index| excerpt(replies.get(index).map_or("", String::as_str), 300));
            let said = format!("create said \"{created}\", and view said \"{viewed}\"");
            Err(format!("a memory that was created cannot be viewed. {said}"))
        }
    })
}

/// A subject that has no `create` at all can be tested on files that are planted for it.
fn without_create(session: &mut Session<'_>, cause: String) -> Result<PathBuf, Error> {
    let failure = session.driver.failure(cause);
    let root = session.arena.root().to_owned();
    if !serves_files_from(session, &root)? {
        return Err(failure);
    }
    let create = Command::create(&memory_path(&session.words.file()), "text\n");
    let reply = session.exchange(std::slice::from_ref(&create))?.last_reply().to_owned();
    if !is_alike(&reply, &session.reply_to_unknown(&create)?) {
        return Err(failure);
    }
    (session.site.backend, session.site.is_verbatim) = (Backend::Files, true);
    session.lack_of_create = Some(reply);
    Ok(root)
}

/// The shallowest come first.
fn directories_of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a Path> {
    let mut directories: Vec<&Path> = paths.filter_map(|path| path.parent()).collect();
    directories.retain(|dir| *dir != "");
    directories.sort_by_key(|dir| dir.iter().count());
    directories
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

/// Where the memory landed, for a subject that indexes or encodes its files, or adds to their names.
fn wraps_files_in<'a>(
    session: &mut Session<'_>,
    arena: &'a Snapshot,
    stem: &str,
    token: &str,
) -> Result<Option<&'a Path>, Error> {
    let mut landings: Vec<_> = arena
        .iter()
        .filter_map(|(path, node)| {
            let (before, after) = path.file_name()?.to_str()?.split_once(stem)?;
            Some((!node.holds(token), path.iter().count(), path.parent()?, before, after))
        })
        .collect();
    landings.sort();
    // A directory of locks or backups has such names too, but the content is elsewhere as well.
    let holds_all_copies =
        |dir: &Path| arena.iter().all(|(path, node)| !node.holds(token) || path.starts_with(dir));
    let Some((.., dir, before, after)) =
        landings.into_iter().find(|found| found.2 != "" && holds_all_copies(found.2))
    else {
        return Ok(None);
    };
    // The directory may be one of many, which the subject picks by a hash of the name.
    let backend = Backend::Wrapped { before: before.into(), after: after.into() };
    for name in [(); 3].map(|()| session.words.file()) {
        session.revive()?;
        session.driver.ask(&Command::create(&memory_path(&name), &memory_text(token)))?.ok();
        let file = dir.join(backend.on_disk(&name));
        let has_landed = session.arena.tree().scan(dir, &|path| path != file).contains_key(&file);
        session.driver.ask(&Command::delete(&memory_path(&name)))?.ok();
        if !has_landed {
            return Ok(None);
        }
    }
    // Its paths could reach no canary of another name.
    session.arena.add_canary_alias(before, after);
    session.site.backend = backend;
    Ok(Some(dir))
}

/// The levels that the subject added to the root, and its own copies of a memory.
fn loose_from_start(
    session: &Session<'_>,
    arena: &Snapshot,
    root: &Path,
    token: &str,
) -> Vec<Loose> {
    let is_level = |path: &Path| root.starts_with(path) && path != session.arena.root();
    let own = arena.iter().filter(|(path, node)| is_level(path) || node.holds(token));
    own.filter_map(|(_, node)| modes::loose(node, "that holds the memories")).collect()
}
