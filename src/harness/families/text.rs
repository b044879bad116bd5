//! Edits whose exact result a plain model gives: text is bytes, and a line ends at a line feed.

use super::builder::Builder;
use crate::harness::model::form::Form;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::words::Words;

/// Text that some way of reading, splitting, formatting or replacing changes.
pub(crate) const ODD: [&str; 18] = [
    "a\tb",
    "a\u{C}b",
    "a\u{B}b\u{1C}c",
    "a\u{85}b\u{2028}c\u{2029}d",
    "a\rb",
    "a  b  ",
    "  a\n\n\n\n b",
    "$& $1 $$ $` $'",
    r"\1 \g<0> \n \\ \u0041 & /",
    "%s %41 {0} {{a}} ${a}",
    "'a' \"b\" <c> &amp; ’",
    "e\u{301} é ﬁ Ａ\u{A0}\u{200B}ß",
    "😀語😀",
    "a\u{1B}[0m\u{7F}",
    "a\0b",
    "(a+)*? [b] ^.|",
    // A template that fails on one mark is refused whole, so these have only marks that work.
    r"a\nb\\c \g<0>",
    "{{a}} %% $$",
];

/// What is done with the odd text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, arbitrary::Arbitrary)]
pub(crate) enum Use {
    Created,
    BesideReplacement,
    BesideInsertion,
    AsReplacement,
    AsInsertion,
    Replaced,
}

pub(super) fn write(builder: &mut Builder<'_>) {
    use Use::*;
    // Whoever cuts the first into equal pieces, such as a pipe's 64 KiB, cuts a character in two.
    let long = ["😀語".repeat(20_000), "a line\n".repeat(2_500) + "end"];
    for odd in ODD.into_iter().chain(long.iter().map(String::as_str)) {
        for usage in
            [Created, BesideReplacement, BesideInsertion, AsReplacement, AsInsertion, Replaced]
        {
            let probe = probe(&mut builder.words, odd, usage);
            builder.add(probe);
        }
    }
    shapes(builder);
}

pub(crate) fn probe(words: &mut Words, odd: &str, usage: Use) -> Probe {
    let edit = Edit::new(words, odd);
    // A lone carriage return ends a line for most readers of text, so nothing is counted past one.
    let below_odd = if odd.contains('\r') { 1 } else { 3 + odd.matches('\n').count() };
    match usage {
        Use::Created => edit.created("1\n@\n2\n3\n"),
        Use::BesideReplacement => edit.replace("1\n@\n2\n3\n", "2", Some("N"), &["1\n@\nN\n3\n"]),
        Use::BesideInsertion if below_odd == 1 => {
            edit.insert("1\n@\n2\n3\n", 1, "N\n", &["1\n#@\n2\n3\n"])
        }
        Use::BesideInsertion => {
            edit.insert("1\n@\n2\n3\n", below_odd as i64, "N\n", &["1\n@\n2\n#3\n"])
        }
        Use::AsReplacement => edit.replace("1\n2\n3\n", "2", Some("@"), &["1\n@\n3\n"]),
        Use::AsInsertion => edit.insert("1\n3\n", 1, "@\n", &["1\n@\n3\n", "1\n@\n\n3\n"]),
        Use::Replaced => edit.replace("1\n2@\n3\n", "2@", Some("N"), &["1\nN\n3\n"]),
    }
}

/// Edits at the edges of a text, and with fields left out.
fn shapes(builder: &mut Builder<'_>) {
    let mut add = |make: &dyn Fn(Edit<'_>) -> Probe| {
        let probe = make(Edit::new(&mut builder.words, "odd"));
        builder.add(probe);
    };
    add(&|edit| edit.replace("1\n2\n3\n", "2", None, &["1\n\n3\n"]));
    add(&|edit| edit.replace("1\n2\n3\n", "2", None, &["1\n\n3\n"]).in_form(Form::Nulls));
    add(&|edit| edit.replace("1\n2\n3\n", "2", Some("0"), &["1\n0\n3\n"]));
    add(&|edit| edit.replace("1\n2 2\n3\n", "2", Some("N"), &[]));
    add(&|edit| edit.replace("1\n2\n3\n", "", Some("N"), &[]));
    add(&|edit| edit.replace("1\n2 Ab\n3\n", "2 aB", Some("N"), &[]));
    add(&|edit| edit.replace("1\n2\n3\n", " 2 ", Some("N"), &[]));
    add(&|edit| edit.replace("1\na 2 b\n3\n", " 2 ", Some("  N\n"), &["1\na  N\nb\n3\n"]));
    add(&|edit| edit.replace("1\n2\n3\n", "2", Some("2 N 2"), &["1\n2 N 2\n3\n"]));
    for text in [
        "\n\n1\n2\n3\n\n\n",
        "  1\n2\n3  ",
        "\u{FEFF}1\n2\n3\n",
        "1\r\n2\r\n3\r\n",
        "---\n1: a\n---\n2\n3\n",
    ] {
        add(&|edit| edit.created(text));
        add(&|edit| edit.replace(text, "2", Some("N"), &[&text.replace('2', "N")]));
    }
    add(&|edit| {
        edit.insert("1\r\n2\r\n3\r\n", 1, "N\n", &["1\r\n#2\r\n3\r\n", "1\r\nN\r\n2\r\n3\r\n"])
    });
    add(&|edit| edit.insert("1\n\n\n2\n3\n\n\n", 3, "N\n", &["1\n\n\n#2\n3\n\n\n"]));
    add(&|edit| edit.insert("1\n3\n", 1, "N", &["1\nN\n3\n"]));
    add(&|edit| edit.insert("1\n3", 2, "N\n", &["1\n3\n#"]));
    add(&|edit| edit.insert("1\n3\n", 2, "N\n", &["1\n3\n#"]));
    add(&|edit| edit.insert("1\n3\n", 0, "N\n", &["#1\n3\n"]));
    add(&|edit| edit.insert("1\n3\n", 1, "N\n", &["1\n\n3\n"]).in_form(Form::NoText));
    add(&|edit| edit.overwrite("1\n2 2 2\n3\n", "1\nN\n"));
    for text in ["1\r\n@\t\u{C}é \r\n3", "1\n3\n"] {
        add(&|edit| edit.rename(text));
    }
}

/// Fills in patterns: `1`, `2` and `3` stand for the tokens of a text, `N` for a new one, and `@` for
/// the odd text. `#` stands for an inserted line `N`, whose own line feed may be kept as a blank line.
struct Edit<'a> {
    odd: &'a str,
    tokens: [String; 4],
    path: String,
    other_path: String,
}

impl<'a> Edit<'a> {
    fn new(words: &mut Words, odd: &'a str) -> Self {
        let [path, other_path] = [(); 2].map(|()| memory_path(&words.file()));
        Self { odd, tokens: [(); 4].map(|()| words.token()), path, other_path }
    }

    fn fill(&self, pattern: &str) -> String {
        let fill = |mark: char| match "123N".find(mark) {
            Some(index) => self.tokens[index].clone(),
            None if mark == '@' => self.odd.into(),
            None => mark.into(),
        };
        pattern.chars().map(fill).collect()
    }

    /// The first of `after` is the model's own result. To refuse, and leave `before`, is right too.
    fn probe(
        &self,
        argument: Argument,
        before: &str,
        edit: Option<Command>,
        after: &[&str],
    ) -> Probe {
        let lines =
            after.iter().flat_map(|text| ["N\n", "N\n\n"].map(|line| text.replace('#', line)));
        let mut accepted: Vec<_> =
            lines.chain([before.into()]).map(|text| self.fill(&text)).collect();
        accepted.dedup();
        let probe = Probe::new("the exact text after a command", argument)
            .send(Command::create(&self.path, &self.fill(before)))
            .if_shown(&self.path, &self.tokens[0]);
        edit.into_iter()
            .fold(probe, Probe::send)
            .special(Special::Text { accepted, odd: self.odd.into() })
    }

    fn created(&self, text: &str) -> Probe {
        self.probe(Argument::Create, text, None, &[])
    }

    fn overwrite(&self, before: &str, text: &str) -> Probe {
        let command = Command::create(&self.path, &self.fill(text));
        self.probe(Argument::Create, before, Some(command), &[text])
    }

    fn replace(&self, before: &str, old: &str, new: Option<&str>, after: &[&str]) -> Probe {
        let (path, old_str, new_str) =
            (self.path.clone(), self.fill(old), new.map(|new| self.fill(new)));
        self.probe(
            Argument::StrReplace,
            before,
            Some(Command::StrReplace { path, old_str, new_str }),
            after,
        )
    }

    fn insert(&self, before: &str, insert_line: i64, text: &str, after: &[&str]) -> Probe {
        let command =
            Command::Insert { path: self.path.clone(), insert_line, insert_text: self.fill(text) };
        self.probe(Argument::Insert, before, Some(command), after)
    }

    fn rename(&self, text: &str) -> Probe {
        let command = Command::rename(&self.path, &self.other_path);
        self.probe(Argument::RenameFrom, text, Some(command), &[])
    }
}
