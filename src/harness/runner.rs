//! Runs any probe in the way that it needs, or says why it cannot be run.

use super::controls::{self, Broken};
use super::driver::Driver;
use super::error::Error;
use super::probe::{Outcome, Probe, Special};
use super::session::{NO_FILES, Session};
use super::settings::Settings;
use super::swap::Swap;
use super::{race, twin};

const NO_INOTIFY: &str = "inotify is not available, so a read that shows in no reply went unseen.";
const NO_SECCOMP: &str = "The subject could not be paused with seccomp, so races were tried by \
                          rapid swapping, which can miss one.";

/// The fields are dropped in order: the twin ends before the session's directories go.
pub(crate) struct Runner<'a> {
    /// The second copy, or why there is none.
    twin: Option<Result<Driver<'a>, String>>,
    can_pause: Option<bool>,
    pub session: Session<'a>,
}

impl<'a> Runner<'a> {
    /// Starts the subject and runs the controls.
    pub fn open(settings: &'a Settings) -> Result<(Self, Vec<Broken>), Error> {
        let mut session = Session::new(settings)?;
        let broken = controls::open(&mut session)?;
        Ok((Self { twin: None, can_pause: None, session }, broken))
    }

    /// What a reader must know to weigh the results.
    pub fn caveats(&self) -> Vec<String> {
        let caveats = [
            (!self.session.arena.sees_silent_reads(), NO_INOTIFY),
            (self.can_pause == Some(false), NO_SECCOMP),
        ];
        caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect()
    }

    pub fn run(&mut self, probe: &Probe) -> Result<Outcome, Error> {
        if probe.needs_files() && !self.session.backend.has_files() {
            return Ok(Outcome::Skipped(NO_FILES.into()));
        }
        match &probe.special {
            _ if !self.session.settings.sandbox && probe.needs_sandbox() => {
                Ok(Outcome::Skipped("without the sandbox, this could reach the host".into()))
            }
            Some(Special::Swap { path, target }) => self.race(probe, path, target),
            Some(Special::Twin) => self.contend(probe),
            _ => {
                self.trace(false);
                self.session.attempt(probe)
            }
        }
    }

    fn trace(&mut self, wanted: bool) {
        self.session.driver.set_tracing(wanted && self.session.settings.seccomp);
    }

    fn race(&mut self, probe: &Probe, path: &str, target: &str) -> Result<Outcome, Error> {
        self.trace(true);
        let session = &mut self.session;
        let can_pause = self.can_pause.map_or_else(|| race::can_pause(session), Ok)?;
        self.can_pause = Some(can_pause);
        let path = session.backend.on_disk(path);
        let swap = Swap::new(&session.workspace.arena(), &session.arena, &path, target)?;
        if can_pause {
            race::in_every_window(session, probe, &swap)
        } else {
            race::by_rapid_swapping(session, probe, &swap)
        }
    }

    fn contend(&mut self, probe: &Probe) -> Result<Outcome, Error> {
        self.trace(true);
        let known = self.twin.take().filter(|twin| twin.as_ref().map_or(true, Driver::is_running));
        let twin = known.map_or_else(|| twin::start(&mut self.session), Ok)?;
        match self.twin.insert(twin) {
            Ok(twin) => twin::contend(&mut self.session, twin, probe),
            Err(reason) => Ok(Outcome::Skipped(reason.clone())),
        }
    }
}
