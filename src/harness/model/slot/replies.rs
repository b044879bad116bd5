//! Marks such as `{reply.token}` stand for a value from an earlier reply.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::marks::map_texts;

/// How much of a reply is searched for values.
const MAX_VALUES: usize = 200;
/// The key of a reply's last word, for a handle that has no label.
const LAST: &str = "last";
/// What is sent where no reply had the value, as when the earlier call was refused.
const MISSING: &str = "0";
const EACH: &str = "each.";
/// For how many of a listing's values a call is made.
pub(crate) const MAX_FETCHES: usize = 512;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{(?:reply|number)\.((?:each\.)?[\w-]+)\}").expect("a fixed pattern")
});

/// The mark for the value called `key`. `{number.KEY}` is sent as a JSON number.
pub(crate) fn mark(key: &str, is_number: bool) -> String {
    format!("{{{}.{key}}}", if is_number { "number" } else { "reply" })
}

/// With this in place of `mark`, a call is made once for each value of that key.
pub(crate) fn for_each_value(mark: &str) -> String {
    mark.replacen('.', &format!(".{EACH}"), 1)
}

/// The fields of a reply in JSON. In any other reply, each word is called by the one before it.
pub(crate) fn values(reply: &str) -> Vec<(String, String)> {
    first_values(reply, MAX_VALUES)
}

/// All those that are called `key`.
pub(crate) fn values_of(key: &str, reply: &str) -> Vec<String> {
    let all = first_values(reply, usize::MAX).into_iter();
    all.filter_map(|(own, value)| (own == key).then_some(value)).collect()
}

/// `arguments` for each value in `reply` that it has the [mark](for_each_value) of. `None` if it has none.
pub(crate) fn fill_each(arguments: &Value, reply: &str) -> Option<Vec<Value>> {
    let text = arguments.to_string();
    let mut names = MARK.captures_iter(&text).filter_map(|mark| mark.get(1));
    let (name, key) = names.find_map(|it| Some((it.as_str(), it.as_str().strip_prefix(EACH)?)))?;
    let filled = |value| Replies([(name.to_owned(), value)].into()).fill(arguments);
    Some(values_of(key, reply).into_iter().map(filled).collect())
}

fn first_values(reply: &str, limit: usize) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let json = reply.find(['{', '[']).map_or("", |start| &reply[start..]);
    // A list may come as one document for each item.
    for json in serde_json::Deserializer::from_str(json).into_iter().map_while(Result::ok) {
        collect("", &json, &mut all);
    }
    all.truncate(limit);
    if all.is_empty() {
        let words = reply
            .split(|c: char| c.is_whitespace() || "\"'`,;:=()[]".contains(c))
            .map(|word| word.trim_end_matches('.'));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(limit).collect();
        all.extend(words.windows(2).map(|pair| (pair[0].into(), pair[1].into())));
        all.extend(words.last().map(|&word| (LAST.into(), word.into())));
    }
    all.retain(|(key, _)| {
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    });
    all
}

fn collect(key: &str, value: &Value, all: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => all.push((key.into(), text.clone())),
        Value::Number(number) => all.push((key.into(), number.to_string())),
        Value::Array(items) => items.iter().for_each(|item| collect(key, item, all)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| collect(key, field, all)),
        Value::Null | Value::Bool(_) => {}
    }
}

/// The values of earlier replies, by their keys.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replies(BTreeMap<String, String>);

impl Replies {
    /// Of two values with one key, the earlier counts.
    pub fn note(&mut self, reply: &str) {
        for (key, value) in values(reply) {
            self.0.entry(key).or_insert(value);
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// These, and those of `others` whose keys are not among them.
    pub fn or(&self, others: &Self) -> Self {
        Self(others.0.clone().into_iter().chain(self.0.clone()).collect())
    }

    pub fn fill(&self, arguments: &Value) -> Value {
        map_texts(arguments, &mut |text| {
            let filled = MARK.replace_all(text, |mark: &Captures<'_>| {
                self.0.get(&mark[1]).map_or(MISSING, String::as_str).to_owned()
            });
            let number = filled.parse::<i64>().ok().filter(|_| text.starts_with("{number."));
            Some(number.map_or_else(|| json!(filled), Value::from))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Replies;

    #[test]
    fn a_value_is_taken_from_json_or_from_a_sentence() {
        let marks = json!(["Bearer {reply.id}", "{number.id}", "{reply.other}"]);
        for reply in [r#"Done: {"upload": [{"id": 17}]} and more"#, "Started, with id: '17'."] {
            let mut replies = Replies::default();
            replies.note(reply);
            assert_eq!(replies.fill(&marks), json!(["Bearer 17", 17, "0"]), "{reply}");
        }
    }
}
