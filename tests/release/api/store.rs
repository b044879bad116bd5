use std::io::{self, Read};
use std::time::{SystemTime, UNIX_EPOCH};

use pathwarden::MemoryPath;
use pathwarden::handler::Handler;
use pathwarden::store::{
    Access, Change, Entry, ErrorKind, FileStore, Key, Kind, MemoryStore, Metadata, SqliteStore,
    Store, StoreError, Transaction,
};
use serde_json::json;

use super::handler::create;

/// A user's store, with only the methods that the release required.
struct Minimal(MemoryStore);

struct MinimalTransaction<'a>(Box<dyn Transaction + 'a>);

impl Store for Minimal {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        match access {
            Access::Read | Access::Write => Ok(Box::new(MinimalTransaction(self.0.begin(access)?))),
        }
    }
}

impl Transaction for MinimalTransaction<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        self.0.metadata(path)
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        self.0.open(path)
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        self.0.list(path)
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        match change {
            Change::Create { path, content } => self.0.apply(Change::Create { path, content }),
            Change::Write { path, content } => self.0.apply(Change::Write { path, content }),
            Change::Delete { path } => self.0.apply(Change::Delete { path }),
            Change::Rename { from, to } => self.0.apply(Change::Rename { from, to }),
        }
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        self.0.commit()
    }
}

#[test]
fn a_minimal_store_serves_all_six_commands() {
    let handler = Handler::new(Minimal(MemoryStore::new()));
    assert_eq!(create(&handler, "a", "one\n"), None);
    let [a, b] = ["/memories/a", "/memories/b"];
    for (request, shown) in [
        (json!({"command": "str_replace", "path": a, "old_str": "one", "new_str": "two"}), ""),
        (json!({"command": "insert", "path": a, "insert_line": 0, "insert_text": "top\n"}), ""),
        (json!({"command": "rename", "old_path": a, "new_path": b}), ""),
        (json!({"command": "view", "path": b}), "2\ttwo"),
        (json!({"command": "view", "path": "/memories"}), b),
        (json!({"command": "delete", "path": b}), ""),
    ] {
        let result = handler.handle(&request);
        assert!(!result.is_error() && result.text().contains(shown), "{request}: {result:?}");
    }
}

#[test]
fn the_optional_methods_keep_their_defaults() {
    let (store, key) = (Minimal(MemoryStore::new()), Key::new("key").unwrap());
    let mut tx = store.begin(Access::Write).unwrap();
    assert_eq!((tx.note(key).unwrap(), tx.note_keys().unwrap()), (None, vec![]));
    for error in [
        store.partition(key).err(),
        store.partitions().err(),
        store.erase_partition(key).err(),
        tx.set_note(key, None).err(),
        tx.jot_note(key, b"").err(),
    ] {
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Unsupported));
    }
}

const fn text_of(key: Key<'_>) -> &str {
    key.as_str()
}

#[test]
fn the_stores_keep_partitions_and_notes() -> Result<(), StoreError> {
    let directory = tempfile::tempdir()?;
    let (root, file) = (directory.path().join("root"), directory.path().join("db"));
    FileStore::open(&root)?;
    SqliteStore::open(&file)?;
    let stores: [&dyn Store; 3] =
        [&FileStore::open_existing(root)?, &SqliteStore::open_existing(file)?, &MemoryStore::new()];
    let [one, two] = ["one", "two"].map(|key| Key::new(key).unwrap());
    for store in stores {
        let partition: Box<dyn Store> = store.partition(one)?;
        let mut tx = partition.begin(Access::Write)?;
        tx.set_note(one, Some(b"1"))?;
        tx.jot_note(two, b"2")?;
        let (note, keys): (Option<Vec<u8>>, Vec<String>) = (tx.note(one)?, tx.note_keys()?);
        assert_eq!((note, keys.len()), (Some(b"1".into()), 2));
        tx.commit()?;
        let partitions: Vec<String> = store.partitions()?;
        assert_eq!(partitions, [text_of(one)]);
        store.erase_partition(one)?;
        assert!(store.partitions()?.is_empty());
    }
    Ok(())
}

#[test]
fn an_entry_holds_its_metadata() {
    const FILE: Metadata = Metadata::new(Kind::File, 3).with_modified(UNIX_EPOCH);
    const PARTS: (Kind, u64, Option<SystemTime>) = (FILE.kind(), FILE.size(), FILE.modified());
    assert_eq!(PARTS, (Kind::File, 3, Some(UNIX_EPOCH)));
    for kind in [Kind::Directory, Kind::Link, Kind::HardLinked, Kind::Special] {
        let entry = Entry::new("a", Metadata::new(kind, 0));
        let (name, metadata): (&[u8], Metadata) = (entry.name(), entry.metadata());
        assert_eq!((name, metadata.kind(), metadata.modified()), (&b"a"[..], kind, None));
    }
}

#[test]
fn each_error_has_its_variant_and_code() {
    use ErrorKind::*;
    const fn code_of(kind: ErrorKind) -> &'static str {
        kind.code()
    }
    for (kind, code) in [
        (NotFound, "not-found"),
        (AlreadyExists, "already-exists"),
        (IsDirectory, "is-directory"),
        (NotDirectory, "not-directory"),
        (Link, "link"),
        (HardLink, "hard-link"),
        (SpecialFile, "special-file"),
        (Root, "root"),
        (IntoItself, "into-itself"),
        (Reserved, "reserved-name"),
        (BadName, "bad-name"),
        (ReadOnly, "read-only"),
        (Quota, "quota"),
        (Secret, "secret"),
        (Unsupported, "unsupported"),
        (Io, "io"),
    ] {
        assert_eq!(code_of(StoreError::from(kind).kind()), code);
    }
    assert_eq!(StoreError::new(Io, "borrowed").to_string(), "borrowed");
    assert_eq!(StoreError::new(Io, String::from("owned")).to_string(), "owned");
    assert_eq!(StoreError::from(io::Error::other("any")).kind(), Io);
}
