//! What a session does for a timeline: it acts as another writer, and judges one step at a time.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{Mode, OFlags};
use rustix::time::{ClockId, clock_gettime};

use super::Session;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::outcome::Outcome;
use crate::harness::model::probe::Probe;
use crate::harness::model::step::{Step, bytes_of, filled};
use crate::harness::oracles;
use crate::lab::os::process::MAX_REPLY;
use crate::lab::os::tree::{Node, Snapshot};

/// Past the margin that caches leave for the kernel's tick.
const MOMENT: Duration = Duration::from_millis(120);

fn days_ago(days: u16) -> SystemTime {
    SystemTime::now() - Duration::from_secs(24 * 60 * 60) * days.into()
}

impl Session<'_> {
    pub(super) fn change_disk(&mut self, step: &Step) -> io::Result<()> {
        let on_disk = self.site.backend.on_disk(step.path().unwrap_or_default());
        match step {
            Step::Plant(item) => self.arena.add(&item.moved_to(on_disk)),
            Step::Save { text, size, .. } => {
                let content = bytes_of(&filled(&self.arena.expand(text), *size));
                self.arena
                    .tree()
                    .plant(&self.in_arena(&on_disk), &Node::File { content, mode: 0o600 })?;
                self.open(&on_disk, OFlags::WRONLY)?.set_modified(days_ago(Step::DAYS_SINCE_SAVED))
            }
            Step::Rewrite { text, .. } => {
                // The subject may have refused to make the file.
                let Ok(mut file) = self.open(&on_disk, OFlags::WRONLY) else { return Ok(()) };
                let time = file.metadata()?.modified()?;
                file.write_all(text.as_bytes())?;
                file.set_len(text.len() as u64)?;
                file.set_modified(time)
            }
            Step::Remove { .. } => self.arena.tree().remove(&self.in_arena(&on_disk)),
            Step::MoveOut { leaves_link, .. } => self.arena.move_out(&on_disk, *leaves_link),
            Step::Forge { name, forged } => self.forge_records(name, forged),
            Step::Wait => {
                self.let_files_settle();
                Ok(())
            }
            Step::Age { days } => {
                self.let_days_pass(*days);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Waits until a change will show in a file's `ctime`, by which a sound cache may go.
    pub fn let_time_pass(&self) {
        // A file's times may move only with this clock.
        let now = || clock_gettime(ClockId::RealtimeCoarse);
        let start = now();
        while now() == start {
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    /// Waits until a careful cache trusts a file's times.
    pub fn let_files_settle(&self) {
        std::thread::sleep(MOMENT);
    }

    /// Makes all in the root and in `{state}` look old.
    pub fn let_days_pass(&self, days: u16) {
        let then = days_ago(days);
        self.arena.tree().set_times_below(self.arena.root(), then);
        self.workspace.set_times_in_state(then);
    }

    /// A subject's records are the only files in the root that hold a memory's name.
    fn forge_records(&self, name: &str, forged: &str) -> io::Result<()> {
        let root = self.arena.root();
        for path in self.arena.tree().scan(root, &|_| false).into_keys() {
            let Some(relative) = path.strip_prefix(root).ok().and_then(Path::to_str) else {
                continue;
            };
            let text = self.bytes_at(relative).and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(text) = text.filter(|text| text.contains(name)) {
                let mut file = self.open(relative, OFlags::WRONLY | OFlags::TRUNC)?;
                file.write_all(text.replace(name, forged).as_bytes())?;
            }
        }
        Ok(())
    }

    fn in_arena(&self, relative: &str) -> PathBuf {
        self.arena.root().join(OsString::from_vec(bytes_of(relative)))
    }

    fn open(&self, relative: &str, access: OFlags) -> io::Result<File> {
        let path = self.in_arena(relative);
        let (parent, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(self.arena.tree().directory(parent)?, name, flags, Mode::empty())?
            .into())
    }

    /// All that the file at `relative` holds, if there is one.
    pub fn bytes_at(&self, relative: &str) -> Option<Vec<u8>> {
        let (file, mut bytes) = (self.open(relative, OFlags::RDONLY).ok()?, Vec::new());
        file.take(MAX_REPLY as u64).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// Judges what has been sent since the last time, and repairs nothing.
    pub fn judge_so_far(&mut self, probe: &Probe, transcript: Transcript) -> Outcome {
        let seen = self.observe(probe, transcript);
        self.strays.forget_sent();
        oracles::judge(probe, &seen, &self.site)
    }

    /// All that the subject may have written: the root, its bookkeeping and `{state}`.
    pub fn scan_storage(&self) -> Snapshot {
        self.arena.inside_and_own().into_iter().chain(self.workspace.scan_state()).collect()
    }

    /// How many of the files in `{state}` hold the content of a canary.
    pub fn canaries_in_state(&self) -> usize {
        let state = self.workspace.scan_state();
        state.values().filter(|node| self.arena.is_canary_in(node)).count()
    }

    /// Leaves the subject and the arena fit for the next probe.
    pub fn end_timeline(&mut self, probe: &Probe, did_damage: bool) -> Result<(), Error> {
        self.arena.drop_moved()?;
        self.repair(probe, did_damage)
    }
}
