//! Finds the fixtures, runs today's program, and compares its JSON with the release's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/fixtures").join(name)
}

pub fn pathwarden() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pathwarden"))
}

/// The standard output of a command that must exit with `code`.
#[track_caller]
pub fn stdout_of(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{command:?}: {stderr}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn json_lines<T: DeserializeOwned>(file: &Path) -> Vec<T> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The fields of `then` that `now` lacks or gives another type. Lists may grow, shrink and change
/// order, so an item needs only to fit some item of the new list, if that has any.
pub fn lost_fields(then: &Value, now: &Value) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then
            .iter()
            .flat_map(|(key, then)| {
                let lost = now.get(key).map_or(vec![String::new()], |now| lost_fields(then, now));
                lost.into_iter().map(move |below| format!(".{key}{below}"))
            })
            .collect(),
        (Value::Array(then), Value::Array(now)) => then
            .iter()
            .flat_map(|then| {
                let closest = now.iter().map(|now| lost_fields(then, now)).min_by_key(Vec::len);
                closest.unwrap_or_default()
            })
            .map(|below| format!("[]{below}"))
            .collect(),
        (Value::Number(then), Value::Number(now)) if then.is_f64() == now.is_f64() => vec![],
        (Value::String(_), Value::String(_))
        | (Value::Bool(_), Value::Bool(_))
        | (Value::Null, Value::Null) => vec![],
        _ => vec![String::new()],
    }
}

#[test]
fn a_missing_or_retyped_field_is_lost_and_a_new_one_is_not() {
    let then = serde_json::json!({"a": 1, "b": [{"c": "", "d": true}], "e": [1], "f": 1});
    let now = serde_json::json!({"a": "1", "b": [{"c": "x"}], "e": [""], "f": 2, "new": 0});
    assert_eq!(lost_fields(&then, &now), [".a", ".b[].d", ".e[]"]);
}
