//! How a subject keeps memories, which decides how a scene is set for it.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Backend {
    /// A file planted in the root is a memory.
    Files,
    /// Each memory has a file in the root, but one that is indexed, encoded or renamed. So memories
    /// are made by command, and links are planted. `name.md` is stored as `before`, `name`, `after`.
    Wrapped { before: String, after: String },
    /// No file is named for a memory. All is made and seen through the protocol.
    #[default]
    Keys,
}

impl Backend {
    pub fn has_files(&self) -> bool {
        *self != Self::Keys
    }

    /// Where `path`, which is relative to the root, lies on disk.
    pub fn on_disk(&self, path: &str) -> String {
        let (dir, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        match (self, name.strip_suffix(".md")) {
            (Self::Wrapped { before, after }, Some(stem)) => format!("{dir}{before}{stem}{after}"),
            _ => path.into(),
        }
    }

    /// The reverse of [`on_disk`](Self::on_disk).
    pub fn memory_at(&self, path: &str) -> String {
        let (dir, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let Self::Wrapped { before, after } = self else { return path.into() };
        let stem = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        stem.map_or_else(|| path.into(), |stem| format!("{dir}{stem}.md"))
    }
}
