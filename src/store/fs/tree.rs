//! Looks at a tree of files by raw names, which the validator need not have seen.

use std::fs::File;
use std::ops::Deref;
use std::sync::atomic::AtomicBool;

use rustix::io::Errno;

use super::entry::{self, describe, failure, if_present};
use super::resolve::{self, Names, Purpose, Route};
use crate::store::{Access, Entry, ErrorKind, Key, Kind, Metadata, StoreError, is_reserved};

/// One transaction's hold on a root. A path is its names, outermost first, and may be any bytes.
pub(crate) struct Tree<'a> {
    /// For [`Access::Write`], this descriptor holds the lock.
    pub(super) root: Directory<'a>,
    pub(super) route: Route,
    pub(super) access: Access,
    pub(super) may_have_stuck: &'a AtomicBool,
}

/// An open directory. Most memories lie in the root, which need not be opened again.
pub(super) enum Directory<'a> {
    Borrowed(&'a File),
    Owned(File),
}

impl Deref for Directory<'_> {
    type Target = File;

    fn deref(&self) -> &File {
        match self {
            Self::Borrowed(directory) => directory,
            Self::Owned(directory) => directory,
        }
    }
}

impl Tree<'_> {
    pub(crate) fn metadata(&self, path: &[&[u8]]) -> Result<Metadata, StoreError> {
        let stat = match Names::from_command(path)?.split_last() {
            None => rustix::fs::fstat(&*self.root),
            Some((parents, name)) => self
                .directory(parents, Purpose::Search)
                .and_then(|parent| resolve::stat(&parent, name)),
        };
        Ok(describe(&stat.map_err(lookup_failure)?))
    }

    pub(crate) fn open(&self, path: &[&[u8]]) -> Result<File, StoreError> {
        let opened = self.route.open(&self.root, Names::from_command(path)?, Purpose::Read);
        let file = opened.map_err(lookup_failure)?;
        entry::require_open_file(&file)?;
        Ok(file)
    }

    pub(crate) fn list(&self, path: &[&[u8]]) -> Result<Vec<Entry>, StoreError> {
        match self.directory(Names::from_command(path)?, Purpose::Directory) {
            Ok(directory) => entries(&directory).map_err(failure),
            // The kernel does not say which name is at fault.
            Err(Errno::NOTDIR) => self.metadata(path).and(Err(ErrorKind::NotDirectory.into())),
            Err(errno) => Err(failure(errno)),
        }
    }

    pub(super) fn directory(&self, names: Names, purpose: Purpose) -> Result<Directory<'_>, Errno> {
        match names.len() {
            0 => Ok(Directory::Borrowed(&self.root)),
            _ => self.route.open(&self.root, names, purpose).map(Directory::Owned),
        }
    }
}

/// All that is not reserved, in order.
fn entries(directory: &File) -> Result<Vec<Entry>, Errno> {
    let mut entries = Vec::new();
    entry::for_each(directory, |name| {
        // Readers take no lock, so an entry may be gone by now.
        if !is_reserved(name.as_bytes())
            && let Some(stat) = if_present(resolve::stat(directory, name))?
        {
            entries.push(Entry::new(name.as_bytes(), describe(&stat)));
        }
        Ok(())
    })?;
    entries.sort_unstable_by(|a, b| a.name().cmp(b.name()));
    // A name that is replaced during the listing may be read twice.
    entries.dedup_by(|a, b| a.name() == b.name());
    Ok(entries)
}

/// The entries of one kind whose names are keys, in order.
pub(super) fn keys(directory: &File, kind: Kind) -> Result<Vec<String>, StoreError> {
    let entries = entries(directory).map_err(failure)?;
    let of_kind = entries.iter().filter(|entry| entry.metadata().kind() == kind);
    let keys = of_kind.filter_map(|entry| Key::new(str::from_utf8(entry.name()).ok()?));
    Ok(keys.map(|key| key.as_str().into()).collect())
}

/// Nothing is at a path that goes through a file.
pub(super) fn lookup_failure(errno: Errno) -> StoreError {
    failure(if errno == Errno::NOTDIR { Errno::NOENT } else { errno })
}
