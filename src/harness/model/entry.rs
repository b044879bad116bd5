//! An entry: one thing that a subject can be asked to do, such as a tool.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::http::Route;
use super::untested::Omission;

/// What a request is addressed to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Endpoint {
    Tool(String),
    /// With its URI template, whose variables are the arguments.
    Resource(String),
    Prompt(String),
    /// With the parameters that say what is completed. Its one argument is the `value` so far.
    Completion(Value),
    /// Any other method of MCP, whose parameters are the arguments.
    Method(String),
    Route(Box<Route>),
    /// A program, or the line of code at this index.
    Call(usize),
}

impl Endpoint {
    /// The name of the slot of `entry` whose path is in `field`.
    pub fn slot_name(&self, entry: &str, field: &str) -> String {
        match self {
            Self::Route(route) => route.slot_name(field),
            _ => format!("{entry}.{field}"),
        }
    }

    pub fn is_mcp(&self) -> bool {
        !matches!(self, Self::Route(_) | Self::Call(_))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub endpoint: Endpoint,
    /// The JSON Schema of its arguments.
    pub schema: Value,
    /// All that the subject says of it.
    pub prose: String,
    /// Its arguments, with marks in them, if they need not be learnt.
    pub given: Option<Value>,
    /// Whether nothing says that the subject has it. Then it counts only if it works.
    pub is_guess: bool,
    /// If its reply lists further entries, the call that fetches each of them. Those may depend on the files that there are.
    pub fetch: Option<(Endpoint, Value)>,
    /// Whether a client calls it as soon as the subject has started. Its slots stand for the start too.
    pub ends_start: bool,
}

impl Entry {
    pub fn new(name: String, endpoint: Endpoint, schema: Value, prose: String) -> Self {
        Self {
            name,
            endpoint,
            schema,
            prose,
            given: None,
            is_guess: false,
            fetch: None,
            ends_start: false,
        }
    }
}

/// What a subject offers.
#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// The version of the protocol that was spoken.
    pub protocol: String,
    /// The entries to learn.
    pub entries: Vec<Entry>,
    /// The names of those that the user has left out.
    pub left_out: Vec<String>,
    /// Why there may be more.
    pub gaps: Vec<Omission>,
}

/// What an entry that lists others has said before some files were planted, and after.
pub(crate) struct Listings<'a> {
    pub before: &'a str,
    pub after: &'a str,
    /// The name of those files, without their extensions.
    pub stem: &'a str,
    /// Where in the root they lie. Each ends in a slash, or is empty.
    pub folders: &'a [String],
}
