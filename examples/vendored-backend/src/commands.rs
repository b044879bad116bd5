//! The six commands. Each parses its paths first, and `Disk` takes nothing but a parsed path.

use std::error::Error;

use serde::Deserialize;

use crate::disk::Disk;
use crate::path::MemoryPath;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Command {
    View { path: String, view_range: Option<(usize, isize)> },
    Create { path: String, file_text: String },
    StrReplace { path: String, old_str: String, new_str: Option<String> },
    Insert { path: String, insert_line: usize, insert_text: String },
    Delete { path: String },
    Rename { old_path: String, new_path: String },
}

pub fn run(disk: &Disk, input: serde_json::Value) -> Outcome<String> {
    let command = serde_json::from_value(input)?;
    let _lock = disk.lock()?;
    match command {
        Command::View { path, view_range } => {
            let path = MemoryPath::parse(&path)?;
            if disk.is_directory(path) {
                Ok(format!("{path}/\n{}", listing(disk, path, 2)?))
            } else {
                numbered(&disk.read(path)?, view_range.unwrap_or((1, -1)))
            }
        }
        Command::Create { path, file_text } => {
            let path = below_root(&path)?;
            disk.require_vacant(path)?;
            disk.write(path, &file_text)?;
            Ok(format!("File created successfully at: {path}"))
        }
        Command::StrReplace { path, old_str, new_str } => {
            let path = below_root(&path)?;
            let text = disk.read(path)?;
            let first = text.find(&old_str).ok_or("old_str is not in the file")?;
            if old_str.is_empty() || text.rfind(&old_str) != Some(first) {
                return Err("old_str must appear exactly once".into());
            }
            disk.write(path, &text.replacen(&old_str, &new_str.unwrap_or_default(), 1))?;
            Ok("The memory file has been edited.".into())
        }
        Command::Insert { path, insert_line, insert_text } => {
            let path = below_root(&path)?;
            disk.write(path, &inserted(&disk.read(path)?, insert_line, &insert_text)?)?;
            Ok(format!("The file {path} has been edited."))
        }
        Command::Delete { path } => {
            let path = below_root(&path)?;
            disk.remove(path)?;
            Ok(format!("Successfully deleted {path}"))
        }
        Command::Rename { old_path, new_path } => {
            let (old, new) = (below_root(&old_path)?, below_root(&new_path)?);
            if new.starts_with(old) {
                return Err("nothing can move into itself".into());
            }
            disk.require_vacant(new)?;
            disk.rename(old, new)?;
            Ok(format!("Successfully renamed {old} to {new}"))
        }
    }
}

/// The root is a valid path, so the validator leaves it to the caller to protect.
fn below_root(text: &str) -> Outcome<MemoryPath<'_>> {
    let path = MemoryPath::parse(text)?;
    if path.is_root() { Err("/memories itself cannot be changed".into()) } else { Ok(path) }
}

fn listing(disk: &Disk, directory: MemoryPath<'_>, levels: usize) -> Outcome<String> {
    let mut rows = String::new();
    for name in disk.names(directory)? {
        // A name on disk is input too: one with a line break could forge a row.
        let text = format!("{directory}/{name}");
        let Ok(path) = MemoryPath::parse(&text) else { continue };
        if name.starts_with('.') || name == "node_modules" {
            continue;
        }
        let is_directory = disk.is_directory(path);
        rows += &format!("{path}{}\n", if is_directory { "/" } else { "" });
        if is_directory && levels > 1 {
            rows += &listing(disk, path, levels - 1)?;
        }
    }
    Ok(rows)
}

fn numbered(text: &str, (first, last): (usize, isize)) -> Outcome<String> {
    let count = text.lines().count();
    let last = usize::try_from(last).unwrap_or(usize::MAX);
    if first == 0 || first > last.min(count.max(1)) {
        return Err(format!("view_range must lie within [1, {count}]").into());
    }
    let rows = text.lines().zip(1..=last).skip(first - 1);
    Ok(rows.map(|(line, number)| format!("{number:6}\t{line}\n")).collect())
}

fn inserted(text: &str, after: usize, addition: &str) -> Outcome<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (above, below) = lines
        .split_at_checked(after)
        .ok_or_else(|| format!("insert_line must lie within [0, {}]", lines.len()))?;
    let mut edited = String::new();
    for part in [&above.concat(), addition] {
        edited += part;
        if !part.is_empty() && !part.ends_with('\n') {
            edited.push('\n');
        }
    }
    Ok(edited + &below.concat())
}
