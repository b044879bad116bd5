//! The store's tables: finding them, making them, and checking their version.

use super::session::{Pool, Purpose, Session};
use crate::store::{ErrorKind, StoreError};

const VERSION: i32 = 1;

/// Reads the catalogue itself. `to_regclass` could answer from a cache that predates our wait.
const IS_PRESENT: &str = "
    SELECT 1 FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relname = 'pathwarden_schema' AND nspname = ANY (current_schemas(false))";

/// The two numbers are "path" and "ward" in ASCII.
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(1885434984, 2002874980)";

pub(super) fn require_present(pool: &Pool) -> Result<(), StoreError> {
    let mut session = pool.begin(Purpose::Read)?;
    if session.query(IS_PRESENT, [])?.is_empty() {
        return Err(StoreError::new(ErrorKind::NotFound, "The database holds no store."));
    }
    check_version(&mut session)
}

/// A store that exists is only read, so a role that may not make tables can open it.
pub(super) fn create_missing(pool: &Pool) -> Result<(), StoreError> {
    match require_present(pool) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        found => return found,
    }
    let mut session = pool.begin(Purpose::Change)?;
    session.run(TAKE_TURNS)?;
    // Another process may have been first.
    if session.query(IS_PRESENT, [])?.is_empty() {
        session.run(include_str!("schema.sql"))?;
    }
    check_version(&mut session)?;
    session.commit()
}

pub(super) fn check_version(session: &mut Session<'_>) -> Result<(), StoreError> {
    match session.column::<i32, 0>("SELECT version FROM pathwarden_schema", [])?[..] {
        [VERSION] => Ok(()),
        [version] if version > VERSION => Err(StoreError::new(
            ErrorKind::Unsupported,
            format!(
                "The database has schema version {version}, which is newer than version {VERSION} \
                 that this program reads. Upgrade pathwarden."
            ),
        )),
        _ => Err(super::failure::foreign()),
    }
}
