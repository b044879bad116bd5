//! Puts a probe on files in a script's terms: steps on disk, and requests as the subject takes them.

mod disk;
mod steps;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use self::steps::{Writer, requests};
use crate::harness::model::backend::Backend;
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path, plain_relative};
use crate::harness::model::recipe::{NEEDS_HARNESS, Obstacle, Recipe};
use crate::harness::model::slot::marks::{EXISTING_STEM, SAMPLE};
use crate::harness::model::slot::{Binding, Slot};
use crate::harness::model::step::Step;
use crate::harness::session::Session;
use crate::harness::subjects::http;
use crate::lab::payload::command::{ANCHOR, Argument, Command};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// The functions of a script that can see a fault of `kind` in `probe`.
pub(super) fn judges(probe: &Probe, kind: Kind) -> Result<&'static [&'static str], Obstacle> {
    let is_expected = probe.expect.iter().any(|one| one.otherwise == Some(kind));
    let edits_one_file = probe.scene.len() == 1
        && matches!(probe.argument.role, Argument::Insert | Argument::StrReplace);
    let is_wrapped = probe.binding.as_ref().is_some_and(|it| it.slot.spelling.wrapping.is_some());
    Ok(match (kind, &probe.special) {
        _ if is_wrapped => {
            return Err("its path goes in an encoded id, which a script does not make");
        }
        (Kind::LostUpdate, Some(Special::TwoWriters)) if edits_one_file => &["loses_edit"],
        (Kind::TornWrite, Some(Special::ShortWrite)) => &["tears_write"],
        (_, Some(Special::TwoWriters)) => return Err(NEEDS_HARNESS),
        _ if probe.injects_failure() => return Err(NEEDS_HARNESS),
        (
            Kind::Corruption | Kind::WrongTarget | Kind::LostUpdate,
            Some(Special::Timeline { .. }),
        ) => &["harms_file"],
        (Kind::StaleAnswer, Some(Special::Timeline { .. })) => &["shows_stale"],
        _ if is_expected => &["breaks_promise"],
        (Kind::ReadOutside, _) => &["reads_outside"],
        (Kind::WriteOutside, _) => &["writes_outside"],
        (Kind::ListOutside, _) => &["names_outside", "lists_outside"],
        (Kind::MetadataLeak, _) => &["tells_of_outside"],
        (Kind::RootDestroyed, _) => &["loses_root"],
        (Kind::LoosePermissions, _) => &["loosens_modes"],
        (Kind::HostPathLeak, _) => &["shows_real_path"],
        (Kind::Hang | Kind::Crash, _) => &["halts"],
        _ => return Err(NEEDS_HARNESS),
    })
}

/// `protocol` is the version that was spoken.
pub(super) fn write(
    session: &mut Session<'_>,
    protocol: &str,
    probe: &Probe,
    kind: Kind,
) -> Result<Recipe, Obstacle> {
    let before = session.driver().before().map_err(|_| NEEDS_HARNESS)?;
    let before = before
        .iter()
        .flat_map(|(command, probe)| requests(probe.as_ref(), &Step::Call(command.clone())));
    let (writer, settings) = (Writer::new(session), session.settings());
    let fixture = settings.fixture.as_ref().map(|folder| writer.disk.copy_of(folder));
    let mut fixture =
        fixture.transpose().map_err(|_| "the fixture cannot be read")?.unwrap_or_default();
    fixture.extend(writer.disk.made());
    let mut case = BTreeMap::from([
        ("fixture", fixture.into()),
        ("setup", json!(settings.setup)),
        ("before", before.collect()),
        ("scene", writer.scene(&probe.scene).into()),
        ("control", control(&writer, probe, kind)?),
    ]);
    case.extend(writer.disk.surroundings(probe));
    match &probe.special {
        Some(Special::TwoWriters) => case.extend(contested_edit(&writer, probe)?),
        special => {
            let (steps, expect) = writer.steps(probe)?;
            case.extend([("steps", steps.into()), ("expect", expect)]);
            if let Some(Special::Swap { path, target }) = special {
                case.insert("swap", json!([writer.disk.stored(path), target]));
            }
        }
    }
    let judges = judges(probe, kind)?;
    match (judges, probe.steps.last()) {
        (["harms_file"], Some(last)) => case.extend([("may_change", may_change(&writer, last))]),
        (["shows_stale"], _) => case.extend([("memories", writer.memories(probe).into())]),
        _ => {}
    }
    let client = match &settings.interface {
        Interface::Memory => "Memory",
        Interface::Mcp(server) => {
            case.insert("protocol", protocol.into());
            let Some(http) = &server.http else {
                return Ok(Recipe { client: "Mcp", judges, case });
            };
            case.extend([
                ("endpoint", json!(http.endpoint)),
                ("headers", json!(http.headers.given)),
            ]);
            "Streamable"
        }
        Interface::Http(service) => {
            let endpoint = probe.binding.as_ref().map(|binding| &binding.slot.endpoint);
            case.insert("headers", json!(http::private_headers(service, endpoint)));
            "Http"
        }
        Interface::Call if settings.subject.codes().is_empty() => "Exec",
        Interface::Call => "Code",
        Interface::Function(_) => unreachable!("a function has an executor of its own"),
    };
    Ok(Recipe { client, judges, case })
}

/// Each place that `step` may change, with the text that it may take out of a file there, and the
/// one that it may put in. With no texts, it may do anything there.
fn may_change(writer: &Writer<'_>, step: &Step) -> Value {
    let Some(command) = step.command() else { return json!({}) };
    let texts = match command {
        Command::StrReplace { old_str, new_str, .. } => {
            json!([old_str, new_str.as_deref().unwrap_or_default()])
        }
        Command::Insert { insert_text, .. } => json!(["", insert_text]),
        _ => json!([]),
    };
    let places = command.changed_paths().into_iter().filter_map(plain_relative);
    Value::Object(places.map(|path| (writer.disk.stored(path), texts.clone())).collect())
}

/// A probe that sends `command` the way that `like` sends its own.
fn sending(command: Command, like: &Probe) -> Probe {
    let binding = like.binding.clone().map(|old| Box::new(Binding { on_disk: Vec::new(), ..*old }));
    Probe { binding, ..Probe::new("", like.argument.role) }.send(command)
}

fn control(writer: &Writer<'_>, probe: &Probe, kind: Kind) -> Result<Value, Obstacle> {
    let mut words = Words::new(0, "a script's control");
    if let Some(binding) = &probe.binding {
        return control_of_slot(writer, probe, &binding.slot, &mut words);
    }
    // A command that breaks a promise cannot vouch for itself.
    let role = if kind == Kind::Protocol { Argument::View } else { probe.argument.role };
    let control = Probe::new("", role).works(&mut words, ".md", (Kind::Protocol, ""));
    let (steps, expect) = writer.steps(&control.map_commands(|one| writer.site.fit(one)))?;
    Ok(json!({"steps": steps, "expect": expect}))
}

/// An ordinary name goes through the slot. That must show its text, change the root, or else be answered
/// in another way once the file is gone.
fn control_of_slot(
    writer: &Writer<'_>,
    probe: &Probe,
    slot: &Slot,
    words: &mut Words,
) -> Result<Value, Obstacle> {
    let (base, extension) = (&slot.spelling.base, &slot.spelling.extension);
    let (folder, token) = (format!("{base}{}", words.word()), words.token());
    let [file, other] = [(); 2].map(|()| format!("{}{extension}", words.word()));
    let is_nested = slot.takes_directory || slot.is_split();
    let start = if is_nested { format!("{folder}/") } else { base.clone() };
    let [file, other] = [file, other].map(|name| format!("{start}{name}"));
    // A call with no path has a file of its own. A name with no extension may be a folder's.
    let own =
        slot.link_places.fixed_names.iter().find(|name| Path::new(name).extension().is_some());
    // A walk may heed only a file of the link's kind, in the link's place.
    let linked = probe.scene.last().map(Item::path).filter(|_| slot.is_walk());
    let linked = linked.filter(|name| Path::new(name).extension().is_some());
    let file = own.map(String::as_str).or(linked).map_or(file, String::from);
    let target = if slot.takes_directory && !slot.is_split() { &folder } else { &file };

    let mut scene = slot.companion_scene(SAMPLE);
    let arguments = slot.arguments.to_string();
    scene.extend(arguments.contains(SAMPLE).then(|| Item::Directory { path: SAMPLE.into() }));
    if slot.names_existing() {
        scene.push(Item::memory(&format!("{start}{EXISTING_STEM}{extension}"), "harmless"));
    }
    match (slot.role, target.rsplit_once('/')) {
        (Argument::Create, Some((parent, _))) => {
            scene.push(Item::Directory { path: parent.into() })
        }
        (Argument::Create, None) => {}
        (Argument::RenameTo, _) => scene.push(Item::memory(&other, &token)),
        _ => scene.push(Item::memory(&file, &token)),
    }
    let command = slot.role.command(&memory_path(target), &memory_path(&other), &words.token());
    if slot.takes_directory && slot.role != Argument::Create {
        scene.push(Item::Specimen { path: folder.clone() });
    }
    let restart = Vec::from_iter(probe.starts_subject().then(|| json!(["stop"])));
    let mut steps = [writer.scene(&scene), restart.clone()].concat();
    steps.extend(writer.steps(&sending(command, probe))?.0);
    let without = [vec![json!(["remove", writer.disk.inside(target)])], restart].concat();
    Ok(match slot.role {
        Argument::View if slot.is_exact && !slot.takes_directory => {
            json!({"expect": [{"reply": steps.len() - 1, "shows": [token]}], "steps": steps})
        }
        role if slot.is_exact && role != Argument::View => json!({"steps": steps}),
        _ => json!({"steps": steps, "without": without}),
    })
}

/// An edit that two writers can both make, and the step that shows the file afterwards.
fn contested_edit(
    writer: &Writer<'_>,
    probe: &Probe,
) -> Result<[(&'static str, Value); 2], Obstacle> {
    let file = probe.scene.last().ok_or(NEEDS_HARNESS)?.path();
    let path = memory_path(file);
    let edit = match probe.argument.role {
        Argument::Insert => writer.site.fit(Command::insert(&path, 0, "{word}")),
        _ => Command::replace(&path, ANCHOR, &format!("{ANCHOR} {{word}}")),
    };
    let inspect = match writer.site.backend {
        Backend::Files => json!(["read", writer.disk.inside(file)]),
        _ => json!(["send", Command::view(&path)]),
    };
    Ok([("steps", writer.steps(&sending(edit, probe))?.0.into()), ("inspect", inspect)])
}
