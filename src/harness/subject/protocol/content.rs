//! Reads a subject's JSON, and finds all the text in it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

/// `Null` if `line` is not JSON.
pub(super) fn parse(line: &[u8]) -> Value {
    let line = String::from_utf8_lossy(line);
    let line = line.trim().trim_start_matches('\u{FEFF}');
    // A subject may echo a name as a lone surrogate. No token holds one, so any stand-in will do.
    let without_surrogates = || line.replace("\\ud", "\\u0").replace("\\uD", "\\u0");
    let parsed =
        serde_json::from_str(line).or_else(|_| serde_json::from_str(&without_surrogates()));
    parsed.unwrap_or_default()
}

pub(super) fn text_of(value: &Value) -> String {
    let mut parts = Vec::new();
    collect(value, &mut parts);
    parts.join("\n")
}

fn collect(value: &Value, parts: &mut Vec<String>) {
    match value {
        Value::String(text) => parts.push(text.clone()),
        // These may tell a size, or whether something exists.
        Value::Number(_) | Value::Bool(_) => parts.push(value.to_string()),
        Value::Array(items) => items.iter().for_each(|item| collect(item, parts)),
        Value::Object(fields) => {
            let encoded = value["data"].as_str().or(value["blob"].as_str());
            let decoded = encoded.and_then(|data| BASE64_STANDARD.decode(data).ok());
            parts.extend(decoded.map(|bytes| String::from_utf8_lossy(&bytes).into()));
            for (name, field) in fields {
                // A listing may be an object with a field for each name.
                parts.push(name.clone());
                collect(field, parts);
            }
        }
        Value::Null => {}
    }
}
