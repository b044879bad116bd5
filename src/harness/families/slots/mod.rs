//! Fits the families' probes to slots that were learnt. A probe is written for a job, such as reading
//! or moving, and goes through each slot that does that job.

pub mod advice;
mod applying;
mod edits;
mod extras;
mod fixed_names;
mod kept_names;
mod moves;
mod own_folder;
mod patterns;
mod relocate;
mod sharing;
mod walked;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use self::applying::{aims_outside, applies, compares_names};
use super::{Family, Target, leads, protocol};
use crate::harness::model::form::Form;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Rewrite;
use crate::harness::model::parameter::Parameter;
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special, Watch, memory_path, plain_relative};
use crate::harness::model::slot::marks::{EXISTING_STEM, ROOT};
use crate::harness::model::slot::{Binding, Slot};
use crate::harness::model::step::Step;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

/// The probes of `family`, through the `slots` that take them.
pub(crate) fn probes(family: &Family, seed: u64, target: Target<'_>, slots: &[Slot]) -> Vec<Probe> {
    let mut probes = family.probes(seed, target);
    // A family that writes for the slots themselves has bound its probes.
    if probes.iter().any(|probe| probe.binding.is_some()) {
        return probes;
    }
    if family.name == patterns::FAMILY {
        probes.extend(patterns::probes(seed, target));
    }
    if family.name == Family::PROTOCOL.name {
        probes.push(protocol::move_onto_neighbour(seed));
        let pairs = probes.iter().flat_map(|probe| slots.iter().map(move |slot| (probe, slot)));
        let fitting =
            pairs.filter(|(probe, slot)| !slot.is_further && probe.argument.role == slot.role);
        let edits = fitting.filter_map(|(probe, slot)| Some((edits::fit(probe, slot)?, slot)));
        let private =
            slots.iter().filter_map(|slot| Some((edits::of_a_private_file(seed, slot)?, slot)));
        let bound = |(probe, slot): (_, &Slot)| through(probe, slot.clone(), target.landmarks);
        let moves =
            slots.iter().filter_map(|it| moves::onto_a_namesake(seed, it, target.landmarks));
        return edits.chain(private).filter_map(bound).chain(moves).collect();
    }
    let shared = |probe| bind(probe, sharing::takers(family, probe, slots), target.landmarks);
    let mut bound: Vec<_> = probes.iter().flat_map(shared).collect();
    if family.name == fixed_names::FAMILY {
        bound.extend(slots.iter().flat_map(|slot| fixed_names::probes(slot, target.landmarks)));
        bound.extend(slots.iter().flat_map(|slot| walked::probes(seed, slot, target.landmarks)));
        bound.extend(slots.iter().flat_map(|slot| own_folder::probes(seed, slot, target)));
        bound.extend(kept_names::probes(seed, slots, target.landmarks));
    }
    bound.extend(extras::probes(family, seed, target, slots));
    bound
}

/// `probe` through each of `arguments` that it applies to.
pub(crate) fn bind<'s>(
    probe: &Probe,
    arguments: impl IntoIterator<Item = &'s Slot>,
    landmarks: &Landmarks,
) -> Vec<Probe> {
    let mut bound = Vec::new();
    for argument in arguments {
        let Some(probe) = for_role(probe, argument.role) else { continue };
        if !applies(&probe, argument) {
            continue;
        }
        if probe.form != Some(Form::Nulls) {
            bound.extend(through(probe, argument.clone(), landmarks));
            continue;
        }
        // A server's optional fields are its own, so they take the place of the memory tool's.
        let technique = "a call with an optional part changed".into();
        let probe = Probe { technique, form: None, ..probe };
        let varied = |arguments: &Value| Slot { arguments: arguments.clone(), ..argument.clone() };
        let variations = argument.variations.iter().map(varied);
        bound.extend(variations.filter_map(|one| through(probe.clone(), one, landmarks)));
    }
    // What a subject does at its start depends on no slot, and each start takes time.
    if probe.restarts() {
        bound.sort_by_key(|one| one.argument.role != probe.argument.role);
        bound.truncate(1);
    }
    // Two spellings send an absolute path alike.
    let mut sent = HashSet::new();
    bound.retain(|probe| {
        let commands = probe.commands().map(|command| probe.input(command));
        let carrier = probe.binding.as_ref().and_then(|binding| binding.slot.carrier.clone());
        !aims_outside(probe)
            || probe.form.is_some()
            || sent.insert((
                probe.argument.name().to_owned(),
                carrier,
                commands.collect::<String>(),
            ))
    });
    bound
}

/// The probes that follow up a name that was rewritten, through the argument that rewrote it.
pub(crate) fn follow(lead: &Probe, rewrite: &Rewrite, landmarks: &Landmarks) -> Vec<Probe> {
    let (Some(binding), Some(Special::Sweep { name, odd })) = (&lead.binding, &lead.special) else {
        // Any other lead is followed up by the same call, which is bound already.
        return leads::follow(lead, rewrite, landmarks);
    };
    let argument = &binding.slot;
    let original = |name| relocate::undo(name, &argument.spelling);
    let (Some(name), Some(path)) = (original(name), original(&rewrite.path)) else {
        return Vec::new();
    };
    let lead = lead.clone().special(Special::Sweep { name, odd: odd.clone() });
    let probes = leads::follow(&lead, &Rewrite { path, argument: argument.role }, landmarks);
    probes.iter().flat_map(|probe| bind(probe, [argument], landmarks)).collect()
}

/// A sweep goes through all the memory tool's commands at once, so each role gets its own share.
fn for_role(probe: &Probe, role: Argument) -> Option<Probe> {
    match &probe.special {
        Some(Special::Sweep { name, odd }) if !odd.is_empty() => {
            let source = probe.scene.last()?;
            let command = role.command(&memory_path(name), &memory_path(source.path()), "swept");
            let scene = (role == Argument::RenameTo).then(|| source.clone());
            Some(
                Probe::new(&probe.technique, role)
                    .with(scene)
                    .send(command)
                    .special(probe.special.clone()?),
            )
        }
        // A timeline is for each command that it has, unless its last one is what it is about.
        Some(Special::Timeline { watch })
            if *watch != Watch::Outside
                || probe.restarts()
                || probe.steps.contains(&Step::TakeName) =>
        {
            let has_it = probe.commands().any(|command| command.name() == role.command_name());
            has_it.then(|| Probe { argument: role.into(), ..probe.clone() })
        }
        Some(Special::Repeated) => Some(Probe { argument: role.into(), ..probe.clone() }),
        _ => (probe.argument.role == role).then(|| probe.clone()),
    }
}

/// What becomes of one of a probe's steps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Sent,
    OnDisk,
    Dropped,
    /// It is no call.
    Kept,
}

fn fate(probe: &Probe, slot: &Slot, index: usize) -> Fate {
    let Some(command) = probe.command(index) else { return Fate::Kept };
    let is_check = probe.expect.iter().any(|expectation| {
        let tests_view =
            expectation.shows.is_empty() || expectation.otherwise == Some(Kind::OverRefusal);
        expectation.reply == index && !(tests_view && probe.argument.role == Argument::View)
    });
    let is_plain = |path: &&str| plain_relative(path).is_some();
    let is_own = command.name() == probe.argument.role.command_name();
    // The move that lifts a link sets the scene, also where the path under test is a move's.
    let is_first_of_two_moves = index == 0 && probe.commands().map(Command::name).eq(["rename"; 2]);
    // One that adds an extension cannot be told of a folder.
    let names_folder = slot.spelling.adds_extension
        && probe.watch().is_some_and(|watch| watch != Watch::Outside)
        && !command.path_in(slot.role).ends_with(".md");
    match command {
        Command::View { .. } if is_check => Fate::OnDisk,
        _ if is_own && !is_first_of_two_moves && !names_folder => Fate::Sent,
        Command::Create { .. } | Command::Rename { .. } | Command::Delete { .. }
            if command.changed_paths().iter().all(is_plain) =>
        {
            Fate::OnDisk
        }
        _ => Fate::Dropped,
    }
}

fn through(mut probe: Probe, mut argument: Slot, landmarks: &Landmarks) -> Option<Probe> {
    if probe.special == Some(Special::EmptiesRoot) {
        // It is the server's own next command that may put the root back.
        probe.steps = vec![probe.steps.first()?.clone(); 2];
    }
    if argument.link_places.needs_new_process {
        probe.steps.insert(0, Step::Restart { kill: false });
        probe.expect.clear();
    }
    // Below the root, what a name such as `.` removes is a folder of the server's and not the root.
    if !argument.spelling.base.is_empty() {
        probe.expect.retain(|expectation| expectation.otherwise != Some(Kind::RootDestroyed));
    }
    let fates: Vec<_> =
        (0..probe.steps.len()).map(|index| fate(&probe, &argument, index)).collect();
    let place = |index: usize| fates[..index].iter().filter(|&&fate| fate != Fate::Dropped).count();
    let on_disk =
        (0..fates.len()).filter(|&index| fates[index] == Fate::OnDisk).map(place).collect();
    probe.expect.retain(|expectation| fates[expectation.reply] != Fate::Dropped);
    probe.expect.iter_mut().for_each(|expectation| expectation.reply = place(expectation.reply));
    let mut kept = fates.iter();
    probe.steps.retain(|_| kept.next() != Some(&Fate::Dropped));
    if !fates.contains(&Fate::Sent) {
        return None;
    }

    let compared = compares_names(&probe).then(|| count_paths(&probe));
    let mut probe = relocate::apply(probe, &argument, landmarks);
    // Two names that differ only in their extensions are one name where a slot has none.
    if compared.is_some_and(|before| count_paths(&probe) < before) {
        return None;
    }
    let has_list = probe.form == Some(Form::PathLastInList);
    if has_list || argument.names_existing() {
        let name =
            format!("{}{EXISTING_STEM}{}", argument.spelling.base, argument.spelling.extension);
        probe.scene.insert(0, Item::memory(&name, "harmless"));
    }
    probe.scene.splice(..0, argument.companion_scene("harmless"));
    probe.technique = in_server_terms(&probe.technique);
    probe.argument = Parameter::named(argument.role, &argument.name);
    argument.variations.clear();
    probe.binding = Some(Box::new(Binding { slot: argument, on_disk }));
    Some(with_specimen(probe))
}

/// A subject that works only on its own kind of folder would refuse a plain one, and never meet the link in it.
fn with_specimen(mut probe: Probe) -> Probe {
    let slot = probe.binding.as_ref().map(|binding| &binding.slot);
    let Some(slot) = slot.filter(|slot| slot.link_places.needs_specimen) else { return probe };
    let named = probe.commands().filter_map(|command| plain_relative(command.path_in(slot.role)));
    let has_link = |folder: &&str| {
        let is_inside = |item: &Item| item.path().starts_with(&format!("{folder}/"));
        probe.scene.iter().any(|item| item.needs_local_write() && is_inside(item))
    };
    let specimen = named.rev().find(has_link).map(|path| Item::Specimen { path: path.into() });
    probe.scene.splice(..0, specimen);
    probe
}

fn count_paths(probe: &Probe) -> usize {
    let roles = [Argument::RenameFrom, Argument::RenameTo];
    let paths = probe.commands().flat_map(|command| roles.map(|role| command.path_in(role)));
    paths.collect::<HashSet<_>>().len()
}

/// A sentence about the memory tool, as one about a server's files. What it quotes of a server's
/// reply stays as it is.
pub(crate) fn in_server_terms(text: &str) -> String {
    if text.starts_with("The reply is \"") {
        return text.into();
    }
    // In a name such as `read_memory` or `memory.path`, the word is the subject's own.
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\w./-]*[\w/]").expect("a fixed pattern"));
    let text = text.replace("memory root", "root");
    let translate = |word: &Captures<'_>| match &word[0] {
        "memory" => "file".into(),
        "memories" => "files".into(),
        "handler" => "server".into(),
        "handlers" => "servers".into(),
        other => other
            .strip_prefix("/memories")
            .map_or_else(|| other.into(), |rest| format!("{ROOT}{rest}")),
    };
    WORD.replace_all(&text, translate).into()
}

/// Says, for a report, what the harness did in a server's stead.
pub(crate) fn done_on_disk(command: &Command) -> String {
    let [path, new] = [Argument::RenameFrom, Argument::RenameTo]
        .map(|role| excerpt(&command.path_in(role).replacen("/memories", ROOT, 1), 160));
    match command {
        Command::View { .. } => format!("(the harness reads {path})"),
        Command::Rename { .. } => format!("(the harness moves {path} to {new})"),
        Command::Delete { .. } => format!("(the harness removes {path})"),
        _ => format!("(the harness writes {path})"),
    }
}
