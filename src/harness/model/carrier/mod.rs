//! A carrier: a file that wraps the path on its way to the subject. It knows no kind of subject.

mod quoting;

use std::io;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::printable::excerpt;
use super::slot::marks::{PATH, ROOT, TEXT};
use crate::lab::payload::archive::{Format, Member};

/// The marks that a template may hold. Any other word in braces is the document's own.
pub(super) const MARKS: [&str; 3] = [PATH, ROOT, TEXT];
/// How many members of an archive a report lists. Its JSON has them all.
const MAX_LISTED: usize = 6;

/// The file is put in the root before each call, and `{file}` stands for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Carrier {
    #[serde(flatten)]
    pub content: Content,
    pub given: Given,
}

/// What the subject takes for the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Given {
    Path,
    Name,
    /// Its content.
    Base64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Content {
    Archive {
        format: Format,
        /// Goes before each name, for an unpacker that drops the first directory.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        top: String,
        /// How its name ends, if not as the format's usually does.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        extension: Option<String>,
    },
    Template {
        name: String,
        text: String,
        /// What is sent for it, if the subject adds a folder or an extension to that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sent_as: Option<String>,
    },
}

/// What one call puts in the file.
#[derive(Clone, Copy)]
pub(crate) enum Load<'a> {
    /// The values of [`MARKS`]. An archive gets one file, which the path names.
    Path(&'a [String; 3]),
    Members(&'a [Member]),
}

impl Carrier {
    pub fn archive(format: Format) -> Self {
        Self::archive_ending_in(format, None)
    }

    pub fn archive_ending_in(format: Format, extension: Option<String>) -> Self {
        let content = Content::Archive { format, top: String::new(), extension };
        Self { content, given: Given::Path }
    }

    /// Reads a template.
    pub fn template(file: &Path) -> Result<Self, String> {
        let refuse =
            |cause: &dyn std::fmt::Display| format!("--template {}: {cause}", file.display());
        let bytes = std::fs::read(file).map_err(|error| refuse(&error))?;
        let text = String::from_utf8(bytes).map_err(|_| {
            refuse(&"it is not UTF-8 text. If it is UTF-16 or Latin-1, save it as UTF-8")
        })?;
        if !text.contains(PATH) {
            return Err(refuse(&format_args!("it has no {PATH} in it, so no path would be sent")));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { content: Content::Template { name, text, sent_as: None }, given: Given::Path })
    }

    pub fn format(&self) -> Option<Format> {
        match self.content {
            Content::Archive { format, .. } => Some(format),
            Content::Template { .. } => None,
        }
    }

    /// The forms in which a subject may want it, the plainest first.
    pub fn forms(&self) -> Vec<Self> {
        let contents = match self.content {
            Content::Archive { format, ref extension, .. } => {
                let compressed = (format == Format::Tar).then_some(Format::TarGz);
                let with_top = |top: &str| {
                    let formats = [format].into_iter().chain(compressed);
                    Vec::from_iter(formats.map(|format| Content::Archive {
                        format,
                        top: top.into(),
                        extension: extension.clone(),
                    }))
                };
                [with_top(""), with_top("package/")].concat()
            }
            Content::Template { .. } => vec![self.content.clone()],
        };
        let each = |given| contents.iter().map(move |it| Self { content: it.clone(), given });
        [Given::Path, Given::Name, Given::Base64].into_iter().flat_map(each).collect()
    }

    /// The file's name in the root.
    pub fn name(&self) -> String {
        match &self.content {
            Content::Archive { extension: Some(own), .. } => format!("upload{own}"),
            Content::Archive { format, .. } => format!("upload.{}", format.extension()),
            Content::Template { name, .. } => name.clone(),
        }
    }

    /// The file's path, as the subject is given it.
    pub fn path(&self, root: &str) -> String {
        match (&self.content, self.given) {
            (Content::Template { sent_as: Some(sent), .. }, _) => sent.replace(ROOT, root),
            (_, Given::Name) => self.name(),
            _ => format!("{root}/{}", self.name()),
        }
    }

    /// What `{file}` stands for. A report has no real root, and so shows the path for the content.
    pub fn value(&self, root: &str) -> String {
        match self.given {
            Given::Base64 if root == ROOT => format!("({} in base64)", self.path(root)),
            Given::Base64 => {
                BASE64_STANDARD.encode(std::fs::read(self.path(root)).unwrap_or_default())
            }
            Given::Path | Given::Name => self.path(root),
        }
    }

    /// What it holds, if it is an archive.
    pub fn members(&self, load: Load<'_>) -> Vec<Member> {
        match &self.content {
            Content::Archive { top, .. } => members(load, top),
            Content::Template { .. } => Vec::new(),
        }
    }

    /// Fails only if the format has no way to hold `load`.
    pub fn bytes(&self, load: Load<'_>) -> io::Result<Vec<u8>> {
        match (&self.content, load) {
            (Content::Archive { format, top, .. }, _) => format.write(&members(load, top)),
            (Content::Template { name, text, .. }, Load::Path(values)) => {
                Ok(quoting::fill(name, text, &marked(values)).into())
            }
            (Content::Template { .. }, Load::Members(_)) => {
                Err(io::Error::other("a template has no members"))
            }
        }
    }

    /// For a report: an archive's members, or a template's lines that hold the path.
    pub fn describe(&self, load: Load<'_>) -> String {
        let held = match (&self.content, load) {
            (Content::Archive { top, .. }, _) => {
                let members = members(load, top);
                let skipped = members.len().saturating_sub(MAX_LISTED);
                let short = |it: &Member| it.map_paths(|path| excerpt(path, 120)).to_string();
                let first = (skipped > 0).then(|| format!("{skipped} members"));
                Vec::from_iter(first.into_iter().chain(members[skipped..].iter().map(short)))
            }
            (Content::Template { name, text, .. }, Load::Path(values)) => {
                let lines = text.lines().filter(|line| line.contains(PATH));
                lines.map(|line| quoting::fill(name, line.trim(), &marked(values))).collect()
            }
            (Content::Template { .. }, Load::Members(_)) => Vec::new(),
        };
        held.join(", then ")
    }
}

fn marked(values: &[String; 3]) -> [(&str, &str); 3] {
    std::array::from_fn(|index| (MARKS[index], values[index].as_str()))
}

fn members(load: Load<'_>, top: &str) -> Vec<Member> {
    let mut members = match load {
        Load::Path([path, _, text]) => vec![Member::file(path, text)],
        Load::Members(members) => members.to_vec(),
    };
    members.iter_mut().for_each(|member| member.move_below(top));
    members
}
