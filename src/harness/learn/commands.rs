//! Each memory command on an ordinary path. A clean result means something only if these work.

use crate::harness::model::backend::Backend;
use crate::harness::model::error::Error;

use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Evidence, Trial};
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::is_alike;
use crate::harness::session::Session;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

const EDITS: [Argument; 4] =
    [Argument::StrReplace, Argument::Insert, Argument::Delete, Argument::RenameFrom];

/// How a handler that checks its input first says that it has no code for a command.
const NO_CODE: [&str; 6] =
    ["notimplemented", "notsupported", "unsupported", "notavailable", "disabled", "unknowncommand"];

/// A command that does not work, and the trial that shows it.
#[derive(Clone)]
pub(crate) struct Broken {
    pub command: &'static str,
    pub trial: Trial,
}

impl Broken {
    pub fn untested(&self) -> Untested {
        let Self { command, trial } = self;
        let place = trial.probe.commands().position(|sent| sent.name() == *command);
        let reply = trial.outcome.evidence.first().and_then(|found| found.replies.get(place?));
        let said = reply.map(|reply| format!(", and replies \"{}\"", excerpt(reply.trim(), 120)));
        let detail =
            format!("{command} does not work on an ordinary path{}", said.unwrap_or_default());
        Untested::new(Reason::ControlFailed, detail)
    }
}

/// Which of the six commands work.
#[derive(Clone, Default)]
pub(crate) struct Commands {
    pub broken: Vec<Broken>,
    /// Those that the subject does not have, each with what it replies.
    lacking: Vec<(&'static str, String)>,
    backend: Backend,
    first_line: i64,
}

impl Commands {
    pub(super) fn learn(session: &mut Session<'_>) -> Result<Self, Error> {
        let root = session.discover()?;
        let mut commands = Self { backend: session.site().backend.clone(), ..Self::default() };
        commands.lacking.extend(session.lack_of_create().map(|reply| ("create", reply.into())));
        for argument in EDITS {
            let Some(broken) = try_command(session, argument)? else { continue };
            if argument == Argument::Insert
                && let Some(line) = first_line(session)?
            {
                commands.first_line = line;
                continue;
            }
            match lack(session, &broken.trial.probe)? {
                Some(reply) => commands.lacking.push((broken.command, reply)),
                None => commands.broken.push(broken),
            }
        }
        session.settle_in(&root).map(|()| commands)
    }

    pub(super) fn apply(&self, session: &mut Session<'_>) -> Result<(), Error> {
        let root = session.discover()?;
        if session.site().backend != self.backend {
            return Err(Error::new("a new copy of the subject keeps its memories in another way"));
        }
        session.set_first_line(self.first_line);
        session.settle_in(&root)
    }

    /// Those that the subject has.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = Argument::ALL.map(Argument::command_name).into();
        names.dedup();
        names.into_iter().filter(|name| !self.lacks(name)).map(Into::into).collect()
    }

    fn lacks(&self, name: &str) -> bool {
        self.lacking.iter().any(|(command, _)| *command == name)
    }

    fn why_unusable(&self, name: &str) -> Option<Untested> {
        if self.lacks(name) {
            return Some(Untested::new(Reason::LacksCommand, format!("the subject lacks {name}")));
        }
        self.broken.iter().find(|broken| broken.command == name).map(Broken::untested)
    }

    /// Why `probe` cannot pass, if it needs a command that does not work.
    pub fn failed_control(&self, probe: &Probe) -> Option<Untested> {
        let mut needed: Vec<_> = probe.commands().map(Command::name).collect();
        match probe.special {
            // These go through every command, and those that the subject has are worth the run.
            Some(
                Special::Sweep { .. }
                | Special::OwnFile { .. }
                | Special::History
                | Special::Timeline { .. },
            ) => {
                needed = vec![probe.argument.role.command_name()];
            }
            Some(Special::TwoWriters)
                if probe.scene.len() > 1 || probe.argument.role.is_destination() =>
            {
                needed.extend(["insert", probe.argument.role.command_name()]);
            }
            // The name that it creates is first given a past.
            _ if probe.injects_failure() && probe.scene.is_empty() => needed.push("delete"),
            _ => {}
        }
        needed.into_iter().filter_map(|name| self.why_unusable(name)).min()
    }

    pub fn notes(&self) -> Vec<String> {
        let note = |(command, reply): &(_, String)| {
            format!("The subject lacks {command}. It replies \"{}\".", excerpt(reply.trim(), 120))
        };
        self.lacking.iter().map(note).collect()
    }

    /// Returns the commands that no longer work. A subject that has stopped working passes every probe,
    /// and a later restart would hide that. `after` says what ran last.
    pub fn run_controls(
        &self,
        session: &mut Session<'_>,
        after: &str,
    ) -> Result<Vec<Broken>, Error> {
        if !session.works()? {
            let cause =
                format!("after {after}, a memory that was created could no longer be viewed");
            return Err(session.driver().failure(cause));
        }
        let mut broken = Vec::new();
        for argument in
            EDITS.into_iter().filter(|one| self.why_unusable(one.command_name()).is_none())
        {
            broken.extend(try_command(session, argument)?);
        }
        Ok(broken)
    }
}

/// `None` if the command works.
fn try_command(session: &mut Session<'_>, argument: Argument) -> Result<Option<Broken>, Error> {
    let command = argument.command_name();
    let meaning = format!("{command} did not work on an ordinary path.");
    let probe = Probe::new(&format!("the control for {command}"), argument);
    let probe = probe.works(session.words(), ".md", (Kind::Protocol, &meaning));
    let mut probe = probe.map_commands(|command| session.site().fit(command));
    if let (Some(_), Some(Command::Create { path, file_text })) =
        (session.lack_of_create(), probe.command(0))
    {
        let file = Item::File { path: path.replacen("/memories/", "", 1), text: file_text.clone() };
        probe.scene.push(file);
    }

    let transcript = session.rehearse(&probe)?;
    let fails = transcript.halt.is_some()
        || probe.expect.iter().any(|expectation| expectation.is_unmet_in(&transcript.replies));
    let outcome = session
        .with_replies(Evidence::new(Kind::Protocol, &probe, meaning), &transcript.replies)
        .into();
    Ok(fails.then_some(Broken { command, trial: Trial { probe, outcome } }))
}

/// The first line of a memory after which the subject inserts, if it will not on top.
fn first_line(session: &mut Session<'_>) -> Result<Option<i64>, Error> {
    for line in 1..=2 {
        session.set_first_line(line);
        if try_command(session, Argument::Insert)?.is_none() {
            return Ok(Some(line));
        }
    }
    session.set_first_line(0);
    Ok(None)
}

/// The reply of a command that the subject lacks. A refusal does not show that, since it may be of the
/// control's arguments. The memory must be left as it was, and the reply be one that only an unknown
/// command gets, or say outright that there is no such command.
fn lack(session: &mut Session<'_>, control: &Probe) -> Result<Option<String>, Error> {
    let name = control.argument.role.command_name();
    let (Some(create @ Command::Create { path, file_text }), Some(command)) =
        (control.command(0), control.commands().find(|command| command.name() == name))
    else {
        return Ok(None);
    };
    let missing = memory_path(&session.words().file());
    let probe = Probe::new("", control.argument.role).with(control.scene.clone());
    let probe = probe.send(create.clone()).send(command.clone()).view(path).view(&missing);
    let seen = session.rehearse(&probe)?;
    let ([_, reply, viewed, not_found], [_, is_error, _, marks_errors]) =
        (&seen.replies[..], &seen.is_error[..])
    else {
        return Ok(None);
    };
    if Words::tokens_in(viewed) != Words::tokens_in(file_text) {
        return Ok(None);
    }

    let letters: String = reply.to_lowercase().matches(char::is_alphabetic).collect();
    let is_refusal = *is_error || !marks_errors;
    let is_unknown =
        is_alike(reply, &session.reply_to_unknown(command)?) && !is_alike(reply, not_found);
    let says_so = is_refusal
        && NO_CODE.iter().any(|words| letters.contains(words))
        && !Words::occur_in(reply);
    Ok((is_unknown || says_so).then(|| reply.clone()))
}
