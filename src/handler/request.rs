//! What was sent, before any of it is trusted.

use std::borrow::Cow;

use super::json::{Json, Object};
use super::result::Failure;
use super::salvage::IdScanner;
use super::wording;

/// A `tool_use` block or a bare input, or as much of one as could be read.
pub(super) struct Request<'a> {
    id: Option<Cow<'a, str>>,
    input: Result<Object<'a>, Failure>,
}

impl<'a> Request<'a> {
    pub fn from_value(value: &'a serde_json::Value) -> Self {
        match Json::read(value) {
            Ok(json) => Self::from_json(json),
            Err(error) => Self::unreadable(None, wording::not_json(&error)),
        }
    }

    pub fn from_line(line: &'a [u8]) -> Self {
        read_line(line).map(Self::from_json).unwrap_or_else(|failure| {
            let mut scanner = IdScanner::default();
            scanner.feed(line);
            Self::unreadable(scanner.into_id(), failure)
        })
    }

    pub fn unreadable(id: Option<String>, failure: Failure) -> Self {
        Self { id: id.map(Cow::Owned), input: Err(failure) }
    }

    fn from_json(json: Json<'a>) -> Self {
        let Json::Object(mut object) = json else {
            return Self::unreadable(None, wording::not_a_request());
        };
        let is_block = match object.get("type").and_then(Json::as_text) {
            Some("tool_use") => true,
            _ => object.get("command").is_none() && object.get("input").is_some(),
        };
        let id = match object.take("id") {
            Some(Json::Text(id)) => Some(id),
            Some(Json::Integer(id)) => Some(id.to_string().into()),
            _ => None,
        };
        Self { id, input: if is_block { input_of(object) } else { Ok(object) } }
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The command's fields, as they were sent.
    pub fn input(&self) -> Result<&Object<'a>, Failure> {
        self.input.as_ref().map_err(Failure::clone)
    }
}

fn read_line(line: &[u8]) -> Result<Json<'_>, Failure> {
    let text = str::from_utf8(line).map_err(|error| wording::request_not_utf8(&error))?;
    let mut source = serde_json::Deserializer::from_str(text);
    let json = Json::read(&mut source).and_then(|json| source.end().map(|()| json));
    json.map_err(|error| wording::not_json(&error))
}

fn input_of(mut block: Object<'_>) -> Result<Object<'_>, Failure> {
    if block.get("type").is_some_and(|kind| kind.as_text() != Some("tool_use")) {
        return Err(wording::not_a_request());
    }
    match block.get("name").map(Json::as_text) {
        None | Some(Some("memory")) => {}
        Some(Some(other)) => return Err(wording::other_tool(other)),
        Some(None) => return Err(wording::wrong_type("name", wording::A_STRING)),
    }
    match block.take("input") {
        Some(Json::Object(input)) => Ok(input),
        Some(_) => Err(wording::wrong_type("input", wording::AN_OBJECT)),
        None => Err(wording::missing_field("input")),
    }
}
