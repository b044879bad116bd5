//! The validator, with no store behind it.

mod names;
