//! Looks for credentials in a file of any size, one window at a time.

use std::io::{self, Read};

use super::report::{Fault, Findings};
use crate::policy::find_secrets;

const WINDOW_BYTES: usize = 1 << 20;
/// Longer than any credential, so each lies whole in some window.
const OVERLAP_BYTES: usize = 32 << 10;

pub(super) fn check_name(path: &str, name: &[u8], findings: &mut Findings) {
    for secret in find_secrets(name) {
        findings.add(Fault::Secret, path, None, &message("name", secret.kind));
    }
}

/// `observe` is given each byte of the file once, in order.
pub(super) fn check_content(
    path: &str,
    mut file: impl Read,
    mut observe: impl FnMut(&[u8], &mut Findings),
    findings: &mut Findings,
) -> io::Result<()> {
    let mut window = Vec::new();
    // The line at the start of the window, and how much of the window was already reported on.
    let (mut line, mut reported) = (1, 0);
    loop {
        let kept = window.len();
        file.by_ref().take((WINDOW_BYTES - kept) as u64).read_to_end(&mut window)?;
        observe(&window[kept..], findings);
        let is_last = window.len() < WINDOW_BYTES;
        let end = if is_last { window.len() } else { WINDOW_BYTES - OVERLAP_BYTES };
        let mut counted = 0;
        for secret in find_secrets(&window) {
            if (reported..end).contains(&secret.range.start) {
                line += line_feeds(&window[counted..secret.range.start]);
                (counted, reported) = (secret.range.start, secret.range.end);
                findings.add(Fault::Secret, path, Some(line), &message("file", secret.kind));
            }
        }
        if is_last {
            return Ok(());
        }
        // One byte more is kept, so that the middle of a word is not taken for its start.
        line += line_feeds(&window[counted..end - 1]);
        reported = reported.max(end) - (end - 1);
        window.drain(..end - 1);
    }
}

fn message(place: &str, kind: &str) -> String {
    format!("The {place} holds a credential ({kind}). Remove it and revoke it.")
}

pub(super) fn line_feeds(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}
