//! Changes a tree of files. Each change is on disk when it returns.

use std::fs::File;

use rustix::fs::Stat;
use rustix::io::Errno;

use super::entry::{self, Place, describe, failure, if_present, require_file};
use super::resolve::{self, Name, Names, Purpose};
use super::scratch::{self, Destination};
use super::tree::{Directory, Tree, lookup_failure};
use crate::store::{ErrorKind, Kind, StoreError};

impl Tree<'_> {
    pub(crate) fn create(&self, path: &[&[u8]], content: &[u8]) -> Result<(), StoreError> {
        self.at_destination(self.target(path)?, |to, present| match present {
            Some(_) => Err(ErrorKind::AlreadyExists.into()),
            None => scratch::publish(&self.root, to, content, None),
        })
    }

    pub(crate) fn write(&self, path: &[&[u8]], content: &[u8]) -> Result<(), StoreError> {
        self.write_at(self.target(path)?, content)
    }

    pub(crate) fn delete(&self, path: &[&[u8]]) -> Result<(), StoreError> {
        self.delete_at(self.target(path)?)
    }

    pub(crate) fn rename(&self, from: &[&[u8]], to: &[&[u8]]) -> Result<(), StoreError> {
        let (source, destination) = (self.target(from)?, self.target(to)?);
        if to != from && to.starts_with(from) {
            return Err(ErrorKind::IntoItself.into());
        }
        let (parent, name, stat) = self.source(source)?;
        if describe(&stat).kind() != Kind::Directory {
            require_file(describe(&stat))?;
        }
        self.at_destination(destination, |to, present| {
            if present.is_some() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            scratch::clear(&self.root);
            move_creating_parents((&parent, name), to)
        })
    }

    pub(super) fn write_at(&self, path: Names, content: &[u8]) -> Result<(), StoreError> {
        self.at_destination(path, |to, present| {
            if let Some(old) = &present {
                require_file(describe(old))?;
            }
            scratch::publish(&self.root, to, content, present.as_ref())
        })
    }

    pub(super) fn delete_at(&self, path: Names) -> Result<(), StoreError> {
        let (parent, name, stat) = self.source(path)?;
        if describe(&stat).kind() == Kind::Directory {
            return scratch::discard(&self.root, (&parent, name), self.may_have_stuck);
        }
        scratch::clear(&self.root);
        entry::unlink(&parent, name).map_err(failure)?;
        entry::confirm(&parent)
    }

    fn target<'n>(&self, path: &'n [&'n [u8]]) -> Result<Names<'n>, StoreError> {
        self.access.require_write()?;
        if path.is_empty() {
            return Err(ErrorKind::Root.into());
        }
        Ok(Names::from_command(path)?)
    }

    fn source<'n>(&self, path: Names<'n>) -> Result<(Directory<'_>, Name<'n>, Stat), StoreError> {
        let (parents, name) = path.split_last().ok_or(ErrorKind::Root)?;
        let parent = self.directory(parents, Purpose::Directory).map_err(lookup_failure)?;
        let stat = resolve::stat(&parent, name).map_err(failure)?;
        Ok((parent, name, stat))
    }

    /// Finds how much of `path` exists. `work` also learns what is at the whole path, if anything.
    fn at_destination(
        &self,
        path: Names,
        work: impl FnOnce(&Destination, Option<Stat>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let (parents, name) = path.split_last().ok_or(ErrorKind::Root)?;
        let mut existing = (parents, name);
        let parent = loop {
            match self.directory(existing.0, Purpose::Directory) {
                Err(Errno::NOENT) => existing = existing.0.split_last().ok_or(ErrorKind::Root)?,
                opened => break opened.map_err(failure)?,
            }
        };
        let below = path.skip(existing.0.len() + 1);
        let present = match below.len() {
            0 => if_present(resolve::stat(&parent, name)).map_err(failure)?,
            _ => None,
        };
        work(&Destination { parent: &parent, name: existing.1, below }, present)
    }
}

/// The parents are made in plain sight. Made in the scratch place, they would take what is being
/// moved out of sight with them, and a crash would lose it.
fn move_creating_parents(from: Place, to: &Destination) -> Result<(), StoreError> {
    let mut made: Vec<(Name, File)> = Vec::new();
    let mut name = to.name;
    let parents_made = to.below.iter().try_for_each(|next| {
        let directory = entry::create_directory(innermost(&made, to), name)?;
        made.push((std::mem::replace(&mut name, next), directory));
        entry::sync_directory(innermost(&made[..made.len() - 1], to))
    });
    if let Err(errno) =
        parents_made.and_then(|()| entry::rename(from, (innermost(&made, to), name)))
    {
        while let Some((name, _)) = made.pop() {
            let _ = entry::remove_directory(innermost(&made, to), name);
        }
        return Err(match errno {
            // On a disk that folds case, `a` and `A/b` pass the check of their names.
            Errno::INVAL => ErrorKind::IntoItself.into(),
            _ => failure(errno),
        });
    }
    entry::confirm(innermost(&made, to))?;
    entry::confirm(from.0)
}

fn innermost<'a>(made: &'a [(Name, File)], to: &Destination<'a>) -> &'a File {
    made.last().map_or(to.parent, |(_, directory)| directory)
}
