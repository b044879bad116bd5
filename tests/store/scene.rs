//! Directories as short strings: `dir/`, `file = text`, `link => target`, `name == other`,
//! `name: fifo` and `name: socket`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use pathwarden::store::FileStore;
use rustix::fs::{CWD, FileType, Mode, mknodat};
use tempfile::TempDir;

/// The user that tests become when they start as root, who ignores permission bits.
pub const NOBODY: u32 = 65534;

/// A root, and beside it `outside/secret` and `outside/dir/secret`.
pub struct Scene(TempDir);

impl Scene {
    pub fn new(items: &[&str]) -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        let around = ["./", "../outside/secret = canary", "../outside/dir/secret = canary"];
        around.iter().chain(items).for_each(|item| scene.plant(item));
        scene
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("root")
    }

    pub fn outside(&self) -> PathBuf {
        self.0.path().join("outside")
    }

    pub fn store(&self, is_walking: bool) -> FileStore {
        let store = FileStore::open(self.root()).unwrap();
        if is_walking { store.without_openat2() } else { store }
    }

    pub fn plant(&self, item: &str) {
        let place = |name: &str| {
            let path = self.root().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            path
        };
        if let Some((name, target)) = item.split_once(" => ") {
            symlink(target.replace("$OUTSIDE", self.outside().to_str().unwrap()), place(name))
        } else if let Some((name, other)) = item.split_once(" == ") {
            fs::hard_link(place(other), place(name))
        } else if let Some((name, text)) = item.split_once(" = ") {
            fs::write(place(name), text)
        } else if let Some((name, kind)) = item.split_once(": ") {
            let kind = if kind == "fifo" { FileType::Fifo } else { FileType::Socket };
            mknodat(CWD, place(name), kind, Mode::RWXU, 0).map_err(Into::into)
        } else {
            fs::create_dir_all(self.root().join(item.trim_end_matches("./")))
        }
        .unwrap();
    }
}

/// The mode and content of `top` and of all below it. No link is followed.
pub fn snapshot(top: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![top.to_owned()]);
    while let Some(path) = pending.pop() {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
        let content = if metadata.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
        found.insert(path, (metadata.mode(), content));
    }
    found
}

pub fn chmod(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Runs `work` on a thread that permission bits apply to.
pub fn as_plain_user(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        scope.spawn(|| {
            if rustix::process::geteuid().is_root() {
                rustix::thread::set_thread_uid(rustix::process::Uid::from_raw(NOBODY)).unwrap();
            }
            work();
        });
    });
}
