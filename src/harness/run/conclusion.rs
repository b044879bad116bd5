//! Makes the report of a run or a replay, however that ended.

use super::handover;
use super::locator::{Locator, locate};
use super::tally::Tally;
use crate::harness::execute::Executor;
use crate::harness::model::error::Error;
use crate::harness::model::settings::Settings;
use crate::harness::model::untested::{Omission, WHOLE_SUBJECT};
use crate::harness::report::{Handout, Report, Screen};

/// A report, and what ended its run early, if anything did.
pub(crate) struct Finished {
    pub report: Report,
    /// The files of `--repro`.
    pub handouts: Vec<Handout>,
    pub stopped_by: Option<Error>,
}

pub(super) fn conclude(
    settings: &Settings,
    executor: &mut dyn Executor<'_>,
    mut tally: Tally,
    stopped_by: Option<Error>,
    locator: Option<Locator<'_>>,
) -> Finished {
    let stopped_by = stopped_by.map(|error| screened(settings, error));
    tally.omit(
        stopped_by
            .iter()
            .map(|error| Omission { what: WHOLE_SUBJECT.into(), why: error.untested() }),
    );
    let (profile, mut results) = (executor.profile(), tally.close());
    if stopped_by.is_none() {
        match locator.and_then(|locator| locator.locate(&results.findings)) {
            Some(located) => results.findings = located,
            None => locate(&mut results.findings, executor),
        }
    }
    let mut report = Report::new(settings, profile, results);
    if let Some(error) = &stopped_by {
        report.set_stopped_by(error.cause());
    }
    let handouts = match &settings.repro {
        Some(folder) => handover::run(settings, executor, &mut report, folder),
        None => Vec::new(),
    };
    Finished { report, handouts, stopped_by }
}

pub(super) fn screened(settings: &Settings, error: Error) -> Error {
    let screen = Screen::new(settings);
    error.rewritten(|text| screen.text(text))
}
