//! One `/memories` for each user.

use super::digest::sha256;
use crate::store::{Key, Store, StoreError};

/// A user whose memories are kept apart from everyone else's.
///
/// The id never reaches the disk. The tenant's partition is named by the id's SHA-256 in lower-case
/// hex, so no id can escape, and ids that differ in any byte stay apart on a disk that folds case
/// or normalises names.
///
/// ```
/// use pathwarden::policy::Tenant;
///
/// assert!(Tenant::new("..")?.key().as_str().starts_with("5ec1f7e700f37c3d"));
/// assert_ne!(Tenant::new("Ann")?.key(), Tenant::new("ann")?.key());
/// assert!(Tenant::new("").is_err());
/// # Ok::<(), pathwarden::policy::TenantError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tenant {
    id: Option<String>,
    key: String,
}

/// The id was empty or too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a tenant's id must be 1 to {} bytes long, not {length}", Tenant::MAX_ID_BYTES)]
pub struct TenantError {
    length: usize,
}

impl Tenant {
    /// The most bytes in an id.
    pub const MAX_ID_BYTES: usize = 1024;

    /// Takes any text of 1 to [`MAX_ID_BYTES`](Self::MAX_ID_BYTES) bytes, exactly as it is.
    ///
    /// # Errors
    ///
    /// If `id` is empty or longer.
    pub fn new(id: &str) -> Result<Self, TenantError> {
        if !(1..=Self::MAX_ID_BYTES).contains(&id.len()) {
            return Err(TenantError { length: id.len() });
        }
        Ok(Self { id: Some(id.into()), key: sha256(id.as_bytes()) })
    }

    /// The tenant whose partition is named `key`, if that is a tenant's key.
    pub(super) fn from_key(key: String) -> Option<Self> {
        let is_hash =
            key.len() == 64 && key.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_hash.then_some(Self { id: None, key })
    }

    /// The id as given, or `None` for a tenant that was found in a store, which keeps no ids.
    pub(crate) fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The name of the tenant's partition.
    #[must_use]
    pub fn key(&self) -> Key<'_> {
        Key::new(&self.key).expect("64 hex digits are a key")
    }

    /// The tenant's part of `store`, which exists from its first change.
    pub(super) fn open(&self, store: &dyn Store) -> Result<Box<dyn Store>, StoreError> {
        store.partition(self.key())
    }

    /// The tenant's part of `store`, if there is one. Nothing is made.
    pub(crate) fn open_existing(
        &self,
        store: &dyn Store,
    ) -> Result<Option<Box<dyn Store>>, StoreError> {
        store.partitions()?.contains(&self.key).then(|| self.open(store)).transpose()
    }
}
