//! Notices the tools that a server offers only after some call, such as one that opens a project.

use super::learner::Learner;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::session::experiment::is_leftover;

impl Learner<'_, '_, '_> {
    pub fn note_unlocked(&mut self) -> Result<(), Error> {
        let is_tool = |endpoint: &Endpoint| matches!(endpoint, Endpoint::Tool(_));
        let may_add =
            is_tool(&self.signature.endpoint) && !self.session.settings().interface.names_tools();
        if !may_add || !self.session.is_running() {
            return Ok(());
        }
        let catalogue = match self.session.driver().catalogue() {
            // The call has ended the server, and with it whatever it had turned on.
            Err(error) if !error.is_interruption() && !self.session.is_running() => return Ok(()),
            catalogue => catalogue?,
        };
        for entry in catalogue.entries {
            // A server may make a tool of each file, or of each name that it is sent.
            let is_lasting = is_tool(&entry.endpoint) && !is_leftover(&entry.name);
            if is_lasting && self.lessons.tools.insert(entry.name.clone()) {
                self.lessons.unlocked.push(entry);
            }
        }
        Ok(())
    }
}
