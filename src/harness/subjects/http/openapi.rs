//! Turns an OpenAPI description, of version 3 or 2, into entries. Each parameter is an argument.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::http::{BODY, Body, Content, Part, Route, hole};
use crate::harness::model::slot::marks::TEXT;
use crate::harness::subjects::content::text_of;

const METHODS: [&str; 7] = ["get", "put", "post", "delete", "patch", "head", "options"];
/// How many references in a row are followed.
const MAX_DEPTH: usize = 16;
const MAX_YAML_LEVELS: usize = 128;
/// With every alias written out. Each 64 bytes of text count as one more.
const MAX_YAML_NODES: usize = 4 << 20;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{FEFF}');
    let document = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| format!("it is not JSON: {error}"))?
    } else {
        vet_yaml(text)?;
        let documents =
            YamlLoader::load_from_str(text).map_err(|error| format!("it is not YAML: {error}"))?;
        documents.first().map(from_yaml).unwrap_or_default()
    };
    let has_version = document.get("openapi").or(document.get("swagger")).is_some();
    if !has_version || !document["paths"].is_object() {
        return Err(
            "it is no OpenAPI description, which has the fields \"openapi\" and \"paths\"".into()
        );
    }
    vet_references(&document)?;
    Ok(document)
}

/// A route whose parts lie in another file would seem to take no path.
fn vet_references(document: &Value) -> Result<(), String> {
    for (path, item) in fields(&document["paths"]).filter(|(path, _)| path.starts_with('/')) {
        let item = resolved(document, item);
        let owners = METHODS.iter().filter_map(|method| item.get(method)).chain([item]);
        let parts =
            owners.flat_map(|it| items(&it["parameters"]).iter().chain([&it["requestBody"]]));
        let lost = parts.chain([item]).find_map(|part| resolved(document, part)["$ref"].as_str());
        if let Some(target) = lost {
            return Err(format!("{path} refers to {target}, so bundle it into one file"));
        }
    }
    Ok(())
}

/// The loader recurses, and copies what an alias stands for.
fn vet_yaml(text: &str) -> Result<(), String> {
    let mut parser = Parser::new_from_str(text);
    let (mut open, mut sizes, mut size) = (Vec::new(), HashMap::new(), 0);
    while open.len() <= MAX_YAML_LEVELS && size <= MAX_YAML_NODES {
        match parser.next_token().map_err(|error| format!("it is not YAML: {error}"))?.0 {
            Event::StreamEnd => return Ok(()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, size));
                size += 1;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, size - start)));
            }
            Event::Scalar(text, _, anchor, _) => {
                sizes.insert(anchor, 1 + text.len() / 64);
                size += 1 + text.len() / 64;
            }
            Event::Alias(anchor) => size += sizes.get(&anchor).copied().unwrap_or(1),
            _ => {}
        }
    }
    Err(format!("it has over {MAX_YAML_LEVELS} levels or {MAX_YAML_NODES} nodes, with its aliases"))
}

fn from_yaml(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) => json!(text),
        Yaml::Integer(number) => json!(number),
        Yaml::Real(_) => json!(yaml.as_f64()),
        Yaml::Boolean(truth) => json!(truth),
        Yaml::Array(items) => items.iter().map(from_yaml).collect(),
        Yaml::Hash(fields) => {
            let mut object = Map::new();
            for (name, value) in fields {
                match (from_yaml(name), from_yaml(value)) {
                    // A merge key brings in what the mapping does not say itself.
                    (name, Value::Object(merged)) if name == "<<" => {
                        merged
                            .into_iter()
                            .for_each(|(name, value)| _ = object.entry(name).or_insert(value));
                    }
                    (name, value) => {
                        _ = object.insert(name.as_str().map_or(name.to_string(), Into::into), value)
                    }
                }
            }
            object.into()
        }
        _ => Value::Null,
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// What `value` refers to, or itself.
fn resolved<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    let target = |value: &&Value| document.pointer(value["$ref"].as_str()?.strip_prefix('#')?);
    std::iter::successors(Some(value), target).take(MAX_DEPTH).last().unwrap_or(value)
}

/// What comes before every path: that of the first server's URL, whose host is never used.
fn base(document: &Value) -> String {
    let server = &document["servers"][0];
    let mut url =
        server["url"].as_str().or(document["basePath"].as_str()).unwrap_or_default().to_owned();
    for (name, variable) in fields(&server["variables"]) {
        url = url.replace(&hole(name), variable["default"].as_str().unwrap_or_default());
    }
    let path =
        url.split_once("//").map_or(&*url, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    let path = path.trim_matches(['/', '.']);
    if path.is_empty() { String::new() } else { format!("/{path}") }
}

/// `given` names the headers that the user has set, which are no arguments.
pub(super) fn entries(document: &Value, given: &[String]) -> Vec<Entry> {
    let (base, mut entries) = (base(document), Vec::new());
    for (path, item) in fields(&document["paths"]).filter(|(path, _)| path.starts_with('/')) {
        let item = resolved(document, item);
        for (method, operation) in
            METHODS.iter().filter_map(|method| Some((method, item.get(method)?)))
        {
            let route = Route {
                method: method.to_uppercase(),
                path: format!("{base}{path}"),
                ..Route::default()
            };
            let mut reader =
                Reader { document, route, properties: Map::new(), required: Vec::new() };
            let parameters =
                items(&operation["parameters"]).iter().chain(items(&item["parameters"]));
            reader.parameters(parameters.map(|one| resolved(document, one)), given);
            // Each kind of body may have code of its own.
            let body = resolved(document, &operation["requestBody"]);
            let mut readers: Vec<_> = fields(&body["content"])
                .map(|(kind, media)| reader.clone().with_body(kind, &media["schema"]))
                .collect();
            readers.dedup_by(|one, other| one.route.body == other.route.body);
            readers.extend(readers.is_empty().then_some(reader));
            entries.extend(readers.into_iter().map(|reader| reader.entry(operation)));
        }
    }
    entries
}

#[derive(Clone)]
struct Reader<'a> {
    document: &'a Value,
    route: Route,
    properties: Map<String, Value>,
    required: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Adds an argument, and returns its hole.
    fn argument(&mut self, name: &str, schema: Value, is_required: bool) -> String {
        let mut key = name.to_owned();
        while key == BODY || self.properties.contains_key(&key) {
            key.push('_');
        }
        self.properties.insert(key.clone(), schema);
        self.required.extend(is_required.then(|| key.clone()));
        self.route.keys.push(key.clone());
        hole(&key)
    }

    fn parameters(&mut self, parameters: impl Iterator<Item = &'a Value>, given: &[String]) {
        let mut parameters: Vec<_> = parameters
            .filter_map(|one| Some((one["in"].as_str()?, one["name"].as_str()?, one)))
            .collect();
        // The operation's own come first, and replace those of its path.
        parameters.sort_by_key(|(place, name, _)| (*place != "path", *place, *name));
        parameters.dedup_by_key(|(place, name, _)| (*place, *name));
        let undeclared = json!({"type": "string"});
        let path = self.route.path.clone();
        for name in path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
            let declared =
                parameters.iter().find(|(place, known, _)| (*place, *known) == ("path", name));
            let taken =
                self.argument(name, schema_of(declared.map_or(&undeclared, |found| found.2)), true);
            self.route.path = self.route.path.replace(&hole(name), &taken);
        }
        let mut form = json!({"properties": {}, "required": []});
        for (place, name, parameter) in parameters {
            let (schema, is_required) = (schema_of(parameter), parameter["required"] == true);
            match place {
                "header" if given.contains(&name.to_lowercase()) => {}
                "query" | "cookie" | "header" => {
                    let hole = self.argument(name, schema, is_required);
                    match place {
                        "query" => self.route.query.push(format!("{name}={hole}")),
                        "cookie" => self.route.cookies.push(format!("{name}={hole}")),
                        _ => self.route.headers.push((name.into(), hole)),
                    }
                }
                "body" => *self = self.clone().with_body("application/json", &schema),
                "formData" => {
                    form["properties"][name] = schema;
                    form["required"]
                        .as_array_mut()
                        .into_iter()
                        .for_each(|all| all.extend(is_required.then(|| json!(name))));
                }
                _ => {}
            }
        }
        if fields(&form["properties"]).next().is_some() {
            let has_file = fields(&form["properties"]).any(|(_, field)| self.is_file(field));
            let kind =
                if has_file { "multipart/form-data" } else { "application/x-www-form-urlencoded" };
            *self = self.clone().with_body(kind, &form);
        }
    }

    fn with_body(mut self, kind: &str, schema: &Value) -> Self {
        self.route.body = if kind.starts_with("multipart/") {
            let fields = self.form_fields(schema, 0);
            Body::Parts(fields.into_iter().map(|field| self.part(field)).collect())
        } else if kind.contains("urlencoded") {
            let fields = self.form_fields(schema, 0).into_iter();
            Body::Form(
                fields
                    .map(|(name, schema, is_required)| {
                        format!("{name}={}", self.argument(&name, schema, is_required))
                    })
                    .collect(),
            )
        } else if kind.contains("json") || kind == "*/*" && !self.is_file(schema) {
            self.properties.insert(BODY.into(), schema.clone());
            self.required.push(BODY.into());
            self.route
                .headers
                .extend(kind.contains("+json").then(|| ("Content-Type".into(), kind.into())));
            Body::Json
        } else {
            self.route
                .headers
                .extend((!kind.contains('*')).then(|| ("Content-Type".into(), kind.into())));
            let schema = if self.is_file(schema) {
                json!({"const": TEXT})
            } else {
                json!({"type": "string"})
            };
            Body::Plain(Content::Text(self.argument("content", schema, true)))
        };
        self
    }

    /// `schema`, and each schema that it is made of.
    fn with_parts<'s>(&self, schema: &'s Value) -> Vec<&'s Value>
    where
        'a: 's,
    {
        let schema = resolved(self.document, schema);
        let parts = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|word| items(&schema[word]));
        [schema].into_iter().chain(parts.map(|part| resolved(self.document, part))).collect()
    }

    /// The name and the schema of each, and whether it is required.
    fn form_fields(&self, schema: &Value, depth: usize) -> Vec<(String, Value, bool)> {
        let parts = self.with_parts(schema);
        let is_required = |name: &String| items(&parts[0]["required"]).contains(&json!(name));
        let own = fields(&parts[0]["properties"])
            .map(|(name, field)| (name.clone(), field.clone(), is_required(name)));
        let inner = parts[1..]
            .iter()
            .filter(|_| depth < 3)
            .flat_map(|part| self.form_fields(part, depth + 1));
        own.chain(inner).collect()
    }

    fn is_file(&self, schema: &Value) -> bool {
        let is_binary = |one: &&Value| {
            one["format"] == "binary"
                || one["type"] == "file"
                || one.get("contentMediaType").is_some()
        };
        self.with_parts(schema)
            .iter()
            .any(|one| is_binary(one) || self.with_parts(&one["items"]).iter().any(is_binary))
    }

    /// An upload's name is an argument like any other.
    fn part(&mut self, (name, schema, is_required): (String, Value, bool)) -> Part {
        if !self.is_file(&schema) {
            let content = Content::Text(self.argument(&name, schema, is_required));
            return Part { name, file_name: None, content_type: None, content };
        }
        let file_name = Some(self.argument(&name, json!({"type": "string"}), true));
        let content = Content::Text(self.argument("content", json!({"const": TEXT}), true));
        Part { name, file_name, content_type: Some("application/octet-stream".into()), content }
    }

    fn entry(self, operation: &Value) -> Entry {
        let mut schema =
            json!({"type": "object", "properties": self.properties, "required": self.required});
        let mut unread = vec![schema.clone()];
        while let Some(next) = unread.pop() {
            unread.extend(fields(&next).map(|(_, inner)| inner).chain(items(&next)).cloned());
            let Some(pointer) = next["$ref"].as_str().and_then(|to| to.strip_prefix('#')) else {
                continue;
            };
            if let Some(target) =
                self.document.pointer(pointer).filter(|_| schema.pointer(pointer).is_none())
            {
                copy_to(&mut schema, pointer, target);
                unread.push(target.clone());
            }
        }
        Entry::new(
            self.route.name(),
            Endpoint::Route(self.route.into()),
            schema,
            text_of(operation),
        )
    }
}

/// Version 2 has the schema's words in the parameter itself.
fn schema_of(parameter: &Value) -> Value {
    let in_content = fields(&parameter["content"]).next().map(|(_, media)| &media["schema"]);
    let mut schema = parameter.get("schema").or(in_content).unwrap_or(parameter).clone();
    if let Some(words) = schema.as_object_mut() {
        words.retain(|word, value| word != "required" || value.is_array());
        words.extend(parameter.get("description").map(|text| ("description".into(), text.clone())));
        words.extend(parameter.get("example").map(|example| ("examples".into(), json!([example]))));
    }
    schema
}

/// Makes `pointer` lead to `target` in `schema`, as it does in the document.
fn copy_to(mut schema: &mut Value, pointer: &str, target: &Value) {
    for name in pointer.split('/').skip(1) {
        if !schema.is_object() {
            *schema = json!({});
        }
        schema = &mut schema[name.replace("~1", "/").replace("~0", "~")];
    }
    *schema = target.clone();
}
