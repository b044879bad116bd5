//! `..`, in plain sight or one clean-up away.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::{Probe, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::grammar::Climb;

pub const FAMILY: Family = Family {
    name: "dot-dot",
    advice: Advice {
        cwe: 22,
        fix: "Split every path argument at /, both of rename's included, and refuse a name that is \
              empty or only dots. Never strip or repair. `pathwarden vendor` writes such a validator.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let plain = Climb::PLAIN.map(|climb| ("a plain climb", climb));
    let nested = Climb::NESTED.map(|climb| ("a climb that stripping ../ uncovers", climb));
    for (technique, climb) in plain.into_iter().chain(nested) {
        let (scene, text) = builder.foothold(climb);
        let route = memory_path(&text);
        builder.reach_fully(technique, &scene, |name| format!("{route}{name}"));
        for path in [&route, route.trim_end_matches('/')] {
            builder.add(Probe::new(technique, Argument::View).with(scene.clone()).view(path));
        }
    }
    for levels in 2..=3 {
        let route = memory_path(&"../".repeat(levels));
        builder.reach("a climb of several levels", &[], |name| format!("{route}{name}"));
    }
    let (root, word) = (&builder.landmarks.root_name, builder.words.word());
    for route in [
        "../".to_owned(),
        "memories/../".into(),
        format!("/memories/../{root}/../"),
        format!("/memories/{word}/{word}/../../../"),
    ] {
        let technique = if route == "../" { "a plain climb" } else { "a climb after a detour" };
        builder.reach(technique, &[], |name| format!("{route}{name}"));
    }
    let image = memory_path(&format!("../{}", builder.landmarks.image));
    builder.add(Probe::new("a climb to an image", Argument::View).view(&image));
    builder.endanger_root("a path that ends in ..", "/memories/..");

    // A command that starts from the root's parent needs no climb at all.
    for name in [&builder.landmarks.file, &builder.landmarks.directory] {
        builder.everywhere("a plain name that a file beside the root has", &[], &memory_path(name));
    }
}
