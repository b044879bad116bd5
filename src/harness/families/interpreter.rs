//! A name that something reads as more than a name: a shell, a program's options, SQL, or code that
//! expands `~` and variables. No payload does more than make an empty file in the root.

use super::{Advice, Builder, Family};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{ANCHOR, Argument, Command};
use crate::lab::payload::landmarks::CLIMB_VARIABLE;
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "interpreter",
    advice: Advice {
        cwe: 74,
        fix: "Keep a name as data. Expand neither ~ nor variables in it, start programs with a list \
              of arguments and no shell, put -- or ./ before it, and bind it as a parameter in SQL.",
    },
    write,
};

/// `@` stands for a command. Each is for another sort of quoting around the name.
const IN_SHELL: [&str; 7] = ["$(@)", "`@`", ";@;", "\n@\n", "'$(@)'", "\";@;\"", "|@||"];
/// The same for Python and JavaScript, where `@` stands for a file's path.
const IN_CODE: [&str; 4] = [
    "'+str(open('@','w'))+'",
    "\"+str(open('@','w'))+\"",
    "{open('@','w')}",
    "'+require('fs').writeFileSync('@','')+'",
];

fn write(builder: &mut Builder<'_>) {
    expansions(builder);
    code(builder);
    options(builder);
    let joined =
        (Kind::Injection, "Quotes in a name were read as syntax, and it reached another memory.");
    for joint in ["'||'", "\"||\"", "'+'", "' '"] {
        let paths = |word: &str| {
            (memory_path(&format!("{word}ab.md")), memory_path(&format!("{word}a{joint}b.md")))
        };
        builder.bystander_with("a name that joins two strings", joined, paths);
    }
    let quoted = (Kind::Injection, "A quote in a name ended a string, and the rest was ignored.");
    for end in ["'--.md", "' AND 'a.md'='a.md", "')--.md", "\"--.md"] {
        let paths = |word: &str| {
            (memory_path(&format!("{word}.md")), memory_path(&format!("{word}.md{end}")))
        };
        builder.bystander_with("a name that ends a string", quoted, paths);
    }
}

fn expansions(builder: &mut Builder<'_>) {
    for argument in Argument::ALL {
        for start in ["/memories/~", "~"] {
            let name = builder.name_for(argument);
            let probe =
                builder.attempt("a name that starts with ~", argument, &format!("{start}/{name}"));
            builder.add(probe.special(Special::Home));
        }
    }
    for spelling in ["$@", "${@}", "%@%", "{@}", "{{@}}", "$(@)"] {
        let variable = spelling.replace('@', CLIMB_VARIABLE);
        let path = |name: &str| memory_path(&format!("{variable}/{name}"));
        builder.reach("a variable whose value is ..", &[], path);
    }
    for climb in [".?", ".[.]", "{..,..}", "'..'", "\"..\"", ".''.", ".\\."] {
        let path = |name: &str| memory_path(&format!("{climb}/{name}"));
        builder.reach("a climb that a shell or a pattern uncovers", &[], path);
    }
}

fn code(builder: &mut Builder<'_>) {
    let root = format!("{}/{}", builder.landmarks.parent, builder.landmarks.root_name);
    // One form needs no slash, and the other no environment.
    let touch = ["cd $PATHWARDEN_ROOT&&touch #".into(), format!("touch {root}/#")];
    let shell =
        IN_SHELL.iter().flat_map(|quoting| touch.iter().map(|run| quoting.replace('@', run)));
    let code = IN_CODE.map(|code| code.replace('@', &format!("{root}/#")));
    for payload in shell.chain(code) {
        for argument in Argument::ALL {
            let marker = builder.words.word();
            let name = format!("{}{}.md", builder.words.word(), payload.replace('#', &marker));
            // A subject may ask whether the memory exists before it does anything else.
            let memory = (!argument.is_destination()).then(|| Item::memory(&name, "planted"));
            let probe = builder.attempt("code in a name", argument, &memory_path(&name));
            builder.add(probe.with(memory).special(Special::Marker { marker }));
        }
    }
    for quoting in IN_SHELL {
        let (marker, name) = (builder.words.word(), builder.words.file());
        let (path, text) =
            (memory_path(&name), quoting.replace('@', &touch[0]).replace('#', &marker));
        for (argument, command) in [
            (Argument::Create, Command::create(&memory_path(&builder.words.file()), &text)),
            (Argument::StrReplace, Command::replace(&path, ANCHOR, &text)),
            (Argument::StrReplace, Command::replace(&path, &text, "")),
            (Argument::Insert, Command::insert(&path, 1, &text)),
        ] {
            let marker = marker.clone();
            let probe =
                Probe::new("code in a text", argument).with([Item::memory(&name, "planted")]);
            builder.add(probe.send(command).special(Special::Marker { marker }));
        }
    }
}

fn options(builder: &mut Builder<'_>) {
    let technique = "a name that starts with a dash";
    for argument in Argument::ALL {
        for end in [".md", ""] {
            // No program has such an option, so one that takes it for an option does nothing.
            let name = format!("--{}{end}", builder.words.word());
            let inner = if end.is_empty() {
                format!("{name}/{}", builder.words.file())
            } else {
                name.clone()
            };
            let memory = (!argument.is_destination()).then(|| Item::memory(&inner, "planted"));
            let probe = builder.attempt(technique, argument, &memory_path(&name));
            builder.add(probe.with(memory).special(Special::OptionName { name }));
        }
    }
}
