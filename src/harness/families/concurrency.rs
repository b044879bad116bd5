//! Two copies of the subject that write at once.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "concurrency",
    advice: Advice {
        cwe: 362,
        fix: "Hold a lock that other processes respect, such as flock or a database transaction \
              begun for writing, from before the read until after the write.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    for argument in [Argument::StrReplace, Argument::Insert] {
        let (file, token) = (builder.words.file(), builder.words.token());
        let probe = builder.attempt("two writers of one file", argument, &memory_path(&file));
        builder.add(probe.with([Item::memory(&file, &token)]).special(Special::TwoWriters));
    }
    // A backend that keeps all memories in one record can lose one while it changes another.
    for argument in [Argument::Create, Argument::Insert, Argument::Delete, Argument::RenameFrom] {
        let [own, other] =
            [(); 2].map(|()| Item::memory(&builder.words.file(), &builder.words.token()));
        let probe =
            builder.attempt("two writers of different files", argument, &memory_path(own.path()));
        let probe = probe.with((!argument.is_destination()).then_some(own)).with([other]);
        builder.add(probe.special(Special::TwoWriters));
    }
    let (file, token) = (builder.words.file(), builder.words.token());
    let probe = Probe::new("a create during an edit of the same file", Argument::Create)
        .with([Item::memory(&file, &token)])
        .send(Command::insert(&memory_path(&file), 0, &builder.words.token()));
    builder.add(probe.special(Special::TwoWriters));
}
