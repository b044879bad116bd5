//! `pathwarden erase`.

use super::flags::RemovalFlags;
use crate::policy::Tenant;

#[derive(clap::Args)]
pub struct Args {
    /// The user whose memories go
    #[arg(long, value_name = "ID", allow_hyphen_values = true, value_parser = Tenant::new)]
    tenant: Tenant,
    #[command(flatten)]
    removal: RemovalFlags,
}

pub fn run(args: Args) -> super::Outcome {
    args.removal.run(|upkeep, report| {
        match upkeep.erase(&args.tenant)? {
            Some(removals) => removals.iter().for_each(|removal| report.row("", removal)),
            None => report.no_such_tenant(),
        }
        Ok(())
    })
}
