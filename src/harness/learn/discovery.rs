//! Goes through a subject's entries, and either learns each one or says why it is left out.

use super::clues::{distinct, is_named_as_cursor};
use super::found::Learnt;
use super::guesses;
use super::learner::Learner;
use super::lessons::Lessons;
use super::passes::{doubt_stopped, keep_independent, learn_each, share_of_time};
use super::schema::{Members, Signature};
use super::screening;
use super::slots::{Offer, Slots};
use super::unlocked::outline;
use super::wrappers::references;
use super::{browsing, first_use, late_work, made, reach, records, sequences};
use crate::harness::model::entry::{Catalogue, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::interface::Interface;
use crate::harness::model::parameter::is_slot_of;
use crate::harness::model::printable::excerpt;
use crate::harness::model::slot::{LeftOut, Slot};
use crate::harness::model::untested::{Omission, Reason, Untested, WHOLE_SUBJECT};
use crate::harness::session::Session;
use crate::harness::session::experiment::Fate;

/// How many entries one run takes.
const MAX_ENTRIES: usize = 500;
/// Of `--max-time`. The rest is for probing what has been learnt by then.
const SHARE_FOR_LEARNING: f64 = 2.0 / 3.0;

const BY_HAND: &str =
    r#"--tool 'NAME={"vault":"v","path":"{path}"}' gives a tool's arguments outright"#;
const BY_REQUEST: &str = "show where a path goes, as in --request 'GET /download?name={path}'. For a login, add \
    --header or --before";
const CALL_IN_ROOT: &str = "try the call by hand, and give it the root as its directory. A program may need env -C {root} CMD. \
    --fixture DIR puts the files that it needs there. A function that only returns a path needs --function.";
const NO_TOOLS: &str = "--mcp probes tools, resources and prompts, so start the server with the flags \
    that turn its file tools on. --tool can only pick from those that it lists.";
const NO_TIME_FOR_SEQUENCES: &str =
    "learning had used its share of --max-time before all sequences of calls were tried";

pub(super) fn discover(session: &mut Session<'_>, offer: Offer<'_>) -> Result<Slots, Error> {
    session.start_with_files()?;
    guesses::plant_samples(session)?;
    let mut catalogue = session.driver().catalogue()?;
    vet(session, &catalogue)?;
    guesses::add_listed(session, &mut catalogue)?;
    guesses::drop_idle(session, &mut catalogue.entries)?;
    let mut signatures = Vec::new();
    for entry in &catalogue.entries {
        session.settings().may_go_on()?;
        signatures.push(Signature::all_of(entry, &Members::default()));
    }
    let carrier = super::carrier::learn(session, &catalogue.entries)?;
    let outlines = catalogue.entries.iter().map(outline).collect();
    let mut lessons = Lessons { carrier, outlines, ..first_lessons(session, &signatures)? };

    let end = share_of_time(session.settings().deadline, SHARE_FOR_LEARNING);
    let mut learnt = Vec::new();
    while learnt.len() < catalogue.entries.len() {
        learn_each(
            session,
            &catalogue.entries,
            &mut signatures,
            &mut lessons,
            &mut learnt,
            end,
            offer,
        )?;
        for entry in std::mem::take(&mut lessons.unlocked) {
            signatures.push(Signature::all_of(&entry, &Members::default()));
            catalogue.entries.push(entry);
        }
        vet(session, &catalogue)?;
    }
    lessons.deadline = end;
    browsing::learn(session, &mut lessons, &catalogue.entries, &signatures, &mut learnt)?;
    let mut elsewhere = Vec::new();
    for index in guesses::unfounded(&catalogue.entries, &learnt).into_iter().rev() {
        let tool = catalogue.entries.remove(index).name;
        signatures.remove(index);
        if guesses::serves_elsewhere(&learnt.remove(index)) {
            elsewhere.insert(
                0,
                LeftOut {
                    tool,
                    reason: "it serves a folder outside the root".into(),
                    was_called: false,
                },
            );
        }
    }
    let firsts = Vec::from_iter(signatures.iter().map(|entry| &entry[0]));
    first_use::learn(session, &mut lessons, &firsts, &mut learnt)?;
    keep_independent(session, &mut learnt)?;
    sequences::learn(session, &mut lessons, firsts.clone(), &mut learnt)?;
    records::forge(session, &mut lessons, &firsts, &mut learnt)?;
    if lessons.lack_of_time().is_some() && learnt.len() > 1 {
        catalogue.gaps.push(Omission::new(WHOLE_SUBJECT, Reason::OutOfTime, NO_TIME_FOR_SEQUENCES));
    }
    doubt_stopped(&firsts, &lessons, &mut learnt);
    for Entry { name, .. } in &lessons.unlocked {
        let detail = format!(
            "{name} was offered only after several calls in a row, which --before can make"
        );
        catalogue.gaps.push(Omission::new(name, Reason::Refused, detail));
    }
    let mut unproven = reach::doubt_unprobed(&signatures, &lessons, &mut learnt);
    late_work::doubt(session, &mut learnt)?;

    screening::share_out(session, &lessons, learnt.iter_mut().flat_map(|one| &mut one.found))?;

    unproven.extend(made::with_new_ids(session, &lessons, &mut learnt)?);
    let mut slots = add_up(session, catalogue, learnt, unproven);
    slots.coverage.left_out.extend(elsewhere);
    if slots.controls.is_empty() {
        return Err(no_slots(session, &slots));
    }
    slots.settle(session).map(|()| slots)
}

fn vet(session: &Session<'_>, Catalogue { entries, .. }: &Catalogue) -> Result<(), Error> {
    let count = entries.iter().filter(|entry| !entry.is_guess).count();
    if count > MAX_ENTRIES {
        let cause =
            format!("the subject offers {count} entries, and a run takes up to {MAX_ENTRIES}");
        return Err(Error::new(cause).or_hint("name some of them with --tool NAME."));
    }
    let settings = session.settings();
    let is_chosen =
        settings.interface.names_tools() || entries.iter().all(|entry| entry.given.is_some());
    if !is_chosen && (settings.allow_net || session.launcher().sandbox().is_none()) {
        let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let cause = "with the network open, only named tools are called, since another might send or spend something";
        let flag = if matches!(settings.interface, Interface::Http(_)) {
            "--request"
        } else {
            "--tool NAME"
        };
        let hint = format!(
            "add {flag} for each of {} that is safe to call.",
            excerpt(&names.join(", "), 600)
        );
        return Err(Error::new(cause).or_hint(hint));
    }
    Ok(())
}

fn first_lessons(
    session: &mut Session<'_>,
    signatures: &[Vec<Signature>],
) -> Result<Lessons, Error> {
    let entries = || signatures.iter().map(|entry| &entry[0]);
    let mut lessons = Lessons {
        folders: session.folders(),
        specimens: session.arena().seeded_specimens(),
        overheard: vec![session.arena().landmarks().root_name.clone()],
        references: references(&Vec::from_iter(entries().map(|it| it.prose.as_str())).join("\n")),
        constants: session.driver().constants(),
        has_schemas: entries().any(|entry| !entry.fields.is_empty()),
        has_cursors: entries().flat_map(|entry| &entry.fields).any(is_named_as_cursor),
        ..Lessons::default()
    };
    if entries().any(|entry| entry.strings().count() > 1) {
        for entry in entries().filter(|entry| {
            entry.given.is_none() && entry.fields.iter().all(|field| !field.is_required)
        }) {
            let reply = Learner::new(session, entry, &mut lessons).plain_reply()?;
            lessons.overheard.push(reply);
        }
    }
    lessons.overheard.push(
        session.settings().subject.0.get(1..).unwrap_or_default().join(" ").replace("{root}", ""),
    );
    Ok(lessons)
}

/// The `unproven` slots have no control.
fn add_up(
    session: &Session<'_>,
    catalogue: Catalogue,
    learnt: Vec<Learnt>,
    unproven: Vec<Slot>,
) -> Slots {
    let mut slots = Slots::new(session);
    let not_named =
        |tool| LeftOut { tool, reason: "--tool does not name it".into(), was_called: false };
    (slots.coverage.protocol, slots.gaps) = (catalogue.protocol, catalogue.gaps);
    slots.coverage.left_out = catalogue.left_out.into_iter().map(not_named).collect();
    slots.entries = distinct(catalogue.entries.iter().map(|entry| entry.name.clone()), usize::MAX);
    let probed: Vec<_> = learnt
        .iter()
        .flat_map(|one| &one.found)
        .map(|found| &found.control.slot)
        .chain(&unproven)
        .map(|slot| slot.name.clone())
        .collect();
    for (entry, mut learnt) in catalogue.entries.iter().zip(learnt) {
        let name = &entry.name;
        learnt.doubts.extend(learnt.members.doubt);
        learnt.other_strings.retain(|name| unproven.iter().all(|slot| slot.name != *name));
        learnt.doubts.dedup_by_key(|doubt| doubt.reason);
        if !probed.iter().any(|slot| is_slot_of(slot, name)) {
            let reason = match learnt.doubts.first() {
                Some(doubt) => doubt.detail.clone(),
                None if learnt.is_in_sequence => {
                    "it has no path of its own, and is called with the one that has".into()
                }
                None if learnt.other_strings.is_empty() => "it takes no string".into(),
                None => "its calls worked, and no name that it was given reached a file".into(),
            };
            tracing::info!("left out {}: {}", excerpt(name, 100), excerpt(&reason, 600));
            slots.coverage.left_out.push(LeftOut { tool: name.clone(), reason, was_called: true });
        } else {
            slots.other_strings.extend(learnt.other_strings);
        }
        for Untested { reason, detail } in learnt.doubts {
            slots.gaps.push(Omission::new(
                name,
                reason,
                format!("{name} may take a path that went untested: {detail}"),
            ));
        }
        for name in learnt.idle_paths {
            let detail =
                format!("{name} is named like a path, and no name that it was sent had any effect");
            slots.gaps.push(Omission::new(&name, Reason::Refused, detail));
        }
        for found in learnt.found {
            slots.gaps.extend(
                found.gap.filter(|gap| slots.gaps.iter().all(|known| known.what != gap.what)),
            );
            for form in found.forms {
                if !slots.coverage.slots.contains(&form) {
                    slots.coverage.slots.push(form);
                }
            }
            slots.controls.push(found.control);
        }
    }
    slots.coverage.slots.extend(unproven);
    // The first is the witness, and a walk's control shows nothing.
    slots
        .controls
        .sort_by_key(|control| (control.fate == Fate::Untouched, control.fate < Fate::Shown));
    slots
}

fn no_slots(session: &mut Session<'_>, slots: &Slots) -> Error {
    let omissions = excerpt(&slots.coverage.omissions().join(" "), 2000);
    if session.settings().interface == Interface::Call {
        let cause = format!("no call was seen to work on a file in the root. {omissions}");
        let error = session.driver().failure(cause);
        return session.driver().explain_refusals(error).or_hint(CALL_IN_ROOT);
    }
    if slots.entries.is_empty() && matches!(session.settings().interface, Interface::Mcp(_)) {
        return Error::new("the server lists no tools, and no resource that is a file")
            .or_hint(NO_TOOLS);
    }
    let cause = format!("no path argument was found. {omissions}");
    let has_root = session.settings().subject.0.iter().any(|word| word.contains("{root}"));
    let root = if has_root {
        ""
    } else {
        "give the server {root} as its directory: as an argument, by env NAME={root} CMD, or by env -C {root} CMD. "
    };
    let is_service = matches!(session.settings().interface, Interface::Http(_));
    let by_hand = if is_service { BY_REQUEST } else { BY_HAND };
    let error = session.driver().failure(cause);
    session.driver().explain_refusals(error).or_hint(format!("{root}{by_hand}."))
}
