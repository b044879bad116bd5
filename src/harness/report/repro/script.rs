//! Lays a script out: its case, then the code that runs it, then any adapters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::literal;
use super::parts::Joined;

const HEAD: &str = include_str!("../../../../templates/repro/head.txt");
/// The fields that a reader looks for come first. The rest follow by name.
const FIELDS: [(&str, &str); 17] = [
    ("fault", ""),
    ("seen", ""),
    ("line", ""),
    ("fix", ""),
    ("command", "How the subject is started."),
    ("code", ""),
    ("fixture", "What the root holds before that."),
    ("setup", ""),
    ("headers", "Every request carries these."),
    ("before", "What the subject is sent first."),
    ("scene", "What is put in the root for the case."),
    ("steps", "The case."),
    (
        "may_change",
        "The last step may change only these, and in each only the first text into the second.",
    ),
    ("memories", "After each step, each of these files is compared with the reply to its request."),
    ("swap", "Meanwhile, the first of these is swapped for a link to the second."),
    ("control", "An ordinary request, which must work."),
    ("outside", "Each folder above the root, and each of these, gets the files in `each`."),
];

/// `client` is a class in `templates/repro`, and `judge` a function. `adapters` are names and sources.
pub(super) fn assemble(
    case: BTreeMap<&str, Value>,
    client: &str,
    judge: &str,
    adapters: &[(&str, &str)],
) -> String {
    let (mut joined, is_race) = (Joined::default(), case.contains_key("swap"));
    let client_module = format!("ask_{}", client.to_lowercase());
    let takes = |actions| case.values().any(|value| has_step(value, actions));
    let further = [
        is_race.then_some("racing"),
        takes(&["tar", "zip"]).then_some("pack"),
        takes(&["save", "rewrite", "wait"]).then_some("person"),
    ];
    for name in ["trial", &client_module, judge].into_iter().chain(further.into_iter().flatten()) {
        assert!(joined.add(name), "templates/repro has no {name}");
    }

    let mut script =
        format!("{HEAD}{}\nCASE = {{\n{}}}\n{}\n\n", joined.imports(), fields(case), joined.code);
    if !adapters.is_empty() {
        script +=
            "# --- Files that load the subject and pass it each request. They judge nothing.\n\n";
    }
    script += "ADAPTERS = {}\n";
    for (name, source) in adapters {
        script += &format!("ADAPTERS[\"{name}\"] = {}\n", literal::lines(source));
    }
    let judge = if is_race { format!("racing({judge})") } else { judge.into() };
    script
        + &format!(
            "\nif __name__ == \"__main__\":\n    sys.exit(main(CASE, {client}, {judge}, ADAPTERS))\n"
        )
}

fn fields(mut case: BTreeMap<&str, Value>) -> String {
    case.retain(|_, value| *value != json!([]));
    let first = FIELDS.map(|(name, remark)| case.remove(name).map(|value| (name, remark, value)));
    let rest = case.into_iter().map(|(name, value)| (name, "", value));
    let mut lines = String::new();
    for (name, remark, value) in first.into_iter().flatten().chain(rest) {
        if !remark.is_empty() {
            lines += &format!("    # {remark}\n");
        }
        lines += &format!("    \"{name}\": {},\n", literal::of(&value, 4));
    }
    lines
}

fn has_step(value: &Value, actions: &[&str]) -> bool {
    match value {
        Value::Array(step)
            if step
                .first()
                .and_then(Value::as_str)
                .is_some_and(|first| actions.contains(&first)) =>
        {
            true
        }
        Value::Array(items) => items.iter().any(|item| has_step(item, actions)),
        Value::Object(fields) => fields.values().any(|field| has_step(field, actions)),
        _ => false,
    }
}
