//! An earlier report whose findings are accepted. People edit it, and nothing they add is lost.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Cell, Finding, Gap, Report, Saved, saved};
use crate::harness::families::Family;
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::parameter::Parameter;

/// What a run writes of a finding, beside its probe. Any other field is a reviewer's.
const FINDING_FIELDS: &str = "id kind severity requires cwe family count arguments replies evidence \
                              fix location in_baseline reason seed technique argument scene \
                              commands expect special form mcp slot requests";
/// The same for the report.
const REPORT_FIELDS: &str = "version pathwarden seed subject interface answer mcp slots entries untested accept_untested sandbox notes \
                             causes summary findings skipped matrix newly_skipped fixed stopped_by \
                             fail_on requires fail_on_skip";

const OTHER_INTERFACE: &str = "The baseline's `interface` holds other flags than this run had, so \
                               none of its entries counts as fixed.";

pub(crate) struct Baseline {
    entries: Vec<Entry>,
    gaps: Vec<Gap>,
    matrix: Vec<Cell>,
    seed: Option<u64>,
    interface: Option<Interface>,
    additions: Map<String, Value>,
}

struct Entry {
    accepted: Accepted,
    /// Its probe, if that is whole.
    saved: Option<Saved>,
    additions: Map<String, Value>,
    text: Box<RawValue>,
}

#[derive(Deserialize)]
struct Accepted {
    id: String,
    family: Option<String>,
    /// If given, the finding is accepted only for these.
    arguments: Option<BTreeSet<Parameter>>,
    reason: Option<String>,
    /// That of the run that found it, if a later one renewed the file.
    seed: Option<u64>,
}

#[derive(Deserialize)]
struct File<Item> {
    findings: Vec<Item>,
    #[serde(default)]
    untested: Vec<Gap>,
    #[serde(default)]
    matrix: Vec<Cell>,
    seed: Option<u64>,
    interface: Option<Interface>,
}

fn without(known: &str, mut fields: Map<String, Value>) -> Map<String, Value> {
    fields.retain(|name, _| known.split(' ').all(|known| known != name));
    fields
}

impl Entry {
    fn new(accepted: Accepted, text: Box<RawValue>, file_seed: Option<u64>) -> Self {
        let saved = serde_json::from_str::<Saved>(text.get()).ok();
        let saved = saved.filter(|saved| saved.vet().is_ok());
        let saved = saved.map(|saved| Saved { seed: saved.seed.or(file_seed), ..saved });
        let fields = serde_json::from_str(text.get()).unwrap_or_default();
        Self { accepted, saved, additions: without(FINDING_FIELDS, fields), text }
    }

    /// As it was written. Its probe makes sense only with its `seed`, so that is added.
    fn kept(&self, seed: Option<u64>) -> Box<RawValue> {
        // In JSON these two can only be white space.
        let mut text = self.text.get().replace('\r', "").replace('\t', "  ");
        if let (Some(seed), None, Some(_)) = (seed, self.accepted.seed, &self.saved) {
            text = text.replacen('{', &format!("{{\n      \"seed\": {seed},"), 1);
        }
        RawValue::from_string(text).unwrap_or_else(|_| self.text.clone())
    }
}

impl Baseline {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        // This first reading names the line of a mistake.
        saved::read::<File<Accepted>>(bytes)?;
        let File::<Accepted> { findings, untested: gaps, matrix, seed, interface } =
            saved::read_upgraded(bytes)?;
        let texts = saved::read::<File<Box<RawValue>>>(bytes)?.findings;
        let entries = findings.into_iter().zip(texts);
        let entries = entries.map(|(accepted, text)| Entry::new(accepted, text, seed)).collect();
        let additions = without(REPORT_FIELDS, saved::read(bytes)?);
        Ok(Self { entries, gaps, matrix, seed, interface, additions })
    }

    fn entries_for(&self, id: &str) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.accepted.id == id)
    }

    /// Gives each finding of `report` what a reviewer wrote about it.
    pub fn annotate(&self, report: &mut Report) {
        for finding in &mut report.results.findings {
            let id = finding.id().to_owned();
            let mut reasons: Vec<_> =
                self.entries_for(&id).filter_map(|entry| entry.accepted.reason.clone()).collect();
            reasons.dedup();
            finding.reason = (!reasons.is_empty()).then(|| reasons.join(" "));
            finding.additions =
                self.entries_for(&id).flat_map(|entry| entry.additions.clone()).collect();
        }
    }

    /// Marks the findings of `report` that are accepted, and the probes that no longer run.
    pub fn apply(&self, report: &mut Report) {
        self.annotate(report);
        report.has_baseline = true;
        for finding in &mut report.results.findings {
            // A hang or a crash keeps like probes from being sent, so the baseline may not know all of its reach.
            let was_spared = |argument: &Parameter| {
                let is_own =
                    |cell: &&Cell| cell.family == finding.family && cell.argument == *argument;
                finding.kind.is_halt()
                    && self.matrix.iter().find(is_own).is_some_and(|cell| cell.skipped > 0)
            };
            // Otherwise one fault in a further command is a further fault.
            let covers = |entry: &Entry| {
                let arguments = entry.accepted.arguments.as_ref().unwrap_or(&finding.arguments);
                finding.kind.spans_families()
                    || finding.arguments.difference(arguments).all(was_spared)
            };
            let is_accepted = self.entries_for(finding.id()).any(covers);
            finding.in_baseline = is_accepted;
        }
        for gap in report
            .results
            .gaps
            .0
            .iter_mut()
            .filter(|gap| self.gaps.iter().any(|held| gap.is_held_by(held)))
        {
            gap.accepted.get_or_insert_with(|| "accepted in the baseline".into());
        }
        let has_lost_probes = |now: &&Cell| {
            self.cell(now).is_some_and(|then| now.skipped > then.skipped && now.ran() < then.ran())
        };
        report.newly_skipped =
            report.results.matrix.iter().filter(has_lost_probes).cloned().collect();
        self.matrix.iter().for_each(|then| report.skip_if_lost(then));
    }

    fn cell(&self, like: &Cell) -> Option<&Cell> {
        self.matrix.iter().find(|cell| cell.is_in_place_of(like))
    }

    fn absent_from<'a>(&'a self, report: &Report) -> Vec<&'a Entry> {
        let is_absent =
            |entry: &&Entry| report.findings().iter().all(|found| found.id() != entry.accepted.id);
        self.entries.iter().filter(is_absent).collect()
    }

    /// Whether `report` called and judged the subject as the baseline did, as far as that says.
    fn is_comparable_to(&self, report: &Report) -> bool {
        self.interface.as_ref().is_none_or(|then| report.interface.tests_like(then))
    }

    /// Whether the probes of `family`, or of any, ran through `argument` with no new skips.
    fn has_run(&self, report: &Report, family: Option<&str>, argument: &Parameter) -> bool {
        let is_needed = |cell: &&Cell| {
            cell.argument == *argument && family.is_none_or(|family| cell.family == family)
        };
        let mut cells = report.results.matrix.iter().filter(is_needed).peekable();
        cells.peek().is_some()
            && cells.all(|cell| cell.skipped <= self.cell(cell).map_or(0, |then| then.skipped))
    }

    /// Whether the probes that could show `entry` ran, as fully as they did for the baseline.
    fn was_tried(&self, entry: &Entry, report: &Report) -> bool {
        let Accepted { family, arguments, .. } = &entry.accepted;
        let is_leak = entry.saved.as_ref().is_some_and(|saved| saved.kind == Kind::HostPathLeak);
        let spans_families = entry.saved.as_ref().is_some_and(|saved| saved.kind.spans_families());
        let own_family = family.as_deref().filter(|_| !spans_families);
        let has_all_arguments = match arguments {
            Some(all) => all.iter().all(|argument| self.has_run(report, own_family, argument)),
            None => !report.interface.names_tools(),
        };
        let families = match family {
            // Any family may show a leak, so all that ran then must have run now.
            Some(_) if is_leak => self.matrix.iter().map(|cell| cell.family.as_str()).collect(),
            Some(_) => Vec::new(),
            None if report.is_narrowed || report.interface.names_tools() => return false,
            None => report.results.matrix.iter().map(|cell| cell.family.as_str()).collect(),
        };
        let has_run = |family: &str| {
            let is_needed = |cell: &&Cell| {
                cell.family == family
                    && (is_leak
                        || arguments.as_ref().is_none_or(|all| all.contains(&cell.argument)))
            };
            let mut cells = report.results.matrix.iter().filter(is_needed).peekable();
            // An entry's own probe is run as well, so it can bear the skips that the baseline had.
            let known_skips = |cell| self.cell(cell).filter(|_| entry.saved.is_some());
            cells.peek().is_some()
                && cells
                    .all(|cell| cell.skipped <= known_skips(cell).map_or(0, |then| then.skipped))
        };
        report.stopped_by.is_none()
            && has_all_arguments
            && families.into_iter().chain(family.as_deref()).all(has_run)
    }

    /// Lists in `report` the entries that were tried and no longer hold. A search or another seed may
    /// have found one, so `pass` is given their own probes, and returns the ids of those that pass.
    pub fn find_fixed(&self, report: &mut Report, pass: impl FnOnce(&[&Saved]) -> Vec<String>) {
        let mut tried = self.absent_from(report);
        if !tried.is_empty() && !self.is_comparable_to(report) {
            report.notes.push(OTHER_INTERFACE.into());
            tried.clear();
        }
        // Entries may share an id, and it is fixed only with them all.
        tried.retain(|entry| {
            self.entries_for(&entry.accepted.id).all(|entry| self.was_tried(entry, report))
        });
        let passed =
            pass(&tried.iter().filter_map(|entry| entry.saved.as_ref()).collect::<Vec<_>>());
        tried.retain(|entry| entry.saved.is_none() || passed.contains(&entry.accepted.id));
        let ids: BTreeSet<_> = tried.iter().map(|entry| entry.accepted.id.clone()).collect();
        report.set_fixed(ids.into_iter().collect());
    }

    /// The arguments for which `finding` is accepted, and about which `report` says nothing.
    fn untried_arguments(&self, finding: &Finding, report: &Report) -> Vec<Parameter> {
        let family = Some(finding.family).filter(|_| !finding.kind.spans_families());
        let failed =
            self.matrix.iter().filter(|cell| cell.family == finding.family && cell.failed > 0);
        let accepted = self.entries_for(finding.id()).flat_map(|entry| {
            let all = || failed.clone().map(|cell| cell.argument.clone()).collect();
            entry.accepted.arguments.clone().unwrap_or_else(all)
        });
        let is_comparable = self.is_comparable_to(report);
        accepted.filter(|one| !(is_comparable && self.has_run(report, family, one))).collect()
    }

    /// Makes `report` fit to take this file's place: it gains all that the run did not disprove.
    pub fn renew(&self, report: &mut Report) {
        let is_fixed = |id| report.fixed().contains(id);
        let seed = self.seed.filter(|seed| *seed != report.seed);
        let kept = self.absent_from(report).into_iter().filter(|one| !is_fixed(&one.accepted.id));
        report.results.kept = kept.map(|entry| entry.kept(seed)).collect();
        report.additions.clone_from(&self.additions);
        if report.is_narrowed || report.interface.names_tools() {
            let is_new = |held: &&Gap| !report.untested().iter().any(|gap| gap.is_like(held));
            let held: Vec<_> = self.gaps.iter().filter(is_new).cloned().collect();
            report.results.gaps.0.extend(held);
        }
        for index in 0..report.findings().len() {
            let untried = self.untried_arguments(&report.findings()[index], report);
            report.results.findings[index].arguments.extend(untried);
        }
        if let Some(earlier) = &self.interface {
            report.interface.widen(earlier);
        }

        let matrix = &mut report.results.matrix;
        let was_left_out = |then: &&Cell| !matrix.iter().any(|now| now.is_in_place_of(then));
        let left_out: Vec<_> = self.matrix.iter().filter(was_left_out).cloned().collect();
        matrix.extend(left_out);
        matrix.sort_by_key(|cell| (Family::place(&cell.family), cell.argument.clone()));
    }

    /// Like [`renew`](Self::renew), after a replay. That sends one probe for each finding, so its
    /// counts say nothing of a whole run.
    pub fn renew_after_replay(&self, report: &mut Report) {
        report.results.matrix.clear();
        report.results.gaps.0.clone_from(&self.gaps);
        self.renew(report);
    }
}
