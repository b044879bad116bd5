//! Every call that is particular to Linux.

// The fuzz targets confine only a thread, and the harness only a process.
#![cfg_attr(not(all(feature = "harness", feature = "fuzzing")), allow(dead_code, unused_imports))]

pub(crate) mod census;
pub mod confined;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) mod daemons;
mod filter;
pub(crate) mod process;
mod raw;
pub mod sandbox;
pub mod scratch;
pub(crate) mod starter;
pub(crate) mod swap;
pub(crate) mod trace;
pub mod tree;
pub(crate) mod watch;
