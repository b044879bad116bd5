//! A probe's scene and steps, as a script takes them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::disk::{Disk, as_content};
use crate::harness::model::backend::Backend;
use crate::harness::model::carrier::Load;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::probe::{Expectation, Probe, memory_path, plain_relative};
use crate::harness::model::recipe::{NEEDS_HARNESS, Obstacle};
use crate::harness::model::site::Site;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::model::slot::spelling::Encoding;
use crate::harness::model::step::{STRAY_BYTE, Step, bytes_of, filled};
use crate::harness::session::Session;
use crate::harness::subjects::carried;
use crate::lab::payload::archive::Format;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::scene::Item;

pub(super) struct Writer<'s> {
    pub disk: Disk<'s>,
    pub site: &'s Site,
}

impl<'s> Writer<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        Self { disk: Disk::new(session), site: session.site() }
    }

    /// A subject that keeps no plain files is asked to make its own.
    pub fn scene(&self, items: &[Item]) -> Vec<Value> {
        let create = |path: &str, text: &str| {
            vec![json!(["send", Command::create(&memory_path(path), text)])]
        };
        let step = |item: &Item| match item {
            _ if self.site.backend == Backend::Files => self.disk.plant(item),
            Item::File { path, text } => create(path, text),
            Item::Directory { path } => create(&format!("{path}/kept.md"), &memory_text("kept")),
            _ => self.disk.plant(item),
        };
        items.iter().flat_map(step).collect()
    }

    /// The steps, and what their replies must show.
    pub fn steps(&self, probe: &Probe) -> Result<(Vec<Value>, Value), Obstacle> {
        let (mut steps, mut places) = (Vec::new(), Vec::new());
        let slot = probe.binding.as_ref().map(|binding| &binding.slot);
        for (index, step) in probe.steps.iter().enumerate() {
            match step {
                Step::Call(command) if probe.sends(index) => {
                    let put =
                        |slot: &Slot| put_carrier(slot, Load::Path(&slot.carried(command, ROOT)));
                    steps.extend(slot.and_then(put));
                    steps.push(send(probe, step));
                }
                Step::Call(command) => steps.push(self.on_disk(command).ok_or(NEEDS_HARNESS)?),
                Step::Remove { path } => steps.push(json!(["remove", self.disk.stored(path)])),
                Step::Plant(item) => steps.extend(self.disk.plant(item)),
                Step::Restart { kill } => steps.push(json!([if *kill { "kill" } else { "stop" }])),
                Step::Save { path, text, size } if self.has_own_name(path) => {
                    let text = as_content(&bytes_of(&filled(text, *size)));
                    steps.push(json!(["save", self.disk.stored(path), text]));
                }
                Step::Rewrite { path, text } => {
                    steps.push(json!(["rewrite", self.disk.stored(path), text]))
                }
                Step::Wait => steps.push(json!(["wait", ROOT])),
                Step::Unpack { members } => {
                    steps.extend(slot.and_then(|slot| put_carrier(slot, Load::Members(members))));
                    steps.push(send(probe, step));
                }
                Step::Save { .. }
                | Step::MoveOut { .. }
                | Step::TakeName
                | Step::Forge { .. }
                | Step::Age { .. } => {
                    return Err(NEEDS_HARNESS);
                }
            }
            places.push(steps.len() - 1);
        }
        let moved = |one: &Expectation| {
            let mut fields = json!(Expectation { reply: places[one.reply], ..one.clone() });
            fields.as_object_mut().map(|fields| fields.remove("otherwise"));
            fields
        };
        Ok((steps, probe.expect.iter().map(moved).collect()))
    }

    /// Whether a file that is saved at `path` is a memory, and a script can spell its name.
    fn has_own_name(&self, path: &str) -> bool {
        self.site.backend == Backend::Files && !path.contains(STRAY_BYTE)
    }

    /// For each memory that a timeline names, its place on disk and the step that shows it.
    pub fn memories(&self, probe: &Probe) -> Vec<Value> {
        let sent = probe.commands().flat_map(Command::changed_paths).filter_map(plain_relative);
        let paths: BTreeSet<_> = sent.chain(probe.steps.iter().filter_map(Step::path)).collect();
        let view = |path: &str| {
            let view = Step::Call(Command::view(&memory_path(path)));
            let is_reader = probe.binding.is_none() || probe.argument.role == Argument::View;
            is_reader.then(|| json!([self.disk.stored(path), send(probe, &view)]))
        };
        paths.into_iter().filter(|path| path.contains('.')).filter_map(view).collect()
    }

    fn on_disk(&self, command: &Command) -> Option<Value> {
        let place = |path: &str| plain_relative(path).map(|path| self.disk.inside(path));
        Some(match command {
            Command::View { path, .. } => json!(["read", place(path)?]),
            Command::Create { path, file_text } => json!(["write", place(path)?, file_text]),
            Command::Delete { path } => json!(["remove", place(path)?]),
            Command::Rename { old_path, new_path } => {
                json!(["move", place(old_path)?, place(new_path)?])
            }
            Command::StrReplace { .. } | Command::Insert { .. } => return None,
        })
    }
}

fn send(probe: &Probe, step: &Step) -> Value {
    [vec!["send".into()], requests(Some(probe), step)].concat().into()
}

/// The step that makes the file which carries `load`, if the slot has one.
fn put_carrier(slot: &Slot, load: Load<'_>) -> Option<Value> {
    let carrier = slot.carrier.as_ref()?;
    let place = format!("{ROOT}/{}", carrier.name());
    Some(match carrier.format() {
        Some(Format::Zip) => json!(["zip", place, carrier.members(load)]),
        Some(_) => json!(["tar", place, carrier.members(load)]),
        None => json!(["write", place, String::from_utf8_lossy(&carrier.bytes(load).ok()?)]),
    })
}

/// What is sent for `step`, which is one of `probe`'s. A slot may take several requests.
pub(super) fn requests(probe: Option<&Probe>, step: &Step) -> Vec<Value> {
    let form = probe.and_then(|probe| probe.form);
    let Some(binding) = probe.and_then(|probe| probe.binding.as_ref()) else {
        // Some forms are JSON that no parser would give back as it is.
        let fields = |command| match probe.zip(form) {
            Some((probe, _)) => probe.input(command).into(),
            None => json!(command),
        };
        return step.command().map(fields).into_iter().collect();
    };
    let request = |call: &Slot| {
        let mut request = carried::show(call, step, form)?.json;
        // These are for a reader of the report.
        request.as_object_mut()?.retain(|name, _| name != "curl" && name != "file_holds");
        if let (Some(carrier), Some(_)) = (&call.carrier, request.get("body")) {
            request["file"] = carrier.path(ROOT).into();
        }
        if let Endpoint::Call(index) = call.endpoint {
            request["code"] = index.into();
        }
        encode_marks(&mut request, call.spelling.encoding);
        Some(request)
    };
    binding.slot.calls().iter().filter_map(request).collect()
}

/// A script fills in a mark that is percent-encoded with a path whose slashes are.
fn encode_marks(request: &mut Value, encoding: Encoding) {
    let (mut from, mut to) = (["%7Broot%7D", "%7Barena%7D"], ["{root}", "{arena}"]);
    if encoding == Encoding::All {
        std::mem::swap(&mut from, &mut to);
    }
    let text =
        from.iter().zip(to).fold(request.to_string(), |text, (from, to)| text.replace(from, to));
    *request = serde_json::from_str(&text).unwrap_or_default();
}
