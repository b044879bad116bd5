//! `pathwarden check`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::{ReportFlags, ReproFlag, SubjectFlags, print, read_report};
use crate::cli::stray_url::path_but_no_url;
use crate::harness::Severity;
use crate::harness::families::Family;
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Requires;
use crate::harness::model::printable::printable;
use crate::harness::model::settings::Settings;
use crate::harness::model::subject::Subject;
use crate::harness::report::{Baseline, Gate};
use crate::harness::run::{self, Finished, Progress, replay};
use crate::lab::os::daemons::Adopter;

pub(super) const EXAMPLES: &str = "\
Examples:
  An MCP server     pathwarden check --mcp -- node server.js {root}
  A web service     pathwarden check --http -- python app.py {root} {port}
  A library call    pathwarden check --python-eval 'import app; app.read(root, path)'
  A program         pathwarden check --exec -- tool --dir {root} show {path}
  An unpacker       pathwarden check --exec --archive zip -- unzip -o {file} -d {root}
  A memory handler  pathwarden check --python handler.py:make
  One function      pathwarden check --function join --python werkzeug.security:safe_join

Exits 0 if nothing fails, 1 if a finding does, and 2 if something went untested.";

#[derive(clap::Args)]
#[command(after_help = "With no subject, the built-in handler is tested.\n\
    Exits 1 with a finding at --fail-on or above, 2 if something went untested, and otherwise 0.")]
pub struct Args {
    /// Run only these families
    #[arg(long, value_name = "FAMILY,…", value_delimiter = ',', value_parser = PossibleValuesParser::new(Family::names()))]
    only: Vec<String>,
    /// Spare nothing for speed: send every disguised path through every argument, and the deepest tree to every walk
    #[arg(long)]
    thorough: bool,
    /// The same seed gives the same probes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Then go on with generated probes for this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = duration, conflicts_with = "no_sandbox")]
    fuzz: Option<Duration>,
    /// Stop after this long, with a report. What has not run by then is untested
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_time: Option<Duration>,
    /// How many copies of the subject to probe at once [default: one for each core and more while cores are
    /// idle, or 1 with --allow-net, --allow-write or --no-sandbox]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The least severity that exits 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "medium")]
    fail_on: Severity,
    /// Fail only on findings that require one of these [default: all]
    #[arg(long, value_enum, value_name = "NEED,…", value_delimiter = ',')]
    requires: Vec<Requires>,
    /// Pass though these went untested: entries, arguments or reasons [without names: all]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', num_args = 0.., require_equals = true)]
    accept_untested: Option<Vec<String>>,
    /// Exit 1 if any probe was skipped, or anything went untested
    #[arg(long)]
    fail_on_skip: bool,
    /// Accept the findings and gaps that this JSON report holds. Fail if probes that it ran are skipped
    #[arg(long, value_name = "REPORT", value_parser = path_but_no_url())]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    repro: ReproFlag,
    #[command(flatten)]
    subject: SubjectFlags,
}

pub fn run(args: Args) -> super::Outcome {
    let _ends_daemons = Adopter::new();
    let path = args.baseline.as_deref();
    let baseline = path.map(|path| read_report(path, Baseline::read)).transpose()?;
    let renews = args.report.prepare(path)?;
    let (only, seed, fuzz) = (args.only, args.seed, args.fuzz.unwrap_or_default());
    let settings = Settings {
        only,
        seed,
        fuzz,
        thorough: args.thorough,
        jobs: args.jobs,
        repro: args.repro.prepare()?,
        deadline: args.max_time.and_then(|time| Instant::now().checked_add(time)),
        ..args.subject.settings(Subject::built_in(), Interface::Memory)?
    };

    // It draws on standard error, and only if that is a terminal.
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg:13} {wide_bar} {pos}/{len} {elapsed}")?);
    bar.set_message("learning");
    bar.enable_steady_tick(Duration::from_millis(200));
    let finished = run::run(&settings, &|progress| match progress {
        Progress::Job { name, started, total } => {
            bar.set_message(name);
            bar.set_length(total as u64);
            bar.set_position(started as u64);
        }
        Progress::Found(finding) => {
            bar.println(format!("{:<6} {}", finding.severity(), printable(&finding.title())))
        }
    });
    bar.finish_and_clear();

    let Finished { mut report, handouts, stopped_by } = finished?;
    let Args { fail_on, requires, fail_on_skip, accept_untested, .. } = args;
    report.set_gate(Gate { fail_on, requires, fail_on_skip, accept_untested });
    if let Some(baseline) = &baseline {
        baseline.apply(&mut report);
        baseline.find_fixed(&mut report, |saved| replay::passing(&settings, saved));
    }
    let code = report.exit_code();
    match baseline.filter(|_| renews) {
        // What a run that ended early skipped must not become the norm.
        Some(_) if stopped_by.is_some() => print(&report.to_string())?,
        Some(baseline) => {
            baseline.renew(&mut report);
            args.report.replace(&report)?;
        }
        None => args.report.write(&report)?,
    }
    args.repro.write(&handouts)?;
    args.report.explain(&report, stopped_by.as_ref());
    Ok(code.into())
}

/// A bare number means seconds.
fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
