//! All that a run can be told.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::subject::Subject;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub subject: Subject,
    /// Names of families. Empty means all.
    pub only: Vec<String>,
    pub seed: u64,
    /// How long a reply may take.
    pub timeout: Duration,
    /// How long to search past the fixed probes.
    pub fuzz: Duration,
    pub allow_write: Vec<PathBuf>,
    pub allow_net: bool,
    pub sandbox: bool,
    pub seccomp: bool,
    /// Set from outside to end the run, cleanly.
    pub interrupted: Arc<AtomicBool>,
}

impl Settings {
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            only: Vec::new(),
            seed: 0,
            timeout: Duration::from_secs(5),
            fuzz: Duration::ZERO,
            allow_write: Vec::new(),
            allow_net: false,
            sandbox: true,
            seccomp: true,
            interrupted: Arc::default(),
        }
    }

    pub fn selects(&self, family: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == family)
    }
}
