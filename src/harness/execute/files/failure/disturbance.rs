//! Makes each call with which a command writes fail in turn, or kills the subject there.

use std::path::{Path, PathBuf};

use super::{retry, text};
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::site::Site;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::failed_writes::{Aftermath, Undisturbed};
use crate::harness::session::Session;
use crate::lab::os::process::Resume;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::os::tree::{Node, Tree};
use crate::lab::payload::command::Command;
use crate::lab::payload::scene::Item;

/// The most calls that are tried in one command.
const MAX_WINDOWS: usize = 64;

pub(super) fn run(session: &mut Session<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let (Some(Item::File { text: old, .. }), Some(command)) =
        (probe.scene.first(), probe.command(0))
    else {
        return Ok(Outcome::untested(Reason::NotStaged, "the probe edits no memory"));
    };
    if !session.site().is_traced {
        return Ok(Untested::not_traced().into());
    }
    let (site, tree) = (session.site().clone(), Tree::open(session.arena().top())?);
    let kills = probe.special == Some(Special::Killed);
    Injector {
        root: session.arena().root().into(),
        session,
        probe,
        command,
        site,
        tree,
        kills,
        restarted_for: None,
    }
    .run(old)
}

struct Injector<'s, 'a> {
    session: &'s mut Session<'a>,
    probe: &'s Probe,
    command: &'s Command,
    site: Site,
    /// The arena, and the root in it.
    tree: Tree,
    root: PathBuf,
    kills: bool,
    /// The last window for which the subject was started again.
    restarted_for: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Twist {
    None,
    /// The memory has settled, and has been viewed.
    Cached,
    /// A person saves the memory before the subject is heard from again.
    SavedMeanwhile,
}

/// A full disk does not stop a removal or a change of mode, but a kill may come before either.
fn is_window(site: &Site, kills: bool, call: &Call) -> bool {
    let writes =
        matches!(call.effect, Effect::Write | Effect::Change) || kills && call.effect.alters();
    writes && call.paths.iter().any(|path| site.is_storage(path))
}

/// What the files of the command's memories hold.
fn on_disk(tree: &Tree, root: &Path, command: &Command) -> Vec<String> {
    command.changed_paths().into_iter().map(|path| text::on_disk(tree, root, path)).collect()
}

impl Injector<'_, '_> {
    fn run(&mut self, old: &str) -> Result<Outcome, Error> {
        if let Err(outcome) = self.session.stage(self.probe)? {
            return Ok(outcome);
        }
        // Each window's call, and the files just before it, which is what a kill there would leave.
        let mut windows = Vec::new();
        let transcript = self.session.send(self.probe, &mut |call| {
            if is_window(&self.site, self.kills, call) {
                windows.push((call.clone(), on_disk(&self.tree, &self.root, self.command)));
            }
            Resume::GoAhead
        })?;
        let (reply, new) =
            (transcript.last_reply().into(), self.texts()?.0.pop().unwrap_or_default());
        let usual = Undisturbed { old: old.into(), new, reply };
        let outcome = self.session.conclude(self.probe, transcript)?.outcome;
        if !outcome.has_passed() {
            return Ok(outcome);
        }
        if usual.is_unchanged() && self.command.name() != "rename" {
            // A create may be refused over a memory, and a slot need not do all that its job's command does.
            let must_edit = self.probe.binding.is_none() && self.command.name() != "create";
            return Ok(outcome.and(must_edit.then(|| {
                Untested::new(Reason::ControlFailed, "the edit did not work with no failure")
            })));
        }
        if windows.is_empty() {
            return Ok(Outcome::untested(Reason::WritesNoFile, "the subject writes to no file"));
        }
        for (window, (call, before)) in windows.iter().enumerate() {
            if window == MAX_WINDOWS {
                return Ok(Outcome::untested(
                    Reason::OverLimit,
                    format!("the command writes in over {MAX_WINDOWS} calls"),
                ));
            }
            // A kill costs a start, so it is spared where the files show that it would do no harm, or
            // else in the middle of a run of like calls.
            let is_like = |other: Option<&(Call, _)>| {
                other.is_some_and(|(other, _)| {
                    (other.name, &other.paths) == (call.name, &call.paths)
                })
            };
            let is_spared = match self.site.is_verbatim {
                true => usual.survives_in(before),
                false => is_like(windows[..window].last()) && is_like(windows.get(window + 1)),
            };
            let is_no_write =
                self.probe.special == Some(Special::ShortWrite) && !call.writes_data();
            // A start may finish what its records say is pending: just before the files change, and after.
            let differs = |other: Option<&(Call, Vec<String>)>| {
                other.is_some_and(|(_, texts)| texts != before)
            };
            let recovers = self.kills && self.site.habits.keeps_records && self.site.is_verbatim;
            let is_pending = recovers && differs(windows.get(window + 1));
            let is_just_done =
                recovers && (differs(windows[..window].last()) || window + 1 == windows.len());
            if self.kills && is_spared && !is_pending && !is_just_done || is_no_write {
                continue;
            }
            let mut twists = vec![Twist::None];
            twists.extend(is_pending.then_some(Twist::SavedMeanwhile));
            let is_first_failure = self.probe.special == Some(Special::FailedWrite) && window == 0;
            twists.extend(
                (is_first_failure && self.command.destination().is_none()).then_some(Twist::Cached),
            );
            for twist in twists {
                if let Some(end) = self.disturb(window, call, &usual, twist)? {
                    return Ok(end);
                }
            }
        }
        Ok(Outcome::PASSED)
    }

    /// Returns the probe's outcome, if this window decides it.
    fn disturb(
        &mut self,
        window: usize,
        failing: &Call,
        usual: &Undisturbed,
        twist: Twist,
    ) -> Result<Option<Outcome>, Error> {
        if let Err(outcome) = self.session.stage(self.probe)? {
            return Ok(Some(outcome));
        }
        if twist == Twist::Cached {
            self.session.let_files_settle();
            self.texts()?;
        }
        let (call, at_first) = (failing.name, on_disk(&self.tree, &self.root, self.command));
        let (mut count, mut was_hit, mut has_failed_record) = (0, false, false);
        let transcript = self.session.send(self.probe, &mut |call| {
            if !is_window(&self.site, self.kills, call) {
                return Resume::GoAhead;
            }
            count += 1;
            // A disk that is full stays so, though it can still be synced, and names moved on it.
            let is_hit = count == window + 1 || was_hit && call.writes_data();
            was_hit |= is_hit;
            has_failed_record |= is_hit && self.site.is_record(call);
            match self.probe.special {
                _ if !is_hit => Resume::GoAhead,
                Some(Special::Killed) => Resume::Kill,
                Some(Special::ShortWrite) if count == window + 1 => Resume::ShortWrite,
                _ => Resume::NoSpace,
            }
        })?;
        // A subject may stop writing for good after one failure. A new process writes again.
        if count == 0 && transcript.halt.is_none() {
            self.session.repair(self.probe, false)?;
            if self.restarted_for.replace(window) == Some(window) {
                return Ok(Some(Outcome::untested(
                    Reason::StoppedWorking,
                    "after a failed write, the subject no longer wrote",
                )));
            }
            self.session.stop();
            return self.disturb(window, failing, usual, twist);
        }
        let saved =
            (twist == Twist::SavedMeanwhile).then(|| self.save_as_a_person()).transpose()?;
        let at_reply = on_disk(&self.tree, &self.root, self.command);
        // A record that is cut short may show only at the next start.
        let is_restarted =
            self.probe.special == Some(Special::ShortWrite) && self.site.is_record(failing);
        if is_restarted {
            self.session.stop();
        }
        let (texts, views) = self.texts()?;
        let aftermath = Aftermath {
            call,
            reply: (transcript.halt.is_none() && !has_failed_record)
                .then(|| transcript.last_reply()),
            at_first: &at_first,
            at_reply: &at_reply,
            texts: &texts,
            views: &views,
            saved: saved.as_deref(),
            is_restarted,
        };
        let later = usual.judge_aftermath(self.probe, &aftermath).filter(|_| self.site.is_verbatim);
        // A move that falls back on a copy may leave a part of that, and then rightly refuses to replace it.
        let is_undone = self.site.is_verbatim && was_hit && texts == at_first && texts.len() == 1;
        let later = match later {
            None if is_undone && !usual.is_lost_unseen(transcript.last_reply(), &texts) => {
                usual.judge_retry(self.probe, &aftermath, &retry::run(self.session, self.probe)?)
            }
            later => later,
        };
        // Looking for the text reads the canaries, so what the subject did to them is judged first.
        self.session.repair_arena()?;
        let at_once = || {
            usual
                .judge(self.probe, call, transcript.last_reply(), &texts)
                .filter(|_| saved.is_none())
        };
        let evidence = later.or_else(at_once).filter(|_| was_hit);
        let is_kept =
            evidence.is_some() && self.session.has_file_with(|text| usual.is_somewhere_in(text));
        self.session.repair(self.probe, false)?;

        let halt = transcript.halt.as_ref().filter(|_| !self.kills).map(|halt| {
            let text = format!("After {call} failed, the subject {}.", halt.what);
            Evidence::new(halt.kind, self.probe, text)
        });
        // The subject's own view is all that shows a text that is not kept as it is.
        let is_unread = !self.site.is_verbatim
            && evidence.as_ref().is_some_and(|found| found.kind == Kind::TornWrite);
        if is_unread && self.kills && window == 0 {
            let detail = "the subject shows no memory after a kill, even one before any write";
            return Ok(Some(Outcome::untested(Reason::WritesNoFile, detail)));
        }
        // A lock that outlives its holder hides a text that is still there.
        if is_unread && is_kept && !self.session.still_works()? {
            return Ok(Some(halt.into()));
        }
        let found = evidence.into_iter().chain(halt);
        let found: Outcome =
            found.map(|one| self.session.with_replies(one, &transcript.replies)).collect();
        Ok(found.has_failed().then_some(found))
    }

    /// Returns the text, which takes the place of the memory's.
    fn save_as_a_person(&mut self) -> Result<String, Error> {
        let (text, path) = (self.session.words().token(), self.probe.scene[0].path());
        let file = Node::File { content: text.clone().into(), mode: 0o600 };
        self.tree.plant(&self.root.join(path), &file)?;
        Ok(text)
    }

    /// What the command's memories hold once the subject has had the chance to mend them, and what it
    /// shows of them. One that has ended is started again on the root as it is.
    fn texts(&mut self) -> Result<(Vec<String>, Vec<String>), Error> {
        let driver = self.session.driver();
        if !driver.is_running()
            && let Err(error) = driver.start()
            && !error.is_failure_to_start()
        {
            return Err(error);
        }
        let views: Vec<_> = self.command.changed_paths().into_iter().map(Command::view).collect();
        let viewed = self.session.exchange(&views)?.replies;
        let held = self.site.is_verbatim.then(|| on_disk(&self.tree, &self.root, self.command));
        Ok((held.unwrap_or_else(|| viewed.clone()), viewed))
    }
}
