//! How commands reach a subject, and replies come back. A new protocol is a file here and a line in
//! [`spoken_by`].

mod content;
mod mcp;
mod memory;

pub(crate) use self::mcp::Catalogue;
use super::launcher::Launcher;
use crate::harness::model::interface::Interface;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::lab::payload::command::Command;

/// The conversation with one process after another, a line at a time.
pub(crate) trait Protocol {
    /// The first request to a new process.
    fn greeting(&mut self) -> Request {
        self.request(&Command::view("/memories"), None)
    }

    /// Whether a sound subject may leave the greeting unanswered.
    fn may_be_ignored(&self) -> bool {
        false
    }

    /// After a greeting that got no reply, returns whether there is another to try.
    fn fall_back(&mut self) -> bool {
        false
    }

    /// Asks for `command`, whose paths have the arena's real path in them. `probe` is the one that it
    /// belongs to, unless it only sets a scene, looks at one or clears one away.
    fn request(&mut self, command: &Command, probe: Option<&Probe>) -> Request;

    /// Reads a line that came after the last request. The error completes "the subject …".
    fn read(&mut self, line: &[u8]) -> Result<Heard, String>;

    /// What to tell the user of a subject that is silent, or says something else.
    fn hint(&self) -> &'static str;
}

pub(crate) enum Request {
    Line(String),
    /// The harness has done it in the subject's stead.
    Answered(Reply),
}

/// What a line from the subject comes to.
#[derive(Default)]
pub(crate) struct Heard {
    /// The lines to send back.
    pub answers: Vec<String>,
    /// `None` if the reply is still to come.
    pub reply: Option<Reply>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    /// All that a model would see.
    pub text: String,
    pub is_error: bool,
}

pub(super) fn spoken_by(settings: &Settings, launcher: &Launcher) -> Box<dyn Protocol> {
    match settings.interface {
        Interface::Mcp(_) => Box::new(mcp::Client::new(launcher)),
        _ => Box::new(memory::Memory::default()),
    }
}
