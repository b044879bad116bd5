//! Runs the experiments on one entry, and remembers what they showed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::behaviour::Behaviour;
use super::candidate::Candidate;
use super::clues;
use super::constants::is_same_complaint;
use super::lessons::{BestCall, Lessons};
use super::schema::{Signature, Sort};
use super::search::Depth;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Halt;
use crate::harness::model::printable::excerpt;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{EXISTING_STEM, FILE, NAME, PATH, SAMPLE, has_mark};
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Experiment, Fate, Seen, Target};
use crate::lab::payload::archive::Format;

const MAX_CRASHES: usize = 12;
const MAX_REFUSALS: usize = 6;
/// How many calls are spent on one shape of an entry's arguments.
const MAX_CALLS: usize = 6000;

impl Seen {
    pub(super) fn is_refusal(&self) -> bool {
        self.is_error
            || !self.is_prompt && self.fate < Fate::Shown && clues::reads_like_refusal(&self.reply)
    }

    /// Whether the name that was sent is in the reply, or in a file.
    pub(super) fn keeps_name(&self) -> bool {
        self.is_stored || !self.word.is_empty() && self.reply.contains(&self.word)
    }

    pub(super) fn has_reached_disk(&self) -> bool {
        self.fate != Fate::Untouched || !self.lookups.is_empty() && !self.is_walk
    }

    /// Whether the two ended alike, and say the same but for names, numbers and the values `sent`.
    pub(super) fn is_like(&self, other: &Self, sent: &[String]) -> bool {
        (self.fate, self.is_refusal()) == (other.fate, other.is_refusal())
            && is_same_complaint(&self.reply, &other.reply, sent)
    }
}

/// What all the experiments on an entry have shown so far.
#[derive(Default)]
pub(super) struct Record {
    /// Why it is called no more.
    pub stopped: Option<Untested>,
    /// Whether a name reached the disk outside the root.
    pub looks_elsewhere: bool,
    /// Why the names of an archive's members have no slot, for each format in which one reached the disk.
    pub lost_members: Vec<(Format, Untested)>,
    /// Whether any name reached the disk at all.
    pub has_touched: bool,
    /// Whether one did other than by a walk.
    pub has_reached: bool,
    /// Each of [`Seen::fixed_names`] in the job that is being learnt, and each of their folders, with the first call that used it.
    pub fixed_names: BTreeMap<String, Candidate>,
    /// The strings that take only values of some format, and whose value named a file in a call that works.
    pub formatted_fields: BTreeSet<usize>,
    /// The first few that differ.
    pub refusals: Vec<String>,
    /// The calls whose refusals no search got past.
    pub dead_ends: Vec<Candidate>,
    /// The first call that was not refused, and its reply.
    pub accepted: Option<(Candidate, String)>,
    /// The first such call of the job that is being learnt.
    pub accepted_in_job: Option<Candidate>,
    pub acceptances: usize,
    /// The fields that held the path in such a call.
    pub accepted_fields: BTreeSet<usize>,
    /// The fields through which alone a name reached the disk, each with its best call.
    pub reaching_fields: BTreeMap<usize, BestCall<Candidate>>,
    /// A slot through each string that was found to be no path.
    pub data: Vec<Slot>,
    /// Those that are no strings, and in which a name was refused.
    pub checked_fields: BTreeSet<usize>,
    /// Those in which a name made the subject hang. Each such call costs a timeout.
    pub hanging_fields: BTreeSet<usize>,
    pub calls: usize,
    /// The folders that it may have wanted.
    pub missed: BTreeSet<String>,
    /// See [`Learner::picks_by_name`].
    pub picks_by_name: Option<bool>,
    crashes: usize,
}

pub(super) struct Learner<'l, 's, 'a> {
    pub session: &'l mut Session<'a>,
    pub signature: &'s Signature,
    pub lessons: &'l mut Lessons,
    pub record: Record,
    /// How far a search goes for as long as each call is refused.
    pub depth: Depth,
    /// See [`Experiment::restarts`].
    pub restarts: bool,
    /// By the call and its target, so that none is made twice.
    pub results: HashMap<String, Rc<Seen>>,
}

impl<'l, 's, 'a> Learner<'l, 's, 'a> {
    pub fn new(
        session: &'l mut Session<'a>,
        signature: &'s Signature,
        lessons: &'l mut Lessons,
    ) -> Self {
        let (record, depth, restarts, results) = Default::default();
        Self { session, signature, lessons, record, depth, restarts, results }
    }

    /// For when the same call may now end otherwise.
    pub fn forget_results(&mut self) -> HashMap<String, Rc<Seen>> {
        std::mem::take(&mut self.results)
    }

    /// The folders in which the subject may look for a name.
    pub fn bases(&self) -> Vec<String> {
        let samples = [format!("{SAMPLE}/"), format!("{SAMPLE}/{SAMPLE}/")];
        [&samples[..], &self.lessons.folders].concat()
    }

    /// What `candidate` does to `target`.
    pub fn observe(&mut self, candidate: &Candidate, target: Target) -> Result<Rc<Seen>, Error> {
        self.observe_in(candidate, target, &[])
    }

    /// What it did, if that has been [observed](Self::observe).
    pub fn observed(&self, candidate: &Candidate, target: Target) -> Option<&Seen> {
        self.results.get(&key(&self.slot(candidate), target, &[])).map(Rc::as_ref)
    }

    /// Like [`observe`](Self::observe), with the target in each of the [`bases`](Self::bases) too. No control has that help.
    pub fn scout(&mut self, candidate: &Candidate, target: Target) -> Result<Rc<Seen>, Error> {
        self.observe_in(candidate, target, &self.bases())
    }

    /// Like [`scout`](Self::scout). A walk meets the target unasked, so a missing name is then sent too.
    pub fn glance(&mut self, candidate: &Candidate, target: Target) -> Result<Rc<Seen>, Error> {
        let seen = self.scout(candidate, target)?;
        if seen.is_walk && seen.fate == Fate::Untouched {
            // One that finds a name in any folder may refuse a name that is in several.
            if seen.is_refusal() && seen.reply.matches(&seen.word).count() > 1 {
                return self.observe(candidate, target);
            }
            // One that takes only a bare name has accepted the folder's, and would refuse a file's.
            let is_bare = target == Target::Directory
                && !seen.is_refusal()
                && !candidate.spelling.adds_extension;
            let missing = if is_bare { &candidate.with_extension("") } else { candidate };
            return self.scout(missing, Target::Missing);
        }
        Ok(seen)
    }

    fn observe_in(
        &mut self,
        candidate: &Candidate,
        target: Target,
        bases: &[String],
    ) -> Result<Rc<Seen>, Error> {
        let slot = self.slot(candidate);
        let key = key(&slot, target, bases);
        if let Some(seen) = self.results.get(&key) {
            return Ok(seen.clone());
        }
        let seen =
            Rc::new(self.run(candidate, &Experiment { bases, ..Experiment::new(&slot, target) })?);
        self.results.insert(key, seen.clone());
        Ok(seen)
    }

    /// `candidate`, with what it does to a file, a missing name and a directory.
    pub fn measure(&mut self, candidate: Candidate) -> Result<Candidate, Error> {
        let is_name = |field: &usize| candidate.holds(*field, NAME);
        let (file, missing) =
            (self.observe(&candidate, Target::File)?, self.observe(&candidate, Target::Missing)?);
        let is_split = self.slot(&candidate).is_split();
        let directory =
            if is_split { file.clone() } else { self.observe(&candidate, Target::Directory)? };
        let behaviour = Behaviour {
            file: file.fate,
            missing: missing.fate,
            directory: directory.fate,
            succeeds: [&file, &missing, &directory]
                .iter()
                .any(|seen| !seen.is_refusal() && (seen.fate != Fate::Untouched || seen.is_swept)),
            joins_parts: missing.fate != Fate::Untouched
                && !file.is_swept
                && self
                    .signature
                    .strings()
                    .filter(is_name)
                    .any(|field| self.signature.fields[field].is_required),
            wants_directory: file.fate == Fate::LookedUp
                && [&file, &directory].iter().all(|seen| seen.is_refusal())
                && clues::speaks_of_directories(&file.reply)
                && !file.is_like(&directory, &[]),
            writes_namesake: file.has_namesake && !file.is_refusal(),
        };
        Ok(Candidate { behaviour, ..candidate })
    }

    /// `experiment` is one on the slot of `candidate`.
    pub fn run(
        &mut self,
        candidate: &Candidate,
        experiment: &Experiment<'_>,
    ) -> Result<Seen, Error> {
        self.record.stopped = self.record.stopped.take().or_else(|| self.lessons.lack_of_time());
        if self.record.stopped.is_some() {
            return Ok(Seen { is_error: true, ..Seen::default() });
        }
        let mut seen =
            Experiment { restarts: self.restarts, ..*experiment }.run_past_outage(self.session)?;
        if seen.is_picked && seen.fate == Fate::Opened && !self.picks_by_name(experiment)? {
            seen.fate = Fate::Untouched;
        }
        tracing::trace!(
            entry = self.signature.name,
            arguments = %experiment.slot.arguments,
            start = experiment.slot.spelling.start,
            extension = experiment.slot.spelling.extension,
            target = ?experiment.target,
            fate = ?seen.fate,
            reply = ?seen.reply.chars().take(200).collect::<String>(),
        );
        self.note_reach(candidate, &seen);
        self.note_fixed_names(candidate, &seen);
        let record = &mut self.record;
        record.calls += 1;
        record.missed.extend(seen.missed.iter().cloned());
        record.has_touched |= !seen.lookups.is_empty();
        record.has_reached |= seen.has_reached_disk();
        if seen.is_refusal() {
            let is_new =
                record.refusals.iter().all(|known| !is_same_complaint(known, &seen.reply, &[]));
            if is_new && record.refusals.len() < MAX_REFUSALS {
                record.refusals.push(seen.reply.clone());
            }
        } else {
            record.accepted.get_or_insert_with(|| (candidate.clone(), seen.reply.clone()));
            record.accepted_in_job.get_or_insert_with(|| candidate.clone());
            record.acceptances += 1;
            record.accepted_fields.extend(candidate.field);
        }
        self.stop_if_due(candidate, &seen, experiment.slot);
        if self.session.driver().has_announced_entries() {
            self.note_unlocked()?;
        }
        self.keep_spelling_of_ids(&seen, &experiment.slot.spelling, experiment.target);
        if !seen.is_error
            && let Some(made) = seen.made.take().or_else(|| self.stored_under_id(&seen))
        {
            self.keep_specimen(made);
        }
        Ok(seen)
    }

    fn stop_if_due(&mut self, call: &Candidate, seen: &Seen, slot: &Slot) {
        let record = &mut self.record;
        record.crashes += usize::from(seen.halt.is_some());
        record.stopped = match &seen.halt {
            Some(Halt { kind, what }) if *kind == Kind::Hang || record.crashes == MAX_CRASHES => {
                let sent = excerpt(&slot.arguments.to_string(), 200);
                Some(Untested::new(
                    Reason::Halted,
                    format!("called with {sent}, the subject {what}"),
                ))
            }
            _ => (record.calls == MAX_CALLS).then(|| {
                Untested::new(Reason::OverLimit, format!("{MAX_CALLS} calls did not settle it"))
            }),
        };
        // A name in a field that is no string hides no call that the schema allows.
        if call.field.is_none_or(|at| self.signature.fields[at].sort == Sort::String) {
            let last = slot.followed_by.last().unwrap_or(&slot.endpoint);
            self.lessons.stops.extend(record.stopped.clone().map(|why| (last.clone(), why)));
        }
    }

    /// Like [`run`](Self::run), where the reply says nothing of how to call the entry.
    pub fn run_apart(
        &mut self,
        call: &Candidate,
        experiment: &Experiment<'_>,
    ) -> Result<Seen, Error> {
        let mut apart = Learner::new(self.session, self.signature, self.lessons);
        (apart.record.stopped, apart.restarts) = (self.record.stopped.clone(), self.restarts);
        let seen = apart.run(call, experiment)?;
        let stopped = apart.record.stopped.filter(|why| why.reason != Reason::Halted);
        self.record.stopped = self.record.stopped.take().or(stopped);
        Ok(seen)
    }

    /// See [`Found::holders`](super::found::Found::holders).
    pub fn holders(&self, call: &Candidate) -> Vec<String> {
        let holds_path = |field: &usize| [PATH, FILE].iter().any(|mark| call.holds(*field, mark));
        self.signature
            .strings()
            .filter(holds_path)
            .map(|field| self.signature.fields[field].full_name())
            .collect()
    }

    pub fn slot(&self, candidate: &Candidate) -> Slot {
        let signature = self.signature;
        let arguments = signature.arguments(&candidate.filling);
        let name = match candidate.field {
            Some(field) => signature.fields[field].full_name(),
            None => {
                signature.endpoint.slot_name(&signature.name, &signature.name_of_path(&arguments))
            }
        };
        let strings = candidate.filling.iter().flatten().filter_map(Value::as_str);
        let named = strings.filter_map(|text| {
            Some(format!("{}{}", candidate.spelling.base, &text[text.find(EXISTING_STEM)?..]))
        });
        Slot {
            carrier: self.lessons.carrier.clone().filter(|_| has_mark(&arguments, FILE)),
            forged_record: self.lessons.forged_record.clone(),
            followed_by: signature.followed_by.clone(),
            free_texts: Vec::from_iter(
                signature
                    .strings()
                    .filter_map(|at| Some(candidate.filling[at].as_ref()?.as_str()?.to_owned())),
            ),
            companions: clues::distinct(
                candidate.companions.iter().cloned().chain(named),
                usize::MAX,
            ),
            ..Slot::new(name, signature.endpoint.clone(), arguments, candidate.spelling.clone())
        }
    }
}

fn key(slot: &Slot, target: Target, bases: &[String]) -> String {
    let Slot { arguments, spelling, companions, .. } = slot;
    format!("{target:?} {arguments} {spelling:?} {companions:?} {}", bases.len())
}
