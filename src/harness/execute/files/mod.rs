//! Probes a subject that is judged by what it does to files.

mod deep_tree;
mod dispatch;
mod failure;
mod fixed_names;
mod following;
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
mod sending;
mod shrink;
mod state;
mod text;
mod timeline;
mod two_worlds;
mod writers;

use std::time::Duration;

pub(super) use self::state::Files;
use self::state::TimelineProgress;
use super::search::Extent;
use super::{Copier, Executor, Log, Profile};
use crate::harness::families::{FAMILIES, Family, slots};
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::location::Location;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::Probe;
use crate::harness::model::recipe::{NEEDS_SANDBOX, Obstacle, Recipe};
use crate::harness::model::untested::{Omission, Reason, WHOLE_SUBJECT};

const NO_INOTIFY: &str = "inotify is not available, so a read that shows in no reply went unseen";
const NOT_TRACED: &str = "the subject could not be paused with seccomp. So attempts that failed and rewritten \
    names went unseen, and races were tried by rapid swapping, which can miss one";
/// A subject that starts more slowly than this is not started anew just to be paused less.
const QUICK_START: Duration = Duration::from_secs(1);

impl<'a> Executor<'a> for Files<'a> {
    fn learn(&mut self, log: &mut Log) -> Result<(), Error> {
        self.learn_in_parts(log, &mut |_| true)
    }

    fn learn_in_parts(
        &mut self,
        log: &mut Log,
        offer: &mut dyn FnMut(Box<Copier<'a>>) -> bool,
    ) -> Result<(), Error> {
        let settings = self.session.settings();
        let learnt = Learnt::learn(&mut self.session, &mut |part| {
            offer(Self::copier_of(settings, Some(Learnt::Slots(part)), None))
        });
        self.log_strays(Family::ORDINARY, log, log.trials.len());
        if let Learnt::Commands(commands) = self.learnt.insert(learnt?) {
            log.broken.extend_from_slice(&commands.broken);
        }
        Ok(())
    }

    fn copier(&self) -> Box<Copier<'a>> {
        let habits = self.session.site().habits.clone();
        Self::copier_of(self.session.settings(), self.learnt.clone(), Some(habits))
    }

    fn renew(&mut self) -> Result<(), Error> {
        self.start_afresh()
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

    fn start_time(&mut self) -> Duration {
        self.session.driver().start_time()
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
        probes.retain(|probe| keeps_records || !probe.needs_records);
        // That family asks whether the documented forms work, so its commands go as they are.
        if family.name == Family::PROTOCOL.name || matches!(self.learnt, Some(Learnt::Slots(_))) {
            return probes;
        }
        probes.into_iter().flat_map(|probe| self.fit(probe)).collect()
    }

    fn begin(&mut self, label: &str) {
        self.session.reseed(label);
        self.timelines = TimelineProgress::default();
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
        self.run_and_log(family, probe, log)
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
        log.lapsed.append(&mut self.lapsed_at_start);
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
            Some(Learnt::Slots(slots)) => {
                slots.run_controls(&mut self.session, after).map(|lapsed| log.lapsed.extend(lapsed))
            }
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
