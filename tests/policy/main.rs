//! The policies, on every store, through the library and through the program.

#![cfg(all(unix, feature = "cli"))]

mod audit;
mod lifetime;
mod quotas;
mod samples;
mod secrets;
#[cfg(feature = "postgres")]
#[path = "../support/postgres.rs"]
mod server;
#[cfg(feature = "postgres")]
#[path = "../support/skip.rs"]
mod skip;
mod support;
mod tenants;
