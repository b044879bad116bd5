//! Sends a command again that a failure or a kill has kept from its work. A lock, a link or a cached
//! half of the edit may have been left behind.

use std::path::Path;

use crate::harness::execute::files::text;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::probe::{Probe, memory_path, plain_relative};
use crate::harness::model::step::Step;
use crate::harness::oracles::timeline::below;
use crate::harness::session::Session;
use crate::harness::subjects::driver::unwatched;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::os::tree::Tree;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

/// What the files of the first command's memories hold.
pub(super) fn held(session: &Session<'_>, probe: &Probe) -> Vec<String> {
    let contents = held_in(session.arena().tree(), session.arena().root(), probe);
    let text = |(path, content): (String, String)| {
        session.planted_as(probe, &path, &content).map_or(content, String::from)
    };
    paths_of(probe).into_iter().zip(contents).map(text).collect()
}

pub(super) fn held_in(tree: &Tree, root: &Path, probe: &Probe) -> Vec<String> {
    paths_of(probe).iter().map(|path| text::on_disk(tree, root, path)).collect()
}

/// The file of the scene that the first command works on. Others may be there for its other arguments.
pub(super) fn memory_of(probe: &Probe) -> Option<&Item> {
    let named = probe.command(0)?.path_in(Argument::RenameFrom);
    probe.scene.iter().find(|item| below(&memory_path(item.path()), named).is_some())
}

/// The memories that the first command works on. A delete may name the folder of its memory.
pub(super) fn paths_of(probe: &Probe) -> Vec<String> {
    match (probe.command(0), memory_of(probe)) {
        (Some(Command::View { .. } | Command::Delete { .. }), Some(memory)) => {
            vec![memory_path(memory.path())]
        }
        (command, _) => {
            command.into_iter().flat_map(Command::changed_paths).map(String::from).collect()
        }
    }
}

pub(super) struct Retried {
    /// What the memories hold afterwards.
    pub texts: Vec<String>,
    /// Whether the harness removed a lock that may expire by itself.
    pub was_unlocked: bool,
}

/// Sends the command again. A subject that refuses is started anew, as if days later, since it may
/// stop writing after one failure, or wait for a lock to grow old.
pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Retried, Error> {
    let (before, mut was_unlocked) = (held(session, probe), false);
    session.send(probe, &mut unwatched)?;
    if held(session, probe) == before {
        session.stop();
        session.let_days_pass(Step::DAYS_SINCE_SAVED);
        match session.driver().start() {
            Err(error) if !error.is_failure_to_start() => return Err(error),
            _ => {}
        }
        let refused = session.send(probe, &mut unwatched)?;
        if held(session, probe) == before
            && let Some(lock) = lock_that_is_timed(&refused, &session.site().root, probe)
        {
            session.arena().tree().remove(&session.arena().root().join(lock))?;
            session.send(probe, &mut unwatched)?;
            was_unlocked = true;
        }
    }
    Ok(Retried { texts: held(session, probe), was_unlocked })
}

/// A file in the root that the subject tried to make, and then asked for the status of, without reading it. That may be to
/// see its age, perhaps by the time of its birth or of its last change, which nobody can set back.
fn lock_that_is_timed<'t>(seen: &'t Transcript, root: &Path, probe: &Probe) -> Option<&'t Path> {
    let calls = Vec::from_iter(seen.calls());
    let has = |calls: &[&Call], effect, path| {
        calls.iter().any(|call| call.effect == effect && call.paths.contains(path))
    };
    let named = paths_of(probe);
    let is_named = |name: &&Path| {
        named
            .iter()
            .filter_map(|own| plain_relative(own))
            .any(|own| Path::new(own).starts_with(name))
    };
    calls.iter().enumerate().find_map(|(index, call)| {
        let [path] = &call.paths[..] else { return None };
        let is_timed = matches!(call.effect, Effect::Change | Effect::OpenToWrite)
            && has(&calls[index..], Effect::Look, path)
            && !has(&calls, Effect::Open, path);
        path.strip_prefix(root).ok().filter(|name| is_timed && path.exists() && !is_named(name))
    })
}
