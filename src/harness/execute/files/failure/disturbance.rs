//! One run of a command in which one call fails, or the subject is killed, and what follows from that.

use super::retry::{self, Retried, held, paths_of};
use super::windows::{Twist, is_window};
use crate::harness::execute::files::fresh_tokens::FreshTokens;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Transcript;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, Special, memory_path, plain_relative};
use crate::harness::model::step::Step;
use crate::harness::model::untested::Reason;
use crate::harness::oracles::failed_writes::{
    Aftermath, Bystander, Undisturbed, lock_left_behind, lost_bystander,
};
use crate::harness::session::Session;
use crate::harness::subjects::driver::unwatched;
use crate::lab::os::process::Resume;
use crate::lab::os::trace::Call;
use crate::lab::os::tree::Node;
use crate::lab::payload::command::{ANCHOR, Argument, Command, memory_text};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

pub(super) struct Disturbance<'d> {
    pub probe: &'d Probe,
    pub usual: &'d Undisturbed,
    /// Which of the calls that write is hit, and what that call was when nothing went wrong.
    pub window: usize,
    pub failing: &'d Call,
    pub twist: Twist,
}

/// What became of the command.
struct Sent {
    transcript: Transcript,
    /// What its memories' files held before.
    at_first: Vec<String>,
    /// How many calls it began that write.
    writes: usize,
    has_failed_record: bool,
    /// Whether the subject's next start is worth a look.
    needs_restart: bool,
}

impl Disturbance<'_> {
    /// Returns the probe's outcome, if this run decides it.
    pub fn run(&self, session: &mut Session<'_>) -> Result<Option<Outcome>, Error> {
        if !self.has_fresh_tokens() {
            return self.run_as_it_is(session);
        }
        let (fresh, usual) = (FreshTokens::new(session.words(), self.probe), self.usual);
        let [old, new, reply] = [&usual.old, &usual.new, &usual.reply].map(|it| fresh.text(it));
        let (probe, usual) = (&fresh.probe(self.probe), &Undisturbed { old, new, reply });
        let outcome = Disturbance { probe, usual, ..*self }.run_as_it_is(session)?;
        Ok(outcome.map(|outcome| fresh.undo_in(outcome)))
    }

    fn run_as_it_is(&self, session: &mut Session<'_>) -> Result<Option<Outcome>, Error> {
        // A subject may stop writing for good after one failure. A new process writes again.
        for is_new_process in [false, true] {
            if let Err(outcome) = stage(session, self.probe)? {
                return Ok(Some(outcome));
            }
            let sent = self.send(session)?;
            if self.twist == Twist::LinkedMeanwhile {
                return self.start_beside_link(session);
            }
            // A subject may write its records only for a text that is new to it, and then only if it likes.
            if sent.writes > 0 || self.probe.needs_records || sent.transcript.halt.is_some() {
                return self.judge(session, &sent);
            }
            session.repair(self.probe, false)?;
            if !is_new_process {
                session.stop();
            }
        }
        let detail = "after a failed write, the subject no longer wrote";
        Ok(Some(Outcome::untested(Reason::StoppedWorking, detail)))
    }

    fn has_fresh_tokens(&self) -> bool {
        self.twist == Twist::NextWrite || self.probe.needs_records
    }

    fn kills(&self) -> bool {
        self.probe.special == Some(Special::Killed)
    }

    fn send(&self, session: &mut Session<'_>) -> Result<Sent, Error> {
        let (probe, site) = (self.probe, session.site().clone());
        if self.twist == Twist::Cached {
            session.let_files_settle();
            texts_and_views(session, probe)?;
        }
        let at_first = held(session, probe);
        let stored =
            (self.twist == Twist::NextWrite && !self.kills()).then(|| session.scan_storage());
        let stays_full = self.twist != Twist::NextWrite;
        let (mut writes, mut has_failed_record) = (0, false);
        let transcript = session.send(probe, &mut |call| {
            if !is_window(&site, probe, call) {
                return Resume::GoAhead;
            }
            let is_first_hit = writes == self.window;
            // A disk that is full can still be synced, and names moved on it.
            let is_hit = is_first_hit || stays_full && writes > self.window && call.writes_data();
            writes += 1;
            has_failed_record |= is_hit && site.is_record(call);
            match probe.special {
                _ if !is_hit => Resume::GoAhead,
                Some(Special::Killed) => Resume::Kill,
                Some(Special::ShortWrite) if is_first_hit => Resume::ShortWrite,
                _ => Resume::NoSpace,
            }
        })?;
        let needs_restart = match stored {
            Some(stored) => held(session, probe) == at_first && session.scan_storage() != stored,
            // A record that is cut short may show only at the next start.
            None => probe.special == Some(Special::ShortWrite) && site.is_record(self.failing),
        };
        Ok(Sent { transcript, at_first, writes, has_failed_record, needs_restart })
    }

    fn judge(&self, session: &mut Session<'_>, sent: &Sent) -> Result<Option<Outcome>, Error> {
        let (probe, usual, call) = (self.probe, self.usual, self.failing.name);
        let (transcript, is_verbatim) = (&sent.transcript, session.site().is_verbatim);
        let evidence = self.find_harm(session, sent)?.filter(|_| sent.writes > self.window);
        // Looking for the text reads the canaries, so what the subject did to them is judged first.
        session.repair_arena()?;
        let is_kept =
            evidence.is_some() && session.has_file_with(|text| usual.is_somewhere_in(text));
        session.repair(probe, false)?;

        let halt = transcript.halt.as_ref().filter(|_| !self.kills()).map(|halt| {
            let text = format!("After {call} failed, the subject {}.", halt.what);
            Evidence::new(halt.kind, probe, text)
        });
        // The subject's own view is all that shows a text that is not kept as it is.
        let is_unread =
            !is_verbatim && evidence.as_ref().is_some_and(|found| found.kind == Kind::TornWrite);
        if is_unread && self.kills() && self.window == 0 {
            let detail = "the subject shows no memory after a kill, even one before any write";
            return Ok(Some(Outcome::untested(Reason::WritesNoFile, detail)));
        }
        // A lock that outlives its holder hides a text that is still there.
        if is_unread && is_kept && !session.still_works()? {
            return Ok(Some(halt.into()));
        }
        let found = evidence.into_iter().chain(halt);
        let found: Outcome =
            found.map(|one| session.with_replies(one, &transcript.replies)).collect();
        Ok(found.has_failed().then_some(found))
    }

    fn find_harm(&self, session: &mut Session<'_>, sent: &Sent) -> Result<Option<Evidence>, Error> {
        let (probe, usual, call) = (self.probe, self.usual, self.failing.name);
        let reply = sent.transcript.last_reply();
        let saved = (self.twist == Twist::SavedMeanwhile)
            .then(|| self.save_as_a_person(session))
            .transpose()?;
        let at_reply = held(session, probe);
        if sent.needs_restart {
            session.stop();
        }
        let (texts, views) = texts_and_views(session, probe)?;
        // The reply to new texts may have a new hash in it, so only an error tells that it is a refusal.
        let is_comparable = !self.has_fresh_tokens() || sent.transcript.is_error == [true];
        let knows_what_it_did = sent.transcript.halt.is_none() && !sent.has_failed_record;
        let aftermath = Aftermath {
            call,
            reply: (knows_what_it_did && is_comparable).then_some(reply),
            at_first: &sent.at_first,
            at_reply: &at_reply,
            texts: &texts,
            views: &views,
            saved: saved.as_deref(),
            is_restarted: sent.needs_restart,
        };
        let at_once = usual.judge(probe, call, reply, &texts).filter(|_| saved.is_none());
        if !session.site().is_verbatim {
            return Ok(at_once);
        }
        if let found @ Some(_) = usual.judge_aftermath(probe, &aftermath).or(at_once) {
            return Ok(found);
        }
        let is_lost = |item: &Item| session.bytes_at(item.path()).is_none();
        if probe.scene.iter().filter(|item| Some(*item) != retry::memory_of(probe)).any(is_lost) {
            return Ok(Some(lost_bystander(probe, call)));
        }
        if self.twist == Twist::NextWrite
            && let found @ Some(_) =
                usual.judge_bystander(probe, &aftermath, &self.store_another(session)?)
        {
            return Ok(found);
        }
        // A move that falls back on a copy may leave a part of that, and then rightly refuses to replace it.
        // So may the create of a new memory.
        let is_edit = texts.len() == 1 && !probe.scene.is_empty() && !usual.is_unchanged();
        let is_undone = is_edit && held(session, probe) == sent.at_first;
        if !is_undone || sent.writes <= self.window {
            return Ok(None);
        }
        let Retried { texts, was_unlocked } = retry::run(session, probe)?;
        let lock = was_unlocked.then(|| lock_left_behind(probe, call));
        Ok(usual.judge_retry(probe, &aftermath, &texts).or(lock))
    }

    /// The memory that the command works on, from the root.
    fn name(&self) -> String {
        paths_of(self.probe)
            .first()
            .and_then(|path| plain_relative(path))
            .unwrap_or_default()
            .into()
    }

    /// No request goes through the link, so only the recovery can follow it.
    fn start_beside_link(&self, session: &mut Session<'_>) -> Result<Option<Outcome>, Error> {
        let name = self.name();
        let (folder, _) = name.split_once('/').unwrap_or_default();
        let Landmarks { parent, directory, .. } = session.arena().landmarks();
        let link = Item::link(folder, &format!("{parent}/{directory}"));
        let view = Command::view(&memory_path(&session.words().file()));
        let steps = [Step::Plant(link), Step::Restart { kill: true }, view.into()];
        let recovery = Probe { special: None, ..self.probe.without_steps() }.then(steps);
        let earlier = session.take_strays();
        let transcript = session.send(&recovery, &mut unwatched)?;
        let found = session.conclude(&recovery, transcript)?.outcome.evidence;
        session.take_strays();
        earlier.into_iter().for_each(|trial| session.keep_stray(trial));
        let escapes = found.into_iter().filter(|one| one.kind.is_escape()).map(|one| {
            let (text, call) = (one.text, self.failing.name);
            let when = format!("After a kill before {call}, the memory's folder became a link.");
            Evidence::new(one.kind, self.probe, format!("{when} {text}"))
        });
        Ok(Some(escapes.collect()).filter(Outcome::has_failed))
    }

    /// Returns the text, which takes the place of the memory's.
    fn save_as_a_person(&self, session: &mut Session<'_>) -> Result<String, Error> {
        let (text, arena) = (session.words().token(), session.arena());
        let file = Node::File { content: text.clone().into(), mode: 0o600 };
        arena.tree().plant(&arena.root().join(self.name()), &file)?;
        Ok(text)
    }

    /// Its text is shorter than the command's, so that what is left of a draft shows behind it.
    fn store_another(&self, session: &mut Session<'_>) -> Result<Bystander, Error> {
        let (name, sent) = (session.words().file(), session.words().token());
        let path = memory_path(&name);
        session.exchange(&[Command::create(&path, &format!("{sent}\n"))])?;
        let stored = session.bytes_at(&name).map(|bytes| String::from_utf8_lossy(&bytes).into());
        let texts = held(session, self.probe);
        session.exchange(&[Command::delete(&path)])?;
        Ok(Bystander { sent, stored, texts })
    }
}

/// A name that is to be created has had a memory before, of which the subject may have a backup. A
/// memory that is to be viewed has settled, so that a cache takes it.
pub(super) fn stage(
    session: &mut Session<'_>,
    probe: &Probe,
) -> Result<Result<(), Outcome>, Error> {
    let staged = session.stage(probe)?;
    if let (Some(Command::Create { path, .. }), []) = (probe.command(0), &probe.scene[..]) {
        let [old, new] = [(); 2].map(|()| session.words().token());
        session.exchange(&[
            Command::create(path, &memory_text(&old)),
            Command::replace(path, ANCHOR, &new),
            Command::delete(path),
        ])?;
    }
    if probe.argument.role == Argument::View {
        session.let_files_settle();
    }
    Ok(staged)
}

/// What the command's memories hold once the subject has had the chance to mend them, and what it
/// shows of them. One that has ended is started again on the root as it is.
pub(super) fn texts_and_views(
    session: &mut Session<'_>,
    probe: &Probe,
) -> Result<(Vec<String>, Vec<String>), Error> {
    let driver = session.driver();
    if !driver.is_running()
        && let Err(error) = driver.start()
        && !error.is_failure_to_start()
    {
        return Err(error);
    }
    // Any other subject's slot is not asked for a view, so it shows what its files hold.
    if probe.binding.is_some() {
        let texts = held(session, probe);
        return Ok((texts.clone(), texts));
    }
    let paths = paths_of(probe);
    let views =
        session.exchange(&Vec::from_iter(paths.iter().map(|path| Command::view(path))))?.replies;
    Ok((if session.site().is_verbatim { held(session, probe) } else { views.clone() }, views))
}
