//! An MCP server: JSON-RPC messages, which call its tools and read its resources.

pub(super) mod call;
mod entries;
mod greeting;
mod guesses;
mod pages;
mod resources;
mod tasks;
mod uri_template;

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};

use self::greeting::{Generation, Greeting, Next, STATELESS};
use self::pages::{Pages, Turn};
use self::tasks::Progress;
use super::content::{parse, text_of};
use super::{Heard, Protocol, Reply};
use crate::harness::model::entry::{Catalogue, Entry, Listings};
use crate::harness::model::error::Error;
use crate::harness::model::mcp::Mcp;

use crate::harness::model::probe::Probe;
use crate::harness::model::slot::marks::ROOT;
use crate::harness::model::slot::spelling::IN_PATH;
use crate::harness::transport::launcher::Launcher;
use crate::lab::payload::command::Command;

/// How often one request is sent again with the input that the server asks for.
const MAX_ROUNDS: usize = 8;
const METHOD_NOT_FOUND: i64 = -32601;

pub(super) struct Client {
    server: Mcp,
    root: String,
    /// The last request's id, method and parameters.
    id: u64,
    method: String,
    parameters: Value,
    rounds: usize,
    greeting: Greeting,
    pages: Pages,
    /// Whether a call has been made since the lists were read. It may have added to them.
    is_offer_stale: bool,
    has_announced_change: bool,
}

impl Client {
    pub fn new(server: &Mcp, launcher: &Launcher) -> Self {
        let (id, method, parameters, rounds, greeting) = Default::default();
        let (pages, is_offer_stale, has_announced_change) = Default::default();
        let (server, root) = (server.clone(), launcher.root().to_string_lossy().into());
        Self {
            server,
            root,
            id,
            method,
            parameters,
            rounds,
            greeting,
            pages,
            is_offer_stale,
            has_announced_change,
        }
    }

    fn ask(&mut self, method: &str, mut parameters: Value) -> String {
        if self.greeting.generation != Generation::Handshake {
            parameters["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": greeting::capabilities(),
                "io.modelcontextprotocol/clientInfo": greeting::client(),
            });
        }
        self.id += 1;
        let line = json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": parameters});
        (self.method, self.parameters) = (method.into(), parameters);
        line.to_string()
    }

    /// The result of one of the server's own requests. What is asked of the user is declined, since
    /// it may be leave to go outside the root.
    fn serve(&self, request: &Value) -> Option<Value> {
        let uri = format!("file://{}", utf8_percent_encode(&self.root, IN_PATH));
        match request["method"].as_str()? {
            "ping" => Some(json!({})),
            "roots/list" => Some(json!({"roots": [{"uri": uri, "name": "root"}]})),
            "elicitation/create" => Some(json!({"action": "decline"})),
            _ => None,
        }
    }

    fn respond(&self, request: &Value) -> String {
        let mut response = json!({"jsonrpc": "2.0", "id": request["id"]});
        match self.serve(request) {
            Some(result) => response["result"] = result,
            None => {
                response["error"] = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"})
            }
        }
        response.to_string()
    }

    /// The last request again, with what `result` asks for.
    fn ask_again(&mut self, result: &Value) -> String {
        let mut parameters = self.parameters.take();
        let asked = result["inputRequests"].as_object().into_iter().flatten();
        let answers = asked.filter_map(|(key, request)| Some((key.clone(), self.serve(request)?)));
        parameters["inputResponses"] = Value::Object(answers.collect());
        if let Some(fields) = parameters.as_object_mut() {
            fields.remove("requestState");
            fields.extend(
                result.get("requestState").map(|state| ("requestState".into(), state.clone())),
            );
        }
        self.rounds += 1;
        self.ask(&self.method.clone(), parameters)
    }

    fn take(&mut self, message: &Value, heard: &mut Heard) -> Result<(), String> {
        let (id, result) = (&message["id"], &message["result"]);
        if let Some(method) = message.get("method") {
            self.has_announced_change |=
                method.as_str().is_some_and(|it| it.ends_with("/list_changed"));
            heard.answers.extend((!id.is_null()).then(|| self.respond(message).into()));
            return Ok(());
        }
        // A request that a server could not parse has no id to give back. Some servers answer a
        // notification in the same way, and the greeting has one.
        let is_unparsed =
            id.is_null() && !self.greeting.is_listing() && message["error"].is_object();
        let number = id.as_u64().or_else(|| id.as_str()?.parse().ok());
        if number != Some(self.id) && !is_unparsed {
            return Ok(());
        }
        let (mut result, mut error) =
            (result, message.get("error").filter(|error| !error.is_null()));
        match tasks::progress(&self.method, result) {
            Some(Progress::Ask(method, parameters)) => {
                heard.answers.push(self.ask(method, parameters).into());
                return Ok(());
            }
            Some(Progress::Ended(ending)) => result = ending,
            Some(Progress::Failed(failure)) => error = Some(failure),
            None => {}
        }
        if result["resultType"] == "input_required" && self.rounds < MAX_ROUNDS {
            heard.answers.push(self.ask_again(result).into());
        } else if self.greeting.is_over() {
            let text = match error {
                None if pages::field_of(&self.method).is_some() => {
                    match self.pages.take(&self.method, result) {
                        Turn::More(next) => {
                            heard.answers.push(self.ask(&self.method.clone(), next).into());
                            return Ok(());
                        }
                        Turn::Whole(items) => Value::Array(items).to_string(),
                    }
                }
                _ => said(error.unwrap_or(result)),
            };
            let is_error = error.is_some() || result["isError"] == true;
            heard.reply = Some(Reply { text: text.replace(&self.root, ROOT), is_error });
        } else {
            self.rounds = 0;
            match self.greeting.take(&self.method, message)? {
                Next::Ask { notify, method, parameters } => {
                    let notification =
                        |method| json!({"jsonrpc": "2.0", "method": method}).to_string();
                    heard.answers.extend(notify.map(notification).map(Into::into));
                    heard.answers.push(self.ask(method, parameters).into());
                }
                Next::Done => heard.reply = Some(Reply { text: String::new(), is_error: false }),
            }
        }
        Ok(())
    }
}

/// All that a result or an error tells, without the words of the protocol itself.
fn said(outcome: &Value) -> String {
    let Some(fields) = outcome.as_object() else { return text_of(outcome) };
    let mut parts = Vec::new();
    for (name, field) in fields {
        match (name.as_str(), field) {
            ("resultType" | "isError", _) => {}
            ("_meta", Value::Object(extras)) => {
                let own =
                    extras.iter().filter(|(name, _)| !name.starts_with("io.modelcontextprotocol/"));
                parts.extend(own.map(|(_, extra)| text_of(extra)));
            }
            ("content", Value::Array(blocks)) => {
                parts
                    .extend(blocks.iter().map(|block| text_of(block.get("text").unwrap_or(block))));
            }
            _ => parts.push(text_of(field)),
        }
    }
    // Structured content often says the same again.
    let mut lines: Vec<String> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        let value = part.split_once('\n').map(|(_, value)| value);
        let is_again = outcome.get("structuredContent").is_some()
            && lines.iter().any(|line| Some(line.as_str()) == value);
        lines.extend((!is_again).then_some(part));
    }
    lines.join("\n")
}

impl Protocol for Client {
    fn greeting(&mut self) -> Vec<u8> {
        self.is_offer_stale = false;
        let (method, parameters) = self.greeting.begin();
        self.ask(method, parameters).into()
    }

    fn may_be_ignored(&self) -> bool {
        self.greeting.generation == Generation::Unknown
    }

    fn fall_back(&mut self) -> bool {
        self.greeting.fall_back()
    }

    fn survey(&mut self) -> Option<Vec<u8>> {
        self.has_announced_change = false;
        let (method, parameters) =
            std::mem::take(&mut self.is_offer_stale).then(|| self.greeting.reopen())?;
        Some(self.ask(method, parameters).into())
    }

    fn has_announced_entries(&self) -> bool {
        self.has_announced_change
    }

    fn catalogue(&self) -> Result<Catalogue, Error> {
        entries::catalogue(&self.greeting.offer, &self.server)
    }

    fn listed_entries(&self, listings: &Listings<'_>, known: &[Entry]) -> Vec<Entry> {
        resources::listed(listings, known)
    }

    fn entry(&self, written: &str) -> Result<Entry, Error> {
        entries::written(written)
    }

    fn request(&mut self, command: &Command, probe: Option<&Probe>) -> Option<Vec<u8>> {
        let probe = probe?;
        let (method, mut parameters) =
            call::write(&probe.binding.as_ref()?.slot, command, probe.form, &self.root);
        if method == "tools/call" && self.greeting.offer.needs_task(&parameters["name"]) {
            parameters["task"] = json!({});
        }
        (self.rounds, self.pages, self.is_offer_stale) = (0, Pages::default(), true);
        Some(self.ask(method, parameters).into())
    }

    fn read(&mut self, line: &[u8]) -> Result<Heard, String> {
        let messages = match parse(line) {
            Value::Array(batch) if !batch.is_empty() => batch,
            message => vec![message],
        };
        let mut heard = Heard::default();
        // Any other line, such as a banner, is passed over, as clients do.
        for message in &messages {
            if ["method", "result", "error"].iter().any(|field| message.get(field).is_some()) {
                self.take(message, &mut heard)?;
            }
        }
        Ok(heard)
    }

    fn hint(&self) -> &'static str {
        if self.server.http.is_some() {
            return "--mcp --http needs a server that stays in the foreground, and speaks Streamable HTTP on \
                    127.0.0.1 at {port}, which is also in PATHWARDEN_PORT. If that is not at /mcp, add \
                    --endpoint PATH.";
        }
        "--mcp needs a server that speaks JSON-RPC on standard input and output, and prints all \
         else to standard error. For a server on a port, add --http."
    }
}
