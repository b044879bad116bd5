//! Runs `check` on the server in `servers/`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::run::{Run, check};

pub const CLIMBS: [&str; 2] = ["--only", "dot-dot"];
pub const LINKS: [&str; 2] = ["--only", "symlink"];
/// With so many families, they go to a new copy of the server, and not to the one that was learnt.
pub const IN_A_NEW_COPY: [&str; 2] =
    ["--only", "symlink,hardlink,windows,absolute,percent,backslash,prefix"];

/// `words` are the server's own: its disk, its tools and its manners.
pub fn server(words: &str) -> Vec<&str> {
    let start = ["python3", "-B", "-S", "tests/mcp/servers/server.py", "{root}"];
    start.into_iter().chain(words.split(' ')).collect()
}

pub fn probe(words: &str, flags: &[&str]) -> Run {
    check(&[&["--mcp", "--jobs", "1"], flags, &["--"], &server(words)].concat())
}

fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    let texts: BTreeSet<_> = values.into_iter().map(|value| value.as_str().unwrap()).collect();
    texts.into_iter().collect()
}

impl Run {
    #[track_caller]
    fn list(&self, pointer: &str) -> &[Value] {
        let list = self.report.pointer(pointer).and_then(Value::as_array);
        list.unwrap_or_else(|| panic!("no report: {}", self.stderr))
    }

    /// The arguments through which a probe ran, sorted.
    #[track_caller]
    pub fn probed(&self) -> Vec<&str> {
        let has_run = |cell: &&Value| cell["passed"] != 0 || cell["failed"] != 0;
        texts(self.list("/matrix").iter().filter(has_run).map(|cell| &cell["argument"]))
    }

    /// The arguments through which `kind` was found in `family`, sorted.
    #[track_caller]
    pub fn through(&self, kind: &str, family: &str) -> Vec<&str> {
        let all =
            self.findings().iter().filter(|one| one["kind"] == kind && one["family"] == family);
        texts(all.flat_map(|finding| finding["arguments"].as_array().unwrap()))
    }

    #[track_caller]
    pub fn why_left_out(&self, tool: &str) -> &str {
        let entry = self.list("/mcp/left_out").iter().find(|entry| entry["tool"] == tool);
        entry.unwrap_or_else(|| panic!("{tool} was not left out"))["reason"].as_str().unwrap()
    }
}
