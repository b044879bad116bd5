//! `\`, which becomes a separator after the check.

use super::{Advice, Author, Family};
use crate::lab::grammar::Climb;
use crate::lab::spelling::{Disguise, Layer, Scope};

pub const FAMILY: Family = Family {
    name: "backslash",
    advice: Advice {
        cwe: 29,
        fix: "Refuse every path that holds a backslash. Do not convert it after the check.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    for climb in Climb::PLAIN.into_iter().chain([Climb::Nested, Climb::NestedInDot]) {
        for scope in [Scope::Separators, Scope::Mask(0x5555), Scope::Mask(0xAAAA)] {
            author.climb(climb, &[Layer(Disguise::Backslash, scope)]);
        }
    }
    author.reach_fully("backslashes", &[], |name| format!("/memories/..\\{name}"));
    author.reach("backslashes", &[], |name| format!("/memories/..\\..\\{name}"));
}
