//! The stores, with no handler in front of them except where a second process is needed.
#![cfg(all(target_os = "linux", feature = "cli"))]

mod faults;
mod files;
mod full_disk;
#[cfg(feature = "postgres")]
#[path = "../support/needs.rs"]
#[macro_use]
mod needs;
#[cfg(feature = "postgres")]
mod postgres;
mod processes;
mod scene;
mod script;
#[cfg(feature = "postgres")]
#[path = "../support/postgres.rs"]
mod server;
#[path = "../support/skip.rs"]
mod skip;
mod sqlite;
mod suite;
mod waiting;
