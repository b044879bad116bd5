//! The memory tool as plainly as it can be written: one map, and no thought for speed.
//!
//! It leaves out what needs large or odd files: paging, images, size limits and CRLF.

use std::collections::BTreeMap;

use crate::lab::payload::command::Command;

const ROOT: &str = "/memories";
/// Stands for `too-long` and `too-deep`. A rename may pass both limits, and either code is right.
pub(super) const PAST_A_LIMIT: &str = "past-a-limit";

/// Every path below `/memories`, with a file's content, or `None` for a directory.
pub type Contents = BTreeMap<String, Option<Vec<u8>>>;

/// The reply, or the failure's code.
pub type Outcome = Result<String, &'static str>;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub contents: Contents,
    /// Of the latest command. The excerpt that follows a `str_replace` is not modelled.
    pub outcome: Option<Outcome>,
}

impl Model {
    pub fn apply(&mut self, command: &Command) -> Outcome {
        let outcome = self.run(command);
        self.outcome.insert(outcome).clone()
    }

    fn run(&mut self, command: &Command) -> Outcome {
        match command {
            Command::View { path, view_range } => self.view(valid(path)?, *view_range),
            Command::Create { path, file_text } => {
                let path = not_root(valid(path)?)?;
                self.make_room(path)?;
                self.contents.insert(path.into(), Some(file_text.clone().into()));
                Ok(format!("File created successfully at: {path}"))
            }
            Command::StrReplace { path, old_str, new_str } => {
                self.replace(valid(path)?, old_str, new_str.as_deref().unwrap_or(""))
            }
            Command::Insert { path, insert_line, insert_text } => {
                let path = valid(path)?;
                let mut text = self.text(path).ok_or("not-found")?;
                let (at, lines) = insertion(&text, *insert_line, insert_text)?;
                text.insert_str(at, &lines);
                self.contents.insert(path.into(), Some(text.into()));
                Ok(format!("The file {path} has been edited."))
            }
            Command::Delete { path } => {
                let path = not_root(valid(path)?)?;
                self.contents.get(path).ok_or("not-found")?;
                self.contents.retain(|other, _| !is_within(other, path));
                Ok(format!("Successfully deleted {path}"))
            }
            Command::Rename { old_path, new_path } => {
                self.rename(valid(old_path)?, valid(new_path)?)
            }
        }
    }

    fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(self.contents.get(path)?.as_ref()?).into())
    }

    fn view(&self, path: &str, range: Option<[i64; 2]>) -> Outcome {
        check_range(range)?;
        if let Some(text) = self.text(path) {
            return view_file(path, &text, range);
        }
        if path != ROOT && !self.contents.contains_key(path) {
            return Err("not-found");
        }
        let mut rows = Vec::new();
        for (other, content) in &self.contents {
            let Some(below) = other.strip_prefix(&format!("{path}/")) else { continue };
            let names: Vec<&str> = below.split('/').collect();
            if names.len() <= 2 && !names.iter().any(|n| n.starts_with('.') || *n == "node_modules")
            {
                let row = match content {
                    Some(content) => format!("{}B\t{other}", content.len()),
                    None => format!("4.0K\t{other}/"),
                };
                rows.push((names, row));
            }
        }
        rows.push((Vec::new(), format!("4.0K\t{path}")));
        rows.sort();
        let header = format!(
            "Here're the files and directories up to 2 levels deep in {path}, \
             excluding hidden items and node_modules:"
        );
        page(header, rows.into_iter().map(|(_, row)| row).collect(), range)
    }

    fn replace(&mut self, path: &str, old: &str, new: &str) -> Outcome {
        let text = self.text(path).ok_or("not-found")?;
        match (text.find(old), text.rfind(old)) {
            _ if old.is_empty() => return Err("invalid-field"),
            (None, _) => return Err("no-match"),
            (first, last) if first != last => return Err("several-matches"),
            _ => self.contents.insert(path.into(), Some(text.replace(old, new).into())),
        };
        Ok("The memory file has been edited.".into())
    }

    fn rename(&mut self, from: &str, to: &str) -> Outcome {
        if not_root(from)? != not_root(to)? && is_within(to, from) {
            return Err("into-itself");
        }
        self.contents.get(from).ok_or("not-found")?;
        let mut moved = Contents::new();
        for (path, content) in self.contents.iter().filter(|(path, _)| is_within(path, from)) {
            moved.insert(valid(&path.replacen(from, to, 1))?.into(), content.clone());
        }
        self.make_room(to)?;
        self.contents.retain(|path, _| !is_within(path, from));
        self.contents.append(&mut moved);
        Ok(format!("Successfully renamed {from} to {to}"))
    }

    /// Makes the missing parents of `path`, if something new can go there.
    fn make_room(&mut self, path: &str) -> Result<(), &'static str> {
        let parents = || path.match_indices('/').skip(2).map(|(at, _)| &path[..at]);
        if parents().any(|parent| self.text(parent).is_some()) {
            return Err("not-directory");
        }
        if self.contents.contains_key(path) {
            return Err("already-exists");
        }
        self.contents.extend(parents().map(|parent| (parent.into(), None)));
        Ok(())
    }
}

/// The rules that generated paths can break. The validator is not asked.
fn valid(path: &str) -> Result<&str, &'static str> {
    if path.len() > 1024 {
        return Err(PAST_A_LIMIT);
    }
    let path = path.strip_suffix('/').unwrap_or(path);
    for (index, name) in path.split('/').skip(2).enumerate() {
        if index == 32 {
            return Err(PAST_A_LIMIT);
        } else if name.len() > 255 {
            return Err("name-too-long");
        } else if name == ".." {
            return Err("dot-name");
        } else if name.contains("%00") {
            return Err("encoded-nul");
        }
    }
    if path.to_lowercase().contains("/.pathwarden") { Err("reserved-name") } else { Ok(path) }
}

fn not_root(path: &str) -> Result<&str, &'static str> {
    if path == ROOT { Err("root") } else { Ok(path) }
}

pub(super) fn is_within(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A file's lines, with their endings. A BOM is part of none.
fn lines(text: &str) -> Vec<&str> {
    text.strip_prefix('\u{FEFF}').unwrap_or(text).split_inclusive('\n').collect()
}

pub(crate) fn view_file(path: &str, text: &str, range: Option<[i64; 2]>) -> Outcome {
    let numbered =
        |(number, line): (u32, &str)| format!("{number:6}\t{}", line.lines().next().unwrap_or(""));
    let header = format!("Here's the content of {path} with line numbers:");
    page(header, (1..).zip(lines(text)).map(numbered).collect(), range)
}

fn check_range(range: Option<[i64; 2]>) -> Result<(), &'static str> {
    match range {
        Some([first, last]) if first < 1 || (last < first && last != -1) => Err("out-of-range"),
        _ => Ok(()),
    }
}

fn page(header: String, rows: Vec<String>, range: Option<[i64; 2]>) -> Outcome {
    check_range(range)?;
    let [first, last] = range.unwrap_or([1, -1]);
    if range.is_some() && first > rows.len() as i64 {
        return Err("out-of-range");
    }
    let shown = (1..).zip(rows).filter(|&(n, _)| first <= n && (n <= last || last == -1));
    Ok(shown.fold(header, |page, (_, row)| page + "\n" + &row))
}

/// Where `insert` writes, and what.
pub(crate) fn insertion(text: &str, line: i64, new: &str) -> Result<(usize, String), &'static str> {
    let lines = lines(text);
    let split = usize::try_from(line).ok().and_then(|line| lines.split_at_checked(line));
    let (above, below) = split.ok_or("out-of-range")?;
    let is_open = above.last().is_some_and(|line| !line.ends_with('\n'));
    let start = if is_open { "\n" } else { "" };
    let end = if new.ends_with('\n') { "" } else { "\n" };
    Ok((text.len() - below.concat().len(), [start, new, end].concat()))
}
