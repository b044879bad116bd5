//! A store in one SQLite file.

mod database;
mod transaction;

use std::path::Path;
use std::sync::Arc;

use self::database::{Database, Lease, check_format, failure};
use self::transaction::SqliteTransaction;
use super::absent::Absent;
use super::{Access, ErrorKind, Key, Store, StoreError, Transaction};

/// Keeps memories in a SQLite database, which threads and processes can share.
///
/// ```
/// use pathwarden::MemoryPath;
/// use pathwarden::store::{Access, Change, SqliteStore, Store};
///
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("memories.db");
/// let store = SqliteStore::open(&file)?;
/// let path = MemoryPath::parse("/memories/tea.md")?;
/// let mut transaction = store.begin(Access::Write)?;
/// transaction.apply(Change::Create { path, content: b"No milk." })?;
/// transaction.commit()?;
/// assert_eq!(store.begin(Access::Read)?.metadata(path)?.size(), 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SqliteStore {
    database: Arc<Database>,
    /// This tree's key in the table `trees`.
    tree: String,
}

impl SqliteStore {
    /// Opens the database at `file`, which is a path and never a URI. It is made if it is missing
    /// or empty.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] if it is another program's or a newer version's. It is then left
    /// as it was.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, StoreError> {
        Database::open(file.as_ref()).map(Self::main_tree)
    }

    /// As [`open`](Self::open), but makes nothing.
    ///
    /// # Errors
    ///
    /// Also [`ErrorKind::NotFound`], if `file` is missing.
    pub fn open_existing(file: impl AsRef<Path>) -> Result<Self, StoreError> {
        Database::open_existing(file.as_ref()).map(Self::main_tree)
    }

    fn main_tree(database: Database) -> Self {
        Self { database: Arc::new(database), tree: String::new() }
    }

    fn start(&self, access: Access) -> Result<Lease<'_>, StoreError> {
        let connection = self.database.lend()?;
        // A transaction that reads first cannot wait for the right to write: SQLite fails it.
        connection.run(if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" })?;
        // A newer version may have taken the file over since it was opened.
        check_format(&connection)?;
        Ok(connection)
    }

    fn key_of(&self, partition: Key<'_>) -> String {
        format!("{}/{}", self.tree, partition.as_str())
    }
}

impl Store for SqliteStore {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        let connection = self.start(access)?;
        let found = connection.column("SELECT id FROM trees WHERE key = ?1", [&self.tree])?.pop();
        let tree = match (found, access) {
            (Some(tree), _) => tree,
            (None, Access::Read) => return Ok(Box::new(Absent)),
            (None, Access::Write) => {
                connection.change("INSERT INTO trees (key) VALUES (?1)", [&self.tree])?;
                connection.last_insert_rowid()
            }
        };
        Ok(Box::new(SqliteTransaction { connection, tree, access }))
    }

    fn partition(&self, key: Key<'_>) -> Result<Box<dyn Store>, StoreError> {
        Ok(Box::new(Self { database: Arc::clone(&self.database), tree: self.key_of(key) }))
    }

    fn partitions(&self) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT substr(key, length(?1) + 1) FROM trees WHERE key >= ?1 AND key < ?2";
        let below: Vec<String> = self.start(Access::Read)?.column(sql, range_below(&self.tree))?;
        let keys = below.iter().filter_map(|key| key.split('/').next());
        Ok(keys.collect::<std::collections::BTreeSet<_>>().into_iter().map(Into::into).collect())
    }

    fn erase_partition(&self, key: Key<'_>) -> Result<(), StoreError> {
        let key = self.key_of(key);
        let (first, end) = range_below(&key);
        let connection = self.start(Access::Write)?;
        let sql = "DELETE FROM trees WHERE key = ?1 OR (key >= ?2 AND key < ?3) RETURNING id";
        for tree in connection.column::<i64>(sql, (&key, first, end))? {
            connection.change("DELETE FROM entries WHERE tree = ?1", [tree])?;
            connection.change("DELETE FROM notes WHERE tree = ?1", [tree])?;
        }
        connection.run("COMMIT")?;

        // What we free is zeroed, but another program that opened the file may have left copies.
        connection.execute_batch("VACUUM").map_err(failure)?;
        // There is a log only if an operator has turned it on.
        if connection.column::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", [])? == [true] {
            let message = "The write-ahead log is in use, and still holds erased text. Try again.";
            return Err(StoreError::new(ErrorKind::Io, message));
        }
        Ok(())
    }
}

/// The bounds of all keys that start with `key` and a slash, since `0` follows `/`. A range, unlike
/// `LIKE`, has no wildcards and minds letter case.
fn range_below(key: &str) -> (String, String) {
    (format!("{key}/"), format!("{key}0"))
}
