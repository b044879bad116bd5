//! One PostgreSQL transaction on one tree.

use std::io::{self, Cursor, Read};

use postgres::Row;

use super::connection::Value::{self, Bytes, Number, Text};
use super::session::{Purpose, Session, column};
use crate::path::MemoryPath;
use crate::store::rows::{self, Rows, split};
use crate::store::{Access, Change, Entry, ErrorKind, Key, Metadata, StoreError, Transaction};

/// How much of a file one round trip fetches.
const PIECE_BYTES: usize = 256 << 10;

pub(super) struct PostgresTransaction<'a> {
    pub session: Session<'a>,
    pub tree: i64,
    pub access: Access,
}

impl Transaction for PostgresTransaction<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        self.find(path)
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        rows::check_openable(path)?;
        let (parent, name) = split(path);
        let (parent, name) = (parent.into(), name.into());
        let mut file =
            File { transaction: self, parent, name, fetched: 0, piece: Cursor::default() };
        file.fetch()?;
        Ok(Box::new(file))
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        self.require_directory(path)?;
        let sql = "SELECT length(content), modified, name FROM pathwarden_entries
                   WHERE tree = $1 AND parent = $2 ORDER BY name";
        let rows =
            self.session.query(sql, [Number(self.tree), Value::bytes(format!("{path}/"))])?;
        rows.iter().map(|row| Ok(Entry::new(column::<Vec<u8>>(row, 2)?, describe(row)?))).collect()
    }

    /// A step that fails dooms the whole transaction, so no half of a change can be committed.
    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        change.check(self.access)?;
        self.make(change)
    }

    fn note(&mut self, key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        let sql = "SELECT value FROM pathwarden_notes WHERE tree = $1 AND key = $2";
        Ok(self.session.column(sql, [Number(self.tree), Text(key.as_str().into())])?.pop())
    }

    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT key FROM pathwarden_notes WHERE tree = $1 ORDER BY key";
        self.session.column(sql, [Number(self.tree)])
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
        let jotted =
            self.session.commit_and_begin(Purpose::Jot).and_then(|()| self.put_note(key, value));
        self.session.commit_and_begin(Purpose::Read).and(jotted)
    }

    /// A reader has nothing left to commit, and what it read stands even if the connection is lost.
    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        match self.access {
            Access::Read => Ok(()),
            Access::Write => self.session.commit(),
        }
    }
}

impl Rows for PostgresTransaction<'_> {
    fn look_up(&mut self, path: MemoryPath<'_>) -> Result<Option<Metadata>, StoreError> {
        let sql = "SELECT length(content), modified FROM pathwarden_entries
                   WHERE tree = $1 AND parent = $2 AND name = $3";
        self.session.query(sql, self.key_of(path))?.first().map(describe).transpose()
    }

    fn insert(&mut self, path: MemoryPath<'_>, content: Option<&[u8]>) -> Result<(), StoreError> {
        let sql = "INSERT INTO pathwarden_entries (tree, parent, name, modified, content)
                   VALUES ($1, $2, $3, $4, $5)";
        self.write(sql, path, content)
    }

    fn replace(&mut self, file: MemoryPath<'_>, content: &[u8]) -> Result<(), StoreError> {
        let sql = "UPDATE pathwarden_entries SET modified = $4, content = $5
                   WHERE tree = $1 AND parent = $2 AND name = $3";
        self.write(sql, file, Some(content))
    }

    // `0` follows `/`, so the range holds the parents that go on from the path with a slash.
    fn remove(&mut self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        for sql in [
            "DELETE FROM pathwarden_entries WHERE tree = $1 AND parent = $2 AND name = $3",
            "DELETE FROM pathwarden_entries
             WHERE tree = $1 AND parent >= $2 || $3 || '/' AND parent < $2 || $3 || '0'",
        ] {
            self.session.query(sql, self.key_of(path))?;
        }
        Ok(())
    }

    fn relocate(&mut self, from: MemoryPath<'_>, to: MemoryPath<'_>) -> Result<(), StoreError> {
        for sql in [
            "UPDATE pathwarden_entries SET parent = $4, name = $5
             WHERE tree = $1 AND parent = $2 AND name = $3",
            "UPDATE pathwarden_entries SET parent = $4 || $5 || substr(parent, length($2 || $3) + 1)
             WHERE tree = $1 AND parent >= $2 || $3 || '/' AND parent < $2 || $3 || '0'",
        ] {
            let ([tree, parent, name], [_, new_parent, new_name]) =
                (self.key_of(from), self.key_of(to));
            self.session.query(sql, [tree, parent, name, new_parent, new_name])?;
        }
        Ok(())
    }
}

impl PostgresTransaction<'_> {
    fn key_of(&self, path: MemoryPath<'_>) -> [Value; 3] {
        let (parent, name) = split(path);
        [Number(self.tree), Value::bytes(parent), Value::bytes(name)]
    }

    fn write(
        &mut self,
        sql: &'static str,
        path: MemoryPath<'_>,
        content: Option<&[u8]>,
    ) -> Result<(), StoreError> {
        let [tree, parent, name] = self.key_of(path);
        let values = [tree, parent, name, Number(rows::now()), Bytes(content.map(Into::into))];
        self.session.query(sql, values).map(drop)
    }

    fn put_note(&mut self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        let (tree, key) = (Number(self.tree), Text(key.as_str().into()));
        let put = match value {
            // A reader's tree may have been erased since it began.
            Some(value) => self.session.query(
                "INSERT INTO pathwarden_notes (tree, key, value)
                 SELECT id, $2, $3 FROM pathwarden_trees WHERE id = $1 FOR KEY SHARE
                 ON CONFLICT (tree, key) DO UPDATE SET value = excluded.value",
                [tree, key, Value::bytes(value)],
            ),
            None => self
                .session
                .query("DELETE FROM pathwarden_notes WHERE tree = $1 AND key = $2", [tree, key]),
        };
        put.map(drop)
    }
}

/// Takes the columns `length(content)` and `modified`.
fn describe(row: &Row) -> Result<Metadata, StoreError> {
    let size: Option<i32> = column(row, 0)?;
    Ok(rows::describe(size.is_some(), size.unwrap_or(0).into(), column(row, 1)?))
}

/// A file's content, a piece at a time. A reader's snapshot and a writer's lock keep it one file.
struct File<'t, 'a> {
    transaction: &'t mut PostgresTransaction<'a>,
    parent: String,
    name: String,
    fetched: usize,
    piece: Cursor<Vec<u8>>,
}

impl File<'_, '_> {
    fn fetch(&mut self) -> Result<(), StoreError> {
        let sql = "SELECT substr(content, $4::integer + 1, $5::integer) FROM pathwarden_entries
                   WHERE tree = $1 AND parent = $2 AND name = $3";
        let values = [
            Number(self.transaction.tree),
            Value::bytes(self.parent.as_str()),
            Value::bytes(self.name.as_str()),
            Number(self.fetched as i64),
            Number(PIECE_BYTES as i64),
        ];
        let found: Option<Option<Vec<u8>>> = self.transaction.session.column(sql, values)?.pop();
        let piece = found.ok_or(ErrorKind::NotFound)?.ok_or(ErrorKind::IsDirectory)?;
        self.fetched += piece.len();
        self.piece = Cursor::new(piece);
        Ok(())
    }
}

impl Read for File<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A shorter piece is the last.
        if self.piece.position() == PIECE_BYTES as u64 {
            self.fetch().map_err(io::Error::other)?;
        }
        self.piece.read(buffer)
    }
}
