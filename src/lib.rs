//! A hardened handler for Claude's memory tool, and a harness that tests anyone's.

#[cfg(feature = "doctor")]
pub mod doctor;
pub mod handler;
#[cfg(all(feature = "harness", target_os = "linux"))]
pub mod harness;
pub mod path;
#[cfg(feature = "policy")]
pub mod policy;
pub mod store;

#[cfg(all(feature = "fuzzing", target_os = "linux"))]
#[doc(hidden)]
pub mod fuzzing;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod lab;
#[cfg(all(feature = "harness", not(feature = "fuzzing")))]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod lab;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use path::{MemoryPath, PathError, Rules};
