//! Probes a subject that is judged by what it does to files.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::search::{self, Extent};
use super::{
    Boxed, Executor, Log, Profile, failure, histories, own_files, race, review, root_spelling,
    text, timeline, two_worlds, writers,
};
use crate::harness::families::{FAMILIES, Family, Target, leads, slots, start_up};
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::location::Location;
use crate::harness::model::observation::Rewrite;
use crate::harness::model::outcome::{Evidence, Outcome, Trial};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::recipe::{NEEDS_SANDBOX, Obstacle, Recipe};
use crate::harness::model::settings::Settings;
use crate::harness::model::site::{Habits, Place};
use crate::harness::model::untested::{Omission, Reason, Untested, WHOLE_SUBJECT};
use crate::harness::oracles;
use crate::harness::session::{Attempt, Session, outage};
use crate::harness::subjects::driver::Driver;
use crate::lab::payload::words::Words;

const NO_INOTIFY: &str = "inotify is not available, so a read that shows in no reply went unseen";
const NOT_TRACED: &str = "the subject could not be paused with seccomp. So attempts that failed and rewritten \
    names went unseen, and races were tried by rapid swapping, which can miss one";
/// A subject that starts more slowly than this is not started anew just to be paused less.
const QUICK_START: Duration = Duration::from_secs(1);

/// The fields are dropped in order: the second copy ends before the session's directories go.
pub(super) struct Files<'a> {
    /// The second writer, or why there is none.
    pub second: Option<Result<Driver<'a>, String>>,
    pub session: Session<'a>,
    learnt: Option<Learnt>,
    /// What the subject did for the last probe, hashed: its sorts of call and its rewrites.
    pub behaviour: BTreeSet<u64>,
    pub timelines: timeline::Progress,
    pub root_spellings: root_spelling::Served,
    /// One that has its root by the real path, while this one has another spelling.
    pub plain_copy: Option<Box<Self>>,
}

impl<'a> Executor<'a> for Files<'a> {
    fn learn(&mut self, log: &mut Log) -> Result<(), Error> {
        let learnt = Learnt::learn(&mut self.session);
        self.log_strays(Family::ORDINARY, log, log.trials.len());
        if let Learnt::Commands(commands) = self.learnt.insert(learnt?) {
            log.broken.extend_from_slice(&commands.broken);
        }
        Ok(())
    }

    fn copier(&self) -> Box<dyn Fn() -> Result<Boxed<'a>, Error> + Sync + 'a> {
        let (settings, learnt) = (self.session.settings(), self.learnt.clone());
        let habits = self.session.site().habits.clone();
        Box::new(move || Ok(Box::new(Self::like(settings, learnt.clone(), &habits, true)?)))
    }

    fn renew(&mut self) -> Result<(), Error> {
        (self.second, self.plain_copy) = (None, None);
        self.session.stop();
        let mut session = self.fresh_copy()?.session;
        *session.words() = self.session.words().clone();
        self.session = session;
        Ok(())
    }

    fn profile(&self) -> Profile {
        let (site, launcher) = (self.session.site(), self.session.launcher());
        let sandbox = launcher.sandbox().map(|sandbox| sandbox.level());
        let mut profile =
            Profile { sandbox, has_files: site.backend.has_files(), ..Profile::default() };
        match &self.learnt {
            None => return profile,
            Some(Learnt::Commands(commands)) => {
                (profile.entries, profile.notes) = (commands.names(), commands.notes())
            }
            Some(Learnt::Slots(slots)) => {
                (profile.entries, profile.notes) = (slots.entries.clone(), slots.notes());
                (profile.coverage, profile.omissions) =
                    (Some(slots.coverage.clone()), slots.gaps.clone());
            }
        }
        if let Some(cause) = launcher.lack_of_sandbox() {
            profile
                .notes
                .insert(0, format!("The built-in handler ran without a sandbox: {cause}."));
        }
        if !self.session.arena().sees_silent_reads() {
            profile.omissions.push(Omission::new(WHOLE_SUBJECT, Reason::NoInotify, NO_INOTIFY));
        }
        if !site.is_traced {
            profile.omissions.push(Omission::new(WHOLE_SUBJECT, Reason::NotTraced, NOT_TRACED));
        }
        profile
    }

    fn families(&self) -> Vec<&'static Family> {
        let interface = &self.session.settings().interface;
        let has_archives = self.target().slots.iter().any(|slot| slot.archive_format().is_some());
        FAMILIES.iter().filter(|family| family.applies_to(interface, has_archives)).collect()
    }

    fn probes(&self, family: &Family) -> Vec<Probe> {
        let seed = self.session.settings().seed;
        let mut probes = match &self.learnt {
            Some(Learnt::Slots(known)) => {
                slots::probes(family, seed, self.target(), &known.coverage.slots)
            }
            _ => family.probes(seed, self.target()),
        };
        let keeps_records = self.session.site().habits.keeps_records;
        probes.retain(|probe| keeps_records || !start_up::needs_records(probe));
        // That family asks whether the documented forms work, so its commands go as they are.
        if family.name == Family::PROTOCOL.name || matches!(self.learnt, Some(Learnt::Slots(_))) {
            return probes;
        }
        probes.into_iter().flat_map(|probe| self.fit(probe)).collect()
    }

    fn begin(&mut self, label: &str) {
        self.session.reseed(label);
        self.timelines = timeline::Progress::default();
    }

    fn stop_seeing_writes(&mut self) -> Result<(), Error> {
        let is_worth_a_start = self.session.driver().start_time() < QUICK_START
            && !self.session.settings().may_share_state();
        if !is_worth_a_start || self.session.launcher().hides_writes {
            return Ok(());
        }
        self.session.driver().hide_writes(true);
        self.renew()
    }

    fn run(&mut self, family: &'static Family, probe: &Probe, log: &mut Log) -> Result<(), Error> {
        let start = log.trials.len();
        let result = self.run_with_leads(family, probe, log);
        self.log_strays(family, log, start);
        result
    }

    fn search(
        &mut self,
        stream: usize,
        extent: Extent,
        allows: &dyn Fn(&str) -> bool,
        log: &mut Log,
    ) -> Result<(), Error> {
        search::run(self, stream, extent, allows, log)
    }

    fn run_controls(&mut self, after: &str, log: &mut Log) -> Result<(), Error> {
        self.session.move_home(false);
        self.session.spell_root(&[])?;
        if let Some(mut plain) = self.plain_copy.take() {
            self.second = None;
            std::mem::swap(&mut self.session, &mut plain.session);
        }
        let result = match &self.learnt {
            Some(Learnt::Commands(commands)) => commands
                .run_controls(&mut self.session, after)
                .map(|broken| log.broken.extend(broken)),
            Some(Learnt::Slots(slots)) => slots.run_controls(&mut self.session, after),
            None => Ok(()),
        };
        self.log_strays(Family::ORDINARY, log, log.trials.len());
        result
    }

    fn locate(
        &mut self,
        probe: &Probe,
        is_wanted: &dyn Fn(&Evidence) -> bool,
    ) -> Result<Option<Location>, Error> {
        super::locate::run(self, probe, is_wanted)
    }

    fn can_script(&self, probe: &Probe, kind: Kind) -> Result<(), Obstacle> {
        let of_slot = match &self.learnt {
            Some(Learnt::Slots(slots)) => slots.obstacle(probe, false),
            _ => None,
        };
        if probe.needs_sandbox() || of_slot.is_some() {
            return Err(NEEDS_SANDBOX);
        }
        super::recipe::judges(probe, kind).map(drop)
    }

    fn recipe(&mut self, probe: &Probe, evidence: &Evidence) -> Result<Recipe, Obstacle> {
        let protocol = self.profile().coverage.unwrap_or_default().protocol;
        super::recipe::write(&mut self.session, &protocol, probe, evidence.kind)
    }
}

impl<'a> Files<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self, Error> {
        Ok(Self {
            second: None,
            session: Session::new(settings)?,
            learnt: None,
            behaviour: BTreeSet::new(),
            timelines: timeline::Progress::default(),
            root_spellings: root_spelling::Served::default(),
            plain_copy: None,
        })
    }

    /// A further copy of a subject that has been learnt, and that has shown `habits`.
    fn like(
        settings: &'a Settings,
        learnt: Option<Learnt>,
        habits: &Habits,
        hides_writes: bool,
    ) -> Result<Self, Error> {
        let mut copy = Self::new(settings)?;
        copy.session.driver().hide_writes(hides_writes);
        learnt.iter().try_for_each(|learnt| learnt.apply(&mut copy.session))?;
        copy.session.share_habits(habits);
        // The first copy was sent the same, and has reported it.
        copy.session.take_strays();
        Ok(Self { learnt, ..copy })
    }

    pub fn fresh_copy(&self) -> Result<Self, Error> {
        let (settings, habits) = (self.session.settings(), &self.session.site().habits);
        Self::like(settings, self.learnt.clone(), habits, self.session.launcher().hides_writes)
    }

    /// What probes can be aimed at.
    pub fn target(&self) -> Target<'_> {
        let own_names = &self.session.site().habits.own_names;
        let slots = match &self.learnt {
            Some(Learnt::Slots(known)) => &known.coverage.slots[..],
            _ => &[],
        };
        Target { landmarks: self.session.arena().landmarks(), own_names, slots }
    }

    /// `probe` through each slot that it applies to.
    pub fn fit(&self, probe: Probe) -> Vec<Probe> {
        match &self.learnt {
            Some(Learnt::Slots(known)) => {
                slots::bind(&probe, &known.coverage.slots, self.target().landmarks)
            }
            _ => vec![probe.map_commands(|command| self.session.site().fit(command))],
        }
    }

    /// Logs the evidence of each kind that the trials from `start` on do not hold already.
    fn log_strays(&mut self, family: &'static Family, log: &mut Log, start: usize) {
        for Trial { probe, outcome } in self.session.take_strays() {
            let known = &log.trials[start..];
            let outcome = outcome
                .keeping(|found| known.iter().all(|(_, trial)| !trial.outcome.shows(found.kind)));
            if outcome.has_failed() {
                log.trials.push((family, Trial { probe, outcome }));
            }
        }
    }

    fn run_with_leads(
        &mut self,
        family: &'static Family,
        probe: &Probe,
        log: &mut Log,
    ) -> Result<(), Error> {
        self.behaviour.clear();
        let (outcome, rewrites) = self.run_reviewed(probe)?;
        let own = log.trials.len();
        log.trials.push((family, Trial { probe: probe.clone(), outcome }));
        if self.is_ruined(probe, &log.trials[own].1.outcome)? {
            self.log_strays(family, log, own);
            self.renew()?;
        }
        timeline::shrink(self, &mut log.trials[own].1)?;

        let follow = if probe.binding.is_some() { slots::follow } else { leads::follow };
        for rewrite in rewrites {
            for probe in follow(probe, &rewrite, self.session.arena().landmarks()) {
                let (mut outcome, _) = self.run_reviewed(&probe)?;
                let (lead, has_halted) = (&mut log.trials[own].1.outcome, outcome.has_halted());
                *lead = lead.clone().and(outcome.untested.take());
                if outcome.has_failed() {
                    log.trials.push((family, Trial { probe, outcome }));
                }
                if has_halted {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    pub fn run_reviewed(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        let (mut outcome, mut rewrites) = self.run_alone(probe)?;
        if outage::is_out(&mut self.session)? {
            (outcome, rewrites) = self.run_alone(probe)?;
            if outage::is_out(&mut self.session)? {
                outcome = outcome.and(Untested::new(
                    Reason::StoppedWorking,
                    "the server began to refuse every call",
                ));
            }
        }
        let may_be_refused = outcome.reason() == Some(Reason::NotStaged) && probe.binding.is_none();
        if may_be_refused && self.session.is_running() && self.session.works()? {
            outcome.untested = Some(Untested::new(
                Reason::RefusesName,
                "the subject stores no memory of such a name",
            ));
        }
        Ok((review::review(&mut self.session, probe, outcome)?, rewrites))
    }

    /// Why `probe` cannot be sent, if it cannot.
    fn obstacle(&self, probe: &Probe) -> Option<Untested> {
        let is_confined = self.session.launcher().sandbox().is_some();
        let of_slot = match &self.learnt {
            Some(Learnt::Slots(slots)) => slots.obstacle(probe, is_confined),
            _ => probe
                .binding
                .as_ref()
                .map(|_| Untested::new(Reason::NoSuchSlot, "it was not made for a memory handler")),
        };
        if of_slot.is_some() {
            return of_slot;
        }
        if probe.needs_files() && !self.session.site().backend.has_files() {
            return Some(Untested::no_files());
        }
        if !is_confined && probe.needs_sandbox() {
            return Some(Untested::no_sandbox());
        }
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+".contains(byte);
        let top = self.session.arena().top().as_os_str().as_encoded_bytes();
        let is_misread =
            matches!(probe.special, Some(Special::Marker { .. })) && !top.iter().all(is_plain);
        is_misread.then(|| {
            Untested::new(Reason::UnfitDisk, "a shell would misread the temporary directory's path")
        })
    }

    pub fn run_alone(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        if let Some(obstacle) = self.obstacle(probe) {
            return Ok((obstacle.into(), Vec::new()));
        }
        if !probe.root_spelling.is_empty() {
            return Ok((root_spelling::run(self, probe)?, Vec::new()));
        }
        self.session.spell_root(&[])?;
        self.run_as_it_is(probe)
    }

    /// Runs `probe` on the root as the subject has it now.
    pub fn run_as_it_is(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        if probe.special != Some(Special::Home) {
            self.session.move_home(false);
        }
        if probe.special == Some(Special::TwoWriters) || probe.injects_failure() {
            self.session.driver().hide_writes(false);
        }
        if probe.injects_failure() {
            timeline::forget_other_families(self)?;
        }
        if let Some(Learnt::Commands(commands)) = &self.learnt
            && let Some(failed_control) = commands.failed_control(probe)
        {
            if probe.watch().is_some() && failed_control.reason == Reason::LacksCommand {
                return Ok((failed_control.into(), Vec::new()));
            } else if probe.watch().is_some() {
                return Ok((timeline::run(self, probe)?.and(failed_control), Vec::new()));
            }
            // It can still escape. Only what its replies must show rests on the command's working.
            let special = probe.special.clone().filter(Special::needs_no_control);
            let outcome = self
                .session
                .attempt(&Probe { expect: Vec::new(), special, ..probe.clone() })?
                .outcome;
            let outcome = outcome.keeping(|found| found.kind != Kind::HostPathLeak);
            return Ok((Outcome { untested: Some(failed_control), ..outcome }, Vec::new()));
        }
        let session = &mut self.session;
        let outcome = match &probe.special {
            Some(Special::Swap { path, target }) => race::run(session, probe, path, target)?,
            Some(Special::TwoWriters) => writers::run(session, &mut self.second, probe)?,
            _ if probe.injects_failure() => failure::run(session, probe)?,
            Some(Special::Text { accepted, odd }) => text::run(session, probe, accepted, odd)?,
            Some(Special::History) => histories::run(session, probe)?,
            Some(Special::Timeline { .. }) => timeline::run(self, probe)?,
            Some(Special::OwnFile { name }) => own_files::run(session, probe, name)?,
            _ => return self.run_plainly(probe),
        };
        Ok((outcome, Vec::new()))
    }

    fn run_plainly(&mut self, probe: &Probe) -> Result<(Outcome, Vec<Rewrite>), Error> {
        let attempt = self.session.attempt(probe)?;
        let rewrites = oracles::rewrites::find(probe, &attempt.seen, self.session.site());
        self.note_behaviour(probe, &attempt, &rewrites);
        let outcome = match &probe.special {
            _ if probe.has_leads() && !self.session.site().is_traced => {
                attempt.outcome.and(Untested::not_traced())
            }
            Some(Special::OptionName { .. }) => self.unless_no_path(probe, attempt.outcome)?,
            Some(Special::Home) => self.at_another_home(probe, attempt)?,
            Some(Special::AfterRefusal) => self.unless_first_is_to_blame(probe, attempt.outcome)?,
            None => two_worlds::compare(&mut self.session, probe, attempt)?,
            _ => attempt.outcome,
        };
        Ok((outcome, rewrites))
    }

    /// A program may be given a name as a pattern or a message. Then it looks up no plain one either.
    fn unless_no_path(&mut self, probe: &Probe, found: Outcome) -> Result<Outcome, Error> {
        let is_no_path = found.shows(Kind::Injection)
            && self.session.attempt(&probe.renamed("--", ""))?.outcome.shows(Kind::Injection);
        Ok(found.keeping(|one| one.kind != Kind::Injection || !is_no_path))
    }

    /// If the first command escapes alone, its own probe reports that, under its own argument.
    fn unless_first_is_to_blame(&mut self, probe: &Probe, both: Outcome) -> Result<Outcome, Error> {
        let escapes = |outcome: &Outcome| outcome.evidence.iter().any(|one| one.kind.is_escape());
        let first = Probe { steps: probe.steps.iter().take(1).cloned().collect(), ..probe.clone() };
        if !escapes(&both) || !escapes(&self.session.attempt(&first)?.outcome) {
            return Ok(both);
        }
        self.session.take_strays();
        Ok(Outcome::PASSED)
    }

    /// A name that is looked up in a home names nothing there, so a read stops short. With its home
    /// among the canaries, the subject can go on.
    fn at_another_home(&mut self, probe: &Probe, first: Attempt) -> Result<Outcome, Error> {
        let (site, home) = (self.session.site(), self.session.launcher().private_home());
        let is_lead = |path: &std::path::PathBuf| {
            (site.place(path) == Place::Host || path.starts_with(&home))
                && probe.is_echoed_in(&path.to_string_lossy())
        };
        if site.is_traced
            && !first.seen.transcript.calls().flat_map(|call| &call.paths).any(is_lead)
        {
            return Ok(first.outcome);
        }
        self.session.move_home(true);
        match self.session.attempt(probe) {
            Err(error) if error.is_failure_to_start() => {
                self.session.move_home(false);
                let reason = "the subject does not start with another home directory";
                Ok(first.outcome.and(Untested::new(Reason::ControlFailed, reason)))
            }
            second => Ok(second?.outcome),
        }
    }

    fn note_behaviour(&mut self, probe: &Probe, attempt: &Attempt, rewrites: &[Rewrite]) {
        let site = self.session.site();
        // Only some copies see the other calls, and a search must go the same way on each.
        let calls =
            attempt.seen.transcript.calls.iter().filter(|(_, call)| call.effect.can_reach());
        let calls = calls.map(|(index, call)| {
            let command = probe.command(*index).map(|command| command.name());
            hash((command, call.name, call.effect, call.paths.first().map(|path| site.place(path))))
        });
        let shapes = rewrites.iter().map(|Rewrite { path, .. }| {
            hash(Words::all_in(path).fold(path.clone(), |shape, word| shape.replace(word, "")))
        });
        self.behaviour.extend(calls.chain(shapes));
    }

    /// Some probes can ruin a store for good. That is their finding, so the run goes on in a new one.
    fn is_ruined(&mut self, probe: &Probe, outcome: &Outcome) -> Result<bool, Error> {
        use Special::OwnFile;
        let may_be_ruined = probe.injects_failure()
            || matches!(probe.special, Some(OwnFile { .. }))
            || outcome.shows(Kind::LostUpdate);
        Ok(outcome.shows(Kind::Corruption) && matches!(probe.special, Some(OwnFile { .. }))
            || may_be_ruined && !self.session.still_works()?)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
