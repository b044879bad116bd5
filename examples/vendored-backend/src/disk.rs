//! What a validator cannot stop: links, races, special files, loose modes and lost updates.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, DirBuilder, DirBuilderExt, File, MetadataExt, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

use crate::path::MemoryPath;

/// The validator refuses a backslash, so no command can name this file.
const DRAFT: &str = ".\\draft";

/// All access goes through an open directory, from which cap-std lets no link lead out, even one
/// that is swapped in during a command. Its errors hold no host path.
pub struct Disk(Dir);

impl Disk {
    pub fn open(root: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(root, cap_std::ambient_authority()).map(Self)
    }

    /// Keeps other processes out until the result is dropped.
    pub fn lock(&self) -> io::Result<std::fs::File> {
        let root = self.0.open(".")?.into_std();
        root.lock()?;
        Ok(root)
    }

    /// A link is never a directory, so that nothing walks or deletes through one.
    pub fn is_directory(&self, path: MemoryPath<'_>) -> bool {
        self.0.symlink_metadata(relative(path)).is_ok_and(|metadata| metadata.is_dir())
    }

    pub fn require_vacant(&self, path: MemoryPath<'_>) -> io::Result<()> {
        match self.0.symlink_metadata(relative(path)) {
            Ok(_) => Err(io::Error::other(format!("{path} already exists"))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn names(&self, path: MemoryPath<'_>) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.0.read_dir(relative(path))? {
            names.extend(entry?.file_name().into_string());
        }
        names.sort();
        Ok(names)
    }

    pub fn read(&self, path: MemoryPath<'_>) -> io::Result<String> {
        // Opening a FIFO would block. The open file is inspected, since its name can be swapped.
        let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
        let mut file =
            self.0.open_with(relative(path), OpenOptions::new().read(true).custom_flags(flags))?;
        let metadata = file.metadata()?;
        if !metadata.is_file() || metadata.nlink() > 1 {
            return Err(io::Error::other(format!("{path} is not a regular file with one name")));
        }
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        Ok(text)
    }

    /// Replaces the name, so a crash leaves a whole file and nothing is written through a link.
    pub fn write(&self, path: MemoryPath<'_>, text: &str) -> io::Result<()> {
        let mut draft = self.new_draft()?;
        draft.write_all(text.as_bytes())?;
        draft.sync_all()?;
        self.make_parents(path)?;
        self.0.rename(DRAFT, &self.0, relative(path))
    }

    pub fn remove(&self, path: MemoryPath<'_>) -> io::Result<()> {
        if self.is_directory(path) {
            self.0.remove_dir_all(relative(path))
        } else {
            self.0.remove_file(relative(path))
        }
    }

    pub fn rename(&self, old: MemoryPath<'_>, new: MemoryPath<'_>) -> io::Result<()> {
        // Without a source, no parent is to be made.
        self.0.symlink_metadata(relative(old))?;
        self.make_parents(new)?;
        self.0.rename(relative(old), &self.0, relative(new))
    }

    fn new_draft(&self) -> io::Result<File> {
        // A crash may have left one. If it cannot be removed, `create_new` says so.
        let _ = self.0.remove_file(DRAFT);
        self.0.open_with(DRAFT, OpenOptions::new().write(true).create_new(true).mode(0o600))
    }

    fn make_parents(&self, path: MemoryPath<'_>) -> io::Result<()> {
        let Some(parent) = path.parent().filter(|parent| !parent.is_root()) else { return Ok(()) };
        self.0.create_dir_with(relative(parent), DirBuilder::new().recursive(true).mode(0o700))
    }
}

/// The names are used as they are: never decoded, normalised or trimmed.
fn relative(path: MemoryPath<'_>) -> PathBuf {
    if path.is_root() { ".".into() } else { path.names().collect() }
}
