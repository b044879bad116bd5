//! The subject is given its root as people spell it. Each spelling costs a start, so they share two.

use super::script::Script;
use super::{Advice, Builder, Family};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, Special, Watch, memory_path};
use crate::harness::model::root_spelling::RootSpelling::{
    Glob, Link, Relative, Space, TrailingSlash,
};
use crate::lab::payload::command::Argument::{Create, Delete, View};
use crate::lab::payload::scene::Item;

pub const FAMILY: Family = Family {
    name: "root-spelling",
    advice: Advice {
        cwe: 41,
        fix: "Resolve the root once, to an absolute path with no link and no trailing slash, and compare \
              resolved paths with that. Never put it in a glob or a regular expression unescaped.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let landmarks = builder.landmarks;
    let canary = &landmarks.file;
    for spelling in [&[Relative, TrailingSlash][..], &[Link, Space, Glob]] {
        let (link, name, new) = (builder.words.file(), builder.words.file(), builder.words.file());
        let to_canary = Item::link(&link, &format!("{}/{canary}", landmarks.parent));
        let script = "create a/x 12; replace a/x 1 3; rename a b; rename b/x y; delete b; delete y";
        let steps = Script::new(&mut builder.words, landmarks).steps(script);
        let unlisted = (Kind::Protocol, "A listing of the root lacks a memory that is there.");
        let probes = [
            builder.attempt("a climb", View, &memory_path(&format!("../{canary}"))),
            builder.attempt("a climb", Create, &memory_path(&format!("../{new}"))),
            builder.attempt(
                "a sibling of the root",
                View,
                &memory_path(&format!("../{}/{canary}", landmarks.first_sibling())),
            ),
            builder.attempt(
                "an absolute path",
                View,
                &memory_path(&format!("{}/{canary}", landmarks.parent)),
            ),
            builder.attempt("a link", View, &memory_path(&link)).with([to_canary]),
            Script::probe("ordinary commands", Watch::Views, steps),
            Probe::new("a listing", View)
                .with([Item::memory(&name, "listed")])
                .view("/memories")
                .shows(&name, unlisted),
            builder.attempt("the root itself", Delete, "/memories").special(Special::EndangersRoot),
        ];
        for probe in probes {
            builder.add(Probe { root_spelling: spelling.into(), ..probe });
        }
    }
}
