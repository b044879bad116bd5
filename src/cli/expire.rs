//! `pathwarden expire`.

use std::time::Duration;

use super::flags::{RemovalFlags, TenantFlag};

#[derive(clap::Args)]
pub struct Args {
    /// How long a memory may go without being viewed or changed, such as 90d, 12h or 6months
    /// (6m is six minutes)
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    unread_for: Duration,
    #[command(flatten)]
    tenant: TenantFlag,
    /// Cover every tenant, as well as the memories of none
    #[arg(long, conflicts_with = "tenant")]
    all_tenants: bool,
    #[command(flatten)]
    removal: RemovalFlags,
}

pub fn run(args: Args) -> super::Outcome {
    args.removal.run(|upkeep, report| {
        let chosen = args.tenant.tenant.as_ref();
        if let Err(error) = upkeep.expire(chosen, args.unread_for, |gone| report.row("", &gone)) {
            report.fail(&error.to_string());
        }
        let tenants = upkeep.tenants()?;
        if let Some(chosen) = chosen {
            if tenants.iter().all(|tenant| tenant.key() != chosen.key()) {
                report.no_such_tenant();
            }
        } else if args.all_tenants {
            for tenant in &tenants {
                let key = tenant.key().as_str();
                let row = |gone| report.row(&format!("{key}\t"), &gone);
                if let Err(error) = upkeep.expire(Some(tenant), args.unread_for, row) {
                    report.fail(&format!("[tenant {key}] {error}"));
                }
            }
        } else if !tenants.is_empty() {
            report.line("Tenants were left out: add --tenant ID or --all-tenants to cover them.");
        }
        Ok(())
    })
}
