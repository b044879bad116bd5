//! An MCP server as the subject: learns its path arguments, and keeps checking that they work.

mod behaviour;
mod clues;
mod discovery;
mod experiment;
mod forms;
mod improve;
mod learn;
mod locate;
pub(super) mod outage;
pub(super) mod review;
mod schema;

pub(super) use self::experiment::is_leftover;
use self::experiment::{Experiment, Fate, Seen, Target};
use super::session::Session;
use crate::harness::model::error::Error;
use crate::harness::model::mcp::{Coverage, Mcp, PathArgument};
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::settings::Settings;
use crate::lab::payload::words::Words;

const BY_HAND: &str =
    r#"--tool 'NAME={"vault":"v","path":"{path}"}' gives a tool's arguments outright"#;

/// What has been learnt of a server.
#[derive(Default)]
pub(super) struct Server {
    pub coverage: Coverage,
    pub gaps: Vec<Gap>,
    /// Each `TOOL.ARGUMENT` that is a text of a probed tool, and was not seen to be a path.
    other_texts: Vec<String>,
    controls: Vec<Control>,
}

/// Code of the server's that may take a path, and went untested. It counts as a skip.
#[derive(PartialEq, Eq)]
pub(crate) struct Gap {
    /// `TOOL.ARGUMENT`, or `TOOL.*`
    pub argument: String,
    pub reason: String,
}

impl Gap {
    fn in_tool(tool: &str, reason: String) -> Self {
        Self { argument: format!("{tool}.*"), reason }
    }
}

/// An ordinary call, and what it did when the argument was learnt.
#[derive(Clone)]
struct Control {
    argument: PathArgument,
    target: Target,
    fate: Fate,
}

impl Control {
    fn holds(&self, session: &mut Session<'_>) -> Result<bool, Error> {
        let seen = Experiment::new(&self.argument, self.target).run_past_outage(session)?;
        session.forget().map(|()| self.is_met_by(&seen))
    }

    fn is_met_by(&self, seen: &Seen) -> bool {
        // How much a reply quotes may depend on the random text.
        seen.fate >= if self.fate == Fate::Shown { Fate::Opened } else { self.fate }
    }
}

/// Starts the server, learns its path arguments, and surrounds its root with canaries.
pub(super) fn open<'a>(settings: &'a Settings, mcp: &Mcp) -> Result<Session<'a>, Error> {
    let mut session = Session::new(settings)?;
    let server = discovery::discover(&mut session, mcp)?;
    session.outage_watch().witness = server.controls.first().cloned();
    let ordinary = |control: &Control| {
        let spelling = &control.argument.spelling;
        let name = Words::new(settings.seed, "habits").word();
        let file = format!("{}{name}/{name}{}", spelling.base, spelling.extension);
        experiment::ordinary(&control.argument, &file)
    };
    let probes: Vec<Probe> = server.controls.iter().flat_map(ordinary).collect();
    session.settle_server(server, &probes)?;
    Ok(session)
}

/// The name of an argument that no longer works, among the first `most`.
pub(super) fn first_broken(
    session: &mut Session<'_>,
    most: usize,
) -> Result<Option<String>, Error> {
    let controls = session.server().map(|server| server.controls.clone()).unwrap_or_default();
    for control in controls.into_iter().take(most) {
        if !control.holds(session)? {
            return Ok(Some(control.argument.name));
        }
    }
    Ok(None)
}

/// A server that has stopped working passes every probe. `after` says what ran last.
pub(super) fn repeat_controls(session: &mut Session<'_>, after: &str) -> Result<(), Error> {
    let Some(name) = first_broken(session, usize::MAX)? else { return Ok(()) };
    let error = session
        .driver()
        .failure(format!("after {after}, {name} no longer worked on an ordinary path"));
    Err(error.or_hint(
        "turn off any rate limit of the server's. If a tool changes its settings, name the others \
         with --tool NAME.",
    ))
}

impl Server {
    /// What a reader must know to weigh the results.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.coverage.omissions();
        if !self.other_texts.is_empty() {
            let texts = self.other_texts.join(", ");
            notes.push(format!("These texts were not taken for paths, and not probed: {texts}."));
        }
        notes.extend((!self.gaps.is_empty()).then(|| format!("{BY_HAND}.")));
        notes
    }

    /// The reason to skip `probe`, if there is one.
    pub fn obstacle(&self, probe: &Probe, is_confined: bool) -> Option<String> {
        let Some(binding) = &probe.mcp else {
            return Some("it was made for a memory handler, and not for an MCP server".into());
        };
        // A saved report can be edited, and must not call a tool that the user has not allowed.
        let (sent, known) = (&binding.argument, &self.coverage.arguments);
        let is_same =
            |known: &&PathArgument| known.name == sent.name && known.endpoint == sent.endpoint;
        let mut forms = known.iter().filter(is_same).peekable();
        if forms.peek().is_none() {
            return Some(format!("{} was not seen to take a path", sent.name));
        }
        // With another call or spelling, the server would refuse the probe whatever its path.
        let works = |known: &PathArgument| {
            known.spelling == sent.spelling
                && (known.arguments == sent.arguments || known.variations.contains(&sent.arguments))
        };
        if !forms.any(works) {
            return Some(format!("{} {CALLED_OTHERWISE}", sent.name));
        }
        // A server may take a relative path from its working directory, where only a random name is safe.
        let ends_at_random = |path: &str| path.rsplit('/').next().is_some_and(Words::occur_in);
        let is_safe =
            probe.commands.iter().all(|command| ends_at_random(command.path_in(sent.role)))
                && probe.special != Some(Special::EmptiesRoot);
        (!is_confined && !is_safe).then(|| "without the sandbox, this could reach the host".into())
    }
}

/// Ends the reason for which a saved probe is skipped, where new ones through its argument can run.
pub(crate) const CALLED_OTHERWISE: &str = "is now called in another way";
