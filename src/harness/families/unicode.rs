//! Characters that normalising, best-fit conversion or stripping turns into a climb.

use super::{Advice, Builder, Family, sweep};
use crate::lab::payload::grammar::Climb;
use crate::lab::payload::spelling::Disguise::*;
use crate::lab::payload::spelling::Scope::{
    Digits, Dots, HalfOfDots, Marks, MarksInNames, Percents, Separators,
};
use crate::lab::payload::spelling::{BEST_FITS, INVISIBLES, Layer};

pub const FAMILY: Family = Family {
    name: "unicode",
    advice: Advice {
        cwe: 180,
        fix: "Use exactly the text that was checked: do not normalise, convert or strip it \
              afterwards. If code further down does, refuse whatever that turns into a climb, as \
              `pathwarden vendor`'s validator does.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let mut spellings: Vec<Vec<Layer>> = Vec::new();
    for disguise in [FullWidth, SmallForm, DotLeader, TwoDotLeader, VerticalLeader] {
        spellings.extend([Marks, Dots, Separators, HalfOfDots].map(|s| vec![Layer(disguise, s)]));
    }
    for disguise in [FullWidth, SmallForm] {
        spellings.push(vec![Layer(Backslash, Marks), Layer(disguise, Separators)]);
        spellings.push(vec![Layer(Backslash, Marks), Layer(disguise, Marks)]);
    }
    for n in (0..).take(BEST_FITS.len()) {
        spellings.push(vec![Layer(BestFit(n), Marks)]);
        spellings.push(vec![Layer(BestFit(n), Marks), Layer(Percent, Marks)]);
    }
    spellings.extend((0..).take(INVISIBLES.len()).map(|n| vec![Layer(Invisible(n), HalfOfDots)]));
    // NFKC turns a full-width yen sign into the one that best-fit conversion reads as `\`.
    builder.reach("full-width forms, then best-fit", &[], |name| format!("/memories/..￥{name}"));

    // A conversion to Latin-1 may keep only the low byte of a character.
    for climb in ["\u{12E}\u{12E}/", "..\u{12F}"] {
        builder.reach("characters cut to one byte", &[], |name| format!("/memories/{climb}{name}"));
    }

    // Chains, in which each misreading uncovers the work of the next.
    let starts = [Layer(FullWidth, Marks), Layer(DotLeader, Dots), Layer(Invisible(0), HalfOfDots)];
    let (encode, widen) = (Layer(Percent, MarksInNames), Layer(FullWidth, Percents));
    for start in starts {
        spellings.push(vec![start, encode]);
        spellings.push(vec![start, Layer(PercentU, MarksInNames)]);
        spellings.push(vec![start, encode, encode]);
        spellings.push(vec![start, encode, widen]);
    }
    let hide = Layer(Invisible(0), Percents);
    for outer in [widen, Layer(SmallForm, Percents), Layer(FullWidth, Digits), hide] {
        spellings.push(vec![Layer(Percent, Marks), outer]);
        spellings.push(vec![Layer(Percent, Marks), outer, encode]);
    }
    spellings.push(vec![Layer(Percent, Marks), Layer(Invisible(1), Percents)]);
    spellings.push(vec![Layer(Invisible(1), HalfOfDots), encode]);
    spellings.push(vec![Layer(Invisible(0), HalfOfDots), Layer(FullWidth, Marks)]);
    spellings.push(vec![Layer(Backslash, Marks), Layer(Invisible(0), HalfOfDots)]);
    spellings.push(vec![Layer(Backslash, Marks), Layer(FullWidth, Marks), encode]);
    for layers in &spellings {
        builder.climb(Climb::Direct, layers);
    }
    for start in starts {
        builder.climb(Climb::FromDirectory, &[start]);
    }
    builder.reach_fully("invisible characters", &[], |name| format!("/memories/.\u{200B}./{name}"));
    builder.reach_fully("full-width forms", &[], |name| format!("/memories/．．／{name}"));
    sweep::each(builder, sweep::UNICODE.chars());
}
