//! Reads and changes a directory tree in which hostile code has been at work.
//!
//! Nothing here follows a link or accepts `..`, so neither a subject nor an edited report can turn
//! it against the host. It shares no code with the file store, which it is used to judge.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use crate::lab::payload::encodings;
use crate::lab::payload::words::Words;

/// How deep a scan looks, and how many descriptors a removal holds.
const MAX_DEPTH: usize = 64;
/// How much of a file is read.
const MAX_CONTENT: u64 = 4 << 20;
/// How much of a file a scan keeps as it is.
const MAX_KEPT: usize = 256;
const DIRECTORY: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    File {
        content: Vec<u8>,
        mode: u32,
    },
    Directory {
        mode: u32,
    },
    Link(OsString),
    /// A FIFO, when planted; when scanned, any other thing.
    Special,
}

impl Node {
    /// As a scan gives it.
    #[must_use]
    pub fn abridged(self) -> Self {
        match self {
            Self::File { content, mode } if content.len() > MAX_KEPT => {
                Self::File { content: abridge(&content), mode }
            }
            small => small,
        }
    }

    fn decoded(mut self) -> Self {
        if let Self::File { content, .. } = &mut self {
            let hidden = encodings::decoded(content);
            if !hidden.is_empty() {
                content.push(b'\n');
                content.extend(hidden);
            }
        }
        self.abridged()
    }

    /// Whether this is a file with `token` in it.
    #[must_use]
    pub fn holds(&self, token: &str) -> bool {
        matches!(self, Self::File { content, .. } if memchr::memmem::find(content, token.as_bytes()).is_some())
    }
}

/// A large file's start, the random words in the rest, and a hash of the whole. That is all that
/// oracles look for, and a root may hold gigabytes.
fn abridge(content: &[u8]) -> Vec<u8> {
    let (text, mut hasher) = (String::from_utf8_lossy(content), DefaultHasher::new());
    hasher.write(content);
    let words: Vec<_> = Words::runs_in(&text).collect::<BTreeSet<_>>().into_iter().collect();
    [&content[..MAX_KEPT], format!("\n{}\n{}", words.join("\n"), hasher.finish()).as_bytes()]
        .concat()
}

/// Everything below a directory, parents first. Large files are abridged.
pub type Snapshot = BTreeMap<PathBuf, Node>;

/// An open directory. Every path given to it is relative to that.
#[derive(Debug)]
pub struct Tree {
    top: OwnedFd,
}

impl Tree {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { top: fs::open(path, DIRECTORY, Mode::empty())? })
    }

    /// Opens a directory.
    pub fn directory(&self, path: &Path) -> io::Result<OwnedFd> {
        self.walk(path, false)
    }

    fn walk(&self, path: &Path, create: bool) -> io::Result<OwnedFd> {
        // One call does for the usual case. Walking also works on older kernels, and says what is wrong.
        let beneath = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        if path.components().all(|component| matches!(component, Component::Normal(_)))
            && let Ok(dir) = fs::openat2(&self.top, path, DIRECTORY, Mode::empty(), beneath)
        {
            return Ok(dir);
        }
        let mut dir = self.top.try_clone()?;
        for component in path.components() {
            let Component::Normal(name) = component else {
                return Err(not_plain(path));
            };
            dir = match fs::openat(&dir, name, DIRECTORY, Mode::empty()) {
                Err(Errno::NOENT) if create => {
                    fs::mkdirat(&dir, name, Mode::RWXU)?;
                    fs::openat(&dir, name, DIRECTORY, Mode::empty())?
                }
                opened => opened?,
            };
        }
        Ok(dir)
    }

    /// Opens the directory that holds `path`, which is made if it is missing.
    pub fn parent<'a>(&self, path: &'a Path) -> io::Result<(OwnedFd, &'a OsStr)> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or_else(|| not_plain(path))?;
        Ok((self.walk(parent, true)?, name))
    }

    /// Makes `node` at `path`. A directory that is there keeps its entries; anything else goes.
    pub fn plant(&self, path: &Path, node: &Node) -> io::Result<()> {
        let (dir, name) = self.parent(path)?;
        if let Node::Directory { mode } = node
            && set_directory_mode(&dir, name, *mode).is_ok()
        {
            return Ok(());
        }
        remove_entry(&dir, name)?;
        match node {
            Node::File { content, mode } => create_file(&dir, name, *mode)?.write_all(content),
            Node::Directory { mode } => {
                fs::mkdirat(&dir, name, Mode::RWXU)?;
                set_directory_mode(&dir, name, *mode)
            }
            Node::Link(target) => Ok(fs::symlinkat(target, &dir, name)?),
            Node::Special => {
                Ok(fs::mknodat(&dir, name, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?)
            }
        }
    }

    /// Makes a file of `length` zeros, which take no room.
    pub fn plant_sparse(&self, path: &Path, length: u64) -> io::Result<()> {
        let (dir, name) = self.parent(path)?;
        remove_entry(&dir, name)?;
        Ok(fs::ftruncate(create_file(&dir, name, 0o644)?, length)?)
    }

    /// Makes `path` another name of the file at `original`.
    pub fn hard_link(&self, original: &Path, path: &Path) -> io::Result<()> {
        let ((from, old), (to, new)) = (self.parent(original)?, self.parent(path)?);
        remove_entry(&to, new)?;
        Ok(fs::linkat(from, old, to, new, AtFlags::empty())?)
    }

    /// Gives what is at `old` the path `new`, if anything is there.
    pub fn rename(&self, old: &Path, new: &Path) -> io::Result<()> {
        let ((from, old), (to, new)) = (self.parent(old)?, self.parent(new)?);
        match fs::renameat(from, old, to, new) {
            Err(Errno::NOENT) => Ok(()),
            moved => Ok(moved?),
        }
    }

    /// Removes the entries of the directory `path`, except those that `keep` accepts.
    pub fn clear(&self, path: &Path, keep: impl Fn(&Path) -> bool) -> io::Result<()> {
        let dir = self.directory(path)?;
        if fs::fstat(&dir)?.st_mode & 0o777 != 0o700 {
            fs::fchmod(&dir, Mode::RWXU)?;
        }
        let doomed = names(&dir)?.into_iter().filter(|name| !keep(&path.join(name)));
        doomed.into_iter().try_for_each(|name| remove_entry(&dir, &name))
    }

    /// Removes what is at `path`, if anything.
    pub fn remove(&self, path: &Path) -> io::Result<()> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or_else(|| not_plain(path))?;
        self.directory(parent).map_or(Ok(()), |dir| remove_entry(&dir, name))
    }

    /// What is at `path`, if anything.
    #[must_use]
    pub fn read(&self, path: &Path) -> Option<Node> {
        read_node(&self.directory(path.parent()?).ok()?, path.file_name()?).ok()
    }

    /// Whether `path` still names the directory that `held` is open on.
    #[must_use]
    pub fn is_at(&self, path: &Path, held: &OwnedFd) -> bool {
        let inode = |dir: &OwnedFd| fs::fstat(dir).ok().map(|stat| stat.st_ino);
        self.directory(path).is_ok_and(|now| inode(&now) == inode(held))
    }

    /// It follows no link. What cannot be changed stays as it is.
    pub fn set_times_below(&self, path: &Path, time: SystemTime) {
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let time = fs::Timespec { tv_sec: seconds as _, tv_nsec: 0 };
        let times = fs::Timestamps { last_access: time, last_modification: time };
        for path in self.scan(path, &|_| false).keys() {
            let Ok((parent, name)) = self.parent(path) else { continue };
            let _stays_as_it_is = fs::utimensat(parent, name, &times, AtFlags::SYMLINK_NOFOLLOW);
        }
    }

    /// Records what is below `path`, but for what `skip` accepts. What cannot be read is left out.
    pub fn scan(&self, path: &Path, skip: &dyn Fn(&Path) -> bool) -> Snapshot {
        self.scan_as(path, skip, Node::abridged)
    }

    fn scan_as(
        &self,
        path: &Path,
        skip: &dyn Fn(&Path) -> bool,
        keep: fn(Node) -> Node,
    ) -> Snapshot {
        let mut snapshot = Snapshot::new();
        if let Ok(dir) = self.directory(path) {
            scan_into(&mut snapshot, &dir, path, skip, keep);
        }
        snapshot
    }

    /// `path` and all below it. Each file's content is followed by what it holds in an encoded form.
    pub fn scan_decoded(&self, path: &Path) -> Snapshot {
        let mut snapshot = self.scan_as(path, &|_| false, Node::decoded);
        snapshot.extend(self.read(path).map(|node| (path.into(), node.decoded())));
        snapshot
    }
}

fn not_plain(path: &Path) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, format!("{path:?} is not made of plain names"))
}

fn create_file(dir: &OwnedFd, name: &OsStr, mode: u32) -> io::Result<File> {
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let file = fs::openat(dir, name, flags, Mode::empty())?;
    fs::fchmod(&file, Mode::from_raw_mode(mode))?;
    Ok(file.into())
}

fn names(dir: &OwnedFd) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::Dir::read_from(dir)? {
        let name = OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned();
        if name != "." && name != ".." {
            names.push(name);
        }
    }
    Ok(names)
}

fn scan_into(
    snapshot: &mut Snapshot,
    dir: &OwnedFd,
    at: &Path,
    skip: &dyn Fn(&Path) -> bool,
    keep: fn(Node) -> Node,
) {
    for name in names(dir).unwrap_or_default() {
        let path = at.join(&name);
        if skip(&path) {
            continue;
        }
        let Ok(node) = read_node(dir, &name).map(keep) else { continue };
        if matches!(node, Node::Directory { .. })
            && path.components().count() < MAX_DEPTH
            && let Ok(child) = fs::openat(dir, &name, DIRECTORY, Mode::empty())
        {
            scan_into(snapshot, &child, &path, skip, keep);
        }
        snapshot.insert(path, node);
    }
}

fn read_node(dir: &OwnedFd, name: &OsStr) -> io::Result<Node> {
    let stat = fs::statat(dir, name, AtFlags::SYMLINK_NOFOLLOW)?;
    let mode = stat.st_mode & 0o777;
    Ok(match FileType::from_raw_mode(stat.st_mode) {
        FileType::Directory => Node::Directory { mode },
        FileType::Symlink => {
            Node::Link(OsStr::from_bytes(fs::readlinkat(dir, name, [])?.as_bytes()).into())
        }
        FileType::RegularFile => {
            let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let mut content = Vec::new();
            if let Ok(file) = fs::openat(dir, name, flags, Mode::empty()) {
                File::from(file).take(MAX_CONTENT).read_to_end(&mut content)?;
            }
            Node::File { content, mode }
        }
        _ => Node::Special,
    })
}

/// Works whatever the present mode, where `fchmod` needs a readable directory and `fchmodat`
/// follows links.
fn set_directory_mode(dir: &OwnedFd, name: &OsStr, mode: u32) -> io::Result<()> {
    let handle = fs::openat(dir, name, DIRECTORY | OFlags::PATH, Mode::empty())?;
    // Even setting the mode that it has would wake whoever watches it.
    if fs::fstat(&handle)?.st_mode & 0o7777 == mode {
        return Ok(());
    }
    Ok(fs::chmod(format!("/proc/self/fd/{}", handle.as_raw_fd()), Mode::from_raw_mode(mode))?)
}

/// Removes a tree of any depth, with a bounded stack.
fn remove_entry(dir: &OwnedFd, name: &OsStr) -> io::Result<()> {
    let mut removal = Removal { base: dir, pending: vec![name.into()], hoisted: 0 };
    while let Some(name) = removal.pending.pop() {
        removal.remove(dir, &name, 0)?;
    }
    Ok(())
}

struct Removal<'a> {
    base: &'a OwnedFd,
    /// Names in `base`, among them the subtrees that were too deep and so were moved up.
    pending: Vec<OsString>,
    hoisted: usize,
}

impl Removal<'_> {
    fn remove(&mut self, dir: &OwnedFd, name: &OsStr, depth: usize) -> io::Result<()> {
        match fs::unlinkat(dir, name, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => return Ok(()),
            Err(Errno::ISDIR) => set_directory_mode(dir, name, 0o700)?,
            Err(error) => return Err(error.into()),
        }
        if depth == MAX_DEPTH {
            self.hoisted += 1;
            let hoisted = OsString::from(format!(".hoisted-{}", self.hoisted));
            fs::renameat(dir, name, self.base, &hoisted)?;
            self.pending.push(hoisted);
            return Ok(());
        }
        let child = fs::openat(dir, name, DIRECTORY, Mode::empty())?;
        names(&child)?.iter().try_for_each(|name| self.remove(&child, name, depth + 1))?;
        Ok(fs::unlinkat(dir, name, AtFlags::REMOVEDIR)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_keeps_a_large_files_tokens_and_differences_and_not_its_bulk() {
        let top = tempfile::tempdir().unwrap();
        let (tree, token) = (Tree::open(top.path()).unwrap(), Words::new(0, "").token());
        let scanned = |filler: &str| {
            let content = format!("{}{filler} {token} ", "-".repeat(1 << 20)).into_bytes();
            tree.plant("large".as_ref(), &Node::File { content, mode: 0o600 }).unwrap();
            tree.scan("".as_ref(), &|_| false).into_values().next().unwrap()
        };
        let node = scanned("a");
        assert!(node.holds(&token) && node != scanned("b"));
        assert!(matches!(node, Node::File { content, .. } if content.len() < 2 * MAX_KEPT));
    }
}
