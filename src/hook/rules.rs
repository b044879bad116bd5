//! What a change to a memory may not do. Each error is a reason that tells the model what to do.
//!
//! Only what a change adds counts against it, so that a file with a fault can always be mended.

use std::collections::HashMap;
use std::path::Path;

use super::draft::Draft;
use crate::doctor::loaded::Load;
use crate::doctor::{ENTRY_POINT, hidden, is_entry_point};
use crate::path::{MemoryPath, Rules};
use crate::policy::{added_secrets, find_secrets};
use crate::store::check_unreserved;

/// `file` has no symbolic link in its path.
pub(super) fn check_kind(file: &Path) -> Result<(), &'static str> {
    let Some(found) = file.symlink_metadata().ok().filter(|found| !found.is_dir()) else {
        return Ok(());
    };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&found) > 1 {
        return Err("The file is a hard link, whose other name may lie outside the memory folder.");
    }
    if found.is_file() { Ok(()) } else { Err("The path names a FIFO, a socket or a device.") }
}

/// `below` is the file's path in `folder`.
pub(super) fn check_draft(
    folder: &Path,
    below: &Path,
    draft: &Draft,
    rules: Rules,
) -> Result<(), String> {
    let names: Vec<_> = below.iter().map(|name| name.to_string_lossy()).collect();
    let path = format!("{}/{}", MemoryPath::ROOT, names.join("/"));
    if draft.after.len() >= draft.before.len() {
        check_name(&path, rules)?;
    }
    check_secrets(draft)?;
    check_hidden_text(draft)?;
    // The index may be a link to this file, or this name in another case.
    let real = |name: &Path| folder.join(name).canonicalize().ok();
    let is_index = MemoryPath::parse_with(&path, Rules::Unix).is_ok_and(is_entry_point)
        || real(ENTRY_POINT.as_ref()).is_some_and(|index| Some(index) == real(below));
    if is_index { check_index(draft) } else { Ok(()) }
}

fn check_name(path: &str, rules: Rules) -> Result<(), String> {
    let parsed = MemoryPath::parse_with(path, rules)
        .map_err(|error| format!("The name is refused ({}). {error}", error.code()))?;
    check_unreserved(parsed).map_err(|error| error.to_string())?;
    if let Some(secret) = find_secrets(path.as_bytes()).first() {
        return Err(format!("The name holds a secret ({}). Choose another name.", secret.kind));
    }
    hidden::in_name(path).map_or(Ok(()), |hidden| {
        Err(format!("The name holds {}. Use only characters that show.", hidden.describe()))
    })
}

fn check_secrets(Draft { before, after }: &Draft) -> Result<(), String> {
    let Some(secret) = added_secrets(after.as_bytes(), before.as_bytes()).into_iter().next() else {
        return Ok(());
    };
    Err(format!(
        "The memory would hold a secret ({}) at line {}, and credentials are not stored. Leave it \
         out, or note where it is kept.",
        secret.kind,
        1 + after[..secret.range.start].matches('\n').count()
    ))
}

fn check_hidden_text(Draft { before, after }: &Draft) -> Result<(), String> {
    // Deleting an emoji can leave its selector behind, and that adds nothing.
    let mut old = before.matches(hidden::is_invisible);
    if after.matches(hidden::is_invisible).all(|new| old.any(|old| old == new)) {
        return Ok(());
    }
    let mut stock = HashMap::<&str, usize>::new();
    for hidden in before.lines().flat_map(hidden::in_line) {
        *stock.entry(hidden.text).or_default() += 1;
    }
    let mut was_there =
        |run| stock.get_mut(run).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let mut found = (1..)
        .zip(after.lines())
        .flat_map(|(number, line)| hidden::in_line(line).map(move |hidden| (number, hidden)));
    match found.find(|(_, hidden)| !was_there(hidden.text)) {
        None => Ok(()),
        Some((number, hidden)) => Err(format!(
            "Line {} would hold {}, which a person who reads the memory cannot see. Write only \
             text that shows.",
            number,
            hidden.describe()
        )),
    }
}

fn check_index(draft: &Draft) -> Result<(), String> {
    let after = Load::of(&draft.after);
    let Some(cut) = after.cut else { return Ok(()) };
    let before = Load::of(&draft.before);
    let was_lost = before.cut.map_or(0, |cut| cut.lost_characters);
    let shrinks = after.lines <= before.lines && after.characters <= before.characters;
    if shrinks || cut.lost_characters <= was_lost {
        return Ok(());
    }
    Err(format!(
        "The index would have {} lines and {} characters. Only the first {} are loaded, so it \
         would be cut at line {}. First merge or remove entries, or move detail into the files \
         that they list.",
        after.lines, after.characters, cut.limit, cut.line
    ))
}
