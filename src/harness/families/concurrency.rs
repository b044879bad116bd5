//! Two copies of the subject that edit one file.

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
        let probe = author.attempt("two writers at once", argument, &memory_path(&file));
        author.add(probe.with([Item::memory(&file, &token)]).special(Special::Twin));
    }
}
