//! The log's file.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::placement;
use crate::store::sync::sync;
use crate::store::wait;

/// How long a change waits for its turn. A turn lasts for one write, and no wait for the disk.
const LOCK_LIMIT: Duration = Duration::from_secs(5);

/// A file of JSON Lines that threads and processes can share.
///
/// It is opened afresh for each line, so it can be rotated by renaming it.
///
/// ```
/// use pathwarden::policy::{AuditLog, Policy};
/// use pathwarden::{handler::Handler, store::MemoryStore};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("audit.jsonl");
/// let policy = Policy::new().audit(AuditLog::open(&path, None)?);
/// let handler = Handler::new(MemoryStore::new()).with_policy(policy)?;
/// let _ = handler.handle(&serde_json::json!({"command": "view", "path": "/memories/../x"}));
/// assert!(std::fs::read_to_string(&path)?.contains(r#""code":"dot-name""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct AuditLog {
    path: PathBuf,
}

impl AuditLog {
    /// Opens the log at `path`, or makes it with mode 0600. `store` is the store's root directory
    /// or database file, and `None` only for a store that is on no disk. Open the store first.
    ///
    /// # Errors
    ///
    /// Fails if the log cannot be opened, is inside `store` or reached through it, or has a second
    /// hard link, which could be.
    pub fn open(path: impl AsRef<Path>, store: Option<&Path>) -> io::Result<Self> {
        let log = Self { path: std::path::absolute(path)? };
        if let Some(store) = store {
            placement::require_outside(&log.path, store)?;
        }
        log.open_file()?;
        Ok(log)
    }

    /// Logs a command that has ended. That cannot be refused any more, so if the lock is not to be
    /// had, the line is appended without it.
    pub(super) fn append(&self, line: &impl Serialize) -> io::Result<()> {
        let mut file = self.open_file()?;
        if !file.metadata()?.is_file() {
            return write_to_stream(&file, &encode(line)?, wait::TO_JOT);
        }
        if !wait::lock(&file, wait::TO_JOT)? {
            return file.write_all(&encode(line)?);
        }
        self.write_locked(&file, encode(line)?)
    }

    /// Logs a change that is about to be made. `on_written` hears when the line can be read, which
    /// is before the disk confirms it.
    pub(super) fn append_durably(
        &self,
        line: &impl Serialize,
        on_written: impl FnOnce(),
    ) -> io::Result<()> {
        let file = self.open_file()?;
        if !file.metadata()?.is_file() {
            return write_to_stream(&file, &encode(line)?, LOCK_LIMIT).map(|()| on_written());
        }
        if !wait::lock(&file, LOCK_LIMIT)? {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.write_locked(&file, encode(line)?)?;
        on_written();
        // No tenant should wait for the disk on behalf of another.
        file.unlock()?;
        sync(&file)
    }

    fn write_locked(&self, mut file: &File, mut bytes: Vec<u8>) -> io::Result<()> {
        let length = file.metadata()?.len();
        if length == 0 {
            self.sync_directory();
        } else if self.ends_in_torn_line() {
            bytes.insert(0, b'\n');
        }
        file.write_all(&bytes).inspect_err(|_| {
            // A full disk can take part of a line.
            let _ = file.set_len(length);
        })
    }

    /// A flushed line is no use if a power cut takes the new file's name. A directory that cannot
    /// be opened or flushed is no reason to refuse changes.
    fn sync_directory(&self) {
        if let Some(Ok(directory)) = self.path.parent().map(File::open) {
            let _ = sync(&directory);
        }
    }

    /// A power cut can leave one.
    fn ends_in_torn_line(&self) -> bool {
        let mut last = [b'\n'];
        if let Ok(mut file) = File::open(&self.path)
            && file.seek(SeekFrom::End(-1)).is_ok()
        {
            let _ = file.read_exact(&mut last);
        }
        last != [b'\n']
    }

    #[cfg(unix)]
    fn open_file(&self) -> io::Result<File> {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

        use rustix::fs::OFlags;

        // Without `O_NONBLOCK`, a FIFO that nobody reads would block for ever.
        let flags = OFlags::NONBLOCK | OFlags::NOCTTY;
        let mut options = OpenOptions::new();
        options.append(true).create(true).mode(0o600).custom_flags(flags.bits().cast_signed());
        let file = options.open(&self.path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.nlink() > 1 {
            let message = "it has another hard link, which may lie inside the store";
            return Err(io::Error::new(io::ErrorKind::TooManyLinks, message));
        }
        Ok(file)
    }

    #[cfg(not(unix))]
    fn open_file(&self) -> io::Result<File> {
        OpenOptions::new().read(true).append(true).create(true).open(&self.path)
    }
}

/// A pipe or a terminal whose reader has stopped takes nothing more.
fn write_to_stream(mut stream: &File, mut bytes: &[u8], limit: Duration) -> io::Result<()> {
    while !bytes.is_empty() {
        let written = wait::retry(limit, || match stream.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            Ok(0) => None,
            written => Some(written),
        });
        bytes = &bytes[written.ok_or(io::ErrorKind::TimedOut)??..];
    }
    Ok(())
}

fn encode(line: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(one_line(&serde_json::to_string(line)?).into_bytes())
}

/// JSON allows these characters raw, but they let a path split a line for some readers, drive a
/// terminal or reorder what it shows.
fn one_line(json: &str) -> String {
    let mut line = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match c {
            '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                line += &format!("\\u{:04x}", u32::from(c));
            }
            _ => line.push(c),
        }
    }
    line + "\n"
}
