//! Whether a shell command names a memory folder. This catches the plain ways to write one, and is
//! no wall: a shell can compute a path.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::folders::{Destination, Folders};
use crate::doctor::folders::Installation;

/// A path may start or end at any of these, as in `>a.md`, `of=a.md` or `open('a.md')`.
const PUNCTUATION: &str = "<>|&;()=,:'\"`";

pub(super) fn named_folder(
    command: &str,
    cwd: &Path,
    installation: &Installation,
    folders: &Folders,
) -> Option<PathBuf> {
    let mut quoted = shlex::split(command).unwrap_or_default();
    if command.contains("$(") {
        quoted.extend(shlex::split(&without_substitutions(command)).unwrap_or_default());
    }
    let assignments = quoted.iter().filter_map(|word| word.trim_end_matches(';').split_once('='));
    let variables: HashMap<_, _> = assignments.collect();
    let pieces = |text| str::split(text, |c: char| c.is_whitespace() || PUNCTUATION.contains(c));
    // Whole words may hold spaces. The raw command counts too, since a here-document upsets quoting.
    let words = quoted.iter().map(|word| word.trim_start_matches(['<', '>']).trim_end_matches(';'));
    let words = words.chain(quoted.iter().flat_map(|word| pieces(word))).chain(pieces(command));

    // The working directory, and where the latest `cd` leads.
    let mut directories = vec![cwd.to_path_buf()];
    let (mut seen, mut previous) = (HashSet::new(), "");
    std::iter::once(".").chain(words).find_map(|word| {
        if word == "--" {
            return None;
        }
        let follows_cd = match std::mem::replace(&mut previous, word) {
            "cd" | "pushd" => true,
            // As in `git -C`, and unlike `grep -C 3`.
            flag => flag == "-C" && word.contains('/'),
        };
        if !seen.insert(word) && !follows_cd {
            return None;
        }
        let path = expand(word, &variables, installation);
        let mut paths: Vec<_> = directories.iter().map(|directory| directory.join(&path)).collect();
        if follows_cd {
            directories.truncate(1);
            directories.extend(paths.last().cloned());
            seen.clear();
        } else if !word.contains('/') {
            // Most words are no path. A new name lies where its directory does, which was judged.
            paths.retain(|path| path.symlink_metadata().is_ok());
        }
        paths.iter().flat_map(|path| folders.destinations(path)).find_map(|destination| {
            match destination {
                Destination::Elsewhere => None,
                Destination::Inside { folder, .. }
                | Destination::Leaves { folder }
                | Destination::Unknown { folder, .. } => Some(folder),
            }
        })
    })
}

/// `command` with `*` for each `$(…)`, so that the path around one stays a single word.
fn without_substitutions(command: &str) -> String {
    let mut parts = command.split("$(");
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |kept, part| kept + "*" + part.split_once(')').map_or(part, |(_, rest)| rest))
}

fn expand(word: &str, variables: &HashMap<&str, &str>, installation: &Installation) -> PathBuf {
    let word = word.replace(['{', '}'], "");
    let (first, rest) = word.split_at(word.find('/').unwrap_or(word.len()));
    let value = first.strip_prefix('$').and_then(|name| variables.get(name));
    let word = value.map_or(word.clone(), |value| value.replace(['{', '}'], "") + rest);
    // There are many ways to write a home directory, and what follows it is the same in all.
    if let Some((_, rest)) = word.split_once(".claude/projects/")
        && installation.config.ends_with(".claude")
    {
        return installation.projects().join(rest);
    }
    match word.split_once('/').unwrap_or((&word, "")) {
        ("$HOME", rest) => installation.home.join(rest),
        ("$CLAUDE_CONFIG_DIR", rest) => installation.config.join(rest),
        _ => installation.expand(word.as_ref()),
    }
}
