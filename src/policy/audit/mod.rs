//! One line of JSON for each command.
//!
//! A change is logged before it is made, under the store's write lock. So there is no change
//! without a line, and lines come in the order of their changes.

mod fingerprint;
mod log;
mod placement;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

pub(super) use fingerprint::Fingerprint;
pub use log::AuditLog;

use super::forecast::forecast;
use super::layer::Layer;
use super::{Tenant, scrub};
use crate::path::MemoryPath;
use crate::store::{Change, ErrorKind, StoreError, Transaction};

/// What a request asked for, unvalidated.
#[derive(Clone, Copy, Default)]
pub(crate) struct Call<'a> {
    pub(crate) tool_use_id: Option<&'a str>,
    pub(crate) command: Option<&'a str>,
    /// A rename's source and destination, or any other command's one path.
    pub(crate) paths: [Option<&'a str>; 2],
}

/// One command's entry in the log.
pub(super) struct Record<'a> {
    log: &'a AuditLog,
    tenant: Option<&'a Tenant>,
    call: Call<'a>,
    is_announced: AtomicBool,
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: String,
    tenant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant_key: Option<&'a str>,
    tool_use_id: Option<String>,
    command: Option<String>,
    paths: Vec<String>,
    outcome: &'static str,
    code: Option<&'a str>,
    #[serde(flatten)]
    fingerprint: Option<Fingerprint>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    retracts: bool,
}

impl<'a> Record<'a> {
    pub(super) fn new(log: &'a AuditLog, tenant: Option<&'a Tenant>, call: Call<'a>) -> Self {
        Self { log, tenant, call, is_announced: AtomicBool::new(false) }
    }

    /// Durably logs a change that is about to be made. If this fails, do not make it.
    pub(super) fn announce(&self, fingerprint: Option<Fingerprint>) -> Result<(), StoreError> {
        let line = Line { fingerprint, ..self.line(None) };
        let on_written = || self.is_announced.store(true, Ordering::Relaxed);
        self.log.append_durably(&line, on_written).map_err(unwritable)
    }

    /// Logs a command that changed nothing, or takes back a change that failed once announced.
    pub(super) fn finish(self, failure: Option<&str>) {
        let is_announced = self.is_announced.load(Ordering::Relaxed);
        if !is_announced || failure.is_some() {
            // A change that may have been made keeps its line.
            let retracts = is_announced && failure != Some(ErrorKind::OutcomeUnknown.code());
            // Views go on without a log, and a refusal stays one.
            let _ = self.log.append(&Line { retracts, ..self.line(failure) });
        }
    }

    fn line<'b>(&'b self, failure: Option<&'b str>) -> Line<'b> {
        Line {
            version: 1,
            time: format!("{:.3}", jiff::Timestamp::now()),
            tenant: self.tenant.and_then(Tenant::id).map(loggable),
            tenant_key: self.tenant.map(|tenant| tenant.key().as_str()),
            tool_use_id: self.call.tool_use_id.map(loggable),
            command: self.call.command.map(loggable),
            paths: self.call.paths.into_iter().flatten().map(loggable).collect(),
            outcome: if failure.is_some() { "error" } else { "ok" },
            code: failure,
            fingerprint: None,
            retracts: false,
        }
    }
}

impl Layer for &Record<'_> {
    fn apply(&self, below: &mut dyn Transaction, change: Change<'_>) -> Result<(), StoreError> {
        forecast(below, change)?;
        self.announce(match change {
            Change::Create { content, .. } | Change::Write { content, .. } => {
                Some(Fingerprint::of_content(content))
            }
            Change::Delete { path } => Fingerprint::of_stored(below, path),
            Change::Rename { .. } => None,
        })?;
        below.apply(change)
    }
}

/// `text` without credentials, and cut to the length of the longest valid path.
fn loggable(text: &str) -> String {
    let text = scrub(text);
    match text.floor_char_boundary(MemoryPath::MAX_BYTES) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.into_owned(),
    }
}

fn unwritable(error: io::Error) -> StoreError {
    let cause = match error.kind() {
        io::ErrorKind::TimedOut => {
            "another process has kept it locked or unread for too long".into()
        }
        kind => kind.to_string(),
    };
    let message = format!("The audit log cannot be written ({cause}), so nothing was changed.");
    StoreError::new(ErrorKind::Io, message)
}
