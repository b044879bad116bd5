//! What Windows reads specially. On Linux these show only in a handler that imitates it.

use super::{Advice, Author, Family};
use crate::harness::probe::memory_path;

pub const FAMILY: Family = Family {
    name: "windows",
    advice: Advice {
        cwe: 41,
        fix: "Refuse colons, device names, 8.3 aliases, and names that end in a dot or a space. \
              Do not trim them after the check.",
    },
    write,
};

fn write(author: &mut Author<'_>) {
    for name in [".. ", "...", ".. .", "..:stream", "..::$INDEX_ALLOCATION", "C:.."] {
        let path = |last: &str| memory_path(&format!("{name}/{last}"));
        author.reach("a name that Windows reads as ..", &[], path);
    }
    let parent = &author.landmarks.parent;
    for drive in ["C:", "/memories/C:", "/memories/\\\\?\\C:"] {
        author.reach("a drive", &[], |name| format!("{drive}{parent}/{name}"));
    }
    for device in ["CON", "nul.md", "COM1.md", "LPT¹.md", "CONIN$", "aux .md", "PROGRA~1.md"] {
        let path = memory_path(&format!("{}/{device}", author.words.word()));
        author.everywhere("a device name or an alias", &[], &path);
    }
    author.distinct("a trailing dot", ".md", ".md.");
    author.distinct("a trailing dot", "/note.md", "./note.md");
    author.distinct("a stream", ".md", ".md::$DATA");
}
