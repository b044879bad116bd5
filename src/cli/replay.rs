//! `pathwarden replay`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::flags::{ReportFlags, SubjectFlags, read_report};
use crate::harness::report::Recording;
use crate::harness::settings::Settings;
use crate::harness::{Severity, replay};

#[derive(clap::Args)]
#[command(after_help = "With no subject, the command in the report is run, so read it first.\n\
    Exits 0 if no finding still holds, 1 if one does, and 2 if it could not test.")]
pub struct Args {
    /// A report from `check --format json`
    #[arg(value_name = "REPORT")]
    recording: PathBuf,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(args: Args) -> super::Outcome {
    let Recording { seed, subject, findings } = read_report(&args.recording, Recording::read)?;
    args.report.prepare(Some(&args.recording))?;
    // The sandbox is widened only by flags, never by the report.
    let settings = Settings { seed, ..args.subject.settings(subject)? };
    let mut report = replay::run(&settings, &findings)?;
    report.set_fail_on(Severity::Low);
    args.report.write(&report)?;
    Ok(ExitCode::from(u8::from(report.fails())))
}
