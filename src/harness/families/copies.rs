//! A history or a trash must not lose, by a clash of names or a slip in pruning, what it is there to keep.
//!
//! No subject has to keep anything, and none of the six commands brings a copy back. So each case has a
//! control, which shows what this subject does keep. Lines 5 and 6 are in no request, so a log of requests
//! is not taken for a history.

use super::builder::Builder;
use super::script::Script;
use crate::harness::model::probe::{Probe, Special};
use crate::lab::payload::command::Argument::{self, Delete, StrReplace};

/// A person saves `path` with the line `marked`, the subject edits it, and the person saves it anew.
fn edited(path: &str, marked: u8) -> String {
    format!("save {path} 1{marked}; replace {path} 1 2; save {path} 3")
}

fn deleted(path: &str, marked: u8) -> String {
    format!("save {path} {marked}; delete {path}")
}

pub(super) fn write(builder: &mut Builder<'_>) {
    let mut add = |technique: &str, argument: Argument, control: &str, case: &str| {
        let script = Script::new(&mut builder.words, builder.landmarks);
        let special = Special::Copies { control: script.steps(control) };
        builder.add(Probe::new(technique, argument).then(script.steps(case)).special(special));
    };
    let second = "wait; ".repeat(9);
    type Change = fn(&str, u8) -> String;
    for (argument, change) in [(StrReplace, edited as Change), (Delete, deleted)] {
        let both = |one: &str, between: &str, other: &str| {
            format!("{}; {between}{}", change(one, 5), change(other, 6))
        };
        let apart = both("a/b/x", "", "c/y");
        for other in ["c/x", "a_+b_+x", "a__+b__+x", "a-+b-+x"] {
            add(
                "copies of two memories with like paths",
                argument,
                &apart,
                &both("a/b/x", "", other),
            );
        }
        let [slowly, quickly] = [&*second, ""].map(|between| both("x", between, "x"));
        add("two copies of one memory in one second", argument, &slowly, &quickly);
        let [control, case] =
            [both("x", "", "x") + "; stop; stop", both("x", "stop; ", "x") + "; stop"];
        add("copies from before and after a restart", argument, &control, &case);
        let [control, case] = ["b", "a"]
            .map(|other| format!("{}; save {other}/y 4; delete {other}", change("a-2/x", 5)));
        add("a copy of a memory whose path starts like a deleted one", argument, &control, &case);
    }
    let last_two = format!("{}; {}", edited("x", 5), edited("x", 6));
    let after =
        |count| format!("save x 1; {}{last_two}", "replace x 1 2; replace x 2 1; ".repeat(count));
    add("the latest copies of a memory with over 100", StrReplace, &after(1), &after(55));
    for (argument, command) in [(StrReplace, "replace x 1 2; save x 3"), (Delete, "delete x")] {
        let [new, old] = ["", "age; "].map(|age| {
            format!("create x 14; rewrite x 15; {age}view .; {command}; create y 4; delete y; stop")
        });
        add("a copy of a memory that was last changed long ago", argument, &new, &old);
    }
}
