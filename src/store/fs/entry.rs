//! Steps on one entry of an open directory.

use std::fs::File;
use std::io;
use std::time::{Duration, SystemTime};

use rustix::fs::{Dir, FileType, Mode, Stat};
use rustix::io::{Errno, Result};

use super::resolve::{self, Name, Purpose};
use crate::store::sync::sync;
use crate::store::{ErrorKind, Kind, Metadata, StoreError};

pub(super) const PRIVATE_FILE: Mode = Mode::RUSR.union(Mode::WUSR);

/// What a failed system call means to a model.
pub(super) fn failure(errno: Errno) -> StoreError {
    match errno {
        Errno::NOENT => ErrorKind::NotFound.into(),
        Errno::EXIST | Errno::NOTEMPTY => ErrorKind::AlreadyExists.into(),
        Errno::ISDIR => ErrorKind::IsDirectory.into(),
        Errno::NOTDIR => ErrorKind::NotDirectory.into(),
        Errno::LOOP => ErrorKind::Link.into(),
        // Opening a socket, or a device with no driver.
        Errno::NXIO | Errno::NODEV => ErrorKind::SpecialFile.into(),
        _ => io::Error::from(errno).into(),
    }
}

pub(super) fn errno(error: io::Error) -> Errno {
    Errno::from_io_error(&error).unwrap_or(Errno::IO)
}

/// Whether a call failed for want of descriptors or memory, and so may work later.
pub(super) fn is_shortage(errno: Errno) -> bool {
    matches!(errno, Errno::MFILE | Errno::NFILE | Errno::NOMEM)
}

/// Turns "no such entry" into `None`.
pub(super) fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Errno::NOENT) => Ok(None),
        result => result.map(Some),
    }
}

// The fields of `Stat` have other types on other systems.
#[allow(clippy::unnecessary_cast)]
pub(super) fn describe(stat: &Stat) -> Metadata {
    let (kind, size) = match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile if stat.st_nlink > 1 => (Kind::HardLinked, 0),
        FileType::RegularFile => (Kind::File, stat.st_size as u64),
        FileType::Directory => (Kind::Directory, 0),
        FileType::Symlink => (Kind::Link, 0),
        _ => (Kind::Special, 0),
    };
    let metadata = Metadata::new(kind, size).with_mode(stat.st_mode as u32 & 0o7777);
    let age = Duration::new((stat.st_mtime as i64).max(0) as u64, stat.st_mtime_nsec as u32);
    SystemTime::UNIX_EPOCH.checked_add(age).map_or(metadata, |time| metadata.with_modified(time))
}

/// Refuses all but a regular file with one name.
pub(super) fn require_file(metadata: Metadata) -> std::result::Result<Metadata, StoreError> {
    let refusal = match metadata.kind() {
        Kind::File => return Ok(metadata),
        Kind::Directory => ErrorKind::IsDirectory,
        Kind::Link => ErrorKind::Link,
        Kind::HardLinked => ErrorKind::HardLink,
        Kind::Special => ErrorKind::SpecialFile,
    };
    Err(refusal.into())
}

/// As [`require_file`], of what was really opened.
pub(super) fn require_open_file(file: &File) -> std::result::Result<Metadata, StoreError> {
    require_file(describe(&rustix::fs::fstat(file).map_err(failure)?))
}

/// Calls `visit` with each name in `directory`.
pub(super) fn for_each(
    directory: &File,
    mut visit: impl FnMut(Name<'_>) -> Result<()>,
) -> Result<()> {
    for entry in Dir::read_from(directory)? {
        if let Some(name) = Name::new(entry?.file_name().to_bytes()) {
            visit(name)?;
        }
    }
    Ok(())
}

/// Makes a directory of mode 0700, whatever the umask, and opens it.
pub(super) fn create_directory(parent: &File, name: Name) -> Result<File> {
    rustix::fs::mkdirat(parent, name.as_bytes(), Mode::RWXU)?;
    let open = || resolve::open_entry(parent, name, Purpose::Directory);
    let opened = match open() {
        Err(Errno::ACCESS) => resolve::make_private(parent, name).and_then(|()| open()),
        opened => opened.and_then(|directory| set_mode(&directory, Mode::RWXU).map(|()| directory)),
    };
    opened.inspect_err(|_| {
        let _ = remove_directory(parent, name);
    })
}

/// Opens a directory that other processes may be making at the same moment.
pub(super) fn open_or_create_directory(parent: &File, name: Name) -> Result<File> {
    match create_directory(parent, name) {
        Err(Errno::EXIST) => resolve::open_entry(parent, name, Purpose::Directory),
        created => created,
    }
}

pub(super) fn remove_directory(parent: &File, name: Name) -> Result<()> {
    rustix::fs::unlinkat(parent, name.as_bytes(), rustix::fs::AtFlags::REMOVEDIR)
}

/// Removes anything but a directory. A link is removed itself.
pub(super) fn unlink(parent: &File, name: Name) -> Result<()> {
    rustix::fs::unlinkat(parent, name.as_bytes(), rustix::fs::AtFlags::empty())
}

/// Sets the mode of something new, from which the umask may have taken bits.
pub(super) fn set_mode(file: &File, mode: Mode) -> Result<()> {
    match rustix::fs::fchmod(file, mode) {
        // A file system without modes, such as FAT.
        Err(Errno::PERM | Errno::NOTSUP | Errno::NOSYS) => Ok(()),
        result => result,
    }
}

pub(super) fn sync_directory(directory: &File) -> Result<()> {
    match sync(directory).map_err(errno) {
        // Some network and FUSE file systems have no such thing.
        Err(Errno::INVAL | Errno::NOTSUP) => Ok(()),
        result => result,
    }
}

/// Syncs a directory in which a change can already be seen.
pub(super) fn confirm(directory: &File) -> std::result::Result<(), StoreError> {
    sync_directory(directory)
        .map_err(|errno| StoreError::from(io::Error::from(errno)).after_the_change())
}

/// An entry, present or not, of an open directory.
pub(super) type Place<'a> = (&'a File, Name<'a>);

pub(super) fn rename_replacing(from: Place, to: Place) -> Result<()> {
    rustix::fs::renameat(from.0, from.1.as_bytes(), to.0, to.1.as_bytes())
}

/// Fails with `EEXIST` if `to` is taken.
pub(super) fn rename(from: Place, to: Place) -> Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        let flags = rustix::fs::RenameFlags::NOREPLACE;
        match rustix::fs::renameat_with(from.0, from.1.as_bytes(), to.0, to.1.as_bytes(), flags) {
            // NFS and some FUSE mounts do not know the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            result => return result,
        }
    }
    rename_after_looking(from, to)
}

/// The lock keeps other writers out between the two calls. `link` and `unlink` would need no lock,
/// but a crash between those would leave a file with two names, which is refused from then on.
fn rename_after_looking(from: Place, to: Place) -> Result<()> {
    match if_present(resolve::stat(to.0, to.1))? {
        Some(_) => Err(Errno::EXIST),
        None => rename_replacing(from, to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rename_for_nfs_replaces_nothing_not_even_a_dangling_link() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a"), "a").unwrap();
        std::fs::write(folder.path().join("b"), "b").unwrap();
        std::os::unix::fs::symlink("nowhere", folder.path().join("link")).unwrap();
        let directory = File::open(folder.path()).unwrap();
        let place = |name: &'static str| (&directory, Name::new(name.as_bytes()).unwrap());

        assert_eq!(rename_after_looking(place("a"), place("b")), Err(Errno::EXIST));
        assert_eq!(rename_after_looking(place("a"), place("link")), Err(Errno::EXIST));
        assert_eq!(rename_after_looking(place("a"), place("c")), Ok(()));
        assert_eq!(std::fs::read(folder.path().join("c")).unwrap(), b"a");
    }
}
