//! A whole run: hands the families out to workers, and adds up what they find.

mod budget;
mod function;
mod locate;
pub mod replay;
mod replayed;
mod search;
mod tally;
mod worker;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use tally::Tally;
use worker::{Job, Worker};

use super::execute::Executor;
use super::families::{FAMILIES, Family};
use super::model::error::Error;
use super::model::interface::Interface;
use super::model::settings::Settings;
use super::report::{Finding, Report};

/// How far a run has got.
pub(crate) struct Progress {
    /// The job that a worker has just taken.
    pub stage: &'static str,
    pub started: usize,
    pub total: usize,
}

/// A run's report, and what ended it early, if anything did.
pub(crate) struct Finished {
    pub report: Report,
    pub stopped_by: Option<Error>,
}

/// The jobs of a run. Their results are added up in this order, whoever did them and whenever.
struct Queue<'a> {
    jobs: Vec<Job>,
    next: AtomicUsize,
    is_closed: AtomicBool,
    done: Mutex<Vec<(usize, worker::Done)>>,
    /// What any worker could not see.
    blind_spots: Mutex<BTreeSet<&'static str>>,
    progress: &'a (dyn Fn(Progress) + Sync),
}

pub(crate) fn run(
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Finished, Error> {
    vet(settings)?;
    if let Interface::Function(function) = &settings.interface {
        return Ok(Finished { report: function::run(settings, function)?, stopped_by: None });
    }
    let families = FAMILIES.iter().filter(|family| settings.selects(family.name));
    let mut jobs: Vec<_> = families.map(Job::Family).collect();
    let workers =
        settings.workers().min(if settings.fuzz.is_zero() { jobs.len() } else { usize::MAX });
    jobs.extend((0..workers).filter(|_| !settings.fuzz.is_zero()).map(Job::Search));
    let (next, is_closed, done, blind_spots) = Default::default();
    let queue = Queue { jobs, next, is_closed, done, blind_spots, progress };

    // The first worker speaks for the subject. It starts alone, so that it does all the jobs of a
    // subject that cannot run twice.
    let first = Executor::open(settings)?;
    if !settings.fuzz.is_zero() && first.sandbox().is_none() {
        return Err(Error::new(SEARCH_NEEDS_SANDBOX));
    }
    let mut first = thread::scope(|scope| {
        let help = || Executor::open(settings).map(|executor| drop(queue.work(settings, executor)));
        for _ in 1..workers {
            let _the_others_do_its_share = thread::Builder::new().spawn_scoped(scope, help);
        }
        queue.work(settings, first)
    });
    add_up(settings, &mut first, queue)
}

impl Queue<'_> {
    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    fn work<'s>(&self, settings: &'s Settings, executor: Executor<'s>) -> Executor<'s> {
        let mut worker = Worker::new(settings, executor);
        while !self.is_closed.load(Ordering::Relaxed) {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(&job) = self.jobs.get(index) else { break };
            (self.progress)(Progress { stage: job.name(), started: index, total: self.jobs.len() });
            let done = worker.run(job);
            if done.stopped_by.is_some() {
                self.close();
            }
            self.done.lock().unwrap_or_else(PoisonError::into_inner).push((index, done));
        }
        let executor = worker.into_executor();
        self.blind_spots
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(executor.blind_spots());
        executor
    }
}

fn add_up(
    settings: &Settings,
    executor: &mut Executor<'_>,
    queue: Queue<'_>,
) -> Result<Finished, Error> {
    let mut done = queue.done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    let mut tally = Tally::default();
    tally.record_broken(executor.broken_from_start());
    // Jobs are taken in order, so those that nobody took are the last.
    for job in &queue.jobs[done.len()..] {
        if let Job::Family(family) = job {
            let probes = executor.probes(family);
            worker::not_reached(probes).for_each(|trial| tally.record(family, &trial));
        }
    }
    let (mut stopped_by, mut searched) = (None::<Error>, search::Summary::default());
    for (_, done) in done {
        done.trials.iter().for_each(|(family, trial)| tally.record(family, trial));
        tally.record_broken(&done.broken);
        searched.add(done.searched);
        stopped_by = stopped_by.or(done.stopped_by);
    }
    tally.record_searched(searched.unrecorded, searched.failed);
    executor.gaps().iter().for_each(|gap| tally.record_untested(&gap.argument, &gap.reason));

    let failed_controls = tally.broken().len();
    let mut results = tally.close();
    let titles = || results.findings.iter().map(Finding::title).collect();
    let stopped_by = stopped_by.map(|error| error.with_findings(titles()));
    match stopped_by {
        // A subject that is running and has stopped working leaves no result that can be trusted.
        Some(error) if !error.is_failure_to_start() => return Err(error),
        None if results.summary.probes == failed_controls => {
            let reason = results.skipped.first().map_or("none was selected", |skip| &skip.reason);
            return Err(Error::new(format!("no probe ran: {reason}")));
        }
        _ => {}
    }
    let search = (!settings.fuzz.is_zero()).then(|| searched.note());
    let blind_spots = queue.blind_spots.into_inner().unwrap_or_else(PoisonError::into_inner);
    let notes = search.into_iter().chain(executor.caveats());
    let notes = notes.chain(blind_spots.into_iter().map(Into::into)).collect();
    let sandbox = executor.sandbox();
    locate::annotate(&mut results, executor, stopped_by.is_none())?;
    let mut report = Report::new(settings, sandbox, notes, results);
    report.set_coverage(executor.coverage());
    if let Some(error) = &stopped_by {
        report.set_stopped_by(error.cause());
    }
    Ok(Finished { report, stopped_by })
}

const SEARCH_NEEDS_SANDBOX: &str =
    "a search needs the sandbox, since it may delete the root through a link";

fn vet(settings: &Settings) -> Result<(), Error> {
    let Some(unknown) = settings.only.iter().find(|name| Family::named(name).is_none()) else {
        return Ok(());
    };
    let known = Family::names().join(", ");
    Err(Error::new(format!("there is no family \"{unknown}\". The families are {known}")))
}
