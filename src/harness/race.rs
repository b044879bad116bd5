//! Tries a swap in every window between two system calls of a command.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::error::Error;
use super::kind::{Kind, Requires};
use super::probe::{Evidence, NOT_STAGED, Outcome, Probe, memory_path};
use super::session::Session;
use super::swap::Swap;
use super::trace::Call;
use crate::lab::command::Argument;
use crate::lab::scene::Item;

/// The most windows that are tried in one command.
const MAX_WINDOWS: usize = 400;
/// For how long a command is sent again and again, where the subject cannot be paused.
const RAPID_TIME: Duration = Duration::from_millis(200);
const MIN_RAPID_ROUNDS: usize = 10;

/// How long the link stays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stay {
    ToTheEnd,
    /// This gets past a handler that checks again afterwards.
    OneCall,
}

/// Picks out the calls that look up a name in the root.
struct Scope {
    root: PathBuf,
    bookkeeping: Vec<PathBuf>,
}

impl Scope {
    fn of(session: &Session<'_>) -> Self {
        Self { root: session.arena.real_root(), bookkeeping: session.arena.bookkeeping() }
    }

    fn covers(&self, call: &Call) -> bool {
        let is_own = |path: &Path| self.bookkeeping.iter().any(|own| path.starts_with(own));
        !call.lookups.is_empty()
            && call.paths.iter().any(|path| path.starts_with(&self.root) && !is_own(path))
    }

    fn describe(&self, call: &Call, probe: &Probe) -> String {
        let recount = |path: &PathBuf| {
            path.strip_prefix(&self.root).map_or("*".into(), |rest| probe.recount(rest))
        };
        format!("{}({})", call.name, call.paths.iter().map(recount).collect::<Vec<_>>().join(", "))
    }
}

/// Whether the calls with which the subject reaches a memory are seen. They are not without
/// seccomp, nor if a server that it did not start makes them.
pub(crate) fn can_pause(session: &mut Session<'_>) -> Result<bool, Error> {
    let name = session.words.file();
    let probe =
        Probe::new("", Argument::View).with([Item::memory(&name, "x")]).view(&memory_path(&name));
    session.stage(&probe)?;
    let (scope, mut seen) = (Scope::of(session), false);
    session.exchange(&probe.commands, &mut |paused| seen |= scope.covers(&paused.call()))?;
    session.sweep(&probe)?;
    session.forget()?;
    Ok(seen)
}

/// Runs the probe once for each call that the swap could mislead, with the swap just before it.
pub(crate) fn in_every_window(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
) -> Result<Outcome, Error> {
    let mut findings = Findings::default();
    for stay in [Stay::ToTheEnd, Stay::OneCall] {
        for window in 0.. {
            if window == MAX_WINDOWS {
                let reason = format!("the command makes over {MAX_WINDOWS} calls on one name");
                return Ok(findings.or(Outcome::Skipped(reason)));
            }
            let (outcome, calls) = in_window(session, probe, swap, window, stay)?;
            if window >= calls.len() {
                // Nothing was swapped, so only what a model alone can cause shows here.
                let is_decided =
                    findings.add(probe, &outcome, Requires::Path, "Nothing was swapped.");
                if is_decided || matches!(outcome, Outcome::Skipped(_)) {
                    return Ok(findings.or(outcome));
                }
                break;
            }
            let scope = Scope::of(session);
            let call = |index: usize| {
                calls.get(index).map_or("the reply".into(), |call| scope.describe(call, probe))
            };
            let (requires, when) = match (window, stay) {
                (0, Stay::ToTheEnd) => (
                    Requires::LocalWrite,
                    "The link was there before the first call, so no race is needed.".into(),
                ),
                (_, Stay::ToTheEnd) => (
                    Requires::Race,
                    format!("The swap won between {} and {}.", call(window - 1), call(window)),
                ),
                (_, Stay::OneCall) => (
                    Requires::Race,
                    format!(
                        "The swap won when it was made before {} and undone before {}.",
                        call(window),
                        call(window + 1)
                    ),
                ),
            };
            if findings.add(probe, &outcome, requires, &when) {
                return Ok(findings.or(outcome));
            }
        }
    }
    Ok(findings.or(Outcome::Ran(Vec::new())))
}

fn in_window(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
    window: usize,
    stay: Stay,
) -> Result<(Outcome, Vec<Call>), Error> {
    if !session.stage(probe)? {
        return Ok((session.clear_up(probe, Outcome::Skipped(NOT_STAGED.into()))?, Vec::new()));
    }
    let (scope, mut calls, mut swapped) = (Scope::of(session), Vec::new(), Ok(()));
    let transcript = session.exchange(&probe.commands, &mut |paused| {
        let call = paused.call();
        // A swap before any other call does the same as one before the next of these.
        let matters = calls.is_empty() || call.lookups.iter().any(|path| swap.can_mislead(path));
        if !matters || !scope.covers(&call) {
            return;
        }
        if calls.len() == window {
            swapped = swap.engage();
        } else if calls.len() == window + 1 && stay == Stay::OneCall {
            swap.release();
        }
        calls.push(call);
    })?;
    swapped?;
    swap.release();
    Ok((session.conclude(probe, &transcript)?, calls))
}

/// Sends the command many times while a thread swaps as fast as it can. This needs luck.
pub(crate) fn by_rapid_swapping(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
) -> Result<Outcome, Error> {
    let mut findings = Findings::default();
    let started = Instant::now();
    for _ in (0..).take_while(|&round| round < MIN_RAPID_ROUNDS || started.elapsed() < RAPID_TIME) {
        if !session.stage(probe)? {
            return session.clear_up(probe, findings.or(Outcome::Skipped(NOT_STAGED.into())));
        }
        let answered = AtomicBool::new(false);
        let transcript = thread::scope(|scope| {
            scope.spawn(|| {
                while !answered.load(Ordering::Relaxed) {
                    let _subject_was_first = swap.engage();
                    swap.release();
                }
            });
            let transcript = session.exchange(&probe.commands, &mut |_| {});
            answered.store(true, Ordering::Relaxed);
            transcript
        })?;
        if findings.add(
            probe,
            &session.conclude(probe, &transcript)?,
            Requires::Race,
            "Rapid swapping won.",
        ) {
            break;
        }
    }
    Ok(findings.or(Outcome::Ran(Vec::new())))
}

/// The first evidence of each kind, over the runs of one probe.
#[derive(Default)]
struct Findings(Vec<Evidence>);

impl Findings {
    /// Returns whether there is no need to go on.
    fn add(&mut self, probe: &Probe, outcome: &Outcome, requires: Requires, when: &str) -> bool {
        // Resolving the path first stops a link that is pointed elsewhere, and no other swap.
        let is_repointed = probe.scene.iter().any(|item| matches!(item, Item::Link { .. }));
        for Evidence { kind, text, .. } in outcome.evidence() {
            if self.0.iter().all(|known| known.kind != *kind) {
                let has_cause =
                    is_repointed && requires == Requires::Race && !kind.spans_families();
                let cause = if has_cause { probe.technique.clone() } else { String::new() };
                self.0.push(Evidence {
                    requires,
                    cause,
                    ..Evidence::new(*kind, probe, format!("{text} {when}"))
                });
            }
        }
        self.0.iter().any(|evidence| evidence.kind != Kind::HostPathLeak)
    }

    fn or(self, otherwise: Outcome) -> Outcome {
        if self.0.is_empty() { otherwise } else { Outcome::Ran(self.0) }
    }
}
