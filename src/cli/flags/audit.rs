//! The `--audit` flag.

use std::path::PathBuf;

use crate::cli::location::Location;
use crate::policy::AuditLog;

#[derive(clap::Args)]
pub struct AuditFlag {
    /// Append a line of JSON for each command to this file, which must lie outside the store
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
}

impl AuditFlag {
    /// The store at `location` must exist by now.
    pub fn open(&self, location: &Location) -> Result<Option<AuditLog>, String> {
        let Some(path) = &self.audit else { return Ok(None) };
        AuditLog::open(path, location.root().or(location.sqlite()))
            .map(Some)
            .map_err(|error| format!("cannot use {} as the audit log: {error}", path.display()))
    }
}
