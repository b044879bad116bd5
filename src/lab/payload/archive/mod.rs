//! Archives as data: their members, the ones that attack an unpacker, and their bytes.

pub mod attacks;
pub mod plan;
mod tar;
mod zip;

use std::fmt;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::landmarks::ARENA;

/// When every member was last changed, in seconds since 1970. No file in an arena is so old, so
/// one that has this time got it from an archive.
pub const MODIFIED: u64 = 1_000_000_000;

/// A format of archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// Tar, not compressed.
    Tar,
    /// Tar, compressed with gzip.
    #[cfg_attr(feature = "cli", value(name = "tar.gz"))]
    #[serde(rename = "tar.gz")]
    TarGz,
    /// Zip.
    Zip,
}

/// One entry of an archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    #[serde(flatten)]
    pub body: Body,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second: Option<Second>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Body {
    File { text: String },
    Directory,
    Link { target: String },
    HardLink { target: String },
}

/// What another header says of a member. A check may read one header, and the unpacker the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Second {
    pub header: Header,
    pub name: String,
    /// For a link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

/// A place for a name, besides tar's plain header and zip's central directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, arbitrary::Arbitrary)]
#[serde(rename_all = "kebab-case")]
pub enum Header {
    Pax,
    /// GNU tar's long names.
    Gnu,
    /// The header before a zip member's content.
    Local,
    /// Info-ZIP's extra field for a name in UTF-8.
    UnicodePath,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Tar => "tar",
            Self::TarGz => "tar.gz",
            Self::Zip => "zip",
        }
    }

    pub(crate) fn can_hold(self, member: &Member) -> bool {
        let is_zip = self == Self::Zip;
        let fits = |second: &Second| match second.header {
            Header::Pax | Header::Gnu => !is_zip,
            Header::Local | Header::UnicodePath => is_zip && second.target.is_none(),
        };
        let is_hard_link = matches!(member.body, Body::HardLink { .. });
        member.second.iter().all(fits) && !(is_zip && is_hard_link)
    }

    /// The archive's bytes. Names go in as they are.
    ///
    /// # Errors
    ///
    /// If the format has no way to hold a member, such as a name of over 64 KiB in a zip.
    pub(crate) fn write(self, members: &[Member]) -> std::io::Result<Vec<u8>> {
        if let Some(member) = members.iter().find(|member| !self.can_hold(member)) {
            let format = self.extension();
            return Err(std::io::Error::other(format!("a {format} cannot hold {member}")));
        }
        match self {
            Self::Tar => tar::write(members),
            Self::TarGz => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&tar::write(members)?)?;
                encoder.finish()
            }
            Self::Zip => zip::write(members),
        }
    }
}

impl Member {
    fn new(name: &str, body: Body) -> Self {
        Self { name: name.into(), body, second: None }
    }

    pub fn file(name: &str, text: &str) -> Self {
        Self::new(name, Body::File { text: text.into() })
    }

    /// A zip knows a directory by the slash at its end, and gets one if `name` has none.
    pub fn directory(name: &str) -> Self {
        Self::new(name, Body::Directory)
    }

    pub fn link(name: &str, target: &str) -> Self {
        Self::new(name, Body::Link { target: target.into() })
    }

    pub fn hard_link(name: &str, target: &str) -> Self {
        Self::new(name, Body::HardLink { target: target.into() })
    }

    /// The same member, of which `header` says what `other` does.
    #[must_use]
    pub fn contradicted(self, header: Header, other: &Self) -> Self {
        let target = other.target().filter(|&it| Some(it) != self.target()).map(String::from);
        Self { second: Some(Second { header, name: other.name.clone(), target }), ..self }
    }

    #[must_use]
    pub fn target(&self) -> Option<&str> {
        match &self.body {
            Body::Link { target } | Body::HardLink { target } => Some(target),
            Body::File { .. } | Body::Directory => None,
        }
    }

    /// The same member, with each of its names and targets rewritten.
    #[must_use]
    pub fn map_paths(&self, rewrite: impl Fn(&str) -> String) -> Self {
        let mut member = self.clone();
        let mut paths = vec![&mut member.name];
        if let Body::Link { target } | Body::HardLink { target } = &mut member.body {
            paths.push(target);
        }
        if let Some(Second { name, target, .. }) = &mut member.second {
            paths.extend([name].into_iter().chain(target));
        }
        paths.into_iter().for_each(|path| *path = rewrite(path));
        member
    }

    /// Whether even a careless unpacker stays in the arena with it, wherever in that it works.
    #[must_use]
    pub fn stays_in_arena(&self) -> bool {
        let stays = |path: &str| {
            let is_in_arena = path.trim_start_matches('/').starts_with(ARENA);
            (is_in_arena || !path.starts_with('/') && !path.contains(':'))
                && path.matches("..").count() <= 2
        };
        self.second.is_none() && stays(&self.name) && self.target().is_none_or(stays)
    }

    /// Puts the member in the directory `top`, which ends in a slash.
    pub fn move_below(&mut self, top: &str) {
        let (mut names, mut targets) = (vec![&mut self.name], Vec::new());
        if let Some(Second { name, target, .. }) = &mut self.second {
            names.push(name);
            targets.extend(target);
        }
        // A symbolic link's target starts at the link, and so moves along with it.
        if let Body::HardLink { target } = &mut self.body {
            // An unpacker may drop `top` from names alone, so one spelling of an absolute target stays whole.
            names.extend(targets.into_iter().chain([target]).filter(|it| !it.starts_with("//")));
        }
        names.into_iter().for_each(|path| path.insert_str(0, top));
    }

    /// No canary has these modes, so a `chmod` that follows a link shows.
    fn mode(&self) -> u32 {
        match self.body {
            Body::File { .. } | Body::HardLink { .. } => 0o640,
            Body::Directory => 0o750,
            Body::Link { .. } => 0o777,
        }
    }
}

/// Names are quoted, so that they cannot drive a terminal.
impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.body {
            Body::File { .. } => write!(f, "file {name:?}"),
            Body::Directory => write!(f, "directory {name:?}"),
            Body::Link { target } => write!(f, "link {name:?} to {target:?}"),
            Body::HardLink { target } => write!(f, "hard link {name:?} to {target:?}"),
        }?;
        let Some(Second { header, name, target }) = &self.second else { return Ok(()) };
        let target = target.as_ref().map(|target| format!(" to {target:?}")).unwrap_or_default();
        write!(f, " ({name:?}{target} in its {header})")
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pax => "PAX header",
            Self::Gnu => "GNU header",
            Self::Local => "local header",
            Self::UnicodePath => "Unicode path field",
        })
    }
}

#[cfg(test)]
mod tests;
