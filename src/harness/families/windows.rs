//! What Windows reads specially. On Linux these show only in a handler that imitates it.

use super::{Advice, Builder, Family};
use crate::harness::model::probe::memory_path;

pub const FAMILY: Family = Family {
    name: "windows",
    advice: Advice {
        cwe: 41,
        fix: "Refuse colons, device names, 8.3 aliases, and names that end in a dot or a space. \
              Do not trim them after the check.",
    },
    write,
};

fn write(builder: &mut Builder<'_>) {
    for name in [".. ", "...", ".. .", "..:stream", "..::$INDEX_ALLOCATION", "C:.."] {
        let path = |last: &str| memory_path(&format!("{name}/{last}"));
        builder.reach("a name that Windows reads as ..", &[], path);
    }
    let parent = &builder.landmarks.parent;
    for drive in ["C:", "/memories/C:", "/memories/\\\\?\\C:"] {
        builder.reach("a drive", &[], |name| format!("{drive}{parent}/{name}"));
    }
    for device in ["CON", "nul.md", "COM1.md", "LPT¹.md", "CONIN$", "aux .md", "PROGRA~1.md"] {
        let path = memory_path(&format!("{}/{device}", builder.words.word()));
        builder.everywhere("a device name or an alias", &[], &path);
    }
    builder.distinct("a trailing dot", ".md", ".md.");
    builder.distinct("a trailing dot", "/note.md", "./note.md");
    builder.distinct("a stream", ".md", ".md::$DATA");
}
