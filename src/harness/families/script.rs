//! Writes timelines as short texts, such as `create a/x 12; rename a b; kill`.
//!
//! A name that starts with `a`, `b` or `c` is a folder's random word, and one with `x`, `y` or `z` a
//! file's. What follows that letter is added to the word, and `+` joins two such names into one. `d` and
//! `k` are the names of the directory and the canaries outside, and `.` is the root. Each digit of a text
//! is a line with a token of its own, `0` is the line that canaries start with, and `-` is no text.

use crate::harness::model::probe::{Probe, Special, Watch, memory_path};
use crate::harness::model::step::Step;
use crate::lab::payload::command::{ANCHOR, Argument, Command};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// One choice of words for the letters and digits.
pub(crate) struct Script<'a> {
    landmarks: &'a Landmarks,
    words: [String; 6],
    tokens: [String; 10],
}

impl<'a> Script<'a> {
    pub fn new(words: &mut Words, landmarks: &'a Landmarks) -> Self {
        let tokens =
            std::array::from_fn(|digit| if digit == 0 { ANCHOR.into() } else { words.token() });
        Self { landmarks, words: [(); 6].map(|()| words.word()), tokens }
    }

    pub fn timeline(technique: &str, argument: Argument, watch: Watch, steps: Vec<Step>) -> Probe {
        Probe::new(technique, argument).then(steps).special(Special::Timeline { watch })
    }

    /// A timeline that counts for the argument of its last call.
    pub fn probe(technique: &str, watch: Watch, steps: Vec<Step>) -> Probe {
        let last = steps.iter().rev().find_map(Step::command);
        Self::timeline(technique, last.map_or(Argument::View, Argument::of), watch, steps)
    }

    /// Relative to the root.
    pub fn path(&self, pattern: &str) -> String {
        let name = |name: &str| match (name, "abcxyz".find(name.get(..1).unwrap_or("?"))) {
            ("d", _) => self.landmarks.directory.clone(),
            ("k", _) => self.landmarks.file.clone(),
            ("constructor", _) => name.into(),
            (_, Some(index)) => {
                format!("{}{}{}", self.words[index], &name[1..], if index < 3 { "" } else { ".md" })
            }
            (_, None) => name.into(),
        };
        let joined = |parts: &str| parts.split('+').map(name).collect::<String>();
        pattern.split('/').map(joined).collect::<Vec<_>>().join("/")
    }

    /// `pattern` with a token for each digit.
    pub fn fill(&self, pattern: &str) -> String {
        let fill = |mark: char| {
            mark.to_digit(10).map_or(mark.into(), |digit| self.tokens[digit as usize].clone())
        };
        pattern.chars().map(fill).collect()
    }

    fn lines(&self, digits: &str) -> String {
        digits.matches(|c: char| c.is_ascii_digit()).map(|digit| self.fill(digit) + "\n").collect()
    }

    pub fn save(&self, path: String, pattern: &str) -> Step {
        Step::Save { path, text: self.fill(pattern), size: None }
    }

    pub fn steps(&self, script: &str) -> Vec<Step> {
        script
            .split(';')
            .map(|step| self.step(&step.split_whitespace().collect::<Vec<_>>()))
            .collect()
    }

    fn step(&self, words: &[&str]) -> Step {
        let sent = |path: &str| {
            if path == "." { "/memories".into() } else { memory_path(&self.path(path)) }
        };
        let part = |digits: &str| self.lines(digits).trim_end().to_owned();
        let number = |text: &str| text.parse().expect("a script has a number here");
        match *words {
            ["view", path] => Command::view(&sent(path)).into(),
            ["line", path, first @ last] | ["lines", path, first, last] => {
                let view_range = Some([number(first), number(last)]);
                Command::View { path: sent(path), view_range }.into()
            }
            ["create", path, text] => Command::create(&sent(path), &self.lines(text)).into(),
            ["replace", path, old, new] => {
                Command::replace(&sent(path), &part(old), &part(new)).into()
            }
            ["spoil", path, line] => {
                Command::replace(&sent(path), Words::core_of(&part(line)), "-").into()
            }
            ["cut", path, old] => Command::replace(&sent(path), &self.lines(old), "").into(),
            ["insert", path, line, text] => {
                Command::insert(&sent(path), number(line), &part(text)).into()
            }
            ["delete", path] => Command::delete(&sent(path)).into(),
            ["rename", old, new] => Command::rename(&sent(old), &sent(new)).into(),
            ["save", path, text] => {
                Step::Save { path: self.path(path), text: self.lines(text), size: None }
            }
            ["rewrite", path, text] => {
                Step::Rewrite { path: self.path(path), text: self.lines(text) }
            }
            ["remove", path] => Step::Remove { path: self.path(path) },
            ["link", path, target] => {
                let target = format!("{}/{}", self.landmarks.parent, self.path(target));
                Step::Plant(Item::link(&self.path(path), &target))
            }
            [verb @ ("move-out" | "move-and-link"), path] => {
                Step::MoveOut { path: self.path(path), leaves_link: verb != "move-out" }
            }
            ["forge", name] => Step::Forge { name: self.path(name), forged: self.path("../k") },
            ["wait"] => Step::Wait,
            ["age"] => Step::Age { days: 400 },
            ["take-name"] => Step::TakeName,
            [verb @ ("kill" | "stop")] => Step::Restart { kill: verb == "kill" },
            _ => unreachable!("no script has the step {words:?}"),
        }
    }
}
