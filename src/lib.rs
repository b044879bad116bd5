//! A hardened handler for Claude's memory tool, and a harness that tests anyone's.

pub mod path;
pub mod store;

pub use path::{MemoryPath, PathError, Rules};
