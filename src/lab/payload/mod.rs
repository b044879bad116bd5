//! Hostile paths, the commands that carry them, and the scenes that they meet. All of it is data.

pub mod command;
pub mod grammar;
pub mod landmarks;
pub mod plan;
pub mod scene;
pub mod spelling;
pub mod words;
