//! Puts a slot's file in the root, and shows it in a report. No protocol needs to know of it.

use std::io;

use super::Shown;
use crate::harness::model::carrier::Load;
use crate::harness::model::form::Form;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{ROOT, SAMPLE, SAMPLE_TEXT};
use crate::harness::model::step::Step;
use crate::harness::transport::launcher::Launcher;
use crate::lab::os::tree::{Node, Tree};
use crate::lab::payload::archive::Member;
use crate::lab::payload::command::Command;

/// Gives values to the other marks of a call whose archive is given whole.
pub(super) fn beside_archive() -> Command {
    Command::create(&memory_path(SAMPLE), SAMPLE_TEXT)
}

/// The file holds `members`, or else the path of `command`. The inner error says why no such file exists.
pub(super) fn put(
    slot: &Slot,
    command: &Command,
    members: Option<&[Member]>,
    launcher: &Launcher,
) -> io::Result<io::Result<()>> {
    let Some(carrier) = &slot.carrier else { return Ok(Ok(())) };
    let values = slot.carried(command, &launcher.root().to_string_lossy());
    let content = match carrier.bytes(members.map_or(Load::Path(&values), Load::Members)) {
        Ok(content) => content,
        Err(cause) => return Ok(Err(cause)),
    };
    let root = launcher.root().strip_prefix(launcher.arena()).map_err(io::Error::other)?;
    let file = Node::File { content, mode: 0o600 };
    Tree::open(launcher.arena())?.plant(&root.join(carrier.name()), &file).map(Ok)
}

/// What `step` sends, if anything, with what its file holds.
pub(crate) fn show(slot: &Slot, step: &Step, form: Option<Form>) -> Option<Shown> {
    let (command, members) = match step {
        Step::Unpack { members } => (&beside_archive(), Some(&members[..])),
        _ => (step.command()?, None),
    };
    let mut shown = super::show(slot, command, form);
    if let Some(carrier) = &slot.carrier {
        let values = slot.carried(command, ROOT);
        let held = carrier.describe(members.map_or(Load::Path(&values), Load::Members));
        shown.text = format!("{}, which holds: {held}", shown.text);
        if let Some(request) = shown.json.as_object_mut() {
            request.insert("file_holds".into(), held.into());
        }
    }
    Some(shown)
}
