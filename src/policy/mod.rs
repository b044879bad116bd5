//! Layers over any store: tenants, quotas, secrets, audit and expiry.

mod detect;
mod digest;
mod tenant;

pub(crate) use detect::{Secret, find_secrets, scrub};
pub use tenant::{Tenant, TenantError};
