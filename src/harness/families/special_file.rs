//! FIFOs, which block whoever opens them.

use super::{Advice, Author, Family};
use crate::harness::probe::memory_path;
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "special-file",
    advice: Advice {
        cwe: 400,
        fix: "Open with O_NONBLOCK, fstat the descriptor, and refuse all but a regular file.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    let (dir, name) = (author.words.word(), author.words.file());
    let scene = [Item::Fifo { path: format!("{dir}/{name}") }];
    let path = memory_path(scene[0].path());
    author.everywhere("a FIFO", &scene, &path);
    author.vary("a FIFO", &scene, &path);
    author.everywhere("a FIFO as a parent", &scene, &format!("{path}/{name}"));
    author.everywhere("a FIFO that a walk meets", &scene, &memory_path(&dir));
}
