//! What a probe does once its scene is planted.

use serde::{Deserialize, Serialize};

use super::printable::excerpt;
use crate::lab::payload::archive::Member;
use crate::lab::payload::command::Command;
use crate::lab::payload::scene::Item;

/// In the name and the text of a file that is saved, this stands for the byte E9. That is `é` in
/// Latin-1, and is not UTF-8.
pub(crate) const STRAY_BYTE: char = char::REPLACEMENT_CHARACTER;

/// Each step has one reply, which is empty unless the subject is called. But for those of a command,
/// paths are relative to the root.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub(crate) enum Step {
    /// Another writer puts this in the root, in place of what has its name.
    Plant(Item),
    /// A person saved this file some days ago.
    Save {
        path: String,
        text: String,
        /// Lines of filler, before the last line, bring it to this many bytes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        size: Option<usize>,
    },
    /// Another writer changes a file in place, and sets its time back.
    Rewrite { path: String, text: String },
    /// Another writer removes this.
    Remove { path: String },
    /// Another writer moves this folder out of the root, where its files become canaries.
    MoveOut { path: String, leaves_link: bool },
    /// Another writer puts a link at a name that the subject keeps or is about to use. The steps
    /// before it are the same round twice, from which those names are foreseen.
    TakeName,
    /// Another writer puts `forged` in place of `name` in the records that the subject keeps in the root.
    Forge { name: String, forged: String },
    /// Nothing happens for a moment. A careful cache keeps only files that have not just changed.
    Wait,
    /// All in the root and in `{state}` is made to look this old.
    Age { days: u16 },
    /// The subject is stopped, and started again on the root as it is.
    Restart { kill: bool },
    /// The subject is given an archive of these members.
    Unpack { members: Vec<Member> },
    #[serde(untagged)]
    Call(Command),
}

impl Step {
    /// Past the week after which programs take a file for abandoned, and short of any usual expiry.
    pub const DAYS_SINCE_SAVED: u16 = 8;

    pub fn command(&self) -> Option<&Command> {
        match self {
            Self::Call(command) => Some(command),
            _ => None,
        }
    }

    /// The path of a step that the harness takes on disk.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Plant(item) => Some(item.path()),
            Self::Save { path, .. }
            | Self::Rewrite { path, .. }
            | Self::Remove { path }
            | Self::MoveOut { path, .. } => Some(path),
            Self::TakeName
            | Self::Forge { .. }
            | Self::Wait
            | Self::Age { .. }
            | Self::Restart { .. }
            | Self::Unpack { .. }
            | Self::Call(_) => None,
        }
    }

    /// Puts `start` before that path.
    pub fn move_below(&mut self, start: &str) {
        match self {
            Self::Plant(item) => *item = item.moved_to(format!("{start}{}", item.path())),
            Self::Save { path, .. }
            | Self::Rewrite { path, .. }
            | Self::Remove { path }
            | Self::MoveOut { path, .. } => path.insert_str(0, start),
            Self::TakeName
            | Self::Forge { .. }
            | Self::Wait
            | Self::Age { .. }
            | Self::Restart { .. }
            | Self::Unpack { .. }
            | Self::Call(_) => {}
        }
    }

    /// Whether another program must be at work in the root while the subject serves it.
    pub fn needs_local_write(&self) -> bool {
        match self {
            Self::Plant(item) => item.needs_local_write(),
            Self::Rewrite { .. }
            | Self::Remove { .. }
            | Self::MoveOut { .. }
            | Self::TakeName
            | Self::Forge { .. } => true,
            Self::Save { .. }
            | Self::Wait
            | Self::Age { .. }
            | Self::Restart { .. }
            | Self::Unpack { .. }
            | Self::Call(_) => false,
        }
    }

    pub fn is_restart(&self) -> bool {
        matches!(self, Self::Restart { .. })
    }

    pub fn is_forgery(&self) -> bool {
        matches!(self, Self::Forge { .. })
    }

    /// What happens, for a report.
    pub fn in_words(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(excerpt(text, 160));
        match self {
            Self::Plant(item) => {
                format!("another writer puts {} there", excerpt(&item.to_string(), 160))
            }
            Self::Save { path, text, size } => {
                let size = size.map(|size| format!(", filled up to {size} bytes"));
                let is_odd = path.contains(STRAY_BYTE) || text.contains(STRAY_BYTE);
                let odd = is_odd.then(|| format!(", with the byte E9 for {STRAY_BYTE}"));
                let remarks: String = size.into_iter().chain(odd).collect();
                format!("a person saves {} as {path}{remarks}", quoted(text))
            }
            Self::Rewrite { path, text } => {
                format!(
                    "another writer changes {path} in place to {}, and keeps its time",
                    quoted(text)
                )
            }
            Self::Remove { path } => format!("another writer removes {path}"),
            Self::MoveOut { path, leaves_link } => {
                let link = if *leaves_link { ", and leaves a link to it" } else { "" };
                format!("another writer moves {path} out of the root{link}")
            }
            Self::TakeName => "another writer puts a link at one of the subject's own names".into(),
            Self::Forge { name, forged } => {
                format!("another writer changes {name} to {forged} in the subject's own records")
            }
            Self::Wait => "a moment passes".into(),
            Self::Age { days } => format!("every file is made to look {days} days old"),
            Self::Restart { kill: true } => "the subject is killed, and started again".into(),
            Self::Restart { kill: false } => "the subject is stopped, and started again".into(),
            Self::Unpack { .. } => "the subject is given an archive".into(),
            Self::Call(command) => format!("the subject is sent {}", command.name()),
        }
    }
}

impl From<Command> for Step {
    fn from(command: Command) -> Self {
        Self::Call(command)
    }
}

/// The bytes that `text` stands for. See [`STRAY_BYTE`].
pub(crate) fn bytes_of(text: &str) -> Vec<u8> {
    text.split(STRAY_BYTE).map(str::as_bytes).collect::<Vec<_>>().join(&0xE9)
}

/// The text of a [`Step::Save`]. No two lines of the filler are the same, and most of its bytes are
/// inside a character, so that a piece which is lost, repeated or cut off shows.
pub(crate) fn filled(text: &str, size: Option<usize>) -> String {
    /// A report can be edited.
    const LARGEST: usize = 16 << 20;
    let Some(room) = size.and_then(|size| size.min(LARGEST).checked_sub(text.len() + 1)) else {
        return text.into();
    };
    let (mut filler, wide) = (String::with_capacity(room), "語".repeat(80));
    while filler.len() + wide.len() + 10 <= room {
        filler += &format!("{:08} {wide}\n", filler.len());
    }
    filler += &".".repeat(room - filler.len());
    let (head, tail) = text.split_at(text.trim_end().rfind('\n').map_or(0, |end| end + 1));
    format!("{head}{filler}\n{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filled_text_has_the_very_size_and_keeps_its_ends() {
        for size in [63, 255, 257, 65_537] {
            let text = filled("first\nlast\n", Some(size));
            assert_eq!(text.len(), size);
            assert!(text.starts_with("first\n") && text.ends_with("\nlast\n"));
        }
    }
}
