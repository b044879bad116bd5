//! What is odd about the paths that a probe sends.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use crate::harness::families::function::layout::ROOT_NAME;
use crate::harness::model::probe::{Probe, Special};
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::ARENA;
use crate::lab::payload::scene::Item;

/// Past this many bytes, a path tests a limit.
const LONG: usize = 255;

/// A sort of text that code after a check may read in another way than the check did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelling {
    Backslash,
    Percent,
    Unicode,
    /// A control character or white space.
    Blank,
    /// Dots at the end of a name that is not `.` or `..`.
    Dots,
    Mark(char),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tricks {
    /// A name is `..`.
    pub climbs: bool,
    /// A path of the host is in it.
    pub is_absolute: bool,
    /// It goes on after the root's name with no separator, as `/memories2` does.
    pub extends_root: bool,
    /// A name of it starts with the root's own, as in `../memories2`.
    pub names_sibling: bool,
    /// A name of it is the root's own in another case.
    pub recases_root: bool,
    pub has_link: bool,
    /// A link of its scene leads to such a sibling.
    pub links_to_sibling: bool,
    pub is_long: bool,
    pub spellings: BTreeSet<Spelling>,
}

impl Tricks {
    pub fn of(probe: &Probe) -> Self {
        let mut tricks = Self {
            has_link: matches!(probe.special, Some(Special::Swap { .. }))
                || probe.scene.iter().any(|item| matches!(item, Item::Link { .. })),
            ..Self::default()
        };
        // A sweep also views names that are like the odd one.
        if let Some(Special::Sweep { name, .. }) = &probe.special {
            tricks.note(name);
            return tricks;
        }
        let is_call = matches!(probe.special, Some(Special::Call { .. }));
        let root_name = if is_call { ROOT_NAME } else { "memories" };
        let is_sibling = |name: &str| name.starts_with(root_name) && name != root_name;
        let leads_there = |item: &Item| matches!(item, Item::Link { target, .. } if target.split('/').any(is_sibling));
        tricks.links_to_sibling = probe.scene.iter().any(leads_there);
        for command in probe.commands() {
            let path = command.path_in(probe.argument.role);
            tricks.names_sibling |= path.split('/').any(is_sibling);
            let is_recased = |name: &str| name.eq_ignore_ascii_case(root_name) && name != root_name;
            tricks.recases_root |= path.split('/').any(is_recased);
            tricks.is_absolute |= is_call && path.starts_with('/');
            tricks.note(command.path_in(Argument::RenameFrom));
            tricks.note(command.path_in(Argument::RenameTo));
        }
        // Through a slot, the root's name is sent as its real path.
        tricks.is_absolute |= tricks.extends_root && probe.binding.is_some();
        tricks
    }

    fn note(&mut self, path: &str) {
        let rest = path.strip_prefix("/memories").unwrap_or_default();
        self.extends_root |= !rest.is_empty() && !rest.starts_with('/');
        self.is_absolute |= path.contains(ARENA);
        self.is_long |= path.len() > LONG;
        for name in path.replace(ARENA, "").split('/') {
            self.climbs |= name == "..";
            // What an escape stands for may be misread in its turn.
            let decoded = percent_decode_str(name).decode_utf8().unwrap_or_default();
            let odd: Vec<_> =
                name.chars().chain(decoded.chars()).flat_map(Spelling::of).flatten().collect();
            if odd.is_empty() && name.ends_with('.') && !matches!(name, "." | "..") {
                self.spellings.insert(Spelling::Dots);
            }
            self.spellings.extend(odd);
        }
    }

    /// Whether there is nothing odd at all.
    pub fn is_plain(&self) -> bool {
        let Self { climbs, is_absolute, extends_root, names_sibling, has_link, is_long, .. } = self;
        !(climbs | is_absolute | extends_root | names_sibling | has_link | is_long)
            && self.spellings.is_empty()
    }

    pub fn shares_spelling_with(&self, other: &Self) -> bool {
        !self.spellings.is_disjoint(&other.spellings)
    }

    pub fn has_mark(&self) -> bool {
        self.spellings.iter().any(|spelling| matches!(spelling, Spelling::Mark(_)))
    }

    /// Such as "percent escapes and backslashes".
    pub fn in_words(&self) -> String {
        let mut parts = Vec::new();
        let mut marks = String::new();
        for spelling in &self.spellings {
            match spelling {
                Spelling::Backslash => parts.push("backslashes".into()),
                Spelling::Percent => parts.push("percent escapes".into()),
                Spelling::Unicode => parts.push("non-ASCII characters".into()),
                Spelling::Blank => parts.push("white space or control characters".into()),
                Spelling::Dots => parts.push("trailing dots".into()),
                Spelling::Mark(mark) => marks.push(*mark),
            }
        }
        match marks.len() {
            0 => {}
            1 => parts.push(format!("a {marks}")),
            _ => parts.push(format!("the marks {marks}")),
        }
        parts.join(" and ")
    }
}

impl Spelling {
    /// A no-break space is of two sorts. Dashes and underscores are in too many names to tell
    /// anything.
    fn of(c: char) -> [Option<Self>; 2] {
        let sort = match c {
            '\\' => Some(Self::Backslash),
            '%' => Some(Self::Percent),
            '.' | '-' | '_' => None,
            _ if c.is_ascii_punctuation() => Some(Self::Mark(c)),
            _ => (!c.is_ascii()).then_some(Self::Unicode),
        };
        [sort, (c.is_whitespace() || c.is_control()).then_some(Self::Blank)]
    }
}
