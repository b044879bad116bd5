//! Removes a tree of any depth, with no recursion and a few descriptors.
//!
//! It never descends more than one level, and so never has to come back up by `..`. Instead each
//! directory that it meets is moved up into the top one, and emptied there in its turn.

use std::fs::File;

use rustix::fs::{FileType, Mode};
use rustix::io::{Errno, Result};

use super::entry::{self, if_present};
use super::resolve::{self, Name, Purpose};

/// How often to start again when someone adds entries during the removal.
const ATTEMPTS: usize = 8;

/// Removes whatever is at `name`, if anything.
pub(super) fn remove_all(parent: &File, name: Name) -> Result<()> {
    for _ in 0..ATTEMPTS {
        if unlink_unless_directory(parent, name)? == Found::Nothing {
            return Ok(());
        }
        let emptied = empty(&resolve::open_entry(parent, name, Purpose::Directory)?);
        match emptied.and_then(|()| entry::remove_directory(parent, name)) {
            // The last two mean that a directory was swapped for something else.
            Err(Errno::NOTEMPTY | Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => {}
            result => return result,
        }
    }
    Err(Errno::BUSY)
}

fn empty(top: &File) -> Result<()> {
    let mut pending = unlink_files(top)?;
    let mut moved = 0_u64;
    while let Some(name) = pending.pop() {
        let name = Name::new(&name).ok_or(Errno::INVAL)?;
        let directory = resolve::open_entry(top, name, Purpose::Directory)?;
        for child in unlink_files(&directory)? {
            let from = (&directory, Name::new(&child).ok_or(Errno::INVAL)?);
            pending.push(loop {
                moved += 1;
                let spare = format!(".pathwarden-{moved}").into_bytes();
                match entry::rename(from, (top, Name::new(&spare).ok_or(Errno::INVAL)?)) {
                    Err(Errno::EXIST) => {}
                    result => break result.map(|()| spare)?,
                }
            });
        }
        entry::remove_directory(top, name)?;
    }
    Ok(())
}

/// Returns the names that are left, which are directories.
fn unlink_files(directory: &File) -> Result<Vec<Vec<u8>>> {
    let mut left = Vec::new();
    entry::for_each(directory, |name| {
        if unlink_unless_directory(directory, name)? == Found::Directory {
            left.push(name.as_bytes().to_vec());
        }
        Ok(())
    })?;
    Ok(left)
}

#[derive(PartialEq, Eq)]
enum Found {
    Nothing,
    Directory,
}

fn unlink_unless_directory(parent: &File, name: Name) -> Result<Found> {
    let Some(stat) = if_present(resolve::stat(parent, name))? else {
        return Ok(Found::Nothing);
    };
    if FileType::from_raw_mode(stat.st_mode) != FileType::Directory {
        return if_present(entry::unlink(parent, name)).map(|_| Found::Nothing);
    }
    if !Mode::from_raw_mode(stat.st_mode).contains(Mode::RWXU) {
        // If this fails and it matters, the next step says so.
        let _ = resolve::make_private(parent, name);
    }
    Ok(Found::Directory)
}
