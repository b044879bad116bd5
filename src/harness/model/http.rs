//! A subject that is an HTTP service: what the user says of it, and the shape of a request to it.

use serde::{Deserialize, Serialize};

/// Stands for the port that the subject is given, in its command, in requests and in replies.
pub(crate) const PORT: &str = "{port}";
/// Where every request goes.
pub(crate) const HOST: &str = "127.0.0.1:{port}";
/// The argument that holds a JSON body.
pub(crate) const BODY: &str = "body";

/// A mount that is tried even if no page links to it.
pub(crate) const USUAL_MOUNT: &str = "/static/";
/// What a reply starts with, if its request was redirected to a login.
pub(crate) const SENT_TO_LOGIN: &str = "HTTP redirect to a login";

/// A shorter value is no secret, and removing it would mangle replies.
const SHORTEST_SECRET: usize = 6;

/// A name and a value.
pub(crate) type Header = (String, String);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Service {
    /// Each as `--request` takes it. If there is none, routes are looked for.
    pub requests: Vec<String>,

    pub headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub openapi: Option<String>,
}

/// Where an MCP server speaks Streamable HTTP.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Streamable {
    pub endpoint: String,
    #[serde(default)]
    pub headers: Headers,
}

/// Those of `--header`. A report holds only their names.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Headers {
    pub names: Vec<String>,
    #[serde(skip)]
    pub given: Vec<Header>,
}

impl Headers {
    pub fn new(given: Vec<Header>) -> Self {
        let mut names: Vec<_> = given.iter().map(|(name, _)| name.to_lowercase()).collect();
        names.sort();
        Self { names, given }
    }
}

/// A key may change from run to run, and the same things are still tested.
impl PartialEq for Headers {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

/// The names of a request's further headers, whose values may be secret. They are only there to be shown.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize)]
pub(crate) struct Withheld(pub Vec<String>);

impl PartialEq for Withheld {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A request with holes in it. A hole is `{KEY}`, for each of `keys`, and takes the argument of that
/// name. A parameter, header, cookie or part whose argument is missing is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Route {
    pub method: String,
    pub path: String,
    /// Each as `NAME=VALUE`, like cookies and the fields of a form.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub query: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Header>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cookies: Vec<String>,
    pub body: Body,
    pub keys: Vec<String>,
    pub withheld: Withheld,
    /// The file that it was read from, which has the values of some of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Body {
    #[default]
    None,
    /// The argument [`BODY`].
    Json,
    Form(Vec<String>),
    Parts(Vec<Part>),
    Xml(String),
    Plain(Content),
}

/// One field of a `multipart/form-data` body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub name: String,
    pub file_name: Option<String>,
    pub content_type: Option<String>,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Content {
    Text(String),
    /// Bytes that are not UTF-8, and so have no holes.
    Base64(String),
}

/// Where a hole is, which decides how its value is escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Path,
    Query,
    Header,
    Cookie,
    FileName,
    Form,
    Xml,
    Json,
    Plain,
}

impl Place {
    /// Whether servers differ in how they decode a path here, so that it is sent raw and encoded.
    pub fn is_like_uri(self) -> bool {
        matches!(self, Self::Path | Self::Query | Self::Header | Self::Cookie | Self::FileName)
    }
}

/// Ways to write a request that only the web has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WebForm {
    /// `/static../x` for `/static/../x`
    NoBoundary,
    /// `http://host/static/x`, as for a proxy
    AbsoluteTarget,
    /// `//static/x`
    DoubledSlash,
    /// `filename="harmless"; filename*=UTF-8''x`
    ExtendedFileName,
}

pub(crate) fn hole(key: &str) -> String {
    format!("{{{key}}}")
}

impl Route {
    /// Gets the file that the argument `path` names below `mount`.
    pub fn of_files(mount: &str) -> Self {
        let (path, keys) = (format!("{mount}{}", hole("path")), vec!["path".into()]);
        Self { method: "GET".into(), path, keys, ..Self::default() }
    }

    /// Each start of its path that ends in a slash, and that a climb from its first hole leads to.
    pub fn mounts_above(&self) -> impl Iterator<Item = &str> {
        let fixed = self.path.split_once('{').map_or("", |(fixed, _)| fixed);
        fixed.rmatch_indices('/').skip(1).map(|(at, _)| &fixed[..=at])
    }

    /// `METHOD ROUTE`
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// What the slot is called whose path is in `field`: a key, or a part of the JSON body.
    pub fn slot_name(&self, field: &str) -> String {
        let is_alone = self.keys.iter().filter(|key| self.path.contains(&hole(key))).count() == 1;
        match self.places(field).first() {
            Some((Place::Path, _)) if is_alone || field == "path" => self.name(),
            Some((_, name)) => format!("{} {name}", self.name()),
            None => format!("{} {field}", self.name()),
        }
    }

    /// Each place that `field` goes to, and what the request calls it there.
    pub fn places<'a>(&'a self, field: &'a str) -> Vec<(Place, &'a str)> {
        let pairs = |place, pairs: &'a [String]| {
            let name = |pair: &'a str| pair.split_once('=').map_or("query", |(name, _)| name);
            pairs.iter().map(move |pair| (place, name(pair), pair.as_str()))
        };
        let mut all = vec![(Place::Path, field, self.path.as_str())];
        all.extend(pairs(Place::Query, &self.query).chain(pairs(Place::Cookie, &self.cookies)));
        all.extend(self.headers.iter().map(|(name, value)| (Place::Header, &**name, &**value)));
        match &self.body {
            Body::Json if field == BODY => return vec![(Place::Json, BODY)],
            Body::Json if !self.keys.iter().any(|key| key == field) => {
                return vec![(Place::Json, field.strip_prefix("body.").unwrap_or(field))];
            }
            Body::Form(fields) => all.extend(pairs(Place::Form, fields)),
            Body::Xml(text) => all.push((Place::Xml, BODY, text)),
            Body::Plain(Content::Text(text)) => all.push((Place::Plain, BODY, text)),
            Body::Parts(parts) => {
                for Part { name, file_name, content, .. } in parts {
                    all.extend(file_name.as_deref().map(|text| (Place::FileName, &**name, text)));
                    if let Content::Text(text) = content {
                        all.push((Place::Plain, name, text));
                    }
                }
            }
            _ => {}
        }
        let hole = hole(field);
        all.into_iter()
            .filter(|(.., text)| text.contains(&hole))
            .map(|(at, name, _)| (at, name))
            .collect()
    }

    /// Whether a list can stand for each of `keys`. A query has one as a parameter that is repeated.
    pub fn takes_lists(&self, keys: &[&String]) -> bool {
        keys.iter().flat_map(|key| self.places(key)).all(|(place, _)| place == Place::Query)
    }

    /// Whether a path in `field` can be sent in `form`.
    pub fn has_form(&self, field: &str, form: WebForm) -> bool {
        let is_in = |wanted| self.places(field).iter().any(|(place, _)| *place == wanted);
        match form {
            WebForm::NoBoundary => {
                self.path.find(&format!("/{}", hole(field))).is_some_and(|at| at > 0)
            }
            WebForm::AbsoluteTarget | WebForm::DoubledSlash => is_in(Place::Path),
            WebForm::ExtendedFileName => is_in(Place::FileName),
        }
    }
}

/// The parts of a header's value that must not be shown: each cookie's value, or else the whole and
/// its last word, as in `Bearer TOKEN`.
pub(crate) fn secrets_in<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let mut parts: Vec<&str> = if name.eq_ignore_ascii_case("cookie") {
        value.split(';').filter_map(|pair| Some(pair.split_once('=')?.1.trim())).collect()
    } else {
        [value].into_iter().chain(value.rsplit(' ').next()).collect()
    };
    parts.retain(|part| part.len() >= SHORTEST_SECRET);
    parts
}
