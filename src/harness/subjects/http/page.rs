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
    method: &'static str,
    path: String,
    /// Its fields, as the parameters of an operation in version 2 of OpenAPI.
    parameters: Vec<Value>,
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
                    page.forms.extend(std::mem::replace(&mut form, Form::open(&tag, target)));
                }
                Token::StartTag(tag) => {
                    // Also `data-src` and the like, which a script follows.
                    let names = tag.attributes.keys().map(|name| String::from_utf8_lossy(name));
                    let names =
                        names.filter(|name| name.ends_with("href") || name.ends_with("src"));
                    let links = names.filter_map(|name| attribute(&tag, &name));
                    page.links.extend(links.filter_map(|link| resolve(target, &link)));
                    form.iter_mut().for_each(|form| form.add_field(&tag));
                }
                Token::EndTag(tag) if *tag.name == b"form" => page.forms.extend(form.take()),
                _ => {}
            }
        }
        page.forms.extend(form);
        page
    }

    pub fn entries_of_forms(&self) -> impl Iterator<Item = Entry> {
        self.forms.iter().flat_map(Form::entries)
    }
}

impl Form {
    fn open(tag: &StartTag<()>, page: &str) -> Option<Self> {
        let is_post = attribute(tag, "method").is_some_and(|it| it.eq_ignore_ascii_case("post"));
        let target = resolve(page, &attribute(tag, "action").unwrap_or_default())?;
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        // The fields of a GET take the place of its query.
        let parameters = examples_in(query).filter(|_| is_post).map(|(name, example)| {
            json!({"in": "query", "name": name, "type": "string", "required": true, "example": example})
        });
        let method = if is_post { "post" } else { "get" };
        Some(Self { method, path: path.into(), parameters: parameters.collect() })
    }

    /// An upload surely brings a name, so the likeliest route of its form is no guess.
    fn entries(&self) -> impl Iterator<Item = Entry> {
        let is_upload = self.parameters.iter().any(|field| field["type"] == "file");
        self.routes().into_iter().enumerate().flat_map(move |(rank, route)| {
            let description =
                json!({"paths": {route: {self.method: {"parameters": self.parameters}}}});
            let entries = openapi::entries(&description, &[]).into_iter();
            entries.map(move |entry| Entry { is_guess: rank > 0 || !is_upload, ..entry })
        })
    }

    /// A page may have a form for each file, as in `/delete/NAME`. Names that the harness has planted
    /// are surely a path, and any other but the first may be one.
    fn routes(&self) -> Vec<String> {
        let names: Vec<_> = self.path.split('/').collect();
        let with_hole = |first: usize, last: usize, hole| {
            [&names[..first], &[hole], &names[last + 1..]].concat().join("/")
        };
        let is_planted = |name: &&str| !is_fixed(name);
        match names.iter().position(is_planted).zip(names.iter().rposition(is_planted)) {
            Some((first, last)) => vec![with_hole(first, last, "{path}")],
            None => {
                let others = (2..names.len()).map(|at| with_hole(at, at, "{name}"));
                [self.path.clone()].into_iter().chain(others).collect()
            }
        }
    }

    fn add_field(&mut self, tag: &StartTag<()>) {
        let is_field = matches!(&tag.name[..], b"input" | b"textarea" | b"select" | b"button");
        let Some(name) = attribute(tag, "name").filter(|_| is_field) else { return };
        let is_file = attribute(tag, "type").is_some_and(|it| it.eq_ignore_ascii_case("file"));
        let place = if self.method == "post" { "formData" } else { "query" };
        let kind = if is_file { "file" } else { "string" };
        let mut field = json!({"in": place, "name": name, "type": kind, "required": true});
        if let Some(value) = attribute(tag, "value").filter(|value| !value.is_empty()) {
            field["example"] = value.into();
        }
        self.parameters.push(field);
    }
}
