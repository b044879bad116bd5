//! `check --mcp`, as a process, on servers whose faults are known.

#![cfg(all(feature = "cli", target_os = "linux"))]

#[macro_use]
#[path = "../support/needs.rs"]
mod needs;

mod faults;
mod learning;
mod released;
mod reports;
#[allow(dead_code)]
#[path = "../check/run.rs"]
mod run;
mod server;
#[path = "../support/skip.rs"]
mod skip;
mod untestable;
mod wire;
