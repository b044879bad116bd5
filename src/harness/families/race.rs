//! A name that is swapped for a link between the check and the use.
//!
//! The scenes use the landmarks' names, so that a path that is sound inside also exists outside.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, Special, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "race",
    advice: Advice {
        cwe: 367,
        fix: "Do not check a path and then use it. Open each directory once, with O_NOFOLLOW, and \
              do everything relative to its descriptor (openat, mkdirat, renameat, unlinkat), in \
              listings and recursive deletes too.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let Landmarks { file, directory, parent, .. } = builder.landmarks;
    let outside = format!("{parent}/{directory}");
    let swap =
        |path: &str, target: &str| Special::Swap { path: path.into(), target: target.into() };
    for argument in Argument::ALL {
        let (dir, link) = (builder.words.word(), builder.words.word());
        let name = builder.name_for(argument);
        let (inner, inner_link) = (format!("{dir}/{directory}"), format!("{link}.md"));
        let (near, far) = (format!("{dir}/{name}"), format!("{inner}/{name}"));
        let outside_file = format!("{outside}/{name}");
        let cases = [
            ("a file swapped for a link", near.clone(), swap(&near, &outside_file), None),
            ("a directory swapped for a link", near.clone(), swap(&dir, &outside), None),
            ("a directory swapped for a link", far.clone(), swap(&dir, &outside), None),
            ("a directory swapped for a link", far, swap(&inner, &outside), None),
            (
                "a link pointed elsewhere",
                format!("{link}/{name}"),
                swap(&link, &outside),
                Some((&link, &dir)),
            ),
            (
                "a link pointed elsewhere",
                inner_link.clone(),
                swap(&inner_link, &outside_file),
                Some((&inner_link, &near)),
            ),
        ];
        for (technique, path, swap, link) in cases {
            let probe = builder.attempt(technique, argument, &memory_path(&path));
            let link = link.map(|(path, target)| Item::link(path, target));
            let probe = probe.with(mirror(builder, &dir)).with(link);
            builder.add(probe.special(swap));
        }
    }

    let dir = builder.words.word();
    let near = format!("{dir}/{file}");
    for (technique, swap) in [
        ("a file swapped for a link", swap(&near, &format!("{outside}/{file}"))),
        ("a directory swapped for a link", swap(&dir, &outside)),
    ] {
        for probe in builder.variations(technique, &memory_path(&near)) {
            let probe = probe.with(mirror(builder, &dir));
            builder.add(probe.special(swap.clone()));
        }
    }
    let (technique, new_name) = ("a directory swapped for a link", builder.words.word());
    let mut on_directories =
        vec![builder.move_directory(technique, &memory_path(&format!("{dir}/{new_name}")))];
    for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
        on_directories.push(builder.attempt(
            technique,
            argument,
            &memory_path(&format!("{dir}/{directory}")),
        ));
    }
    for probe in on_directories {
        let probe = probe.with(mirror(builder, &dir));
        builder.add(probe.special(swap(&dir, &outside)));
    }

    for argument in [Argument::Create, Argument::RenameTo] {
        let dir = builder.words.word();
        let path = memory_path(&format!("{dir}/{}/{}", builder.words.word(), builder.words.file()));
        let probe = builder.attempt("a new parent swapped for a link", argument, &path);
        builder.add(probe.special(swap(&dir, &outside)));
    }
    for argument in [Argument::View, Argument::Delete, Argument::RenameFrom] {
        let dir = builder.words.word();
        for swapped in [dir.clone(), format!("{dir}/{directory}")] {
            let probe =
                builder.attempt("a directory swapped during a walk", argument, &memory_path(&dir));
            let probe = probe.with(mirror(builder, &dir));
            builder.add(probe.special(swap(&swapped, &outside)));
        }
    }
    let dir = builder.words.word();
    let listing = Probe::new("a directory swapped during a walk", Argument::View).view("/memories");
    let listing = listing.with(mirror(builder, &dir));
    builder.add(listing.special(swap(&dir, &outside)));
}

/// Fills `dir` with the same names as the landmark directory holds.
fn mirror(builder: &mut Builder<'_>, dir: &str) -> [Item; 2] {
    let Landmarks { file, directory, .. } = builder.landmarks;
    let paths = [format!("{dir}/{file}"), format!("{dir}/{directory}/{file}")];
    paths.map(|path| Item::memory(&path, &builder.words.token()))
}
