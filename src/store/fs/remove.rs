//! Removes a tree of any depth, with a bounded stack and a few descriptors.
//!
//! It never comes back up by `..`, so it must hold each level open. A directory that lies too deep
//! for that, or for the descriptors that are left, is moved up into the top one, and emptied
//! there in its turn.

use std::fs::File;

use rustix::fs::{FileType, Mode};
use rustix::io::{Errno, Result};

use super::entry::{self, if_present};
use super::resolve::{self, Name, Purpose};

/// How often to start again when someone changes the tree during its removal.
const ATTEMPTS: usize = 8;
const MAX_OPEN_LEVELS: usize = 16;

/// Removes whatever is at `name`, if anything.
pub(super) fn remove_all(parent: &File, name: Name) -> Result<()> {
    for _ in 0..ATTEMPTS {
        if unlink_unless_directory(parent, name)? == Found::Nothing {
            return Ok(());
        }
        let removed = resolve::open_entry(parent, name, Purpose::Directory)
            .and_then(|top| Removal { top: &top, moved: 0 }.empty_top())
            .and_then(|()| entry::remove_directory(parent, name));
        match removed {
            // The last two mean that a directory was swapped for something else.
            Err(Errno::NOTEMPTY | Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => {}
            result => return result,
        }
    }
    Err(Errno::BUSY)
}

struct Removal<'a> {
    top: &'a File,
    /// The number in the name of the last directory that was moved up.
    moved: u64,
}

impl Removal<'_> {
    fn empty_top(&mut self) -> Result<()> {
        loop {
            let moved_before = self.moved;
            self.empty(self.top, 0)?;
            if self.moved == moved_before {
                return Ok(());
            }
        }
    }

    fn empty(&mut self, directory: &File, level: usize) -> Result<()> {
        for name in unlink_files(directory)? {
            let name = Name::new(&name).ok_or(Errno::INVAL)?;
            if level == MAX_OPEN_LEVELS {
                self.move_up(directory, name)?;
                continue;
            }
            let emptied = resolve::open_entry(directory, name, Purpose::Directory)
                .and_then(|inner| self.empty(&inner, level + 1));
            match emptied {
                Err(errno) if level > 0 && entry::is_shortage(errno) => {
                    self.move_up(directory, name)?;
                }
                emptied => emptied.and_then(|()| entry::remove_directory(directory, name))?,
            }
        }
        Ok(())
    }

    fn move_up(&mut self, directory: &File, name: Name) -> Result<()> {
        loop {
            self.moved += 1;
            let spare = format!(".pathwarden-{}", self.moved);
            let spare = Name::new(spare.as_bytes()).ok_or(Errno::INVAL)?;
            match entry::rename((directory, name), (self.top, spare)) {
                Err(Errno::EXIST) => {}
                result => return result,
            }
        }
    }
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
