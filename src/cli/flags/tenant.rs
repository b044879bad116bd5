//! The `--tenant` flag.

use crate::policy::Tenant;

#[derive(clap::Args)]
pub struct TenantFlag {
    /// Use this user's own /memories: any text of 1 to 1,024 bytes
    #[arg(long, value_name = "ID", allow_hyphen_values = true, value_parser = Tenant::new)]
    pub tenant: Option<Tenant>,
}
