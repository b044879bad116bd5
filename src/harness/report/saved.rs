//! Reads a JSON report back: as a baseline, or as findings to run again.
//!
//! People edit these files, so only the fields that are needed must be there.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Cell, Report, VERSION};
use crate::harness::kind::Kind;
use crate::harness::probe::Probe;
use crate::harness::subject::Subject;
use crate::lab::command::Argument;

/// An earlier report, whose findings are accepted.
#[derive(Deserialize)]
pub(crate) struct Baseline {
    findings: Vec<Accepted>,
    #[serde(default)]
    matrix: Vec<Cell>,
}

#[derive(Deserialize)]
struct Accepted {
    id: String,
    /// If given, the finding is accepted only for these.
    arguments: Option<BTreeSet<Argument>>,
    reason: Option<String>,
}

/// What `replay` needs of a report.
#[derive(Deserialize)]
pub(crate) struct Recording {
    pub seed: u64,
    pub subject: Subject,
    pub findings: Vec<Saved>,
}

#[derive(Deserialize)]
pub(crate) struct Saved {
    pub id: String,
    pub kind: Kind,
    pub family: String,
    #[serde(default)]
    pub arguments: BTreeSet<Argument>,
    #[serde(flatten)]
    pub probe: Probe,
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = decode(bytes).ok_or("it is neither UTF-8 nor UTF-16")?;
    let malformed = |error| format!("it is not a report from `check --format json`: {error}");
    match serde_json::from_str(&text).map_err(malformed)? {
        Header { version: VERSION } => serde_json::from_str(&text).map_err(malformed),
        Header { version } => {
            Err(format!("it has format version {version}, and this pathwarden reads {VERSION}"))
        }
    }
}

/// Windows editors add a byte order mark, and PowerShell's `>` writes UTF-16.
fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        char::decode_utf16(rest.as_chunks().0.iter().copied().map(unit))
            .collect::<Result<_, _>>()
            .ok()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8(rest.into()).ok(),
    }
}

impl Recording {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let recording: Self = read(bytes)?;
        // A probe that was trimmed too far would pass, and its finding be called mended.
        for Saved { id, probe, .. } in &recording.findings {
            let sent = probe.commands.len();
            if sent == 0 || probe.expect.iter().any(|expectation| expectation.reply >= sent) {
                return Err(format!("finding {id} lacks a command that it needs"));
            }
            if probe.scene.iter().any(|item| item.path().is_empty()) {
                return Err(format!("the scene of finding {id} has an empty path"));
            }
        }
        Ok(recording)
    }
}

impl Baseline {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        read(bytes)
    }

    /// Marks the findings of `report` that are accepted, and the probes that no longer run.
    pub fn apply(&self, report: &mut Report) {
        report.has_baseline = true;
        for finding in &mut report.results.findings {
            if let Some(accepted) =
                self.findings.iter().find(|accepted| accepted.id == finding.id())
            {
                let arguments = accepted.arguments.as_ref().unwrap_or(&finding.arguments);
                // One fault in a further command is a further fault.
                finding.in_baseline =
                    finding.kind.spans_families() || finding.arguments.is_subset(arguments);
                finding.reason.clone_from(&accepted.reason);
            }
        }
        let has_lost_probes = |now: &&Cell| {
            let then = self.matrix.iter().find(|then| then.is_in_place_of(now));
            then.is_some_and(|then| now.skipped > then.skipped && now.ran() < then.ran())
        };
        report.newly_skipped =
            report.results.matrix.iter().filter(has_lost_probes).cloned().collect();
    }
}
