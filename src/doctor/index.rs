//! Compares what `MEMORY.md` lists with what is there.
//!
//! An index may hand on to another. But a memory that mentions another does not list it: "this
//! replaces [the old rule](old.md)" is just how a stale rule stays on disk.

use std::collections::HashSet;
use std::io::Read;

use super::front_matter::Document;
use super::markdown::{self, Link, has_markdown_name};
use super::report::{Fault, Findings, quote};
use super::secrets::line_feeds;
use super::target::{Resolver, Target};
use super::tree::{Node, Tree, is_hidden, reachable};
use crate::handler::utf16;
use crate::path::MemoryPath;
use crate::store::{StoreError, Transaction};

const ENTRY_POINT: &str = "MEMORY.md";
/// What stands for a directory that an index links to.
const DIRECTORY_INDEXES: [&str; 4] = [ENTRY_POINT, "index.md", "INDEX.md", "README.md"];
/// How much of `MEMORY.md` Claude Code loads.
const MAX_LOADED_LINES: usize = 200;
const MAX_LOADED_BYTES: u64 = 25_000;
/// A Markdown parser takes many times its input in memory.
const MAX_PARSED_BYTES: usize = 1 << 20;

pub(super) fn is_entry_point(path: MemoryPath<'_>) -> bool {
    path.names().last() == Some(ENTRY_POINT) && !is_hidden(path)
}

pub(super) fn examine<'a>(
    transaction: &mut dyn Transaction,
    tree: &'a Tree,
    host_root: Option<&'a [String]>,
    findings: &mut Findings,
) {
    let files = || tree.files().map(|(path, _)| path);
    let pending: Vec<_> = files().filter(|path| is_entry_point(*path)).collect();
    let indexed: HashSet<_> = pending.iter().filter_map(|index| index.parent()).collect();
    let listed = pending.iter().copied().collect();
    let mut walk =
        Walk { tree, resolver: Resolver::new(tree, host_root), findings, pending, listed };
    while let Some(path) = walk.pending.pop() {
        if let Err(error) = walk.read(transaction, path) {
            walk.findings.unreadable(path.as_str(), "The file", &error);
            walk.spare_neighbours(path);
        }
    }
    for path in files().filter(|path| has_markdown_name(*path) && !is_hidden(*path)) {
        // The nearest index decides, or a nearer directory that was listed as a whole.
        let mut lineage = std::iter::successors(Some(path), |path| path.parent());
        let decider = lineage.find(|path| walk.listed.contains(path) || indexed.contains(path));
        if let Some(directory) = decider.filter(|path| !walk.listed.contains(path)) {
            let message = format!(
                "{directory}/{ENTRY_POINT} does not list it, but a model can still read it. \
                 List it or delete it."
            );
            walk.findings.add(Fault::Unlisted, path.as_str(), None, &message);
        }
    }
}

struct Walk<'a, 'f> {
    tree: &'a Tree,
    resolver: Resolver<'a>,
    findings: &'f mut Findings,
    pending: Vec<MemoryPath<'a>>,
    listed: HashSet<MemoryPath<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn read(
        &mut self,
        transaction: &mut dyn Transaction,
        path: MemoryPath<'a>,
    ) -> Result<(), StoreError> {
        let mut bytes = Vec::new();
        let file = utf16::as_utf8(transaction.open(path)?)?;
        file.take(MAX_PARSED_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if is_entry_point(path) {
            self.check_length(path, &bytes);
        }
        let name = path.names().last().unwrap_or_default().to_ascii_lowercase();
        let is_index = is_entry_point(path) || name == "index.md";
        if is_index && bytes.len() > MAX_PARSED_BYTES {
            let message = "Only the links in its first 1 MiB were checked.";
            self.findings.add(Fault::NotChecked, path.as_str(), None, message);
            self.spare_neighbours(path);
            bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(0));
        }
        let document = Document::split(&bytes);
        if !is_index && document.has_front_matter() && !name.contains("index") {
            return Ok(());
        }
        let (front, body) = bytes.split_at(document.body_start);
        let first_line = 1 + line_feeds(front);
        for link in markdown::links(&String::from_utf8_lossy(body)) {
            let (fault, message) = match self.resolve(path, &link) {
                Target::Found(target, node) if is_index || link.is_entry => {
                    self.list(target, node, path);
                    continue;
                }
                // Any other file may well point at the project around the folder.
                _ if !is_index => continue,
                Target::Outside => (Fault::IndexLinkOutside, "points outside the root"),
                Target::Missing if !link.is_wiki => (Fault::IndexLinkBroken, "points at nothing"),
                _ => continue,
            };
            let message = format!("The link to {} {message}.", quote(&link.destination));
            self.findings.add(fault, path.as_str(), Some(first_line + link.line), &message);
        }
        Ok(())
    }

    fn resolve(&self, from: MemoryPath<'_>, link: &Link) -> Target<'a> {
        match self.resolver.resolve(from, &link.destination) {
            Target::Missing if link.is_wiki => {
                let name = link.destination.split('#').next().unwrap_or_default();
                self.resolver.resolve(from, &format!("{name}.md"))
            }
            target => target,
        }
    }

    fn list(&mut self, target: &'a str, node: Node, from: MemoryPath<'_>) {
        let Some(path) = reachable(target) else { return };
        match node {
            Node::File { .. } if self.listed.insert(path) && has_markdown_name(path) => {
                self.pending.push(path);
            }
            // A link back up to its own directory lists nothing.
            Node::Directory if !from.starts_with(path) => {
                let find = |name| self.tree.find(&format!("{path}/{name}"));
                match DIRECTORY_INDEXES.into_iter().find_map(find) {
                    Some((index, node @ Node::File { .. })) => self.list(index, node, from),
                    _ => drop(self.listed.insert(path)),
                }
            }
            _ => {}
        }
    }

    /// Nothing can be called unlisted by an index that was not read to its end.
    fn spare_neighbours(&mut self, index: MemoryPath<'a>) {
        if is_entry_point(index) {
            self.listed.extend(index.parent());
        }
    }

    fn check_length(&mut self, path: MemoryPath<'_>, bytes: &[u8]) {
        // Blank lines at the end lose nothing by being left out.
        let text = bytes.trim_ascii_end();
        let limit = if line_feeds(text) >= MAX_LOADED_LINES {
            "200 lines"
        } else if text.len() as u64 > MAX_LOADED_BYTES || bytes.len() > MAX_PARSED_BYTES {
            "25 KB"
        } else {
            return;
        };
        let message = format!("It is over {limit}, and what follows is not loaded. Shorten it.");
        self.findings.add(Fault::IndexTooLong, path.as_str(), None, &message);
    }
}
