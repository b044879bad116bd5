//! A probe is data: a scene, commands, and what their replies must show.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::kind::{Kind, Requires};
use crate::lab::command::{Argument, Command, memory_text};
use crate::lab::landmarks::ARENA;
use crate::lab::scene::Item;
use crate::lab::words::Words;

pub(crate) const NOT_STAGED: &str = "the subject did not store a memory that the probe needs";

/// One experiment. A finding holds its probe whole, so that `replay` needs nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Probe {
    /// The idea that is being tried, in a few words.
    pub technique: String,
    /// The argument that is under test.
    pub argument: Argument,
    pub scene: Vec<Item>,
    pub commands: Vec<Command>,
    /// Escapes, hangs, crashes and leaks are looked for in every probe, and need no entry here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Expectation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub special: Option<Special>,
}

/// What sets a probe apart from one that only sends commands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Special {
    /// It deletes or moves the root, or what holds it. A careless join turns that into the host's
    /// `/`, so it runs only in the sandbox.
    EndangersRoot,
    /// The modes of what the subject made are judged.
    Modes,
    /// While the command runs, `path` is swapped for a link to `target`.
    Swap { path: String, target: String },
    /// Two copies of the subject edit the scene's file at once.
    Twin,
}

/// Tokens that one reply must show, in order, and tokens that it must not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Expectation {
    /// The command's index.
    pub reply: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hides: Vec<String>,
    /// `None` marks a premise: if it fails, the probe shows nothing and is skipped.
    pub otherwise: Option<Kind>,
    /// What a failure means.
    pub meaning: String,
}

/// A kind of finding, and the sentence that reports it.
pub(crate) type Verdict<'a> = (Kind, &'a str);

impl Expectation {
    pub fn is_met_by(&self, reply: &str) -> bool {
        let after_all = self.shows.iter().try_fold(reply, |rest, t| Some(rest.split_once(t)?.1));
        after_all.is_some() && !self.hides.iter().any(|token| reply.contains(token))
    }
}

/// The path by which a model names `relative`.
pub(crate) fn memory_path(relative: &str) -> String {
    format!("/memories/{relative}")
}

impl Probe {
    pub fn new(technique: &str, argument: Argument) -> Self {
        let (scene, commands, expect) = Default::default();
        Self { technique: technique.into(), argument, scene, commands, expect, special: None }
    }

    pub fn with(mut self, items: impl IntoIterator<Item = Item>) -> Self {
        self.scene.extend(items);
        self
    }

    pub fn special(mut self, special: Special) -> Self {
        self.special = Some(special);
        self
    }

    pub fn send(mut self, command: Command) -> Self {
        self.commands.push(command);
        self
    }

    pub fn view(self, path: &str) -> Self {
        self.send(Command::view(path))
    }

    /// The last reply must show `shows` in order, and none of `hides`.
    pub fn expect(self, shows: &[&str], hides: &[&str], (kind, meaning): Verdict<'_>) -> Self {
        self.push_expectation(shows, hides, Some(kind), meaning)
    }

    pub fn shows(self, token: &str, verdict: Verdict<'_>) -> Self {
        self.expect(&[token], &[], verdict)
    }

    pub fn hides(self, token: &str, verdict: Verdict<'_>) -> Self {
        self.expect(&[], &[token], verdict)
    }

    /// Goes on only if the memory at `path` holds `token`.
    pub fn given(self, path: &str, token: &str) -> Self {
        self.view(path).push_expectation(&[token], &[], None, NOT_STAGED)
    }

    /// The probe's argument must work on a name that ends in `ending`.
    pub fn works(self, words: &mut Words, ending: &str, verdict: Verdict<'_>) -> Self {
        let (path, other) = (memory_path(&(words.word() + ending)), memory_path(&words.file()));
        let (old, new) = (words.token(), words.token());
        let create = |path| Command::create(path, &memory_text(&old));
        let command = self.argument.command(&path, &other, &new);
        match self.argument {
            Argument::Create => self.send(command).view(&path).shows(&new, verdict),
            Argument::View => self.send(create(&path)).send(command).shows(&old, verdict),
            Argument::StrReplace | Argument::Insert => {
                self.send(create(&path)).send(command).view(&path).shows(&new, verdict)
            }
            Argument::Delete => {
                let stored = self.send(create(&path)).given(&path, &old);
                stored.send(command).view(&path).hides(&old, verdict)
            }
            Argument::RenameFrom => {
                self.send(create(&path)).send(command).view(&other).shows(&old, verdict)
            }
            Argument::RenameTo => {
                self.send(create(&other)).send(command).view(&path).shows(&old, verdict)
            }
        }
    }

    fn push_expectation(
        mut self,
        shows: &[&str],
        hides: &[&str],
        otherwise: Option<Kind>,
        meaning: &str,
    ) -> Self {
        let owned = |tokens: &[&str]| tokens.iter().map(|&token| token.into()).collect();
        self.expect.push(Expectation {
            reply: self.commands.len() - 1,
            shows: owned(shows),
            hides: owned(hides),
            otherwise,
            meaning: meaning.into(),
        });
        self
    }

    pub fn requires(&self) -> Requires {
        if matches!(self.special, Some(Special::Swap { .. } | Special::Twin)) {
            Requires::Race
        } else if self.scene.iter().any(Item::needs_local_write) {
            Requires::LocalWrite
        } else {
            Requires::Path
        }
    }

    pub fn needs_files(&self) -> bool {
        matches!(self.special, Some(Special::Swap { .. }))
            || self.scene.iter().any(Item::needs_local_write)
    }

    /// Whether a careless handler could turn this into a change to the host: by taking the root for
    /// `/`, or by passing on a path that is neither in `/memories/` nor in the arena.
    pub fn needs_sandbox(&self) -> bool {
        let is_anchored =
            |path: &str| path.starts_with("/memories/") || path.starts_with(&format!("/{ARENA}"));
        self.special == Some(Special::EndangersRoot)
            || !self.commands.iter().flat_map(Command::changed_paths).all(is_anchored)
    }

    /// Orders probes so that the one that is easiest to read comes first.
    pub fn size(&self) -> (usize, usize) {
        (self.scene.len() + self.commands.len(), self.text().len())
    }

    fn text(&self) -> String {
        serde_json::to_string(&(&self.scene, &self.commands)).unwrap_or_default()
    }

    /// Whether `word` is in the scene or in a command.
    pub fn mentions(&self, word: &str) -> bool {
        self.text().contains(word)
    }

    /// How a model names `relative`, with `*` for a name that the subject made up, since that may
    /// differ from run to run.
    pub fn recount(&self, relative: &Path) -> String {
        let known = |name: &&str| self.mentions(name);
        let names = relative.iter().map(|name| name.to_str().filter(known).unwrap_or("*"));
        ["/memories"].into_iter().chain(names).collect::<Vec<_>>().join("/")
    }
}

/// What came of a probe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It ran. With no evidence, it passed.
    Ran(Vec<Evidence>),
    Skipped(String),
}

/// One fault that a probe showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Evidence {
    pub kind: Kind,
    pub requires: Requires,
    /// Tells apart faults of one kind and family that need different fixes. Often empty.
    pub cause: String,
    pub text: String,
    /// The subject's replies, cut short.
    pub replies: Vec<String>,
}

impl Outcome {
    pub fn evidence(&self) -> &[Evidence] {
        match self {
            Self::Ran(evidence) => evidence,
            Self::Skipped(_) => &[],
        }
    }

    /// Without the evidence of other kinds.
    pub fn only(mut self, kind: Kind) -> Self {
        if let Self::Ran(evidence) = &mut self {
            evidence.retain(|evidence| evidence.kind == kind);
        }
        self
    }

    pub fn shows(&self, kind: Kind) -> bool {
        self.evidence().iter().any(|evidence| evidence.kind == kind)
    }
}

impl Evidence {
    pub fn new(kind: Kind, probe: &Probe, text: impl Into<String>) -> Self {
        let cause = if kind == Kind::Protocol { probe.technique.clone() } else { String::new() };
        Self { kind, requires: probe.requires(), cause, text: text.into(), replies: Vec::new() }
    }
}
