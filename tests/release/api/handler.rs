use std::io;

use pathwarden::Rules;
use pathwarden::handler::{Handler, ToolResult};
use pathwarden::store::{MemoryStore, Store};
use serde_json::{Value, json};

pub fn create(handler: &Handler, name: &str, text: &str) -> Option<&'static str> {
    let path = format!("/memories/{name}");
    handler.handle(&json!({"command": "create", "path": path, "file_text": text})).error_code()
}

fn configured(store: impl Store + 'static) -> Handler {
    Handler::new(store).with_rules(Rules::Portable).with_overwrite(true).with_max_file_bytes(4_u64)
}

#[test]
fn a_handler_follows_its_settings() {
    let handler = configured(MemoryStore::new());
    assert_eq!([create(&handler, "a", "one"), create(&handler, "a", "two")], [None, None]);
    assert_eq!(create(&handler, "CON", ""), Some("device-name"));
    assert!(create(&handler, "b", "12345").is_some());
}

#[test]
fn a_call_and_a_stream_give_the_same_result() {
    let handler = configured(MemoryStore::new());
    let input = json!({"command": "view", "path": "/memories"});
    let request = json!({"type": "tool_use", "id": "one", "name": "memory", "input": input});
    let result: ToolResult = handler.handle(&request);
    let (id, is_error, text): (Option<&str>, bool, &str) =
        (result.tool_use_id(), result.is_error(), result.text());
    assert_eq!((id, is_error), (Some("one"), false));

    let mut output = Vec::new();
    let served: io::Result<()> = handler.serve(format!("{request}\n").as_bytes(), &mut output);
    served.unwrap();
    let block =
        json!({"type": "tool_result", "tool_use_id": "one", "content": text, "is_error": false});
    assert_eq!(serde_json::from_slice::<Value>(&output).unwrap(), block);
    assert_eq!(serde_json::to_value(&result).unwrap(), block);
}
