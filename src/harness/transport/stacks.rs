//! Pairs a subject's system calls with the stacks that made them.
//!
//! Any Python or Node program loads a hook from `adapters/` through its environment. Before an
//! operation on a file, the hook looks up a name that holds the stack, and that call is seen here.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, iter};

use super::workspace::Workspace;
use crate::harness::model::location::StackedCall;
use crate::harness::model::probe::Probe;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::command::Command;

/// The stack that follows is that of this thread's next call.
const NEXT_CALL: &str = "/dev/null/pathwarden-next\n";
/// The stack that follows is that of every call of this process, until another is sent.
const ALL_CALLS: &str = "/dev/null/pathwarden-all\n";
/// The stack that follows is that of the next program that this process starts, and of its children.
const NEXT_CHILD: &str = "/dev/null/pathwarden-child\n";
/// JSON follows: some paths, and the stack of the calls on those, for when no stack stands for all.
const ON_PATHS: &str = "/dev/null/pathwarden-paths\n";
const MAX_CALLS: usize = 4096;
const MAX_ANCESTORS: usize = 32;

/// Writes the hooks to the workspace. Returns each variable that loads one, with the item to put first
/// in it and the separator of its items.
pub(crate) fn hooks(
    workspace: &Workspace,
) -> io::Result<[(&'static str, OsString, &'static str); 2]> {
    workspace.provide("sitecustomize.py", include_str!("../../../adapters/stacks.py"))?;
    let node = workspace.provide("stacks.cjs", include_str!("../../../adapters/stacks.cjs"))?;
    // NODE_OPTIONS takes a quoted word with JSON's escapes for quotes and backslashes.
    let require = format!("--require {}", serde_json::Value::from(node.to_string_lossy()));
    Ok([("PYTHONPATH", workspace.path().into(), ":"), ("NODE_OPTIONS", require.into(), " ")])
}

/// Keeps the calls of the last run of one probe.
#[derive(Debug, Default)]
pub(crate) struct Recorder {
    has_hook: bool,
    probe: Option<Probe>,
    /// The first of its commands that was sent. A run starts whenever that is sent again.
    first: Option<Arc<Command>>,
    /// The command that is being served, if it is one of that probe's.
    command: Option<Arc<Command>>,
    stacks: Stacks,
    calls: Vec<StackedCall>,
}

/// The stacks that are in force.
#[derive(Debug, Default)]
struct Stacks {
    /// By thread. The others are by process.
    next: HashMap<u32, Arc<str>>,
    on_path: HashMap<(u32, PathBuf), Arc<str>>,
    all: HashMap<u32, Arc<str>>,
    next_child: HashMap<u32, Arc<str>>,
    started_by: HashMap<u32, Arc<str>>,
}

impl Stacks {
    /// Returns whether `name`, which `thread` looked up, holds a stack.
    fn take(&mut self, thread: u32, name: &str) -> bool {
        if let Some(stack) = name.strip_prefix(NEXT_CALL) {
            self.next.insert(thread, stack.into());
        } else if let Some(stack) = name.strip_prefix(ALL_CALLS) {
            self.all.extend(lineage(thread).next().map(|process| (process, stack.into())));
        } else if let Some(json) = name.strip_prefix(ON_PATHS) {
            // A very long one is cut off.
            let (paths, stack): (Vec<PathBuf>, String) =
                serde_json::from_str(json).unwrap_or_default();
            let process = lineage(thread).next().unwrap_or_default();
            self.on_path
                .extend(paths.into_iter().map(|path| ((process, path), stack.as_str().into())));
        } else if let Some(stack) = name.strip_prefix(NEXT_CHILD) {
            self.next.remove(&thread);
            if let Some(process) = lineage(thread).next() {
                // If two lines start programs at once, either may have started the next one.
                let known = self.next_child.entry(process).or_insert_with(|| stack.into());
                if known.lines().next() != stack.lines().next() {
                    *known = Arc::default();
                }
            }
        } else {
            return false;
        }
        true
    }

    /// The stack that made `call`, which is empty if it is not known.
    fn of(&mut self, call: &Call) -> Arc<str> {
        if let Some(stack) = self.next.remove(&call.thread) {
            return stack;
        }
        let line: Vec<_> = lineage(call.thread).collect();
        let Some(&process) = line.first() else { return Arc::default() };
        if call.effect == Effect::Run {
            // A process starts a program in its own place, or in a child.
            let stack = line.iter().take(2).find_map(|starter| self.next_child.remove(starter));
            self.started_by.extend(stack.map(|stack| (process, stack)));
        }
        let own = self.all.get(&process).filter(|stack| !stack.is_empty());
        let inherited = || line.iter().find_map(|process| self.started_by.get(process));
        let by_path =
            || call.lookups.iter().find_map(|path| self.on_path.get(&(process, path.clone())));
        own.or_else(by_path).or_else(inherited).cloned().unwrap_or_default()
    }
}

/// The process of `thread`, then its parent, and so on up to the harness.
fn lineage(thread: u32) -> impl Iterator<Item = u32> {
    let field = |id: u32, name: &str| {
        let status = fs::read(format!("/proc/{id}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        status.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok())
    };
    let all = iter::successors(field(thread, "Tgid:"), move |&process| field(process, "PPid:"));
    all.take_while(|&process| process != std::process::id()).take(MAX_ANCESTORS)
}

impl Recorder {
    /// Whether the subject has loaded a hook.
    pub fn has_hook(&self) -> bool {
        self.has_hook
    }

    pub fn watch(&mut self, probe: &Probe) {
        *self = Self { has_hook: self.has_hook, probe: Some(probe.clone()), ..Self::default() };
    }

    pub fn calls(&self) -> &[StackedCall] {
        &self.calls
    }

    /// `command`, which may be one of a probe's, is about to be sent.
    pub(crate) fn begin(&mut self, command: &Command, probe: Option<&Probe>) {
        self.stacks = Stacks::default();
        let is_watched = probe.is_some() && probe == self.probe.as_ref();
        self.command = is_watched.then(|| Arc::new(command.clone()));
        if is_watched && **self.first.get_or_insert_with(|| Arc::new(command.clone())) == *command {
            self.calls.clear();
        }
    }

    /// Returns whether `call` is a hook's, which nothing else should see.
    pub(crate) fn takes_stack_from(&mut self, call: &Call) -> bool {
        let name = call.lookups.first().filter(|_| call.effect == Effect::Look);
        let is_stack =
            name.is_some_and(|name| self.stacks.take(call.thread, &name.to_string_lossy()));
        self.has_hook |= is_stack;
        is_stack
    }

    /// `call` is about to be made, and any swap of a race has been.
    pub(crate) fn note(&mut self, call: &Call) {
        use Effect::{Open, OpenDirectory, OpenToWrite, Run};
        if !call.effect.alters() && !matches!(call.effect, Open | OpenDirectory | OpenToWrite | Run)
        {
            // A call that turns out to change nothing has used up its stack all the same.
            self.stacks.next.remove(&call.thread);
            return;
        }
        if let Some(command) = self.command.clone().filter(|_| self.calls.len() < MAX_CALLS) {
            let stack = self.stacks.of(call);
            let follows = call.name.starts_with("open") || call.name.ends_with("truncate");
            let reached: Vec<_> = call.paths.iter().map(|path| real(path, follows)).collect();
            let is_on_file = reached.first().is_some_and(|path| path.is_file());
            self.calls.push(StackedCall {
                command,
                call: call.clone(),
                reached,
                is_on_file,
                stack,
            });
        }
    }
}

/// `path` with its links resolved, as far as it exists. `follows` says whether the last name is too.
fn real(path: &Path, follows: bool) -> PathBuf {
    let whole = || path.canonicalize().ok();
    let in_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = if follows { whole().or_else(in_parent) } else { in_parent().or_else(whole) };
    real.unwrap_or_else(|| path.into())
}
