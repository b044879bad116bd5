//! Reads the links and the forms of a page.

use html5gum::{StartTag, Token, Tokenizer};
use serde_json::{Value, json};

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
    target: String,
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
                    let links =
                        ["href", "src"].into_iter().filter_map(|name| attribute(&tag, name));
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

    /// An upload surely brings a name, so its form is no guess.
    pub fn entries_of_forms(&self) -> impl Iterator<Item = Entry> {
        self.forms.iter().flat_map(|Form { method, target, parameters }| {
            let is_guess = parameters.iter().all(|field| field["type"] != "file");
            let description = json!({"paths": {target: {*method: {"parameters": parameters}}}});
            openapi::entries(&description, &[])
                .into_iter()
                .map(move |entry| Entry { is_guess, ..entry })
        })
    }
}

impl Form {
    fn open(tag: &StartTag<()>, page: &str) -> Option<Self> {
        let is_post = attribute(tag, "method").is_some_and(|it| it.eq_ignore_ascii_case("post"));
        let mut target = resolve(page, &attribute(tag, "action").unwrap_or_default())?;
        // The fields of a GET take the place of its query.
        target.truncate(target.find('?').filter(|_| !is_post).unwrap_or(target.len()));
        Some(Self { method: if is_post { "post" } else { "get" }, target, parameters: Vec::new() })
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
