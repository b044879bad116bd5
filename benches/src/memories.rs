//! Stores to work on, and commands to send them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pathwarden::handler::Handler;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::timed;

/// A temporary directory that is `/memories`.
pub struct Root(TempDir);

impl Root {
    pub fn temporary() -> Self {
        let root = Self(tempfile::tempdir().expect("a temporary directory"));
        fs::create_dir(root.path()).unwrap();
        root
    }

    pub fn path(&self) -> PathBuf {
        self.host_path("/memories")
    }

    /// Where the memory at `path` is on disk, as a handler with no checks would work it out.
    pub fn host_path(&self, path: &str) -> PathBuf {
        self.0.path().join(path.trim_start_matches('/'))
    }

    /// Writes the same `content` to each of `paths`, behind the back of any handler.
    pub fn fill(&self, paths: &[impl AsRef<str>], content: &str) {
        for file in paths.iter().map(|path| self.host_path(path.as_ref())) {
            fs::create_dir_all(file.parent().unwrap_or(Path::new("."))).unwrap();
            fs::write(file, content).unwrap();
        }
        // Otherwise the kernel writes all this out while something is being timed.
        rustix::fs::syncfs(fs::File::open(self.path()).unwrap()).unwrap();
    }
}

/// A large size, cut to a fiftieth in a debug build, which can only show that a suite works.
pub const fn scaled(size: usize) -> usize {
    if cfg!(debug_assertions) { size / 50 } else { size }
}

/// The paths of `count` files in one directory.
pub fn numbered(directory: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{directory}/note-{number}.md")).collect()
}

/// Exactly `bytes` of Markdown, in lines of about 60 bytes.
pub fn prose(bytes: usize) -> String {
    const WORDS: [&str; 16] = [
        "the",
        "user",
        "prefers",
        "short",
        "answers,",
        "and",
        "deploys",
        "on",
        "Tuesday.",
        "`cargo`",
        "review",
        "key",
        "token",
        "\"draft\"",
        "2026-03-14",
        "API",
    ];
    let mut dice = fastrand::Rng::with_seed(4);
    let mut text = String::with_capacity(bytes + 200);
    while text.len() < bytes {
        text.push('-');
        for _ in 0..dice.usize(5..14) {
            text.extend([" ", WORDS[dice.usize(..WORDS.len())]]);
        }
        text.push('\n');
    }
    text.truncate(bytes - 1);
    text + "\n"
}

/// Runs a command and gives its time. It must work, since a refusal would be quick.
pub fn run(handler: &Handler, command: &Value) -> Duration {
    timed(|| {
        let result = handler.handle(command);
        assert!(!result.is_error(), "{}", result.text());
    })
}

pub fn view(path: &str) -> Value {
    json!({"command": "view", "path": path})
}

pub fn view_ten_lines(path: &str, first: usize) -> Value {
    json!({"command": "view", "path": path, "view_range": [first, first + 9]})
}

pub fn create(path: &str, text: &str) -> Value {
    json!({"command": "create", "path": path, "file_text": text})
}

pub fn str_replace(path: &str, old: &str, new: &str) -> Value {
    json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new})
}

pub fn insert(path: &str, line: usize, text: &str) -> Value {
    json!({"command": "insert", "path": path, "insert_line": line, "insert_text": text})
}

pub fn delete(path: &str) -> Value {
    json!({"command": "delete", "path": path})
}

pub fn rename(from: &str, to: &str) -> Value {
    json!({"command": "rename", "old_path": from, "new_path": to})
}
