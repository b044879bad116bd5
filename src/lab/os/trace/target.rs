//! Finds out where a path leads, without opening what is there.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, open};
use rustix::io::Errno;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The real path of what `path` names, or of what it would name if the missing directories on its
/// way were made. `follows` says whether a link as the last name is followed.
pub(super) fn resolve(path: &Path, follows: bool) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some(name) = path.file_name() else { return real_directory(&path).ok() };
        let parent = nearest(path.parent()?)?;
        let place = parent.join(name);
        match follows.then(|| fs::read_link(&place)) {
            Some(Ok(link)) => path = parent.join(link),
            _ => return Some(place),
        }
    }
    None
}

/// Whether the way to `path` passes a link.
pub(super) fn meets_link(path: &Path) -> bool {
    path.ancestors().any(Path::is_symlink)
}

fn nearest(directory: &Path) -> Option<PathBuf> {
    match real_directory(directory) {
        Err(Errno::NOENT) => {}
        found => return found.ok(),
    }
    // Found by halving, since a subject may make a call for each of a thousand missing levels.
    let ancestors: Vec<_> = directory.ancestors().collect();
    let missing = ancestors.partition_point(|one| real_directory(one) == Err(Errno::NOENT));
    let (ancestor, rest) = (ancestors.get(missing)?, &ancestors[..missing]);
    // A `..` after a missing name leads nowhere, and has no `file_name`.
    let names: Option<PathBuf> = rest.iter().rev().map(|one| one.file_name()).collect();
    Some(real_directory(ancestor).ok()?.join(names?))
}

fn real_directory(path: &Path) -> Result<PathBuf, Errno> {
    let handle = open(path, OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    fs::read_link(format!("/proc/self/fd/{}", handle.as_raw_fd())).map_err(|_| Errno::NAMETOOLONG)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::resolve;

    #[test]
    fn a_path_leads_where_the_kernel_would_take_it() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        std::fs::create_dir_all(top.join("a/b")).unwrap();
        for (link, target) in [("down", "a/b"), ("dangling", "a/new"), ("loop", "loop")] {
            symlink(target, top.join(link)).unwrap();
        }
        for (path, follows, expected) in [
            ("down/../x", false, Some("a/x")),
            ("down/..", false, Some("a")),
            ("dangling", false, Some("dangling")),
            ("dangling", true, Some("a/new")),
            ("down/missing/deeper/x", true, Some("a/b/missing/deeper/x")),
            ("missing/../x", true, None),
            ("loop", true, None),
        ] {
            assert_eq!(
                resolve(&top.join(path), follows),
                expected.map(|at| top.join(at)),
                "{path}"
            );
        }
    }
}
