//! The only place where names become descriptors.
//!
//! It is safe with any bytes, whether or not the validator saw them:
//!
//! 1. A [`Name`] is one directory entry. It is never empty, `.` or `..` and holds no `/` or NUL, so
//!    it cannot climb, restart at `/`, or follow a link by a trailing slash.
//! 2. Every open is relative to a directory that is already open, and the kernel itself refuses
//!    links during that same call. No check is made first and trusted later.
//!
//! The rest of the file store passes one such directory and one `Name` to calls that do not follow
//! a last name: `mkdirat`, `renameat`, `unlinkat` and `readdir`.

use std::fs::File;
use std::path::Path;

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::{Errno, Result, retry_on_intr};

use crate::path::MemoryPath;
use crate::store::{ErrorKind, is_reserved};

/// One entry of a directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name<'a>(&'a [u8]);

impl<'a> Name<'a> {
    /// Where a writer prepares a file, and where a deleted directory is taken apart.
    pub const SCRATCH: Name<'static> = Name(b".pathwarden-scratch");
    pub const NOTES: Name<'static> = Name(b".pathwarden-notes-v1");
    pub const PARTITIONS: Name<'static> = Name(b".pathwarden-partitions-v1");

    /// Accepts reserved names too, so a command's names go through [`Names::from_command`].
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let is_entry = !matches!(bytes, b"" | b"." | b"..")
            && bytes.len() <= MemoryPath::MAX_NAME_BYTES
            && !bytes.iter().fold(false, |found, byte| found | matches!(byte, b'/' | 0));
        is_entry.then_some(Self(bytes))
    }

    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }
}

/// A path below a directory, outermost name first. With no names it is that directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Names<'a>(&'a [&'a [u8]]);

impl<'a> Names<'a> {
    /// The store's own path to its bookkeeping.
    pub fn new(names: &'a [&'a [u8]]) -> std::result::Result<Self, ErrorKind> {
        let are_entries = names.iter().all(|name| Name::new(name).is_some());
        are_entries.then_some(Self(names)).ok_or(ErrorKind::BadName)
    }

    /// A path that a command gave, which must not reach the bookkeeping.
    pub fn from_command(names: &'a [&'a [u8]]) -> std::result::Result<Self, ErrorKind> {
        if names.iter().any(|name| is_reserved(name)) {
            return Err(ErrorKind::Reserved);
        }
        Self::new(names)
    }

    pub fn iter(self) -> impl Iterator<Item = Name<'a>> {
        self.0.iter().map(|name| Name(name))
    }

    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn skip(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }

    pub fn split_last(self) -> Option<(Self, Name<'a>)> {
        self.0.split_last().map(|(last, parents)| (Self(parents), Name(last)))
    }
}

/// What a descriptor is for. Callers choose one of these, and never the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Looking up names in a directory.
    Search,
    /// Listing, locking or syncing a directory.
    Directory,
    /// Reading. The caller must `fstat` the result, which may be anything but a link.
    Read,
    /// Writing in place, to a file that is made if missing. The caller must `fstat` this too.
    Update,
    /// Writing to a file that did not exist.
    Create,
}

impl Purpose {
    fn flags_and_mode(self) -> (OFlags, Mode) {
        // A FIFO must not block, nor a terminal become ours.
        let file = OFlags::NONBLOCK | OFlags::NOCTTY;
        let private = Mode::RUSR | Mode::WUSR;
        let (flags, mode) = match self {
            #[cfg(target_os = "linux")]
            Self::Search => (OFlags::PATH | OFlags::DIRECTORY, Mode::empty()),
            #[cfg(not(target_os = "linux"))]
            Self::Search => (OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty()),
            Self::Directory => (OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty()),
            Self::Read => (file | OFlags::RDONLY, Mode::empty()),
            Self::Update => (file | OFlags::WRONLY | OFlags::CREATE, private),
            Self::Create => (file | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL, private),
        };
        (flags | OFlags::CLOEXEC, mode)
    }
}

/// How a path of several names is resolved. Both routes give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// One `openat2` where the kernel allows it, else as [`Route::Walk`].
    Openat2,
    /// One `openat` for each name.
    Walk,
}

impl Route {
    /// Opens `names` below `directory`. A link anywhere on the way gives `ELOOP`.
    pub(super) fn open(self, directory: &File, names: Names, purpose: Purpose) -> Result<File> {
        let Some((parents, last)) = names.split_last() else {
            return open_at(directory, b".", purpose);
        };
        #[cfg(target_os = "linux")]
        if self == Self::Openat2
            && let Some(result) = open_in_one_call(directory, names, purpose)
        {
            return result;
        }
        let mut parent = None;
        for name in parents.iter() {
            parent = Some(open_entry(parent.as_ref().unwrap_or(directory), name, Purpose::Search)?);
        }
        open_entry(parent.as_ref().unwrap_or(directory), last, purpose)
    }
}

/// Returns `None` if the path must be walked instead.
#[cfg(target_os = "linux")]
fn open_in_one_call(directory: &File, names: Names, purpose: Purpose) -> Option<Result<File>> {
    use rustix::fs::{ResolveFlags, openat2};
    const ATTEMPTS: usize = 4;

    let mut buffer = [b'/'; MemoryPath::MAX_BYTES];
    let mut end = 0;
    for Name(name) in names.iter() {
        buffer.get_mut(end..end + name.len())?.copy_from_slice(name);
        end += name.len() + 1;
    }
    *buffer.get_mut(end.checked_sub(1)?)? = 0;
    let path = std::ffi::CStr::from_bytes_with_nul(&buffer[..end]).ok()?;

    let (flags, mode) = purpose.flags_and_mode();
    let confined = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
    for _ in 0..ATTEMPTS {
        match openat2(directory, path, flags, mode, confined) {
            // A rename elsewhere left the kernel unsure that it stayed beneath.
            Err(Errno::AGAIN | Errno::INTR) => {}
            // Linux before 5.6, or a container's seccomp filter.
            Err(Errno::NOSYS | Errno::PERM) => break,
            result => return Some(result.map(File::from)),
        }
    }
    None
}

/// Opens one entry of `directory`. A link gives `ELOOP`.
pub(super) fn open_entry(directory: &File, name: Name, purpose: Purpose) -> Result<File> {
    let file_type = || stat(directory, name).map(|stat| FileType::from_raw_mode(stat.st_mode));
    // Only a courtesy, since opening a device can set it going. Safety does not rest on it.
    if matches!(purpose, Purpose::Read | Purpose::Update)
        && matches!(file_type(), Ok(FileType::BlockDevice | FileType::CharacterDevice))
    {
        return Err(Errno::NXIO);
    }
    open_at(directory, name.0, purpose).map_err(|errno| match errno {
        // What Linux says of a link under `O_DIRECTORY`, and FreeBSD of any link.
        Errno::NOTDIR | Errno::MLINK if file_type() == Ok(FileType::Symlink) => Errno::LOOP,
        _ => errno,
    })
}

fn open_at(directory: &File, name: &[u8], purpose: Purpose) -> Result<File> {
    let (flags, mode) = purpose.flags_and_mode();
    retry_on_intr(|| rustix::fs::openat(directory, name, flags | OFlags::NOFOLLOW, mode))
        .map(File::from)
}

/// Describes one entry of `directory`, without opening or following it.
pub(super) fn stat(directory: &File, name: Name) -> Result<Stat> {
    rustix::fs::statat(directory, name.0, AtFlags::SYMLINK_NOFOLLOW)
}

/// Gives mode 0700 to a directory whose present mode may not even let its owner open it.
pub(super) fn make_private(directory: &File, name: Name) -> Result<()> {
    #[cfg(target_os = "linux")]
    {
        // Linux's `fchmodat` follows links and `fchmod` refuses an `O_PATH` descriptor. This path
        // stands for the descriptor, whatever has happened to the name since.
        use std::os::fd::AsRawFd;
        let pinned = open_entry(directory, name, Purpose::Search)?;
        rustix::fs::chmod(format!("/proc/thread-self/fd/{}", pinned.as_raw_fd()), Mode::RWXU)
    }
    #[cfg(not(target_os = "linux"))]
    rustix::fs::chmodat(directory, name.0, Mode::RWXU, AtFlags::SYMLINK_NOFOLLOW)
}

/// Opens the root, or a directory above it. That path is the operator's, so links are followed.
pub(super) fn open_host_directory(path: &Path, purpose: Purpose) -> Result<File> {
    let (flags, mode) = purpose.flags_and_mode();
    rustix::fs::open(path, flags, mode).map(File::from)
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
