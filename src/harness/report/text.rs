//! The report for a terminal.

use std::fmt::{Result, Write};

use super::{Cell, Finding, Report};
use crate::harness::kind::Severity;
use crate::harness::printable::{excerpt, printable};
use crate::lab::command::Argument;

const WIDTH: usize = 100;
const LABEL: usize = 10;
/// How many items of a scene are listed.
const MAX_ITEMS: usize = 12;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result {
    matrix(report, out)?;
    for finding in report.findings() {
        writeln!(out)?;
        self::finding(finding, out)?;
    }
    writeln!(out)?;
    for skip in &report.results.skipped {
        field(out, "skipped", &format!("{} in {}: {}", skip.count, skip.family, skip.reason))?;
    }
    for note in &report.notes {
        field(out, "note", note)?;
    }
    line(out, "subject", &report.subject.0.join(" "))?;
    field(
        out,
        "run",
        &format!(
            "pathwarden {}, seed {}, sandbox: {}",
            report.pathwarden, report.seed, report.sandbox
        ),
    )?;
    writeln!(out, "\n{}", printable(&verdict(report)))
}

fn matrix(report: &Report, out: &mut dyn Write) -> Result {
    let mut row = |family: &str, cells: [String; 7]| {
        let line =
            cells.iter().fold(format!("{family:<14}"), |line, cell| format!("{line}{cell:<12} "));
        writeln!(out, "{}", line.trim_end())
    };
    row("family", Argument::ALL.map(|argument| argument.name().into()))?;
    report.rows().try_for_each(|(family, cells)| {
        row(family, cells.map(|cell| cell.map_or("-".into(), status)))
    })
}

/// A cell says "ok" only if all its probes ran and passed. Low findings are told apart, since a host
/// path in every error would otherwise make each family look like an escape.
pub(super) fn status(cell: &Cell) -> String {
    let total = cell.ran() + cell.skipped;
    match (cell.failed, cell.skipped) {
        (0, 0) => format!("ok {total}"),
        (0, skipped) => format!("skip {skipped}/{total}"),
        (failed, _) if failed == cell.low => format!("low {failed}/{total}"),
        (failed, _) => format!("FAIL {}/{total}", failed - cell.low),
    }
}

pub(super) fn finding(finding: &Finding, out: &mut dyn Write) -> Result {
    let accepted = if finding.in_baseline { " (in the baseline)" } else { "" };
    let severity = finding.severity().to_string().to_uppercase();
    writeln!(out, "{severity} {}{accepted}", printable(&finding.title()))?;
    let (id, cwe, probes) = (finding.id(), &finding.cwe, counted(finding.count, "probe"));
    field(out, "id", &format!("{id}, {cwe}, {probes} through {}", finding.argument_names()))?;
    field(
        out,
        "requires",
        &format!("{}: {}", finding.requires.name(), finding.requires.meaning()),
    )?;
    for (index, item) in scene(finding).into_iter().enumerate() {
        line(out, if index == 0 { "scene" } else { "" }, &item)?;
    }
    for (command, reply) in finding.exchanges() {
        line(out, "command", &command)?;
        reply.map(|reply| line(out, "reply", reply)).transpose()?;
    }
    finding.meanwhile().map(|event| line(out, "meanwhile", &event)).transpose()?;
    field(out, "evidence", finding.evidence())?;
    field(out, "fix", finding.fix)?;
    finding.reason.as_ref().map_or(Ok(()), |reason| field(out, "reason", reason))
}

/// A line for each item.
pub(super) fn scene(finding: &Finding) -> Vec<String> {
    let scene = &finding.probe.scene;
    let items = scene.iter().take(MAX_ITEMS).map(|item| excerpt(&item.to_string(), 160));
    let rest = (scene.len() > MAX_ITEMS).then(|| format!("and {} more", scene.len() - MAX_ITEMS));
    let empty = scene.is_empty().then(|| "an empty root".into());
    items.chain(rest).chain(empty).collect()
}

/// The last line of the report.
pub(super) fn verdict(report: &Report) -> String {
    let super::Summary { probes, failed, skipped } = report.results.summary;
    let tally = format!("{} ran, {failed} failed, {skipped} skipped.", counted(probes, "probe"));
    let findings = report.findings();
    let of = |severity| {
        (findings.iter().filter(|finding| finding.severity() == severity).count(), severity)
    };
    let severities = [Severity::High, Severity::Medium, Severity::Low].map(of).into_iter();
    let severities: Vec<_> =
        severities.filter(|(n, _)| *n > 0).map(|(n, name)| format!("{n} {name}")).collect();
    let mut verdict = match findings.len() {
        0 => format!("No findings. {tally}"),
        count => format!("{} ({}). {tally}", counted(count, "finding"), severities.join(", ")),
    };
    let accepted = findings.iter().filter(|finding| finding.in_baseline).count();
    if accepted > 0 {
        verdict += &format!(" The baseline holds {accepted} of the findings.");
    }
    let mut families: Vec<_> =
        report.newly_skipped.iter().map(|cell| cell.family.as_str()).collect();
    families.dedup();
    if !families.is_empty() {
        verdict +=
            &format!(" Probes that the baseline ran were skipped in {}.", families.join(", "));
    }
    verdict
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text that is never wrapped, so that it can be copied.
fn line(out: &mut dyn Write, label: &str, text: &str) -> Result {
    writeln!(out, "  {label:<LABEL$} {}", printable(text))
}

fn field(out: &mut dyn Write, mut label: &str, text: &str) -> Result {
    let mut row = String::new();
    for word in text.split(' ') {
        if !row.is_empty() && row.len() + word.len() + LABEL + 3 > WIDTH {
            line(out, std::mem::take(&mut label), std::mem::take(&mut row).trim_end())?;
        }
        row.extend([word, " "]);
    }
    line(out, label, row.trim_end())
}
