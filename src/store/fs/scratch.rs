//! Makes changes whole, by doing the slow part under a name that no model can see.
//!
//! Writers take turns, so they share one scratch name in the root. Each clears it first, and that
//! is all the recovery that a crash needs.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{Mode, Stat};
use rustix::io::{Errno, Result};
use rustix::process::geteuid;

use super::entry::{self, PRIVATE_FILE, Place, failure};
use super::remove::remove_all;
use super::resolve::{self, Name, Names, Purpose};
use crate::store::sync::sync;
use crate::store::{STUCK_PREFIX, StoreError};

/// Where something new goes.
pub(super) struct Destination<'a> {
    /// The deepest directory of the path that exists.
    pub parent: &'a File,
    /// The next name.
    pub name: Name<'a>,
    /// The rest of the path. If there is any, `name` is a missing directory.
    pub below: Names<'a>,
}

/// Puts a file and its missing parents in place with one rename. Only with `old`, the file that is
/// there, does it replace anything.
pub(super) fn publish(
    root: &File,
    to: &Destination,
    content: &[u8],
    old: Option<&Stat>,
) -> std::result::Result<(), StoreError> {
    let rename = if old.is_some() { entry::rename_replacing } else { entry::rename };
    with_scratch(root, to.parent, |base| {
        prepare(base, to.below, content, old)
            .and_then(|()| rename((base, Name::SCRATCH), (to.parent, to.name)))
            .inspect_err(|_| clear(base))
    })
    .map_err(failure)?;
    entry::confirm(to.parent)
}

fn prepare(base: &File, below: Names, content: &[u8], old: Option<&Stat>) -> Result<()> {
    let (mut parent, mut name) = (None, Name::SCRATCH);
    for next in below.iter() {
        let directory = entry::create_directory(parent.as_ref().unwrap_or(base), name)?;
        parent.as_ref().map_or(Ok(()), entry::sync_directory)?;
        (parent, name) = (Some(directory), next);
    }
    let mut file = resolve::open_entry(parent.as_ref().unwrap_or(base), name, Purpose::Create)?;
    old.map_or_else(|| entry::set_mode(&file, PRIVATE_FILE), |old| inherit(&file, old, base))?;
    file.write_all(content).and_then(|()| sync(&file)).map_err(entry::errno)?;
    parent.as_ref().map_or(Ok(()), entry::sync_directory)
}

/// The mode admits only the owner, so an edit by root must not take a file from the user whose
/// folder this is. Nobody else is given one: they could have swapped theirs in to read the text.
fn inherit(file: &File, old: &Stat, base: &File) -> Result<()> {
    entry::set_mode(file, Mode::from_raw_mode(old.st_mode) & Mode::RWXU)?;
    if old.st_uid != geteuid().as_raw() && old.st_uid == rustix::fs::fstat(base)?.st_uid {
        // Only root may give a file away.
        let _ = std::os::unix::fs::fchown(file, Some(old.st_uid), Some(old.st_gid));
    }
    Ok(())
}

/// Takes a directory out of sight with one rename, then takes it apart. If some of it is left,
/// this sets `may_have_stuck`.
pub(super) fn discard(
    root: &File,
    (parent, name): Place,
    may_have_stuck: &AtomicBool,
) -> std::result::Result<(), StoreError> {
    let discarded = with_scratch(root, parent, |base| {
        entry::rename((parent, name), (base, Name::SCRATCH))?;
        let confirmed = entry::confirm(parent);
        if remove_all(base, Name::SCRATCH).is_err() {
            set_aside(base);
            may_have_stuck.store(true, Ordering::Relaxed);
        }
        Ok(confirmed)
    });
    match discarded {
        // A full disk may have no room for the new name, and deleting is the way out of that.
        // overlayfs moves no directory that came with a container's image.
        Err(Errno::NOSPC | Errno::DQUOT | Errno::XDEV) => {
            remove_all(parent, name).map_err(failure).and_then(|()| entry::confirm(parent))
        }
        result => result.map_err(failure)?,
    }
}

/// Runs `work` with a directory whose scratch name is free, and from which `parent` can be reached
/// by a rename.
fn with_scratch<T>(root: &File, parent: &File, work: impl Fn(&File) -> Result<T>) -> Result<T> {
    clear(root);
    match work(root) {
        // Another file system is mounted inside the root.
        Err(Errno::XDEV) => {
            clear(parent);
            work(parent)
        }
        result => result,
    }
}

/// Frees the scratch name.
pub(super) fn clear(base: &File) {
    if remove_all(base, Name::SCRATCH).is_err() {
        set_aside(base);
    }
}

/// What cannot be removed, such as another user's directory, must neither block nor slow every
/// later write.
fn set_aside(base: &File) {
    if let Ok(stat) = resolve::stat(base, Name::SCRATCH)
        && let Some(aside) = Name::new(format!("{STUCK_PREFIX}{}", stat.st_ino).as_bytes())
    {
        // If this fails too, so does the next use of the name, with the cause.
        let _ = entry::rename((base, Name::SCRATCH), (base, aside));
    }
}

/// Tries again to remove what was set aside. That takes a listing of the root, so it is done only
/// while `may_have_stuck` is set, which it stays for as long as a shortage is the obstacle.
pub(super) fn retry_stuck(root: &File, may_have_stuck: &AtomicBool) {
    if !may_have_stuck.swap(false, Ordering::Relaxed) {
        return;
    }
    let mut stuck = Vec::new();
    let listed = entry::for_each(root, |name| {
        if name.as_bytes().starts_with(STUCK_PREFIX.as_bytes()) {
            stuck.push(name.as_bytes().to_vec());
        }
        Ok(())
    });
    let removals = stuck.iter().filter_map(|name| Some(remove_all(root, Name::new(name)?)));
    for outcome in removals.chain([listed]) {
        may_have_stuck.fetch_or(outcome.is_err_and(entry::is_shortage), Ordering::Relaxed);
    }
}
