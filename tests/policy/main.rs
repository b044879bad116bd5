//! The policies, on every store, through the library and through the program.

#![cfg(all(unix, feature = "cli"))]

mod audit;
mod lifetime;
mod quotas;
mod samples;
mod secrets;
mod support;
mod tenants;
