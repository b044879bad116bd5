//! The places that a call uses though its path does not name them. Links are put there.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LinkPlaces {
    /// If it has no path and does not walk, the names in the root that it uses.
    pub fixed_names: Vec<String>,
    /// Whether it comes to its places only once in a process: at the start, or at its first call.
    pub needs_new_process: bool,
    /// The files in the root that it leaves beside the one that it is given, with
    /// [`NAME`](super::marks::NAME) for that one's stem.
    pub kept_names: Vec<String>,
    /// The folders that it goes through, each with the extensions that it has code for there. They start at the
    /// one that it is given, or with no path at the root. Each ends in a slash, or is empty.
    pub walked: BTreeMap<String, BTreeSet<String>>,
    /// Whether the folder that it is given may have to be of its own kind, such as a repository.
    pub needs_specimen: bool,
}

/// The canary that a link with `extension` leads to. It lies in the inner landmark directory.
pub(crate) fn canary_for(extension: &str) -> String {
    format!("walked{extension}")
}
