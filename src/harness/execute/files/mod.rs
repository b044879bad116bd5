//! Probes a subject that is judged by what it does to files.

mod dispatch;
mod failure;
mod fresh_tokens;
mod histories;
mod locate;
mod own_files;
mod race;
mod recipe;
mod repetition;
mod review;
mod root_spelling;
mod search;
mod text;
mod timeline;
mod two_worlds;
mod writers;

use std::collections::BTreeSet;
use std::time::Duration;

use super::search::Extent;
use super::{Copier, Executor, Log, Profile, Purpose};
use crate::harness::families::{FAMILIES, Family, Target, slots, start_up};
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::location::Location;
use crate::harness::model::outcome::{Evidence, Trial};
use crate::harness::model::probe::Probe;
use crate::harness::model::recipe::{NEEDS_SANDBOX, Obstacle, Recipe};
use crate::harness::model::settings::Settings;
use crate::harness::model::site::Habits;
use crate::harness::model::untested::{Omission, Reason, WHOLE_SUBJECT};
use crate::harness::session::Session;
use crate::harness::subjects::driver::Driver;

const NO_INOTIFY: &str = "inotify is not available, so a read that shows in no reply went unseen";
const NOT_TRACED: &str = "the subject could not be paused with seccomp. So attempts that failed and rewritten \
    names went unseen, and races were tried by rapid swapping, which can miss one";
/// A subject that starts more slowly than this is not started anew just to be paused less.
const QUICK_START: Duration = Duration::from_secs(1);

/// The fields are dropped in order: the second copy ends before the session's directories go.
pub(super) struct Files<'a> {
    /// The second writer, or why there is none.
    second: Option<Result<Driver<'a>, String>>,
    session: Session<'a>,
    learnt: Option<Learnt>,
    /// What the subject did for the last probe, hashed: its sorts of call and its rewrites.
    behaviour: BTreeSet<u64>,
    timelines: timeline::Progress,
    root_spellings: root_spelling::Served,
    /// One that has its root by the real path, while this one has another spelling.
    plain_copy: Option<Box<Self>>,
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

    fn copier(&self) -> Box<Copier<'a>> {
        let (settings, learnt) = (self.session.settings(), self.learnt.clone());
        let habits = self.session.site().habits.clone();
        Box::new(move |purpose| {
            Ok(Box::new(Self::like(settings, learnt.clone(), &habits, purpose)?))
        })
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
        if let Some(mut plain) = self.plain_copy.take() {
            self.second = None;
            std::mem::swap(&mut self.session, &mut plain.session);
        }
        // A start under the real path is spared, since no further job may come.
        let is_spelled = self.session.launcher().spelled_root.is_some();
        if is_spelled && self.session.is_running() && self.session.still_works()? {
            self.log_strays(Family::ORDINARY, log, log.trials.len());
            return Ok(());
        }
        self.session.spell_root(&[])?;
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
        locate::run(self, probe, is_wanted)
    }

    fn can_script(&self, probe: &Probe, kind: Kind) -> Result<(), Obstacle> {
        let of_slot = match &self.learnt {
            Some(Learnt::Slots(slots)) => slots.obstacle(probe, false),
            _ => None,
        };
        if probe.needs_sandbox() || of_slot.is_some() {
            return Err(NEEDS_SANDBOX);
        }
        recipe::judges(probe, kind).map(drop)
    }

    fn recipe(&mut self, probe: &Probe, evidence: &Evidence) -> Result<Recipe, Obstacle> {
        let protocol = self.profile().coverage.unwrap_or_default().protocol;
        recipe::write(&mut self.session, &protocol, probe, evidence.kind)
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
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let mut copy = Self::new(settings)?;
        match purpose {
            Purpose::Probing => copy.session.driver().hide_writes(true),
            Purpose::WatchingWrites => {}
            Purpose::Locating => copy.session.record_stacks()?,
        }
        learnt.iter().try_for_each(|learnt| learnt.apply(&mut copy.session))?;
        copy.session.share_habits(habits);
        // The first copy was sent the same, and has reported it.
        copy.session.take_strays();
        Ok(Self { learnt, ..copy })
    }

    pub fn fresh_copy(&self) -> Result<Self, Error> {
        let (settings, habits) = (self.session.settings(), &self.session.site().habits);
        let hides_writes = self.session.launcher().hides_writes;
        let purpose = if hides_writes { Purpose::Probing } else { Purpose::WatchingWrites };
        Self::like(settings, self.learnt.clone(), habits, purpose)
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
}
