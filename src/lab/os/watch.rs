//! Notices, with inotify, what is read, listed or changed among some files.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

#[derive(Debug)]
pub struct Watch {
    inotify: OwnedFd,
    paths: HashMap<i32, PathBuf>,
}

/// What happened since the last look, to what is watched and to the entries of watched directories.
#[derive(Debug, Default)]
pub struct Activity {
    /// Files that were read, and directories that were listed.
    pub read: BTreeSet<PathBuf>,
    /// What was created, moved or written to, even if that was undone.
    pub written: BTreeSet<PathBuf>,
    /// All that may have changed in any way.
    pub touched: BTreeSet<PathBuf>,
    /// The kernel's queue was full, so more happened than is told here.
    pub has_overflowed: bool,
}

impl Watch {
    pub fn new() -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self { inotify, paths: HashMap::new() })
    }

    /// Watches `top` and `paths`, which are relative to it, and forgets what has happened so far. A
    /// watch on a file itself also sees access through a hard link.
    pub fn cover<'a>(
        &mut self,
        top: &Path,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> io::Result<()> {
        // Opening is left out: sound handlers open a file to find out what it is.
        let flags = (WatchFlags::ALL_EVENTS | WatchFlags::DONT_FOLLOW)
            - (WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE);
        self.paths.clear();
        for path in paths.cloned().chain([PathBuf::new()]) {
            self.paths.insert(inotify::add_watch(&self.inotify, top.join(&path), flags)?, path);
        }
        self.take();
        Ok(())
    }

    pub fn take(&mut self) -> Activity {
        let mut activity = Activity::default();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        while let Ok(event) = events.next() {
            activity.has_overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            let Some(watched) = self.paths.get(&event.wd()) else { continue };
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            let path: PathBuf = watched.iter().chain(name).collect();
            if event.events().contains(ReadFlags::ACCESS) {
                activity.read.insert(path);
                continue;
            }
            if event.events().intersects(
                ReadFlags::CREATE | ReadFlags::MOVED_FROM | ReadFlags::MOVED_TO | ReadFlags::MODIFY,
            ) {
                activity.written.insert(path.clone());
            }
            activity.touched.insert(path);
        }
        activity
    }
}
