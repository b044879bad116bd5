//! Reads a request that the user gave: `METHOD TARGET [BODY]`, or `@FILE` as a proxy or a browser saves it.

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::multipart;
use crate::handler::decode::as_utf8;
use crate::harness::model::http::{BODY, Body, Content, HOST, Header, Route, hole};
use crate::harness::model::printable::excerpt;
use crate::harness::model::slot::marks::{self, has_mark};

const MAX_FILE: u64 = 16 << 20;
/// What belongs to the connection that a request was saved from, or would get it an empty reply.
pub(crate) const DROPPED: [&str; 12] = [
    "host",
    "content-length",
    "connection",
    "proxy-connection",
    "keep-alive",
    "upgrade",
    "te",
    "expect",
    "accept-encoding",
    "if-none-match",
    "if-modified-since",
    "http2-settings",
];
/// These say what a request means, and hold no secret.
const PUBLIC: [&str; 4] = ["content-type", "depth", "destination", "overwrite"];

/// A mark as it was typed, or as a browser sends that.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let names: Vec<_> = marks::ALL.iter().map(|mark| mark.trim_matches(['{', '}'])).collect();
    Regex::new(&format!(r"(?:\{{|%7[Bb])({}|reply\.[\w.-]+)(?:\}}|%7[Dd])", names.join("|")))
        .expect("a valid pattern")
});
static ORIGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^https?://[^/?#]*").expect("a valid pattern"));

#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub route: Route,
    pub arguments: Value,
    /// The file's own headers that reports leave out.
    pub private: Vec<Header>,
}

/// A request before its marks are looked for.
struct Raw {
    method: String,
    target: String,
    headers: Vec<Header>,
    body: Vec<u8>,
    /// The number of the body's first line, in a file.
    body_line: Option<usize>,
}

/// `headers` are those of `--header`, which replace the request's own.
pub(crate) fn parse(text: &str, headers: &[Header]) -> Result<Given, String> {
    let file = text.strip_prefix('@');
    let mut raw = match file {
        Some(path) => from_file(&read(path).map_err(|error| format!("cannot be read: {error}"))?)?,
        None => from_line(text)?,
    };
    let is_replaced =
        |name: &str| headers.iter().any(|(other, _)| other.eq_ignore_ascii_case(name));
    raw.headers.retain(|(name, _)| !is_replaced(name) || name.eq_ignore_ascii_case("cookie"));
    let mut route =
        Route { method: raw.method.clone(), file: file.map(Into::into), ..Route::default() };
    let private = sort_headers(&raw.headers, &mut route);
    sort_headers(headers, &mut route);

    let target = plain_marks(&ORIGIN.replace(&raw.target, ""));
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    route.path = if path.is_empty() { "/".into() } else { path.into() };
    route.query = pairs(query);
    let mut arguments = Map::new();
    read_body(&raw, &mut route, &mut arguments)?;
    for found in MARK.captures_iter(&json!(route).to_string()) {
        if arguments.insert(found[1].into(), json!(hole(&found[1]))).is_none() {
            route.keys.push(found[1].into());
        }
    }
    Ok(Given { route, arguments: arguments.into(), private })
}

/// Gives a route that was found those of `headers` that say what a request means, in place of its own.
pub(super) fn set_public_headers(headers: &[Header], route: &mut Route) {
    for header in headers.iter().filter(|(name, _)| PUBLIC.contains(&&*name.to_lowercase())) {
        route.headers.retain(|(own, _)| !own.eq_ignore_ascii_case(&header.0));
        route.headers.push(header.clone());
    }
}

pub(super) fn read(path: &str) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    as_utf8(File::open(path)?).take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE {
        return Err(std::io::Error::other(format!("it has over {} MiB", MAX_FILE >> 20)));
    }
    Ok(bytes)
}

/// `Name: value`. The error quotes none of it, since it may be a secret.
pub(crate) fn header(line: &str) -> Result<Header, String> {
    match line.split_once(':') {
        Some((name, value))
            if is_token(name.trim_end()) && !value.trim().contains(['\r', '\n', '\0']) =>
        {
            Ok((name.trim_end().into(), value.trim().into()))
        }
        _ => Err("expected a header, as in 'Name: value'".into()),
    }
}

fn is_token(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

fn from_line(text: &str) -> Result<Raw, String> {
    let (method, rest) = first_word(text);
    let (target, rest) = first_word(rest);
    if !is_token(method) || !target.starts_with('/') && !ORIGIN.is_match(target) {
        return Err("expected a method and a target, as in 'GET /files/{path}'".into());
    }
    let body = if first_word(rest).0.starts_with("HTTP/") { first_word(rest).1 } else { rest };
    let (method, target, body) = (method.to_uppercase(), target.into(), body.trim().into());
    Ok(Raw { method, target, headers: Vec::new(), body, body_line: None })
}

fn from_file(bytes: &[u8]) -> Result<Raw, String> {
    let (mut raw, mut used) = (None::<Raw>, 0);
    for (line, number) in bytes.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        used += line.len();
        let line = String::from_utf8_lossy(line);
        let at_line = |error| format!("line {number}: {error}");
        let Some(raw) = &mut raw else {
            // Editors' request files may start with comments.
            if !line.trim().is_empty() && !line.starts_with('#') && !line.starts_with("//") {
                let first = from_line(&line).map_err(at_line)?;
                if !first.body.is_empty() {
                    return Err(at_line(
                        "the target has a space in it, which must be written %20".into(),
                    ));
                }
                raw = Some(first);
            }
            continue;
        };
        if line.trim().is_empty() {
            (raw.body, raw.body_line) = (bytes[used..].into(), Some(number + 1));
            break;
        }
        match raw.headers.last_mut() {
            Some((_, value)) if line.starts_with([' ', '\t']) => {
                *value = format!("{value} {}", line.trim())
            }
            // HTTP/2 repeats the request line in headers such as `:path`.
            _ if line.starts_with(':') => {}
            _ => {
                let (name, value) = header(&line)
                    .map_err(|error| at_line(error + ", or an empty line before the body"))?;
                if ["transfer-encoding", "content-encoding"].contains(&name.to_lowercase().as_str())
                {
                    return Err(at_line(format!(
                        "a body with {name} cannot hold marks, so save it decoded, without this line"
                    )));
                }
                raw.headers.push((name, value));
            }
        }
    }
    raw.ok_or("line 1: the file holds no request".into())
}

pub(super) fn plain_marks(text: &str) -> String {
    MARK.replace_all(text, "{$1}").into()
}

fn pairs(text: &str) -> Vec<String> {
    text.split('&').filter(|pair| !pair.is_empty()).map(String::from).collect()
}

/// Whether `text` has a mark that changes from probe to probe.
pub(crate) fn varies(text: &str) -> bool {
    MARK.captures_iter(text).any(|found| !found[1].starts_with("reply."))
}

/// Puts in `route` the headers and cookies that a report may show, and returns the others.
pub(super) fn sort_headers(headers: &[Header], route: &mut Route) -> Vec<Header> {
    let mut private = Vec::new();
    for (name, value) in headers {
        let lower = name.to_lowercase();
        let value = match lower.as_str() {
            "origin" | "referer" | "destination" => {
                ORIGIN.replace(value, format!("http://{HOST}")).into()
            }
            _ => value.clone(),
        };
        if lower == "cookie" {
            let (marked, fixed): (Vec<_>, Vec<_>) =
                value.split(';').map(str::trim).partition(|pair| varies(pair));
            route.cookies.extend(marked.into_iter().map(plain_marks));
            private.extend((!fixed.is_empty()).then(|| ("Cookie".into(), fixed.join("; "))));
        } else if PUBLIC.contains(&lower.as_str()) || varies(&value) && lower != "referer" {
            route.headers.push((name.clone(), plain_marks(&value)));
        } else if !DROPPED.contains(&lower.as_str()) {
            private.push((name.clone(), value));
        }
    }
    private
}

pub(super) fn content(bytes: &[u8]) -> Content {
    match str::from_utf8(bytes) {
        Ok(text) => Content::Text(text.into()),
        Err(_) => Content::Base64(BASE64_STANDARD.encode(bytes)),
    }
}

fn read_body(
    raw: &Raw,
    route: &mut Route,
    arguments: &mut Map<String, Value>,
) -> Result<(), String> {
    let text = String::from_utf8_lossy(&raw.body);
    let text = text.trim();
    let is_type = |(name, _): &Header| name.eq_ignore_ascii_case("content-type");
    let declared =
        route.headers.iter().find(|header| is_type(header)).map(|(_, value)| value.clone());
    let at_line = |line: usize, error: String| match raw.body_line {
        Some(first) => format!("line {}: {error}", first + line.saturating_sub(1)),
        None => error,
    };
    let starts_with_mark = MARK.find(text).is_some_and(|mark| mark.start() == 0);
    let kind = declared.as_deref().map(str::to_lowercase).unwrap_or_else(|| {
        String::from(match text.chars().next() {
            Some('{' | '[') if !starts_with_mark => "json",
            Some('<') => "xml",
            _ if text.contains('=') && !text.contains(char::is_whitespace) => "urlencoded",
            _ => "",
        })
    });
    route.body = if text.is_empty() {
        Body::None
    } else if kind.starts_with("multipart/") {
        route.headers.retain(|header| !is_type(header));
        let parts = multipart::parse(&declared.unwrap_or_default(), &raw.body);
        Body::Parts(parts.map_err(|(line, error)| at_line(line, error))?)
    } else if kind.contains("json") && !starts_with_mark {
        let value: Value = serde_json::from_slice(&raw.body).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line").map_or(&*cause, |(cause, _)| cause);
            at_line(
                error.line(),
                format!("the body is not JSON ({}); a mark goes in quotes", excerpt(cause, 80)),
            )
        })?;
        arguments.insert(BODY.into(), value);
        Body::Json
    } else if kind.contains("urlencoded") {
        Body::Form(pairs(&plain_marks(text)))
    } else if kind.contains("xml") {
        Body::Xml(text.into())
    } else if starts_with_mark && MARK.replace(text, "").is_empty() {
        Body::Plain(Content::Text(text.into()))
    } else {
        Body::Plain(content(&raw.body))
    };
    Ok(())
}

impl Given {
    pub fn has_mark(&self, mark: &str) -> bool {
        has_mark(&self.arguments, mark)
    }
}
