//! How long anything waits for a lock. Its holder may be stopped, so no wait is without a limit.

use std::time::{Duration, Instant};

use super::Access;

/// For a change to get the store's lock.
pub(super) const TO_CHANGE: Duration = Duration::from_secs(20);
/// For a reader to get in, on a store where it can be kept out.
pub(super) const TO_READ: Duration = Duration::from_secs(5);
/// For bookkeeping that a view can do without.
#[cfg(any(feature = "policy", feature = "postgres", feature = "sqlite"))]
pub(crate) const TO_JOT: Duration = Duration::from_secs(1);

/// Any longer, and writers that follow each other closely could starve one that waits.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_millis(1);

pub(super) const fn limit(access: Access) -> Duration {
    match access {
        Access::Read => TO_READ,
        Access::Write => TO_CHANGE,
    }
}

/// Calls `attempt` until it gives something, or `limit` has passed. Neither `flock` nor a mutex
/// takes a time limit.
pub(crate) fn retry<T>(limit: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let (mut start, mut pause) = (None, LONGEST_PAUSE / 64);
    loop {
        let outcome = attempt();
        if outcome.is_some() || start.get_or_insert_with(Instant::now).elapsed() >= limit {
            return outcome;
        }
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Takes the exclusive lock on `file`. `false` means that someone else kept it for all of `limit`.
#[cfg(any(unix, feature = "policy"))]
pub(crate) fn lock(file: &std::fs::File, limit: Duration) -> std::io::Result<bool> {
    use std::fs::TryLockError;

    let locked = retry(limit, || match file.try_lock() {
        Ok(()) => Some(Ok(true)),
        Err(TryLockError::WouldBlock) => None,
        Err(TryLockError::Error(error)) => Some(Err(error)),
    });
    locked.unwrap_or(Ok(false))
}
