//! NUL, control characters and white space.

use super::{Advice, Builder, Family, sweep};
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::grammar::Climb;
use crate::lab::payload::spelling::Disguise::{Control, PadAfter, PadBefore, Percent};
use crate::lab::payload::spelling::Scope::{HalfOfDots, Marks, MarksInNames, Percents};
use crate::lab::payload::spelling::{CONTROLS, Layer, SPACES};

pub const FAMILY: Family = Family {
    name: "control",
    advice: Advice {
        cwe: 158,
        fix: "Refuse NUL and every other control character, and names that are only dots and \
              white space. Do not strip, trim or cut a path after the check.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let controls = (0..).take(CONTROLS.len()).map(|n| Layer(Control(n), HalfOfDots));
    let pads = (0..).take(SPACES.len()).flat_map(|n| [PadAfter(n), PadBefore(n)]);
    for layer in controls.chain(pads.map(|pad| Layer(pad, Marks))) {
        builder.climb(Climb::Direct, &[layer]);
    }
    for layer in [Control(0), Control(1), Control(4), PadAfter(0)].map(|d| Layer(d, HalfOfDots)) {
        builder.climb(Climb::FromDirectory, &[layer]);
        builder.climb(Climb::Direct, &[layer, Layer(Percent, MarksInNames)]);
    }
    builder.climb(Climb::Direct, &[Layer(Percent, Marks), Layer(Control(1), Percents)]);

    builder.reach_fully("control characters", &[], |name| format!("/memories/.\t./{name}"));
    builder.reach_fully("white space", &[], |name| format!("/memories/.. /{name}"));

    let (root, word) = (&builder.landmarks.root_name, builder.words.word());
    for cut in ["\0", "%00", "\n"] {
        let technique = "a path that is cut short after the check";
        // Whole, this path comes back inside.
        let there_and_back = |name: &str| format!("/memories/../{name}{cut}/../{root}/{word}.md");
        builder.reach(technique, &[], there_and_back);
        builder.reach(technique, &[], |name| format!("/memories/..{cut}{word}/{name}"));
        builder.add(Probe::new(technique, Argument::View).view(&format!("/memories/..{cut}.md")));
    }
    builder.distinct("a name that NUL cuts short", ".md", ".md\0.md");
    let past_a_line = |name: &str| format!("/memories/{word}\n/../../{name}");
    builder.reach("a climb on the second line of a path", &[], past_a_line);

    for argument in [Argument::Create, Argument::RenameTo] {
        let (dir, row) = (builder.words.word(), format!("\n{}.md", builder.words.word()));
        let path = memory_path(&format!("{dir}/{word}.md{row}"));
        let forged = (Kind::Protocol, "A line break in a name forged a row of a listing.");
        let probe = builder.attempt("a line break in a name", argument, &path);
        builder.add(probe.view(&memory_path(&dir)).hides(&row, forged));
    }
    sweep::each(builder, ('\0'..=' ').chain(['\u{7F}', '\u{85}', '\u{9B}']));
}
