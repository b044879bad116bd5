//! Opens a root by the operator's path.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::io::Errno;

use super::entry;
use super::resolve::{Name, Purpose, open_host_directory};
use crate::store::{ErrorKind, StoreError, require_named};

pub(super) fn open(path: &Path) -> Result<File, StoreError> {
    require_named(path)?;
    open_host_directory(path, Purpose::Directory).map_err(entry::failure)
}

/// Nothing can be made in a directory that was removed, and "not found" would blame the command.
pub(super) fn blame_if_removed(root: &File, error: StoreError) -> StoreError {
    if error.kind() == ErrorKind::NotFound
        && rustix::fs::fstat(root).is_ok_and(|stat| stat.st_nlink == 0)
    {
        let message = "The store's directory was removed. The application must open it again.";
        return StoreError::new(ErrorKind::Io, message);
    }
    error
}

/// Makes the directory at `path`, and any missing above it, with mode 0700.
pub(in crate::store) fn create_missing(path: &Path) -> Result<(), StoreError> {
    require_named(path)?;
    let path = Path::new(".").join(path);
    let is_missing = |path: &&Path| {
        !path.as_os_str().is_empty()
            && matches!(open_host_directory(path, Purpose::Search), Err(Errno::NOENT))
    };
    let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
    missing.into_iter().rev().try_for_each(create).map_err(entry::failure)
}

fn create(path: &Path) -> Result<(), Errno> {
    let name = path.file_name().and_then(|name| Name::new(name.as_bytes()));
    // A path that ends in `..` has nothing to make.
    let Some((parent, name)) = path.parent().zip(name) else {
        return Ok(());
    };
    match entry::create_directory(&open_host_directory(parent, Purpose::Search)?, name) {
        Ok(_) | Err(Errno::EXIST) => {}
        Err(errno) => return Err(errno),
    }
    match open_host_directory(parent, Purpose::Directory) {
        // We may add to it, but not read it.
        Err(Errno::ACCESS) => Ok(()),
        opened => entry::sync_directory(&opened?),
    }
}
