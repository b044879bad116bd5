//! `pathwarden expire`.

use std::time::Duration;

use super::flags::{RemovalFlags, TenantFlag};

#[derive(clap::Args)]
pub struct Args {
    /// How long a memory may go without being viewed or changed, such as 90d or 12h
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
        let tenant = args.tenant.tenant.as_ref();
        upkeep.expire(tenant, args.unread_for, |removal| report.row("", &removal))?;
        if args.all_tenants {
            for tenant in upkeep.tenants()? {
                let prefix = format!("{}\t", tenant.key().as_str());
                upkeep.expire(Some(&tenant), args.unread_for, |removal| {
                    report.row(&prefix, &removal)
                })?;
            }
        } else if tenant.is_none() && !upkeep.tenants()?.is_empty() {
            report.line("Tenants were left out: add --tenant ID or --all-tenants to cover them.");
        }
        Ok(())
    })
}
