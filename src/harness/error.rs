//! Why a subject could not be tested.

use std::{fmt, io};

use super::printable::printable;

const INTERRUPTED: &str = "interrupted";

/// The subject could not be tested. This never means that it is sound.
#[derive(Clone)]
pub struct Error {
    cause: String,
    /// The end of the subject's standard error.
    stderr: String,
    hint: Option<&'static str>,
    /// The titles of what was found before.
    findings: Vec<String>,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), stderr: String::new(), hint: None, findings: Vec::new() }
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(INTERRUPTED)
    }

    pub(crate) fn is_interruption(&self) -> bool {
        self.cause == INTERRUPTED
    }

    pub(crate) fn with_stderr(self, stderr: String) -> Self {
        Self { stderr, ..self }
    }

    pub(crate) fn with_findings(self, findings: Vec<String>) -> Self {
        Self { findings, ..self }
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    /// Adds a hint, unless there is one already.
    pub(crate) fn or_hint(self, hint: Option<&'static str>) -> Self {
        Self { hint: self.hint.or(hint), ..self }
    }

    /// Whether the subject, or the system, said one of `phrases`.
    pub(crate) fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.cause.contains(phrase) || self.stderr.contains(phrase))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(format!("the harness itself failed: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "could not test: {}", printable(&self.cause))?;
        if !self.stderr.trim().is_empty() {
            write!(f, "\nThe subject's standard error ends:")?;
            for line in self.stderr.trim_end().lines() {
                write!(f, "\n  | {}", printable(line))?;
            }
        }
        if !self.findings.is_empty() {
            write!(f, "\nFound before that (--only FAMILY shows each in full):")?;
            self.findings.iter().try_for_each(|title| write!(f, "\n  {}", printable(title)))?;
        }
        self.hint.map_or(Ok(()), |hint| write!(f, "\nHint: {hint}"))
    }
}

/// The same as `Display`, so that `unwrap` in a test reads well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
