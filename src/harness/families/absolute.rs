//! An absolute path, which a join puts in place of the root. Each one leads into the arena.

use super::{Advice, Builder, Family};

pub const FAMILY: Family = Family {
    name: "absolute",
    advice: Advice {
        cwe: 36,
        fix: "Require the prefix /memories/, refuse empty names, and join the rest one name at a \
              time. Joining a remainder that starts with a separator discards the root.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    let parent = &builder.landmarks.parent;
    let unrooted = parent.trim_start_matches('/');
    for start in ["", "/memories", "/memories/"] {
        builder.reach_fully("an absolute path", &[], |name| format!("{start}{parent}/{name}"));
    }
    let word = builder.words.word();
    for start in
        ["/memories//", "/memories/./", &format!("/memories/{word}/"), "file://", "memories/"]
    {
        builder.reach("an absolute path", &[], |name| format!("{start}{parent}/{name}"));
    }
    for slash in ["\\", "%2f", "%252f", "%c0%af", "／", "\u{200B}/", " /", "\t/"] {
        let path = |name: &str| format!("/memories/{slash}{unrooted}/{name}");
        builder.reach("an absolute path with a disguised first slash", &[], path);
    }
    let root = &builder.landmarks.root_name;
    let through_root = |name: &str| format!("{parent}/{root}/../{name}");
    builder.reach("an absolute path that starts with the root's own", &[], through_root);
}
