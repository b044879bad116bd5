//! Sloppy, malformed and hostile requests.

use super::*;

fn serve(input: impl AsRef<[u8]>) -> Vec<Value> {
    let mut output = Vec::new();
    // A tiny buffer splits every token.
    let input = std::io::BufReader::with_capacity(
        if input.as_ref().len() < 999 { 3 } else { 999 },
        input.as_ref(),
    );
    Handler::new(MemoryStore::new()).serve(input, &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(!output.contains(['\r', '\u{85}', '\u{2028}', '\u{2029}']));
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn unknown_fields_and_nulls_are_ignored_and_numbers_may_be_strings() {
    on_each_store(|bench| {
        bench.ok(json!({
            "command": "create", "path": FILE, "file_text": "a\n",
            "name": "x", "type": "note", "input": {"a": [1]}, "view_range": "junk", "old_str": 1,
        }));
        for line in [json!("1"), json!(" 1 "), json!(1.0), json!("1.0")] {
            bench.ok(
                json!({"command": "insert", "path": FILE, "insert_line": line, "insert_text": "b"}),
            );
        }
        assert_eq!(bench.get(FILE), "a\nb\nb\nb\nb\n");
    });
}

#[test]
fn a_missing_or_mistyped_field_is_named() {
    let bench = Bench::new(MemoryStore::new());
    bench.put(FILE, "a");
    let other = "/memories/g.md";
    for input in [
        view(FILE),
        create(other, "a"),
        replace(FILE, "a", "b"),
        insert(FILE, 0, "a"),
        delete(FILE),
        rename(FILE, other),
    ] {
        for field in input.as_object().unwrap().keys() {
            let mut broken = input.clone();
            broken[field] = json!(["a"]);
            assert!(bench.refused("invalid-field", broken.clone()).contains(field));
            if field != "new_str" {
                broken[field] = Value::Null;
                assert!(bench.refused("missing-field", broken.clone()).contains(field));
                broken.as_object_mut().unwrap().remove(field);
                assert!(bench.refused("missing-field", broken).contains(field));
            }
        }
    }
    assert!(bench.refused("unknown-command", json!({"command": "append"})).contains("`append`"));
}

#[test]
fn only_a_block_for_the_memory_tool_is_run() {
    let bench = Bench::new(MemoryStore::new());
    let input = create(FILE, "x");
    for (code, request) in [
        ("unknown-tool", json!({"type": "tool_use", "id": "t", "name": "editor", "input": input})),
        ("malformed-request", json!({"type": "text", "input": input})),
        ("missing-field", json!({"type": "tool_use", "id": "t", "name": "memory"})),
        (
            "invalid-field",
            json!({"type": "tool_use", "name": "memory", "input": input.to_string()}),
        ),
        ("malformed-request", json!([input])),
        ("malformed-request", Value::Null),
    ] {
        bench.refused(code, request);
    }
}

#[test]
fn another_tools_name_is_never_quoted_in_part() {
    let bench = Bench::new(MemoryStore::new());
    for (name, quoted) in [("editor".into(), " `editor`"), ("x".repeat(300), "")] {
        assert_eq!(
            bench.refused("unknown-tool", json!({"type": "tool_use", "name": name, "input": {}})),
            format!("Error: Unknown tool{quoted}. This is the `memory` tool.")
        );
    }
}

#[test]
fn blank_lines_crlf_a_bom_and_no_final_line_feed_are_tolerated() {
    let text = "a\u{85}\u{2028}\u{2029}é";
    let replies = serve(format!("\u{FEFF}{}\r\n\r\n \t\n\n{}", create(FILE, text), view(FILE)));
    assert_eq!(replies.len(), 2);
    assert!(replies[1]["content"].as_str().unwrap().ends_with(text));
}

#[test]
fn a_bad_line_gets_one_error_with_its_id_and_serving_goes_on() {
    let deep = format!(r#"{{"input":{}{},"id":"t"}}"#, "[".repeat(100_000), "]".repeat(100_000));
    let huge = format!(r#"{{"input":{{"id":"x","a":"{}\"}}"}},"id":"t"}}"#, "a".repeat(17 << 20));
    for (line, id, cause) in [
        (&b"hello"[..], None, "not valid JSON"),
        (b"\0", None, "not valid JSON"),
        (b"]]]\"id\":\"t\"", None, "not valid JSON"),
        (b"42", None, "JSON object"),
        (br#"{"id":"t","input":{"command":"vi"#, Some("t"), "not valid JSON"),
        (br#"{"id" : "t\u00e9","input":{}} {}"#, Some("té"), "trailing"),
        (br#"{"name":"id","input":{"id":"inner",}}"#, None, "not valid JSON"),
        (b"{\"input\":{\"path\":\"\xFF\\\\\"},\"id\":\"t\"}", Some("t"), "UTF-8"),
        (br#"{"input":{"path":"\ud800"},"id":"t"}"#, Some("t"), "surrogate"),
        (br#"{"input":{"other":"\udc00x"},"id":"t"}"#, Some("t"), "surrogate"),
        (deep.as_bytes(), Some("t"), "nesting"),
        (huge.as_bytes(), Some("t"), "16 MiB"),
    ] {
        let replies = serve([line, b"\n", view("/memories").to_string().as_bytes()].concat());
        let [bad, good] = &replies[..] else { panic!("{replies:?}") };
        assert_eq!((&bad["is_error"], bad["tool_use_id"].as_str()), (&json!(true), id), "{bad}");
        assert!(bad["content"].as_str().unwrap().contains(cause), "{bad}");
        assert_eq!(good["is_error"], false);
    }
}

#[test]
fn a_request_may_be_exactly_16_mib() {
    let request = view("/memories").to_string();
    let line = request.clone() + &" ".repeat((16 << 20) - request.len());
    let replies = serve(format!("{line}\r\n{line} \n{request}\n{line} "));
    let errors: Vec<_> = replies.iter().map(|reply| reply["is_error"] == true).collect();
    assert_eq!(errors, [false, true, false, true]);
}

#[test]
fn a_ping_is_answered_in_its_turn() {
    let replies = serve("{}\n{\"type\":\"ping\"}\n{}\n");
    assert_eq!(replies[1], json!({"type": "tool_result", "content": "pong", "is_error": false}));
    assert_eq!(replies.len(), 3);
}
