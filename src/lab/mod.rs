//! What `check` and the fuzz targets share: the payload grammar, scenes, the arena and its
//! oracles, and confinement.

pub mod arena;
pub mod command;
pub mod confine;
pub mod grammar;
pub mod landmarks;
pub mod plan;
pub mod scene;
pub mod spelling;
pub mod tree;
mod watch;
pub mod words;
