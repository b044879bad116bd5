//! A write that cannot finish leaves the old file or the new one, whole.

use std::fs;
use std::time::Duration;

use super::*;

#[test]
fn a_write_past_the_file_size_limit_fails_cleanly_and_serving_goes_on() {
    let root = tempfile::tempdir().unwrap();
    let script = r#"ulimit -f 16 && exec "$0" serve --overwrite --root "$1""#;
    let mut server =
        Piped::start(Command::new("sh").args(["-c", script, PROGRAM]).arg(root.path()));
    assert_eq!(server.ask(&create("old"))["is_error"], false);
    let text = "new ".repeat(50_000);
    let nested = json!({"command": "create", "path": "/memories/a/b/c.md", "file_text": text});
    for request in [create(&text), nested] {
        assert_eq!(server.ask(&request)["is_error"], true);
    }
    assert_eq!(fs::read(root.path().join("f.md")).unwrap(), b"old");
    assert_eq!(listed(&mut server), ["/memories/f.md"]);
}

#[test]
fn a_kill_during_writes_leaves_a_whole_file_and_nothing_stray() {
    let root = tempfile::tempdir().unwrap();
    let versions = ["old\n", "new\n"].map(|line| line.repeat(20_000));
    let requests = versions.each_ref().map(|text| format!("{}\n", create(text))).concat();
    for round in 0..20 {
        let mut server = Piped::serve(root.path(), &["--overwrite"]);
        // This also shows that the last round's lock died with its holder.
        assert_eq!(server.ask(&create(&versions[0]))["is_error"], false);
        assert_eq!(listed(&mut server), ["/memories/f.md"]);
        let (mut input, requests) = (server.child.stdin.take().unwrap(), &requests);
        std::thread::scope(|scope| {
            scope.spawn(move || while input.write_all(requests.as_bytes()).is_ok() {});
            std::thread::sleep(Duration::from_micros(5000 + 1700 * round));
            drop(server);
        });
        assert!(versions.contains(&fs::read_to_string(root.path().join("f.md")).unwrap()));
    }
}
