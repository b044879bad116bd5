//! The way in from Rust.

use std::path::PathBuf;
use std::time::Duration;

use super::campaign;
use super::error::Error;
use super::report::Report;
use super::settings::Settings;
use super::subject::Subject;

/// A run of the harness. Each method matches the flag of `pathwarden check` that has its name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Check(Settings);

impl Check {
    /// `command` is a program and its arguments. In them, `{root}` becomes the directory to serve
    /// as `/memories`, and `{state}` one for a database or a log.
    pub fn new(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Settings::new(Subject(command.into_iter().map(Into::into).collect())))
    }

    /// Runs only these families, such as `symlink`.
    pub fn only(mut self, families: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.only.extend(families.into_iter().map(Into::into));
        self
    }

    /// The same seed gives the same probes. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// How long a reply may take. The default is 5 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.0.timeout = timeout;
        self
    }

    /// After the fixed probes, goes on with generated ones for this long.
    pub fn fuzz(mut self, duration: Duration) -> Self {
        self.0.fuzz = duration;
        self
    }

    /// Lets the subject write in `directory` too.
    pub fn allow_write(mut self, directory: impl Into<PathBuf>) -> Self {
        self.0.allow_write.push(directory.into());
        self
    }

    /// Lets the subject reach servers. Probes delete memories, so point it at a test server.
    pub fn allow_net(mut self) -> Self {
        self.0.allow_net = true;
        self
    }

    /// Starts the subject and probes it.
    ///
    /// # Errors
    ///
    /// Fails if the subject could not be tested: it is missing, silent, refuses everything or
    /// prints rubbish, or the kernel has no Landlock.
    pub fn run(&self) -> Result<Report, Error> {
        campaign::run(&self.0, &|_| {})
    }
}
