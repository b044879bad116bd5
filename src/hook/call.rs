//! What Claude Code sends to a PreToolUse hook.

use std::io::{self, Read};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, from_value};

use crate::handler::decode::as_utf8;
use crate::lossy_json;

/// The tools whose calls are judged, as a hook's `matcher` names them.
pub(crate) const TOOLS: &str = "Read|Write|Edit|MultiEdit|NotebookEdit|Glob|Grep|Bash";
/// The limit of the input, and of a file before and after a change.
pub(super) const MAX_BYTES: usize = 64 << 20;

pub(crate) struct Call {
    pub(super) cwd: PathBuf,
    pub(super) action: Action,
}

pub(super) enum Action {
    /// With no change, it reads.
    Use {
        path: PathBuf,
        change: Option<Change>,
    },
    Run {
        command: String,
    },
    Other,
}

pub(super) enum Change {
    Write(String),
    Edit(Vec<Edit>),
}

#[derive(Deserialize)]
pub(super) struct Edit {
    pub old_string: String,
    pub new_string: String,
    pub replace_all: Option<bool>,
}

#[derive(Deserialize)]
struct Event {
    hook_event_name: Option<String>,
    cwd: Option<PathBuf>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
}

impl Call {
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if as_utf8(input).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_BYTES >> 20)));
        }
        let event: Event = lossy_json::parse(&bytes)?;
        let action = match (event.hook_event_name.as_deref(), event.tool_name) {
            (None | Some("PreToolUse"), Some(tool)) => Action::of(&tool, event.tool_input)?,
            (None | Some("PreToolUse"), None) => {
                return Err(io::Error::other("it has no `tool_name`"));
            }
            _ => Action::Other,
        };
        let cwd =
            event.cwd.filter(|cwd| cwd.is_absolute()).map_or_else(std::env::current_dir, Ok)?;
        Ok(Self { cwd, action })
    }
}

impl Action {
    fn of(tool: &str, mut input: Value) -> io::Result<Self> {
        let (path_field, change) = match tool {
            "Bash" => return Ok(Self::Run { command: take_text(&mut input, "command")? }),
            "Read" => ("file_path", None),
            "Grep" if input["path"].is_string() => ("path", None),
            "Glob" => {
                let parts = ["path", "pattern"].into_iter().filter_map(|key| input[key].as_str());
                return Ok(Self::Use { path: parts.collect(), change: None });
            }
            "Write" => ("file_path", Some(Change::Write(take_text(&mut input, "content")?))),
            "Edit" => ("file_path", Some(Change::Edit(vec![Edit::deserialize(&input)?]))),
            "MultiEdit" => ("file_path", Some(Change::Edit(from_value(input["edits"].clone())?))),
            // Only the new cell is judged.
            "NotebookEdit" => {
                let cell = take_text(&mut input, "new_source").unwrap_or_default();
                ("notebook_path", Some(Change::Write(cell)))
            }
            _ => return Ok(Self::Other),
        };
        Ok(Self::Use { path: take_text(&mut input, path_field)?.into(), change })
    }
}

fn take_text(input: &mut Value, field: &str) -> io::Result<String> {
    match input.get_mut(field).map(Value::take) {
        Some(Value::String(text)) => Ok(text),
        _ => Err(io::Error::other(format!("`tool_input.{field}` is not a string"))),
    }
}
