//! What users made with release 0.1.0, or wrote against it, keeps working. See `README.md`.
#![cfg(all(feature = "cli", target_os = "linux"))]

#[macro_use]
#[path = "../support/needs.rs"]
mod needs;

mod api;
mod command_line;
mod reports;
#[path = "../support/skip.rs"]
mod skip;
mod stores;
mod support;
mod vectors;
