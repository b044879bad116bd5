//! Times the sides of a ratio in turns, so that a machine that drifts affects them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode};

const ROUNDS_VARIABLE: &str = "PATHWARDEN_BENCH_ROUNDS";

/// One way to do the work.
pub struct Side<'a> {
    name: &'a str,
    time: Box<dyn FnMut(u64) -> Duration + 'a>,
}

impl<'a> Side<'a> {
    /// Does `work` on each of `inputs`, over and over.
    pub fn over<I, O>(name: &'a str, inputs: &'a [I], mut work: impl FnMut(&I) -> O + 'a) -> Self {
        let mut inputs = inputs.iter().cycle();
        Self::timing_itself(name, move |count| {
            timed(|| {
                for input in inputs.by_ref().take(count as usize) {
                    black_box(work(black_box(input)));
                }
            })
        })
    }

    /// Repeats `step`, which says how much of its time counts: preparing and undoing do not.
    pub fn stepping(name: &'a str, mut step: impl FnMut() -> Duration + 'a) -> Self {
        Self::timing_itself(name, move |count| (0..count).map(|_| step()).sum())
    }

    fn timing_itself(name: &'a str, time: impl FnMut(u64) -> Duration + 'a) -> Self {
        Self { name, time: Box::new(time) }
    }
}

/// How long `work` takes.
pub fn timed<O>(work: impl FnOnce() -> O) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// Criterion, set to many short rounds. Its own flags still apply.
pub struct Comparisons {
    criterion: Criterion,
    rounds: usize,
}

impl Comparisons {
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .warm_up_time(Duration::from_millis(20))
            .measurement_time(Duration::from_millis(60))
            .sample_size(10)
            .nresamples(2000)
            .configure_from_args();
        let rounds = std::env::var(ROUNDS_VARIABLE).map_or(Ok(3), |rounds| rounds.parse());
        let rounds = rounds.unwrap_or_else(|_| panic!("{ROUNDS_VARIABLE} must be a number"));
        Self { criterion, rounds }
    }

    /// Records each result as `work/side/round`. Each round reverses the order of the last.
    pub fn run<'a>(&mut self, work: &str, sides: impl IntoIterator<Item = Side<'a>>) {
        let mut sides = Vec::from_iter(sides);
        let mut group = self.criterion.benchmark_group(work);
        group.sampling_mode(SamplingMode::Flat);
        for round in 1..=self.rounds {
            for side in &mut sides {
                let id = BenchmarkId::new(side.name, round);
                group.bench_function(id, |bencher| bencher.iter_custom(&mut side.time));
            }
            sides.reverse();
        }
        group.finish();
    }
}
