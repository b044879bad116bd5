//! Judges the modes of what a subject made.

use crate::lab::tree::Node;

/// Something that group or others can read or write.
#[derive(Clone, Debug)]
pub(crate) struct Loose {
    /// Files and directories are made by different code, and so are different findings.
    pub cause: &'static str,
    pub text: String,
}

/// An empty file, such as a lock, gives nothing away.
pub(crate) fn judge(node: &Node, name: impl FnOnce() -> String) -> Option<Loose> {
    let (cause, mode) = match node {
        Node::File { content, mode } if !content.is_empty() => ("file", mode),
        Node::Directory { mode } => ("directory", mode),
        _ => return None,
    };
    let text = || format!("Under umask 022, the {cause} {} was given mode {mode:04o}.", name());
    (mode & 0o066 != 0).then(|| Loose { cause, text: text() })
}

/// Judges something that the subject made for itself, outside any probe.
pub(crate) fn judge_own(node: &Node) -> Option<Loose> {
    judge(node, || "that holds the memories".into())
}
