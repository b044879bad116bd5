//! `pathwarden check`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::{ReportFlags, SubjectFlags, read_report};
use crate::harness::Severity;
use crate::harness::campaign::{self, Progress};
use crate::harness::families::Family;
use crate::harness::report::Baseline;
use crate::harness::settings::Settings;
use crate::harness::subject::Subject;

#[derive(clap::Args)]
#[command(after_help = "With no subject, the built-in handler is tested.\n\
    Exits 0 with no finding at --fail-on or above, 1 with one, and 2 if it could not test.")]
pub struct Args {
    /// Run only these families
    #[arg(long, value_name = "FAMILY,…", value_delimiter = ',', value_parser = PossibleValuesParser::new(Family::names()))]
    only: Vec<String>,
    /// The same seed gives the same probes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Then go on with generated probes for this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = duration, conflicts_with = "no_sandbox")]
    fuzz: Option<Duration>,
    /// The least severity that exits 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "medium")]
    fail_on: Severity,
    /// Fail only on findings that this JSON report lacks, or if probes that it ran are skipped
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(args: Args) -> super::Outcome {
    let path = args.baseline.as_deref();
    let baseline = path.map(|path| read_report(path, Baseline::read)).transpose()?;
    args.report.prepare(path)?;
    let (only, seed, fuzz) = (args.only, args.seed, args.fuzz.unwrap_or_default());
    let settings = Settings { only, seed, fuzz, ..args.subject.settings(Subject::built_in())? };

    // It draws on standard error, and only if that is a terminal.
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg:13} {wide_bar} {pos}/{len}")?);
    let report = campaign::run(&settings, &|Progress { stage, done, total }| {
        bar.set_message(stage);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();

    let mut report = report?;
    report.set_fail_on(args.fail_on);
    if let Some(baseline) = baseline {
        baseline.apply(&mut report);
    }
    args.report.write(&report)?;
    Ok(ExitCode::from(u8::from(report.fails())))
}

/// A bare number means seconds.
fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
