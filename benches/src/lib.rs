//! What the suites share. `scripts/bench` runs them, and turns their results into ratios.

mod compare;
pub mod memories;
pub mod paths;

pub use compare::{Comparisons, Side, timed};
