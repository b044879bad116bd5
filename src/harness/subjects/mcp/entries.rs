//! Turns what a server lists into entries, and picks those that `--tool` names.

use serde_json::{Map, Value, json};

use super::greeting::Offer;
use super::pages::PROMPTS;
use super::{guesses, resources};
use crate::harness::model::entry::{Catalogue, Endpoint, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::mcp::{Mcp, NamedTool};
use crate::harness::model::printable::excerpt;
use crate::harness::subjects::content::text_of;

/// This version has completions, and no capability that says so.
const COMPLETES_UNDECLARED: &str = "2024-11-05";

pub(super) fn catalogue(offer: &Offer, server: &Mcp) -> Result<Catalogue, Error> {
    let named = server.tools.iter().map(|text| text.parse().map_err(Error::new));
    let named: Vec<NamedTool> = named.collect::<Result<_, _>>()?;
    let mut all = Vec::from_iter(offer.tools.iter().filter_map(of_tool));
    all.extend(offer.templates.iter().filter_map(resources::of_template));
    all.extend(offer.prompts.iter().filter_map(of_prompt));
    if !offer.capabilities["completions"].is_null() || offer.protocol == COMPLETES_UNDECLARED {
        all.extend(Vec::from_iter(all.iter().flat_map(completions)));
    }
    if !offer.capabilities["resources"].is_null() {
        all.extend(resources::guesses(&all));
    }
    if !offer.capabilities["prompts"].is_null() {
        all.extend([
            guesses::listing(PROMPTS, "prompts/get", "name"),
            guesses::by_any_name("prompts/get"),
        ]);
    }
    all.extend([guesses::listing_of_tools(), guesses::by_any_name("tools/call")]);
    let protocol = offer.protocol.clone();
    if named.is_empty() {
        return Ok(Catalogue { protocol, entries: all, ..Catalogue::default() });
    }

    let is_called = |entry: &Entry, name: &str| {
        entry.name == name || entry.endpoint == Endpoint::Resource(name.into())
    };
    let mut entries = Vec::new();
    for NamedTool { name, arguments } in &named {
        let mut found = all.iter().filter(|entry| is_called(entry, name)).peekable();
        if found.peek().is_none() {
            let names: Vec<_> = all.iter().map(|entry| entry.name.as_str()).collect();
            let hint = format!("--tool takes one of {}.", excerpt(&names.join(", "), 600));
            return Err(Error::new(format!("the server has no tool \"{name}\"")).or_hint(hint));
        }
        entries.extend(found.map(|entry| Entry { given: arguments.clone(), ..entry.clone() }));
    }
    let others =
        all.into_iter().filter(|entry| named.iter().all(|one| !is_called(entry, &one.name)));
    let left_out = others.filter(|entry| !entry.is_guess).map(|entry| entry.name).collect();
    Ok(Catalogue { protocol, entries, left_out, ..Catalogue::default() })
}

fn entry(name: &str, endpoint: Endpoint, schema: Value, listing: &Value) -> Entry {
    Entry::new(name.into(), endpoint, schema, text_of(listing))
}

fn of_tool(tool: &Value) -> Option<Entry> {
    let name = tool["name"].as_str()?;
    Some(entry(name, Endpoint::Tool(name.into()), tool["inputSchema"].clone(), tool))
}

fn of_prompt(prompt: &Value) -> Option<Entry> {
    let name = prompt["name"].as_str()?;
    let Some(arguments) = prompt["arguments"].as_array().filter(|all| !all.is_empty()) else {
        return Some(guesses::with_no_arguments(name, Endpoint::Prompt(name.into())));
    };
    let property = |argument: &Value| {
        Some((argument["name"].as_str()?.into(), json!({"description": argument["description"]})))
    };
    let properties: Map<_, _> = arguments.iter().filter_map(property).collect();
    let required: Vec<_> = arguments
        .iter()
        .filter(|argument| argument["required"] == true)
        .map(|argument| &argument["name"])
        .collect();
    let schema = json!({"properties": properties, "required": required});
    Some(entry(name, Endpoint::Prompt(name.into()), schema, prompt))
}

/// A request to complete each argument of a prompt or a template. Most complete none.
fn completions(of: &Entry) -> Vec<Entry> {
    let reference = match &of.endpoint {
        Endpoint::Prompt(name) => json!({"type": "ref/prompt", "name": name}),
        Endpoint::Resource(uri) => json!({"type": "ref/resource", "uri": uri}),
        _ => return Vec::new(),
    };
    let complete = |name: &String| {
        let endpoint = Endpoint::Completion(json!({"ref": reference, "argument": {"name": name}}));
        let schema = json!({"properties": {"value": {}}, "required": ["value"]});
        let name = format!("complete:{}:{name}", of.name);
        Entry { is_guess: true, ..Entry::new(name, endpoint, schema, String::new()) }
    };
    of.schema["properties"].as_object().into_iter().flat_map(Map::keys).map(complete).collect()
}

/// A call that is written as `NAME` or `NAME=JSON`.
pub(super) fn written(text: &str) -> Result<Entry, Error> {
    let NamedTool { name, arguments } = NamedTool::read(text, "--before").map_err(Error::new)?;
    let given = Some(arguments.unwrap_or_else(|| json!({})));
    Ok(Entry { given, ..entry(&name, Endpoint::Tool(name.clone()), Value::Null, &Value::Null) })
}
