//! A hardened handler for Claude's memory tool, and a harness that tests anyone's.
//!
//! | To | Start at | Feature |
//! | --- | --- | --- |
//! | judge a path | [`MemoryPath`] | |
//! | answer the tool's commands | [`handler::Handler`] | |
//! | keep memories somewhere else | [`store::Store`] | |
//! | keep them in a database | `store::SqliteStore` | `sqlite` |
//! | add tenants, quotas, a screen for secrets, or a log | `policy::Policy` | `policy` |
//! | find faults in a store | `doctor::Doctor` | `doctor` |
//! | test a handler | `harness::Check` | `harness` |
//!
//! The default features build the program, and so include all of these.
//!
//! ```
//! use pathwarden::MemoryPath;
//!
//! let path = MemoryPath::parse("/memories/home/notes..md")?;
//! assert_eq!(path.names().collect::<Vec<_>>(), ["home", "notes..md"]);
//!
//! let refusal = MemoryPath::parse("/memories/home/../../x").unwrap_err();
//! assert_eq!((refusal.code(), refusal.offset()), ("dot-name", 15));
//! # Ok::<(), pathwarden::PathError>(())
//! ```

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
