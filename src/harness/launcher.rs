//! Starts the subject, confined.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use super::error::Error;
use super::process::Process;
use super::settings::Settings;
use super::trace::{self, Handover};
use super::workspace::Workspace;
use crate::lab::confine::Confinement;

const NO_LANDLOCK: &str = "--no-sandbox runs the subject unconfined, so that a broken one can \
                           change your files. Use it only in a container that you throw away.";

#[derive(Clone, Debug)]
pub(crate) struct Launcher {
    words: Vec<OsString>,
    root: PathBuf,
    state: PathBuf,
    confinement: Option<Confinement>,
    /// The version of Landlock that confines the subject.
    pub landlock: Option<u32>,
}

impl Launcher {
    pub fn new(settings: &Settings, workspace: &Workspace, root: &Path) -> Result<Self, Error> {
        for path in &settings.allow_write {
            let refuse = |error| Error::new(format!("--allow-write {}: {error}", path.display()));
            path.metadata().map_err(refuse)?;
        }
        let mut writable = vec![workspace.arena(), workspace.state()];
        writable.extend_from_slice(&settings.allow_write);
        let confinement =
            settings.sandbox.then_some(Confinement { writable, network: settings.allow_net });
        let landlock = on_own_thread(|| confinement.as_ref().map(Confinement::apply).transpose())
            .map_err(|error| {
            Error::new(format!("no sandbox: {error}")).or_hint(Some(NO_LANDLOCK))
        })?;
        let words = settings.subject.resolve(workspace, root)?;
        Ok(Self { words, root: root.into(), state: workspace.state(), confinement, landlock })
    }

    /// The root that the subject is given.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn launch(&self, traced: bool) -> Result<Process, Error> {
        let (program, arguments) =
            self.words.split_first().ok_or(Error::new("the subject's command is empty"))?;
        let mut command = Command::new(program);
        command.args(arguments).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("PATHWARDEN_ROOT", &self.root).env("PATHWARDEN_STATE", &self.state);
        command.env("TMPDIR", &self.state);
        trace::set_umask(&mut command, 0o022);
        let handover = traced.then(|| Handover::arrange(&mut command)).transpose()?;
        let spawn = || {
            self.confinement.as_ref().map(Confinement::apply).transpose()?;
            command.spawn()
        };
        let child = on_own_thread(spawn)
            .map_err(|error| Error::new(format!("cannot start {}: {error}", program.display())))?;
        Ok(Process::new(child, handover.and_then(Handover::listener))?)
    }
}

/// Landlock binds a thread and its children for good, so it gets a thread that ends at once.
fn on_own_thread<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
