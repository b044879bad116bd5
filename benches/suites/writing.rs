//! Commands that write, under the default policy, beside the least that makes a write durable.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use pathwarden::handler::Handler;
use pathwarden::policy::Policy;
use pathwarden::store::FileStore;
use pathwarden_benches::memories::{self, Root, run};
use pathwarden_benches::{Comparisons, Side, timed};

fn main() {
    let mut comparisons = Comparisons::from_args();
    // Both sides use one directory, since where a directory lies on the disk affects its speed.
    let root = Root::temporary();
    let directory = File::open(root.path()).unwrap();
    let store = FileStore::open(root.path()).unwrap();
    let handler = Handler::new(store).with_policy(Policy::new()).unwrap();
    let text = memories::prose(2000) + "Status: open\n";

    let (path, bare) = ("/memories/ours.md", root.host_path("/memories/bare.md"));
    let create = memories::create(path, &text);
    let remove = |file: &Path| fs::remove_file(file).and_then(|()| directory.sync_all()).unwrap();
    let sides = [
        Side::stepping("pathwarden", || {
            let time = run(&handler, &create);
            remove(&root.host_path(path));
            time
        }),
        Side::stepping("bare", || {
            let time = timed(|| write(&bare, &text).and_then(|()| directory.sync_all()).unwrap());
            remove(&bare);
            time
        }),
    ];
    comparisons.run("create", sides);

    run(&handler, &create);
    let edits = [("Status: open", "Status: done"), ("Status: done", "Status: open")]
        .map(|(old, new)| memories::str_replace(path, old, new));
    let temporary = [root.host_path("/memories/bare.tmp")];
    let sides = [
        Side::over("pathwarden", &edits, |edit| run(&handler, edit)),
        Side::over("bare", &temporary, |temporary| {
            write(temporary, &text).unwrap();
            fs::rename(temporary, &bare).and_then(|()| directory.sync_all()).unwrap();
        }),
    ];
    comparisons.run("str_replace", sides);
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
