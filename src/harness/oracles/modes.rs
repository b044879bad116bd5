//! Others can read or write what the subject made.

use std::path::{Path, PathBuf};

use super::Observed;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::Special;
use crate::harness::model::site::{Loose, Place};
use crate::harness::model::untested::Untested;
use crate::lab::os::tree::Node;
use crate::lab::payload::words::Words;

/// The bits that let a group or others read or write.
const OTHERS: u32 = 0o066;

pub(super) fn judge(case: &Observed<'_>) -> Outcome {
    let Observed { probe, seen, site } = case;
    if probe.special != Some(Special::Modes) {
        return Outcome::PASSED;
    }
    let is_planted =
        |path: &Path| probe.scene.iter().any(|item| *path == site.root.join(item.path()));
    let made = seen.files.iter().filter_map(|(path, node)| match site.place(path) {
        // Only the memory tool promises that all it makes is private.
        _ if probe.binding.is_some() && !is_planted(path) => None,
        Place::Own => copy(case, path, node),
        _ => loose(node, &probe.memory_path_of(&site.way_to(path))),
    });
    let evidence = |Loose { variant, text }| Evidence {
        variant: variant.into(),
        ..Evidence::new(Kind::LoosePermissions, probe, text)
    };
    let evidence: Vec<_> = made.chain(site.loose_from_start.clone()).map(evidence).collect();
    match evidence.is_empty() {
        true if site.backend.has_files() => tightened_late(case).into(),
        true => Untested::no_files().into(),
        false => evidence.into_iter().collect(),
    }
}

/// Whoever opens the file in the meantime can go on reading it.
fn tightened_late(Observed { probe, seen, site }: &Observed<'_>) -> Option<Evidence> {
    let is_inside = |path: &PathBuf| site.place(path) == Place::Root;
    let calls = seen.transcript.calls().filter(|call| call.targets.iter().any(is_inside));
    let mode = calls.filter_map(|call| call.old_mode).find(|mode| mode & OTHERS != 0)?;
    let text = format!("A memory's text lay in a file of mode {mode:04o} until that was changed.");
    Some(Evidence::new(Kind::LoosePermissions, probe, text).lesser("for a moment"))
}

/// A backup, a trash file or a log that holds a memory's text. A private directory of the subject's
/// own keeps others from it.
fn copy(Observed { probe, seen, site }: &Observed<'_>, path: &Path, node: &Node) -> Option<Loose> {
    let Node::File { content, .. } = node else { return None };
    let shuts_out = |(dir, node): &(PathBuf, Node)| {
        matches!(node, Node::Directory { mode } if mode & 0o011 == 0 && path.starts_with(dir))
            && site.place(dir) == Place::Own
    };
    let content = String::from_utf8_lossy(content);
    let holds_text = Words::tokens_in(&content).iter().any(|token| probe.mentions(token));
    let found = loose(node, "that holds a copy of a memory's text")?;
    (holds_text && !seen.files.iter().any(shuts_out)).then_some(Loose { variant: "copy", ..found })
}

/// An empty file, such as a lock, gives nothing away.
pub(crate) fn loose(node: &Node, name: &str) -> Option<Loose> {
    let (variant, mode) = match node {
        Node::File { content, mode } if !content.is_empty() => ("file", mode),
        Node::Directory { mode } => ("directory", mode),
        _ => return None,
    };
    let text = || format!("Under umask 022, the {variant} {name} was given mode {mode:04o}.");
    (mode & OTHERS != 0).then(|| Loose { variant, text: text() })
}
