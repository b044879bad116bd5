//! What the log says of content.

use std::io::{BufRead, BufReader};

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::path::MemoryPath;
use crate::policy::digest::{finish, sha256};
use crate::policy::walk::{Item, walk};
use crate::store::{Kind, Transaction};

#[derive(Serialize)]
pub(in crate::policy) struct Fingerprint {
    size: u64,
    /// `None` for what cannot be read, which must not stop its deletion.
    sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<usize>,
}

impl Fingerprint {
    pub(super) fn of_content(content: &[u8]) -> Self {
        Self { size: content.len() as u64, sha256: Some(sha256(content)), files: None }
    }

    /// A directory's hash is that of a manifest, with a line `HASH  RELATIVE/PATH` for each file in
    /// the order of the paths' bytes.
    pub(in crate::policy) fn of_stored(
        tx: &mut dyn Transaction,
        path: MemoryPath<'_>,
    ) -> Option<Self> {
        let mut items = walk(tx, path).ok()?;
        let top = items.first()?;
        if top.metadata.kind() != Kind::Directory {
            return Some(Self {
                size: top.metadata.size(),
                sha256: hash_file(tx, top),
                files: None,
            });
        }
        items.retain(Item::is_file);
        items.sort_by(|a, b| a.text.cmp(&b.text));
        let manifest = items.iter().try_fold(Sha256::new(), |manifest, file| {
            let relative = &file.text[path.as_str().len() + 1..];
            Some(manifest.chain_update(format!("{}  {relative}\n", hash_file(tx, file)?)))
        });
        let size = items.iter().map(|file| file.metadata.size()).fold(0, u64::saturating_add);
        Some(Self { size, sha256: manifest.map(finish), files: Some(items.len()) })
    }
}

fn hash_file(tx: &mut dyn Transaction, file: &Item) -> Option<String> {
    let mut reader = BufReader::new(tx.open(file.path()?).ok()?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf().ok()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Some(finish(hasher))
}
