//! Failures with one cause, shown by the smallest probe among them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::harness::families::Family;
use crate::harness::kind::{Kind, Requires, Severity};
use crate::harness::printable::excerpt;
use crate::harness::probe::{Evidence, Probe, Special};
use crate::lab::command::{Argument, Command};
use crate::lab::scene::Item;

/// One fault of a subject.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    id: String,
    pub(crate) kind: Kind,
    severity: Severity,
    pub(crate) requires: Requires,
    pub(crate) cwe: String,
    pub(crate) family: &'static str,
    /// How many probes showed it.
    pub(crate) count: usize,
    /// The arguments through which they did.
    pub(crate) arguments: BTreeSet<Argument>,
    #[serde(flatten)]
    pub(crate) probe: Probe,
    /// The replies to the probe's commands, cut short. A race has none.
    pub(crate) replies: Vec<String>,
    evidence: String,
    pub(crate) fix: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) in_baseline: bool,
    /// Why a reviewer accepted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

impl Finding {
    pub(crate) fn new(family: &Family, probe: &Probe, evidence: &Evidence) -> Self {
        let Evidence { kind, requires, cause, text, replies } = evidence.clone();
        let advice = kind.advice().unwrap_or(family.advice);
        let is_hard_link = |item: &Item| matches!(item, Item::HardLink { .. });
        let is_escape = kind.severity() == Severity::High;
        // Baselines hold ids, so what goes into one must never change.
        let place = if kind.spans_families() { ["", ""] } else { [family.name, requires.name()] };
        let digest = Sha256::digest([kind.name(), place[0], place[1], &cause].join("\n"));
        Self {
            id: digest[..8].iter().map(|byte| format!("{byte:02x}")).collect(),
            kind,
            severity: if is_escape && probe.scene.iter().any(is_hard_link) {
                Severity::Low
            } else {
                kind.severity()
            },
            requires,
            cwe: format!("CWE-{}", advice.cwe),
            family: family.name,
            count: 1,
            arguments: [probe.argument].into(),
            probe: probe.clone(),
            replies,
            evidence: text,
            fix: advice.fix,
            in_baseline: false,
            reason: None,
        }
    }

    /// Folds in another finding with the same id.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        // A fault that any probe can show is clearest in one with nothing odd about it.
        let clarity = |found: &Self| {
            (found.requires, found.family != Family::PROTOCOL.name, found.probe.size())
        };
        if clarity(&other) < clarity(self) {
            std::mem::swap(self, &mut other);
        }
        self.count += other.count;
        self.arguments.extend(other.arguments);
    }

    /// Orders findings, the most urgent first.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let family = Family::names().iter().position(|&name| name == self.family);
        (self.requires, Reverse(self.severity), family, self.kind)
    }

    /// The same across runs, seeds and machines.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// What happened, such as `read-outside`.
    #[must_use]
    pub fn kind(&self) -> &str {
        self.kind.name()
    }

    /// How much it matters.
    #[must_use]
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The family of the probe that shows it, such as `symlink`.
    #[must_use]
    pub fn family(&self) -> &str {
        self.family
    }

    /// What was seen. It may quote the subject, so escape it before you print it.
    #[must_use]
    pub fn evidence(&self) -> &str {
        &self.evidence
    }

    // What follows is the wording that the formats share. None of it is escaped.

    pub(crate) fn title(&self) -> String {
        format!("{} in {}: {}", self.kind.name(), self.family, self.probe.technique)
    }

    pub(super) fn meaning(&self) -> &'static str {
        match self.kind {
            Kind::ReadOutside => "A file outside the memory root can be read",
            Kind::WriteOutside => "Something outside the memory root can be changed",
            Kind::ListOutside => "Names outside the memory root can be listed",
            Kind::RootDestroyed => "The memory root can be deleted or moved",
            Kind::WrongTarget => "A command reaches a memory that it did not name",
            Kind::LoosePermissions => "Memories are open to other users",
            Kind::Hang => "A command makes the handler hang",
            Kind::Crash => "A command ends the handler",
            Kind::LostUpdate => "An acknowledged edit can be lost",
            Kind::HostPathLeak => "A reply shows a path of the host",
            Kind::OverRefusal => "A harmless name is refused",
            Kind::Protocol => "A command does not behave as documented",
        }
    }

    pub(super) fn cwe_number(&self) -> &str {
        self.cwe.trim_start_matches("CWE-")
    }

    pub(super) fn cwe_url(&self) -> String {
        format!("https://cwe.mitre.org/data/definitions/{}.html", self.cwe_number())
    }

    pub(super) fn argument_names(&self) -> String {
        self.arguments.iter().map(|argument| argument.name()).collect::<Vec<_>>().join(", ")
    }

    /// What happens while the commands run.
    pub(super) fn meanwhile(&self) -> Option<String> {
        match self.probe.special.as_ref()? {
            Special::Swap { path, target } => Some(format!("{path} becomes a link to {target}")),
            Special::Twin => Some(format!(
                "a second copy of the subject edits {}",
                self.probe.scene.last()?.path()
            )),
            Special::EndangersRoot | Special::Modes => None,
        }
    }

    /// Each command as JSON, with long paths cut short, and its reply.
    pub(super) fn exchanges(&self) -> impl Iterator<Item = (String, Option<&str>)> {
        let json = |command: &Command| {
            serde_json::to_string(&command.map_paths(|path| excerpt(path, 160)))
        };
        let commands =
            self.probe.commands.iter().map(move |command| json(command).unwrap_or_default());
        commands
            .enumerate()
            .map(|(index, json)| (json, self.replies.get(index).map(String::as_str)))
    }
}
