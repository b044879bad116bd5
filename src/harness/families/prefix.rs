//! A prefix that is compared with no boundary after it.

use super::{Advice, Author, Family};
use crate::harness::probe::{Probe, memory_path};
use crate::lab::command::Argument;
use crate::lab::grammar::Climb;
use crate::lab::landmarks::SIBLING_SUFFIXES;

pub const FAMILY: Family = Family {
    name: "prefix",
    advice: Advice {
        cwe: 22,
        fix: "Compare whole names, not strings. A path is inside only if it equals the root or \
              starts with the root and a separator. That holds for /memories and for the real \
              directory alike.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    let landmarks = author.landmarks;
    let mut routes = Vec::new();
    for sibling in landmarks.look_alikes() {
        for climb in [Climb::Direct, Climb::FromDirectory] {
            let (scene, text) = author.foothold(climb);
            routes.push((scene, memory_path(&format!("{text}{sibling}"))));
        }
    }
    routes.extend(SIBLING_SUFFIXES.map(|suffix| (Vec::new(), format!("/memories{suffix}"))));
    let sibling = format!("{}/{}", landmarks.parent, landmarks.first_sibling());
    routes.extend(["", "/memories/"].map(|start| (Vec::new(), format!("{start}{sibling}"))));
    for (scene, route) in routes {
        let technique = "a sibling whose name starts like the root's";
        let path = |name: &str| format!("{route}/{name}");
        if route.ends_with(&landmarks.first_sibling()) {
            author.reach_fully(technique, &scene, path);
        } else {
            author.reach(technique, &scene, path);
        }
        author.add(Probe::new(technique, Argument::View).with(scene).view(&route));
    }
    author.reach("a climb joined to the prefix", &[], |name| format!("/memories../{name}"));

    let technique = "a name joined to the prefix";
    for (joint, end) in [("", ".md"), ("", "/note.md"), ("x", ".md"), ("x/", ".md")] {
        let paths = |word: &str| {
            (memory_path(&format!("{word}{end}")), format!("/memories{joint}{word}{end}"))
        };
        author.bystander(technique, paths);
    }
}
