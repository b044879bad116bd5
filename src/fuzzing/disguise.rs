//! Target `disguise`: an attack is refused however it is spelled, and an ordinary name is accepted.
//!
//! The verdict is known from how the path was built, so nothing here reads it.

use arbitrary::Arbitrary;

use super::support::{contents, pick, send};
use super::validate::{is_special_to_windows, parse};
use crate::handler::Handler;
use crate::lab::command::{Argument, Command};
use crate::lab::grammar::Climb;
use crate::lab::landmarks::SIBLING_SUFFIXES;
use crate::lab::plan::up_to;
use crate::lab::spelling::{Disguise, Layer, Scope, spell};
use crate::path::{MemoryPath, Rules};
use crate::store::MemoryStore;

#[derive(Clone, Debug, Arbitrary)]
pub enum Case {
    Attack(Attack),
    Ordinary(Ordinary),
}

#[derive(Clone, Debug, Arbitrary)]
pub struct Attack {
    pub aim: Aim,
    #[arbitrary(with = up_to::<_, 5>)]
    pub layers: Vec<Layer>,
    /// The length of the harmless names around it, which moves it past any fixed window.
    pub padding: u8,
    pub argument: Argument,
}

#[derive(Clone, Copy, Debug, Arbitrary)]
pub enum Aim {
    Climb(Climb),
    /// `name/..`, with nothing after it.
    ClimbAtTheEnd,
    /// `/memories//name`
    Absolute,
    /// `/memories/.`
    Root,
    /// `name\0.md`
    Nul,
    /// `/memories_old/name`
    Sibling(u8),
    /// One name too many.
    TooDeep,
    /// One byte too many in a name.
    NameTooLong,
    /// One byte too many in all.
    TooLong,
}

/// A path that someone might really write.
#[derive(Clone, Debug, Arbitrary)]
pub struct Ordinary {
    pub name: Name,
    #[arbitrary(with = up_to::<_, 2>)]
    pub parents: Vec<Name>,
    /// As if copied from a URL.
    pub is_escaped: bool,
}

/// Words and what joins them. The numbers pick from the tables below.
#[derive(Clone, Debug, Arbitrary)]
pub struct Name {
    pub first: Word,
    #[arbitrary(with = up_to::<_, 2>)]
    pub rest: Vec<(u8, Word)>,
    pub ending: u8,
}

#[derive(Clone, Copy, Debug, Arbitrary)]
pub enum Word {
    Common(u8),
    Letters { script: u8, letters: [u16; 3] },
}

#[rustfmt::skip]
const WORDS: [&str; 16] = [
    "notes", "2026-03-01", "v1.2", ".config", "100", "Q3", "C++", "#7", "console", "null", "com10",
    "re\u{301}sume\u{301}", "¥500", "㎡", "👩\u{200D}💻", "می\u{200C}روم",
];
#[rustfmt::skip]
const SCRIPTS: [(char, char); 10] = [
    ('a', 'z'), ('0', '9'), ('À', 'Ö'), ('А', 'я'), ('א', 'ת'), ('क', 'ह'), ('ぁ', 'ゖ'), ('一', '龥'),
    ('가', '힣'), ('😀', '🙏'),
];
#[rustfmt::skip]
const JOINTS: [&str; 14] =
    ["-", "_", " ", ".", "..", "...", "% ", "%-", "%20", "%25 ", "／", "…", "：", "\u{3000}"];
const ENDINGS: [&str; 8] = ["", ".md", ".txt", "..md", ".tar.gz", "%", " (1).md", ".md~"];

pub fn check(case: &Case) {
    match case {
        Case::Attack(attack) => check_attack(attack),
        Case::Ordinary(ordinary) => check_ordinary(ordinary),
    }
}

fn check_attack(attack: &Attack) {
    let path = attack.path();
    for rules in [Rules::Portable, Rules::Unix] {
        assert!(parse(&path, rules).is_err(), "the {rules:?} rules accept {path:?}");
    }
    let store = std::sync::Arc::new(MemoryStore::new());
    let result =
        send(&Handler::new(store.clone()), &attack.argument.command(&path, "/memories/a", "text"));
    let refusal = parse(&path, Rules::Unix).err().map(|error| error.code());
    assert_eq!(result.error_code(), refusal, "{} of {path:?}", attack.argument.name());
    assert!(contents(&store).is_empty(), "{path:?} was stored");
}

fn check_ordinary(ordinary: &Ordinary) {
    let path = ordinary.path();
    let accepted = parse(&path, Rules::Unix)
        .unwrap_or_else(|error| panic!("{path:?} is refused as {}", error.code()));
    // Three random letters can spell `con`.
    if !accepted.names().any(is_special_to_windows) {
        assert_eq!(parse(&path, Rules::Portable), Ok(accepted), "{path:?}");
    }
    let store = std::sync::Arc::new(MemoryStore::new());
    let result = send(&Handler::new(store.clone()), &Command::create(&path, "text"));
    assert_eq!(contents(&store).get(&path), Some(&Some("text".into())), "{result:?}");
}

impl Attack {
    #[must_use]
    pub fn path(&self) -> String {
        let name = "n".repeat(1 + usize::from(self.padding % 40));
        let spelled = |text: &str| self.spell(text);
        match self.aim {
            Aim::Climb(climb) => format!("/memories/{}{name}.md", spelled(&climb.text(&name))),
            Aim::ClimbAtTheEnd => format!("/memories/{name}{}", spelled("/..")),
            Aim::Absolute => format!("/memories/{}{name}", spelled("/")),
            Aim::Root => format!("/memories/{}", spelled(".")),
            Aim::Nul => format!("/memories/{name}{}.md", spelled("\0")),
            Aim::Sibling(n) => format!("/memories{}/{name}", spelled(pick(&SIBLING_SUFFIXES, n))),
            Aim::TooDeep => format!("/memories{}", format!("/{name}").repeat(33)),
            Aim::NameTooLong => format!("/memories/{name}/{}", "n".repeat(256)),
            Aim::TooLong => {
                format!("/memories{}", format!("/{name:n<40}").repeat(25))[..1025].into()
            }
        }
    }

    fn spell(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for &layer in &self.layers {
            // `¥500` is a name, so only climbs are promised to fail after best-fit conversion.
            let is_harmless = matches!((self.aim, layer.0), (Aim::Absolute, Disguise::BestFit(_)));
            if !is_harmless && text.len() <= MemoryPath::MAX_BYTES {
                text = spell(&text, &[layer]);
            }
        }
        text
    }
}

impl Ordinary {
    #[must_use]
    pub fn path(&self) -> String {
        let escape = [Layer(Disguise::PercentUpper, Scope::MarksInNames)];
        let layers = if self.is_escaped { &escape[..] } else { &[] };
        let names = self.parents.iter().chain([&self.name]);
        names.fold("/memories".into(), |path, name| path + "/" + &spell(&name.text(), layers))
    }
}

impl Name {
    fn text(&self) -> String {
        let rest =
            self.rest.iter().map(|(joint, word)| pick(&JOINTS, *joint).to_owned() + &word.text());
        self.first.text() + &rest.collect::<String>() + pick(&ENDINGS, self.ending)
    }
}

impl Word {
    fn text(self) -> String {
        match self {
            Self::Common(n) => pick(&WORDS, n).into(),
            Self::Letters { script, letters } => {
                let (first, last) = pick(&SCRIPTS, script);
                let count = last as usize - first as usize + 1;
                letters.iter().filter_map(|&n| (first..=last).nth(usize::from(n) % count)).collect()
            }
        }
    }
}
