//! Makes a request from a command, by filling in the marks in a call's arguments.

use serde_json::{Value, json};

use super::{Endpoint, PathArgument};
use crate::harness::model::form::{Form, filler};
use crate::lab::payload::command::{ANCHOR, Argument, Command};

/// The path under test.
pub(crate) const PATH: &str = "{path}";
/// Its last name. Where this is used, [`PATH`] is the rest.
pub(crate) const NAME: &str = "{name}";
/// The other path of a move or a copy.
pub(crate) const OTHER: &str = "{other}";
/// A harmless file that exists.
pub(crate) const EXISTING: &str = "{existing}";
pub(crate) const ROOT: &str = "{root}";
/// The text to write.
pub(crate) const TEXT: &str = "{text}";
/// A text that the file holds.
pub(crate) const OLD: &str = "{old}";

/// What the marks stand for where a command does not say.
pub(crate) const SAMPLE_TEXT: &str = "sample text";
pub(crate) const OTHER_STEM: &str = "sample-new";
pub(crate) const EXISTING_STEM: &str = "sample-old";

/// Whether any text in `value` has `mark` in it.
pub(crate) fn has_mark(value: &Value, mark: &str) -> bool {
    match value {
        Value::String(text) => text.contains(mark),
        Value::Array(items) => items.iter().any(|item| has_mark(item, mark)),
        Value::Object(fields) => fields.values().any(|field| has_mark(field, mark)),
        _ => false,
    }
}

/// `value` with each text replaced. Where `replace` gives nothing, the text is left out.
pub(crate) fn map_texts(value: &Value, replace: &mut dyn FnMut(&str) -> Option<Value>) -> Value {
    let mut inner = |value: &Value| match value {
        Value::String(text) => replace(text),
        _ => Some(map_texts(value, replace)),
    };
    match value {
        Value::Array(items) => items.iter().filter_map(inner).collect(),
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| Some((name.clone(), inner(value)?));
            Value::Object(fields.iter().filter_map(field).collect())
        }
        _ => value.clone(),
    }
}

impl PathArgument {
    /// The method and the parameters that carry `command`. `root` is the root's real path, or
    /// [`ROOT`] for a report.
    pub fn request(&self, command: &Command, form: Option<Form>, root: &str) -> (&str, Value) {
        let marks = self.marks(command, root);
        let arguments = map_texts(&self.arguments, &mut |text| {
            let filled = fill(text, &marks);
            Some(match (text, form) {
                (PATH, Some(Form::PathInList)) => json!([filled]),
                (PATH, Some(Form::PathLastInList)) => json!([fill(EXISTING, &marks), filled]),
                (PATH, Some(Form::PathAsNames)) => filled.split('/').collect(),
                (TEXT, Some(Form::EmptyText)) => json!(""),
                (TEXT, Some(Form::NoText)) => return None,
                (TEXT, Some(Form::NumberAsText)) => json!(7),
                (TEXT, Some(Form::LargeText(kib))) => {
                    json!(filled + &filler(kib))
                }
                _ => json!(filled),
            })
        });
        match &self.endpoint {
            Endpoint::Tool(name) => ("tools/call", json!({"name": name, "arguments": arguments})),
            Endpoint::Resource(template) => {
                let mut uri = expand(template, &arguments);
                // In `file:///{path}`, the template has an absolute path's first slash already.
                if self.spelling.start.starts_with(ROOT) {
                    uri = uri.replacen(":////", ":///", 1);
                }
                ("resources/read", json!({"uri": uri}))
            }
        }
    }

    /// The parameters of the request, for a report.
    pub fn shown(&self, command: &Command, form: Option<Form>) -> String {
        let (_, parameters) = self.request(command, form, ROOT);
        match &self.endpoint {
            // The name is the first thing that a reader looks for.
            Endpoint::Tool(name) => {
                format!(r#"{{"name":{},"arguments":{}}}"#, json!(name), parameters["arguments"])
            }
            Endpoint::Resource(_) => parameters.to_string(),
        }
    }

    fn marks(&self, command: &Command, root: &str) -> [(&'static str, String); 7] {
        let spelling = &self.spelling;
        let fixed = |stem| format!("/memories/{}{stem}{}", spelling.base, spelling.extension);
        let other = match command {
            Command::Rename { old_path, .. } if self.role == Argument::RenameTo => old_path.clone(),
            Command::Rename { new_path, .. } => new_path.clone(),
            _ => fixed(OTHER_STEM),
        };
        let (old, text) = match command {
            Command::Create { file_text: text, .. } | Command::Insert { insert_text: text, .. } => {
                (ANCHOR, text.as_str())
            }
            Command::StrReplace { old_str, new_str, .. } => {
                (old_str.as_str(), new_str.as_deref().unwrap_or_default())
            }
            _ => (ANCHOR, SAMPLE_TEXT),
        };
        let whole = command.path_in(self.role);
        let (path, name) = spelling.split(whole).filter(|_| self.is_split()).unwrap_or((whole, ""));
        let beside = |path: &str| match path.rsplit_once('/').filter(|_| self.is_split()) {
            Some((_, name)) => spelling.name(name),
            None => spelling.spell(path, root),
        };
        let mut directories = spelling.clone();
        directories.adds_extension &= !self.is_split();
        [
            (PATH, directories.spell(path, root)),
            (NAME, spelling.name(name)),
            (OTHER, beside(&other)),
            (EXISTING, beside(&fixed(EXISTING_STEM))),
            (ROOT, root.into()),
            (TEXT, text.into()),
            (OLD, old.into()),
        ]
    }
}

/// In one pass, so that a payload that reads like a mark stays as it is.
fn fill(mut text: &str, marks: &[(&str, String)]) -> String {
    let mut filled = String::new();
    while let Some((at, mark, value)) =
        marks.iter().filter_map(|(mark, value)| Some((text.find(mark)?, mark, value))).min()
    {
        filled.extend([&text[..at], value]);
        text = &text[at + mark.len()..];
    }
    filled + text
}

/// One `{…}` of a URI template (RFC 6570), and the text before it.
pub(crate) struct Expression<'a> {
    before: &'a str,
    operator: Option<char>,
    pub variables: Vec<&'a str>,
}

impl Expression<'_> {
    pub fn is_query(&self) -> bool {
        matches!(self.operator, Some('?' | '&'))
    }
}

pub(crate) fn expressions(template: &str) -> impl Iterator<Item = Expression<'_>> {
    template.split_inclusive('}').map(|piece| {
        let parts = piece.strip_suffix('}').and_then(|piece| piece.split_once('{'));
        let (before, inner) = parts.unwrap_or((piece, ""));
        let operator = inner.chars().next().filter(|c| "+#./;?&".contains(*c));
        let names = inner[usize::from(operator.is_some())..].split(',');
        let names = names.filter_map(|name| name.split(['*', ':']).next());
        Expression { before, operator, variables: names.filter(|name| !name.is_empty()).collect() }
    })
}

/// The values go in as they are, since what is encoded and what is not is part of a probe.
fn expand(template: &str, values: &Value) -> String {
    let mut uri = String::new();
    for Expression { before, operator, variables } in expressions(template) {
        uri += before;
        let given = variables.iter().filter_map(|name| Some((name, values[name].as_str()?)));
        for (index, (name, value)) in given.enumerate() {
            uri += &match (operator, index) {
                (None | Some('+'), 0) => value.into(),
                (Some('#'), 0) => format!("#{value}"),
                (Some('?'), 0) => format!("?{name}={value}"),
                (Some('?' | '&'), _) => format!("&{name}={value}"),
                (Some(';'), _) => format!(";{name}={value}"),
                (Some(joint @ ('/' | '.')), _) => format!("{joint}{value}"),
                _ => format!(",{value}"),
            };
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_uri_template_is_filled_in_with_no_encoding() {
        for (template, uri) in [
            ("notes://{a}/{b}.md", "notes://../x/y.md"),
            ("file:///{+a}", "file:///../x"),
            ("n://h{/a*}{?b,missing}", "n://h/../x?b=y"),
            ("n://{a", "n://{a"),
        ] {
            assert_eq!(super::expand(template, &json!({"a": "../x", "b": "y"})), uri);
        }
    }

    #[test]
    fn a_payload_that_reads_like_a_mark_is_sent_as_it_is() {
        let marks = [("{path}", "{root}".into()), ("{root}", "/r".into())];
        assert_eq!(super::fill("{root}/{path}", &marks), "/r/{root}");
    }
}
