//! What lies around the memories on the host, where no store looks: the database's own files, and
//! the directories of tenants and bookkeeping. Only names and modes are read.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use super::permissions::{LooseModes, is_loose};
use super::report::{Fault, Findings};
use super::tree::check_kind;
use crate::handler::escape::Escaped;
use crate::path::MemoryPath;
use crate::store::{Kind, STUCK_PREFIX, is_reserved};

const ROOT: &str = MemoryPath::ROOT.as_str();

/// `location` is a store's directory or database, with no link in its path.
pub(super) fn examine(location: &Path, modes: &mut LooseModes, findings: &mut Findings) {
    if location.is_dir() {
        check_bookkeeping(location, modes, findings);
    } else {
        check_database(location, findings);
    }
}

fn check_database(database: &Path, findings: &mut Findings) {
    for (suffix, what) in [("", "database"), ("-journal", "journal"), ("-wal", "write-ahead log")] {
        let mut file = database.as_os_str().to_owned();
        file.push(suffix);
        let Ok(found) = fs::symlink_metadata(file) else { continue };
        if let Some(mode) = mode_of(&found).filter(|mode| is_loose(*mode)) {
            let message = format!(
                "The {what} has mode {mode:04o}, which lets others read or write every memory. \
                 Run `chmod go=` on it."
            );
            findings.add(Fault::LoosePermissions, ROOT, None, &message);
        }
    }
}

fn check_bookkeeping(root: &Path, modes: &mut LooseModes, findings: &mut Findings) {
    for (entry, path, metadata) in list(root, ROOT, is_reserved, findings) {
        check_kind(&path, kind_of(&metadata), findings);
        modes.note(&path, kind_of(&metadata), mode_of(&metadata));
        if is_stuck(entry.file_name().as_encoded_bytes()) {
            report_stuck(&path, findings);
        } else if kind_of(&metadata) == Kind::Directory {
            // A link in a tenant's place is no tenant, so nothing else would come across it.
            for (tenant, path, metadata) in list(&entry.path(), &path, |_| true, findings) {
                check_kind(&path, kind_of(&metadata), findings);
                if kind_of(&metadata) == Kind::Directory {
                    let stuck = list(&tenant.path(), &path, is_stuck, findings);
                    stuck.iter().for_each(|(_, path, _)| report_stuck(path, findings));
                }
            }
        }
    }
}

fn is_stuck(name: &[u8]) -> bool {
    name.starts_with(STUCK_PREFIX.as_bytes())
}

fn report_stuck(path: &str, findings: &mut Findings) {
    let message = "A delete hid this from the model, but could not remove it. Remove it yourself.";
    findings.add(Fault::NotRemoved, path, None, message);
}

/// The wanted entries of `directory`, each with its path below `shown_as`.
fn list(
    directory: &Path,
    shown_as: &str,
    is_wanted: fn(&[u8]) -> bool,
    findings: &mut Findings,
) -> Vec<(fs::DirEntry, String, Metadata)> {
    let entries = fs::read_dir(directory).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.unwrap_or_else(|error| {
        findings.unreadable(shown_as, "The directory", &error.into());
        Vec::new()
    });
    let described = entries.into_iter().filter_map(|entry| {
        let name = Some(entry.file_name()).filter(|name| is_wanted(name.as_encoded_bytes()))?;
        // A writer's scratch file may be gone by now.
        let metadata = entry.metadata().ok()?;
        Some((entry, format!("{shown_as}/{}", Escaped(name.as_encoded_bytes())), metadata))
    });
    described.collect()
}

fn kind_of(metadata: &Metadata) -> Kind {
    match metadata.file_type() {
        kind if kind.is_dir() => Kind::Directory,
        kind if kind.is_file() => Kind::File,
        kind if kind.is_symlink() => Kind::Link,
        _ => Kind::Special,
    }
}

#[cfg(unix)]
fn mode_of(metadata: &Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777)
}

#[cfg(not(unix))]
fn mode_of(_: &Metadata) -> Option<u32> {
    None
}
