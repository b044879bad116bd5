//! Keeps credentials out of memory.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::sync::OnceLock;

use super::detect::{Secret, find_secrets, redact};
use super::forecast::nearest_existing;
use super::layer::Layer;
use crate::path::MemoryPath;
use crate::store::{Change, ErrorKind, StoreError, Transaction};

/// What becomes of a change that would store a credential of a well-known format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Secrets {
    /// Refuse the change.
    #[default]
    Refuse,
    /// Store `[REDACTED]` in the credential's place, and tell the model.
    Redact,
    /// Store it.
    Allow,
}

/// What a reply must take into account, after a change that was let through.
pub(crate) enum Remark {
    /// The file holds a credential, as it did before.
    Kept,
    /// Credentials of these kinds were taken out of the text.
    Redacted(String),
}

pub(super) struct Screen<'a> {
    pub(super) mode: Secrets,
    pub(super) remark: &'a OnceLock<Remark>,
}

impl Layer for Screen<'_> {
    fn apply(&self, below: &mut dyn Transaction, change: Change<'_>) -> Result<(), StoreError> {
        match change {
            Change::Create { path, content } => {
                let redacted = self.screen(below, path, content, |_| Vec::new())?;
                below
                    .apply(Change::Create { path, content: redacted.as_deref().unwrap_or(content) })
            }
            Change::Write { path, content } => {
                let redacted = self.screen(below, path, content, |tx| old_content(tx, path))?;
                below.apply(Change::Write { path, content: redacted.as_deref().unwrap_or(content) })
            }
            Change::Rename { to, .. } => {
                check_new_names(below, to).and_then(|()| below.apply(change))
            }
            Change::Delete { .. } => below.apply(change),
        }
    }
}

impl Screen<'_> {
    /// Returns what to store instead of `new`, if that differs.
    fn screen(
        &self,
        tx: &mut dyn Transaction,
        path: MemoryPath<'_>,
        new: &[u8],
        read_old: impl FnOnce(&mut dyn Transaction) -> Vec<u8>,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        check_new_names(tx, path)?;
        let found = find_secrets(new);
        if found.is_empty() {
            return Ok(None);
        }
        let old = read_old(tx);
        let added = keep_added(found, new, &old);
        let Some(first) = added.first() else {
            let _ = self.remark.set(Remark::Kept);
            return Ok(None);
        };
        let kinds = Vec::from_iter(added.iter().map(|secret| secret.kind).collect::<BTreeSet<_>>())
            .join(", ");
        if self.mode == Secrets::Redact {
            let redacted = redact(new, &added);
            // Taking one credential out can give its neighbour the boundary that it lacked.
            if keep_added(find_secrets(&redacted), &redacted, &old).is_empty() {
                let _ = self.remark.set(Remark::Redacted(kinds));
                return Ok(Some(redacted));
            }
        }
        let line = memchr::memchr_iter(b'\n', &new[..first.range.start]).count() + 1;
        let message = format!(
            "The file would hold a secret ({kinds}) at line {line}, and credentials are not stored. Nothing was changed. Leave it out, or note where it is kept."
        );
        Err(StoreError::new(ErrorKind::Secret, message))
    }
}

/// A name cannot be redacted, so it is refused in either mode. Names that exist stay usable.
fn check_new_names(tx: &mut dyn Transaction, path: MemoryPath<'_>) -> Result<(), StoreError> {
    let Some(last) = find_secrets(path.as_str().as_bytes()).pop() else {
        return Ok(());
    };
    if last.range.end <= nearest_existing(tx, path)?.0.as_str().len() {
        return Ok(());
    }
    let message = format!(
        "The path holds a secret ({}), and credentials are not stored. Choose another name.",
        last.kind
    );
    Err(StoreError::new(ErrorKind::Secret, message))
}

/// A file that cannot be read counts as empty, which makes every credential a new one.
fn old_content(tx: &mut dyn Transaction, path: MemoryPath<'_>) -> Vec<u8> {
    // `create` may overwrite a file of any size.
    const MAX_BYTES: u64 = 256 << 20;
    let mut old = Vec::new();
    if let Ok(file) = tx.open(path) {
        let _ = file.take(MAX_BYTES).read_to_end(&mut old);
    }
    old
}

/// The credentials that `new` has and `old` had not.
#[cfg(feature = "cli")]
pub(crate) fn added_secrets(new: &[u8], old: &[u8]) -> Vec<Secret> {
    keep_added(find_secrets(new), new, old)
}

/// Of the credentials `found` in `new`, those with a piece that `old` did not have as often.
fn keep_added(mut found: Vec<Secret>, new: &[u8], old: &[u8]) -> Vec<Secret> {
    let mut stock = HashMap::<&[u8], usize>::new();
    for piece in find_secrets(old).iter().flat_map(|secret| secret.pieces(old)) {
        *stock.entry(piece).or_default() += 1;
    }
    // Those outside the edit claim their pieces first, so that of two copies the later-made is new.
    let start = new.iter().zip(old).take_while(|(a, b)| a == b).count();
    let same_tail =
        new[start..].iter().rev().zip(old[start..].iter().rev()).take_while(|(a, b)| a == b);
    let end = new.len() - same_tail.count();
    found.sort_by_key(|secret| secret.range.start < end && start < secret.range.end);
    found.retain(|secret| {
        let mut claim =
            |piece| stock.get_mut(piece).filter(|left| **left > 0).map(|left| *left -= 1);
        !secret.pieces(new).into_iter().all(|piece| claim(piece).is_some())
    });
    found.sort_by_key(|secret| secret.range.start);
    found
}
