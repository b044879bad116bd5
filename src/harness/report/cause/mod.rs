//! Groups findings by what must be fixed.
//!
//! Each finding points to a mistake, and those that point to the same one form a group. A finding
//! then leaves its group for another that accounts for it, as a plain climb accounts for a disguised
//! one through the same arguments. The groups that are left are the causes.

mod advice;
mod mistake;

mod tricks;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub(super) use advice::Audience;
use mistake::Mistake;
use serde::Serialize;
use tricks::{Spelling, Tricks};

use super::Finding;
use crate::harness::model::kind::{Kind, Requires, Severity};
use crate::harness::model::location::Location;
use crate::harness::model::parameter::Parameter;

/// One thing to fix.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Cause {
    /// Backticks mark code, here and in the fix.
    pub title: String,
    pub severity: Severity,
    /// The least that a finding of that severity requires.
    pub requires: Requires,
    /// The same in words.
    #[serde(skip)]
    pub requirement: &'static str,
    /// Their ids. The first shows the cause best.
    pub findings: Vec<String>,
    pub fix: String,
    /// That of the first finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The file that `--repro` wrote for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repro: Option<String>,
}

/// A finding, and what it points to.
#[derive(Clone)]
struct Clue<'a> {
    finding: &'a Finding,
    tricks: Tricks,
    mistake: Mistake,
}

#[derive(Default)]
struct Group<'a> {
    /// Those that point to its mistake, the worst first.
    own: Vec<Clue<'a>>,
    /// Those that it accounts for.
    adopted: Vec<Clue<'a>>,
}

/// The causes, worst first. Each finding is in exactly one.
pub(super) fn group(findings: &[Finding], audience: Audience) -> Vec<Cause> {
    let mut clues: Vec<_> = findings.iter().map(Clue::new).collect();
    clues.sort_by_key(|clue| {
        (Reverse(clue.finding.severity()), clue.finding.location.is_none(), clue.finding.rank())
    });
    let mut groups: BTreeMap<_, Group<'_>> = BTreeMap::new();
    for clue in clues {
        groups.entry((clue.mistake, clue.variety())).or_default().own.push(clue);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for index in 0..groups.len() {
        hand_over(&mut groups, index);
    }
    groups.retain(|group| !group.own.is_empty());
    let mut causes: Vec<_> = groups.iter().map(|group| group.cause(audience)).collect();
    causes.sort_by_key(|cause| (Reverse(cause.severity), cause.requires));
    causes
}

/// Moves the findings of one group to the others that account for them.
fn hand_over(groups: &mut [Group<'_>], index: usize) {
    let Group { own, mut adopted } = std::mem::take(&mut groups[index]);
    // An absolute path is the simplest account of a probe that holds one.
    let host = |clue| {
        let able = (0..groups.len()).filter(|&other| groups[other].accounts_for(clue));
        able.min_by_key(|&other| groups[other].own[0].mistake != Mistake::Absolute)
    };
    let mut hosts: Vec<_> = own.iter().map(host).collect();
    if own[0].mistake.is_hole() && hosts.contains(&None) {
        hosts.fill(None);
    }
    let heir = if hosts.contains(&None) { None } else { hosts[0] };
    for (clue, host) in own.into_iter().zip(hosts) {
        match host {
            Some(host) => groups[host].adopted.push(clue),
            None => groups[index].own.push(clue),
        }
    }
    groups[heir.unwrap_or(index)].adopted.append(&mut adopted);
}

impl<'a> Clue<'a> {
    fn new(finding: &'a Finding) -> Self {
        let tricks = Tricks::of(&finding.probe);
        Self { finding, mistake: Mistake::of(finding, &tricks), tricks }
    }

    /// Tells apart mistakes of one sort that need a fix each.
    fn variety(&self) -> String {
        match self.mistake {
            Mistake::Rewriting => self.tricks.in_words(),
            Mistake::Promise => self.finding.probe.argument.role.command_name().into(),
            Mistake::Other => self.finding.family.into(),
            _ => String::new(),
        }
    }

    /// The arguments that it is sure to go through. Some probes of a request send the path through
    /// a second command first, and a sweep sends it through all.
    fn arguments(&self) -> BTreeSet<&Parameter> {
        match self.finding.probe.has_leads() {
            true => BTreeSet::new(),
            false if self.mistake == Mistake::Branch => [&self.finding.probe.argument].into(),
            false => self.finding.arguments.iter().collect(),
        }
    }
}

impl Group<'_> {
    /// Whether this group's mistake is enough to explain `clue`.
    fn accounts_for(&self, clue: &Clue<'_>) -> bool {
        use Mistake::*;
        let Some(lead) = self.own.first() else { return false };
        let open: BTreeSet<_> = self.own.iter().flat_map(|own| &own.finding.arguments).collect();
        let (arguments, tricks) = (clue.arguments(), &clue.tricks);
        let covers = arguments.is_subset(&open);
        let overlaps = arguments.is_empty() || !arguments.is_disjoint(&open);
        let only_describes =
            clue.finding.probe.binding.as_ref().is_some_and(|one| !one.slot.is_exact);
        let is_alike = lead.tricks.shares_spelling_with(tricks);
        let has_wildcard = |tricks: &Tricks| {
            use Spelling::{Mark, Percent};
            tricks.spellings.iter().any(|one| matches!(one, Percent | Mark('*' | '?' | '[')))
        };
        match (lead.mistake, clue.mistake) {
            // A disguised climb is no new cause where the plain one works.
            (Climb, Stripping | LongClimb | Variable | Rewriting | WindowsName) if covers => true,
            // A function that lets an absolute path reach only what a climb does has one bad check.
            (Climb, Absolute) if self.reaches_all_of(clue) => true,
            // A probe that holds a simpler trick that works is no new cause either.
            // Through a slot, one check of the path that the join gives stops both.
            (Climb, Absolute) if covers && clue.finding.probe.binding.is_some() => true,
            (Climb, Prefix | Branch | Probing)
                if tricks.is_absolute
                    && (covers || only_describes)
                    && self.admits_absolute_paths() =>
            {
                true
            }
            // A slot that only describes a file can show no more of a way out than that.
            (Climb, Probing) if only_describes && tricks.climbs => true,
            (Absolute, Probing) if only_describes && tricks.is_absolute => true,
            (Prefix, Probing) if only_describes && tricks.names_sibling => true,
            (Climb, Absolute | Link | Prefix | Branch | Root | Probing) => tricks.climbs && covers,
            (Absolute, Rewriting | WindowsName | Prefix | Branch | Probing) => {
                tricks.is_absolute && covers
            }
            (WrongPlace, Climb | Absolute | Prefix | Branch | Root | Link | Race) => covers,
            (Link, Branch | Root | Race) => tricks.has_link && covers,
            (Link | Race, Probing) => clue.finding.requires >= lead.finding.requires,
            (Link, LinkLoop | OldCheck) => true,
            (Case | Collision | KeyPrefix | Text, Cache | Bookkeeping)
                if clue.finding.family == "sequence" =>
            {
                true
            }
            (Prefix, Link) => tricks.links_to_sibling && covers,
            (Prefix, Stripping | Rewriting | WindowsName | Branch | Probing) => {
                tricks.names_sibling && covers
            }
            // A shell also expands a name, splits it, and takes its quotes away.
            (Shell, Dash | Sql | Variable | Home) => overlaps,
            (Shell, Rewriting | Wildcard | Collision | Refusal) => {
                overlaps && (tricks.has_mark() || tricks.spellings.contains(&Spelling::Backslash))
            }
            (Rewriting, Rewriting) => {
                is_alike && lead.tricks.spellings.len() <= tricks.spellings.len()
            }
            (Stripping | Variable, Rewriting) => is_alike && covers,
            (WindowsName, Rewriting) => is_alike && covers && tricks.has_mark(),
            (Rewriting | Stripping, WindowsName | Variable) => is_alike,
            (Wildcard, Collision) => has_wildcard(&lead.tricks) && is_alike,
            // Folding `-` into `_` looks like the wildcard `_`, and so on.
            (Collision, Wildcard) => !has_wildcard(tricks),
            (Collision, Case | KeyPrefix | Truncation | Bookkeeping) => true,
            (Collision | Wildcard, Prefix | Probing) => false,
            (host, Wildcard | Collision | Prefix | Root | Probing | Refusal | LineBreak)
                if host.changes_names() =>
            {
                is_alike
            }
            (Text, Promise) | (Promise, Bookkeeping) => overlaps,
            (Root | Tidying, Crash) => clue.finding.family == "root",
            (Crash, Size | LinkLoop | FileType) => clue.finding.kind == Kind::Crash,
            _ => false,
        }
    }

    /// Whether it accounts for an absolute path that needs no climb.
    fn admits_absolute_paths(&self) -> bool {
        self.adopted.iter().any(|clue| clue.mistake == Mistake::Absolute && !clue.tricks.climbs)
    }

    /// Whether this group's own probes led to every place that those of `clue` did.
    fn reaches_all_of(&self, clue: &Clue<'_>) -> bool {
        let is_reached = |place| self.own.iter().any(|own| own.finding.landings.contains(place));
        !clue.finding.landings.is_empty() && clue.finding.landings.iter().all(is_reached)
    }

    fn clues(&self) -> impl Iterator<Item = &Clue<'_>> {
        self.own.iter().chain(&self.adopted)
    }

    fn cause(&self, audience: Audience) -> Cause {
        let lead = self.own[0].finding;
        let worst =
            self.clues().map(|clue| (Reverse(clue.finding.severity()), clue.finding.requires));
        let (Reverse(severity), requires) =
            worst.fold((Reverse(lead.severity()), lead.requires), Ord::min);
        let (title, fix) = advice::for_group(self, audience);
        let findings = self.clues().map(|clue| clue.finding.id().into()).collect();
        let requirement = lead.explain(requires);
        Cause {
            title,
            severity,
            requires,
            requirement,
            findings,
            fix,
            location: lead.location.clone(),
            repro: None,
        }
    }
}
