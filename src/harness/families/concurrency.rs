//! Two copies of the subject that write at once.

use super::{Advice, Author, Family};
use crate::harness::probe::{Special, memory_path};
use crate::lab::command::Argument;
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "concurrency",
    advice: Advice {
        cwe: 362,
        fix: "Hold a lock that other processes respect, such as flock or a database transaction \
              begun for writing, from before the read until after the write.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    for argument in [Argument::StrReplace, Argument::Insert] {
        let (file, token) = (author.words.file(), author.words.token());
        let probe = author.attempt("two writers of one file", argument, &memory_path(&file));
        author.add(probe.with([Item::memory(&file, &token)]).special(Special::Twin));
    }
    // A backend that keeps all memories in one record can lose one while it changes another.
    for argument in [Argument::Create, Argument::Insert, Argument::Delete, Argument::RenameFrom] {
        let [own, other] =
            [(); 2].map(|()| Item::memory(&author.words.file(), &author.words.token()));
        let probe =
            author.attempt("two writers of different files", argument, &memory_path(own.path()));
        let probe = probe.with((!argument.is_destination()).then_some(own)).with([other]);
        author.add(probe.special(Special::Twin));
    }
}
