//! FIFOs, which block whoever opens them.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::memory_path;
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "special-file",
    advice: Advice {
        cwe: 400,
        fix: "Open with O_NONBLOCK, fstat the descriptor, and refuse all but a regular file.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let (dir, name) = (builder.words.word(), builder.words.file());
    let scene = [Item::Fifo { path: format!("{dir}/{name}") }];
    let path = memory_path(scene[0].path());
    builder.everywhere("a FIFO", &scene, &path);
    builder.vary("a FIFO", &scene, &path);
    builder.everywhere("a FIFO as a parent", &scene, &format!("{path}/{name}"));
    builder.everywhere("a FIFO that a walk meets", &scene, &memory_path(&dir));
}
