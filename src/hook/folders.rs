//! Where a path really leads, as seen from the memory folders.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use crate::doctor::folders::{Installation, MEMORY};

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// No path in here has a link in it. A folder need not exist yet.
pub(super) struct Folders {
    /// Each `projects/*/memory` is a memory folder.
    projects: PathBuf,
    others: Vec<PathBuf>,
}

pub(super) enum Destination {
    /// It never enters a memory folder.
    Elsewhere,
    Inside {
        folder: PathBuf,
        below: PathBuf,
    },
    Leaves {
        folder: PathBuf,
    },
    /// It enters one, and cannot be followed to its end.
    Unknown {
        folder: PathBuf,
        cause: String,
    },
}

impl Folders {
    pub fn find(installation: &Installation, cwd: &Path, roots: &[PathBuf]) -> io::Result<Self> {
        // People link a project's folder to a repository of their own.
        let mut others = installation.project_folders()?;
        others
            .retain(|folder| folder.is_symlink() || folder.parent().is_some_and(Path::is_symlink));
        others.extend(roots.iter().map(|root| installation.expand(root)));
        others.extend(installation.moved_folders(cwd));
        if let Some(project) =
            std::env::var_os("CLAUDE_PROJECT_DIR").filter(|project| project != cwd)
        {
            others.extend(installation.moved_folders(project.as_ref()));
        }
        let real = |path: PathBuf| Walk::default().follow(&path, &mut |_| ()).unwrap_or(path);
        Ok(Self {
            projects: real(installation.projects()),
            others: others.into_iter().map(real).collect(),
        })
    }

    /// Where the absolute `path` leads: as the kernel reads it, and as a program does that takes
    /// `name/..` out first. The two differ if `name` is a link.
    pub fn destinations(&self, path: &Path) -> Vec<Destination> {
        let mut tidied = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => drop(tidied.pop()),
                component => tidied.push(component),
            }
        }
        let as_written = self.destination(path);
        let as_tidied = (tidied != path).then(|| match (self.destination(&tidied), &as_written) {
            (Destination::Elsewhere, Destination::Inside { folder, .. }) => {
                Destination::Leaves { folder: folder.clone() }
            }
            (destination, _) => destination,
        });
        std::iter::once(as_written).chain(as_tidied).collect()
    }

    fn destination(&self, path: &Path) -> Destination {
        let mut entered = None;
        let end = Walk::default()
            .follow(path, &mut |step| entered = entered.take().or_else(|| self.holding(step)));
        match (entered, end) {
            (None, _) => Destination::Elsewhere,
            (Some(folder), Err(error)) => Destination::Unknown { folder, cause: error.to_string() },
            (Some(folder), Ok(end)) => match below(&end, &folder) {
                Some(below) => Destination::Inside { below: below.into(), folder },
                None => Destination::Leaves { folder },
            },
        }
    }

    /// The memory folder that is `path` or holds it.
    fn holding(&self, path: &Path) -> Option<PathBuf> {
        let of_project = || {
            let mut names = below(path, &self.projects)?.iter();
            let (project, name) = (names.next()?, names.next()?);
            is_same_name(name, MEMORY.as_ref()).then(|| self.projects.join(project).join(name))
        };
        of_project()
            .or_else(|| self.others.iter().find(|folder| below(path, folder).is_some()).cloned())
    }
}

/// Follows a path one name at a time. Unlike `canonicalize`, it goes on past names that do not exist
/// yet, as a write that makes them would, and it shows each step.
#[derive(Default)]
struct Walk {
    here: PathBuf,
    links: usize,
}

impl Walk {
    fn follow(&mut self, path: &Path, visit: &mut dyn FnMut(&Path)) -> io::Result<PathBuf> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(self.here.pop()),
                component => self.here.push(component),
            }
            if is_link(&self.here)? {
                self.links += 1;
                if self.links > MAX_LINKS {
                    return Err(io::Error::other("it has too many links"));
                }
                let target = self.here.read_link()?;
                self.here.pop();
                self.follow(&target, visit)?;
            }
            visit(&self.here);
        }
        Ok(self.here.clone())
    }
}

fn is_link(path: &Path) -> io::Result<bool> {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(false)
        }
        found => Ok(found?.is_symlink()),
    }
}

fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let mut names = path.iter();
    let is_below =
        folder.iter().all(|name| names.next().is_some_and(|own| is_same_name(own, name)));
    is_below.then_some(names.as_path())
}

/// The usual disks of macOS and Windows fold case.
fn is_same_name(a: &OsStr, b: &OsStr) -> bool {
    a == b || cfg!(any(target_os = "macos", windows)) && a.eq_ignore_ascii_case(b)
}
