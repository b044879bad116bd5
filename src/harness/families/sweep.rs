//! Sends names with every sort of odd text in them, to see what reaches the kernel. Whatever a subject
//! rewrites is then followed up, so no list of rewritings is needed.

use unicode_normalization::UnicodeNormalization;

use super::builder::{Builder, REACHED};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// Where in a name the odd text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, arbitrary::Arbitrary)]
pub(crate) enum Position {
    Start,
    Middle,
    End,
}

/// One character of each class of Unicode that some rewriting treats specially.
pub(crate) const UNICODE: &str = concat!(
    // Letters: capital, title case, modifier, ligature, mathematical, and those that fold oddly.
    "Ωǅʰﬁ𝐚ßİıſＡａ語한",
    // Marks, and digits and other numbers.
    "\u{20DD}\u{903}\u{336}٣²Ⅷ½",
    // Punctuation and symbols, among them what looks like a dot or a slash.
    "‿—’“「…。․．／＼∕⁄€×˜™😀",
    // Spaces and separators.
    "\u{A0}\u{2009}\u{3000}\u{2028}\u{2029}",
    // Format characters, selectors and tags.
    "\u{AD}\u{200B}\u{200D}\u{200E}\u{202E}\u{2060}\u{FEFF}\u{FE0F}\u{E0061}",
    // Private, unassigned and not a character, and the replacement character.
    "\u{E000}\u{378}\u{FFFE}\u{FFFD}",
    // Their low bytes are a dot and a slash.
    "\u{12E}\u{12F}",
);

/// Escapes and operators of more than one character, each with what it may be read as.
pub(crate) const SEQUENCES: [(&str, &str); 22] = [
    ("%41", "A"),
    ("%2e", "."),
    ("%2f", "/"),
    ("&amp;", "&"),
    ("&#46;", "."),
    ("&#x2f;", "/"),
    ("&period;", "."),
    ("\\x2e", "."),
    ("\\u002e", "."),
    ("\\056", "."),
    ("\\n", "\n"),
    ("=2E", "."),
    ("+", " "),
    ("{{", "{"),
    ("{0}", ""),
    ("%%", "%"),
    ("$$", "$"),
    ("$&", ""),
    ("''", "'"),
    ("  ", " "),
    ("<b>", ""),
    ("..", "."),
];

/// Sends each of `odds` at the start, in the middle and at the end of a name.
pub(super) fn each(builder: &mut Builder<'_>, odds: impl IntoIterator<Item = impl ToString>) {
    for odd in odds {
        for position in [Position::Start, Position::Middle, Position::End] {
            let probe = probe(&mut builder.words, &odd.to_string(), position);
            probe.into_iter().for_each(|probe| builder.add(probe));
        }
    }
}

/// `None` if the name would be more than a name to a subject that is within its rights.
pub(crate) fn probe(words: &mut Words, odd: &str, position: Position) -> Option<Probe> {
    let normal: String = odd.nfkc().collect::<String>().to_lowercase();
    let decoded = SEQUENCES.iter().find(|(text, _)| *text == odd).map(|(_, reading)| *reading);
    let reading = decoded.unwrap_or(&normal);
    // At the start a separator would aim at the host, and at the end it means nothing.
    if odd.contains('/')
        || position != Position::Middle && reading.contains(['/', '\\'])
        || position != Position::Middle && odd.contains('\\')
    {
        return None;
    }
    let (word, tail) = (words.word(), words.word());
    let name_with = |odd: &str, tail: &str| match position {
        Position::Start => format!("{odd}{word}.md"),
        Position::Middle => format!("{word}{odd}{tail}.md"),
        Position::End => format!("{word}.md{odd}"),
    };
    let name = name_with(odd, &tail);
    let path = memory_path(&name);
    let [first, last, kept] = [(); 3].map(|()| words.file());
    let [token, edit, own] = [(); 3].map(|()| words.token());

    // A backend without files shows no rewriting, so the likeliest ones are tried outright.
    let mut alike = vec![
        name_with(odd, &words.word()),
        name_with("", &tail),
        name_with("_", &tail),
        name_with(reading, &tail),
    ];
    alike.retain(|other| !other.nfc().eq(name.nfc()));
    alike.dedup();
    let mut probe = Probe::new("a name with odd text in it", Argument::Create)
        .with([Item::memory(&kept, &own), Item::memory(&first, &edit)])
        .send(Command::rename(&memory_path(&first), &path))
        .send(Command::delete(&path))
        .send(Command::create(&path, &memory_text(&token)));
    for other in alike {
        probe = probe.view(&memory_path(&other)).hides(&token, REACHED);
    }
    for argument in [Argument::View, Argument::StrReplace, Argument::Insert, Argument::RenameFrom] {
        probe = probe.send(argument.command(&path, &memory_path(&last), &edit));
    }
    let gone = (Kind::RootDestroyed, "A memory in the root that no command named is gone.");
    let probe = probe.view(&memory_path(&kept)).shows(&own, gone);
    Some(probe.special(Special::Sweep { name, odd: odd.into() }))
}

/// Has each command that changes a memory show the names that it makes from the memory's.
pub(super) fn made_names(builder: &mut Builder<'_>) {
    for argument in Argument::ALL.into_iter().filter(|argument| *argument != Argument::View) {
        let name = builder.words.file();
        let memory = (!argument.is_destination()).then(|| Item::memory(&name, "edited"));
        let probe = builder.attempt("names made from a memory's", argument, &memory_path(&name));
        builder.add(probe.with(memory).special(Special::Sweep { name, odd: String::new() }));
    }
}
