//! What a command costs when the store, or the file, is ten times the size.

use std::sync::Arc;

use pathwarden::MemoryPath;
use pathwarden::handler::Handler;
use pathwarden::policy::Policy;
use pathwarden::store::{Access, Change, FileStore, SqliteStore, Store};
use pathwarden_benches::memories::{self, Root, run, scaled};
use pathwarden_benches::{Comparisons, Side};
use serde_json::Value;

const SIDES: [&str; 2] = ["small", "large"];
const FILE_COUNTS: [usize; 2] = [scaled(10_000), scaled(100_000)];
/// A little under the limit of 4 MiB, so that an edit still fits.
const FILE_BYTES: [usize; 2] = [scaled(419_000), scaled(4_190_000)];

const PATH: &str = "/memories/subject.md";
const OTHER_PATH: &str = "/memories/other.md";

/// Makes a store whose root holds an empty file at each of `paths`.
type Fill = fn(&Root, &[String]) -> Arc<dyn Store>;

fn main() {
    let mut comparisons = Comparisons::from_args();
    for (kind, fill) in [("files", fill_directory as Fill), ("sqlite", fill_database)] {
        let roots = SIDES.map(|_| Root::temporary());
        let stores =
            [0, 1].map(|i| fill(&roots[i], &memories::numbered("/memories", FILE_COUNTS[i])));
        let under = |policy: Policy| stores.clone().map(|store| handler(store, policy.clone()));

        let texts = SIDES.map(|_| memories::prose(2000));
        every_command(&mut comparisons, kind, &under(Policy::new()), &texts);
        let quota = Policy::new().max_files(1_000_000).max_store_bytes(1 << 30);
        every_command(&mut comparisons, &format!("{kind}+quota"), &under(quota), &texts);
        refusal(&mut comparisons, &format!("{kind}+quota"), &under(Policy::new().max_files(1)));
    }

    let roots = SIDES.map(|_| Root::temporary());
    let handlers = roots.each_ref().map(|root| handler(fill_directory(root, &[]), Policy::new()));
    every_command(&mut comparisons, "bytes", &handlers, &FILE_BYTES.map(memories::prose));
}

fn handler(store: Arc<dyn Store>, policy: Policy) -> Handler {
    Handler::new(store).with_policy(policy).unwrap()
}

fn fill_directory(root: &Root, paths: &[String]) -> Arc<dyn Store> {
    root.fill(paths, "");
    Arc::new(FileStore::open(root.path()).unwrap())
}

fn fill_database(root: &Root, paths: &[String]) -> Arc<dyn Store> {
    let store = SqliteStore::open(root.path().join("store.db")).unwrap();
    let mut transaction = store.begin(Access::Write).unwrap();
    for path in paths.iter().map(|path| MemoryPath::parse(path).unwrap()) {
        transaction.apply(Change::Create { path, content: b"" }).unwrap();
    }
    transaction.commit().unwrap();
    Arc::new(store)
}

/// One command to time, with what sets the scene for it and what restores the store.
struct Trial {
    name: &'static str,
    before: Option<Value>,
    timed: Value,
    after: Option<Value>,
}

/// Each of these works on the far end of a file that holds `text`.
fn trials(text: &str) -> [Trial; 6] {
    let lines = text.lines().count();
    let trial = |name, before, timed, after| Trial { name, before, timed, after };
    let (create, delete) = (memories::create(OTHER_PATH, text), memories::delete(OTHER_PATH));
    let replace = |old, new| memories::str_replace(PATH, old, new);
    let (away, back) = (memories::rename(PATH, OTHER_PATH), memories::rename(OTHER_PATH, PATH));
    [
        trial("view", None, memories::view_ten_lines(PATH, lines - 9), None),
        trial("create", None, create.clone(), Some(delete.clone())),
        trial("str_replace", None, replace("END", "THE END"), Some(replace("THE END", "END"))),
        trial("insert", None, memories::insert(PATH, lines, "NEW\n"), Some(replace("NEW\n", ""))),
        trial("rename", None, away, Some(back)),
        trial("delete", Some(create), delete, None),
    ]
}

fn every_command(
    comparisons: &mut Comparisons,
    setting: &str,
    handlers: &[Handler; 2],
    texts: &[String; 2],
) {
    for (handler, text) in handlers.iter().zip(texts) {
        run(handler, &memories::create(PATH, &format!("{text}END\n")));
    }
    let [small, large] = texts.each_ref().map(|text| trials(text));
    for pair in small.iter().zip(&large).map(<[&Trial; 2]>::from) {
        let sides = [0, 1].map(|i| {
            let (handler, trial) = (&handlers[i], pair[i]);
            Side::stepping(SIDES[i], move || {
                trial.before.as_ref().map(|command| run(handler, command));
                let time = run(handler, &trial.timed);
                trial.after.as_ref().map(|command| run(handler, command));
                time
            })
        });
        comparisons.run(&format!("grow {setting} {}", pair[0].name), sides);
    }
    for handler in handlers {
        run(handler, &memories::delete(PATH));
    }
}

/// A quota refuses only after a fresh count, so this is the cost of counting the store.
fn refusal(comparisons: &mut Comparisons, setting: &str, handlers: &[Handler; 2]) {
    let create = [memories::create(PATH, "One too many.\n")];
    let sides = [0, 1].map(|i| {
        Side::over(SIDES[i], &create, move |create| {
            assert_eq!(handlers[i].handle(create).error_code(), Some("quota"));
        })
    });
    comparisons.run(&format!("grow {setting} refusal"), sides);
}
