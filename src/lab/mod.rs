//! What `check` and the fuzz targets share: the payload grammar, scenes, the arena and its
//! oracles, and confinement.

#[cfg(target_os = "linux")]
pub mod arena;
pub mod command;
#[cfg(target_os = "linux")]
pub mod confine;
pub mod grammar;
pub mod landmarks;
pub mod plan;
pub mod scene;
pub mod spelling;
#[cfg(target_os = "linux")]
pub mod tree;
#[cfg(target_os = "linux")]
mod watch;
pub mod words;
