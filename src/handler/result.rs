//! What a command comes to.

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// What a command that worked tells the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reply {
    Text(String),
    Image { media_type: &'static str, base64: String },
}

/// Why a command did nothing. `wording` makes these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Failure {
    code: &'static str,
    message: String,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn with_hint(mut self, hint: Option<String>) -> Self {
        self.message = with_hint(self.message, hint);
        self
    }

    pub fn code(&self) -> &'static str {
        self.code
    }

    #[cfg(feature = "policy")]
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// A hint follows the documented reply, on a line of its own.
pub(super) fn with_hint(mut reply: String, hint: Option<String>) -> String {
    reply.extend(hint.iter().flat_map(|hint| ["\n", hint]));
    reply
}

/// The answer to one command. It serialises as the API's `tool_result` block.
///
/// ```
/// # use pathwarden::{handler::Handler, store::MemoryStore};
/// let input = serde_json::json!({"command": "delete", "path": "/memories/old.md"});
/// let result = Handler::new(MemoryStore::new()).handle(&input);
/// assert!(result.is_error());
/// assert_eq!(result.error_code(), Some("not-found"));
/// assert_eq!(result.text(), "Error: The path /memories/old.md does not exist");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ToolResult {
    tool_use_id: Option<String>,
    outcome: Result<Reply, Failure>,
}

impl ToolResult {
    pub(super) fn new(tool_use_id: Option<&str>, outcome: Result<Reply, Failure>) -> Self {
        Self { tool_use_id: tool_use_id.map(String::from), outcome }
    }

    /// The `id` of the `tool_use` block. A bare input has none, and the field is then left out.
    #[must_use]
    pub fn tool_use_id(&self) -> Option<&str> {
        self.tool_use_id.as_deref()
    }

    /// Whether the command failed.
    #[must_use]
    pub fn is_error(&self) -> bool {
        self.outcome.is_err()
    }

    /// The failure's stable name, such as `not-found`. It is for programs, and is not serialised.
    #[must_use]
    pub fn error_code(&self) -> Option<&'static str> {
        self.outcome.as_ref().err().map(Failure::code)
    }

    /// The text for the model. It is empty for an image, which only the serialised block holds.
    #[must_use]
    pub fn text(&self) -> &str {
        match &self.outcome {
            Ok(Reply::Text(text)) | Err(Failure { message: text, .. }) => text,
            Ok(Reply::Image { .. }) => "",
        }
    }
}

impl Serialize for ToolResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = 3 + usize::from(self.tool_use_id.is_some());
        let mut block = serializer.serialize_struct("ToolResult", fields)?;
        block.serialize_field("type", "tool_result")?;
        if let Some(id) = &self.tool_use_id {
            block.serialize_field("tool_use_id", id)?;
        }
        match &self.outcome {
            Ok(Reply::Image { media_type, base64 }) => {
                let source = ImageSource { media_type, data: base64 };
                block.serialize_field("content", &[ImageBlock { source }][..])?;
            }
            _ => block.serialize_field("content", self.text())?,
        }
        block.serialize_field("is_error", &self.is_error())?;
        block.end()
    }
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "image")]
struct ImageBlock<'a> {
    source: ImageSource<'a>,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "base64")]
struct ImageSource<'a> {
    media_type: &'a str,
    data: &'a str,
}
