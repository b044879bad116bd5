//! SHA-256, written as `sha256sum` writes it.

use sha2::{Digest, Sha256};

pub(super) fn sha256(bytes: &[u8]) -> String {
    finish(Sha256::new_with_prefix(bytes))
}

pub(super) fn finish(hasher: Sha256) -> String {
    hex::encode(hasher.finalize())
}
