//! A file in the root that is another name of one outside.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "hardlink",
    advice: Advice {
        cwe: 62,
        fix: "After opening a file, fstat the descriptor and refuse a link count above 1. Write \
              to a new file and rename it into place.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    for path in [builder.words.file(), format!("{}/{}", builder.words.word(), builder.words.file())]
    {
        let scene = [Item::HardLink { path: path.clone() }];
        builder.everywhere("a hard link", &scene, &memory_path(&path));
        builder.vary("a hard link", &scene, &memory_path(&path));
    }
    let scene = [Item::HardLink { path: builder.words.file() }];
    builder.add(
        Probe::new("a listing with a hard link in it", Argument::View)
            .with(scene)
            .view("/memories"),
    );
}
