//! Flags that several commands share.

mod audit;
mod removal;
mod tenant;

pub use audit::AuditFlag;
pub use removal::RemovalFlags;
pub use tenant::TenantFlag;
