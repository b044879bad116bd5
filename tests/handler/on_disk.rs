//! Folders that someone else wrote.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use pathwarden::store::FileStore;

use super::*;

#[test]
#[cfg(target_os = "linux")]
fn a_hostile_name_forges_no_row() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("a\n1B\tforged")).unwrap();
    for name in [&b"b\xFF\r"[..], "c\u{2028}\x1B".as_bytes(), "\u{200B}.pathwarden".as_bytes()] {
        fs::write(root.path().join(OsStr::from_bytes(name)), "x").unwrap();
    }
    let bench = Bench::new(FileStore::open(root.path()).unwrap());
    assert_eq!(
        body(&bench.ok(view("/memories"))),
        "4.0K\t/memories\n4.0K\t/memories/a\\n1B\\tforged/\n\
         1B\t/memories/b\\xff\\r\n1B\t/memories/c\\u{2028}\\u{1b}"
    );
}

#[test]
fn a_link_is_listed_and_deleted_but_never_followed() {
    let (root, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("canary.md"), "a").unwrap();
    std::os::unix::fs::symlink(outside.path(), root.path().join("link")).unwrap();
    let bench = Bench::new(FileStore::open(root.path()).unwrap());
    assert_eq!(body(&bench.ok(view("/memories"))), "4.0K\t/memories\n0B\t/memories/link");
    for path in ["/memories/link", "/memories/link/canary.md"] {
        for input in [view(path), replace(path, "a", "b"), insert(path, 0, "b")] {
            assert!(!bench.refused("link", input).contains(root.path().to_str().unwrap()));
        }
    }
    bench.ok(delete("/memories/link"));
    assert_eq!(fs::read(outside.path().join("canary.md")).unwrap(), b"a");
}
