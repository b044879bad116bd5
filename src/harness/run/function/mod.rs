//! A whole run against one function.

mod answer;
pub(super) mod replay;
mod search;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use search::Extent;

use super::budget::Budget;
use super::tally::Tally;
use crate::harness::execute::function::Executor;
use crate::harness::families::Family;
use crate::harness::families::function::{families, inputs};
use crate::harness::model::error::Error;
use crate::harness::model::evidence::Trial;
use crate::harness::model::function::{Function, Placing, Shape};
use crate::harness::model::settings::Settings;
use crate::harness::report::{Finding, Report};

/// How many generated inputs follow the fixed ones in every whole run.
const GENERATED: usize = 1000;

#[derive(Clone, Copy)]
enum Job {
    Family(&'static Family),
    /// With the number of its stream of random inputs.
    Search(usize, Extent),
}

/// What a job gave.
#[derive(Default)]
struct Done {
    trials: Vec<(&'static Family, Trial)>,
    /// How many inputs a search generated, and how many of them failed.
    generated: usize,
    failed: usize,
}

pub(super) fn run(settings: &Settings, function: &Function) -> Result<Report, Error> {
    let mut first = Executor::open(settings, function)?;
    let is_searching = !settings.fuzz.is_zero();
    if is_searching && first.sandbox().is_none() {
        return Err(Error::new(
            "a search needs the sandbox, since a function may act on its input",
        ));
    }
    let selected = families(function).filter(|family| settings.selects(family.name));
    let mut jobs: Vec<_> = selected.map(Job::Family).collect();
    if jobs.is_empty() {
        let names: Vec<_> = families(function).map(|family| family.name).collect();
        let hint = format!("for this function, --only takes {}.", names.join(", "));
        return Err(Error::new("no probe ran: no family that was named applies").or_hint(hint));
    }
    if settings.only.is_empty() && first.sandbox().is_some() {
        jobs.push(Job::Search(0, Extent::Inputs(GENERATED)));
    }
    // The fixed inputs take about as long as it does to start a second copy.
    let workers =
        if is_searching { settings.workers() } else { settings.jobs.map_or(1, NonZeroUsize::get) };
    let timed = |stream| Job::Search(stream, Extent::Time(settings.fuzz));
    jobs.extend((1..=workers).filter(|_| is_searching).map(timed));

    let next = AtomicUsize::new(0);
    let work = |executor: &mut Executor<'_>| {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(&job) = jobs.get(index) else { return done };
            let result = do_job(executor, settings, job);
            if result.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut done = thread::scope(|scope| {
        // If the subject cannot run twice, the first copy does all.
        let helper = || Executor::open(settings, function).map(|mut executor| work(&mut executor));
        let others = (1..workers.min(jobs.len()))
            .map(|_| thread::Builder::new().spawn_scoped(scope, helper));
        let others: Vec<_> = others.flatten().collect();
        let mut done = work(&mut first);
        for other in others {
            let theirs = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            done.extend(theirs.unwrap_or_default());
        }
        done
    });
    done.sort_by_key(|(index, _)| *index);
    add_up(settings, function, &first, done.into_iter().map(|(_, done)| done))
}

fn do_job(executor: &mut Executor<'_>, settings: &Settings, job: Job) -> Result<Done, Error> {
    let (done, after) = match job {
        Job::Family(family) => {
            let trials = run_family(executor, family)?;
            (Done { trials, ..Done::default() }, format!("the {} probes", family.name))
        }
        Job::Search(stream, extent) => {
            (search::run(executor, settings, stream, extent)?, "the search".into())
        }
    };
    executor.run_control(&after).map(|()| done)
}

fn run_family(
    executor: &mut Executor<'_>,
    family: &'static Family,
) -> Result<Vec<(&'static Family, Trial)>, Error> {
    let (mut budget, mut trials) = (Budget::default(), Vec::new());
    for input in inputs(family, executor.layout(), executor.usage()) {
        let is_spent =
            budget.has_halted().then(|| budget.exhausted(&executor.skip(&input, "").probe));
        let (blamed, trial) = match is_spent.flatten() {
            Some(reason) => (family, executor.skip(&input, reason)),
            None => executor.run(Some(family), &input)?,
        };
        budget.note(&trial.probe, &trial.outcome);
        trials.push((blamed, trial));
    }
    Ok(trials)
}

fn add_up(
    settings: &Settings,
    function: &Function,
    executor: &Executor<'_>,
    jobs: impl Iterator<Item = Result<Done, Error>>,
) -> Result<Report, Error> {
    let (mut tally, mut ids) = (Tally::default(), Vec::new());
    let (mut generated, mut failed, mut recorded) = (0, 0, 0);
    for done in jobs {
        let done = match done {
            Ok(done) => done,
            Err(error) => {
                return Err(error
                    .with_findings(tally.close().findings.iter().map(Finding::title).collect()));
            }
        };
        for (family, trial) in &done.trials {
            let found = trial.outcome.evidence().first();
            let id = found.map(|found| Finding::id_of(family, found));
            let is_new = id.filter(|id| !ids.contains(id)).map(|id| ids.push(id)).is_some();
            // A generated input is in the matrix only if it is the first to show something.
            if done.generated == 0 || is_new {
                tally.record(family, trial);
                recorded += usize::from(done.generated > 0);
            }
        }
        (generated, failed) = (generated + done.generated, failed + done.failed);
    }
    tally.record_searched(generated - recorded, failed - recorded);
    let results = tally.close();
    if results.summary.probes == 0 {
        let reason = results.skipped.first().map_or("none was selected", |skip| &skip.reason);
        return Err(Error::new(format!("no probe ran: {reason}")));
    }
    let searched = (generated > 0).then(|| format!("{generated} of the inputs were generated."));
    let notes = searched.into_iter().chain(caveats(function, executor)).collect();
    let answer = answer::to_the_question(settings, function, &results);
    let mut report = Report::new(settings, executor.sandbox(), notes, results);
    report.set_answer(answer);
    Ok(report)
}

/// What a reader must know to weigh the results.
fn caveats(function: &Function, executor: &Executor<'_>) -> impl Iterator<Item = String> {
    let usage = executor.usage();
    let placing = match (function.shape, usage.placing) {
        (Shape::Join, Placing::Joined) => {
            Some("Its results are relative, so they were joined to the root.")
        }
        (_, Placing::Appended) => {
            Some("Its results start with a slash, so they were added to the root's text.")
        }
        _ => None,
    };
    let windows = "Windows' rules were applied to the text of each result, with no disk, so links \
                   were not tried. Windows 11 takes fewer names for devices than these rules do.";
    let start =
        (!usage.directory.is_empty()).then(|| format!("Inputs start with {}.", usage.directory));
    placing.into_iter().chain(function.windows.then_some(windows)).map(String::from).chain(start)
}
