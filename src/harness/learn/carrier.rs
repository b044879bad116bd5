//! Finds the form in which a subject takes the file of `--archive` or `--template`, and the entries that
//! unpack an archive though no flag says so.

use serde_json::json;

use super::entry::Found;
use super::learner::{Candidate, Learner};
use crate::harness::model::carrier::Carrier;
use crate::harness::model::entry::Entry;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{FILE, has_mark};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::Session;
use crate::harness::session::experiment::{Experiment, Target};
use crate::lab::payload::archive::Format;

const NO_CARRIER: &str = "say what it is, with --archive FORMAT or --template FILE.";
const NO_FILE: &str =
    "put {file} where the file goes, as in --tool 'NAME={\"archive\":\"{file}\"}'.";

/// The first form with which the name in the file reaches the disk. If none does, the plainest.
pub(super) fn learn(
    session: &mut Session<'_>,
    entries: &[Entry],
) -> Result<Option<Carrier>, Error> {
    let slot = |entry: &Entry| {
        let given = entry.given.clone().filter(|given| has_mark(given, FILE))?;
        let (name, endpoint) = (format!("{}.file", entry.name), entry.endpoint.clone());
        Some(Slot::new(name, endpoint, given, Spelling::new("", ".md")))
    };
    let slots: Vec<Slot> = entries.iter().filter_map(slot).collect();
    let forms = match (&session.settings().carrier, slots.is_empty()) {
        (None, true) => return Ok(None),
        (None, false) => return Err(Error::new("a call is given {file}").or_hint(NO_CARRIER)),
        (Some(_), true) => return Err(Error::new("no call is given {file}").or_hint(NO_FILE)),
        (Some(carrier), false) => carrier.forms(),
    };
    for form in &forms {
        for slot in &slots {
            let slot = Slot { carrier: Some(form.clone()), ..slot.clone() };
            if !Experiment::new(&slot, Target::File).run(session)?.lookups.is_empty() {
                return Ok(slot.carrier);
            }
        }
    }
    Ok(forms.into_iter().next())
}

impl Learner<'_, '_, '_> {
    /// The slot for the names of members, if `call` reads an archive and those reach the disk.
    pub fn as_unpacker(&mut self, call: &Candidate) -> Result<Option<Found>, Error> {
        let is_named =
            |format: &Format| call.spelling.extension.strip_prefix('.') == Some(format.extension());
        let format = [Format::Tar, Format::TarGz, Format::Zip].into_iter().find(is_named);
        let (Some(format), Some(field), None) = (format, call.field, &self.lessons.carrier) else {
            return Ok(None);
        };
        let mut found = None;
        let carried =
            Candidate { spelling: Spelling::new("", ".md"), ..call.with(field, Some(json!(FILE))) };
        for form in Carrier::archive(format).forms() {
            self.lessons.carrier = Some(form);
            self.forget_results();
            if let Some(located) = self.locate(carried.clone())?.filter(|it| it.behaviour.succeeds)
            {
                found = Some(self.found(&located)?);
                break;
            }
        }
        self.lessons.carrier = None;
        Ok(found)
    }
}
