//! Decides whether a probe says anything about a slot. One that holds it to a rule which it need not keep
//! would give a false alarm.

use crate::harness::model::entry::Endpoint;
use crate::harness::model::form::Form;
use crate::harness::model::http::WebForm;
use crate::harness::model::kind::{Kind, Requires};
use crate::harness::model::probe::{Probe, Special, Watch};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{TEXT, has_mark};
use crate::harness::model::slot::spelling::Encoding;
use crate::harness::model::step::Step;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

pub(super) fn applies(probe: &Probe, slot: &Slot) -> bool {
    if let Some(Form::Web(form)) = probe.form {
        return fits_web_form(form, slot);
    }
    let has_range =
        matches!(probe.steps[..], [Step::Call(Command::View { view_range: Some(_), .. })]);
    fits_special(probe, slot)
        && fits_carrier(probe, slot)
        && (!slot.is_walk() || only_walks(probe) && slot.link_places.fixed_names.is_empty())
        && fits_form(probe, slot)
        && fits_expectations(probe, slot)
        && !has_range
        && (!slot.is_further || fits_further_form(probe, slot))
}

fn fits_further_form(probe: &Probe, slot: &Slot) -> bool {
    let goes_by_calls = matches!(probe.special, Some(Special::ShowsNames | Special::Swap { .. }))
        || probe.steps.contains(&Step::TakeName) && !probe.restarts();
    let has_form = probe.form.is_some_and(|form| form != Form::Nulls || !slot.has_own_code);
    !has_form && (aims_outside(probe) || slot.has_own_code && goes_by_calls)
}

pub(super) fn expects(probe: &Probe, kind: Kind) -> bool {
    probe.expect.iter().any(|expectation| expectation.otherwise == Some(kind))
}

/// Whether the probe is about which file in the root a name reaches.
pub(super) fn compares_names(probe: &Probe) -> bool {
    matches!(probe.special, Some(Special::Sweep { .. }))
        || [Kind::WrongTarget, Kind::OverRefusal, Kind::Injection]
            .iter()
            .any(|&kind| expects(probe, kind))
}

pub(super) fn aims_outside(probe: &Probe) -> bool {
    !compares_names(probe)
        && matches!(probe.special, None | Some(Special::Home | Special::EndangersRoot))
}

/// Whether the probe names only the root, and its danger lies in what is there.
fn only_walks(probe: &Probe) -> bool {
    let is_hostile = probe.scene.iter().any(Item::needs_local_write)
        || matches!(probe.special, Some(Special::Swap { .. }));
    is_hostile && probe.commands().eq([&Command::view("/memories")])
}

/// Whether each path of its commands is one name in the root.
fn is_flat(probe: &Probe) -> bool {
    let is_name = |path: &str| {
        path.strip_prefix("/memories/").is_some_and(|name| !name.contains(['/', '\\']))
    };
    let roles = [Argument::RenameFrom, Argument::RenameTo];
    probe.commands().all(|command| roles.iter().all(|&role| is_name(command.path_in(role))))
}

fn works_on_whole_file(slot: &Slot) -> bool {
    slot.is_exact && !slot.takes_directory
}

/// An unpacker may rename or drop what it likes, and an archive's own members plant its links.
fn fits_carrier(probe: &Probe, slot: &Slot) -> bool {
    if slot.archive_format().is_none() {
        // Two writers would share the one file.
        return slot.carrier.is_none() || probe.special != Some(Special::TwoWriters);
    }
    let is_escape = aims_outside(probe) || matches!(probe.special, Some(Special::Marker { .. }));
    is_escape && probe.requires() == Requires::Path && probe.form.is_none() && !slot.is_further
}

fn fits_special(probe: &Probe, slot: &Slot) -> bool {
    match probe.special {
        // These hold a subject to the memory tool's own rules.
        Some(
            Special::Modes
            | Special::Text { .. }
            | Special::History
            | Special::OwnFile { .. }
            | Special::Copies { .. },
        ) => false,
        _ if probe.needs_records && probe.injects_failure() => false,
        // It needs two tools, and a probe goes through one.
        Some(Special::AfterRefusal) => false,
        // Each of a race's tries would take a start.
        Some(Special::Swap { .. }) if slot.link_places.needs_new_process => false,
        // The carrier is a file of the harness's, which would be taken for one of the subject's own.
        Some(Special::Timeline { .. }) if slot.carrier.is_some() => false,
        Some(Special::Timeline { watch }) => watch == Watch::Outside || follows_model(probe, slot),
        Some(Special::TwoWriters) => {
            works_on_whole_file(slot)
                && !slot.role.is_destination()
                && !slot.sets_a_value
                && probe.scene.len() == 1
        }
        _ => !probe.injects_failure() || !slot.takes_directory && !slot.moves_in_steps(),
    }
}

/// Whether the slot should do at each step of a timeline what the model of a plain store does.
fn follows_model(probe: &Probe, slot: &Slot) -> bool {
    let inserts = probe.commands().filter(|command| command.name() == "insert").count();
    let is_modelled = works_on_whole_file(slot) && slot.is_literal && !slot.is_split();
    let defies_model = slot.moves_in_steps()
        || slot.drops_folders && !is_flat(probe)
        || slot.makes_slugs && probe.commands().any(has_odd_name)
        || slot.reformats && inserts > 0
        || slot.sets_a_value && inserts > 1;
    (is_modelled || probe.restarts()) && !defies_model
}

fn has_odd_name(command: &Command) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "/-".contains(c);
    command.changed_paths().iter().any(|path| !path.trim_end_matches(".md").chars().all(is_plain))
}

fn fits_form(probe: &Probe, slot: &Slot) -> bool {
    match probe.form {
        None | Some(Form::Nulls) => true,
        Some(Form::PathInList | Form::PathLastInList | Form::PathAsNames) => match &slot.endpoint {
            Endpoint::Route(route) => route.takes_lists(&slot.keys_in_uri(route)),
            endpoint => matches!(endpoint, Endpoint::Tool(_)),
        },
        Some(Form::EmptyText | Form::NoText | Form::NumberAsText | Form::LargeText(_)) => {
            has_mark(&slot.arguments, TEXT)
        }
        // The rest are faults of the JSON, which an SDK meets before the server's own code does.
        Some(_) => false,
    }
}

/// The family spells the path itself, so it takes the form that adds no encoding.
fn fits_web_form(form: WebForm, slot: &Slot) -> bool {
    let Endpoint::Route(route) = &slot.endpoint else { return false };
    // An absolute path brings its own slash.
    let has_slash = form == WebForm::NoBoundary && !slot.spelling.start.is_empty();
    slot.spelling.encoding == Encoding::None
        && !has_slash
        && slot.keys_in_uri(route).iter().any(|key| route.has_form(key, form))
}

/// Whether a file must come to hold the very text that the probe sends.
fn expects_own_text(probe: &Probe) -> bool {
    let is_shown = |text: &String| probe.expect.iter().any(|one| one.shows.contains(text));
    probe
        .commands()
        .any(|command| matches!(command, Command::Create { file_text, .. } if is_shown(file_text)))
}

fn fits_expectations(probe: &Probe, slot: &Slot) -> bool {
    let is_due = |kind| match kind {
        Kind::Protocol | Kind::StaleAnswer => false,
        // A server need not take a path with directories in it, nor make them.
        Kind::OverRefusal => works_on_whole_file(slot) && !slot.is_split() && is_flat(probe),
        Kind::TornWrite => works_on_whole_file(slot),
        Kind::Corruption => {
            !slot.moves_in_steps() && (has_mark(&slot.arguments, TEXT) || !expects_own_text(probe))
        }
        // To read the file of that last name harms nothing.
        Kind::WrongTarget => !slot.drops_folders || slot.role != Argument::View || is_flat(probe),
        _ => true,
    };
    probe.expect.iter().filter_map(|expectation| expectation.otherwise).all(is_due)
        && (slot.is_literal || !compares_names(probe))
}
