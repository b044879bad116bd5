//! Finds faults in a store or a Claude Code memory folder, and changes nothing.
//!
//! `tree` looks at names, `content` at each file, and `index` at what `MEMORY.md` lists. All of
//! them read through [`Store`], so no link is followed, whether on disk or in Markdown.

mod content;
mod front_matter;
mod index;
mod markdown;
mod report;
mod secrets;
mod target;
mod tree;

use std::path::{Component, Path};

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
    host_root: Option<Vec<String>>,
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

    /// Gives the folder's absolute path, so that an index link which spells it out is not taken
    /// for one that leads outside. It is only compared, never opened.
    #[must_use]
    pub fn with_host_root(mut self, root: &Path) -> Self {
        let names = root.components().filter(|name| matches!(name, Component::Normal(_)));
        self.host_root =
            Some(names.map(|name| name.as_os_str().to_string_lossy().into()).collect());
        self
    }

    /// Examines the memories of `store`, and those of each tenant in it.
    ///
    /// # Errors
    ///
    /// If the root cannot be listed. Anything else that cannot be read is a `not-checked` finding.
    pub fn examine(&self, store: &dyn Store) -> Result<Report, StoreError> {
        let mut findings = Findings::default();
        let mut files = self.examine_tree(store, self.host_root.as_deref(), &mut findings)?;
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
