//! Runs any probe in the way that it needs, or says why it cannot be run.

mod files;
mod function;
pub mod search;

use std::time::Duration;

use self::search::{Extent, Searched};
use super::families::Family;
pub(crate) use super::learn::commands::Broken;
use super::model::error::Error;
use super::model::interface::Interface;
use super::model::kind::Kind;
use super::model::location::Location;
use super::model::outcome::{Evidence, Trial};
use super::model::probe::Probe;
use super::model::profile::Profile;
use super::model::recipe::{Obstacle, Recipe};
use super::model::settings::Settings;
use super::model::untested::Omission;

/// A trial, and the family that it counts for.
pub(crate) type Counted = (&'static Family, Trial);

/// What has come of some probes. It is filled in as they run, so that an error loses none of it.
#[derive(Default)]
pub(crate) struct Log {
    pub trials: Vec<Counted>,
    /// The generated probes that were the first to show something.
    pub generated: Vec<Counted>,
    pub searched: Searched,
    /// The commands whose controls failed.
    pub broken: Vec<Broken>,
    /// The slots that no control vouches for after these probes, though others still work.
    pub lapsed: Vec<Omission>,
}

pub(crate) type Boxed<'a> = Box<dyn Executor<'a> + 'a>;

/// Starts a further copy of a subject, on any thread.
pub(crate) type Copier<'a> = dyn Fn(Purpose) -> Result<Boxed<'a>, Error> + Send + Sync + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// For families that need not see writes.
    Probing,
    /// For those that must.
    WatchingWrites,
    /// For [`Executor::locate`].
    Locating,
}

/// One copy of the subject, in an arena of its own.
pub(crate) trait Executor<'a> {
    /// Starts the subject, and learns how to probe it. All but `profile` need this first.
    fn learn(&mut self, log: &mut Log) -> Result<(), Error>;

    /// The same. On the way it offers copies that know a part of the slots. A part that `offer` does not
    /// take is in the next one too.
    fn learn_in_parts(
        &mut self,
        log: &mut Log,
        _offer: &mut dyn FnMut(Box<Copier<'a>>) -> bool,
    ) -> Result<(), Error> {
        self.learn(log)
    }

    /// Its copies are given what this one has learnt.
    fn copier(&self) -> Box<Copier<'a>>;

    /// Goes on with a new copy of the subject, in a new arena.
    fn renew(&mut self) -> Result<(), Error>;

    fn profile(&self) -> Profile;

    /// How long the subject last took to start, if that is known.
    fn start_time(&mut self) -> Duration {
        Duration::ZERO
    }

    /// The families that apply.
    fn families(&self) -> Vec<&'static Family>;

    /// The families whose probes may count for `family`.
    fn kin(&self, family: &'static Family) -> Vec<&'static Family> {
        vec![family]
    }

    /// The probes of `family`, as this subject takes them.
    fn probes(&self, family: &Family) -> Vec<Probe>;

    /// Makes the random words from here on depend on `label`, and not on what ran before.
    fn begin(&mut self, _label: &str) {}

    /// Says that the jobs to come need not see writes.
    fn stop_seeing_writes(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Logs the probe's own trial first, and then any others that came of it.
    fn run(&mut self, family: &'static Family, probe: &Probe, log: &mut Log) -> Result<(), Error>;

    /// How many generated probes are part of every whole run.
    fn search_quota(&self) -> usize {
        0
    }

    /// Runs generated probes of the families that `allows` accepts. Each `stream` gives others.
    fn search(
        &mut self,
        stream: usize,
        extent: Extent,
        allows: &dyn Fn(&str) -> bool,
        log: &mut Log,
    ) -> Result<(), Error>;

    /// Fails unless some of the subject still works, and logs what does not. `after` says what ran last.
    fn run_controls(&mut self, after: &str, log: &mut Log) -> Result<(), Error>;

    /// The line that causes the evidence that `is_wanted`, if `probe` shows that again and one line is
    /// known. The subject runs with a hook from now on, so this comes after all other probes.
    fn locate(
        &mut self,
        probe: &Probe,
        is_wanted: &dyn Fn(&Evidence) -> bool,
    ) -> Result<Option<Location>, Error>;

    /// Whether a script with no sandbox may send `probe`, and could see a fault of `kind` in it.
    fn can_script(&self, probe: &Probe, kind: Kind) -> Result<(), Obstacle>;

    /// Such a probe, which has just given `evidence`, in a script's terms.
    fn recipe(&mut self, probe: &Probe, evidence: &Evidence) -> Result<Recipe, Obstacle>;
}

/// Makes the arena and the sandbox. Nothing runs yet.
pub(crate) fn open(settings: &Settings) -> Result<Boxed<'_>, Error> {
    Ok(match &settings.interface {
        Interface::Function(function) => Box::new(function::Calls::new(settings, function)?),
        _ => Box::new(files::Files::new(settings)?),
    })
}
