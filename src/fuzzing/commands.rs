//! Target `commands`: every store answers as the model does, and then holds what the model holds.
//!
//! The model changes nothing when a command fails, so neither may a store.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use arbitrary::Arbitrary;
use tempfile::TempDir;

use super::confined;
use super::model::{Model, PAST_A_LIMIT};
use super::support::{contents, pick, send};
use crate::handler::{Handler, ToolResult};
use crate::lab::command::Command;
use crate::lab::plan::up_to;
use crate::policy::Policy;
use crate::store::{FileStore, MemoryStore, SqliteStore, Store};

#[derive(Clone, Debug, Arbitrary)]
pub struct Case(#[arbitrary(with = up_to::<_, 12>)] pub Vec<Step>);

/// The numbers pick from the tables below.
#[derive(Clone, Debug, Arbitrary)]
pub enum Step {
    Create {
        place: Place,
        text: u8,
    },
    /// A file or a directory at the top, named like one that is there but for an ending.
    CreateLookAlike {
        which: u8,
        ending: u8,
    },
    View {
        place: Place,
        range: Option<[u8; 2]>,
    },
    Replace {
        place: Place,
        old: u8,
        new: Option<u8>,
    },
    Insert {
        place: Place,
        line: u8,
        text: u8,
    },
    Delete {
        place: Place,
    },
    Rename {
        from: Place,
        to: Place,
    },
}

/// A start, and names below it.
#[derive(Clone, Debug, Arbitrary)]
pub enum Place {
    Root(#[arbitrary(with = up_to::<_, 3>)] Vec<u8>),
    /// Something that the model holds.
    Existing(u8),
    /// The outermost directory of that, or itself.
    Top(u8),
    Below(u8, u8),
    Beside(u8, u8),
    /// Right at the limit on depth or on length, so that moving `a` can pass it.
    NearLimit {
        is_long: bool,
        name: u8,
    },
}

/// Names that a careless store confuses: wildcards, prefixes, neighbours of `/` in the order of
/// bytes, and pairs that differ in case or in normal form.
#[rustfmt::skip]
const NAMES: [&str; 20] = [
    "a", "ab", "a", "b", "A", "a0", "a.md", "a b", "a_", "a%", "%", "*", "'", "é", "e\u{301}", "😀",
    ".hidden", "node_modules", ".PathWarden-scratch", "..",
];
const ENDINGS: [&str; 5] = [".md", ".d/a", " b/a", "0/a", "_/a"];
const TEXTS: [&str; 8] = ["a\n", "", "b", "a\nb\n", "aaa\n\nc", "aa", "\n", "中\0\n"];

pub fn check(case: &Case) {
    let (stores, mut model) = (Stores::open(), Model::default());
    for step in &case.0 {
        let command = step.command(&model);
        model.apply(&command);
        stores.check(command, model.clone());
    }
}

/// A new store of each kind. Only confined code touches them.
pub struct Stores(Arc<OnceLock<([Subject; 5], TempDir)>>);

impl Stores {
    #[must_use]
    pub fn open() -> Self {
        let stores = Arc::new(OnceLock::new());
        let shared = Arc::clone(&stores);
        confined::run(move |directory| {
            let directory = TempDir::new_in(directory).expect("the directory is writable");
            shared.get_or_init(|| (subjects(directory.path()), directory));
        });
        Self(stores)
    }

    /// Runs `command` on each store. `model` has just run it too.
    pub fn check(&self, command: Command, model: Model) {
        let shared = Arc::clone(&self.0);
        confined::run(move |_| {
            let (subjects, _) = shared.get().expect("the stores are open");
            let mut first: Option<ToolResult> = None;
            for Subject { name, store, handler } in subjects {
                let result = send(handler, &command);
                let text = match command {
                    Command::StrReplace { .. } => result.text().lines().next().unwrap_or(""),
                    _ => result.text(),
                };
                let outcome = match result.error_code() {
                    None => Ok(text.into()),
                    Some("too-long" | "too-deep") => Err(PAST_A_LIMIT),
                    Some(code) => Err(code),
                };
                assert_eq!(Some(outcome), model.outcome, "{name} on {command:?}");
                assert_eq!(contents(store), model.contents, "{name} after {command:?}");
                assert_eq!(first.get_or_insert(result.clone()), &result, "{name} on {command:?}");
            }
        });
    }
}

struct Subject {
    name: &'static str,
    store: Arc<dyn Store>,
    handler: Handler,
}

fn subjects(directory: &Path) -> [Subject; 5] {
    fn subject(name: &'static str, store: impl Store + 'static) -> Subject {
        let store = Arc::new(store);
        Subject { name, handler: Handler::new(store.clone()), store }
    }
    let files = |name| FileStore::open(directory.join(name)).expect("a new store opens");
    let sqlite = SqliteStore::open(directory.join("store.db")).expect("a new store opens");
    // Limits that are never reached, so the policies keep their books and must show nothing.
    let policy = Policy::new().max_store_bytes(1 << 20).max_files(1000);
    let mut guarded = subject("a store under a policy", MemoryStore::new());
    guarded.handler = guarded.handler.with_policy(policy).expect("the policy needs nothing");
    [
        subject("the in-memory store", MemoryStore::new()),
        subject("the file store", files("openat2")),
        subject("the file store without openat2", files("walk").without_openat2()),
        subject("the SQLite store", sqlite),
        guarded,
    ]
}

impl Step {
    #[must_use]
    pub fn command(&self, model: &Model) -> Command {
        let text = |number: &u8| pick(&TEXTS, *number).to_owned();
        let line = |number: u8| i64::from(number % 6) - 1;
        match self {
            Self::Create { place, text: n } => Command::create(&place.path(model), &text(n)),
            Self::CreateLookAlike { which, ending } => {
                let path = Place::Top(*which).path(model) + pick(&ENDINGS, *ending);
                Command::create(&path, "a\n")
            }
            Self::View { place, range } => {
                Command::View { path: place.path(model), view_range: range.map(|r| r.map(line)) }
            }
            Self::Replace { place, old, new } => Command::StrReplace {
                path: place.path(model),
                old_str: text(old),
                new_str: new.as_ref().map(text),
            },
            Self::Insert { place, line: number, text: n } => Command::Insert {
                path: place.path(model),
                insert_line: line(*number),
                insert_text: text(n),
            },
            Self::Delete { place } => Command::delete(&place.path(model)),
            Self::Rename { from, to } => Command::rename(&from.path(model), &to.path(model)),
        }
    }
}

impl Place {
    fn path(&self, model: &Model) -> String {
        let existing = |number: u8| {
            let index = usize::from(number) % model.contents.len().max(1);
            model.contents.keys().nth(index).map_or("/memories/a", String::as_str)
        };
        let name = |number: u8| pick(&NAMES, number);
        match *self {
            Self::Root(ref names) => {
                let names: Vec<&str> = names.iter().map(|&number| name(number)).collect();
                format!("/memories/{}", names.join("/"))
            }
            Self::Existing(which) => existing(which).into(),
            Self::Top(which) => existing(which).split('/').take(3).collect::<Vec<_>>().join("/"),
            Self::Below(which, last) => format!("{}/{}", existing(which), name(last)),
            Self::Beside(which, last) => {
                let (parent, _) = existing(which).rsplit_once('/').unwrap_or_default();
                format!("{parent}/{}", name(last))
            }
            Self::NearLimit { is_long: false, name: last } => {
                format!("/memories/a/{}{}", "d/".repeat(30), name(last))
            }
            Self::NearLimit { is_long: true, name: last } => {
                let start = format!("/memories/a/{}", ("n".repeat(240) + "/").repeat(4));
                let padding = "n".repeat(1024 - start.len() - name(last).len());
                start + &padding + name(last)
            }
        }
    }
}
