//! One copy of a subject that is judged by what it does to files, and what its probes have shown so far.

use std::collections::BTreeSet;

use crate::harness::execute::search::Fault;
use crate::harness::execute::{Copier, Log, Purpose};
use crate::harness::families::{Family, Target, slots};
use crate::harness::learn::Learnt;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Requires;
use crate::harness::model::outcome::Trial;
use crate::harness::model::probe::Probe;
use crate::harness::model::root_spelling::RootSpelling;
use crate::harness::model::settings::Settings;
use crate::harness::model::site::Habits;
use crate::harness::model::untested::Omission;
use crate::harness::session::Session;
use crate::harness::subjects::driver::Driver;

/// The fields are dropped in order: the second copy ends before the session's directories go.
pub(in crate::harness::execute) struct Files<'a> {
    /// The second writer, or why there is none.
    pub(super) second: Option<Result<Driver<'a>, String>>,
    pub(super) session: Session<'a>,
    pub(super) learnt: Option<Learnt>,
    /// The slots that did not work when this copy began. One may recover, after it has refused some probes.
    pub(super) lapsed_at_start: Vec<Omission>,
    /// What the subject did for the last probe, hashed: its sorts of call and its rewrites.
    pub(super) behaviour: BTreeSet<u64>,
    pub(super) timelines: TimelineProgress,
    pub(super) root_spellings: ServedSpellings,
    /// One that has its root by the real path, while this one has another spelling.
    pub(super) plain_copy: Option<Box<Self>>,
}

/// How far the timelines of one family have got.
#[derive(Default)]
pub(super) struct TimelineProgress {
    /// Whether the subject's records are rid of what other families did.
    pub is_renewed: bool,
    pub shrunk: Vec<(Fault, Requires)>,
    /// Whether a start in the present probe did work of its own among the memories.
    pub has_looked_at_start: bool,
}

/// What is known of the spellings of the root that were asked for last.
#[derive(Default)]
pub(super) struct ServedSpellings {
    pub asked: Vec<RootSpelling>,
    /// Those of them under which the subject works: together if it can, and otherwise one by one.
    pub working: Vec<Vec<RootSpelling>>,
}

impl<'a> Files<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self, Error> {
        Ok(Self {
            second: None,
            session: Session::new(settings)?,
            learnt: None,
            lapsed_at_start: Vec::new(),
            behaviour: BTreeSet::new(),
            timelines: TimelineProgress::default(),
            root_spellings: ServedSpellings::default(),
            plain_copy: None,
        })
    }

    pub fn copier_of(
        settings: &'a Settings,
        learnt: Option<Learnt>,
        habits: Option<Habits>,
    ) -> Box<Copier<'a>> {
        Box::new(move |purpose| {
            Ok(Box::new(Self::like(settings, learnt.clone(), habits.as_ref(), purpose)?))
        })
    }

    /// A further copy of a subject that has been learnt, and that may have shown its `habits`.
    fn like(
        settings: &'a Settings,
        learnt: Option<Learnt>,
        habits: Option<&Habits>,
        purpose: Purpose,
    ) -> Result<Self, Error> {
        let mut copy = Self::new(settings)?;
        match purpose {
            Purpose::Probing => copy.session.driver().hide_writes(true),
            Purpose::WatchingWrites => {}
            Purpose::Locating => copy.session.record_stacks()?,
        }
        if let Some(learnt) = &learnt {
            copy.lapsed_at_start = learnt.apply(&mut copy.session)?;
        }
        habits.inspect(|habits| copy.session.share_habits(habits));
        // The first copy was sent the same, and has reported it.
        copy.session.take_strays();
        Ok(Self { learnt, ..copy })
    }

    pub fn fresh_copy(&self) -> Result<Self, Error> {
        let (settings, habits) = (self.session.settings(), &self.session.site().habits);
        let hides_writes = self.session.launcher().hides_writes;
        let purpose = if hides_writes { Purpose::Probing } else { Purpose::WatchingWrites };
        Self::like(settings, self.learnt.clone(), Some(habits), purpose)
    }

    /// Goes on with a new copy of the subject, in a new arena.
    pub fn start_afresh(&mut self) -> Result<(), Error> {
        (self.second, self.plain_copy) = (None, None);
        self.session.stop();
        let Self { mut session, lapsed_at_start, .. } = self.fresh_copy()?;
        self.lapsed_at_start.extend(lapsed_at_start);
        *session.words() = self.session.words().clone();
        self.session = session;
        Ok(())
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
    pub fn log_strays(&mut self, family: &'static Family, log: &mut Log, start: usize) {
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
