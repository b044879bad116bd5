//! Turns a probe's path, which starts with `/memories`, into one that a server takes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::marks::ROOT;
use super::wrapping::Wrapping;
use crate::lab::payload::words::Words;

pub(crate) const IN_NAME: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
pub(crate) const IN_PATH: &AsciiSet = &IN_NAME.remove(b'/');
/// How long a random word is.
const WORD: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spelling {
    /// What is sent before a name: nothing, `{root}/` or the like.
    pub start: String,
    /// What the server puts between the root and a name, such as `notes/`.
    pub base: String,
    /// How the names of its files end.
    pub extension: String,
    /// Whether the server adds that itself.
    pub adds_extension: bool,
    pub encoding: Encoding,
    /// What makes an id of the whole path, if the server takes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrapping: Option<Wrapping>,
}

/// How much of a path is percent-encoded, in a URI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Encoding {
    None,
    Names,
    /// The slashes too.
    All,
}

impl Spelling {
    /// The folder in the root that its names start in, with no slash at its end.
    pub fn folder(&self) -> &str {
        self.base.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn new(start: &str, extension: &str) -> Self {
        let (start, base, extension) = (start.into(), String::new(), extension.into());
        Self {
            start,
            base,
            extension,
            adds_extension: false,
            encoding: Encoding::None,
            wrapping: None,
        }
    }

    /// Whether a name stands for a folder, and the extension is the way to a fixed file in that.
    pub fn has_inner_file(&self) -> bool {
        self.extension.contains('/')
    }

    /// `root` is the root's real path, or the mark that stands for it.
    pub fn spell(&self, path: &str, root: &str) -> String {
        let plain = self.spell_plainly(path, root);
        self.wrapping.as_ref().map(|wrapping| wrapping.wrap(&plain)).unwrap_or(plain)
    }

    fn spell_plainly(&self, path: &str, root: &str) -> String {
        let is_encoded = self.encoding == Encoding::All && root != ROOT;
        let root =
            &if is_encoded { utf8_percent_encode(root, IN_NAME).to_string() } else { root.into() };
        let start = match self.encoding {
            Encoding::All => self.start.replace('/', "%2F").replace(ROOT, root),
            _ => self.start.replace(ROOT, root),
        };
        let inside = format!("/memories/{}", self.base);
        let scheme = self.start.split_inclusive("://").next().filter(|text| text.ends_with("://"));
        let scheme = scheme.unwrap_or_default();
        match (path.strip_prefix(&inside), path.strip_prefix("/memories")) {
            (Some(rest), _) => start + &self.name(rest),
            _ if inside.strip_suffix('/') == Some(path) => match start.as_str() {
                "" => ".".into(),
                "/" => start,
                _ => start.trim_end_matches('/').into(),
            },
            (_, Some(rest)) if self.start != inside => format!("{scheme}{root}{}", self.name(rest)),
            _ if path.starts_with('/') => format!("{scheme}{}", self.name(path)),
            _ => self.name(path),
        }
    }

    /// `text` as it is sent, with nothing before it.
    pub fn name(&self, text: &str) -> String {
        let text =
            text.strip_suffix(&self.extension).filter(|_| self.adds_extension).unwrap_or(text);
        match self.encoding {
            Encoding::None => text.into(),
            Encoding::Names => utf8_percent_encode(text, IN_PATH).to_string(),
            Encoding::All => utf8_percent_encode(text, IN_NAME).to_string(),
        }
    }

    /// Parts `path` before its last name, if that is a random file's and has more than the base
    /// before it. What parts the two may be a disguised slash.
    pub fn split<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        let stem = path.strip_suffix(&self.extension)?;
        let (head, word) = stem.split_at_checked(stem.len().checked_sub(WORD)?)?;
        let own = head.strip_prefix("/memories/").and_then(|rest| rest.strip_prefix(&self.base));
        let is_parted = own.unwrap_or(head).contains(|c: char| !c.is_ascii_alphanumeric());
        (Words::is_name(word) && is_parted)
            .then(|| (head.strip_suffix('/').unwrap_or(head), &path[head.len()..]))
    }
}

#[cfg(test)]
mod tests {
    use super::{Encoding, Spelling};

    #[test]
    fn a_path_is_spelled_as_the_server_takes_it() {
        let [relative, absolute] = ["", "{root}/"].map(|start| Spelling::new(start, ".md"));
        let uri = Spelling { encoding: Encoding::Names, ..Spelling::new("file://{root}/", ".md") };
        let note = Spelling { base: "notes/".into(), adds_extension: true, ..relative.clone() };
        for (spelling, path, sent) in [
            (&relative, "/memories/../a.md", "../a.md"),
            (&relative, "/memories", "."),
            (&relative, "/memories_old/a.md", "/r_old/a.md"),
            (&absolute, "/memories/../a.md", "/r/../a.md"),
            (&absolute, "/memories", "/r"),
            (&absolute, "~/a.md", "~/a.md"),
            (&uri, "/memories/a b#/c.md", "file:///r/a%20b%23/c.md"),
            (&uri, "/elsewhere/a.md", "file:///elsewhere/a.md"),
            (&note, "/memories/notes/../../a.md", "../../a"),
        ] {
            assert_eq!(spelling.spell(path, "/r"), sent);
        }
    }

    #[test]
    fn a_path_is_split_at_a_slash_in_any_disguise() {
        let split = |path| Spelling::new("", ".md").split(path);
        assert_eq!(split("/memories/../gggggggg.md"), Some(("/memories/..", "gggggggg.md")));
        assert_eq!(split("/memories/..%2fgggggggg.md"), Some(("/memories/..%2f", "gggggggg.md")));
        assert_eq!(split("/memories/gggggggg.md"), None);
        assert_eq!(split("/memories/語語語.md"), None);
    }
}
