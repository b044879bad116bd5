//! What a run found, and its formats. A new format is a file here and a line in [`Report::render`].

mod answer;
mod baseline;
mod cause;
mod finding;
mod gap;
mod html;
mod junit;
mod matrix;
mod repro;
mod sarif;
mod saved;
mod screen;
mod source;
mod text;
mod verdict;

use std::fmt;

pub(crate) use baseline::Baseline;
use cause::{Audience, Cause};
pub use finding::Finding;
pub use gap::Gap;
pub(crate) use gap::Gaps;
pub(crate) use matrix::Cell;
pub(crate) use repro::{Case, Handout, Handover};
pub(crate) use saved::{Recording, Saved};
pub(crate) use screen::Screen;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
pub(crate) use verdict::Gate;

use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Severity;
use crate::harness::model::profile::Profile;
use crate::harness::model::settings::Settings;
use crate::harness::model::slot::Coverage;
use crate::harness::model::subject::Subject;
use crate::lab::os::sandbox::Level;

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
    #[serde(skip_serializing_if = "Interface::is_memory")]
    interface: Interface,
    /// For a function, whether a string alone can escape.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
    /// The slots that were learnt, and the entries that were left out.
    #[serde(flatten, serialize_with = "by_protocol")]
    coverage: Option<Coverage>,
    entries: Entries,
    sandbox: Sandbox,
    /// What a reader must know to weigh the results.
    notes: Vec<String>,
    /// The worst comes first.
    causes: Vec<Cause>,
    #[serde(flatten)]
    results: Results,
    /// The cells in which probes that the baseline ran were skipped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    newly_skipped: Vec<Cell>,
    /// The ids of the baseline, or of the replayed report, that were tried and no longer hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<Vec<String>>,
    /// Why the run ended before its last probe.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_by: Option<String>,
    #[serde(skip)]
    has_baseline: bool,
    #[serde(skip)]
    is_built_in: bool,
    /// Whether `--only` left families out.
    #[serde(skip)]
    is_narrowed: bool,
    #[serde(flatten)]
    gate: Gate,
    /// The fields that a reviewer added to a baseline that is being renewed.
    #[serde(flatten)]
    additions: serde_json::Map<String, serde_json::Value>,
}

/// Of the subject's commands, tools or the like, how many were tested with no gap.
#[derive(Clone, Debug, Serialize)]
struct Entries {
    tested: usize,
    total: usize,
}

impl Entries {
    fn count(profile: &Profile, results: &Results) -> Self {
        let left_out = || profile.coverage.iter().flat_map(|known| &known.left_out);
        let is_tested = |entry: &&String| {
            let was_probed =
                results.matrix.iter().any(|cell| cell.argument.belongs_to(entry) && cell.ran() > 0);
            let has_gap = results.gaps.0.iter().any(|gap| gap.is_in(entry));
            !has_gap && (was_probed || left_out().any(|one| one.tool == **entry))
        };
        Self {
            tested: profile.entries.iter().filter(is_tested).count(),
            total: profile.entries.len(),
        }
    }
}

fn by_protocol<S: Serializer>(coverage: &Option<Coverage>, out: S) -> Result<S::Ok, S::Error> {
    let is_mcp = |known: &Coverage| known.slots.iter().any(|slot| slot.endpoint.is_mcp());
    out.collect_map(
        coverage.iter().map(|known| (if is_mcp(known) { "mcp" } else { "slots" }, known)),
    )
}

#[derive(Clone, Debug, Serialize)]
struct Sandbox {
    enabled: bool,
    /// `landlock`, `namespaces` or `none`.
    kind: &'static str,
    /// The version of Landlock.
    landlock: Option<u32>,
    allow_net: bool,
    allow_write: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Results {
    pub summary: Summary,
    /// Those that a model alone can cause come first.
    pub findings: Vec<Finding>,
    /// The entries of a baseline that is being renewed, and that this run did not disprove.
    pub kept: Vec<Box<RawValue>>,
    pub gaps: Gaps,
    pub skipped: Vec<Skip>,
    pub matrix: Vec<Cell>,
    /// What the run itself has to say. They move to the report's notes.
    pub notes: Vec<String>,
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Entry<'a> {
            Found(&'a Finding),
            Kept(&'a RawValue),
        }
        let kept = self.kept.iter().map(|text| Entry::Kept(text));
        let findings: Vec<_> = self.findings.iter().map(Entry::Found).chain(kept).collect();
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("summary", &self.summary)?;
        fields.serialize_entry("findings", &findings)?;
        fields.serialize_entry("untested", &self.gaps)?;
        fields.serialize_entry("skipped", &self.skipped)?;
        fields.serialize_entry("matrix", &self.matrix)?;
        fields.end()
    }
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

impl Report {
    pub(crate) fn new(settings: &Settings, profile: Profile, mut results: Results) -> Self {
        let (entries, level) = (Entries::count(&profile, &results), profile.sandbox);
        if settings.interface == Interface::Call {
            results.gaps.advise_on_calls();
        }
        let notes = [std::mem::take(&mut results.notes), profile.notes].concat();

        let allow_write =
            settings.allow_write.iter().map(|path| path.to_string_lossy().into()).collect();
        let (kind, landlock) = match level {
            Some(Level::Landlock(version)) => ("landlock", Some(version)),
            Some(Level::Namespaces) => ("namespaces", None),
            None => ("none", None),
        };
        let language = source::language(&settings.subject, &results.findings);
        let audience = Audience {
            language,
            has_files: profile.has_files,
            is_handler: settings.interface.is_memory(),
            is_server: profile.coverage.is_some(),
        };
        let mut report = Self {
            version: VERSION,
            pathwarden: env!("CARGO_PKG_VERSION"),
            seed: settings.seed,
            subject: settings.subject.clone(),
            interface: settings.interface.clone(),
            answer: answer::to_the_question(settings, &results),
            coverage: profile.coverage,
            entries,
            is_built_in: settings.subject == Subject::built_in(),
            sandbox: Sandbox {
                enabled: level.is_some(),
                kind,
                landlock,
                allow_net: settings.allow_net,
                allow_write,
            },
            notes,
            causes: Vec::new(),
            results,
            newly_skipped: Vec::new(),
            stopped_by: None,
            has_baseline: false,
            is_narrowed: !settings.only.is_empty(),
            fixed: None,
            gate: Gate::at(Severity::Medium),
            additions: serde_json::Map::new(),
        };
        Screen::new(settings).report(&mut report);
        report.results.findings.iter_mut().for_each(Finding::add_requests);
        report.causes = cause::group(report.findings(), audience);
        report.set_gate(Gate::at(Severity::Medium));
        report
    }

    /// The findings. Those that a model alone can cause come first.
    #[must_use]
    pub fn findings(&self) -> &[Finding] {
        &self.results.findings
    }

    /// Whether there is no finding of any severity, and nothing untested that has not been accepted.
    #[must_use]
    pub fn is_clean(&self) -> bool {
        self.findings().is_empty() && !self.is_incomplete()
    }

    /// What went untested though it applies to the subject, accepted or not.
    #[must_use]
    pub fn untested(&self) -> &[Gap] {
        &self.results.gaps.0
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

    /// Makes this the report of a replay. `older` are the findings that have a seed of their own.
    pub(crate) fn set_replayed(&mut self, older: &[&Saved], fixed: &[Saved]) {
        for finding in &mut self.results.findings {
            finding.seed =
                older.iter().find(|saved| saved.id == finding.id()).and_then(|saved| saved.seed);
        }
        let note = |Saved { id, kind, family, .. }: &Saved| {
            format!("Finding {id} ({} in {family}) no longer holds.", kind.name())
        };
        self.notes.splice(0..0, fixed.iter().map(note));
        self.set_fixed(fixed.iter().map(|saved| saved.id.clone()).collect());
        self.answer = None;
    }

    pub(crate) fn set_stopped_by(&mut self, cause: &str) {
        self.notes.insert(0, format!("Not all probes could be run: {cause}."));
        self.stopped_by = Some(cause.into());
    }

    pub(crate) fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub(crate) fn set_fixed(&mut self, ids: Vec<String>) {
        self.fixed = Some(ids);
    }

    pub(crate) fn fixed(&self) -> &[String] {
        self.fixed.as_deref().unwrap_or_default()
    }

    fn findings_of<'a>(&'a self, cause: &'a Cause) -> impl Iterator<Item = &'a Finding> {
        let finding = |id: &String| self.findings().iter().find(|finding| finding.id() == id);
        cause.findings.iter().filter_map(finding)
    }

    /// Each finding with its cause, in the order of the findings.
    fn findings_with_causes(&self) -> impl Iterator<Item = (&Finding, &Cause)> {
        self.findings().iter().filter_map(|finding| {
            let holds_it = |cause: &&Cause| cause.findings.iter().any(|id| id == finding.id());
            Some((finding, self.causes.iter().find(holds_it)?))
        })
    }
}

/// Indented JSON that is safe to print: serde_json leaves the C1 controls and the bidirectional
/// controls as they are.
fn json(value: &impl Serialize) -> String {
    crate::harness::model::printable::printable_json(
        &serde_json::to_string_pretty(value).unwrap_or_default(),
    ) + "\n"
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(self, f)
    }
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.landlock {
            Some(version) => write!(f, "Landlock {version}")?,
            None if self.enabled => f.write_str(self.kind)?,
            None => return f.write_str(self.kind),
        }
        f.write_str(if self.allow_net { ", network allowed" } else { ", no network" })?;
        self.allow_write.iter().try_for_each(|path| write!(f, ", {path} writable"))
    }
}
