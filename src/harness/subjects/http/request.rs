//! Fills in the holes of a route, each escaped as its place needs, and writes the request out.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{percent_encode_byte, utf8_percent_encode};
use serde_json::Value;

use crate::harness::model::form::Form;
use crate::harness::model::http::{
    BODY, Body, Content, HOST, Header, Part, Place, Route, WebForm, hole,
};
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{ROOT, fill};
use crate::harness::model::slot::spelling::{Encoding, IN_NAME, IN_PATH};
use crate::lab::payload::command::Command;
use crate::lab::payload::landmarks::ARENA;

const BOUNDARY: &str = "pathwarden-7c1e0b5f9a3d4e62";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Request {
    pub method: String,
    pub target: String,
    pub headers: Vec<Header>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn bare(method: &str, target: &str) -> Self {
        Self { method: method.into(), target: target.into(), ..Self::default() }
    }

    /// The request that carries `command`. `root` is the root's real path, or the mark for it.
    pub fn through(
        slot: &Slot,
        route: &Route,
        command: &Command,
        form: Option<Form>,
        root: &str,
    ) -> Self {
        let tested = slot.keys_in_uri(route);
        // The slot's encoding is for the path alone, and for its place alone.
        let mut plain = slot.clone();
        if !tested.is_empty() {
            plain.spelling.encoding = Encoding::None;
        }
        let arguments = &plain.fill(command, form, root);
        let form = if let Some(Form::Web(form)) = form { Some(form) } else { None };
        // A report has no real root, and so shows the file's path in place of its bytes.
        let carrier = slot.carrier.as_ref().filter(|_| root != ROOT);
        let file = carrier.and_then(|it| {
            Some((it.value(root), std::fs::read(Path::new(root).join(it.name())).ok()?))
        });
        Filler { route, arguments, tested, encoding: slot.spelling.encoding, form, file }.request()
    }

    /// For a report, undoes the encoding of the marks that stand for real paths.
    pub fn restore_marks(&mut self) {
        let restore = |text: &str| {
            [ROOT, ARENA].iter().fold(text.to_owned(), |text, mark| {
                text.replace(&utf8_percent_encode(mark, IN_NAME).to_string(), mark)
            })
        };
        self.target = restore(&self.target);
        self.headers.iter_mut().for_each(|(_, value)| *value = restore(value));
        if let Ok(body) = str::from_utf8(&self.body) {
            self.body = restore(body).into();
        }
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.iter().any(|(known, _)| known.eq_ignore_ascii_case(name))
    }

    /// Adds a header unless there is one of that name. Cookies join those that there are.
    pub fn add_header(&mut self, name: &str, value: &str) {
        match self.headers.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, cookies)) if name.eq_ignore_ascii_case("cookie") => {
                let name = |pair: &str| pair.split('=').next().map(|name| name.trim().to_owned());
                for pair in value.split(';') {
                    if cookies.split(';').all(|known| name(known) != name(pair)) {
                        *cookies = format!("{cookies}; {}", pair.trim());
                    }
                }
            }
            Some(_) => {}
            None => self.headers.push((name.into(), value.into())),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { method, target, headers, body } = self;
        let mut head = format!("{method} {target} HTTP/1.1\r\nHost: {HOST}\r\n");
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if !self.has_header("accept") {
            head += "Accept: */*\r\n";
        }
        if !body.is_empty() || ["POST", "PUT", "PATCH"].contains(&method.as_str()) {
            head += &format!("Content-Length: {}\r\n", body.len());
        }
        [head.as_bytes(), b"\r\n", body].concat()
    }
}

struct Filler<'a> {
    route: &'a Route,
    arguments: &'a Value,
    /// The keys that hold the path under test, which gets `encoding` where the place is like a URI.
    tested: Vec<&'a String>,
    encoding: Encoding,
    form: Option<WebForm>,
    /// What `{file}` is filled with, and the bytes that take the place of that as a whole body or a whole part.
    file: Option<(String, Vec<u8>)>,
}

impl Filler<'_> {
    fn request(&self) -> Request {
        let mut request = Request::bare(&self.route.method, &self.target());
        for (name, value) in &self.route.headers {
            // WebDAV's Destination holds a target.
            let place = if value.starts_with('/') || value.contains(HOST) {
                Place::Path
            } else {
                Place::Header
            };
            request
                .headers
                .extend(self.each(value, place).into_iter().map(|value| (name.clone(), value)));
        }
        let cookies = self.pairs(&self.route.cookies, Place::Cookie, "; ");
        request.headers.extend((!cookies.is_empty()).then(|| ("Cookie".into(), cookies)));
        let (content_type, body) = match &self.route.body {
            Body::None => return request,
            Body::Json if self.arguments.get(BODY).is_none() => return request,
            Body::Json => ("application/json".into(), self.arguments[BODY].to_string().into()),
            Body::Form(fields) => (
                "application/x-www-form-urlencoded".into(),
                self.pairs(fields, Place::Form, "&").into(),
            ),
            Body::Xml(text) => {
                ("application/xml".into(), self.each(text, Place::Xml).concat().into())
            }
            Body::Plain(content) => {
                ("application/octet-stream".into(), self.content(content).concat())
            }
            Body::Parts(parts) => {
                (format!("multipart/form-data; boundary={BOUNDARY}"), self.parts(parts))
            }
        };
        request.add_header("Content-Type", &content_type);
        Request { body, ..request }
    }

    fn target(&self) -> String {
        let mut path = self.route.path.clone();
        if self.form == Some(WebForm::NoBoundary) {
            self.tested
                .iter()
                .for_each(|key| path = path.replace(&format!("/{}", hole(key)), &hole(key)));
        }
        let start = match self.form {
            Some(WebForm::AbsoluteTarget) => format!("http://{HOST}"),
            Some(WebForm::DoubledSlash) => "/".into(),
            _ => String::new(),
        };
        let path = self.each(&path, Place::Path).pop().unwrap_or("/".into());
        match self.pairs(&self.route.query, Place::Query, "&").as_str() {
            "" => start + &path,
            query => format!("{start}{path}?{query}"),
        }
    }

    fn pairs(&self, templates: &[String], place: Place, joint: &str) -> String {
        templates.iter().flat_map(|pair| self.each(pair, place)).collect::<Vec<_>>().join(joint)
    }

    /// `template` filled in: not at all if an argument is missing, and once for each item of a list.
    fn each(&self, template: &str, place: Place) -> Vec<String> {
        let keys: Vec<_> =
            self.route.keys.iter().filter(|key| template.contains(&hole(key))).collect();
        let holes: Vec<_> = keys.iter().map(|key| hole(key)).collect();
        let values: Vec<Vec<String>> = keys.iter().map(|key| texts(&self.arguments[key])).collect();
        let times = if values.iter().any(Vec::is_empty) {
            0
        } else {
            values.iter().map(Vec::len).max().unwrap_or(1)
        };
        let filled = |index: usize| {
            let value = |at: usize| {
                self.escape(keys[at], &values[at][index.min(values[at].len() - 1)], place)
            };
            fill(
                template,
                &holes
                    .iter()
                    .enumerate()
                    .map(|(at, hole)| (hole.as_str(), value(at)))
                    .collect::<Vec<_>>(),
            )
        };
        (0..times).map(filled).collect()
    }

    fn escape(&self, key: &String, value: &str, place: Place) -> String {
        let encoding = match place {
            Place::FileName if self.form == Some(WebForm::ExtendedFileName) => Encoding::All,
            _ if place.is_like_uri() && self.tested.contains(&key) => self.encoding,
            Place::Path => Encoding::Names,
            Place::Query | Place::Form => Encoding::All,
            _ => Encoding::None,
        };
        match (encoding, place) {
            (Encoding::Names, _) => utf8_percent_encode(value, IN_PATH).to_string(),
            (Encoding::All, _) => utf8_percent_encode(value, IN_NAME).to_string(),
            (_, Place::Path | Place::Query) => keep_framing(value, " "),
            (_, Place::Cookie) => keep_framing(value, " ;"),
            (_, Place::Header) => keep_framing(value, ""),
            (_, Place::FileName) => keep_framing(value, "\""),
            (_, Place::Xml) => value
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
                .replace('"', "&quot;")
                .replace('\'', "&apos;"),
            (_, Place::Form | Place::Json | Place::Plain) => value.into(),
        }
    }

    fn content(&self, content: &Content) -> Vec<Vec<u8>> {
        match content {
            Content::Text(text) => {
                let bytes = |text: String| match &self.file {
                    Some((mark, bytes)) if text.trim() == mark => bytes.clone(),
                    _ => text.into(),
                };
                self.each(text, Place::Plain).into_iter().map(bytes).collect()
            }
            Content::Base64(text) => vec![BASE64_STANDARD.decode(text).unwrap_or_default()],
        }
    }

    fn parts(&self, parts: &[Part]) -> Vec<u8> {
        let mut body = Vec::new();
        for Part { name, file_name, content_type, content } in parts {
            let as_parameter = |name: String| match self.form {
                Some(WebForm::ExtendedFileName) => {
                    format!("; filename=\"harmless.md\"; filename*=UTF-8''{name}")
                }
                _ => format!("; filename=\"{name}\""),
            };
            let file_names = match file_name {
                Some(template) => {
                    self.each(template, Place::FileName).into_iter().map(as_parameter).collect()
                }
                None => vec![String::new()],
            };
            let content_type = content_type
                .as_ref()
                .map(|kind| format!("Content-Type: {kind}\r\n"))
                .unwrap_or_default();
            for file_name in file_names {
                for bytes in self.content(content) {
                    let disposition =
                        format!("Content-Disposition: form-data; name=\"{name}\"{file_name}");
                    body.extend(
                        format!("--{BOUNDARY}\r\n{disposition}\r\n{content_type}\r\n").bytes(),
                    );
                    body.extend(bytes.iter().chain(b"\r\n"));
                }
            }
        }
        body.extend(format!("--{BOUNDARY}--\r\n").bytes());
        body
    }
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        _ => vec![value.to_string()],
    }
}

/// Encodes only what would end the place early: control characters, and `ends`.
pub(super) fn keep_framing(value: &str, ends: &str) -> String {
    let mut kept = String::new();
    for c in value.chars() {
        if c.is_ascii_control() || ends.contains(c) {
            kept += percent_encode_byte(c as u8);
        } else {
            kept.push(c);
        }
    }
    kept
}
