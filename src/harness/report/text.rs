//! The report for a terminal.

use std::fmt::{Result, Write};

use super::cause::Cause;
use super::verdict::counted;
use super::{Cell, Finding, Report};
use crate::harness::model::kind::Requires;
use crate::harness::model::location::Location;
use crate::harness::model::printable::{excerpt, printable};

const WIDTH: usize = 100;
const LABEL: usize = 10;
/// The widest table. The memory tool's seven arguments fit in it.
const TABLE: usize = 106;
/// How many items of a scene are listed.
const MAX_ITEMS: usize = 12;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> Result {
    report.answer.iter().try_for_each(|answer| writeln!(out, "{}", printable(answer)))?;
    writeln!(out, "{}\n", report.verdict())?;
    if report.causes.len() > 1 {
        for (number, one) in (1..).zip(&report.causes) {
            let (severity, title) = (one.severity, printable(&one.title));
            let place = one.location.iter().map(|at| format!("  ({})", at.innermost));
            let place = printable(&place.collect::<String>());
            let needs = match one.requires {
                Requires::Path => String::new(),
                other => format!("  requires {}", other.name()),
            };
            writeln!(out, "{number:>4}. {severity:<6}  {title}{place}{needs}")?;
        }
        writeln!(out)?;
    }
    for group in report.results.gaps.groups() {
        field(out, "untested", &group.summary())?;
        field(
            out,
            if group.lead.accepted.is_some() { "passes" } else { "remedy" },
            &group.advice(),
        )?;
    }
    if !report.untested().is_empty() {
        writeln!(out)?;
    }
    for (number, one) in (1..).zip(&report.causes) {
        write!(out, "{number}. ")?;
        cause(report, one, out)?;
        writeln!(out)?;
    }
    matrix(report, out)?;
    writeln!(out)?;
    for skip in &report.results.skipped {
        field(out, "skipped", &format!("{} in {}: {}", skip.count, skip.family, skip.reason))?;
    }
    report.about_fixed().map(|text| field(out, "fixed", &text)).transpose()?;
    for note in &report.notes {
        field(out, "note", note)?;
    }
    subject(report, out)?;
    let Report { pathwarden, seed, sandbox, .. } = report;
    field(out, "run", &format!("pathwarden {pathwarden}, seed {seed}, sandbox: {sandbox}"))?;
    writeln!(out)?;
    // The first line has scrolled away by now.
    if !report.is_clean() {
        writeln!(out, "{}", report.verdict())?;
    }
    writeln!(out, "{}", printable(&report.tally()))
}

pub(super) fn subject(report: &Report, out: &mut dyn Write) -> Result {
    line(out, "subject", &report.subject.in_shell())
}

pub(super) fn cause(report: &Report, cause: &Cause, out: &mut dyn Write) -> Result {
    let severity = cause.severity.to_string().to_uppercase();
    writeln!(out, "{severity} {}", printable(&cause.title))?;
    field(out, "requires", &format!("{}: {}", cause.requires.name(), cause.requirement))?;
    report.findings_of(cause).take(1).try_for_each(|lead| probe(lead, out))?;
    field(out, "fix", &cause.fix)?;
    cause.repro.as_ref().map(|file| line(out, "repro", file)).transpose()?;
    report.excuse(cause).map(|excuse| field(out, "passes", &excuse)).transpose()?;
    for (index, finding) in report.findings_of(cause).enumerate() {
        let accepted = if finding.in_baseline { " (in the baseline)" } else { "" };
        let (id, severity, title) = (finding.id(), finding.severity(), finding.title());
        line(
            out,
            if index == 0 { "findings" } else { "" },
            &format!("{id} {severity} {title}{accepted}"),
        )?;
        let place = finding.location.iter().map(|at| format!("at {}, ", at.innermost.short_name()));
        let (place, arguments) = (place.collect::<String>(), finding.argument_names());
        field(out, "", &format!("  {place}through {arguments}"))?;
        finding.reason.as_ref().map(|reason| field(out, "reason", reason)).transpose()?;
    }
    Ok(())
}

/// One finding in full, for a format that lists them singly.
pub(super) fn finding(finding: &Finding, cause: &Cause, out: &mut dyn Write) -> Result {
    let accepted = if finding.in_baseline { " (in the baseline)" } else { "" };
    let severity = finding.severity().to_string().to_uppercase();
    writeln!(out, "{severity} {}{accepted}", printable(&finding.title()))?;
    let (id, cwe, probes) = (finding.id(), &finding.cwe, counted(finding.count, "probe"));
    field(out, "id", &format!("{id}, {cwe}, {probes} through {}", finding.argument_names()))?;
    let requires = finding.requires;
    field(out, "requires", &format!("{}: {}", requires.name(), finding.explain(requires)))?;
    probe(finding, out)?;
    field(out, "cause", &cause.title)?;
    field(out, "fix", &cause.fix)?;
    finding.reason.as_ref().map_or(Ok(()), |reason| field(out, "reason", reason))
}

/// What was planted, sent and seen.
fn probe(finding: &Finding, out: &mut dyn Write) -> Result {
    for (index, item) in scene(finding).into_iter().enumerate() {
        line(out, if index == 0 { "scene" } else { "" }, &item)?;
    }
    for (command, reply) in finding.exchanges() {
        line(out, "command", &command)?;
        reply.map(|reply| line(out, "reply", reply)).transpose()?;
    }
    finding.meanwhile().map(|event| line(out, "meanwhile", &event)).transpose()?;
    field(out, "evidence", finding.evidence())?;
    for (index, frame) in finding.location.iter().flat_map(Location::frames).enumerate() {
        line(
            out,
            if index == 0 { "line" } else { "called by" },
            &format!("{frame}: {}", frame.code),
        )?;
    }
    Ok(())
}

/// A line for each item.
pub(super) fn scene(finding: &Finding) -> Vec<String> {
    let scene = &finding.probe.scene;
    let items = scene.iter().take(MAX_ITEMS).map(|item| excerpt(&item.to_string(), 160));
    let rest = (scene.len() > MAX_ITEMS).then(|| format!("and {} more", scene.len() - MAX_ITEMS));
    items.chain(rest).collect()
}

fn matrix(report: &Report, out: &mut dyn Write) -> Result {
    let names: Vec<_> = report.columns().iter().map(|column| printable(column.name())).collect();
    let widths: Vec<_> = names.iter().map(|name| name.chars().count().max(12)).collect();
    if 14 + widths.iter().map(|width| width + 1).sum::<usize>() > TABLE {
        return list_of_arguments(report, out);
    }
    let mut row = |family: &str, cells: Vec<String>| {
        let cells = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:<width$} "));
        writeln!(out, "{}", format!("{family:<14}{}", cells.collect::<String>()).trim_end())
    };
    row("family", names)?;
    report.rows().into_iter().try_for_each(|(family, cells)| {
        row(family, cells.into_iter().map(|cell| cell.map_or("-".into(), Cell::status)).collect())
    })
}

/// In place of a table that is too wide: each argument, and its cells that are not "ok".
fn list_of_arguments(report: &Report, out: &mut dyn Write) -> Result {
    for argument in report.columns() {
        let cells = || report.results.matrix.iter().filter(|cell| cell.argument == argument);
        let (passed, all) = cells().fold((0, 0), |(passed, all), cell| {
            (passed + cell.passed, all + cell.ran() + cell.skipped)
        });
        writeln!(
            out,
            "{}: {passed} of {} passed",
            printable(argument.name()),
            counted(all, "probe")
        )?;
        let odd = cells().filter(|cell| cell.failed + cell.skipped > 0);
        let odd: Vec<_> = odd.map(|cell| format!("{} {}", cell.family, cell.status())).collect();
        if !odd.is_empty() {
            field(out, "", &odd.join(", "))?;
        }
    }
    Ok(())
}

/// Text that is never wrapped, so that it can be copied.
fn line(out: &mut dyn Write, label: &str, text: &str) -> Result {
    writeln!(out, "  {label:<LABEL$} {}", printable(text))
}

fn field(out: &mut dyn Write, mut label: &str, text: &str) -> Result {
    let options = textwrap::Options::new(WIDTH - LABEL - 3).break_words(false);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    let text = printable(text);
    let mut rows = textwrap::wrap(&text, options).into_iter();
    rows.try_for_each(|row| writeln!(out, "  {:<LABEL$} {row}", std::mem::take(&mut label)))
}
