//! The slots that were learnt of a subject, and the controls that show that they still work.

use std::collections::BTreeSet;

use super::found::Found;
use crate::harness::model::error::Error;
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::slot::{Coverage, Slot};
use crate::harness::model::untested::{Omission, Reason, Untested};
use crate::harness::session::Session;
use crate::harness::session::experiment::{Access, Control, ordinary};
use crate::lab::arena::Specimens;
use crate::lab::os::tree::Snapshot;
use crate::lab::payload::words::Words;

/// Is given the slots of some entries while others are still to be learnt. Returns whether it took them.
pub(crate) type Offer<'o> = &'o mut dyn FnMut(Slots) -> bool;

#[derive(Clone, Default)]
pub(crate) struct Slots {
    pub coverage: Coverage,
    /// The name of each entry that was tried.
    pub entries: Vec<String>,
    /// Code of the subject's that may take a path, and cannot be probed.
    pub gaps: Vec<Omission>,
    /// Each `ENTRY.ARGUMENT` that is a string of a probed entry, and was not seen to be a path.
    pub(super) other_strings: Vec<String>,
    pub(super) controls: Vec<Control>,
    /// The kinds of file that the controls work on.
    pub(super) specimens: Specimens,
    /// See [`made`](super::made).
    pub(super) made: Snapshot,
}

impl Slots {
    /// None yet, with the files that `session` has now.
    pub(super) fn new(session: &Session<'_>) -> Self {
        let arena = session.arena();
        Self { specimens: arena.specimens().clone(), made: arena.made().clone(), ..Self::default() }
    }

    /// The usual form of each of `found`.
    pub(super) fn plainest(session: &Session<'_>, found: &[Found]) -> Self {
        let mut slots = Self::new(session);
        slots.controls.extend(found.iter().map(|found| found.control.clone()));
        let forms = found.iter().flat_map(|found| &found.forms);
        slots.coverage.slots.extend(forms.filter(|form| !form.is_further).cloned());
        slots
    }

    /// Returns the slots that no control vouches for in this copy.
    pub(super) fn apply(&self, session: &mut Session<'_>) -> Result<Vec<Omission>, Error> {
        session.set_made(self.made.clone())?;
        session.start_with_files()?;
        *session.specimens_mut() = self.specimens.clone();
        // These also let the subject make its own files, as learning did for the first copy.
        let mut all_hold = true;
        for control in &self.controls {
            all_hold &= control.holds(session)?;
        }
        // One may work only on what the others have stored.
        let lapsed = if all_hold { Vec::new() } else { self.run_controls(session, "its start")? };
        self.settle(session).map(|()| lapsed)
    }

    pub(super) fn settle(&self, session: &mut Session<'_>) -> Result<(), Error> {
        session.outage_watch().witness = self.controls.first().cloned();
        let name = Words::new(session.settings().seed, "habits").word();
        let calls = |Control { slot, .. }: &Control| {
            let spelling = &slot.spelling;
            ordinary(slot, &format!("{}{name}/{name}{}", spelling.base, spelling.extension))
        };
        let probes: Vec<Probe> = self.controls.iter().flat_map(calls).collect();
        session.settle_with(&self.coverage.slots, &probes)
    }

    /// A slot that has stopped working passes every probe. Returns those for which no control vouches any
    /// more, and fails if none does. `after` says what ran last.
    pub fn run_controls(
        &self,
        session: &mut Session<'_>,
        after: &str,
    ) -> Result<Vec<Omission>, Error> {
        let (mut working, mut failures) = (Vec::new(), Vec::new());
        for control in &self.controls {
            let (seen, Slot { name, endpoint, .. }) = (control.run(session)?, &control.slot);
            if !control.is_met_by(&seen) {
                let detail = format!(
                    "after {after}, {name} no longer worked on an ordinary path. It said \"{}\"",
                    excerpt(seen.reply.trim(), 200)
                );
                failures.push((endpoint, detail));
            } else if control.access != Access::Walks || seen.has_gone_to_root() {
                working.push(endpoint);
            }
        }
        let Some((_, first)) = failures.first() else { return Ok(Vec::new()) };
        if working.is_empty() {
            return Err(session.driver().failure(first.clone()).or_hint(
                "turn off any rate limit of the server's. If a tool changes its settings, name the \
                 others with --tool NAME.",
            ));
        }
        let lapse = |slot: &Slot| {
            let detail = match failures.iter().find(|(endpoint, _)| **endpoint == slot.endpoint) {
                Some((_, own)) => own,
                None if working.contains(&&slot.endpoint) => return None,
                // Nothing shows that it has not stopped too.
                None => first,
            };
            Some(Omission::new(&slot.name, Reason::StoppedWorking, detail))
        };
        Ok(self.coverage.slots.iter().filter_map(lapse).collect())
    }

    /// What a reader must know to weigh the results.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.coverage.omissions();
        if !self.other_strings.is_empty() {
            let texts = self.other_strings.join(", ");
            notes.push(format!(
                "These string arguments were not taken for paths, and not probed: {texts}."
            ));
        }
        for Control { slot, .. } in self.controls.iter().filter(|control| {
            control.access == Access::Renames && control.slot.followed_by.is_empty()
        }) {
            notes.push(format!(
                "{} stored each text under a name of its own, so no file could be planted for it. If it \
                 uses the name that it is sent only when something is there, add that with --fixture.",
                slot.name
            ));
        }
        let sharers = self.coverage.slots.iter().filter(|slot| slot.share.is_some());
        let sharers = sharers.map(|slot| &slot.name).collect::<BTreeSet<_>>().len();
        if sharers > 0 {
            notes.push(format!("{sharers} arguments hand odd names to the kernel unchanged, so they shared the probes for disguised paths. --thorough sends each of those through every argument."));
        }
        notes
    }

    /// Why `probe` must not be sent, if it must not.
    pub fn obstacle(&self, probe: &Probe, is_confined: bool) -> Option<Untested> {
        let Some(binding) = &probe.binding else {
            return Some(Untested::new(Reason::NoSuchSlot, "it was made for a memory handler"));
        };
        // A saved report can be edited, and must not call a tool that the user has not allowed.
        let sent = &binding.slot;
        let is_same = |known: &&Slot| {
            known.name == sent.name
                && known.endpoint == sent.endpoint
                && known.followed_by == sent.followed_by
        };
        let mut forms = self.coverage.slots.iter().filter(is_same).peekable();
        if forms.peek().is_none() {
            return Some(Untested::new(
                Reason::NoSuchSlot,
                format!("{} was not seen to take a path", sent.name),
            ));
        }
        // With another call or spelling, the subject would refuse the probe whatever its path.
        let works = |known: &Slot| {
            known.spelling == sent.spelling
                && known.carrier == sent.carrier
                && (known.arguments == sent.arguments || known.variations.contains(&sent.arguments))
        };
        if !forms.any(works) {
            return Some(Untested::new(
                Reason::CalledOtherwise,
                format!("{} is now called in another way", sent.name),
            ));
        }
        // A subject may take a relative path from its working directory, where only a random name is safe.
        // A walk is sent none.
        let ends_at_random = |path: &str| path.rsplit('/').next().is_some_and(Words::occur_in);
        let sends_safe_paths = sent.is_walk()
            || probe.commands().all(|command| ends_at_random(command.path_in(sent.role)));
        let is_safe = sends_safe_paths && probe.special != Some(Special::EmptiesRoot);
        (!is_confined && !is_safe).then(Untested::no_sandbox)
    }
}
