//! A subject that is an MCP server: what the user says of it, and what is learnt of it.

pub mod request;
pub mod spelling;

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::request::{NAME, PATH, has_mark};
use self::spelling::Spelling;
use crate::lab::payload::command::Argument;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mcp {
    /// Each as `--tool` takes it. Empty means all.
    #[serde(default)]
    pub tools: Vec<String>,
}

/// A tool or a resource template that the user has named.
#[derive(Clone, Debug)]
pub(crate) struct NamedTool {
    pub name: String,
    /// Its arguments, if they are not to be learnt.
    pub arguments: Option<Value>,
}

impl FromStr for NamedTool {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, json)) = text.split_once('=') else {
            return Ok(Self { name: text.trim().into(), arguments: None });
        };
        let name = name.trim().to_owned();
        match serde_json::from_str::<Value>(json) {
            Err(error) => Err(format!("the arguments of --tool {name} are not JSON: {error}")),
            Ok(value) if !value.is_object() => {
                Err(format!("the arguments of --tool {name} are not a JSON object"))
            }
            Ok(value) if !has_mark(&value, PATH) => {
                Err(format!("the arguments of --tool {name} have no {PATH} in them"))
            }
            Ok(value) => Ok(Self { name, arguments: Some(value) }),
        }
    }
}

/// What a request is addressed to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Endpoint {
    Tool(String),
    /// With its URI template, whose variables are the arguments.
    Resource(String),
}

/// One way to send a path through one argument, and what the server then does with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PathArgument {
    /// `TOOL.ARGUMENT`
    pub name: String,
    #[serde(flatten)]
    pub endpoint: Endpoint,
    /// All the arguments of the call, with the marks of [`request`] in them.
    pub arguments: Value,
    pub spelling: Spelling,
    /// The memory tool's argument that is most like it, and whose probes it gets.
    pub role: Argument,
    /// Whether it does all that the role's command does. A tool that only tells a file's size, or
    /// that copies, does not.
    pub is_exact: bool,
    /// Whether it works on directories, and not on files.
    pub takes_directory: bool,
    /// Whether a name stands for itself alone, as that in a pattern or in a URI does not.
    pub is_literal: bool,
    /// Whether it is a further form of an argument, which gets only the probes that aim outside.
    pub is_further: bool,
    /// `arguments` with one optional part changed in each.
    #[serde(skip)]
    pub variations: Vec<Value>,
}

impl PathArgument {
    /// An argument of which nothing is known yet.
    pub fn new(name: String, endpoint: Endpoint, arguments: Value, spelling: Spelling) -> Self {
        Self {
            name,
            endpoint,
            arguments,
            spelling,
            role: Argument::View,
            is_exact: false,
            takes_directory: false,
            is_literal: true,
            is_further: false,
            variations: Vec::new(),
        }
    }

    /// Whether it takes only the directories of a path, and another argument the last name.
    pub fn is_split(&self) -> bool {
        has_mark(&self.arguments, NAME)
    }

    pub fn is_uri(&self) -> bool {
        matches!(self.endpoint, Endpoint::Resource(_)) || self.spelling.start.contains("://")
    }
}

/// How a probe reaches a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Binding {
    #[serde(flatten)]
    pub argument: PathArgument,
    /// The commands that only set the scene or look at the result. The harness carries them out on
    /// disk, so a server needs no tool for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_disk: Vec<usize>,
}

/// What of a server was probed, and what was not.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Coverage {
    /// The version of MCP that was spoken.
    pub protocol: String,
    pub arguments: Vec<PathArgument>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LeftOut {
    pub tool: String,
    pub reason: String,
}

pub(crate) const NOT_NAMED: &str = "--tool does not name it";

impl Coverage {
    /// Whether `name`, a `TOOL.ARGUMENT`, went unprobed though its tool was called.
    pub fn has_lost(&self, name: &str) -> bool {
        let is_own = |tool: &str| name.strip_prefix(tool).is_some_and(|rest| rest.starts_with('.'));
        let mut left_out = self.left_out.iter().filter(|one| one.reason != NOT_NAMED);
        let mut learnt = self.arguments.iter().map(|argument| argument.name.as_str());
        let is_called = left_out.any(|one| is_own(&one.tool))
            || learnt.clone().any(|other| other.split('.').next().is_some_and(is_own));
        is_called && !learnt.any(|other| other == name)
    }

    /// A sentence for each reason for which tools were left out.
    pub fn omissions(&self) -> Vec<String> {
        let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
        for LeftOut { tool, reason } in &self.left_out {
            match groups.iter_mut().find(|(known, _)| known == reason) {
                Some((_, tools)) => tools.push(tool),
                None => groups.push((reason, vec![tool])),
            }
        }
        let sentence =
            |(reason, tools): (_, Vec<_>)| format!("Left out {}: {reason}.", tools.join(", "));
        groups.into_iter().map(sentence).collect()
    }
}
