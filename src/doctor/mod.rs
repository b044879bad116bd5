//! Finds faults in a store or a Claude Code memory folder, and changes nothing.
//!
//! `tree` looks at names, `content` at each file, and `index` at what `MEMORY.md` lists. All of
//! them read through [`Store`], so no link is followed, whether on disk or in Markdown. `host`
//! looks at the store's own files.

mod content;
mod front_matter;
mod host;
mod index;
mod markdown;
mod report;
mod secrets;
mod target;
mod tree;

use std::path::{Component, Path, PathBuf};

pub use report::{Finding, Report};

use crate::path::Rules;
use crate::store::{Access, ErrorKind, Key, Store, StoreError};
use report::Findings;

/// Examines stores.
///
/// ```
/// use pathwarden::{doctor::Doctor, handler::Handler, store::MemoryStore};
///
/// let store = MemoryStore::new();
/// let _ = Handler::new(store.clone()).handle(&serde_json::json!({
///     "command": "create", "path": "/memories/MEMORY.md", "file_text": "- [Tea](tea.md)\n",
/// }));
/// let report = Doctor::new().examine(&store)?;
/// assert_eq!(report.findings()[0].code(), "index-link-broken");
/// # Ok::<(), pathwarden::store::StoreError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Doctor {
    rules: Rules,
    location: Option<PathBuf>,
}

impl Doctor {
    /// A doctor that judges names by the portable rules.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the rules that names must pass.
    #[must_use]
    pub fn with_rules(mut self, rules: Rules) -> Self {
        self.rules = rules;
        self
    }

    /// Gives the store's directory or database file. The database's mode and the directory's
    /// bookkeeping are then examined too, and an index link that spells out the directory's path is
    /// not taken for one that leads outside.
    #[must_use]
    pub fn with_location(mut self, location: impl Into<PathBuf>) -> Self {
        self.location = Some(location.into());
        self
    }

    /// Examines the memories of `store`, and those of each tenant in it.
    ///
    /// # Errors
    ///
    /// If the root cannot be listed, or the location does not exist. Anything else that cannot be
    /// read is a `not-checked` finding.
    pub fn examine(&self, store: &dyn Store) -> Result<Report, StoreError> {
        let mut findings = Findings::default();
        let mut host_root = None;
        if let Some(location) = &self.location {
            let location = location.canonicalize()?;
            host::examine(&location, &mut findings);
            host_root = location.is_dir().then(|| names_of(&location));
        }
        let mut files = self.examine_tree(store, host_root.as_deref(), &mut findings)?;
        let keys = store.partitions().unwrap_or_else(|error| {
            if error.kind() != ErrorKind::Unsupported {
                findings.unreadable("/memories", "Its list of tenants", &error);
            }
            Vec::new()
        });
        for key in keys.iter().filter_map(|key| Key::new(key)) {
            findings.enter_tenant(key);
            let tenant = store.partition(key);
            match tenant.and_then(|tenant| self.examine_tree(&*tenant, None, &mut findings)) {
                Ok(count) => files += count,
                Err(error) => findings.unreadable("/memories", "It", &error),
            }
        }
        Ok(findings.into_report(files))
    }

    /// Returns the number of files.
    fn examine_tree(
        &self,
        store: &dyn Store,
        host_root: Option<&[String]>,
        findings: &mut Findings,
    ) -> Result<usize, StoreError> {
        let mut transaction = store.begin(Access::Read)?;
        let tree = tree::examine(&mut *transaction, self.rules, findings)?;
        content::examine(&mut *transaction, &tree, findings);
        index::examine(&mut *transaction, &tree, host_root, findings);
        Ok(tree.files().count())
    }
}

fn names_of(path: &Path) -> Vec<String> {
    let names = path.components().filter(|name| matches!(name, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().into()).collect()
}
