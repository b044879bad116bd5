//! `check`, as a process, on handlers whose faults are known.

#![cfg(all(feature = "cli", target_os = "linux"))]

#[macro_use]
#[path = "../support/needs.rs"]
mod needs;

mod built_in;
mod controls;
mod host;
mod known_faults;
mod races;
mod replay;
mod run;
mod sandbox;
mod sdks;
mod search;
#[path = "../support/skip.rs"]
mod skip;
mod starting;
mod untestable;
