//! Goes through a server's tools, and either learns each one or says why it is left out.

use super::experiment::{Experiment, Seen, Target};
use super::learn::{Call, Learner, Lessons};
use super::schema::{Filling, Sort, Tool};
use super::{BY_HAND, Control, Gap, Server, forms};
use crate::harness::execute::session::Session;
use crate::harness::model::error::Error;
use crate::harness::model::mcp::request::{NAME, PATH};
use crate::harness::model::mcp::spelling::Spelling;
use crate::harness::model::mcp::{Endpoint, LeftOut, Mcp, NOT_NAMED, NamedTool, PathArgument};
use crate::harness::model::printable::excerpt;
use crate::harness::subject::protocol::Catalogue;

/// How many of the things that one tool can be told to do are learnt.
const MAX_CHOICES: usize = 24;

const EMPTY_SCHEMA: &str = "its schema is empty";
const NO_TEXT: &str = "it takes no text";
const UNTOUCHED: &str = "no name that it was given reached a file in the root";
const REFUSED: &str = "each call to it was answered with an error";
const ELSEWHERE: &str = "the names that it was given were looked up outside the root";
const UNSETTLING: &str = "other tools stopped working once it had been called";

/// What one tool gave.
#[derive(Default)]
struct Learnt {
    server: Server,
    /// Why it is left out, and what it replied.
    omission: Option<(String, String)>,
}

impl Learnt {
    fn left_out(tool: &Tool, reason: &str, reply: String) -> Self {
        let mut server = Server::default();
        // Only these two show that it takes no path.
        if ![NO_TEXT, UNTOUCHED].contains(&reason) {
            let reason = format!("{} went untested: {reason}", tool.name);
            server.gaps.push(Gap::in_tool(&tool.name, reason));
        }
        Self { server, omission: Some((reason.into(), reply)) }
    }
}

impl Server {
    fn absorb(&mut self, part: Self) {
        fn add_new<T: PartialEq>(known: &mut Vec<T>, mut more: Vec<T>) {
            more.retain(|one| !known.contains(one));
            known.extend(more);
        }
        add_new(&mut self.coverage.arguments, part.coverage.arguments);
        add_new(&mut self.gaps, part.gaps);
        add_new(&mut self.other_texts, part.other_texts);
        self.controls.extend(part.controls);
        self.other_texts.retain(|text| self.controls.iter().all(|one| one.argument.name != *text));
    }
}

pub(super) fn discover(session: &mut Session<'_>, mcp: &Mcp) -> Result<Server, Error> {
    let named: Vec<NamedTool> =
        mcp.tools.iter().map(|text| text.parse().map_err(Error::new)).collect::<Result<_, _>>()?;
    let settings = session.settings();
    let catalogue: Catalogue = serde_json::from_str(&session.start_server()?).unwrap_or_default();
    let (tools, left_out) = select(&catalogue, &named)?;
    if named.is_empty() && (settings.allow_net || session.launcher().sandbox().is_none()) {
        let cause = "with the network open, only named tools are called, since another might send or spend something";
        return Err(Error::new(cause).or_hint(format!(
            "add --tool NAME for each of {} that is safe to call.",
            names(&tools)
        )));
    }

    let mut lessons = Lessons::default();
    lessons.folders = session.folders();
    lessons.hearsay = hearsay(session, &tools)?;
    let mut learnt: Vec<Learnt> = Vec::new();
    let mut taught = Vec::new();
    for tool in &tools {
        let witness = learnt.iter().find_map(|one| one.server.controls.first());
        let one = learn(session, tool, &mut lessons, witness)?;
        learnt.push(one);
        taught.push(lessons.clone());
    }
    // A later tool may have shown a constant or an extension that an earlier one needs too.
    for (index, tool) in tools.iter().enumerate() {
        if taught[index] != lessons && learnt[index].server.controls.len() < tool.texts().count() {
            let witness = learnt.iter().find_map(|one| one.server.controls.first());
            learnt[index] = learn(session, tool, &mut lessons, witness)?;
        }
    }
    vouch_for_first(session, &tools, &mut learnt)?;

    let mut server = Server::default();
    (server.coverage.protocol, server.coverage.left_out) = (catalogue.protocol, left_out);
    let mut last_words = None;
    for (tool, Learnt { server: part, omission }) in tools.iter().zip(learnt) {
        server.absorb(part);
        if let Some((reason, reply)) = omission {
            last_words = last_words.or((!reply.is_empty())
                .then(|| format!(" {} said \"{}\".", tool.name, excerpt(reply.trim(), 200))));
            server.coverage.left_out.push(LeftOut { tool: tool.name.clone(), reason });
        }
    }
    if server.controls.is_empty() {
        let omissions = server.coverage.omissions().join(" ");
        let cause =
            format!("no path argument was found. {omissions}{}", last_words.unwrap_or_default());
        let has_root = settings.subject.0.iter().any(|word| word.contains("{root}"));
        let root = if has_root {
            ""
        } else {
            "give the server {root} as its directory: as an argument, by env NAME={root} CMD, or by env -C {root} CMD. "
        };
        let error = session.driver().failure(cause);
        return Err(session.driver().explain_refusals(error).or_hint(format!("{root}{BY_HAND}.")));
    }
    Ok(server)
}

/// The first tool that worked was the witness for all the others, and had none itself.
fn vouch_for_first(
    session: &mut Session<'_>,
    tools: &[Tool],
    learnt: &mut [Learnt],
) -> Result<(), Error> {
    let mut working =
        learnt.iter_mut().zip(tools).filter(|(one, _)| !one.server.controls.is_empty());
    if let (Some((first, tool)), Some((second, _))) = (working.next(), working.next()) {
        first.server.controls[0].holds(session)?;
        if !second.server.controls[0].holds(session)? {
            session.stop();
            *first = Learnt::left_out(tool, UNSETTLING, String::new());
        }
    }
    Ok(())
}

fn names(tools: &[Tool]) -> String {
    excerpt(&tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", "), 600)
}

/// The tools to learn, and the others.
fn select(catalogue: &Catalogue, named: &[NamedTool]) -> Result<(Vec<Tool>, Vec<LeftOut>), Error> {
    let offered = || -> Vec<Tool> {
        let tools = catalogue.tools.iter().filter_map(Tool::from_listing);
        tools.chain(catalogue.templates.iter().filter_map(Tool::from_template)).collect()
    };
    let all = offered();
    if all.is_empty() {
        let hint = "--mcp probes tools and resource templates, so start the server with the flags that turn its file tools on. --tool can only pick from those that it lists.";
        return Err(Error::new("the server lists no tools and no resource templates").or_hint(hint));
    }
    if named.is_empty() {
        return Ok((all, Vec::new()));
    }
    let is_called = |tool: &Tool, name: &str| {
        tool.name == name || tool.endpoint == Endpoint::Resource(name.into())
    };
    let mut chosen = Vec::new();
    for NamedTool { name, arguments } in named {
        let before = chosen.len();
        let found = offered().into_iter().filter(|tool| is_called(tool, name));
        chosen.extend(found.map(|tool| tool.with_given(arguments.clone())));
        if chosen.len() == before {
            return Err(Error::new(format!("the server has no tool \"{name}\""))
                .or_hint(format!("--tool takes one of {}.", names(&all))));
        }
    }
    let others = all.iter().filter(|tool| named.iter().all(|one| !is_called(tool, &one.name)));
    Ok((
        chosen,
        others.map(|tool| LeftOut { tool: tool.name.clone(), reason: NOT_NAMED.into() }).collect(),
    ))
}

/// Calls `tool` with only what it requires.
fn call_plainly(session: &mut Session<'_>, tool: &Tool) -> Result<Seen, Error> {
    let arguments = tool.arguments(&vec![None; tool.fields.len()]);
    let spelling = Spelling::new("", ".md");
    let call = PathArgument::new(String::new(), tool.endpoint.clone(), arguments, spelling);
    Experiment::new(&call, Target::Missing).run(session)
}

/// Where a constant such as a vault's id may be told.
fn hearsay(session: &mut Session<'_>, tools: &[Tool]) -> Result<Vec<String>, Error> {
    let mut said = vec![session.arena().landmarks().root_name.clone()];
    let needs_two = |tool: &Tool| tool.texts().count() > 1;
    let needs_nothing =
        |tool: &&Tool| tool.fields.iter().all(|field| !field.is_required) && tool.given.is_none();
    for tool in tools.iter().filter(needs_nothing).filter(|_| tools.iter().any(needs_two)) {
        said.push(call_plainly(session, tool)?.reply);
    }
    said.push(
        session
            .settings()
            .subject
            .0
            .iter()
            .skip(1)
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("{root}", ""),
    );
    Ok(said)
}

/// Each way to fill in the choices that differs from the first in one of them, and whether that one
/// is required.
fn choices(tool: &Tool) -> Vec<(Filling, bool)> {
    let first: Filling = vec![None; tool.fields.len()];
    let mut all = vec![(first.clone(), true)];
    for (index, field) in tool.fields.iter().enumerate().filter(|_| tool.given.is_none()) {
        for value in field
            .values
            .iter()
            .skip(field.is_required.into())
            .filter(|_| field.sort == Sort::Choice)
        {
            let mut filling = first.clone();
            filling[index] = Some(value.clone());
            all.push((filling, field.is_required));
        }
    }
    all
}

/// A server may check a text, and not the list that it takes in its place.
fn learn(
    session: &mut Session<'_>,
    tool: &Tool,
    lessons: &mut Lessons,
    witness: Option<&Control>,
) -> Result<Learnt, Error> {
    let mut whole = learn_shape(session, tool, lessons, witness)?;
    for other in tool.alternatives.iter().filter(|_| tool.given.is_none()) {
        let Learnt { mut server, omission } = learn_shape(session, other, lessons, witness)?;
        server.gaps.retain(|gap| !whole.server.gaps.contains(gap));
        for gap in &mut server.gaps {
            gap.reason.insert_str(0, "with a list or an object in place of a text, ");
        }
        whole.server.absorb(server);
        whole.omission = whole.omission.filter(|_| omission.is_some());
    }
    Ok(whole)
}

/// A schema that lists no arguments is believed if the tool works with none.
fn takes_nothing(
    session: &mut Session<'_>,
    tool: &Tool,
    witness: Option<&Control>,
) -> Result<bool, Error> {
    if tool.is_open {
        return Ok(false);
    }
    let seen = call_plainly(session, tool)?;
    // It may have changed a setting.
    if !witness.map_or(Ok(false), |witness| witness.holds(session))? {
        session.stop();
    }
    Ok(!seen.is_error)
}

fn learn_shape(
    session: &mut Session<'_>,
    tool: &Tool,
    lessons: &mut Lessons,
    witness: Option<&Control>,
) -> Result<Learnt, Error> {
    let left_out = |reason: &str, reply| Ok(Learnt::left_out(tool, reason, reply));
    if tool.given.is_none() && tool.texts().next().is_none() {
        let is_unknown = tool.fields.is_empty() && !takes_nothing(session, tool, witness)?;
        return left_out(if is_unknown { EMPTY_SCHEMA } else { NO_TEXT }, String::new());
    }
    let (mut server, mut learner) = (Server::default(), Learner::new(session, tool, lessons));
    let choices = choices(tool);
    if choices.len() > MAX_CHOICES {
        let reason = format!("only the first {MAX_CHOICES} choices of {} were learnt", tool.name);
        server.gaps.push(Gap::in_tool(&tool.name, reason));
    }
    let mut known: Vec<Call> = Vec::new();
    for (fixed, is_required) in choices.into_iter().take(MAX_CHOICES) {
        for call in learner.calls(&fixed, known.is_empty())? {
            // An option that changes nothing that shows is probed as a variation of the call.
            let is_like =
                |other: &Call| other.field == call.field && other.behaviour == call.behaviour;
            if is_required || !known.iter().any(is_like) {
                add(&mut server, &mut learner, &call)?;
                known.push(call);
            }
        }
    }
    let Learner { halted, looks_elsewhere, has_touched, has_succeeded, first_reply, .. } = learner;
    let reply = first_reply.unwrap_or_default();
    if let Some(witness) = witness
        && !witness.holds(session)?
    {
        session.stop();
        return left_out(UNSETTLING, reply);
    } else if witness.is_none() && has_touched {
        // Nothing can tell whether it has changed a setting, such as the root.
        session.stop();
    }
    match halted.map(|what| format!("called with ordinary values, the server {what}")) {
        Some(reason) if known.is_empty() => left_out(&reason, reply),
        None if known.is_empty() && looks_elsewhere => left_out(ELSEWHERE, reply),
        None if known.is_empty() => {
            left_out(if has_succeeded { UNTOUCHED } else { REFUSED }, reply)
        }
        halted => {
            let reason = halted.map(|why| format!("{} was learnt only in part: {why}", tool.name));
            server.gaps.extend(reason.map(|reason| Gap::in_tool(&tool.name, reason)));
            let is_other = |&field: &usize| {
                tool.given.is_none() && !known.iter().any(|call| call.holds(field, &[PATH, NAME]))
            };
            let name = |field: usize| format!("{}.{}", tool.name, tool.fields[field].name);
            server.other_texts = tool.texts().filter(is_other).map(name).collect();
            Ok(Learnt { server, omission: None })
        }
    }
}

fn add(server: &mut Server, learner: &mut Learner<'_, '_>, call: &Call) -> Result<(), Error> {
    let argument = learner.argument(call);
    let (target, fate) = call.behaviour.control();
    if call.behaviour.is_refused() {
        let reason = format!(
            "{} reaches the disk, but each call such as {} was answered with an error, so the code past that went untested",
            argument.name,
            excerpt(&argument.arguments.to_string(), 200)
        );
        server.gaps.push(Gap { argument: argument.name.clone(), reason });
    }
    server.coverage.arguments.extend(forms::of(learner, call)?);
    let control = Control { argument, target, fate };
    learner.session.outage_watch().witness.get_or_insert_with(|| control.clone());
    server.controls.push(control);
    Ok(())
}
