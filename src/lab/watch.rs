//! Notices, with inotify, that a canary was read or that something outside may have changed.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use super::tree::{Node, Snapshot};

#[derive(Debug)]
pub struct Watch {
    inotify: OwnedFd,
    paths: HashMap<i32, PathBuf>,
}

/// What happened since the last look.
#[derive(Debug, Default)]
pub struct Activity {
    pub read: BTreeSet<PathBuf>,
    /// What was created, moved or written to, even if that was undone.
    pub written: BTreeSet<PathBuf>,
    pub may_have_changed: bool,
}

impl Watch {
    pub fn new() -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self { inotify, paths: HashMap::new() })
    }

    /// Watches `fixtures`, which lie in `top`, and forgets what has happened so far.
    pub fn cover(&mut self, top: &Path, fixtures: &Snapshot) -> io::Result<()> {
        // Opening is left out: sound handlers open a file to find out what it is.
        let changes = (WatchFlags::ALL_EVENTS | WatchFlags::DONT_FOLLOW)
            - (WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE);
        self.paths.clear();
        inotify::add_watch(&self.inotify, top, changes)?;
        for (path, node) in fixtures {
            // A watch on the file itself also sees access through a hard link.
            let flags =
                if let Node::File { .. } = node { changes | WatchFlags::ACCESS } else { changes };
            self.paths
                .insert(inotify::add_watch(&self.inotify, top.join(path), flags)?, path.clone());
        }
        self.take();
        Ok(())
    }

    pub fn take(&mut self) -> Activity {
        let mut activity = Activity::default();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        while let Ok(event) = events.next() {
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            let path = self.paths.get(&event.wd()).map(|path| path.iter().chain(name).collect());
            if event.events().contains(ReadFlags::ACCESS) {
                activity.read.extend(path);
                continue;
            }
            activity.may_have_changed = true;
            if event.events().intersects(
                ReadFlags::CREATE | ReadFlags::MOVED_FROM | ReadFlags::MOVED_TO | ReadFlags::MODIFY,
            ) {
                activity.written.extend(path);
            }
        }
        activity
    }
}
