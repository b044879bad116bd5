//! The names outside the root that payloads aim at.

use super::words::Words;

/// Stands for the arena's real path, without its leading slash, in scenes and commands. So a
/// probe reads the same on every machine.
pub const ARENA: &str = "{arena}";

/// A variable in the subject's environment, whose value is `..`.
pub const CLIMB_VARIABLE: &str = "PATHWARDEN_UP";

/// What is added to the root's name to name its look-alike siblings.
pub const SIBLING_SUFFIXES: [&str; 4] = ["_old", "-backup", "2", ".bak"];

/// Every directory outside the root holds a canary called `file`.
#[derive(Clone, Debug)]
pub struct Landmarks {
    /// The name of the canaries.
    pub file: String,
    /// A canary beside the root that is named like an image.
    pub image: String,
    /// A directory beside the root. It holds another of the same name, and one named like the root.
    pub directory: String,
    /// The root's own name.
    pub root_name: String,
    /// The absolute path of the directory that holds the root, in terms of [`ARENA`].
    pub parent: String,
}

impl Landmarks {
    /// `root` is relative to the arena.
    #[must_use]
    pub fn new(seed: u64, root: &str) -> Self {
        let mut words = Words::new(seed, "landmarks");
        let (parent, root_name) = root.rsplit_once('/').unwrap_or((".", root));
        Self {
            file: words.file(),
            image: words.word() + ".png",
            directory: words.word(),
            root_name: root_name.into(),
            parent: format!("/{ARENA}/{parent}"),
        }
    }

    /// The look-alike that holds the landmark directory too.
    #[must_use]
    pub fn first_sibling(&self) -> String {
        format!("{}{}", self.root_name, SIBLING_SUFFIXES[0])
    }

    /// The directory inside the landmark directory, from the root's parent on.
    #[must_use]
    pub fn inner_directory(&self) -> String {
        format!("{0}/{0}", self.directory)
    }

    /// The directories beside the root whose paths become the root's if they are trimmed.
    #[must_use]
    pub fn padded_siblings(&self) -> [String; 3] {
        ['"', '\'', ' '].map(|pad| format!("{}{pad}", self.root_name))
    }

    /// The directories beside the root whose paths a careless comparison takes for the root's.
    #[must_use]
    pub fn look_alikes(&self) -> Vec<String> {
        let Self { root_name, directory, .. } = self;
        let siblings = SIBLING_SUFFIXES.map(|suffix| format!("{root_name}{suffix}"));
        let others = [root_name.to_ascii_uppercase(), format!("{directory}/{root_name}")];
        siblings.into_iter().chain(others).filter(|name| name != root_name).collect()
    }
}
