//! The format of bookkeeping: one JSON object with a `version`.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

pub(super) fn encode(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { version: VERSION, body })
        .expect("a note is a struct of numbers")
}

/// `None` if the note is damaged or of another version.
pub(super) fn decode<T: DeserializeOwned>(note: &[u8]) -> Option<T> {
    let note: Versioned<T> = serde_json::from_slice(note).ok()?;
    (note.version == VERSION).then_some(note.body)
}

/// Milliseconds since 1970, as notes keep time.
pub(super) fn millis(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_millis().try_into().unwrap_or(u64::MAX))
}
