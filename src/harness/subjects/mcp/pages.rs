//! Reads a list that comes a page at a time.

use std::collections::HashSet;

use serde_json::{Value, json};

pub(super) const TOOLS: &str = "tools/list";
pub(super) const TEMPLATES: &str = "resources/templates/list";
pub(super) const PROMPTS: &str = "prompts/list";
pub(super) const RESOURCES: &str = "resources/list";

/// The field of a page that has its items, if `method` asks for one.
pub(super) fn field_of(method: &str) -> Option<&'static str> {
    match method {
        TOOLS => Some("tools"),
        TEMPLATES => Some("resourceTemplates"),
        PROMPTS => Some("prompts"),
        RESOURCES => Some("resources"),
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct Pages {
    items: Vec<Value>,
    /// Each of those, as JSON.
    known: HashSet<String>,
    cursors: HashSet<String>,
}

pub(super) enum Turn {
    /// With the parameters that ask for the next page.
    More(Value),
    Whole(Vec<Value>),
}

impl Pages {
    /// How many have been read of a list that goes on.
    pub fn count(&self) -> usize {
        self.cursors.len()
    }

    /// Takes the result of `method`.
    pub fn take(&mut self, method: &str, page: &Value) -> Turn {
        let items = field_of(method).and_then(|field| page[field].as_array()).into_iter().flatten();
        self.items.extend(items.filter(|item| self.known.insert(item.to_string())).cloned());
        // An empty cursor is a cursor. One that comes again leads nowhere new.
        match page["nextCursor"].as_str().filter(|&cursor| self.cursors.insert(cursor.into())) {
            Some(cursor) => Turn::More(json!({"cursor": cursor})),
            None => Turn::Whole(std::mem::take(self).items),
        }
    }
}
