//! Reads a subject's reply as the text that a model would see.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::printable::excerpt;

/// All the text in `line`, which must be a `tool_result` for the request `id`. The error says what
/// the subject did instead.
pub(crate) fn read(line: &[u8], id: &str) -> Result<String, String> {
    let line = String::from_utf8_lossy(line);
    let line = line.trim().trim_start_matches('\u{FEFF}');
    // A handler may echo a name as a lone surrogate. No token holds one, so any stand-in will do.
    let without_surrogates = || line.replace("\\ud", "\\u0").replace("\\uD", "\\u0");
    let parsed =
        serde_json::from_str(line).or_else(|_| serde_json::from_str(&without_surrogates()));
    let block: Value = parsed.unwrap_or_default();
    if block["type"] != "tool_result" && block.get("content").is_none() {
        return Err(format!("printed something that is not a tool_result: {}", excerpt(line, 200)));
    }
    // A request that a subject could not parse has no id to give back.
    if let Some(other) =
        block["tool_use_id"].as_str().filter(|&other| other != id && !other.is_empty())
    {
        return Err(format!("answered {} when {id} was due", excerpt(other, 40)));
    }
    let mut parts = Vec::new();
    collect(&block["content"], &mut parts);
    Ok(parts.join("\n"))
}

fn collect(value: &Value, parts: &mut Vec<String>) {
    match value {
        Value::String(text) => parts.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect(item, parts)),
        Value::Object(fields) => {
            let encoded = value["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok());
            parts.extend(encoded.map(|bytes| String::from_utf8_lossy(&bytes).into()));
            for (name, field) in fields {
                // A listing may be an object with a field for each name.
                parts.push(name.clone());
                collect(field, parts);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn text_is_found_in_blocks_and_in_encoded_images() {
        let line = br#"{"content":[{"text":"plain"},{"source":{"data":"aGlkZGVu"}}]}"#;
        let text = read(line, "t1").unwrap();
        assert!(text.contains("plain") && text.contains("hidden"));
    }

    #[test]
    fn broken_unicode_does_not_hide_the_rest() {
        let text = read(b"{\"content\":\"\\udcff\xFF token\"}", "t1").unwrap();
        assert!(text.ends_with(" token"));
    }

    #[test]
    fn other_lines_are_refused() {
        let echo = r#"{"type":"tool_use","id":"t1"}"#;
        for line in ["ready", "[]", "null", echo, r#"{"tool_use_id":"t0","content":""}"#] {
            assert!(read(line.as_bytes(), "t1").is_err(), "{line}");
        }
    }
}
