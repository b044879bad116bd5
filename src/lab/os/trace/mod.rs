//! Says what a paused system call is about to do, and to which files.

mod calls;
mod target;

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub(super) use calls::rules;
use calls::{Detail, Operand};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::raw::Paused;

/// How many of a program's arguments are read.
const MAX_ARGUMENTS: u64 = 64;
/// Memory is read in aligned pieces, which never cross into a page that may be missing.
const PIECE: u64 = 512;

/// What a call does if it succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Effect {
    /// It only looks a name up, as `stat` does.
    Look,
    Open,
    OpenDirectory,
    /// It opens a file for writing, and changes nothing yet.
    OpenToWrite,
    /// It makes, moves or cuts something.
    Change,
    Remove,
    /// It sets a mode, an owner, a time or an attribute.
    Metadata,
    /// It writes or syncs through a descriptor.
    Write,
    /// It starts a program.
    Run,
    /// It writes to a socket.
    Send,
    Other,
}

impl Effect {
    /// Whether something is different afterwards, other than through a descriptor open for writing.
    pub fn alters(self) -> bool {
        matches!(self, Self::Change | Self::Remove | Self::Metadata)
    }

    /// Whether it can reach a file that no earlier call has. The others only use a descriptor.
    pub fn can_reach(self) -> bool {
        !matches!(self, Self::Write | Self::Send | Self::Other)
    }
}

/// A system call that has not yet been made.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub thread: u32,
    pub name: &'static str,
    pub effect: Effect,
    /// Absolute, but with links left as they are. Pipes and sockets have none.
    pub paths: Vec<PathBuf>,
    /// The paths as they were passed, which is what the kernel will look up. A call on a descriptor
    /// alone has none.
    pub lookups: Vec<PathBuf>,
    /// Where the paths lead, for a call that alters or opens to write. One that leads nowhere is
    /// left out.
    pub targets: Vec<PathBuf>,
    /// Those of the program that it starts.
    pub arguments: Vec<OsString>,
    /// Whether it opens a file in a way that waits, if that is a FIFO with nobody at its other end.
    pub may_wait: bool,
    /// The mode that it is about to replace, if that is of a file with content.
    pub old_mode: Option<u32>,
}

impl Call {
    /// Whether it puts bytes in a file, which a sync does not.
    pub fn writes_data(&self) -> bool {
        self.effect == Effect::Write && !self.name.ends_with("sync")
    }

    pub fn may_lock(&self) -> bool {
        matches!(self.name, "flock" | "fcntl")
    }
}

/// How a call finds its file.
#[derive(Clone, Copy)]
struct Manner {
    effect: Effect,
    follows: bool,
    /// The effect if the file exists, where that differs.
    if_present: Option<Effect>,
    /// The `RESOLVE_` flags of `openat2`.
    limits: u64,
    may_wait: bool,
}

impl Manner {
    fn of_open(flags: libc::c_int, limits: u64) -> Self {
        let has = |bits| flags & bits == bits;
        let is_new = has(libc::O_CREAT | libc::O_EXCL);
        let opening = match flags & libc::O_ACCMODE {
            _ if has(libc::O_DIRECTORY) => Effect::OpenDirectory,
            libc::O_RDONLY => Effect::Open,
            _ => Effect::OpenToWrite,
        };
        let (effect, if_present) = match () {
            () if has(libc::O_PATH) || has(libc::O_TMPFILE) => (Effect::Look, None),
            () if is_new || has(libc::O_TRUNC) => (Effect::Change, None),
            () if has(libc::O_CREAT) => (Effect::Change, Some(opening)),
            () => (opening, None),
        };
        let may_wait = !is_new
            && ![libc::O_NONBLOCK, libc::O_PATH, libc::O_DIRECTORY, libc::O_RDWR]
                .into_iter()
                .any(has);
        Self { effect, follows: !is_new && !has(libc::O_NOFOLLOW), if_present, limits, may_wait }
    }
}

impl Paused {
    pub(super) fn call(&self) -> Option<Call> {
        let traced = calls::traced().find(|traced| traced.number == self.number)?;
        let manner = self.manner(traced.effect, traced.detail);
        let (paths, lookups, targets, mut arguments, old_mode) = Default::default();
        if let Detail::Arguments(index) = traced.detail {
            arguments = self.strings_at(self.arguments[index]);
        }
        let Manner { effect, may_wait, .. } = manner;
        let (thread, name) = (self.thread, traced.name);
        let mut call =
            Call { thread, name, effect, paths, lookups, targets, arguments, may_wait, old_mode };
        let mut real_parents = Vec::new();
        for &Operand { directory, path } in traced.operands {
            let lookup = match path.map(|index| self.arguments[index]) {
                None | Some(0) => PathBuf::new(),
                Some(address) => self.string_at(address)?.into(),
            };
            let descriptor = directory.map_or(libc::AT_FDCWD, |index| self.arguments[index] as i32);
            // An empty path is an error, except beside a descriptor.
            if descriptor == libc::AT_FDCWD && lookup == Path::new("") {
                continue;
            }
            if let Some(path) = self.locate(descriptor, &lookup) {
                // The kernel has named the directory, so no link is on the way to it.
                real_parents.push(!lookup.as_os_str().as_encoded_bytes().contains(&b'/'));
                call.paths.push(path);
            }
            call.lookups.extend((lookup != Path::new("")).then_some(lookup));
        }
        if effect.alters() || effect == Effect::OpenToWrite {
            let target = |(path, is_real): (&PathBuf, _)| self.target(path, is_real, manner);
            call.targets = call.paths.iter().zip(real_parents).filter_map(target).collect();
        }
        if name.contains("chmod") {
            let file = call.targets.first().and_then(|target| target.symlink_metadata().ok());
            let file = file.filter(|file| file.is_file() && file.len() > 0);
            call.old_mode = file.map(|file| file.mode() & 0o777);
        }
        if let Some(effect) = manner.if_present
            && call.targets.iter().any(|target| target.symlink_metadata().is_ok())
        {
            call.effect = effect;
        }
        // No directory can be opened for writing, so to try is only to look.
        let opens = matches!(name, "open" | "openat" | "openat2" | "creat");
        if opens
            && call
                .targets
                .iter()
                .any(|target| target.symlink_metadata().is_ok_and(|it| it.is_dir()))
        {
            call.effect = Effect::Look;
        }
        Some(call)
    }

    /// Whether this is a write of which a single byte would be only a part.
    pub(super) fn can_write_less(&self) -> bool {
        match self.number {
            libc::SYS_write | libc::SYS_pwrite64 => self.arguments[2] > 1,
            number => [libc::SYS_writev, libc::SYS_pwritev].contains(&number),
        }
    }

    /// Writes the start of a plain `write` in the subject's stead, through its own descriptor. Returns how
    /// many bytes that was.
    pub(super) fn write_a_part(&self) -> Option<usize> {
        let mut part = vec![0; PIECE.min(self.arguments[2] / 2) as usize];
        self.read(self.arguments[1], &mut part).filter(|()| self.number == libc::SYS_write)?;
        let status = fs::read_to_string(format!("/proc/{}/status", self.thread)).ok()?;
        let process =
            status.lines().find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok())?;
        let process = pidfd_open(Pid::from_raw(process)?, PidfdFlags::empty()).ok()?;
        let file = pidfd_getfd(process, self.arguments[0] as i32, PidfdGetfdFlags::empty()).ok()?;
        rustix::io::write(file, &part).ok()
    }

    fn manner(&self, effect: Effect, detail: Detail) -> Manner {
        let plain = Manner { effect, follows: false, if_present: None, limits: 0, may_wait: false };
        match detail {
            Detail::NoFollow | Detail::Arguments(_) => plain,
            Detail::Follows => Manner { follows: true, ..plain },
            Detail::AtFlags(index) => {
                let follows = self.arguments[index] as i32 & libc::AT_SYMLINK_NOFOLLOW == 0;
                Manner { follows, ..plain }
            }
            Detail::IfMissing => Manner { if_present: Some(Effect::Look), ..plain },
            Detail::OpenFlags(index) => Manner::of_open(self.arguments[index] as i32, 0),
            Detail::OpenHow(index) => {
                // The fields are the flags, the mode and the limits.
                let [flags, _, limits] = self.words_at(self.arguments[index]).unwrap_or_default();
                Manner::of_open(flags as i32, limits)
            }
        }
    }

    /// A subject may leave it to the kernel to refuse a path, by a flag or by `chroot`. Where it
    /// does, the path leads nowhere that the subject did not mean it to.
    fn target(&self, path: &Path, has_real_parent: bool, manner: Manner) -> Option<PathBuf> {
        let is_real =
            has_real_parent && path.file_name().is_some() && !(manner.follows && path.is_symlink());
        let target = if is_real { path.into() } else { target::resolve(path, manner.follows)? };
        let is_left_to_kernel = || {
            manner.limits & (libc::RESOLVE_BENEATH | libc::RESOLVE_IN_ROOT) != 0
                || manner.limits & libc::RESOLVE_NO_SYMLINKS != 0 && target::meets_link(path)
        };
        let is_in_own_root =
            || self.follows_chroot && self.link("root").is_some_and(|root| root != Path::new("/"));
        (!(target != path && is_left_to_kernel() || is_in_own_root())).then_some(target)
    }

    fn words_at<const N: usize>(&self, address: u64) -> Option<[u64; N]> {
        let mut bytes = [[0; 8]; N];
        self.read(address, bytes.as_flattened_mut()).map(|()| bytes.map(u64::from_ne_bytes))
    }

    /// Cut off at the length of the longest path.
    fn string_at(&self, mut address: u64) -> Option<OsString> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let piece = &mut [0; PIECE as usize][..(PIECE - address % PIECE) as usize];
            self.read(address, piece)?;
            let end = memchr::memchr(0, piece);
            text.extend(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                break;
            }
            address += piece.len() as u64;
        }
        Some(OsString::from_vec(text))
    }

    fn strings_at(&self, list: u64) -> Vec<OsString> {
        let address = |index| {
            let [at] = self.words_at(list.checked_add(index * 8)?)?;
            (at != 0).then_some(at)
        };
        (0..MAX_ARGUMENTS).map_while(|index| self.string_at(address(index)?)).collect()
    }

    fn link(&self, name: &str) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{}/{name}", self.thread)).ok()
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
        let start = self.link(&link).filter(|start| start.is_absolute())?;
        if path == Path::new("") {
            return Some(start);
        }
        // The kernel marks a directory that has been removed, and no name can be found or made in it.
        let is_gone =
            start.as_os_str().as_encoded_bytes().ends_with(b" (deleted)") && !start.is_dir();
        (!is_gone).then(|| start.join(path))
    }
}

/// Splits `/proc/self/fd/N/rest`, which is how a language without `openat` uses a descriptor.
fn through_descriptor(path: &Path) -> Option<(i32, &Path)> {
    let mut names = path.strip_prefix("/proc").or(path.strip_prefix("/dev")).ok()?.components();
    names.by_ref().take(4).find(|name| name.as_os_str() == "fd")?;
    Some((names.next()?.as_os_str().to_str()?.parse().ok()?, names.as_path()))
}
