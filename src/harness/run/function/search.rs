//! Generated inputs, past the fixed ones.

use std::time::{Duration, Instant};

use super::Done;
use crate::fuzz::entropy::draw;
use crate::fuzz::hostile::{Hostile, Setting};
use crate::fuzz::shrink::shrink;
use crate::harness::execute::function::Executor;
use crate::harness::families::Family;
use crate::harness::families::function::Input;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Evidence, Trial};
use crate::harness::model::kind::Kind;
use crate::harness::model::settings::Settings;
use crate::lab::payload::words::Words;

/// How many hangs and crashes end a search.
const MAX_HALTS: usize = 2;
/// A longer input takes some functions long. Only a timed search sends it.
const MAX_QUICK_BYTES: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Extent {
    Inputs(usize),
    Time(Duration),
}

pub(super) fn run(
    executor: &mut Executor<'_>,
    settings: &Settings,
    stream: usize,
    extent: Extent,
) -> Result<Done, Error> {
    let (usage, root) = (executor.usage().clone(), executor.layout().root.replace('\\', "/"));
    let setting = Setting { root: &root, directory: &usage.directory, file: &usage.file };
    let mut random = Words::new(settings.seed, &format!("search {stream}"));
    let (mut done, mut seen, mut halts) = (Done::default(), Vec::new(), 0);
    let started = Instant::now();
    while halts < MAX_HALTS {
        let text = draw::<Hostile>(&random.number().to_le_bytes()).text(&setting);
        match extent {
            Extent::Inputs(count) if done.generated == count => break,
            Extent::Inputs(_) if text.len() > MAX_QUICK_BYTES => continue,
            Extent::Time(time) if started.elapsed() >= time => break,
            _ if !settings.selects(executor.suspect(None, &text).name) => continue,
            _ => done.generated += 1,
        }
        let (family, trial) = attempt(executor, &text)?;
        let Some(found) = trial.outcome.evidence().first().cloned() else { continue };
        done.failed += 1;
        halts += usize::from(found.kind.is_halt());
        if seen.contains(&(family.name, fault(&found))) {
            continue;
        }
        seen.push((family.name, fault(&found)));
        // Each try of a hang would cost seconds.
        let is_quick = !found.kind.is_halt();
        done.trials.push(if is_quick {
            shortest(executor, &text, (family, trial))?
        } else {
            (family, trial)
        });
    }
    Ok(done)
}

fn fault(evidence: &Evidence) -> (Kind, String) {
    (evidence.kind, evidence.variant.clone())
}

pub(super) fn attempt(
    executor: &mut Executor<'_>,
    text: &str,
) -> Result<(&'static Family, Trial), Error> {
    let input = Input { needs_sandbox: true, ..Input::new("a generated input", text.into()) };
    executor.run(None, &input)
}

/// What is left of an input says which family it belongs to.
fn shortest(
    executor: &mut Executor<'_>,
    text: &str,
    mut best: (&'static Family, Trial),
) -> Result<(&'static Family, Trial), Error> {
    let wanted = best.1.outcome.evidence().first().map(fault);
    let (mut failure, mut has_halted) = (None, false);
    shrink(text, |shorter| {
        if failure.is_some() || has_halted {
            return false;
        }
        let Ok(tried) = attempt(executor, shorter).map_err(|error| failure = Some(error)) else {
            return false;
        };
        let found = tried.1.outcome.evidence().first().map(fault);
        has_halted = found.as_ref().is_some_and(|(kind, _)| kind.is_halt());
        if found == wanted {
            best = tried;
        }
        found == wanted
    });
    failure.map_or(Ok(best), Err)
}
