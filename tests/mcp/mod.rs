//! `check --mcp`, as a process, on servers whose faults are known.

mod cards;
mod demands;
mod faults;
mod fixed;
mod jobs;
mod kinds;
mod learning;
mod loose;
mod names;
mod neighbours;
mod nightly;
mod notes;
mod options;
mod rearranging;
mod records;
mod released;
mod reports;
mod resources;
mod sequences;
mod server;
mod texts;
mod unchecked;
mod unpackers;
mod untestable;
mod walks;
mod wire;
