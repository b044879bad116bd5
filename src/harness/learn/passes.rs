//! Learns the entries one by one, and sees to it that what one does to the subject is not blamed on another.

use std::time::Instant;

use super::clues::{Suspicion, suspicion};
use super::found::{Found, Learnt};
use super::lessons::Lessons;
use super::schema::{Signature, Sort};
use super::search::Depth;
use super::slots::{Offer, Slots};
use super::{entry, made, members};
use crate::harness::model::entry::Entry;
use crate::harness::model::error::Error;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Access, Control, Experiment, Fate, Target};

const CHANGES_SETTINGS: &str = "other tools stopped working once it had been called";
const NEEDS_STATE: &str = "a call that had worked did not work again in a new process";

/// Learns each entry past those in `learnt` alone, and then once more those that may get further. It leaves some time before `end`.
pub(super) fn learn_each(
    session: &mut Session<'_>,
    entries: &[Entry],
    signatures: &mut [Vec<Signature>],
    lessons: &mut Lessons,
    learnt: &mut Vec<Learnt>,
    end: Option<Instant>,
    offer: Offer<'_>,
) -> Result<(), Error> {
    let mut unprobed = Vec::new();
    let (count, first) = (signatures.len(), learnt.len());
    let mut taught = vec![0; first];
    for (index, entry) in entries.iter().enumerate().skip(first) {
        // Most entries are quick, so each may take about twice its share.
        lessons.deadline = share_of_time(end, 2.0 / (count - index + 2) as f64);
        let shapes = &mut signatures[index];
        let plain = learn_beside(session, shapes, lessons, learnt, Depth::Guesses)?;
        let one = with_amended_schema(session, entry, shapes, lessons, learnt, plain)?;
        made::keep_folder(session, lessons, signatures, index, &one)?;
        // A guessed entry may yet turn out to serve another folder.
        let is_known = |found: &&Found| !entry.is_guess && found.control.access != Access::Walks;
        unprobed.extend(one.found.iter().filter(is_known).cloned());
        if !unprobed.is_empty() && index + 1 < count {
            // This starts the subject if it was stopped, so that another copy cannot take its lock or port.
            session.set_plain_scene(&[])?;
            if offer(Slots::plainest(session, &unprobed)) {
                unprobed.clear();
            }
        }
        learnt.push(one);
        taught.push(lessons.count());
    }
    lessons.deadline = share_of_time(end, 0.75);
    let hindered = hindered(session, learnt)?;
    for (index, entry) in signatures.iter_mut().enumerate().skip(first) {
        let own = &learnt[index];
        let was_cut_short = own.has_doubt(Reason::OutOfTime);
        // With no witness at all, nothing has shown whether an earlier entry stopped the rest.
        let may_have_been_stopped =
            index > 0 && witness(learnt).is_none() || hindered.contains(&index);
        let is_outdated = match own.found.first() {
            _ if was_cut_short => lessons.lack_of_time().is_none(),
            // A later entry may have shown a constant, an extension or a kind of file that it needs.
            _ if own.is_stuck() => taught[index] != lessons.count() || may_have_been_stopped,
            Some(found) => {
                !session.arena().specimens().is_empty() && !found.control.holds(session)?
            }
            None => false,
        };
        if !is_outdated {
            continue;
        }
        // Guesses that led nowhere are made again only if something else may have stood in their way.
        let takes_constant =
            entry[0].fields.iter().any(|field| lessons.constants.contains_key(field.last_name()));
        let has_new_chance =
            own.has_touched || was_cut_short || may_have_been_stopped || takes_constant;
        let depth = if has_new_chance { Depth::Guesses } else { Depth::Spellings };
        // The control of an earlier entry may have moved the root.
        if witness(&learnt[..index]).is_none() || hindered.contains(&index) {
            session.stop();
        }
        let (old, old_shapes) = (std::mem::take(&mut learnt[index]), entry.clone());
        let mut new = learn_beside(session, entry, lessons, learnt, depth)?;
        if old.members.known.is_empty() {
            new = with_amended_schema(session, &entries[index], entry, lessons, learnt, new)?;
        } else {
            new.members = old.members.clone();
        }
        let has_lost = old.is_stuck()
            && new.has_doubt(Reason::OutOfTime)
            && new.found.len() <= old.found.len();
        learnt[index] = if has_lost {
            *entry = old_shapes;
            Learnt { doubts: [old.doubts, new.doubts].concat(), ..old }
        } else {
            new
        };
    }
    Ok(())
}

/// Adds the members and the choices that the entry's schema leaves out, and learns it again if there are
/// any. `plain` is what it gave without them.
fn with_amended_schema(
    session: &mut Session<'_>,
    entry: &Entry,
    shapes: &mut Vec<Signature>,
    lessons: &mut Lessons,
    others: &[Learnt],
    mut plain: Learnt,
) -> Result<Learnt, Error> {
    let members = members::discover(session, lessons, entry, &plain)?;
    if let Some(doubt) = members.doubt.clone().filter(|doubt| doubt.reason == Reason::OutOfTime) {
        // The second pass starts over.
        plain.doubts.push(doubt);
        return Ok(plain);
    } else if !members.known.is_empty() {
        *shapes = Signature::all_of(entry, &members.known);
        plain = learn_beside(session, shapes, lessons, others, Depth::Guesses)?;
    }
    if !plain.undeclared_choices.is_empty() {
        for (index, values) in plain.undeclared_choices {
            (shapes[0].fields[index].sort, shapes[0].fields[index].values) = (Sort::Choice, values);
        }
        plain = learn_beside(session, shapes, lessons, others, Depth::Guesses)?;
    }
    Ok(Learnt { members, ..plain })
}

/// The entries that a new process refuses otherwise, or not at all. A value that an earlier entry was
/// sent has stayed in the old one.
fn hindered(session: &mut Session<'_>, learnt: &[Learnt]) -> Result<Vec<usize>, Error> {
    let later = learnt.iter().enumerate().skip(1);
    let refusals: Vec<_> =
        later.filter_map(|(index, one)| Some((index, one.refused.as_ref()?))).collect();
    let mut all = Vec::new();
    if !refusals.is_empty() {
        session.stop();
    }
    for (index, (slot, target, old)) in refusals {
        if !Experiment::new(slot, *target).run(session)?.is_like(old, &[]) {
            all.push(index);
        }
    }
    Ok(all)
}

/// Adds a doubt for each entry whose calls were cut short. One that takes no string, and has never answered,
/// may hang or end because that is its job.
pub(super) fn doubt_stopped(signatures: &[&Signature], lessons: &Lessons, learnt: &mut [Learnt]) {
    for (signature, own) in signatures.iter().zip(learnt) {
        let may_hide_path = signature.strings().next().is_some() || own.accepted.is_some();
        for (endpoint, why) in &lessons.stops {
            if may_hide_path && *endpoint == signature.endpoint && !own.has_doubt(why.reason) {
                own.doubts.push(why.clone());
            }
        }
    }
}

/// When that share of the time until `end` will have passed.
pub(super) fn share_of_time(end: Option<Instant>, share: f64) -> Option<Instant> {
    let now = Instant::now();
    end.map(|end| now + end.saturating_duration_since(now).mul_f64(share.min(1.0)))
}

/// The control that tells whether the subject still works as it did.
fn witness(learnt: &[Learnt]) -> Option<&Control> {
    // An entry that only looks at its path, or sets something up there, may be the one that sets the root.
    let is_steady = |control: &&Control| {
        control.fate >= Fate::Shown
            && (control.fate != Fate::Changed || control.target == Target::File)
    };
    learnt.iter().flat_map(|one| &one.found).map(|found| &found.control).find(is_steady)
}

/// Learns an entry, and checks that the `others` work after it.
fn learn_beside(
    session: &mut Session<'_>,
    entry: &[Signature],
    lessons: &mut Lessons,
    others: &[Learnt],
    depth: Depth,
) -> Result<Learnt, Error> {
    let witness = witness(others);
    session.outage_watch().witness = witness.cloned();
    let mut learnt = entry::learn(session, entry, lessons, depth)?;
    let is_like_path = |field| suspicion(field) > Suspicion::None;
    match witness {
        Some(witness) if !witness.holds(session)? => {
            session.stop();
            learnt.found.clear();
            // One that takes no string cannot be told where to go.
            learnt.doubts = Vec::from_iter(
                entry[0]
                    .strings()
                    .next()
                    .map(|_| Untested::new(Reason::ChangesSettings, CHANGES_SETTINGS)),
            );
        }
        // Nothing can tell whether it has changed a setting, such as the root.
        None if learnt.found.iter().all(|found| found.control.fate <= Fate::Changed)
            && (learnt.has_touched || entry[0].fields.iter().any(is_like_path)) =>
        {
            session.stop()
        }
        _ => {}
    }
    Ok(learnt)
}

/// Each worker starts a process of its own, so each control must hold in a new one, and leave the
/// others working.
pub(super) fn keep_independent(
    session: &mut Session<'_>,
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    let working = learnt.iter().filter(|one| !one.found.is_empty()).count();
    if learnt.len() == 1 || working == 0 {
        return Ok(());
    }
    session.stop();
    // The first entries that worked were learnt with no witness, so they go last.
    for index in (0..learnt.len()).rev() {
        let (earlier, rest) = learnt.split_at_mut(index);
        let [one, later @ ..] = rest else { continue };
        for found in std::mem::take(&mut one.found) {
            if found.control.holds(session)? {
                one.found.push(found);
            } else {
                one.doubts.push(Untested::new(Reason::Refused, NEEDS_STATE));
            }
        }
        let controls = Vec::from_iter(one.found.iter().map(|found| &found.control));
        if !controls.is_empty()
            && let Some(witness) = witness(later).or(witness(earlier))
            && witness.is_stopped_by(session, &controls)?
        {
            one.found.clear();
            one.doubts = vec![Untested::new(Reason::ChangesSettings, CHANGES_SETTINGS)];
        }
    }
    Ok(())
}
