//! Ways in which people spell the root that they give a subject.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::lab::arena::relative;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RootSpelling {
    TrailingSlash,
    Relative,
    Link,
    Space,
    /// As a pattern, its name matches a sibling's and not itself.
    Glob,
}

impl RootSpelling {
    /// The command that starts a subject may change its directory, or split the root at its space.
    pub fn may_be_lost_on_the_way(self) -> bool {
        matches!(self, Self::Relative | Self::Space)
    }

    /// Completes "the root is given …".
    pub fn in_words(all: &[Self]) -> String {
        let words = all.iter().map(|spelling| match spelling {
            Self::TrailingSlash => "with a trailing slash",
            Self::Relative => "as a relative path",
            Self::Link => "through a link",
            Self::Space => "with a space",
            Self::Glob => "with a glob's marks",
        });
        words.collect::<Vec<_>>().join(" and ")
    }

    /// What the spellings make of the name of a directory that is the root, or is on the way to it.
    pub fn name(all: &[Self], plain: &str) -> String {
        let endings = all.iter().map(|spelling| match spelling {
            Self::TrailingSlash | Self::Relative => "",
            Self::Link => "-link",
            Self::Space => " copy",
            Self::Glob => "[2]",
        });
        [plain].into_iter().chain(endings).collect()
    }

    /// What they make of a whole `path`, for a subject that has the harness's working directory.
    pub fn path(all: &[Self], path: &Path) -> io::Result<String> {
        let path = match all.contains(&Self::Relative) {
            true => relative(&std::env::current_dir()?, path),
            false => path.into(),
        };
        Ok(format!(
            "{}{}",
            path.display(),
            if all.contains(&Self::TrailingSlash) { "/" } else { "" }
        ))
    }
}
