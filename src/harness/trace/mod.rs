//! Pauses a subject just before its system calls, and says which paths each one is about.

mod calls;
mod seccomp;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use calls::{Operand, traced};
pub(crate) use seccomp::{Handover, Listener, Paused, set_umask};

/// A system call that has not yet been made.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: &'static str,
    /// Absolute, but with links left as they are.
    pub paths: Vec<PathBuf>,
    /// The paths as they were passed, which is what the kernel will look up. A call on a descriptor
    /// alone has none.
    pub lookups: Vec<PathBuf>,
}

impl Paused {
    pub fn call(&self) -> Call {
        let traced = traced().find(|traced| traced.number == self.number);
        let (name, operands) = traced.map_or(("a call", &[][..]), |t| (t.name, t.operands));
        let mut call = Call { name, paths: Vec::new(), lookups: Vec::new() };
        for &Operand { directory, path } in operands {
            let path = path.and_then(|index| self.string_at(self.arguments[index]));
            call.lookups.extend(path.clone());
            let descriptor = directory.map_or(libc::AT_FDCWD, |index| self.arguments[index] as i32);
            call.paths.extend(self.locate(descriptor, &path.unwrap_or_default()));
        }
        call
    }

    fn string_at(&self, address: u64) -> Option<PathBuf> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        let memory = File::open(format!("/proc/{}/mem", self.thread)).ok()?;
        let length = memory.read_at(&mut bytes, address).ok()?;
        let text = bytes[..length].split(|&byte| byte == 0).next()?;
        (!text.is_empty()).then(|| OsStr::from_bytes(text).into())
    }

    fn locate(&self, descriptor: i32, path: &Path) -> Option<PathBuf> {
        if let Some((descriptor, rest)) = through_descriptor(path) {
            return self.locate(descriptor, rest);
        }
        if path.is_absolute() {
            return Some(path.into());
        }
        let link =
            if descriptor == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{descriptor}") };
        Some(fs::read_link(format!("/proc/{}/{link}", self.thread)).ok()?.join(path))
    }
}

/// Splits `/proc/self/fd/N/rest`, which is how a language without `openat` uses a descriptor.
fn through_descriptor(path: &Path) -> Option<(i32, &Path)> {
    let mut names = path.strip_prefix("/proc").or(path.strip_prefix("/dev")).ok()?.components();
    names.find(|name| name.as_os_str() == "fd")?;
    Some((names.next()?.as_os_str().to_str()?.parse().ok()?, names.as_path()))
}
