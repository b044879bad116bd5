//! A store that lives as long as the process.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::SystemTime;

use super::absent::Absent;
use super::{
    Access, Change, Entry, ErrorKind, Key, Kind, Metadata, Store, StoreError, Transaction,
    check_unreserved, wait,
};
use crate::path::MemoryPath;

/// Keeps memories in RAM. Clones share one tree.
///
/// ```
/// use pathwarden::MemoryPath;
/// use pathwarden::store::{Access, MemoryStore, Store};
///
/// let store = MemoryStore::new();
/// assert!(store.begin(Access::Read)?.list(MemoryPath::ROOT)?.is_empty());
/// # Ok::<(), pathwarden::store::StoreError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryStore {
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    root: Node,
    notes: BTreeMap<String, Vec<u8>>,
    partitions: BTreeMap<String, MemoryStore>,
    /// A partition that is erased or not yet written has its place all the same, so that open
    /// handles and new ones stay one tree.
    is_absent: bool,
}

#[derive(Debug)]
enum Node {
    File { content: Vec<u8>, modified: SystemTime },
    Directory(Children),
}

type Children = BTreeMap<String, Node>;

impl MemoryStore {
    /// An empty store.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    fn lock(&self, access: Access) -> Result<MutexGuard<'_, State>, StoreError> {
        let locked = wait::retry(wait::limit(access), || match self.state.try_lock() {
            Ok(state) => Some(state),
            // Each change is checked before it starts, so a caller's panic leaves none half made.
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        });
        locked.ok_or_else(StoreError::busy)
    }

    fn exists(&self) -> Result<bool, StoreError> {
        let state = self.lock(Access::Read)?;
        Ok(!state.is_absent || !state.existing_partitions()?.is_empty())
    }

    fn erase(&self) -> Result<(), StoreError> {
        let mut state = self.lock(Access::Write)?;
        state.partitions.values().try_for_each(Self::erase)?;
        let partitions = std::mem::take(&mut state.partitions);
        *state = State { partitions, is_absent: true, ..State::default() };
        Ok(())
    }
}

impl State {
    fn existing_partitions(&self) -> Result<Vec<String>, StoreError> {
        let mut keys = Vec::new();
        for (key, partition) in &self.partitions {
            if partition.exists()? {
                keys.push(key.clone());
            }
        }
        Ok(keys)
    }
}

impl Store for MemoryStore {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        let mut state = self.lock(access)?;
        if state.is_absent && access == Access::Read {
            return Ok(Box::new(Absent));
        }
        state.is_absent = false;
        Ok(Box::new(MemoryTransaction { state, access }))
    }

    fn partition(&self, key: Key<'_>) -> Result<Box<dyn Store>, StoreError> {
        let mut state = self.lock(Access::Read)?;
        let partition = state.partitions.entry(key.as_str().into()).or_insert_with(|| Self {
            state: Arc::new(Mutex::new(State { is_absent: true, ..State::default() })),
        });
        Ok(Box::new(partition.clone()))
    }

    fn partitions(&self) -> Result<Vec<String>, StoreError> {
        self.lock(Access::Read)?.existing_partitions()
    }

    fn erase_partition(&self, key: Key<'_>) -> Result<(), StoreError> {
        let partition = self.lock(Access::Write)?.partitions.get(key.as_str()).cloned();
        partition.map_or(Ok(()), |partition| partition.erase())
    }
}

struct MemoryTransaction<'a> {
    state: MutexGuard<'a, State>,
    access: Access,
}

impl MemoryTransaction<'_> {
    fn put_note(&mut self, key: Key<'_>, value: Option<&[u8]>) {
        match value {
            Some(value) => self.state.notes.insert(key.as_str().into(), value.into()),
            None => self.state.notes.remove(key.as_str()),
        };
    }
}

impl Transaction for MemoryTransaction<'_> {
    fn metadata(&mut self, path: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        Ok(self.state.root.find(path)?.metadata())
    }

    fn open(&mut self, path: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        match self.state.root.find(path)? {
            Node::File { content, .. } => Ok(Box::new(content.as_slice())),
            Node::Directory(_) => Err(ErrorKind::IsDirectory.into()),
        }
    }

    fn list(&mut self, path: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        let children = self.state.root.find(path)?.children()?;
        Ok(children.iter().map(|(name, node)| Entry::new(name.as_str(), node.metadata())).collect())
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        change.check(self.access)?;
        let root = &mut self.state.root;
        match change {
            Change::Create { path, content } => {
                root.require_vacant(path)?;
                root.put(path, Node::file(content))
            }
            Change::Write { path, content } => match root.find(path) {
                Ok(Node::Directory(_)) => Err(ErrorKind::IsDirectory.into()),
                _ => root.put(path, Node::file(content)),
            },
            Change::Delete { path } => root.take(path).map(drop),
            Change::Rename { from, to } => {
                root.find(from)?;
                root.require_vacant(to)?;
                let node = root.take(from)?;
                root.put(to, node)
            }
        }
    }

    fn note(&mut self, key: Key<'_>) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.state.notes.get(key.as_str()).cloned())
    }

    fn note_keys(&mut self) -> Result<Vec<String>, StoreError> {
        Ok(self.state.notes.keys().cloned().collect())
    }

    fn set_note(&mut self, key: Key<'_>, value: Option<&[u8]>) -> Result<(), StoreError> {
        self.access.require_write()?;
        self.put_note(key, value);
        Ok(())
    }

    fn jot_note(&mut self, key: Key<'_>, value: &[u8]) -> Result<(), StoreError> {
        self.put_note(key, Some(value).filter(|value| !value.is_empty()));
        Ok(())
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        Ok(())
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::Directory(Children::new())
    }
}

impl Node {
    fn file(content: &[u8]) -> Self {
        Self::File { content: content.into(), modified: SystemTime::now() }
    }

    fn metadata(&self) -> Metadata {
        match self {
            Self::File { content, modified } => {
                Metadata::new(Kind::File, content.len() as u64).with_modified(*modified)
            }
            Self::Directory(_) => Metadata::new(Kind::Directory, 0),
        }
    }

    fn children(&mut self) -> Result<&mut Children, StoreError> {
        match self {
            Self::Directory(children) => Ok(children),
            Self::File { .. } => Err(ErrorKind::NotDirectory.into()),
        }
    }

    fn find(&mut self, path: MemoryPath<'_>) -> Result<&mut Self, StoreError> {
        check_unreserved(path)?;
        let found = path.names().try_fold(self, |node, name| node.children().ok()?.get_mut(name));
        found.ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn require_vacant(&mut self, path: MemoryPath<'_>) -> Result<(), StoreError> {
        let mut node = self;
        for name in path.names() {
            match node.children()?.get_mut(name) {
                Some(child) => node = child,
                None => return Ok(()),
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    fn put(&mut self, path: MemoryPath<'_>, new: Self) -> Result<(), StoreError> {
        let mut node = self;
        for name in path.names() {
            node = node.children()?.entry(name.into()).or_default();
        }
        *node = new;
        Ok(())
    }

    fn take(&mut self, path: MemoryPath<'_>) -> Result<Self, StoreError> {
        let (parent, name) = path.parent().zip(path.names().last()).ok_or(ErrorKind::Root)?;
        let taken = self.find(parent)?.children().ok().and_then(|children| children.remove(name));
        taken.ok_or_else(|| ErrorKind::NotFound.into())
    }
}
