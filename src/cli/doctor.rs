//! `pathwarden doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use super::flags::TenantFlag;
use super::location::Location;
use super::validate::RulesName;
use crate::doctor::Doctor;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    tenant: TenantFlag,
    /// Which names to report
    #[arg(long, value_enum, default_value = "portable")]
    rules: RulesName,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> super::Outcome {
    let mut doctor = Doctor::new().with_rules(args.rules.into());
    let mut store = args.location.open_existing()?;
    if let Some(tenant) = &args.tenant.tenant {
        // A mistyped id must not pass for a healthy store.
        store = tenant.open_existing(&*store)?.ok_or("this store holds nothing of that tenant")?;
    } else if let Some(root) = args.location.root() {
        doctor = doctor.with_location(root);
    }
    if let Some(database) = args.location.sqlite() {
        doctor = doctor.with_location(database);
    }
    let report = doctor.examine(&*store)?;
    let text = if args.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    super::ignore_closed_pipe(writeln!(io::stdout(), "{text}"))?;
    Ok(ExitCode::from(u8::from(!report.findings().is_empty())))
}
