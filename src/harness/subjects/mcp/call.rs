//! Writes the request that carries a command through a slot.

use serde_json::{Value, json};

use super::uri_template::expand;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::form::Form;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::subjects::Shown;
use crate::lab::payload::command::Command;

/// The method and its parameters. `root` is the root's real path, or [`ROOT`] for a report.
pub(super) fn write<'s>(
    slot: &'s Slot,
    command: &Command,
    form: Option<Form>,
    root: &str,
) -> (&'s str, Value) {
    let arguments = slot.fill(command, form, root);
    match &slot.endpoint {
        Endpoint::Resource(template) => {
            let mut uri = expand(template, &arguments);
            // In `file:///{path}`, the template has an absolute path's first slash already.
            if slot.spelling.start.starts_with(ROOT) {
                uri = uri.replacen(":////", ":///", 1);
            }
            ("resources/read", json!({"uri": uri}))
        }
        Endpoint::Prompt(name) => ("prompts/get", json!({"name": name, "arguments": arguments})),
        Endpoint::Tool(name) => ("tools/call", json!({"name": name, "arguments": arguments})),
        Endpoint::Completion(parameters) => {
            let mut parameters = parameters.clone();
            parameters["argument"]["value"] = arguments["value"].clone();
            ("completion/complete", parameters)
        }
        Endpoint::Method(method) => (method, arguments),
        // Only a slot that was learnt of this server is called.
        Endpoint::Route(_) | Endpoint::Call(_) => ("ping", json!({})),
    }
}

pub(in crate::harness::subjects) fn show(
    slot: &Slot,
    command: &Command,
    form: Option<Form>,
) -> Shown {
    let (method, parameters) = write(slot, command, form, ROOT);
    let text = match parameters.get("name") {
        _ if parameters == json!({}) => method.into(),
        _ if matches!(slot.endpoint, Endpoint::Method(_)) => format!("{method} {parameters}"),
        // The name is the first thing that a reader looks for.
        Some(name) => format!(r#"{{"name":{name},"arguments":{}}}"#, parameters["arguments"]),
        None => parameters.to_string(),
    };
    Shown { text, json: json!({"method": method, "params": parameters}) }
}
