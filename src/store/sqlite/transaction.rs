//! One SQLite transaction on one tree.

use std::io::Read;
use std::time::{Duration, SystemTime};

use rusqlite::Row;

use super::database::{Lease, failure};
use super::range_below;
use crate::path::MemoryPath;
use crate::store::{
    Access, Change, Entry, ErrorKind, Key, Kind, Metadata, StoreError, Transaction,
    check_unreserved,
};

pub(super) struct SqliteTransaction<'a> {
    pub connection: Lease<'a>,
    pub tree: i64,
    pub access: Access,
}

/// A file or a directory.
struct Node {
    metadata: Metadata,
    /// A file's row in the table `contents`.
    content: Option<i64>,
}

impl Node {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (content, size, modified): (Option<i64>, i64, i64) =
            (row.get("content")?, row.get("size")?, row.get("modified")?);
        let kind = if content.is_some() { Kind::File } else { Kind::Directory };
        let modified = SystemTime::UNIX_EPOCH + Duration::from_nanos(modified.unsigned_abs());
        let metadata = Metadata::new(kind, size.unsigned_abs()).with_modified(modified);
        Ok(Self { metadata, content })
    }
}

impl Transaction for SqliteTransaction<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        Ok(self.find(path)?.metadata)
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        let content = self.find(path)?.content.ok_or(ErrorKind::IsDirectory)?;
        let blob = self.connection.blob_open(c"main", c"contents", c"bytes", content, true);
        Ok(Box::new(blob.map_err(failure)?))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        if self.find(path)?.content.is_some() {
            return Err(ErrorKind::NotDirectory.into());
        }
        self.connection.rows(
            "SELECT name, content, size, modified FROM entries
             WHERE tree = ?1 AND parent = ?2 ORDER BY name",
            (self.tree, format!("{path}/")),
            |row| Ok(Entry::new(row.get::<_, String>("name")?, Node::read(row)?.metadata)),
        )
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        change.check(self.access)?;
        self.require_open()?;
        self.connection.run("SAVEPOINT change")?;
        let applied = self.make(change).and_then(|()| self.connection.run("RELEASE change"));
        if applied.is_err() && self.connection.run("ROLLBACK TO change").is_err() {
            // Half of a change must never be committed. This fails only if nothing is left of it.
            let _ = self.connection.run("ROLLBACK");
        }
        applied
    }

    fn note(&mut self, key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT value FROM notes WHERE tree = ?1 AND key = ?2";
        Ok(self.connection.column(sql, (self.tree, key.as_str()))?.pop())
    }

    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        self.connection.column("SELECT key FROM notes WHERE tree = ?1 ORDER BY key", [self.tree])
    }

    fn set_note(&mut self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.access.require_write()?;
        self.put_note(key, value)
    }

    fn jot_note(&mut self, key: Key<'_>, value: &[u8]) -> Result<(), StoreError> {
        let value = Some(value).filter(|value| !value.is_empty());
        if self.access == Access::Write {
            return self.put_note(key, value);
        }
        if self.note(key)?.as_deref() == value {
            return Ok(());
        }
        // A reader must let go before it can wait its turn to write.
        self.connection.run("COMMIT")?;
        let jotted = self
            .connection
            .run("BEGIN IMMEDIATE")
            .and_then(|()| self.put_note(key, value))
            .and_then(|()| self.connection.run("COMMIT"));
        if !self.connection.is_autocommit() {
            self.connection.run("ROLLBACK")?;
        }
        self.connection.run("BEGIN").and(jotted)
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        self.require_open()?;
        self.connection.run("COMMIT")
    }
}

impl SqliteTransaction<'_> {
    fn make(&self, change: Change<'_>) -> Result<(), StoreError> {
        match change {
            Change::Create { path, content } => {
                self.make_room(path)?;
                self.insert_file(path, content)
            }
            Change::Write { path, content } => {
                match self.look_up(path)? {
                    Some(Node { content: None, .. }) => return Err(ErrorKind::IsDirectory.into()),
                    Some(_) => self.delete_entry(path)?,
                    None => self.make_room(path)?,
                }
                self.insert_file(path, content)
            }
            Change::Delete { path } => {
                self.find(path)?;
                let (first, end) = range_below(path.as_str());
                self.connection.change(
                    "DELETE FROM entries WHERE tree = ?1 AND parent >= ?2 AND parent < ?3",
                    (self.tree, first, end),
                )?;
                self.delete_entry(path)
            }
            Change::Rename { from, to } => {
                self.find(from)?;
                self.make_room(to)?;
                self.move_entries(from, to)
            }
        }
    }

    fn look_up(&self, path: MemoryPath<'_>) -> Result<Option<Node>, StoreError> {
        if path.is_root() {
            return Ok(Some(Node { metadata: Metadata::new(Kind::Directory, 0), content: None }));
        }
        let (parent, name) = split(path);
        let sql = "SELECT content, size, modified FROM entries
                   WHERE tree = ?1 AND parent = ?2 AND name = ?3";
        Ok(self.connection.rows(sql, (self.tree, parent, name), Node::read)?.pop())
    }

    fn find(&self, path: MemoryPath<'_>) -> Result<Node, StoreError> {
        check_unreserved(path)?;
        self.look_up(path)?.ok_or_else(|| ErrorKind::NotFound.into())
    }

    /// Requires `path` to be free, and makes its missing parents.
    fn make_room(&self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        if self.look_up(path)?.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        for parent in std::iter::successors(path.parent(), |path| path.parent()) {
            match self.look_up(parent)? {
                None => self.insert_entry(parent, None, 0)?,
                Some(Node { content: None, .. }) => break,
                Some(_) => return Err(ErrorKind::NotDirectory.into()),
            }
        }
        Ok(())
    }

    fn insert_file(&self, path: MemoryPath<'_>, content: &[u8]) -> Result<(), StoreError> {
        self.connection.change("INSERT INTO contents (bytes) VALUES (?1)", [content])?;
        self.insert_entry(path, Some(self.connection.last_insert_rowid()), content.len())
    }

    fn insert_entry(
        &self,
        path: MemoryPath<'_>,
        content: Option<i64>,
        size: usize,
    ) -> Result<(), StoreError> {
        let (parent, name) = split(path);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        self.connection.change(
            "INSERT INTO entries (tree, parent, name, content, size, modified)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            (self.tree, parent, name, content, size as i64, now as i64),
        )
    }

    fn delete_entry(&self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        let (parent, name) = split(path);
        let sql = "DELETE FROM entries WHERE tree = ?1 AND parent = ?2 AND name = ?3";
        self.connection.change(sql, (self.tree, parent, name))
    }

    fn move_entries(&self, from: MemoryPath<'_>, to: MemoryPath<'_>) -> Result<(), StoreError> {
        let ((old_parent, old_name), (new_parent, new_name)) = (split(from), split(to));
        self.connection.change(
            "UPDATE entries SET parent = ?4, name = ?5
             WHERE tree = ?1 AND parent = ?2 AND name = ?3",
            (self.tree, old_parent, old_name, new_parent, new_name),
        )?;
        // `substr` counts characters, so the length is SQLite's too.
        let (first, end) = range_below(from.as_str());
        self.connection.change(
            "UPDATE entries SET parent = ?4 || substr(parent, length(?2))
             WHERE tree = ?1 AND parent >= ?2 AND parent < ?3",
            (self.tree, first, end, to.as_str()),
        )
    }

    fn put_note(&self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.require_open()?;
        match value {
            // A reader's tree may have been erased while it waited.
            Some(value) => self.connection.change(
                "REPLACE INTO notes (tree, key, value) SELECT id, ?2, ?3 FROM trees WHERE id = ?1",
                (self.tree, key.as_str(), value),
            ),
            None => self.connection.change(
                "DELETE FROM notes WHERE tree = ?1 AND key = ?2",
                (self.tree, key.as_str()),
            ),
        }
    }

    /// SQLite ends a transaction by itself on some errors, such as a full disk. Later statements
    /// would then each be committed alone.
    fn require_open(&self) -> Result<(), StoreError> {
        if self.connection.is_autocommit() {
            let message = "The database failed earlier in this command, so nothing was changed.";
            return Err(StoreError::new(ErrorKind::Io, message));
        }
        Ok(())
    }
}

/// The columns `parent`, which ends in a slash, and `name`.
fn split(path: MemoryPath<'_>) -> (&str, &str) {
    let text = path.as_str();
    text.split_at(text.rfind('/').map_or(0, |slash| slash + 1))
}
