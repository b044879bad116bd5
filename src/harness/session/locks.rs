//! A link at the name of a lock keeps the subject waiting for that lock. Each job is left to wait once at
//! each sort of link, since it may then break the lock through it. At each further time the link is taken
//! away, as a holder would, so that no more time-outs are spent on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::harness::model::site::Site;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::os::tree::Tree;
use crate::lab::payload::words::Words;

/// A subject that tries this often to make one name, and uses no other in between, is waiting for it.
const TRIES: usize = 6;

#[derive(Default)]
pub(super) struct Locks {
    /// The path in the root that was used last, and how often in a row the subject has tried to make it.
    last: PathBuf,
    tries: usize,
    /// Each wait that has been left to run out: the job, the [`shape`] of the name, and the link's target.
    waited_out: BTreeSet<(String, String, PathBuf)>,
}

/// The last name of `path`, without a probe's random words.
fn shape(path: &Path) -> String {
    Words::removed_from(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Locks {
    /// The subject is about to make `call` for `job`: an entry and its other arguments.
    pub fn note(&mut self, job: &str, call: &Call, site: &Site) {
        let Some(path) = call.paths.last().filter(|path| path.starts_with(&site.root)) else {
            return;
        };
        if *path != self.last {
            (self.last, self.tries) = (path.clone(), 0);
        }
        // Where the name is taken, a `mkdir` counts as a look.
        let makes = matches!(call.effect, Effect::Change | Effect::OpenToWrite)
            || call.name.starts_with("mkdir");
        let Some(target) = makes.then(|| path.read_link().ok()).flatten() else { return };
        self.tries += 1;
        if self.tries == TRIES
            && !self.waited_out.insert((job.into(), shape(path), target))
            && let (Ok(tree), Ok(link)) = (Tree::open(&site.arena), path.strip_prefix(&site.arena))
        {
            let _or_else_it_waits = tree.remove(link);
        }
    }

    /// The next step begins a wait of its own.
    pub fn end_step(&mut self) {
        self.tries = 0;
    }
}
