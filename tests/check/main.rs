//! `check`, as a process, on handlers whose faults are known.

#![cfg(all(feature = "cli", target_os = "linux"))]

mod built_in;
mod controls;
mod host;
mod known_faults;
mod races;
mod replay;
mod run;
mod sdks;
mod search;
mod untestable;
