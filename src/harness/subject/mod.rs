//! The code under test, as a process: how it is started and confined, and how it is spoken to.

pub mod caller;
pub mod driver;
mod hints;
pub mod launcher;
pub mod own_code;
pub mod protocol;
pub mod stacks;
pub mod workspace;
