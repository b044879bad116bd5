//! Notices what a server offers only after some call, such as one that opens a project.

use super::learner::Learner;
use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::experiment::is_leftover;

/// Its name and those of its arguments. An entry that gains one counts as new.
pub(super) fn outline(entry: &Entry) -> Vec<String> {
    let arguments = entry.schema["properties"].as_object().into_iter().flat_map(|all| all.keys());
    [&entry.name].into_iter().chain(arguments).cloned().collect()
}

impl Learner<'_, '_, '_> {
    pub fn note_unlocked(&mut self) -> Result<(), Error> {
        let endpoint = &self.signature.endpoint;
        let may_unlock = matches!(endpoint, Endpoint::Tool(_))
            && !self.session.settings().interface.names_tools();
        if !may_unlock || !self.session.is_running() {
            return Ok(());
        }
        match self.session.driver().survey()? {
            None => {}
            Some(halt) if halt.kind == Kind::Hang => {
                let detail = format!("asked afterwards what it offers, the subject {}", halt.what);
                self.lessons.stops.push((endpoint.clone(), Untested::new(Reason::Halted, detail)));
                return Ok(());
            }
            // The call has ended the server, and with it whatever it had turned on.
            Some(_) => return Ok(()),
        }
        for entry in self.session.driver().catalogue()?.entries {
            // A server may make an entry of each file, or of each name that it is sent.
            let is_lasting = !entry.is_guess && !is_leftover(&entry.name);
            if is_lasting && self.lessons.outlines.insert(outline(&entry)) {
                self.lessons.unlocked.push(entry);
            }
        }
        Ok(())
    }
}
