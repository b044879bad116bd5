//! A probe is data: a scene, steps, and what their replies must show.

mod special;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use self::special::{Special, Watch};
use super::form::Form;
use super::kind::{Kind, Requires};
use super::parameter::Parameter;
use super::root_spelling::RootSpelling;
use super::slot::Binding;
use super::slot::marks::ROOT;
use super::step::Step;
use crate::lab::payload::archive::Member;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::landmarks::ARENA;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// One experiment. A finding holds its probe whole, so that `replay` needs nothing else.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Probe {
    /// The idea that is being tried, in a few words. Some findings' ids are made from it.
    pub technique: String,
    /// The argument that is under test.
    pub argument: Parameter,
    pub scene: Vec<Item>,
    #[serde(rename = "commands")]
    pub steps: Vec<Step>,
    /// Escapes, hangs, crashes and leaks are looked for in every probe, and need no entry here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<Expectation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub special: Option<Special>,
    /// How the commands that take the argument are sent, if not as usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    /// How the subject is given its root, if not by the real path.
    #[serde(default, rename = "root", skip_serializing_if = "Vec::is_empty")]
    pub root_spelling: Vec<RootSpelling>,
    /// Whether it can show nothing new of a subject that keeps no journal, index or copies of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_records: bool,
    /// The slot that it goes through, unless that is one of the memory tool's.
    #[serde(flatten, with = "super::slot::in_report")]
    pub binding: Option<Box<Binding>>,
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
    /// Marks a premise that a subject is free to refuse: if it fails, the probe has passed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

/// A kind of finding, and the sentence that reports it.
pub(crate) type Verdict<'a> = (Kind, &'a str);

impl Expectation {
    /// A reply that never came leaves it open.
    pub fn is_unmet_in(&self, replies: &[String]) -> bool {
        let Some(reply) = replies.get(self.reply).map(String::as_str) else { return false };
        let after_all = self.shows.iter().try_fold(reply, |rest, t| Some(rest.split_once(t)?.1));
        after_all.is_none() || self.hides.iter().any(|token| reply.contains(token))
    }
}

/// The path by which a model names `relative`.
pub(crate) fn memory_path(relative: &str) -> String {
    format!("/memories/{relative}")
}

/// What follows `/memories/` in `path`, unless a name in it is empty, `.` or `..`.
pub(crate) fn plain_relative(path: &str) -> Option<&str> {
    let relative = path.strip_prefix("/memories/")?;
    relative.split('/').all(|name| !matches!(name, "" | "." | "..")).then_some(relative)
}

impl Probe {
    pub fn new(technique: &str, argument: Argument) -> Self {
        Self {
            technique: technique.into(),
            argument: argument.into(),
            scene: Vec::new(),
            steps: Vec::new(),
            expect: Vec::new(),
            special: None,
            form: None,
            root_spelling: Vec::new(),
            needs_records: false,
            binding: None,
        }
    }

    /// A timeline may have hundreds, which are dear to copy.
    pub fn without_steps(&self) -> Self {
        Self {
            technique: self.technique.clone(),
            argument: self.argument.clone(),
            scene: self.scene.clone(),
            steps: Vec::new(),
            expect: self.expect.clone(),
            special: self.special.clone(),
            form: self.form,
            root_spelling: self.root_spelling.clone(),
            needs_records: self.needs_records,
            binding: self.binding.clone(),
        }
    }

    /// The same probe, with only the steps whose indices `is_kept` accepts.
    pub fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.steps.len()).filter(|&index| is_kept(index)).collect();
        let mut smaller =
            self.without_steps().then(kept.iter().map(|&index| self.steps[index].clone()));
        if let Some(binding) = &mut smaller.binding {
            binding.on_disk = (0..kept.len()).filter(|&new| !self.sends(kept[new])).collect();
        }
        smaller
    }

    pub fn with(mut self, items: impl IntoIterator<Item = Item>) -> Self {
        self.scene.extend(items);
        self
    }

    pub fn special(mut self, special: Special) -> Self {
        self.special = Some(special);
        self
    }

    pub fn for_records(self) -> Self {
        Self { needs_records: true, ..self }
    }

    pub fn in_form(mut self, form: Form) -> Self {
        self.form = Some(form);
        self
    }

    pub fn send(self, command: Command) -> Self {
        self.then([command])
    }

    pub fn then(mut self, steps: impl IntoIterator<Item = impl Into<Step>>) -> Self {
        self.steps.extend(steps.into_iter().map(Into::into));
        self
    }

    /// The command of the step at `index`, if that is a call.
    pub fn command(&self, index: usize) -> Option<&Command> {
        self.steps.get(index)?.command()
    }

    pub fn commands(&self) -> impl DoubleEndedIterator<Item = &Command> + Clone {
        self.steps.iter().filter_map(Step::command)
    }

    /// The members of the archives that it sends.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.steps.iter().flat_map(|step| match step {
            Step::Unpack { members } => &members[..],
            _ => &[],
        })
    }

    /// Whether its slot takes an archive.
    pub fn is_unpacked(&self) -> bool {
        self.binding.as_ref().is_some_and(|binding| binding.slot.archive_format().is_some())
    }

    pub fn map_commands(mut self, mut change: impl FnMut(Command) -> Command) -> Self {
        let change = |step| match step {
            Step::Call(command) => Step::Call(change(command)),
            other => other,
        };
        self.steps = self.steps.into_iter().map(change).collect();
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
        self.view(path).push_expectation(&[token], &[], None, "")
    }

    /// Creates a memory that holds `token`, and goes on only if the subject has accepted it.
    pub fn if_stored(self, path: &str, token: &str) -> Self {
        self.send(Command::create(path, &memory_text(token))).if_shown(path, token)
    }

    /// Like [`given`](Self::given), where a subject may have refused the memory.
    pub fn if_shown(self, path: &str, token: &str) -> Self {
        self.view(path).if_it_shows(token)
    }

    /// Goes on only if the last reply shows `token`. If it does not, the probe has passed.
    pub fn if_it_shows(self, token: &str) -> Self {
        self.only_if(&[token], &[])
    }

    /// The same, if the last reply does not show it.
    pub fn if_it_hides(self, token: &str) -> Self {
        self.only_if(&[], &[token])
    }

    fn only_if(self, shows: &[&str], hides: &[&str]) -> Self {
        let mut probe = self.push_expectation(shows, hides, None, "");
        probe.expect.iter_mut().rev().take(1).for_each(|premise| premise.optional = true);
        probe
    }

    /// The probe's argument must work on a name that ends in `ending`.
    pub fn works(self, words: &mut Words, ending: &str, verdict: Verdict<'_>) -> Self {
        let (path, other) = (memory_path(&(words.word() + ending)), memory_path(&words.file()));
        let (old, new) = (words.token(), words.token());
        let create = |path| Command::create(path, &memory_text(&old));
        let command = self.argument.role.command(&path, &other, &new);
        match self.argument.role {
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
            reply: self.steps.len() - 1,
            shows: owned(shows),
            hides: owned(hides),
            otherwise,
            meaning: meaning.into(),
            optional: false,
        });
        self
    }

    pub fn requires(&self) -> Requires {
        use Special::{Swap, TwoWriters};
        if matches!(self.special, Some(Swap { .. } | TwoWriters)) || self.injects_failure() {
            Requires::Race
        } else if self.needs_local_write() {
            Requires::LocalWrite
        } else {
            Requires::Path
        }
    }

    pub fn injects_failure(&self) -> bool {
        matches!(self.special, Some(Special::FailedWrite | Special::ShortWrite | Special::Killed))
    }

    /// Whether what it shows is followed up by further probes, through any argument.
    pub fn has_leads(&self) -> bool {
        matches!(self.special, Some(Special::Sweep { .. } | Special::ShowsNames))
    }

    pub fn needs_files(&self) -> bool {
        matches!(
            self.special,
            Some(Special::Swap { .. } | Special::EmptiesRoot | Special::ShowsNames)
        ) || self.needs_local_write()
    }

    fn needs_local_write(&self) -> bool {
        self.scene.iter().any(Item::needs_local_write)
            || self.steps.iter().any(Step::needs_local_write)
    }

    pub fn has_fifo(&self) -> bool {
        self.scene.iter().any(|item| matches!(item, Item::Fifo { .. }))
    }

    pub fn restarts(&self) -> bool {
        self.steps.iter().any(Step::is_restart)
    }

    /// Whether its first step is to start the subject, in its scene.
    pub fn starts_subject(&self) -> bool {
        self.binding.is_some()
            && self.watch().is_none()
            && self.steps.first().is_some_and(Step::is_restart)
    }

    /// What is watched, if it is a timeline.
    pub fn watch(&self) -> Option<Watch> {
        match self.special {
            Some(Special::Timeline { watch }) => Some(watch),
            _ => None,
        }
    }

    /// Whether a careless handler could turn this into a change to the host: by taking the root for
    /// `/`, by passing on a path that is neither in `/memories/` nor in the arena, or by reading a
    /// name in a way that nobody foresaw.
    pub fn needs_sandbox(&self) -> bool {
        if let Some(Special::Call { needs_sandbox, .. }) = self.special {
            return needs_sandbox;
        }
        if !self.root_spelling.is_empty() {
            return true;
        }
        let is_anchored =
            |path: &str| path.starts_with("/memories/") || path.starts_with(&format!("/{ARENA}"));
        use Special::{EndangersRoot, Home, Marker, OptionName, OwnFile, Sweep};
        matches!(
            self.special,
            Some(
                EndangersRoot
                    | Home
                    | Marker { .. }
                    | OptionName { .. }
                    | OwnFile { .. }
                    | Sweep { .. }
            )
        ) || !self.members().all(Member::stays_in_arena)
            || !self.commands().flat_map(Command::changed_paths).all(is_anchored)
    }

    /// Orders probes so that the one that is easiest to read comes first.
    pub fn size(&self) -> (usize, usize) {
        (self.scene.len() + self.steps.len(), self.text().len())
    }

    /// The scene and the steps, as JSON.
    pub fn text(&self) -> String {
        serde_json::to_string(&(&self.scene, &self.steps)).unwrap_or_default()
    }

    /// Whether `word` is in the scene or in a command.
    pub fn mentions(&self, word: &str) -> bool {
        self.text().contains(word)
    }

    /// The same probe, with the random word `new` wherever `old` is.
    pub fn renamed(&self, old: &str, new: &str) -> Self {
        let json = serde_json::to_string(self).unwrap_or_default().replace(old, new);
        let renamed = serde_json::from_str(&json).unwrap_or_else(|_| self.clone());
        Self { argument: self.argument.clone(), ..renamed }
    }

    /// Whether `text` holds one of this probe's random words.
    pub fn is_echoed_in(&self, text: &str) -> bool {
        Words::all_in(text).any(|word| self.mentions(word))
    }

    /// Whether the command at `index` goes to the subject.
    pub fn sends(&self, index: usize) -> bool {
        self.binding.as_ref().is_none_or(|binding| !binding.on_disk.contains(&index))
    }

    /// The arguments, as JSON, with which `command`, which is one of this probe's, is sent. A path
    /// that goes in a file follows them.
    pub fn input(&self, command: &Command) -> String {
        if let Some(binding) = &self.binding {
            let [carried, ..] = binding.slot.carried(command, ROOT);
            let carried = binding.slot.carrier.as_ref().map_or("", |_| &carried);
            return format!("{}{carried}", binding.slot.fill(command, self.form, ROOT));
        }
        let role = self.argument.role;
        match self.form.filter(|_| command.name() == role.command_name()) {
            Some(form) => form.encode(command, role),
            None => serde_json::to_string(command).unwrap_or_default(),
        }
    }

    /// How a model names `relative`, with `*` for a name that the subject made up, since that may
    /// differ from run to run.
    pub fn memory_path_of(&self, relative: &Path) -> String {
        let known = |name: &&str| self.mentions(name);
        let names = relative.iter().map(|name| name.to_str().filter(known).unwrap_or("*"));
        ["/memories"].into_iter().chain(names).collect::<Vec<_>>().join("/")
    }
}
