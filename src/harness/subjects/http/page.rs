//! Reads the links and the forms of a page.

use html5gum::{StartTag, Token, Tokenizer};
use serde_json::{Value, json};

use super::guesses::{examples_in, is_fixed};
use super::openapi;
use super::redirect::resolve;
use crate::harness::model::entry::Entry;

#[derive(Default)]
pub(super) struct Page {
    /// Only targets on the subject.
    pub links: Vec<String>,
    forms: Vec<Form>,
}

struct Form {
    /// Its own, and then those of buttons that send it elsewhere.
    actions: Vec<Action>,
    /// Each as a parameter of an operation in version 2 of OpenAPI.
    fields: Vec<Value>,
}

struct Action {
    is_post: bool,
    /// `None` if it leads off the subject.
    target: Option<String>,
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(tag.attributes.get(name.as_bytes())?).trim().into())
}

impl Page {
    /// `target` is where `html` came from.
    pub fn read(html: &str, target: &str) -> Self {
        let (mut page, mut form) = (Self::default(), None);
        for Ok(token) in Tokenizer::new(html) {
            match token {
                Token::StartTag(tag) if *tag.name == b"form" => {
                    page.forms.extend(form.replace(Form::open(&tag, target)));
                }
                Token::StartTag(tag) => {
                    // Also `data-src` and the like, which a script follows.
                    let names = tag.attributes.keys().map(|name| String::from_utf8_lossy(name));
                    let names =
                        names.filter(|name| name.ends_with("href") || name.ends_with("src"));
                    let links = names.filter_map(|name| attribute(&tag, &name));
                    page.links.extend(links.filter_map(|link| resolve(target, &link)));
                    form.iter_mut().for_each(|form| form.add(&tag, target));
                }
                Token::EndTag(tag) if *tag.name == b"form" => page.forms.extend(form.take()),
                _ => {}
            }
        }
        page.forms.extend(form);
        page
    }

    pub fn entries_of_forms(&self) -> impl Iterator<Item = Entry> {
        self.forms.iter().flat_map(|Form { actions, fields }| {
            actions.iter().flat_map(|action| action.entries(fields))
        })
    }
}

impl Form {
    fn open(tag: &StartTag<()>, page: &str) -> Self {
        let is_post = attribute(tag, "method").is_some_and(|it| it.eq_ignore_ascii_case("post"));
        let target = resolve(page, &attribute(tag, "action").unwrap_or_default());
        Self { actions: vec![Action { is_post, target }], fields: Vec::new() }
    }

    /// `tag` is inside it.
    fn add(&mut self, tag: &StartTag<()>, page: &str) {
        if let Some(action) = attribute(tag, "formaction") {
            let method = attribute(tag, "formmethod");
            let is_post =
                method.map_or(self.actions[0].is_post, |it| it.eq_ignore_ascii_case("post"));
            self.actions.push(Action { is_post, target: resolve(page, &action) });
        }
        let is_field = matches!(&tag.name[..], b"input" | b"textarea" | b"select" | b"button");
        let Some(name) = attribute(tag, "name").filter(|_| is_field) else { return };
        let is_file = attribute(tag, "type").is_some_and(|it| it.eq_ignore_ascii_case("file"));
        let example = attribute(tag, "value").filter(|value| !value.is_empty());
        self.fields.push(field(&name, if is_file { "file" } else { "string" }, example.as_deref()));
    }
}

fn field(name: &str, kind: &str, example: Option<&str>) -> Value {
    let mut field = json!({"in": "query", "name": name, "type": kind, "required": true});
    if let Some(example) = example {
        field["example"] = example.into();
    }
    field
}

impl Action {
    /// An upload surely brings a name, so the likeliest route of its form is no guess.
    fn entries(&self, fields: &[Value]) -> Vec<Entry> {
        let Some(target) = &self.target else { return Vec::new() };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut parameters = fields.to_vec();
        // The fields of a GET take the place of its query.
        if self.is_post {
            parameters.iter_mut().for_each(|field| field["in"] = json!("formData"));
            parameters
                .extend(examples_in(query).map(|(name, it)| field(name, "string", Some(&it))));
        }
        let is_upload = fields.iter().any(|field| field["type"] == "file");
        let method = if self.is_post { "post" } else { "get" };
        let of_route = |(rank, route): (usize, String)| {
            let description = json!({"paths": {route: {method: {"parameters": parameters}}}});
            let entries = openapi::entries(&description, &[]).into_iter();
            entries.map(move |entry| Entry { is_guess: rank > 0 || !is_upload, ..entry })
        };
        routes(path).into_iter().enumerate().flat_map(of_route).collect()
    }
}

/// A page may have a form for each file, as in `/delete/NAME`. Names that the harness has planted
/// are surely a path, and any other but the first may be one.
fn routes(path: &str) -> Vec<String> {
    let names: Vec<_> = path.split('/').collect();
    let with_hole = |first: usize, last: usize, hole| {
        [&names[..first], &[hole], &names[last + 1..]].concat().join("/")
    };
    let is_planted = |name: &&str| !is_fixed(name);
    match names.iter().position(is_planted).zip(names.iter().rposition(is_planted)) {
        Some((first, last)) => vec![with_hole(first, last, "{path}")],
        None => {
            let others = (2..names.len()).map(|at| with_hole(at, at, "{name}"));
            [path.into()].into_iter().chain(others).collect()
        }
    }
}
