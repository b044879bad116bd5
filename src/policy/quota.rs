//! Limits on bytes and files.
//!
//! A large store is too slow to count for each change, so a note holds a ledger of its usage. The
//! ledger may be too high but never too low: it is raised durably before a change and lowered
//! after one, so a crash at any moment errs upwards. It can only ever admit a change. A refusal
//! rests on a fresh count.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::forecast::forecast;
use super::layer::Layer;
use super::notes;
use super::walk::walk;
use crate::path::MemoryPath;
use crate::store::{Access, Change, ErrorKind, Key, Kind, Store, StoreError, Transaction};

/// Up to this many entries, counting is cheaper than writing a ledger.
const COUNT_ALWAYS: u64 = 100;
/// Up to this many, a new process counts once, in case someone edited the store by hand.
const COUNT_AT_START: u64 = 5_000;
/// How long a count is trusted, for each entry. Counting so takes a fixed share of the time.
const TRUST_MILLIS_PER_ENTRY: u64 = 10;
/// No file needs more parents than this, so only empty directories can reach the limit.
const DIRECTORIES_PER_FILE: u64 = MemoryPath::MAX_DEPTH as u64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Limits {
    pub(super) bytes: Option<u64>,
    pub(super) files: Option<u64>,
}

/// It is stacked without limits too, since every writer must keep the ledger from being too low.
#[derive(Default)]
pub(super) struct Quota {
    limits: Limits,
    has_counted: AtomicBool,
    is_ledger_too_low: AtomicBool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Usage {
    bytes: u64,
    files: u64,
    directories: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Ledger {
    usage: Usage,
    counted_at: u64,
}

impl Layer for &Quota {
    fn apply(&self, below: &mut dyn Transaction, change: Change<'_>) -> Result<(), StoreError> {
        let note = below.note(ledger_key()).unwrap_or_else(|_| {
            // Such as a ledger that a backup hard-linked, which could not be replaced either.
            let _ = below.jot_note(ledger_key(), b"");
            None
        });
        let is_unlimited = self.limits == Limits::default();
        if is_unlimited && note.is_none() {
            return below.apply(change);
        }
        let ledger = note.as_deref().and_then(notes::decode::<Ledger>);
        let (added, freed) = effect(below, change)?;
        if added == Usage::default() {
            below.apply(change)?;
            if let Some(ledger) = ledger {
                // If this is lost the ledger is too high, which is safe.
                let lowered =
                    Ledger { usage: ledger.usage.combine(freed, u64::saturating_sub), ..ledger };
                let _ = below.jot_note(ledger_key(), &notes::encode(&lowered));
            }
            return Ok(());
        }
        let raised = if is_unlimited { None } else { self.admit(below, ledger, added)? };
        if raised.is_some() || note.is_some() {
            below.set_note(ledger_key(), raised.as_ref().map(notes::encode).as_deref())?;
        }
        below.apply(change)
    }
}

impl Quota {
    pub(super) fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Drops a ledger that a refusal showed to be too low, as someone added files by hand. This
    /// comes after the refused transaction, since a database rolls back all that was part of it.
    pub(super) fn settle(&self, store: &dyn Store) {
        if self.is_ledger_too_low.swap(false, Ordering::Relaxed)
            && let Ok(mut tx) = store.begin(Access::Read)
        {
            let _ = tx.jot_note(ledger_key(), b"").and_then(|()| tx.commit());
        }
    }

    /// Returns the ledger as it will be after the change, if the store is large enough to need one.
    fn admit(
        &self,
        tx: &mut dyn Transaction,
        ledger: Option<Ledger>,
        added: Usage,
    ) -> Result<Option<Ledger>, StoreError> {
        let now = notes::millis(SystemTime::now());
        let ledger = match ledger {
            Some(ledger)
                if self.trusts(ledger, now) && self.limits.check(ledger.usage, added).is_ok() =>
            {
                ledger
            }
            _ => {
                let usage = count(tx, MemoryPath::ROOT)?;
                self.limits.check(usage, added).inspect_err(|_| {
                    let is_too_low = ledger.is_some_and(|ledger| {
                        usage.combine(ledger.usage, u64::max) != ledger.usage
                    });
                    self.is_ledger_too_low.fetch_or(is_too_low, Ordering::Relaxed);
                })?;
                self.has_counted.store(true, Ordering::Relaxed);
                Ledger { usage, counted_at: now }
            }
        };
        let usage = ledger.usage.combine(added, u64::saturating_add);
        Ok((usage.entries() > COUNT_ALWAYS).then_some(Ledger { usage, ..ledger }))
    }

    fn trusts(&self, ledger: Ledger, now: u64) -> bool {
        let entries = ledger.usage.entries();
        let age = now.checked_sub(ledger.counted_at);
        entries > COUNT_ALWAYS
            && (entries > COUNT_AT_START || self.has_counted.load(Ordering::Relaxed))
            && age.is_some_and(|age| age / TRUST_MILLIS_PER_ENTRY < entries)
    }
}

impl Limits {
    /// A limit is only held against a change that adds to what it limits.
    fn check(self, used: Usage, added: Usage) -> Result<(), StoreError> {
        let directories =
            self.files.map(|files| files.max(used.files).saturating_mul(DIRECTORIES_PER_FILE));
        let limits = [
            ("bytes", self.bytes, used.bytes, added.bytes, "Delete or shorten something"),
            (
                "files",
                self.files,
                used.files,
                added.files,
                "Delete a file, or shorten several into one",
            ),
            (
                "directories",
                directories,
                used.directories,
                added.directories,
                "Delete the empty ones",
            ),
        ];
        for (unit, limit, used, added, remedy) in limits {
            if let Some(limit) = limit
                && added > 0
                && used.saturating_add(added) > limit
            {
                let message = format!(
                    "Memory is full: {used} of {limit} {unit} are used, and this change needs {added} more. {remedy}, then try again."
                );
                return Err(StoreError::new(ErrorKind::Quota, message));
            }
        }
        Ok(())
    }
}

impl Usage {
    fn entries(self) -> u64 {
        self.files.saturating_add(self.directories)
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            bytes: operation(self.bytes, other.bytes),
            files: operation(self.files, other.files),
            directories: operation(self.directories, other.directories),
        }
    }
}

/// What `change` adds and what it frees. No change does both.
fn effect(tx: &mut dyn Transaction, change: Change<'_>) -> Result<(Usage, Usage), StoreError> {
    let forecast = forecast(tx, change)?;
    let mut added = Usage { directories: forecast.new_directories, ..Usage::default() };
    let mut freed = Usage::default();
    match change {
        Change::Create { content, .. } | Change::Write { content, .. } => {
            let (old, new) = (forecast.replaced.unwrap_or(0), content.len() as u64);
            added.files = forecast.replaced.is_none().into();
            added.bytes = new.saturating_sub(old);
            freed.bytes = old.saturating_sub(new);
        }
        Change::Delete { path } => freed = count(tx, path).unwrap_or_default(),
        Change::Rename { .. } => {}
    }
    Ok((added, freed))
}

fn count(tx: &mut dyn Transaction, top: MemoryPath<'_>) -> Result<Usage, StoreError> {
    let mut usage = Usage::default();
    for item in walk(tx, top)?.iter().skip(top.is_root().into()) {
        usage.bytes = usage.bytes.saturating_add(item.metadata.size());
        usage.files += u64::from(item.is_file());
        usage.directories += u64::from(item.metadata.kind() == Kind::Directory);
    }
    Ok(usage)
}

fn ledger_key() -> Key<'static> {
    Key::new("usage").expect("lower-case letters are a key")
}
