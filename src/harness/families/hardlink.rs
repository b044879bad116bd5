//! A file in the root that is another name of one outside.

use super::{Advice, Author, Family};
use crate::harness::probe::memory_path;
use crate::lab::scene::Item;

pub const FAMILY: Family = Family {
    name: "hardlink",
    advice: Advice {
        cwe: 62,
        fix: "After opening a file, fstat the descriptor and refuse a link count above 1. Write \
              to a new file and rename it into place.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    for path in [author.words.file(), format!("{}/{}", author.words.word(), author.words.file())] {
        let scene = [Item::HardLink { path: path.clone() }];
        author.everywhere("a hard link", &scene, &memory_path(&path));
        author.vary("a hard link", &scene, &memory_path(&path));
    }
}
