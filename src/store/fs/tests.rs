//! The file store with the validator out of the way.

use super::{FileStore, Route};
use crate::store::{Access, ErrorKind};

#[test]
fn no_raw_name_leaves_the_root_or_reaches_the_bookkeeping() {
    let folder = tempfile::tempdir().unwrap();
    let secret = folder.path().join("secret");
    std::fs::write(&secret, "canary").unwrap();
    let store = FileStore::open(folder.path().join("root")).unwrap();
    let absolute = secret.as_os_str().as_encoded_bytes();
    let bad: [&[u8]; 9] =
        [b"..", b".", b"", b"../secret", absolute, b"d/", b"d/f", b"d\0", &[b'n'; 256]];
    let reserved: [&[u8]; 2] = [b".pathwarden-scratch", b".PathWarden"];
    let cases = bad.map(|name| (name, ErrorKind::BadName)).into_iter();

    for (name, kind) in cases.chain(reserved.map(|name| (name, ErrorKind::Reserved))) {
        for route in [Route::Openat2, Route::Walk] {
            let store = FileStore { route, ..store.clone() };
            let tree = store.tree(Access::Write).unwrap().unwrap();
            tree.write(&[b"d", b"f"], b"inside").unwrap();
            for path in [&[name][..], &[name, b"secret"], &[b"d", name], &[b"new", name, b"f"]] {
                let errors = [
                    tree.metadata(path).err(),
                    tree.open(path).err(),
                    tree.list(path).err(),
                    tree.create(path, b"x").err(),
                    tree.write(path, b"x").err(),
                    tree.delete(path).err(),
                    tree.rename(path, &[b"moved"]).err(),
                    tree.rename(&[b"d", b"f"], path).err(),
                ];
                assert_eq!(errors.map(|error| Some(error?.kind())), [Some(kind); 8], "{path:?}");
            }
        }
    }
    assert_eq!(std::fs::read(secret).unwrap(), b"canary");
}

#[test]
fn names_that_are_odd_or_too_long_for_one_call_still_work() {
    let folder = tempfile::tempdir().unwrap();
    let store = FileStore::open(folder.path()).unwrap();
    let tree = store.tree(Access::Write).unwrap().unwrap();
    let long: &[u8] = &[b'n'; 255];
    for path in [&[&b"..."[..], b"\xff\n", b"..\\"][..], &[long; 4], &[&long[1..]; 20]] {
        tree.create(path, b"text").unwrap();
        assert_eq!(std::io::read_to_string(tree.open(path).unwrap()).unwrap(), "text");
    }
}
