//! `names.jsonl` is model-labelled.

use pathwarden::{MemoryPath, Rules};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    path: String,
    portable: bool,
    unix: bool,
    why: String,
}

#[test]
fn every_labelled_path_gets_its_verdict_under_both_rule_sets() {
    let rows: Vec<Row> = include_str!("names.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(rows.len(), 83);
    for Row { path, portable, unix, why } in rows {
        assert_eq!(MemoryPath::parse(&path).is_ok(), portable, "portable: {path:?} ({why})");
        let verdict = MemoryPath::parse_with(&path, Rules::Unix);
        assert_eq!(verdict.is_ok(), unix, "unix: {path:?} ({why})");
    }
}
