//! Keeps the log where no command can read, change or remove it.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::store::{BACKLOG_SUFFIX, RESERVE_SUFFIX};

/// What is added to a database's name for the files that are kept beside it.
const DATABASE_SUFFIXES: [&str; 6] =
    ["", "-wal", "-shm", "-journal", RESERVE_SUFFIX, BACKLOG_SUFFIX];
/// Linux's own limit.
const MAX_LINKS: usize = 40;

/// Resolves the absolute path `log` one name at a time. Every step must lie outside `store`, not
/// only the last: a model could delete a link in the root that leads out of it.
pub(super) fn require_outside(log: &Path, store: &Path) -> io::Result<()> {
    let store = fs::canonicalize(store)?;
    let mut reached = PathBuf::new();
    let mut rest = log.to_owned();
    let mut links = 0;
    while let Some(component) = rest.components().next() {
        let mut after: PathBuf = rest.components().skip(1).collect();
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            Component::Prefix(_) | Component::RootDir => reached.push(component),
            Component::Normal(name) => {
                check_step(&reached, name, &store)?;
                match fs::read_link(reached.join(name)) {
                    Ok(_) if links == MAX_LINKS => {
                        return Err(refusal("its path has too many links"));
                    }
                    Ok(target) => (links, after) = (links + 1, target.join(after)),
                    Err(_) => reached.push(name),
                }
            }
        }
        rest = after;
    }
    Ok(())
}

fn check_step(directory: &Path, name: &OsStr, store: &Path) -> io::Result<()> {
    if is_same(directory, store) {
        return Err(refusal("it must lie outside the root, where a model cannot reach it"));
    }
    let names_database = |suffix: &&str| {
        let mut database = store.file_name().unwrap_or_default().to_owned();
        database.push(suffix);
        database.eq_ignore_ascii_case(name)
    };
    let is_beside_store = store.parent().is_some_and(|parent| is_same(directory, parent));
    if is_beside_store && store.is_file() && DATABASE_SUFFIXES.iter().any(names_database) {
        return Err(refusal("it must lie outside the database and its journal"));
    }
    Ok(())
}

/// By identity where there is one, which also sees through bind mounts and folded case.
#[cfg(unix)]
fn is_same(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).map(|found| (found.dev(), found.ino()));
    matches!((identity(a), identity(b)), (Ok(a), Ok(b)) if a == b)
}

#[cfg(not(unix))]
fn is_same(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

fn refusal(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason)
}
