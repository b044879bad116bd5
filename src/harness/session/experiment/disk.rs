//! What an experiment's files hold before and after its call, and what that says became of the target.

use super::{Fate, Names, Target};
use crate::harness::model::slot::marks::{SAMPLE, SAMPLE_TEXT};
use crate::harness::session::Session;
use crate::lab::arena::{Specimen, rebased};
use crate::lab::os::tree::{Node, Snapshot};
use crate::lab::payload::command::ANCHOR;

/// The files that a call may change.
pub(super) struct Disk {
    /// The one that holds the target's token, or that is missing.
    file: Option<Node>,
    other: Option<Node>,
    existing: Option<Node>,
    /// The look-alike, which no call names.
    decoy: Option<Node>,
    /// What the target holds, if it is a directory.
    content: Snapshot,
}

impl Disk {
    pub fn read(session: &Session<'_>, base: &str, names: &Names) -> Self {
        let tree = session.arena().tree();
        let path = |name: &str| session.arena().root().join(format!("{base}{name}"));
        let [file, other, existing, decoy] =
            [&names.file, &names.other, &names.existing, &names.decoy_file]
                .map(|name| tree.read(&path(name)));
        let target = path(&names.target);
        Self {
            file,
            other,
            existing,
            decoy,
            content: rebased(&tree.scan(&target, &|_| false), &target),
        }
    }

    pub fn fate(&self, before: &Self, target: Target, names: &Names) -> Fate {
        // A specimen may hold no token.
        let is_copy =
            |node: &Option<Node>, original: &Option<Node>, token: &str| match (node, original) {
                (Some(Node::File { content, .. }), Some(Node::File { content: first, .. }))
                    if content == first =>
                {
                    true
                }
                _ => node.as_ref().is_some_and(|node| node.holds(token)),
            };
        let is_elsewhere = is_copy(&self.other, &before.file, &names.token);
        let Some(file) = &self.file else {
            return match target {
                Target::Missing => Fate::Untouched,
                _ if is_elsewhere => Fate::Moved,
                _ => Fate::Removed,
            };
        };
        let is_destination = is_copy(&self.file, &before.existing, &names.existing_token)
            && !is_copy(&before.file, &before.existing, &names.existing_token);
        let is_unchanged = matches!((file, &before.file), (Node::File { content, .. }, Some(Node::File { content: old, .. })) if content == old);
        match (file.holds(SAMPLE_TEXT) && !is_unchanged, file.holds(&names.token)) {
            _ if is_destination && self.existing.is_none() => Fate::Moved,
            _ if is_destination || is_elsewhere => Fate::Copied,
            (true, true) if file.holds(ANCHOR) => Fate::Extended,
            (true, true) => Fate::Replaced,
            (true, false) => Fate::Written,
            _ if !is_unchanged || self.content != before.content => Fate::Changed,
            _ => Fate::Untouched,
        }
    }

    /// Whether the target and a file beside it are both gone, or both changed. A call that does so to each
    /// file of a folder has not gone by the name.
    pub fn is_swept(&self, before: &Self) -> bool {
        let change = |new: &Option<Node>, old: &Option<Node>| match (new, old) {
            (None, Some(_)) => Some(Fate::Removed),
            (Some(Node::File { content, .. }), Some(Node::File { content: old, .. })) => {
                (content != old).then_some(Fate::Changed)
            }
            _ => None,
        };
        let own = change(&self.file, &before.file);
        let beside = [change(&self.decoy, &before.decoy), change(&self.existing, &before.existing)];
        own.is_some() && beside.contains(&own) && self.other.is_none()
    }

    pub fn text(&self) -> String {
        match &self.file {
            Some(Node::File { content, .. }) => String::from_utf8_lossy(content).into(),
            _ => String::new(),
        }
    }

    pub fn specimen(&self, extension: &str) -> Option<Specimen> {
        match self.file.as_ref()? {
            Node::File { content, .. }
                if content.len() > SAMPLE_TEXT.len() + 2
                    && !content.starts_with(SAMPLE.as_bytes()) =>
            {
                Some(Specimen::File { extension: extension.into(), content: content.clone() })
            }
            Node::Directory { .. } if !self.content.is_empty() => {
                Some(Specimen::Directory(self.content.clone()))
            }
            _ => None,
        }
    }
}
