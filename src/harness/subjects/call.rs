//! Lines of code that an adapter runs, and programs that are started for each call. Either is called
//! with variables, which are the marks that it uses.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};

use super::content::parse;
use super::{Heard, Protocol, Reply, Shown};
use crate::harness::model::entry::{Catalogue, Endpoint, Entry};
use crate::harness::model::error::Error;
use crate::harness::model::form::Form;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{self, FILE, NAME, OTHER, PATH, ROOT, SAMPLE};
use crate::harness::transport::launcher::Launcher;
use crate::lab::os::process::MAX_REPLY;
use crate::lab::payload::command::Command;

/// The key of the line that ends a reply.
const REPLY: &str = "pathwarden";

type Variables = BTreeMap<&'static str, &'static str>;

pub(super) struct Caller {
    is_program: bool,
    /// The mark that a call must use to be sent a path.
    needed: &'static str,
    calls: Vec<Variables>,
    root: String,
    /// What the subject has printed since the last request.
    printed: String,
}

impl Caller {
    pub fn new(settings: &Settings, launcher: &Launcher) -> Self {
        let is_program = settings.subject.codes().is_empty();
        let needed = if settings.carrier.is_some() { FILE } else { PATH };
        let root = launcher.root().to_string_lossy().into();
        Self { is_program, needed, calls: variables_of(settings), root, printed: String::new() }
    }
}

/// For each line of code, or else for the program: the marks that it uses, by their names.
fn variables_of(Settings { subject, carrier, .. }: &Settings) -> Vec<Variables> {
    let used = |is_used: &dyn Fn(&str, &str) -> bool| {
        let named = marks::ALL.map(|mark| (name_of(mark), mark));
        Variables::from_iter(named.into_iter().filter(|(name, mark)| is_used(name, mark)))
    };
    match subject.codes() {
        [] => vec![used(&|_, mark| subject.0.iter().any(|word| word.contains(mark)))],
        codes => {
            // `name` is too common a word in code to tell that it is meant.
            let is_offered = |mark: &str| mark != NAME && (mark != FILE || carrier.is_some());
            let of_code = |code: &String| {
                // Beside `file`, a `path` or an `other` can only be the code's own variable.
                let has_file = is_offered(FILE) && uses(code, name_of(FILE));
                used(&|name, mark| {
                    is_offered(mark)
                        && uses(code, name)
                        && !(has_file && [PATH, OTHER].contains(&mark))
                })
            };
            codes.iter().map(of_code).collect()
        }
    }
}

fn name_of(mark: &str) -> &str {
    mark.trim_matches(['{', '}'])
}

/// Whether `name` stands alone in `code`: not as a field, a keyword or a string. A wrong yes costs
/// nothing but the variable.
fn uses(code: &str, name: &str) -> bool {
    let alone = format!(r#"(^|[^\w."'$]|\.\.\.){name}\s*($|==|[^\w\s"'=]|\s\w)"#);
    Regex::new(&alone).is_ok_and(|alone| alone.is_match(code))
}

impl Protocol for Caller {
    /// Makes each call once with harmless names, so that it loads and caches what it needs.
    fn greeting(&mut self) -> Vec<u8> {
        let value = |(&name, &mark): (&&str, &&str)| match mark {
            ROOT => (name.to_owned(), json!(self.root)),
            FILE => (name.to_owned(), json!(format!("{}/{SAMPLE}-{name}", self.root))),
            _ => (name.to_owned(), json!(format!("{SAMPLE}-{name}"))),
        };
        let variables = Value::Object(self.calls.iter().flatten().map(value).collect());
        json!({"variables": variables}).to_string().into()
    }

    fn catalogue(&self) -> Result<Catalogue, Error> {
        let takes_path = |call: &Variables| call.values().any(|mark| [PATH, FILE].contains(mark));
        let takes_needed = |call: &Variables| call.values().any(|mark| *mark == self.needed);
        if !self.calls.iter().all(takes_path)
            || self.needed == FILE && !self.calls.iter().any(takes_needed)
        {
            let cause = match (self.is_program, self.needed) {
                (true, mark) => format!("the command does not use {mark}"),
                (false, mark) => format!("the code does not use `{}`", name_of(mark)),
            };
            return Err(Error::new(format!("{cause}, so it would be sent no path")));
        }
        let entry = |(index, variables): (usize, &Variables)| {
            let name = match index {
                _ if self.is_program => "exec".into(),
                0 => "eval".into(),
                _ => format!("eval{}", index + 1),
            };
            let entry = Entry::new(name, Endpoint::Call(index), json!({}), String::new());
            Entry { given: Some(json!(variables)), ..entry }
        };
        Ok(Catalogue {
            entries: self.calls.iter().enumerate().map(entry).collect(),
            ..Catalogue::default()
        })
    }

    fn request(&mut self, command: &Command, probe: Option<&Probe>) -> Option<Vec<u8>> {
        let slot = &probe?.binding.as_ref()?.slot;
        let Endpoint::Call(index) = slot.endpoint else { return None };
        self.printed.clear();
        let variables = slot.fill(command, probe?.form, &self.root);
        Some(json!({"code": index, "variables": variables}).to_string().into())
    }

    fn read(&mut self, line: &[u8]) -> Result<Heard, String> {
        let reply = &parse(line)[REPLY];
        if let Some(cause) = reply["failure"].as_str() {
            return Err(format!("could not be run: {cause}"));
        }
        let (Some(text), Some(is_error)) = (reply["text"].as_str(), reply["is_error"].as_bool())
        else {
            if self.printed.len() < MAX_REPLY {
                self.printed += &String::from_utf8_lossy(line);
            }
            return Ok(Heard::default());
        };
        let text = std::mem::take(&mut self.printed) + text;
        Ok(Heard { reply: Some(Reply { text, is_error }), ..Heard::default() })
    }

    fn hint(&self) -> &'static str {
        "try the call by hand first. It must end by itself, and ask no question."
    }
}

pub(super) fn show(slot: &Slot, command: &Command, form: Option<Form>) -> Shown {
    let variables = slot.fill(command, form, ROOT);
    let named = variables.as_object().into_iter().flatten().filter(|(_, value)| *value != ROOT);
    let text = Vec::from_iter(named.map(|(name, value)| format!("{name} = {value}"))).join(", ");
    Shown { text, json: json!({"variables": variables}) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_variable_is_told_from_a_field_a_keyword_and_a_string() {
        let used =
            ["f(path)", "path", "f'{root}/{path}'", "x({path})", "f(path=path)", "a + path if b"];
        for code in used {
            assert!(super::uses(code, "path"), "{code}");
        }
        for code in
            ["os.path.join(a)", "f(path=a)", "f(path = a)", "require('path')", "paths", "my_path"]
        {
            assert!(!super::uses(code, "path"), "{code}");
        }
    }
}
