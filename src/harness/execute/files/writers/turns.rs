//! Says before which calls of one writer the other gets a turn.

use crate::harness::model::site::Site;
use crate::harness::session::Session;
use crate::lab::os::trace::{Call, Effect};

/// A history may look at each of its files, however many it has. This many looks in a row stand for all.
const MAX_LOOKS_AT_RECORDS: usize = 8;

/// Follows the calls of one command.
pub(super) struct Turns {
    site: Site,
    uses_server: bool,
    looks_at_records: usize,
}

impl Turns {
    pub fn new(session: &Session<'_>) -> Self {
        let uses_server = session.settings().allow_net;
        Self { site: session.site().clone(), uses_server, looks_at_records: 0 }
    }

    pub fn comes_before(&mut self, call: &Call) -> bool {
        let is_look = call.effect == Effect::Look && self.site.is_record(call);
        self.looks_at_records = if is_look { self.looks_at_records + 1 } else { 0 };
        // Finding the way to the root comes before some other call, which will do as well.
        let is_on_the_way = |path| !call.lookups.is_empty() && self.site.root.starts_with(path);
        let is_on_disk =
            call.paths.iter().any(|path| self.site.is_storage(path) && !is_on_the_way(path));
        let is_to_server = self.uses_server
            && call.paths.is_empty()
            && matches!(call.effect, Effect::Send | Effect::Write);
        is_on_disk && self.looks_at_records <= MAX_LOOKS_AT_RECORDS || is_to_server
    }
}
