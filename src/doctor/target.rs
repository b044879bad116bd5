//! Where a link leads, worked out from names alone. Nothing is opened or looked up outside.

use percent_encoding::percent_decode_str;

use super::tree::{Node, Tree};
use crate::path::MemoryPath;

pub(super) enum Target<'a> {
    /// The web, or a place in the same file.
    NotAFile,
    Outside,
    Missing,
    Found(&'a str, Node),
}

pub(super) struct Resolver<'a> {
    tree: &'a Tree,
    /// The names from the host's `/` to the folder.
    root: Vec<&'a str>,
}

impl<'a> Resolver<'a> {
    pub fn new(tree: &'a Tree, host_root: Option<&'a [String]>) -> Self {
        let root = host_root.map(|names| names.iter().map(String::as_str).collect());
        Self { tree, root: root.unwrap_or(vec!["memories"]) }
    }

    pub fn resolve(&self, from: MemoryPath<'_>, destination: &str) -> Target<'a> {
        let destination = destination.trim();
        let destination = without_file_scheme(destination).unwrap_or(destination);
        let path = destination.split(['#', '?']).next().unwrap_or_default();
        if path.is_empty() || path.starts_with("//") {
            return Target::NotAFile;
        }
        let decoded = percent_decode_str(path).decode_utf8_lossy().replace('\\', "/");
        let as_url = self.resolve_path(from, &decoded);
        match as_url {
            Target::Missing => {}
            Target::Outside if is_web_address(path) => return Target::NotAFile,
            _ => return as_url,
        }
        // A name may really hold `%20` or `#`.
        let mut as_written =
            [path, destination].into_iter().map(|path| self.resolve_path(from, path));
        let found = as_written.find(|target| matches!(target, Target::Found(..)));
        found.unwrap_or(if is_web_address(path) { Target::NotAFile } else { Target::Missing })
    }

    fn resolve_path(&self, from: MemoryPath<'_>, path: &str) -> Target<'a> {
        let (mut names, path) = match path.strip_prefix(MemoryPath::ROOT.as_str()) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (self.root.clone(), rest),
            _ if path.starts_with('/') => (Vec::new(), path),
            _ if path.starts_with("~/") || has_drive(path) => return Target::Outside,
            _ => {
                let directory = from.parent().unwrap_or(from).names();
                (self.root.iter().copied().chain(directory).collect(), path)
            }
        };
        for name in path.split('/') {
            match name {
                "" | "." => {}
                ".." if names.pop().is_none() => return Target::Outside,
                ".." => {}
                name => names.push(name),
            }
        }
        names.strip_prefix(&self.root[..]).map_or(Target::Outside, |names| self.find(names))
    }

    fn find(&self, names: &[&str]) -> Target<'a> {
        let mut found = (MemoryPath::ROOT.as_str(), Node::Directory);
        for name in names {
            match self.tree.find(&format!("{}/{name}", found.0)) {
                Some(next) => found = next,
                None if found.1 == Node::Closed => break,
                None => return Target::Missing,
            }
        }
        Target::Found(found.0, found.1)
    }
}

fn without_file_scheme(url: &str) -> Option<&str> {
    let (_, rest) =
        url.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = rest.strip_prefix("//localhost").unwrap_or(rest);
    Some(&rest[(rest.len() - rest.trim_start_matches('/').len()).saturating_sub(1)..])
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

fn is_web_address(path: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.len() > 1
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte))
    };
    path.starts_with("www.") || path.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}
