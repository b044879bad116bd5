//! A link at the name of a lock keeps the subject waiting for that lock. It is left to wait once, since it
//! may then break the lock through the link. At each further time the link is taken away, as a holder
//! would, so that no more time-outs are spent on it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::harness::model::site::Site;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::os::tree::Tree;
use crate::lab::payload::words::Words;

/// A subject that tries this often to make one name, in one step, is waiting for it.
const TRIES: usize = 6;

#[derive(Default)]
pub(super) struct Locks {
    /// How often the present step has tried to make each link's name.
    tries: BTreeMap<PathBuf, usize>,
    /// The [`shape`] of each name that has been waited for to the end.
    waited_out: BTreeSet<String>,
}

/// The last name of `path`, without a probe's random words.
fn shape(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Words::all_in(&name).fold(name.to_string(), |shape, word| shape.replace(word, ""))
}

impl Locks {
    /// The subject is about to make `call`.
    pub fn note(&mut self, call: &Call, site: &Site) {
        let ([path], Effect::Change | Effect::OpenToWrite) = (&call.paths[..], call.effect) else {
            return;
        };
        if !path.starts_with(&site.root) || !path.is_symlink() {
            return;
        }
        let tries = self.tries.entry(path.clone()).or_default();
        *tries += 1;
        if *tries == TRIES
            && self.waited_out.contains(&shape(path))
            && let (Ok(tree), Ok(link)) = (Tree::open(&site.arena), path.strip_prefix(&site.arena))
        {
            let _or_else_it_waits = tree.remove(link);
        }
    }

    pub fn end_step(&mut self) {
        let waits =
            std::mem::take(&mut self.tries).into_iter().filter(|(_, tries)| *tries >= TRIES);
        self.waited_out.extend(waits.map(|(path, _)| shape(&path)));
    }
}
