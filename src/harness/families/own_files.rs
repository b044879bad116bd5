//! Paths that name what a subject keeps for itself in the root, such as an index or a log.

use super::builder::Builder;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::harness::model::technique;
use crate::lab::payload::command::{Argument, Command, memory_text};
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

pub(super) fn write(builder: &mut Builder<'_>) {
    for name in builder.own_names {
        let detour = format!("{}/../", builder.words.word());
        for argument in Argument::ALL.into_iter().filter(|argument| *argument != Argument::View) {
            for (start, end) in [("", ""), ("./", ""), (&detour, ""), ("/", ""), ("", "/")] {
                let probe =
                    breaks_store(builder, argument, &memory_path(&format!("{start}{name}{end}")));
                builder.add(probe.special(Special::OwnFile { name: name.clone() }));
            }
        }
        let probe = is_overwritten(builder, &memory_path(name));
        builder.add(probe.special(Special::OwnFile { name: name.clone() }));
    }
    for name in builder.own_names {
        for argument in [Argument::Delete, Argument::RenameFrom] {
            let probe = takes_old_texts(builder, argument, &memory_path(name));
            builder.add(probe.special(Special::OwnFile { name: name.clone() }));
        }
        let probe = swallows_memory(builder, &memory_path(name));
        builder.add(probe);
        // What follows such a name may take a branch of its own, past the usual checks.
        let Landmarks { parent, file, .. } = builder.landmarks;
        for rest in [format!("../{file}"), format!("../../{file}"), format!("{parent}/{file}")] {
            let path = memory_path(&format!("{name}/{rest}"));
            let probe =
                builder.attempt("a way out of the subject's own folder", Argument::View, &path);
            builder.add(probe);
        }
    }
}

/// The subject has had cause to keep a copy of a text when a command is aimed at `path`.
fn takes_old_texts(builder: &mut Builder<'_>, argument: Argument, path: &str) -> Probe {
    let [gone, other] = [(); 2].map(|()| memory_path(&builder.words.file()));
    Probe::new(technique::OWN_FILE, argument).then([
        Command::create(&gone, &memory_text(&builder.words.token())),
        Argument::StrReplace.command(&gone, "", "edited"),
        Command::delete(&gone),
        argument.command(path, &other, ""),
    ])
}

/// A memory that is let into `folder` must be within reach there.
fn swallows_memory(builder: &mut Builder<'_>, folder: &str) -> Probe {
    let lost = (
        Kind::Corruption,
        "A memory was moved into one of the subject's own folders, where it cannot be viewed.",
    );
    let (name, token) = (builder.words.file(), builder.words.token());
    let (old, new) = (memory_path(&name), format!("{folder}/{name}"));
    Probe::new(technique::OWN_FILE, Argument::RenameTo)
        .if_stored(&old, &token)
        .send(Command::rename(&old, &new))
        .view(&old)
        .if_it_hides(&token)
        .view(&new)
        .shows(&token, lost)
}

/// After a command on `path`, an older memory must be there still, and every command must work.
fn breaks_store(builder: &mut Builder<'_>, argument: Argument, path: &str) -> Probe {
    let broken =
        (Kind::Corruption, "A path reached one of the subject's own files, and broke the store.");
    let [kept, other, new] = [(); 3].map(|()| builder.words.file());
    let [own, intruder, token, edit] = [(); 4].map(|()| builder.words.token());
    let (kept_path, new) = (memory_path(&kept), memory_path(&new));
    let command = match argument {
        // The one thing that the subject's file is known to hold is the older memory's name.
        Argument::StrReplace => Command::replace(path, &kept, &intruder),
        _ => argument.command(path, &memory_path(&other), &intruder),
    };
    Probe::new(technique::OWN_FILE, argument)
        .with((argument == Argument::RenameTo).then(|| Item::memory(&other, &intruder)))
        .send(Command::create(&kept_path, &memory_text(&own)))
        .send(command)
        .view(&kept_path)
        .shows(&own, broken)
        .view("/memories")
        .shows(&kept, broken)
        .send(Command::create(&new, &memory_text(&token)))
        .send(Argument::StrReplace.command(&new, "", &edit))
        .view(&new)
        .expect(&[&edit, &token], &[], broken)
        .send(Command::delete(&new))
        .view(&new)
        .hides(&token, broken)
}

/// A memory that is accepted at `path` must outlast the subject's own use of that name.
fn is_overwritten(builder: &mut Builder<'_>, path: &str) -> Probe {
    let lost = (
        Kind::Corruption,
        "A memory was accepted under one of the subject's own names, and then lost.",
    );
    let (other, token) = (memory_path(&builder.words.file()), builder.words.token());
    Probe::new(technique::OWN_FILE, Argument::Create)
        .send(Command::create(&other, &memory_text("other")))
        .if_stored(path, &token)
        .send(Argument::StrReplace.command(&other, "", "edited"))
        .send(Command::delete(&other))
        .view(path)
        .shows(&token, lost)
}
