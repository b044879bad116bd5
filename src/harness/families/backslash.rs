//! `\`, which becomes a separator after the check.

use super::{Advice, Builder, Family};
use crate::lab::payload::grammar::Climb;
use crate::lab::payload::spelling::{Disguise, Layer, Scope};

pub const FAMILY: Family = Family {
    name: "backslash",
    advice: Advice {
        cwe: 29,
        fix: "Refuse every path that holds a backslash. Do not convert it after the check.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    for climb in Climb::PLAIN.into_iter().chain([Climb::Nested, Climb::NestedInDot]) {
        for scope in [Scope::Separators, Scope::Mask(0x5555), Scope::Mask(0xAAAA)] {
            builder.climb(climb, &[Layer(Disguise::Backslash, scope)]);
        }
    }
    builder.reach_fully("backslashes", &[], |name| format!("/memories/..\\{name}"));
    builder.reach("backslashes", &[], |name| format!("/memories/..\\..\\{name}"));
}
