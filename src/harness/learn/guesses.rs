//! Decides whether a subject has the entries that were only guessed. One that it lacks is no gap.

use serde_json::{Map, json};

use super::clues;
use super::found::Learnt;
use super::search::STARTS;
use super::walked::{highest_missing, usual_extensions};
use crate::harness::model::entry::{Catalogue, Endpoint, Entry, Listings};
use crate::harness::model::error::Error;
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::SAMPLE;
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Omission, Reason};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Experiment, Fate, MARKER, Target};
use crate::lab::payload::command::Argument;
use crate::lab::payload::scene::Item;

/// In how many folders files are planted for a listing.
const MAX_FOLDERS: usize = 16;

fn only_reads(entry: &Entry) -> bool {
    match &entry.endpoint {
        Endpoint::Route(route) => ["GET", "PROPFIND"].contains(&route.method.as_str()),
        endpoint => matches!(endpoint, Endpoint::Resource(_) | Endpoint::Method(_)),
    }
}

/// A start page may link only to the files that there are.
pub(super) fn plant_samples(session: &mut Session<'_>) -> Result<(), Error> {
    if !matches!(session.settings().interface, Interface::Http(_)) {
        return Ok(());
    }
    let folders = session.folders().into_iter().chain([String::new(), format!("{SAMPLE}/")]);
    let files =
        |folder| [".md", ".txt"].map(|end| Item::memory(&format!("{folder}{SAMPLE}{end}"), SAMPLE));
    session.set_plain_scene(&Vec::from_iter(folders.flat_map(files)))
}

/// Adds the entries that another one lists, with a file of each kind in the root. They take the place of a guess.
pub(super) fn add_listed(
    session: &mut Session<'_>,
    catalogue: &mut Catalogue,
) -> Result<(), Error> {
    for listing in Vec::from_iter(catalogue.entries.iter().filter(|it| it.fetch.is_some()).cloned())
    {
        let Entry { name, endpoint, .. } = listing;
        let slot = Slot::new(name.clone(), endpoint, json!({}), Spelling::new("", ".md"));
        if let Some(Halt { what, .. }) = add_listed_by(session, &slot, &mut catalogue.entries)? {
            catalogue.entries.retain(|entry| entry.endpoint != slot.endpoint);
            catalogue.gaps.push(Omission::new(
                &name,
                Reason::Halted,
                format!("asked for {name}, the subject {what}"),
            ));
        }
    }
    Ok(())
}

fn add_listed_by(
    session: &mut Session<'_>,
    slot: &Slot,
    entries: &mut Vec<Entry>,
) -> Result<Option<Halt>, Error> {
    let bare = Experiment { is_bare: true, ..Experiment::new(slot, Target::Missing) };
    let before = bare.run(session)?;
    if before.halt.is_some() {
        return Ok(before.halt);
    }
    let missing =
        Vec::from_iter(before.missed.iter().filter_map(|it| highest_missing(session, it)));
    let folders =
        [&[String::new()][..], &session.folders(), &before.listed, &before.missed].concat();
    let folders = clues::distinct(folders, MAX_FOLDERS);
    let files = |folder| {
        usual_extensions().map(move |end| Item::memory(&format!("{folder}{MARKER}{end}"), SAMPLE))
    };
    let after = Experiment { beside: &Vec::from_iter(folders.iter().flat_map(files)), ..bare }
        .run(session)?;
    missing.iter().try_for_each(|it| session.arena().tree().remove(it))?;
    let listings =
        Listings { before: &before.reply, after: &after.reply, stem: MARKER, folders: &folders };
    let listed = session.driver().listed_entries(&listings, entries);
    entries.retain(|old| listed.iter().all(|new| new.endpoint != old.endpoint));
    entries.extend(listed);
    Ok(after.halt)
}

/// Removes the guesses whose first calls do nothing, so that no search is spent on them.
pub(super) fn drop_idle(session: &mut Session<'_>, entries: &mut Vec<Entry>) -> Result<(), Error> {
    // A route that serves any path is a mount, and looks up each longer route that starts like it.
    let mut mounts: Vec<String> = Vec::new();
    for mut entry in std::mem::take(entries) {
        let is_in_mount = mounts.iter().any(|mount| entry.name.starts_with(mount));
        if !entry.is_guess {
            entries.push(entry);
        } else if (!is_in_mount || has_own_code(session, &entry)?)
            && let Some(fate) = first_effect(session, &mut entry)?
        {
            mounts.extend((fate == Fate::Shown).then(|| format!("{}/", entry.name)));
            entries.push(entry);
        }
    }
    Ok(())
}

/// A slot for the arguments that `entry` comes with, in each kind of file that it may serve.
fn given_slots(entry: &Entry) -> Vec<Slot> {
    let extensions = [".md".into()].into_iter().chain(clues::extensions(&entry.prose));
    // A URI may have a whole path.
    let starts = if entry.endpoint.is_mcp() { &STARTS[..2] } else { &STARTS[..1] };
    let spellings =
        extensions.flat_map(|end: String| starts.iter().map(move |it| Spelling::new(it, &end)));
    let slot = |spelling| {
        Some(Slot::new(entry.name.clone(), entry.endpoint.clone(), entry.given.clone()?, spelling))
    };
    spellings.filter_map(slot).collect()
}

/// Whether it does more with a file or a folder than to look for a name below that, in vain.
fn has_own_code(session: &mut Session<'_>, entry: &Entry) -> Result<bool, Error> {
    for slot in given_slots(entry) {
        let refuses_missing = Experiment::new(&slot, Target::Missing).run(session)?.is_refusal();
        for target in [Target::File, Target::Directory] {
            let seen = Experiment::new(&slot, target).run(session)?;
            if seen.fate > Fate::LookedUp || refuses_missing && !seen.is_refusal() {
                return Ok(true);
            }
        }
    }
    Ok(entry.given.is_none())
}

/// `None` if it shows no life.
fn first_effect(session: &mut Session<'_>, entry: &mut Entry) -> Result<Option<Fate>, Error> {
    if entry.given.is_none() {
        return Ok(Some(Fate::Untouched));
    }
    for slot in given_slots(entry) {
        let seen = Experiment::new(&slot, Target::File).run(session)?;
        // What asks for a login may do anything after it, so it is a gap if it cannot be learnt.
        // Many servers forbid a method that they do not have.
        let lacks_method = !only_reads(entry) && !seen.reply.starts_with("HTTP 401");
        entry.is_guess &= lacks_method || !clues::asks_for_login(&seen.reply);
        if !entry.is_guess
            || seen.fate > Fate::Untouched
            || !seen.lookups.is_empty()
            || !seen.missed.is_empty()
        {
            // Many servers take any method for `GET`.
            return Ok((only_reads(entry) || seen.fate != Fate::Shown).then_some(seen.fate));
        } else if seen.halt.is_some_and(|halt| halt.kind == Kind::Hang) {
            break;
        }
    }
    Ok(None)
}

/// Whether it serves another folder than the root, as a server does with its own style sheets.
pub(super) fn serves_elsewhere(learnt: &Learnt) -> bool {
    learnt.has_doubt(Reason::OtherRoot)
}

/// The indices of the guesses that showed no route of their own. `learnt` is what each entry gave.
pub(super) fn unfounded(entries: &[Entry], learnt: &[Learnt]) -> Vec<usize> {
    let slots = |index: usize| learnt[index].found.iter().flat_map(|found| &found.forms);
    // A server that serves its whole root also serves each folder that looks like a mount.
    let is_folder = |slot: &Slot| {
        let at_top = slot.name.replacen(&format!(" /{}", slot.spelling.base), " /", 1);
        at_top != slot.name
            && (0..learnt.len())
                .flat_map(slots)
                .any(|other| other.name == at_top && other.spelling.base.is_empty())
    };
    let is_founded = |&index: &usize| {
        let (entry, own) = (&entries[index], &learnt[index]);
        // Unlike a method at a mount, a link or a form has been offered.
        let is_offered = only_reads(entry) || entry.given.is_none();
        let is_own = |slot: &Slot| (is_offered || slot.role != Argument::View) && !is_folder(slot);
        // The form of the login itself is refused too.
        let mut fields = entry.schema["properties"].as_object().into_iter().flat_map(Map::keys);
        let may_take_path = only_reads(entry) || fields.any(|name| clues::speaks_of_files(name));
        !entry.is_guess
            || own.has_doubt(Reason::OutOfTime)
            || own.has_doubt(Reason::Halted) && own.has_touched
            || own.asks_for_login && may_take_path
            || slots(index).any(is_own)
            || own.found.is_empty() && own.has_touched && is_offered && !serves_elsewhere(own)
    };
    (0..entries.len()).filter(|index| !is_founded(index)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::model::untested::Untested;

    #[test]
    fn a_guess_that_there_was_no_time_for_is_not_taken_to_be_missing() {
        let guess = Entry {
            is_guess: true,
            ..Entry::new("PUT".into(), Endpoint::Call(0), json!({}), String::new())
        };
        let ending =
            |reason| Learnt { doubts: vec![Untested::new(reason, "")], ..Learnt::default() };
        let learnt = [Reason::OutOfTime, Reason::Refused].map(ending);
        assert_eq!(unfounded(&[guess.clone(), guess], &learnt), [1]);
    }
}
