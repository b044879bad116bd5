//! Notes: one small file for each key, in a reserved directory.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;

use super::entry::{self, PRIVATE_FILE, failure, if_present};
use super::resolve::{self, Name, Names, Purpose};
use super::tree::{Tree, keys};
use crate::store::{ErrorKind, Key, Kind, StoreError};

impl Tree<'_> {
    pub(super) fn note(&self, key: Key) -> Result<Option<Vec<u8>>, StoreError> {
        let opened = self.route.open(&self.root, Names::new(&path_of(key))?, Purpose::Read);
        let Some(mut file) = if_present(opened).map_err(failure)? else {
            return Ok(None);
        };
        entry::require_open_file(&file)?;
        let mut value = Vec::new();
        file.read_to_end(&mut value)?;
        Ok(Some(value))
    }

    pub(super) fn note_keys(&self) -> Result<Vec<String>, StoreError> {
        let notes = self.notes_directory()?;
        notes.map_or(Ok(Vec::new()), |notes| keys(&notes, Kind::File))
    }

    fn notes_directory(&self) -> Result<Option<File>, StoreError> {
        if_present(resolve::open_entry(&self.root, Name::NOTES, Purpose::Directory))
            .map_err(failure)
    }

    pub(super) fn set_note(&self, key: Key, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.access.require_write()?;
        let path = path_of(key);
        let path = Names::new(&path)?;
        let Some(value) = value else {
            return match self.delete_at(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                result => result,
            };
        };
        // A reader holds no lock, and may make the directory and then the note just before we do.
        for _ in 0..2 {
            match self.write_at(path, value) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                result => return result,
            }
        }
        self.write_at(path, value)
    }

    /// Writes in place: the scratch name is the writer's, and ext4 flushes a file that is renamed
    /// over another.
    pub(super) fn jot_note(&self, key: Key, value: &[u8]) -> Result<(), StoreError> {
        let path = path_of(key);
        let name = Name::new(path[1]).ok_or(ErrorKind::BadName)?;
        if value.is_empty() {
            let removed =
                self.notes_directory()?.map_or(Ok(()), |notes| entry::unlink(&notes, name));
            return if_present(removed).map(drop).map_err(failure);
        }
        let opened = match self.route.open(&self.root, Names::new(&path)?, Purpose::Update) {
            Err(rustix::io::Errno::NOENT) => {
                entry::open_or_create_directory(&self.root, Name::NOTES)
                    .and_then(|notes| resolve::open_entry(&notes, name, Purpose::Update))
            }
            opened => opened,
        };
        // The directory can only be missing now if the partition has just been erased.
        let Some(file) = if_present(opened).map_err(failure)? else {
            return Ok(());
        };
        let old = entry::require_open_file(&file)?;
        if old.size() == 0 {
            entry::set_mode(&file, PRIVATE_FILE).map_err(failure)?;
        } else if old.size() > value.len() as u64 {
            file.set_len(0)?;
        }
        Ok(file.write_all_at(value, 0)?)
    }
}

fn path_of(key: Key<'_>) -> [&[u8]; 2] {
    [Name::NOTES.as_bytes(), key.as_str().as_bytes()]
}
