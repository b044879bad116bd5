//! The flags that say where a store is.

use std::error::Error;
use std::path::{Path, PathBuf};

use crate::store::{ErrorKind, SqliteStore, Store, StoreError};

/// A directory or a database.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("location").required(true).args(["root", "sqlite"])))]
pub struct Location {
    /// The directory that is /memories
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// The SQLite database that holds /memories
    #[arg(long, value_name = "FILE")]
    sqlite: Option<PathBuf>,

    /// Resolve one name at a time, as on a system without openat2
    #[arg(long, hide = true, conflicts_with = "sqlite")]
    no_openat2: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IfMissing {
    Create,
    Fail,
}

impl Location {
    /// Opens the store, which is made if it is missing.
    pub fn open(&self) -> Result<Box<dyn Store>, Box<dyn Error>> {
        self.open_or(IfMissing::Create)
    }

    /// Opens the store, and neither makes nor changes anything in doing so.
    pub fn open_existing(&self) -> Result<Box<dyn Store>, Box<dyn Error>> {
        self.open_or(IfMissing::Fail)
    }

    /// The directory given as `--root`.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The file given as `--sqlite`.
    pub fn sqlite(&self) -> Option<&Path> {
        self.sqlite.as_deref()
    }

    fn open_or(&self, if_missing: IfMissing) -> Result<Box<dyn Store>, Box<dyn Error>> {
        let (path, opened) = match (self.root(), self.sqlite()) {
            (Some(root), _) => (root, self.open_directory(root, if_missing)),
            (None, Some(file)) => (file, open_database(file, if_missing)),
            (None, None) => return Err("give --root DIR or --sqlite FILE".into()),
        };
        opened.map_err(|error| match error.kind() {
            ErrorKind::NotFound if if_missing == IfMissing::Fail => {
                format!("there is no store at {}: it does not exist", path.display()).into()
            }
            _ => format!("cannot open the store at {}: {error}", path.display()).into(),
        })
    }

    #[cfg(unix)]
    fn open_directory(&self, root: &Path, if_missing: IfMissing) -> Opened {
        use crate::store::{FileStore, fs::Route};

        let store = match if_missing {
            IfMissing::Create => FileStore::open(root)?,
            IfMissing::Fail => FileStore::open_existing(root)?,
        };
        Ok(Box::new(if self.no_openat2 { store.with_route(Route::Walk) } else { store }))
    }

    #[cfg(not(unix))]
    fn open_directory(&self, _: &Path, _: IfMissing) -> Opened {
        Err(StoreError::new(ErrorKind::Unsupported, "--root needs Unix. Use --sqlite."))
    }
}

type Opened = Result<Box<dyn Store>, StoreError>;

fn open_database(file: &Path, if_missing: IfMissing) -> Opened {
    Ok(Box::new(match if_missing {
        IfMissing::Create => SqliteStore::open(file)?,
        IfMissing::Fail => SqliteStore::open_existing(file)?,
    }))
}
