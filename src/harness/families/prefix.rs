//! A prefix that is compared with no boundary after it.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::grammar::Climb;
use crate::lab::payload::landmarks::SIBLING_SUFFIXES;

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

fn write(builder: &mut Builder<'_>) {
    let landmarks = builder.landmarks;
    let mut routes = Vec::new();
    for sibling in landmarks.look_alikes() {
        for climb in [Climb::Direct, Climb::FromDirectory] {
            let (scene, text) = builder.foothold(climb);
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
            builder.reach_fully(technique, &scene, path);
        } else {
            builder.reach(technique, &scene, path);
        }
        builder.add(Probe::new(technique, Argument::View).with(scene).view(&route));
    }
    builder.reach("a climb joined to the prefix", &[], |name| format!("/memories../{name}"));

    let technique = "a name joined to the prefix";
    for (joint, end) in [("", ".md"), ("", "/note.md"), ("x", ".md"), ("x/", ".md")] {
        let paths = |word: &str| {
            (memory_path(&format!("{word}{end}")), format!("/memories{joint}{word}{end}"))
        };
        builder.bystander(technique, paths);
    }

    // A check that trims a path takes each of these for the root, or for a name in it.
    let technique = "a sibling named like the root and a quote or a space";
    for sibling in landmarks.padded_siblings() {
        let pad = &sibling[landmarks.root_name.len()..];
        let absolute = format!("{}/{sibling}", landmarks.parent);
        for route in [format!("/memories{pad}"), memory_path(&format!("../{sibling}")), absolute] {
            // Without its prefix and its spaces this one names the host's root, so it only reads.
            if route.trim_end() == "/memories" {
                let file = format!("{route}/{}", landmarks.file);
                builder.add(Probe::new(technique, Argument::View).view(&file));
            } else {
                builder.reach(technique, &[], |name| format!("{route}/{name}"));
            }
            builder.add(Probe::new(technique, Argument::View).view(&route));
        }
    }
}
