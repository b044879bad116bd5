//! Hostile paths, the commands that carry them, and the scenes that they meet. All of it is data.
//!
//! Every generator draws from here, and no oracle takes a spelling from here: a mistake in a shared
//! table would hide itself.

pub mod archive;
pub mod choice;
pub mod command;
pub mod encodings;
pub mod grammar;
pub mod landmarks;
pub mod plan;
pub mod scene;
pub mod spelling;
pub mod tables;
pub mod words;
