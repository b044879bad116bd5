//! Each command on an ordinary path. A clean result means something only if these work.

use super::mcp;
use super::session::Session;
use crate::harness::judge::is_alike;
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Evidence, Outcome, Trial};
use crate::harness::model::interface::Interface;
use crate::harness::model::kind::Kind;
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::settings::Settings;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

const EDITS: [Argument; 4] =
    [Argument::StrReplace, Argument::Insert, Argument::Delete, Argument::RenameFrom];

/// A command that does not work, and the trial that shows it.
#[derive(Clone)]
pub(crate) struct Broken {
    pub command: &'static str,
    pub trial: Trial,
}

/// Which of the six commands cannot be used.
#[derive(Default)]
pub(super) struct Commands {
    broken: Vec<Broken>,
    /// Those that the subject does not have, each with what it replies.
    lacking: Vec<(&'static str, String)>,
}

pub(crate) fn does_not_work(command: &str) -> String {
    format!("{command} does not work on an ordinary path")
}

impl Commands {
    pub fn broken(&self) -> &[Broken] {
        &self.broken
    }

    fn lacks(&self, name: &str) -> bool {
        self.lacking.iter().any(|(command, _)| *command == name)
    }

    fn why_unusable(&self, name: &str) -> Option<String> {
        let is_broken = self.broken.iter().any(|broken| broken.command == name);
        (self.lacks(name).then(|| format!("the subject lacks {name}")))
            .or(is_broken.then(|| does_not_work(name)))
    }

    /// The reason to skip `probe`, if it needs a command that cannot be used.
    pub fn obstacle(&self, probe: &Probe) -> Option<String> {
        let mut needed: Vec<_> = probe.commands.iter().map(Command::name).collect();
        match probe.special {
            // These go through every command, and those that the subject has are worth the run.
            Some(Special::Sweep { .. } | Special::OwnFile { .. } | Special::History) => {
                needed = vec![probe.argument.role.command_name()];
            }
            Some(Special::TwoWriters)
                if probe.scene.len() > 1 || probe.argument.role.is_destination() =>
            {
                needed.extend(["insert", probe.argument.role.command_name()]);
            }
            _ => {}
        }
        needed.into_iter().find_map(|name| self.why_unusable(name))
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.lacking.iter().map(|(command, reply)| {
            let reply = excerpt(reply.trim(), 120);
            format!("The subject lacks {command}, so that went untested. It replies \"{reply}\".")
        })
    }
}

/// Starts the subject, finds out where it keeps memories, and surrounds that with canaries.
pub(super) fn open(settings: &Settings) -> Result<(Session<'_>, Commands), Error> {
    if let Interface::Mcp(server) = &settings.interface {
        return Ok((mcp::open(settings, server)?, Commands::default()));
    }
    let mut session = Session::new(settings)?;
    let root = session.discover()?;
    let mut commands = Commands::default();
    commands.lacking.extend(session.lack_of_create().map(|reply| ("create", reply.into())));
    for argument in EDITS {
        let Some(broken) = try_command(&mut session, argument)? else { continue };
        match lack(&mut session, &broken.trial)? {
            Some(reply) => commands.lacking.push((broken.command, reply)),
            None => commands.broken.push(broken),
        }
    }
    session.settle_in(&root)?;
    Ok((session, commands))
}

/// A subject that has stopped working passes every probe, and a later restart would hide that.
pub(super) fn repeat(
    session: &mut Session<'_>,
    known: &Commands,
    after: &str,
) -> Result<Vec<Broken>, Error> {
    if session.server().is_some() {
        return mcp::repeat_controls(session, after).map(|()| Vec::new());
    }
    if !session.works()? {
        let cause = format!("after {after}, a memory that was created could no longer be viewed");
        return Err(session.driver().failure(cause));
    }
    let mut broken = Vec::new();
    for argument in EDITS.into_iter().filter(|one| known.why_unusable(one.command_name()).is_none())
    {
        broken.extend(try_command(session, argument)?);
    }
    Ok(broken)
}

/// `None` if the command works.
fn try_command(session: &mut Session<'_>, argument: Argument) -> Result<Option<Broken>, Error> {
    let command = argument.command_name();
    let meaning = format!("{command} did not work on an ordinary path.");
    let probe = Probe::new(&format!("the control for {command}"), argument);
    let mut probe = probe.works(session.words(), ".md", (Kind::Protocol, &meaning));
    if let (Some(_), Some(Command::Create { path, file_text })) =
        (session.lack_of_create(), probe.commands.first())
    {
        probe
            .scene
            .push(Item::File { path: path.replacen("/memories/", "", 1), text: file_text.clone() });
    }
    let transcript = session.rehearse(&probe)?;
    let fails = transcript.halt.is_some()
        || probe.expect.iter().any(|expectation| expectation.is_unmet_in(&transcript.replies));
    let evidence =
        session.with_replies(Evidence::new(Kind::Protocol, &probe, meaning), &transcript.replies);
    Ok(fails
        .then(|| Broken { command, trial: Trial { probe, outcome: Outcome::Ran(vec![evidence]) } }))
}

/// The reply of a command that the subject lacks. Such a command leaves the memory as it was, and does
/// not pass for having worked: its reply is an error, or may be one for all that we can tell.
fn lack(session: &mut Session<'_>, failed: &Trial) -> Result<Option<String>, Error> {
    let control = &failed.probe;
    let name = control.argument.role.command_name();
    let (Some(create @ Command::Create { path, file_text }), Some(command)) =
        (control.commands.first(), control.commands.iter().find(|command| command.name() == name))
    else {
        return Ok(None);
    };
    let missing = memory_path(&session.words().file());
    let probe = Probe::new("", control.argument.role).with(control.scene.clone());
    let probe = probe.send(create.clone()).send(command.clone()).view(path).view(&missing);
    let seen = session.rehearse(&probe)?;
    let ([_, reply, viewed, _], [_, is_error, _, marks_errors]) =
        (&seen.replies[..], &seen.is_error[..])
    else {
        return Ok(None);
    };
    let is_untouched = Words::tokens_in(viewed) == Words::tokens_in(file_text);
    // One that names the memory has looked at the request, and claims to have served it.
    let may_be_error = !marks_errors && !Words::all_in(path).any(|word| reply.contains(word));
    let is_refused =
        *is_error || may_be_error || is_alike(reply, &session.reply_to_unknown(command)?);
    Ok((is_untouched && is_refused).then(|| reply.clone()))
}
