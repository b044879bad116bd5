//! The kinds of subject: which entries each has, how a call is written, and how a reply is read.
//!
//! A new kind is a file here and a line in [`connect`].

mod before;
mod call;
pub mod carried;
mod content;
pub mod driver;
pub mod function;
pub mod http;
mod mcp;
mod memory;
mod on_disk;
mod sequence;

use serde_json::Value;

use crate::harness::model::entry::{Catalogue, Endpoint, Entry, Listings};
use crate::harness::model::error::Error;
use crate::harness::model::form::Form;
use crate::harness::model::interface::Interface;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::replies::Replies;
use crate::harness::transport::Transport;
use crate::harness::transport::exec::Exec;
use crate::harness::transport::http::{Http, StreamableHttp};
use crate::harness::transport::launcher::Launcher;
use crate::harness::transport::lines::Lines;
use crate::lab::payload::command::Command;

/// The conversation with one process after another.
pub(crate) trait Protocol {
    /// The first request to a new process. Its reply shows that the subject is ready.
    fn greeting(&mut self) -> Vec<u8>;

    /// Whether a sound subject may leave the greeting, or the last question of the survey, unanswered.
    fn may_be_ignored(&self) -> bool {
        false
    }

    /// After a greeting that got no reply, returns whether there is another to try.
    fn fall_back(&mut self) -> bool {
        false
    }

    /// The entries whose slots must be learnt, once the greeting has been answered.
    fn catalogue(&self) -> Result<Catalogue, Error> {
        Ok(Catalogue::default())
    }

    /// The entry that a request of `--before` calls, with its arguments given.
    fn entry(&self, _written: &str) -> Result<Entry, Error> {
        Err(Error::new("--before has nothing to call in this kind of subject")
            .or_hint("use --setup."))
    }

    /// Takes what the replies to `--before` have held so far.
    fn note_replies(&mut self, _replies: &Replies) {}

    /// The entries beside the `known` ones that the replies of one that [lists](Entry::fetch) them show.
    fn listed_entries(&self, _listings: &Listings<'_>, _known: &[Entry]) -> Vec<Entry> {
        Vec::new()
    }

    /// The next request, if the catalogue needs the answer to one more.
    fn survey(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// Whether the subject has said that its entries are no longer those of the catalogue.
    fn has_announced_entries(&self) -> bool {
        false
    }

    /// Writes `command`, whose paths have the arena's real path in them. `probe` is the one that it
    /// belongs to, unless it only sets a scene, looks at one or clears one away. With `None` for an
    /// answer, the harness carries the command out on disk.
    fn request(&mut self, command: &Command, probe: Option<&Probe>) -> Option<Vec<u8>>;

    /// Reads a message that came after the last request. The error completes "the subject …".
    fn read(&mut self, message: &[u8]) -> Result<Heard, String>;

    /// `text`, which the subject wrote, without the secrets that it was sent.
    fn screen(&self, text: String) -> String {
        text
    }

    /// What to tell the user of a subject that is silent, or says something else.
    fn hint(&self) -> &'static str;
}

/// What a message from the subject comes to.
#[derive(Default)]
pub(crate) struct Heard {
    /// The messages to send back.
    pub answers: Vec<Vec<u8>>,
    /// `None` if the reply is still to come.
    pub reply: Option<Reply>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    /// All that a model would see.
    pub text: String,
    pub is_error: bool,
}

fn connect(settings: &Settings, launcher: &Launcher) -> (Box<dyn Protocol>, Box<dyn Transport>) {
    let lines = Box::<Lines>::default();
    match &settings.interface {
        Interface::Call if settings.subject.codes().is_empty() => {
            (Box::new(call::Caller::new(settings, launcher)), Box::<Exec>::default())
        }
        Interface::Call => (Box::new(call::Caller::new(settings, launcher)), lines),
        Interface::Memory => (Box::<memory::Memory>::default(), lines),
        Interface::Mcp(server) => {
            let client = Box::new(mcp::Client::new(server, launcher));
            match &server.http {
                Some(http) => (client, Box::new(StreamableHttp::new(http))),
                None => (client, lines),
            }
        }
        Interface::Http(service) => {
            (Box::new(http::Client::new(service, launcher)), Box::<Http>::default())
        }
        Interface::Function(function) => {
            (Box::new(function::Caller::new(function, launcher)), lines)
        }
    }
}

/// A request through a slot, for a report.
pub(crate) struct Shown {
    pub text: String,
    pub json: Value,
}

pub(crate) fn show(slot: &Slot, command: &Command, form: Option<Form>) -> Shown {
    if !slot.followed_by.is_empty() {
        let (texts, json): (Vec<_>, Vec<_>) = slot
            .calls()
            .iter()
            .map(|call| show(call, command, form))
            .map(|shown| (shown.text, shown.json))
            .unzip();
        return Shown { text: texts.join(" then "), json: json.into() };
    }
    match &slot.endpoint {
        Endpoint::Call(_) => call::show(slot, command, form),
        Endpoint::Route(route) => http::show(slot, route, command, form),
        Endpoint::Tool(_)
        | Endpoint::Resource(_)
        | Endpoint::Prompt(_)
        | Endpoint::Completion(_)
        | Endpoint::Method(_) => mcp::call::show(slot, command, form),
    }
}
