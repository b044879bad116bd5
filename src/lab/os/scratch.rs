//! Picks the place for an arena.

use std::fs::Permissions;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::{env, io};

use rustix::fs::{Access, StatVfsMountFlags, access, statvfs};
use tempfile::TempDir;

const IN_MEMORY: &str = "/dev/shm";
/// A container's may hold only 64 MiB.
const LEAST_ROOM: u64 = 512 << 20;

/// Makes a private temporary directory. It is in memory, where a sync costs nothing, unless `TMPDIR`
/// names a place.
pub fn directory() -> io::Result<TempDir> {
    let private = Permissions::from_mode(0o700);
    // The name has no capitals, since some subjects put their root's path in lower case.
    let make = |attempt: u8| {
        let name = format!("pw-{:08x}", RandomState::new().hash_one(attempt) as u32);
        let mut builder = tempfile::Builder::new();
        builder.prefix(&name).rand_bytes(0).permissions(private.clone()).tempdir_in(parent())
    };
    make(0).or_else(|_| make(1))
}

fn parent() -> PathBuf {
    // A subject may run a program that it has built in its temporary directory.
    let is_fit = |disk: rustix::fs::StatVfs| {
        disk.f_bavail.saturating_mul(disk.f_frsize) >= LEAST_ROOM
            && !disk.f_flag.contains(StatVfsMountFlags::NOEXEC)
    };
    let is_free = env::var_os("TMPDIR").is_none() && access(IN_MEMORY, Access::WRITE_OK).is_ok();
    if is_free && statvfs(IN_MEMORY).is_ok_and(is_fit) { IN_MEMORY.into() } else { env::temp_dir() }
}
