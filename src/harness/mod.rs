//! Tests whether a path can escape a memory handler, as `pathwarden check` does.
//!
//! The handler is a program that speaks the wire format. It runs as a child process, under
//! Landlock, in a temporary directory.
//!
//! ```no_run
//! use pathwarden::harness::Check;
//!
//! let report = Check::new(["target/debug/my-backend", "{root}"]).run()?;
//! assert!(report.is_clean(), "{report}");
//! # Ok::<(), pathwarden::harness::Error>(())
//! ```

// Adapters, baselines and replay are reached only from the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod backend;
pub(crate) mod campaign;
mod check;
mod controls;
mod driver;
mod emptiness;
mod error;
pub(crate) mod families;
mod kind;
mod launcher;
mod ledger;
mod modes;
mod patience;
pub(crate) mod printable;
mod probe;
mod process;
mod race;
pub(crate) mod replay;
mod reply;
pub(crate) mod report;
mod runner;
mod search;
mod session;
pub(crate) mod settings;
pub(crate) mod subject;
mod survey;
mod swap;
mod trace;
mod transcript;
mod twin;
mod workspace;

pub use check::Check;
pub use error::Error;
pub use kind::Severity;
pub use report::{Finding, Format, Report};
