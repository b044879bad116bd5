//! The database file: making it, recognising it, and lending connections to it.

use std::fs::{self, OpenOptions};
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::store::{ErrorKind, StoreError, require_named};

/// "pwdn" in ASCII.
const APPLICATION_ID: i32 = 0x7077_646E;
const SCHEMA_VERSION: i32 = 1;

/// The journal stays SQLite's default, which is deleted at each commit. A write-ahead log would
/// keep deleted text, and make readers create files. `EXTRA` also syncs that deletion.
const SETTINGS: &str = "
    PRAGMA synchronous = EXTRA;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA trusted_schema = OFF;";

#[derive(Debug)]
pub(super) struct Database {
    /// Absolute, so SQLite takes it for neither a URI nor `:memory:`.
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        require_named(path)?;
        create_missing(path)?;
        let database = Self::locate(path)?;
        let connection = database.lend()?;
        if is_blank(&connection)? {
            #[cfg(unix)]
            fs::set_permissions(&database.path, private())?;
            connection.run("BEGIN IMMEDIATE")?;
            // Another process may have been first.
            if is_blank(&connection)? {
                create_schema(&connection).map_err(failure)?;
            }
            connection.run("COMMIT")?;
        }
        check_format(&connection)?;
        drop(connection);
        Ok(database)
    }

    pub fn open_existing(path: &Path) -> Result<Self, StoreError> {
        require_named(path)?;
        let database = Self::locate(path)?;
        check_format(&database.lend()?)?;
        Ok(database)
    }

    fn locate(path: &Path) -> Result<Self, StoreError> {
        let path = path.canonicalize().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => StoreError::from(ErrorKind::NotFound),
            _ => error.into(),
        })?;
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return Err(ErrorKind::IsDirectory.into());
        }
        // SQLite takes a file of one byte for an empty one, and would overwrite it.
        if !metadata.is_file() || metadata.len() == 1 {
            return Err(foreign());
        }
        Ok(Self { path, idle: Mutex::default() })
    }

    /// Each transaction has a connection to itself, so threads take turns just as processes do.
    pub fn lend(&self) -> Result<Lease<'_>, StoreError> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let connection = idle.map_or_else(|| self.connect().map_err(failure), Ok)?;
        Ok(Lease { database: self, connection: Some(connection) })
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = {
            let _not_while_creating = CREATING.lock();
            Connection::open_with_flags(&self.path, flags)?
        };
        // A log is someone else's. Closing must not fold it into a database that we refuse.
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        connection
            .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, Path::new(&log).exists())?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_prepared_statement_cache_capacity(32);
        connection.busy_handler(Some(wait_for_lock))?;
        connection.execute_batch(SETTINGS)?;
        Ok(connection)
    }
}

/// SQLite's own handler backs off to 100 ms, which lets busy writers starve a waiting one.
fn wait_for_lock(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    attempts < 60_000
}

/// A borrowed connection. A transaction that is left open on it is rolled back.
pub(super) struct Lease<'a> {
    database: &'a Database,
    connection: Option<Connection>,
}

impl Lease<'_> {
    pub fn run(&self, sql: &str) -> Result<(), StoreError> {
        self.change(sql, [])
    }

    pub fn change(&self, sql: &str, values: impl rusqlite::Params) -> Result<(), StoreError> {
        let changed = self.prepare_cached(sql).and_then(|mut statement| statement.execute(values));
        changed.map(drop).map_err(failure)
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        let mut statement = self.prepare_cached(sql).map_err(failure)?;
        statement.query_map(values, read).and_then(Iterator::collect).map_err(failure)
    }

    /// The first column of each row.
    pub fn column<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<T>, StoreError> {
        self.rows(sql, values, |row| row.get(0))
    }
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("only `drop` takes the connection")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.is_autocommit() || self.run("ROLLBACK").is_ok() {
            let mut idle = self.database.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.extend(self.connection.take());
        }
    }
}

/// Closing any descriptor of a file drops all of the process's POSIX locks on it. So no thread may
/// connect while another still has the new file open.
static CREATING: Mutex<()> = Mutex::new(());

/// SQLite would make the file 0644. It gives a journal the mode of its database.
fn create_missing(path: &Path) -> Result<(), StoreError> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);

    let _creating = CREATING.lock();
    if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
        #[cfg(unix)]
        crate::store::fs::root::create_missing(parent)?;
        #[cfg(not(unix))]
        fs::create_dir_all(parent)?;
    }
    match options.open(path) {
        #[cfg(unix)]
        Ok(file) => Ok(file.set_permissions(private())?),
        Err(error) if !path.exists() => Err(error.into()),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn private() -> fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o600)
}

fn is_blank(connection: &Lease) -> Result<bool, StoreError> {
    let sql = "SELECT application_id = 0 AND user_version = 0
                      AND NOT EXISTS (SELECT 1 FROM sqlite_schema)
               FROM pragma_application_id, pragma_user_version";
    Ok(connection.column::<bool>(sql, [])? == [true])
}

fn create_schema(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", SCHEMA_VERSION)
}

pub(super) fn check_format(connection: &Lease) -> Result<(), StoreError> {
    let pragma = |sql| -> Result<i32, StoreError> {
        let statement = connection.prepare_cached(sql);
        statement
            .and_then(|mut statement| statement.query_row([], |row| row.get(0)))
            .map_err(failure)
    };
    match (pragma("PRAGMA application_id")?, pragma("PRAGMA user_version")?) {
        (APPLICATION_ID, SCHEMA_VERSION) => Ok(()),
        (APPLICATION_ID, version) if version > SCHEMA_VERSION => Err(StoreError::new(
            ErrorKind::Unsupported,
            format!(
                "The database has schema version {version}, which is newer than version \
                 {SCHEMA_VERSION} that this program reads. Upgrade pathwarden."
            ),
        )),
        _ => Err(foreign()),
    }
}

fn foreign() -> StoreError {
    StoreError::new(ErrorKind::Unsupported, "The file is not a pathwarden database.")
}

/// Goes by the code alone, since SQLite's own message may hold the database's path.
pub(super) fn failure(error: rusqlite::Error) -> StoreError {
    let cause = match error.sqlite_error() {
        Some(error) if error.code == ErrorCode::NotADatabase => return foreign(),
        // Removing the journal is what commits, and this is the sync after that.
        Some(error) if error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_DIR_FSYNC => {
            return StoreError::from(ErrorKind::Io).after_the_change();
        }
        Some(error) if error.code == ErrorCode::DatabaseBusy => {
            "another program has kept it locked for a minute"
        }
        Some(error) => rusqlite::ffi::code_to_str(error.extended_code.get()),
        None => "it holds a value of the wrong type",
    };
    StoreError::new(ErrorKind::Io, format!("The database failed: {cause}."))
}
