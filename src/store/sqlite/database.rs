//! The database file: making it, recognising it, and lending connections to it.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::backlog::Backlog;
use super::lease::{Lease, wait_for_lock};
use super::reserve::beside;
use crate::store::{Access, ErrorKind, StoreError, require_named, wait};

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
    backlog: Backlog,
    idle: Mutex<Vec<Connection>>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        require_named(path)?;
        create_missing(path)?;
        let database = Self::locate(path)?;
        let connection = database.lend(wait::TO_CHANGE)?;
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
        check_format(&database.lend(wait::TO_CHANGE)?)?;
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
        Ok(Self { backlog: Backlog::beside(&path), path, idle: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn backlog(&self) -> &Backlog {
        &self.backlog
    }

    /// Begins a transaction, and checks that no newer version has taken the file over.
    pub fn start(&self, access: Access) -> Result<Lease<'_>, StoreError> {
        let connection = self.lend(wait::limit(access))?;
        match access {
            Access::Write => connection.begin_change()?,
            Access::Read => connection.run("BEGIN").and_then(|()| check_format(&connection))?,
        }
        Ok(connection)
    }

    /// Each transaction has a connection to itself, so threads take turns just as processes do.
    pub fn lend(&self, limit: Duration) -> Result<Lease<'_>, StoreError> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(connection) = idle {
            return Ok(Lease::new(self, connection, limit));
        }
        let mut connection = Lease::new(self, self.connect().map_err(failure)?, limit);
        if let Err(error) = connection.execute_batch(SETTINGS) {
            connection.discard();
            return Err(failure(error));
        }
        Ok(connection)
    }

    pub fn take_back(&self, connection: Connection) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = {
            let _not_while_creating = CREATING.lock();
            Connection::open_with_flags(&self.path, flags)?
        };
        // A log is someone else's. Closing must not fold it into a database that we refuse.
        let has_log = beside(&self.path, "-wal").exists();
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_prepared_statement_cache_capacity(48);
        connection.busy_handler(Some(wait_for_lock))?;
        Ok(connection)
    }
}

/// Closing any descriptor of a file drops all of the process's POSIX locks on it. So no thread may
/// connect while another still has the new file open.
static CREATING: Mutex<()> = Mutex::new(());

/// SQLite would make the file 0644. It gives a journal the mode of its database.
fn create_missing(path: &Path) -> Result<(), StoreError> {
    let _creating = CREATING.lock();
    if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
        create_directories(parent)?;
    }
    match create_private(path) {
        Err(error) if !path.exists() => Err(error.into()),
        _ => Ok(()),
    }
}

/// Makes what is missing of `path` with mode 0700, whatever the umask.
pub(super) fn create_directories(path: &Path) -> Result<(), StoreError> {
    #[cfg(unix)]
    return crate::store::fs::root::create_missing(path);
    #[cfg(not(unix))]
    Ok(fs::create_dir_all(path)?)
}

/// Makes a file of mode 0600, whatever the umask.
pub(super) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    #[cfg(unix)]
    file.set_permissions(private())?;
    Ok(file)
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
        Some(error) if error.code == ErrorCode::DatabaseBusy => return StoreError::busy(),
        Some(error) => rusqlite::ffi::code_to_str(error.extended_code.get()),
        None => "it holds a value of the wrong type",
    };
    StoreError::new(ErrorKind::Io, format!("The database failed: {cause}."))
}
