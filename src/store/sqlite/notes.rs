//! The table of notes, as the backlog amends it.

use std::collections::BTreeSet;

use super::lease::Lease;
use crate::store::StoreError;

pub(super) fn get(connection: &Lease, tree: i64, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
    match connection.backlog().get(tree, key)? {
        None => get_row(connection, tree, key),
        waiting => Ok(waiting),
    }
}

pub(super) fn keys(connection: &Lease, tree: i64) -> Result<Vec<String>, StoreError> {
    let waiting = connection.backlog().list()?.into_iter();
    let mut keys: BTreeSet<String> =
        waiting.filter_map(|(owner, key)| (owner == tree).then_some(key)).collect();
    keys.extend(connection.column("SELECT key FROM notes WHERE tree = ?1", [tree])?);
    Ok(keys.into_iter().collect())
}

/// Writes a note, or with `None` removes it.
pub(super) fn put(
    connection: &Lease,
    tree: i64,
    key: &str,
    value: Option<&[u8]>,
) -> Result<(), StoreError> {
    match value {
        Some(value) => put_row(connection, tree, key, value),
        None => connection.change("DELETE FROM notes WHERE tree = ?1 AND key = ?2", (tree, key)),
    }?;
    Ok(connection.backlog().remove(tree, key)?)
}

/// For a writer that has just begun. It may yet roll back, so a file goes only when its value is
/// found committed, or its tree is gone. A file that cannot be read or removed fails no change.
pub(super) fn absorb_backlog(connection: &Lease) -> Result<(), StoreError> {
    let backlog = connection.backlog();
    for (tree, key) in backlog.list().unwrap_or_default() {
        let Ok(value) = backlog.get(tree, &key) else { continue };
        let has_tree =
            connection.column::<i64>("SELECT 1 FROM trees WHERE id = ?1", [tree])? == [1];
        let stored = get_row(connection, tree, &key)?;
        match value.filter(|value| has_tree && stored.as_ref() != Some(value)) {
            // The room is for the change, which may be a delete that frees the disk.
            Some(_) if connection.is_short_of_room() => {}
            Some(value) => put_row(connection, tree, &key, &value)?,
            None => drop(backlog.remove(tree, &key)),
        }
    }
    Ok(())
}

fn get_row(connection: &Lease, tree: i64, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let sql = "SELECT value FROM notes WHERE tree = ?1 AND key = ?2";
    Ok(connection.column(sql, (tree, key))?.pop())
}

/// A reader's tree may have been erased while it waited.
fn put_row(connection: &Lease, tree: i64, key: &str, value: &[u8]) -> Result<(), StoreError> {
    let sql = "REPLACE INTO notes (tree, key, value) SELECT id, ?2, ?3 FROM trees WHERE id = ?1";
    connection.change(sql, (tree, key, value))
}
