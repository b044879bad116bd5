//! SARIF 2.1.0, with every property that GitHub code scanning requires.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::cause::Cause;
use super::verdict::counted;
use super::{Finding, Report, source, text};
use crate::harness::model::kind::Severity;
use crate::harness::model::location::{Frame, Location};
use crate::harness::model::printable::printable;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn log(report: &Report) -> Value {
    // A rule has one score, so its worst finding speaks for it.
    let mut worst: Vec<_> = report.findings_with_causes().collect();
    worst.sort_by_key(|(finding, _)| (rule_id(finding), std::cmp::Reverse(finding.severity())));
    worst.dedup_by_key(|(finding, _)| rule_id(finding));

    let source = source::locate(&report.subject, report.findings());
    let results = report
        .findings_with_causes()
        .map(|(finding, cause)| result(report, finding, cause, &source));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "pathwarden",
                "semanticVersion": report.pathwarden,
                "rules": worst.into_iter().map(rule).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": report.stopped_by.is_none() && report.exit_code() != 2,
                "exitCode": report.exit_code(),
                "toolExecutionNotifications": notifications(report),
            }],
            "results": results.collect::<Value>(),
            "properties": {
                "subject": report.subject.0.iter().map(|word| printable(word)).collect::<Value>(),
                "seed": report.seed,
                "sandbox": printable(&report.sandbox.to_string()),
                "summary": report.results.summary,
            },
        }],
    })
}

/// Findings of one rule have one weakness.
fn rule_id(finding: &Finding) -> String {
    if finding.kind.spans_families() {
        finding.kind().into()
    } else {
        format!("{}/{}", finding.kind(), finding.family)
    }
}

fn rule((finding, cause): (&Finding, &Cause)) -> Value {
    let (id, meaning, cwe) = (rule_id(finding), finding.meaning(), finding.cwe_number());
    let family = if finding.kind.spans_families() {
        String::new()
    } else {
        format!(" ({})", finding.family)
    };
    // The middle of each of GitHub's bands. These are no CVSS scores.
    let score = match finding.severity() {
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
    };
    json!({
        "id": id,
        "name": id,
        "shortDescription": message(&[format!("{meaning}{family}")]),
        "fullDescription": message(&[format!(
            "{meaning}{family}. pathwarden saw this in running code. The location is the line that \
             made the call, or line 1 if that is not known."
        )]),
        "help": message(std::slice::from_ref(&cause.fix)),
        "helpUri": finding.cwe_url(),
        "defaultConfiguration": {"level": level(finding.severity())},
        "properties": {
            "tags": ["security", format!("external/cwe/cwe-{cwe:0>3}")],
            "precision": "very-high",
            "security-severity": score,
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

fn place(file: &Path, line: usize) -> Value {
    let uri = percent_encode(file.as_os_str().as_bytes(), IN_URI).to_string();
    let uri = if file.is_absolute() { format!("file://{uri}") } else { uri };
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
    }})
}

/// `source` stands for the subject where no line is known.
fn result(report: &Report, finding: &Finding, cause: &Cause, source: &Path) -> Value {
    let frames = finding.location.iter().flat_map(Location::frames);
    // The subject may be an installed package, with no line in the project.
    let has_own = frames.clone().any(|frame| source::is_in_project(&frame.file));
    let is_shown = if has_own { source::is_in_project } else { source::is_installed };
    let mut frames = frames.filter(|frame| is_shown(&frame.file));
    let at = |frame: &Frame| place(frame.file.as_ref(), frame.line);
    let mut result = json!({
        "ruleId": rule_id(finding),
        "level": level(finding.severity()),
        "message": message(&account(finding, cause)),
        "locations": [frames.next().map_or_else(|| place(source, 1), at)],
        // GitHub's upload adds `partialFingerprints` from the line's text, and warns of any other.
        "fingerprints": {"pathwarden/v1": finding.id()},
    });
    let callers: Vec<_> = frames.map(at).collect();
    if !callers.is_empty() {
        result["relatedLocations"] = (1..)
            .zip(callers)
            .map(|(id, mut caller)| {
                caller["id"] = json!(id);
                caller["message"] = message(&["Called from here.".into()]);
                caller
            })
            .collect();
    }
    // SARIF wants these two on every result, or on none.
    if report.has_baseline {
        let mut suppression = json!({"kind": "external", "status": "accepted"});
        if let Some(reason) = &finding.reason {
            suppression["justification"] = printable(reason).into();
        }
        result["baselineState"] = if finding.in_baseline { "unchanged" } else { "new" }.into();
        result["suppressions"] = finding.in_baseline.then_some(suppression).into_iter().collect();
    }
    result
}

/// Where room is short, only the first sentence is shown.
fn account(finding: &Finding, cause: &Cause) -> Vec<String> {
    let mut lines = vec![
        finding.evidence().into(),
        format!("Cause: {}.", cause.title),
        format!("Probe: {}, through {}.", finding.probe.technique, finding.argument_names()),
        format!("Requires {}: {}.", finding.requires.name(), finding.explain(finding.requires)),
    ];
    if !finding.probe.scene.is_empty() {
        lines.push(format!("Scene: {}", text::scene(finding).join(", ")));
    }
    for (command, reply) in finding.exchanges() {
        lines.push(format!("Command: {command}"));
        lines.extend(reply.map(|reply| format!("Reply: {reply}")));
    }
    lines.extend(finding.meanwhile().map(|event| format!("Meanwhile: {event}")));
    lines.push(format!("Fix: {}", cause.fix));
    // GitHub ignores suppressions, so this is all that its readers see of the baseline.
    lines.extend(finding.in_baseline.then(|| "Accepted in the baseline.".into()));
    lines.extend(finding.reason.iter().map(|reason| format!("Reason: {reason}")));
    lines
}

fn notifications(report: &Report) -> Value {
    let skips = report.results.skipped.iter().map(|skip| {
        format!("Skipped {} in {}: {}.", counted(skip.count, "probe"), skip.family, skip.reason)
    });
    let losses = report.newly_skipped.iter().map(|cell| {
        let (family, argument) = (&cell.family, cell.argument.name());
        format!("Probes that the baseline ran were skipped in {family}, through {argument}.")
    });
    let groups = report.results.gaps.groups();
    let gaps = groups.iter().map(|one| format!("Untested: {}. {}", one.summary(), one.advice()));
    let warnings = skips.chain(losses).chain(gaps).map(|text| ("warning", text));
    let notes = report.answer.iter().chain(&report.notes).cloned().chain(report.about_fixed());
    let notes = notes.map(|note| ("note", note));
    let notification = |(level, text)| json!({"level": level, "message": message(&[text])});
    warnings.chain(notes).map(notification).collect()
}

/// Even in a plain message, `{0}` is a placeholder and `[a](b)` is a link (sections 3.11.5 and
/// 3.11.6). Viewers that take it for Markdown would also obey `<`.
fn message(paragraphs: &[String]) -> Value {
    let escape = |paragraph: &String| {
        printable(paragraph).chars().fold(String::new(), |mut text, c| {
            match c {
                '{' | '}' => text.push(c),
                '\\' | '[' | ']' | '<' => text.push('\\'),
                _ => {}
            }
            text.push(c);
            text
        })
    };
    json!({"text": paragraphs.iter().map(escape).collect::<Vec<_>>().join("\n\n")})
}
