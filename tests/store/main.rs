//! The stores, with no handler in front of them except where a second process is needed.
#![cfg(all(target_os = "linux", feature = "cli"))]

mod faults;
mod files;
mod processes;
mod scene;
mod script;
mod sqlite;
mod suite;
