//! A hardened handler for Claude's memory tool, and a harness that tests anyone's.

#[cfg(feature = "doctor")]
pub mod doctor;
pub mod handler;
pub mod path;
#[cfg(feature = "policy")]
pub mod policy;
pub mod store;

#[cfg(all(feature = "fuzzing", target_os = "linux"))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(all(feature = "fuzzing", target_os = "linux"))]
#[doc(hidden)]
pub mod lab;
#[cfg(all(feature = "harness", not(feature = "fuzzing"), target_os = "linux"))]
mod lab;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use path::{MemoryPath, PathError, Rules};
