//! Waits for the disk.

use std::fs::File;
use std::io;

/// Flushes `file` as far as its file system can.
///
/// On macOS `sync_all` asks for `F_FULLFSYNC`, which network mounts refuse though they honour a
/// plain `fsync`. Only a refusal leads to that second call: after a real failure the kernel may
/// have dropped the data, and a second call would report success.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(unix)]
    {
        use rustix::io::{Errno, retry_on_intr};

        const REFUSALS: [Errno; 4] = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
        let errno = synced.as_ref().err().and_then(Errno::from_io_error);
        if errno.is_some_and(|errno| REFUSALS.contains(&errno)) {
            return Ok(retry_on_intr(|| rustix::fs::fsync(file))?);
        }
    }
    synced
}
