//! What learning one entry has shown that may hold for the others.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::search::STARTS;
use crate::harness::model::carrier::Carrier;
use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Reason, Untested};
use crate::lab::arena::Specimen;

/// The id of a folder that an entry has made, and that is [kept](super::made).
#[derive(Clone)]
pub(super) struct KeptId {
    pub id: String,
    /// A call that makes such a folder, and the mark for the id in its reply.
    pub maker: Slot,
    pub mark: String,
}

/// Of the calls in which a name reached the disk, the first that was accepted, or else the first.
#[derive(Clone)]
pub(super) struct BestCall<C> {
    pub call: C,
    pub is_accepted: bool,
}

/// What one entry has taught, and may hold for the next.
#[derive(Clone, Default)]
pub(super) struct Lessons {
    /// By the name of the field.
    pub constants: BTreeMap<String, String>,
    /// Those that are not among the first to be tried.
    pub spellings: Vec<Spelling>,
    /// The folders that the subject made or needs in the root, each with a slash.
    pub folders: Vec<String>,
    /// Where a constant may be told: the replies of entries that need no arguments, and the
    /// subject's command.
    pub overheard: Vec<String>,
    /// The [`references`](super::wrappers::references) of all entries.
    pub references: Vec<String>,
    /// What the user put in the root, and what entries have made.
    pub specimens: Vec<Specimen>,
    /// The names in the root that any call has used unasked, but for those that hold a time.
    pub fixed_names: BTreeSet<String>,
    pub kept_ids: Vec<KeptId>,
    /// Whether any entry's schema has a field. If none has, an empty one says nothing.
    pub has_schemas: bool,
    /// Whether any entry takes a string that is named like a cursor.
    pub has_cursors: bool,
    /// The file for `{file}`, in the form that the subject takes.
    pub carrier: Option<Carrier>,
    /// See [`Slot::forged_record`].
    pub forged_record: Option<String>,
    /// Each `ENTRY.ARGUMENT` through which alone a name has reached the disk, in any call or sequence.
    /// With it is the best such call that probes could use.
    pub reaching: BTreeMap<String, Option<BestCall<Slot>>>,
    /// The [`outline`](super::unlocked::outline) of each entry that has been offered so far.
    pub outlines: BTreeSet<Vec<String>>,
    /// Those that a call has turned on, and that are still to be learnt.
    pub unlocked: Vec<Entry>,
    /// Why the calls to an entry were cut short, in whichever part of learning. It is the last of a sequence.
    pub stops: Vec<(Endpoint, Untested)>,
    /// When the present part of learning has had its share of `--max-time`.
    pub deadline: Option<Instant>,
}

impl Lessons {
    /// It grows with each thing that is learnt.
    pub fn count(&self) -> usize {
        self.constants.len() + self.spellings.len() + self.specimens.len()
    }

    pub fn usual_spellings(&self) -> Vec<Spelling> {
        let first = STARTS[..2].iter().map(|start| Spelling::new(start, ".md"));
        first.chain(self.spellings.iter().cloned()).collect()
    }

    pub fn lack_of_time(&self) -> Option<Untested> {
        let is_up = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        is_up.then(|| Untested::new(Reason::OutOfTime, "learning had used its share of --max-time"))
    }
}
