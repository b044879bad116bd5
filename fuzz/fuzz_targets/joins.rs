//! Tests the public oracles. No sound join may fail, and with `PATHWARDEN_FAULT` set, the flawed
//! join of that name must.

#![no_main]

#[allow(dead_code, reason = "only the tests read a fault's message")]
#[path = "../../tests/fuzz/joins.rs"]
mod joins;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use cap_std::fs::Dir;
use joins::{FAULTS, Fault, lexical};
use pathwarden::fuzz::{Misreading, Promises};
use pathwarden::{MemoryPath, RelativePath};
use tempfile::TempDir;

static FAULT: LazyLock<Option<&Fault>> = LazyLock::new(|| {
    let name = env::var("PATHWARDEN_FAULT").ok()?;
    Some(FAULTS.iter().find(|fault| fault.name == name).expect("a fault has that name"))
});

// A thread's own values are dropped at exit, where a static one would leave its directory behind.
thread_local!(static DISK: Disk = Disk::new().expect("a temporary directory can be made"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| match *FAULT {
    Some(fault) => (fault.promises)().join(data, fault.join),
    None => check_sound_joins(data),
});

fn check_sound_joins(data: &[u8]) {
    let ordinary = Promises::new().accepts_ordinary_names();
    ordinary.join(data, |root, s| lexical(root, s, |path, root| Path::new(path).starts_with(root)));
    DISK.with(|Disk { root, opened, .. }| {
        let cap_std = |root: &Path, s: &str| Some(root.join(opened.canonicalize(s).ok()?));
        Promises::new().root(root).join(data, cap_std);
    });
    let all = ordinary.then(Misreading::ALL).windows();
    all.validator(data, |path| MemoryPath::parse(path).is_ok());
    let relative = |root: &Path, s: &str| Some(root.join(RelativePath::parse(s).ok()?.as_str()));
    all.refuses_the_root().join(data, relative);
}

/// cap-std answers only for what exists, so there is something to reach on both sides of the root.
struct Disk {
    root: PathBuf,
    opened: Dir,
    _folder: TempDir,
}

impl Disk {
    fn new() -> std::io::Result<Self> {
        let folder = TempDir::new()?;
        for directory in ["memories/dir", "memories/d", "memories_old", "memories", "."] {
            fs::create_dir_all(folder.path().join(directory))?;
            fs::write(folder.path().join(directory).join("notes.md"), "")?;
        }
        let root = folder.path().join("memories");
        let opened = Dir::open_ambient_dir(&root, cap_std::ambient_authority())?;
        Ok(Self { root, opened, _folder: folder })
    }
}
