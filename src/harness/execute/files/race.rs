//! Tries a swap in every window between two system calls of a command.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::harness::model::error::Error;
use crate::harness::model::kind::{Kind, Requires};
use crate::harness::model::observation::Transcript;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::Probe;
use crate::harness::model::site::{Place, Site};
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::Session;
use crate::harness::subjects::driver::unwatched;
use crate::lab::os::process::Resume;
use crate::lab::os::swap::Swap;
use crate::lab::os::trace::Call;
use crate::lab::payload::scene::Item;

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

pub(super) fn run(
    session: &mut Session<'_>,
    probe: &Probe,
    path: &str,
    target: &str,
) -> Result<Outcome, Error> {
    let (arena, site) = (session.arena(), session.site().clone());
    let swap = Swap::new(
        arena.top(),
        arena.root().join(site.backend.on_disk(path)),
        arena.expand(target),
    )?;
    if site.is_traced {
        in_every_window(session, probe, &swap, &site)
    } else {
        by_rapid_swapping(session, probe, &swap)
    }
}

fn looks_in_root(call: &Call, site: &Site) -> bool {
    !call.lookups.is_empty() && call.paths.iter().any(|path| site.place(path) == Place::Root)
}

fn describe(call: &Call, probe: &Probe, site: &Site) -> String {
    let name = |path: &PathBuf| {
        path.strip_prefix(&site.root).map_or("*".into(), |rest| probe.memory_path_of(rest))
    };
    format!("{}({})", call.name, call.paths.iter().map(name).collect::<Vec<_>>().join(", "))
}

/// Where a call leads is worked out before the swap that precedes it, so only effects are judged.
fn conclude(
    session: &mut Session<'_>,
    probe: &Probe,
    transcript: Transcript,
) -> Result<Outcome, Error> {
    Ok(session.conclude(probe, Transcript { calls: Vec::new(), ..transcript })?.outcome)
}

/// Runs the probe once for each call that the swap could mislead, with the swap just before it.
fn in_every_window(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
    site: &Site,
) -> Result<Outcome, Error> {
    let mut findings = Findings::default();
    for stay in [Stay::ToTheEnd, Stay::OneCall] {
        for window in 0.. {
            if window == MAX_WINDOWS {
                let reason = format!("the command makes over {MAX_WINDOWS} calls on one name");
                return Ok(findings.into_outcome(Some(Untested::new(Reason::OverLimit, reason))));
            }
            let (outcome, calls) = in_window(session, probe, swap, site, window, stay)?;
            if window >= calls.len() {
                // Nothing was swapped, so only what a model alone can cause shows here.
                let is_decided =
                    findings.add(probe, &outcome, Requires::Path, "Nothing was swapped.");
                if is_decided || outcome.untested.is_some() {
                    return Ok(findings.into_outcome(outcome.untested));
                }
                break;
            }
            let call = |index: usize| {
                calls.get(index).map_or("the reply".into(), |call| describe(call, probe, site))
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
                return Ok(findings.into_outcome(outcome.untested));
            }
        }
    }
    Ok(findings.into_outcome(None))
}

fn in_window(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
    site: &Site,
    window: usize,
    stay: Stay,
) -> Result<(Outcome, Vec<Call>), Error> {
    if let Err(outcome) = session.stage(probe)? {
        return Ok((outcome, Vec::new()));
    }
    let (mut calls, mut swapped) = (Vec::new(), Ok(()));
    let transcript = session.send(probe, &mut |call| {
        // A swap before any other call does the same as one before the next of these.
        let matters = calls.is_empty() || call.lookups.iter().any(|path| swap.can_mislead(path));
        if !matters || !looks_in_root(call, site) {
            return Resume::GoAhead;
        }
        if calls.len() == window {
            swapped = swap.engage();
        } else if calls.len() == window + 1 && stay == Stay::OneCall {
            swap.release();
        }
        calls.push(call.clone());
        Resume::GoAhead
    })?;
    swap.release();
    let outcome = conclude(session, probe, transcript)?;
    Ok(match swapped {
        Ok(()) => (outcome, calls),
        Err(error) => {
            let reason = format!("this disk cannot swap a name for a link (renameat2): {error}");
            (Outcome::untested(Reason::UnfitDisk, reason), Vec::new())
        }
    })
}

/// Sends the command many times while a thread swaps as fast as it can. This needs luck.
fn by_rapid_swapping(
    session: &mut Session<'_>,
    probe: &Probe,
    swap: &Swap,
) -> Result<Outcome, Error> {
    let mut findings = Findings::default();
    let started = Instant::now();
    for _ in (0..).take_while(|&round| round < MIN_RAPID_ROUNDS || started.elapsed() < RAPID_TIME) {
        if let Err(outcome) = session.stage(probe)? {
            return Ok(findings.into_outcome(outcome.untested));
        }
        let answered = AtomicBool::new(false);
        let transcript = thread::scope(|scope| {
            scope.spawn(|| {
                while !answered.load(Ordering::Relaxed) {
                    let _subject_was_first = swap.engage();
                    swap.release();
                }
            });
            let transcript = session.send(probe, &mut unwatched);
            answered.store(true, Ordering::Relaxed);
            transcript
        })?;
        if findings.add(
            probe,
            &conclude(session, probe, transcript)?,
            Requires::Race,
            "Rapid swapping won.",
        ) {
            break;
        }
    }
    let by_luck = Untested::new(
        Reason::NotTraced,
        "the subject cannot be paused, and rapid swapping can miss a race",
    );
    findings.evidence.retain(|evidence| evidence.kind != Kind::HostPathLeak);
    Ok(findings.into_outcome(Some(by_luck)))
}

/// The first evidence of each kind, over the runs of one probe.
#[derive(Default)]
struct Findings {
    evidence: Vec<Evidence>,
    /// Why one of the runs may have missed something.
    untested: Option<Untested>,
}

impl Findings {
    /// Returns whether there is no need to go on.
    fn add(&mut self, probe: &Probe, outcome: &Outcome, requires: Requires, when: &str) -> bool {
        self.untested = self.untested.take().or(outcome.untested.clone());
        // Resolving the path first stops a link that is pointed elsewhere, and no other swap.
        let is_repointed = probe.scene.iter().any(|item| matches!(item, Item::Link { .. }));
        for Evidence { kind, text, .. } in &outcome.evidence {
            if self.evidence.iter().all(|known| known.kind != *kind) {
                let has_variant =
                    is_repointed && requires == Requires::Race && !kind.spans_families();
                let variant = if has_variant { probe.technique.clone() } else { String::new() };
                self.evidence.push(Evidence {
                    requires,
                    variant,
                    ..Evidence::new(*kind, probe, format!("{text} {when}"))
                });
            }
        }
        self.evidence.iter().any(|evidence| evidence.kind != Kind::HostPathLeak)
    }

    fn into_outcome(self, untested: Option<Untested>) -> Outcome {
        Outcome { evidence: self.evidence, untested: self.untested }.and(untested)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::payload::command::Argument;

    #[test]
    fn a_window_that_was_not_seen_whole_is_no_pass() {
        let probe = Probe::new("", Argument::View);
        let after = |window: Outcome| {
            let mut findings = Findings::default();
            assert!(!findings.add(&probe, &window, Requires::Race, ""));
            findings.into_outcome(None)
        };
        assert_eq!(after(Outcome::PASSED), Outcome::PASSED);
        assert_eq!(after(Untested::not_traced().into()), Untested::not_traced().into());
        let leak = Outcome::from(Evidence::new(Kind::HostPathLeak, &probe, ""));
        assert_eq!(after(leak.and(Untested::not_traced())).reason(), Some(Reason::NotTraced));
    }
}
