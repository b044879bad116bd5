//! Finds out, by experiment and only once, what of a subject can be probed.

mod behaviour;
mod browsing;
mod candidate;
mod carrier;
mod choices;
mod clues;
pub mod commands;
mod constants;
mod demands;
mod discovery;
mod entry;
mod file_types;
mod filters;
mod first_use;
mod fixed_names;
mod forms;
mod found;
mod further;
mod guesses;
mod handles;
mod improve;
mod inner_file;
mod inner_paths;
mod job;
mod joined;
mod kinds;
mod late_work;
mod learner;
mod lessons;
mod listed_words;
mod locate;
mod made;
mod members;
mod no_path;
mod notes;
mod options;
mod passes;
mod reach;
mod records;
mod renaming;
mod schema;
mod screening;
mod search;
mod sequences;
mod shortcuts;
mod shown_json;
mod slot_gaps;
pub mod slots;
mod unchecked;
mod unlocked;
mod walked;
mod walks;
mod wrappers;

use self::commands::Commands;
use self::slots::{Offer, Slots};
use super::model::error::Error;
use super::model::untested::Omission;
use super::session::Session;

/// Every worker is given this, so that none can learn less than another.
#[derive(Clone)]
pub(crate) enum Learnt {
    /// The memory tool's slots are known in advance, but not which of them work.
    Commands(Commands),
    Slots(Slots),
}

impl Learnt {
    /// Starts the subject, learns it, and surrounds its root with canaries.
    pub fn learn(session: &mut Session<'_>, offer: Offer<'_>) -> Result<Self, Error> {
        if session.settings().interface.is_memory() {
            Commands::learn(session).map(Self::Commands)
        } else {
            discovery::discover(session, offer).map(Self::Slots)
        }
    }

    /// Does the same for a further copy of the subject. It fails unless that behaves like the first.
    pub fn apply(&self, session: &mut Session<'_>) -> Result<Vec<Omission>, Error> {
        match self {
            Self::Commands(commands) => commands.apply(session).map(|()| Vec::new()),
            Self::Slots(slots) => slots.apply(session),
        }
    }
}
