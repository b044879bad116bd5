//! What a run found, and its formats. A new format is a file here and a line in [`Report::render`].

mod finding;
mod html;
mod junit;
mod sarif;
mod saved;
mod source;
mod text;

use std::fmt;

pub use finding::Finding;
pub(crate) use saved::{Baseline, Recording, Saved};
use serde::{Deserialize, Serialize};

use super::kind::Severity;
use super::settings::Settings;
use super::subject::Subject;
use crate::lab::command::Argument;

/// The version of the JSON format. Fields may be added within one.
const VERSION: u32 = 1;

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// For a terminal
    Text,
    /// For programs, `replay` and `--baseline`
    Json,
    /// For GitHub code scanning
    Sarif,
    /// For a CI system's list of tests
    Junit,
    /// One page, for a reviewer
    Html,
}

/// What a run found. Its `Display` is the text report.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    version: u32,
    /// The program's version.
    pathwarden: &'static str,
    seed: u64,
    subject: Subject,
    sandbox: Sandbox,
    /// What a reader must know to weigh the results.
    notes: Vec<String>,
    #[serde(flatten)]
    results: Results,
    /// The cells in which probes that the baseline ran were skipped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    newly_skipped: Vec<Cell>,
    #[serde(skip)]
    has_baseline: bool,
    /// The least severity that fails the run.
    fail_on: Severity,
}

#[derive(Clone, Debug, Serialize)]
struct Sandbox {
    enabled: bool,
    /// The version of Landlock.
    landlock: Option<u32>,
    allow_net: bool,
    allow_write: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Results {
    pub summary: Summary,
    /// Those that a model alone can cause come first.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skip>,
    pub matrix: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Summary {
    /// Those that ran.
    pub probes: usize,
    pub failed: usize,
    pub skipped: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Skip {
    pub family: String,
    pub reason: String,
    pub count: usize,
}

/// The probes of one family through one argument.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub family: String,
    pub argument: Argument,
    pub passed: usize,
    pub failed: usize,
    /// How many of those that failed showed only findings of low severity.
    #[serde(default)]
    pub low: usize,
    pub skipped: usize,
}

impl Cell {
    pub fn new(family: &str, argument: Argument) -> Self {
        Self { family: family.into(), argument, passed: 0, failed: 0, low: 0, skipped: 0 }
    }

    fn is_in_place_of(&self, other: &Self) -> bool {
        self.family == other.family && self.argument == other.argument
    }

    pub fn ran(&self) -> usize {
        self.passed + self.failed
    }
}

impl Report {
    pub(crate) fn new(
        settings: &Settings,
        landlock: Option<u32>,
        notes: Vec<String>,
        results: Results,
    ) -> Self {
        let allow_write =
            settings.allow_write.iter().map(|path| path.to_string_lossy().into()).collect();
        Self {
            version: VERSION,
            pathwarden: env!("CARGO_PKG_VERSION"),
            seed: settings.seed,
            subject: settings.subject.clone(),
            sandbox: Sandbox {
                enabled: settings.sandbox,
                landlock,
                allow_net: settings.allow_net,
                allow_write,
            },
            notes,
            results,
            newly_skipped: Vec::new(),
            has_baseline: false,
            fail_on: Severity::Medium,
        }
    }

    /// The findings. Those that a model alone can cause come first.
    #[must_use]
    pub fn findings(&self) -> &[Finding] {
        &self.results.findings
    }

    /// Whether there is no finding of any severity.
    #[must_use]
    pub fn is_clean(&self) -> bool {
        self.findings().is_empty()
    }

    /// How many probes ran.
    #[must_use]
    pub fn probes(&self) -> usize {
        self.results.summary.probes
    }

    /// How many probes were skipped. They do not count as passed.
    #[must_use]
    pub fn skipped(&self) -> usize {
        self.results.summary.skipped
    }

    /// The report as `pathwarden check --format` writes it.
    #[must_use]
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => self.to_string(),
            Format::Json => json(self),
            Format::Sarif => json(&sarif::log(self)),
            Format::Junit => junit::document(self),
            Format::Html => html::page(self),
        }
    }

    pub(crate) fn set_fail_on(&mut self, least: Severity) {
        self.fail_on = least;
    }

    /// Whether `finding` fails the run.
    fn is_failure(&self, finding: &Finding) -> bool {
        finding.severity() >= self.fail_on && !finding.in_baseline
    }

    fn is_newly_skipped(&self, cell: &Cell) -> bool {
        self.newly_skipped.iter().any(|lost| lost.is_in_place_of(cell))
    }

    pub(crate) fn fails(&self) -> bool {
        !self.newly_skipped.is_empty()
            || self.findings().iter().any(|finding| self.is_failure(finding))
    }

    /// The matrix: each family, and its cell for each of [`Argument::ALL`].
    fn rows(&self) -> impl Iterator<Item = (&str, [Option<&Cell>; 7])> {
        self.results.matrix.chunk_by(|a, b| a.family == b.family).map(|cells| {
            let cell = |argument| cells.iter().find(|cell| cell.argument == argument);
            (cells[0].family.as_str(), Argument::ALL.map(cell))
        })
    }
}

/// Indented JSON that is safe to print: serde_json leaves the C1 controls and the marks that turn
/// text round as they are.
fn json(value: &impl Serialize) -> String {
    super::printable::printable_json(&serde_json::to_string_pretty(value).unwrap_or_default())
        + "\n"
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(self, f)
    }
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(version) = self.landlock else { return f.write_str("none") };
        write!(
            f,
            "Landlock {version}, {}",
            if self.allow_net { "network allowed" } else { "no TCP" }
        )?;
        self.allow_write.iter().try_for_each(|path| write!(f, ", {path} writable"))
    }
}
