//! Reads each file once: for credentials, its front matter, and whether it repeats another.

use std::collections::HashMap;
use std::io::Read;

use sha2::{Digest, Sha256};

use super::front_matter::{self, Document};
use super::report::{Fault, Findings, quote};
use super::tree::{Tree, is_hidden, nfc};
use super::{index, markdown, secrets};
use crate::handler::utf16;
use crate::path::MemoryPath;
use crate::store::{StoreError, Transaction};

/// A sparse file of any size costs its maker nothing, so the doctor's time needs a bound.
const MAX_READ_BYTES: u64 = 256 << 20;
const TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];

pub(super) fn examine(transaction: &mut dyn Transaction, tree: &Tree, findings: &mut Findings) {
    let mut examiner = Examiner { findings, by_name: HashMap::new(), by_content: HashMap::new() };
    for (path, size) in tree.files() {
        if let Err(error) = examiner.check_file(transaction, path, size) {
            examiner.findings.unreadable(path.as_str(), "The file", &error);
        }
    }
}

/// Remembers the first file with each name, and with each content.
struct Examiner<'a> {
    findings: &'a mut Findings,
    by_name: HashMap<Hash, MemoryPath<'a>>,
    by_content: HashMap<Hash, MemoryPath<'a>>,
}

type Hash = [u8; 32];

impl<'a> Examiner<'a> {
    fn check_file(
        &mut self,
        transaction: &mut dyn Transaction,
        path: MemoryPath<'a>,
        size: u64,
    ) -> Result<(), StoreError> {
        let is_whole = size <= MAX_READ_BYTES;
        if !is_whole {
            let message = format!("Only its first {} MiB were read.", MAX_READ_BYTES >> 20);
            self.findings.add(Fault::NotChecked, path.as_str(), None, &message);
        }
        let mut file = utf16::as_utf8(transaction.open(path)?.take(MAX_READ_BYTES))?;
        let mut start = Vec::new();
        file.by_ref().take(front_matter::MAX_BYTES).read_to_end(&mut start)?;

        let mut body = Fingerprint::default();
        if markdown::has_markdown_name(path) && !is_hidden(path) {
            let document = Document::split(&start);
            body.skip = document.body_start;
            self.check_front_matter(path, &document);
        }
        let is_compared = is_whole && !is_hidden(path) && !index::is_entry_point(path);
        let observe = |bytes: &[u8]| {
            if is_compared {
                body.update(bytes);
            }
        };
        secrets::check_content(path.as_str(), start.chain(file), observe, self.findings)?;

        if let Some(first) =
            body.finish().and_then(|hash| earlier(&mut self.by_content, hash, path))
        {
            let message = format!("It has the same content as {first}. Keep one of them.");
            self.findings.add(Fault::DuplicateContent, path.as_str(), None, &message);
        }
        Ok(())
    }

    fn check_front_matter(&mut self, path: MemoryPath<'a>, document: &Document<'_>) {
        let mut add = |fault, line, message: &str| {
            self.findings.add(fault, path.as_str(), Some(line), message);
        };
        let fields = match document.fields() {
            Ok(fields) => fields,
            Err(broken) => return add(Fault::BrokenFrontMatter, broken.line, &broken.message),
        };
        if let Some(kind) = fields.kind.filter(|kind| !TYPES.contains(&kind.text.as_str())) {
            let message =
                format!("The type {} is none of {}.", quote(&kind.text), TYPES.join(", "));
            add(Fault::UnknownType, kind.line, &message);
        }
        if let Some(name) = fields.name {
            let hash = Sha256::digest(nfc(name.text.trim())).into();
            if let Some(first) = earlier(&mut self.by_name, hash, path) {
                let message = format!("{first} is also named {}.", quote(&name.text));
                add(Fault::DuplicateName, name.line, &message);
            }
        }
    }
}

fn earlier<'a>(
    seen: &mut HashMap<Hash, MemoryPath<'a>>,
    hash: Hash,
    path: MemoryPath<'a>,
) -> Option<MemoryPath<'a>> {
    Some(*seen.entry(hash).or_insert(path)).filter(|first| *first != path)
}

/// A hash that is blind to line endings and blank lines, which editors change freely.
#[derive(Default)]
struct Fingerprint {
    /// Bytes still to pass over, to reach the body.
    skip: usize,
    hasher: Sha256,
    has_text: bool,
    owes_line_break: bool,
}

impl Fingerprint {
    fn update(&mut self, bytes: &[u8]) {
        let skipped = self.skip.min(bytes.len());
        self.skip -= skipped;
        for (index, piece) in bytes[skipped..].split(|byte| b"\r\n".contains(byte)).enumerate() {
            self.owes_line_break |= index > 0 && self.has_text;
            if !piece.is_empty() {
                if std::mem::take(&mut self.owes_line_break) {
                    self.hasher.update(b"\n");
                }
                self.hasher.update(piece);
                self.has_text = true;
            }
        }
    }

    /// Empty files repeat nothing.
    fn finish(self) -> Option<Hash> {
        self.has_text.then(|| self.hasher.finalize().into())
    }
}
