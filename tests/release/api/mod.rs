//! A program written against the release: it uses every public item under the default features.
//!
//! Results have their types written out, and closed enums are matched with no wildcard, so that a
//! change which would break a user's build breaks this one.

mod doctor;
mod handler;
mod harness;
mod path;
mod policy;
mod store;
mod traits;
