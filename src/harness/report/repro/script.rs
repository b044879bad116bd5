//! Lays a script out: its cases, then the code that runs them, then any adapters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::literal;
use super::parts::Joined;
use crate::harness::model::parameter::Parameter;

const HEAD: &str = include_str!("../../../../templates/repro/head.txt");
/// The fields that a reader looks for come first. The rest follow by name.
const FIELDS: [(&str, &str); 19] = [
    ("fault", ""),
    ("through", "It showed through each of these."),
    ("no_case_for", "This script does not try these, so check them by hand."),
    ("seen", ""),
    ("line", "The line that did it, and then its callers."),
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

#[derive(Clone)]
pub(crate) struct Case {
    /// A class in `templates/repro`, and a function there.
    pub(super) client: &'static str,
    pub(super) judge: &'static str,
    /// The one that it goes through.
    pub argument: Parameter,
    pub(super) fields: BTreeMap<&'static str, Value>,
}

impl Case {
    pub fn is_race(&self) -> bool {
        self.fields.contains_key("swap")
    }

    fn modules(&self) -> impl Iterator<Item = &'static str> {
        let takes = |actions| self.fields.values().any(|value| has_step(value, actions));
        let further = [
            self.is_race().then_some("racing"),
            takes(&["tar", "zip"]).then_some("pack"),
            takes(&["save", "rewrite", "wait"]).then_some("person"),
        ];
        further.into_iter().flatten().chain([self.judge])
    }

    fn call_of_judge(&self) -> String {
        if self.is_race() { format!("racing({})", self.judge) } else { self.judge.into() }
    }
}

/// `adapters` are names and sources.
pub(super) fn assemble(first: &Case, further: &[Case], adapters: &[(&str, &str)]) -> String {
    let (mut joined, client) = (Joined::default(), first.client);
    let client_module = format!("ask_{}", client.to_lowercase());
    let needed = [first].into_iter().chain(further).flat_map(Case::modules);
    for name in ["trial", &client_module].into_iter().chain(needed.map(|name| -> &str { name })) {
        assert!(joined.add(name), "templates/repro has no {name}");
    }

    let mut own = first.fields.clone();
    own.retain(|_, value| *value != json!([]));
    let mut script = format!("{HEAD}{}\nCASE = {{\n{}}}\n", joined.imports(), fields(own, true));
    let mut cases = format!("(CASE, {})", first.call_of_judge());
    for (number, case) in (2..).zip(further) {
        let mut own = case.fields.clone();
        own.retain(|name, value| first.fields.get(name) != Some(value));
        let remark = "# The same fault by another way, with what differs from CASE.";
        script += &format!("\n{remark}\nCASE_{number} = {{\n{}}}\n", fields(own, false));
        cases += &format!(", (CASE | CASE_{number}, {})", case.call_of_judge());
    }
    script += &format!("{}\n\n", joined.code);
    if !adapters.is_empty() {
        script +=
            "# --- Files that load the subject and pass it each request. They judge nothing.\n\n";
    }
    script += "ADAPTERS = {}\n";
    for (name, source) in adapters {
        script += &format!("ADAPTERS[\"{name}\"] = {}\n", literal::lines(source));
    }
    script
        + &format!(
            "\nif __name__ == \"__main__\":\n    sys.exit(main([{cases}], {client}, ADAPTERS))\n"
        )
}

fn fields(mut case: BTreeMap<&str, Value>, has_remarks: bool) -> String {
    let first = FIELDS.map(|(name, remark)| case.remove(name).map(|value| (name, remark, value)));
    let rest = case.into_iter().map(|(name, value)| (name, "", value));
    let mut lines = String::new();
    for (name, remark, value) in first.into_iter().flatten().chain(rest) {
        if has_remarks && !remark.is_empty() {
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
