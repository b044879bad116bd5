//! One page that needs nothing else. Its markup and style are in `templates/`.

use std::fmt;

use askama::Template;
use askama::filters::{Escaper, Html};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::{Cell, Finding, Report, text};
use crate::harness::families::Family;
use crate::harness::printable::{excerpt, printable};
use crate::harness::probe::Special;
use crate::lab::command::Argument;

const STYLE: &str = include_str!("../../../templates/report.css");
/// How many names of a scene are drawn. This also bounds the depth of the tree.
const MAX_NAMES: usize = 24;

pub(super) fn page(report: &Report) -> String {
    Page { report }.render().expect("a string takes any text")
}

/// The templates' escaper, named in `askama.toml`. HTML's own escapes would leave the marks that
/// hide text or turn it round.
#[derive(Clone, Copy)]
struct AsText;

impl Escaper for AsText {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(out, &printable(text))
    }
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
}

impl Page<'_> {
    /// Lets the policy admit this style sheet and no other.
    fn style_hash(&self) -> String {
        STANDARD.encode(Sha256::digest(STYLE))
    }

    /// A class and a headline. Only a run with no finding and no skip looks clean.
    fn outcome(&self) -> (&'static str, &'static str) {
        let report = self.report;
        if report.fails() {
            ("fail", "Failed")
        } else if !report.is_clean() {
            ("skip", "Passed, with findings")
        } else if report.skipped() > 0 {
            ("skip", "Passed, with skipped probes")
        } else {
            ("ok", "Passed")
        }
    }

    fn families_not_run(&self) -> Vec<&'static str> {
        let has_no_row = |name: &&str| self.report.rows().all(|(family, _)| family != *name);
        Family::names().into_iter().filter(has_no_row).collect()
    }

    fn groups(&self) -> impl Iterator<Item = &[Finding]> {
        self.report.findings().chunk_by(|a, b| a.requires == b.requires)
    }

    fn class(cell: &Cell) -> &'static str {
        match (cell.failed, cell.skipped) {
            (0, 0) => "ok",
            (0, _) => "skip",
            (failed, _) if failed == cell.low => "low",
            _ => "fail",
        }
    }

    /// The most urgent finding that is known to come from `cell`.
    fn finding_in(&self, cell: &Cell) -> Option<&Finding> {
        self.report.findings().iter().find(|finding| {
            cell.failed > 0
                && (finding.family == cell.family || finding.kind.spans_families())
                && finding.arguments.contains(&cell.argument)
        })
    }
}

/// A name in a scene, and those below it.
#[derive(Default, Template)]
#[template(path = "tree.html", whitespace = "minimize")]
struct Tree {
    name: String,
    /// What it is, if it is no plain file or directory.
    label: String,
    is_directory: bool,
    is_swapped: bool,
    children: Vec<Tree>,
    /// How many of the scene's items are not drawn.
    left_out: usize,
}

impl Tree {
    fn of(finding: &Finding) -> Self {
        let mut root = Self { name: "/memories".into(), is_directory: true, ..Self::default() };
        let mut room = MAX_NAMES;
        if let Some(Special::Swap { path, .. }) = &finding.probe.special
            && let Some(node) = root.reach(path, &mut room)
        {
            node.is_swapped = true;
        }
        for item in &finding.probe.scene {
            match root.reach(item.path(), &mut room) {
                Some(node) if item.needs_local_write() => node.label = excerpt(&item.label(), 120),
                Some(node) => node.is_directory |= item.label() == "/",
                None => root.left_out += 1,
            }
        }
        root
    }

    /// The node at `path`, which is added with its parents while there is `room`.
    fn reach(&mut self, path: &str, room: &mut usize) -> Option<&mut Self> {
        path.split('/').try_fold(self, |parent, name| {
            parent.is_directory = true;
            let known = parent.children.iter().position(|child| child.name == name);
            if known.is_none() {
                *room = room.checked_sub(1)?;
                parent.children.push(Self { name: name.into(), ..Self::default() });
            }
            let index = known.unwrap_or(parent.children.len() - 1);
            parent.children.get_mut(index)
        })
    }
}
