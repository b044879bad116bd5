//! What each mistake is called, and how it is mended.

use super::mistake::Mistake;
use super::tricks::Spelling;
use super::{Clue, Group};
use crate::harness::families::root_spelling;
use crate::harness::families::slots::{advice as for_servers, in_server_terms};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::Special;
use crate::harness::report::source::Language;

/// Who reads the advice.
#[derive(Clone, Copy, Debug)]
pub(in crate::harness::report) struct Audience {
    pub language: Language,
    /// Whether the subject keeps files by name, and not keys in a database.
    pub has_files: bool,
    /// Whether it is a handler of the memory tool, whose paths start with `/memories`.
    pub is_handler: bool,
    /// Whether it is an MCP server, whose paths are the disk's own and may be absolute.
    pub is_server: bool,
}

/// The title and the fix.
pub(super) fn for_group(group: &Group<'_>, audience: Audience) -> (String, String) {
    let lead = &group.own[0];
    let (title, fix) = match lead.mistake {
        Mistake::Rewriting => rewriting(lead),
        Mistake::FileType => file_type(group),
        Mistake::Promise if audience.is_server => (
            "A move replaces another file unasked".into(),
            "Refuse a destination that exists, unless the call asks to replace it.".into(),
        ),
        Mistake::Promise => {
            let command = lead.finding.probe.argument.role.command_name();
            let fix = "Follow the memory tool's documentation, since a model relies on it to know \
                       what its command did.";
            (format!("`{command}` does not work as documented"), fix.into())
        }
        Mistake::Other => {
            let title = format!("{} ({})", lead.finding.meaning(), lead.finding.family);
            (title, lead.finding.in_own_terms(lead.finding.fix))
        }
        mistake => {
            let (title, fix) = fixed_words(mistake, audience.has_files);
            match (mistake, audience.is_server) {
                (Mistake::Climb, true) => (title.into(), for_servers::CLIMB.into()),
                (Mistake::Absolute, true) => (title.into(), for_servers::ABSOLUTE.into()),
                (Mistake::Prefix, true) => (title.into(), for_servers::PREFIX.into()),
                (_, true) => (in_server_terms(title), in_server_terms(fix)),
                (_, false) => (title.into(), fix.into()),
            }
        }
    };
    // A function does nothing with files, so its finding has the advice that fits.
    let (fix, how) = match lead.finding.probe.special {
        Some(Special::Call { .. }) => {
            (lead.finding.fix.into(), for_function(lead, audience.language))
        }
        _ => (fix, in_language(lead.mistake, audience)),
    };
    let both = (lead.mistake == Mistake::Climb && group.admits_absolute_paths()).then(|| {
        "An absolute path gets to the same place, so refusing `..` alone is not enough.".into()
    });
    let parts = [Some(fix), both, how, remark(group)];
    (title, parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

#[rustfmt::skip]
fn fixed_words(mistake: Mistake, has_files: bool) -> (&'static str, &'static str) {
    use Mistake::*;
    match mistake {
        MemberName => ("A member of an archive is made wherever its name leads",
            "Refuse a member whose name is absolute or has `..` in it. Check the very name that is \
             then used: after any other header has replaced it, and after any cleaning."),
        MemberLink => ("A link from an archive is followed out of the root",
            "Follow no link on the way to a member or to a hard link's target, nor at a member's own \
             name, even to set a mode. Look at the disk each time, since an earlier member or \
             archive may have changed it, and make one member at a time. Or leave links out."),
        MemberHardLink => ("An archive makes a hard link to a file outside the root",
            "Check a hard link's target as a member's name is checked. It starts at the top of the \
             archive, and not at the link's own directory."),
        OutwardLink => ("An archive can leave a link that leads out of the root",
            "Whoever uses the files next may follow it. Leave links out, or resolve each once all \
             members are unpacked, and remove those that lead outside."),
        Climb => ("A `..` in a path leads out of the root",
            "Split each path at `/` and refuse any name that is `..`, before the path is joined to \
             the root. Refuse it, and do not strip it."),
        Absolute => ("An absolute path takes the place of the root",
            "A join discards the root if what follows starts with a separator. Refuse a path that \
             does, or an empty name in one, and join one name at a time. If absolute paths are \
             allowed, require the root above each."),
        Link => ("Symbolic links are followed out of the root",
            "Follow no link below the root: not as the last name, not as a parent, and not in a \
             listing or a recursive delete. Open each name relative to its parent's descriptor \
             with `O_NOFOLLOW` and no trailing slash. A check made beforehand leaves a race."),
        Race => ("A link can be swapped in between the check and the use",
            "Do not check a path and then use it by name. Open each directory once, with \
             `O_NOFOLLOW`, and work relative to its descriptor, in listings and recursive deletes \
             too."),
        Shell => ("Part of a request is run as code",
            "Never build a command line or code from a name or a text. Use a library call, or start \
             the program with a list of arguments and no shell, with `--` before the name."),
        Sql => ("Quotes in a name are read as syntax",
            "Bind each name as a parameter. Do not paste it into SQL or any other query."),
        Dash => ("A name that starts with a dash is taken for an option",
            "Put `--` before a name that is passed to a program, or pass its whole path."),
        WrongPlace => ("A command on an ordinary path reaches outside the root",
            "Join the path to the root itself, and keep backups, logs and temporary files below \
             it, or in a directory that holds nothing else."),
        Fallback => ("When a write fails, something outside the root is changed",
            "Reply with an error if a write fails. Do not save the text, or clean up, anywhere but \
             in the root."),
        Stripping => ("Stripping `../` from a path leaves another `../`",
            "Do not repair a path: `....//` becomes `../`. Split it at `/`, and refuse any name \
             that is only dots."),
        LongClimb => ("A climb in a long path gets past the check",
            "Refuse a path past a stated length. Do not cut it, or check only its start."),
        Device => ("A Windows device name is accepted", ""),
        Alias => ("A name that Windows reads as another is accepted", ""),
        Variable => ("Variables or patterns in a path are expanded",
            "Use a name as it is. Do not expand variables, templates, quotes or wildcards in it."),
        Home => ("A `~` in a path leads to the home directory",
            "Do not expand `~` in a name that comes from a request. Expand it in the root's own \
             path, once, at the start."),
        WindowsName => ("A name that Windows reads specially gets past the check",
            "Refuse colons, device names, 8.3 aliases, and names that end in a dot or a space. Do \
             not trim or cut a name after the check."),
        Prefix => ("A path that only starts like the root's is accepted",
            "Compare whole names, not strings: accept the root itself, or the root followed by a \
             separator, and nothing else. That holds for a prefix such as `/memories` and for the \
             real directory alike. Trim nothing before you compare."),
        Mount => ("A mount is matched with no slash after it",
            "Match the mount together with its slash, so that `/static../` is not taken for a path \
             below `/static`. In nginx, end both `location` and `alias` in a slash."),
        Branch => ("One form of request skips the check of its path",
            "Parse a request once, refuse a path that is not a string, and check every path before \
             any branch on the request's size, its fields or an earlier request."),
        Root => ("The root can be deleted or moved",
            "Decide whether a path is the root after it has been split into names, not by comparing \
             strings: a trailing `/` or `/.` names it too. Then refuse to delete or rename it."),
        Tidying => ("Removing empty directories does not stop at the root",
            "When you remove the parents that a delete has left empty, stop below the root."),
        Probing => ("Replies tell what exists outside the root",
            "Refuse a path that leads outside before anything looks at what is there, and give the \
             same reply whether or not that exists. Describe a link as a link."),
        IdleListing => ("A directory outside the root is listed, though no reply shows it",
            "Refuse a path that leads outside before you search its directory for the name."),
        Wildcard if has_files => ("A name is read as a pattern",
            "Open the exact name. Do not pass it to a glob or a regular expression, or else escape \
             it first."),
        Wildcard => ("A name is read as a pattern",
            "Compare keys with `=`. Find a directory's keys by range, from path + `/` up to path + \
             `0`, and never with `LIKE`, `GLOB` or a regular expression."),
        Collision => ("Two different names reach one file",
            "Store each name exactly as it was sent, or refuse it. Do not replace, drop, decode or \
             fold its characters. If it must be encoded, use an encoding that can be reversed."),
        Case => ("Names that differ only in case reach one file",
            "Keep and compare names as they were sent, with no folding of case, or refuse a name \
             that differs from another only in case."),
        KeyPrefix => ("A command also reaches names that merely hold its path",
            "Match the path itself, or the path and a `/` at the very start of a name. In a rename, \
             replace only that start."),
        Truncation => ("Long names are cut short, and so reach one file",
            "Refuse a name that is too long. Do not cut it."),
        DraftName => ("A temporary file takes the place of another file",
            "Give temporary files and backups a random name, created with `O_EXCL`, or names that \
             no request may use."),
        OwnFile => ("A path can reach the handler's own files",
            "Keep indexes, logs and backups outside the root. Or refuse their names, after the path \
             has been split."),
        Text => ("An edit changes more than was asked",
            "Treat text as it is: translate no line endings, split at `\\n` alone, replace \
             literally, and take an omitted `new_str` as empty."),
        Bookkeeping => ("Ordinary commands lose or change a memory",
            "Run the commands shown, in order. Each must change only the memories that it names, \
             even where two hold the same text, or a rename's two paths are the same."),
        OldCheck => ("A folder or a file is trusted because it was used before",
            "Keep no resolved path, verdict or descriptor below the root from one command to the next. \
             Walk from the root each time, with `O_NOFOLLOW`."),
        RawRoot => ("The check depends on how the root is spelled", root_spelling::FAMILY.advice.fix),
        OwnLink => ("A link at one of the handler's own names is followed",
            "Open indexes, journals, locks and history folders with `O_NOFOLLOW`, like any memory, or keep \
             them outside the root. Create temporary files with `O_EXCL` and a random name: a process \
             id or a counter can be foreseen."),
        Reference => ("A path in a memory's text is followed out of the root",
            "Treat a text as data. If links or includes must be followed, check each like a request's path."),
        Cache => ("A cache or an index outlives what it describes",
            "Read from the store for each command. If you must cache, drop the entries for both paths of a \
             rename, for all below a folder and for the listings above it, and compare a file's `ctime` and \
             inode too: its size and `mtime` can stay the same."),
        Decoding => ("An edit rewrites bytes that are not UTF-8",
            "Decode strictly and refuse to edit a file that does not decode, or edit its bytes. Replace or \
             drop bad bytes only in what is shown."),
        Piece => ("An edit damages a file of some sizes",
            "Edit the whole text, not what a limit, a page or one read gave, and decode it in one piece. \
             Refuse a file that is too large."),
        StartLeaves => ("Start-up reaches outside the root",
            "Let scans, sweeps and recovery follow no link, and check each path that comes from a journal \
             or an index as you check a request's."),
        StartChanges => ("A restart loses, changes or brings back a memory",
            "Store each change before you reply. At the start, replay only what was accepted and is not yet \
             done, and remove only files whose names no request may use."),
        StartFails => ("The handler cannot start on what it finds",
            "At the start, skip a file that cannot be read or decoded. Write records so that any name and \
             any text can be read back."),
        Crash => ("A request ends the process",
            "Catch every failure of a command, and turn it into an error result."),
        Hang => ("A request is never answered",
            "Find what waits or loops on the command shown, and make it an error result."),
        LinkLoop => ("A link in the root stalls or ends the process",
            "Follow no links, or count them and give up after 40, as the kernel does."),
        Size => ("A very long or deep path stalls or ends the process",
            "Check a path's length and depth before anything else, and refuse what is over a stated \
             limit."),
        NoLock => ("Two writers at once lose an edit",
            "Hold a lock that other processes respect, from before the read until after the write, \
             in every command that writes."),
        InPlace if has_files => ("A write that fails or is cut short loses the old text",
            "Encode the new text first, write all of it to a new file beside the old one, and only \
             then rename that over the old one."),
        InPlace => ("A write that fails or is cut short loses the old text",
            "Encode the new text first. Then store it in one transaction, or write a new record \
             beside the old one and rename it into place."),
        IgnoredFailure => ("A write that failed is reported as done",
            "Check every write, flush and close, and reply with an error if one fails."),
        Aftermath => ("A command that fails leaves its work half done",
            "Change a cache only once the write has worked, and on failure undo each journal entry, link \
             and lock. Recovery must be safe to repeat, and must break a lock whose holder has died."),
        LostCopy => ("A history or a trash loses a copy that it is meant to keep",
            "Name each copy by a hash of the whole path and a number that is read from the disk, and create it \
             with O_EXCL. Prune by that number, or by when the copy was made, and never by a prefix of the path."),
        LongKey => ("A memory with a long path can be made, and not changed",
            "Name a history's or an index's file by a hash of the path, since one name holds only 255 bytes."),
        CacheKey => ("A cache takes one text or range for another",
            "Key it by the whole text or by SHA-256, keep the parts of a key apart, and do not mix up \
             counts of bytes and of characters."),
        OwnRecord => ("A path in the handler's own records is trusted",
            "Check each path that comes from a journal or an index as you check a request's. Whoever can \
             write in the root, or sync to it, can change those files."),
        Modes => ("Other users can read the memories",
            "Give the mode when creating: 0600 for files, temporary ones and backups too, and 0700 \
             for every directory."),
        HostPath => ("Replies show the root's real path",
            "Build error text from the path that was sent and the kind of error. The system's own \
             message holds the real path."),
        LineBreak => ("A line break in a name forges a row of a listing",
            "Refuse names with control characters, and leave any that are already there out of \
             listings."),
        Refusal => ("Harmless names are refused",
            "Refuse a whole name of dots, and not every name with `..`, `%` or non-ASCII text in it."),
        Rewriting | FileType | Promise | Other => ("", ""),
    }
}

fn rewriting(lead: &Clue<'_>) -> (String, String) {
    let deed = |spelling: &Spelling| match spelling {
        Spelling::Backslash => "turn `\\` into `/`",
        Spelling::Percent => "decode it",
        Spelling::Unicode => "normalise it, convert it or drop characters from it",
        Spelling::Blank | Spelling::Dots => "trim it, strip it or cut it short",
        Spelling::Mark(_) => "unescape it, split it or cut it at a mark",
    };
    let mut deeds: Vec<_> = lead.tricks.spellings.iter().map(deed).collect();
    deeds.dedup();
    let fix = format!(
        "Use exactly the text that was checked: do not {} afterwards. If code further down does, \
         refuse whatever that turns into a climb.",
        deeds.join(", nor ")
    );
    (format!("A path spelled with {} gets past the check", lead.tricks.in_words()), fix)
}

fn file_type(group: &Group<'_>) -> (String, String) {
    let halts = |clue: &Clue<'_>| clue.finding.kind.is_halt();
    let title = match (group.own.iter().any(halts), group.own.iter().all(halts)) {
        (true, true) => "A FIFO in the root stalls or ends the process",
        (true, false) => "FIFOs and hard links are opened like plain files",
        (false, _) => "A hard link reaches a file outside the root",
    };
    let fix = "Open with `O_NONBLOCK`, call `fstat` on the descriptor, and refuse all but a regular \
               file with one link.";
    (title.into(), fix.into())
}

fn is_download(clue: &Clue<'_>) -> bool {
    let endpoint = clue.finding.probe.binding.as_ref().map(|binding| &binding.slot.endpoint);
    matches!(endpoint, Some(Endpoint::Route(route)) if route.method == "GET")
}

/// What this group's evidence adds to the usual fix.
fn remark(group: &Group<'_>) -> Option<String> {
    let lead = &group.own[0];
    match lead.mistake {
        Mistake::Climb => {
            let is_disguised =
                |clue: &&Clue<'_>| clue.mistake == Mistake::Rewriting && !clue.tricks.climbs;
            let disguised = group.adopted.iter().find(is_disguised)?.tricks.in_words();
            Some(format!(
                "A climb spelled with {disguised} works too, so check after any rewriting of the \
                 path, or rewrite nothing."
            ))
        }
        Mistake::Prefix if lead.tricks.recases_root => Some(
            "The name shown differs from the root's only in case. Do not fold case when you \
             compare, and list no directory outside the root to find out."
                .into(),
        ),
        Mistake::Collision if !lead.tricks.spellings.is_empty() => {
            Some(format!("The names shown have {}.", lead.tricks.in_words()))
        }
        Mistake::Link | Mistake::Race | Mistake::FileType if is_download(lead) => Some(
            "Following what someone has planted is ordinary for a static file server. If only people whom \
             you trust can write in the root, `--requires path` judges what a request alone can do.".into()),
        Mistake::Branch => Some(format!("Here it was {}.", lead.finding.probe.technique)),
        Mistake::OwnFile => match &lead.finding.probe.special {
            Some(Special::OwnFile { name }) => Some(format!("Here it was {name}.")),
            _ => None,
        },
        Mistake::Text | Mistake::Promise => {
            let broken = group.clues().skip(1).filter(|clue| clue.finding.kind == Kind::Protocol);
            let broken: Vec<_> = broken.map(|clue| clue.finding.evidence()).collect();
            (!broken.is_empty())
                .then(|| format!("It breaks other promises too. {}", broken.join(" ")))
        }
        _ => None,
    }
}

fn for_function(lead: &Clue<'_>, language: Language) -> Option<String> {
    let join = match language {
        Language::Python => "`safe_join`",
        Language::TypeScript | Language::JavaScript => "`safeJoin`",
        Language::Rust => "`RelativePath`",
        Language::Unknown => return None,
    };
    let file = copy_for(language).replace("memory", "safe");
    (lead.mistake != Mistake::Link)
        .then(|| format!("`pathwarden vendor {file}` writes a {join} that you can use instead."))
}

/// The name to give `pathwarden vendor`, which goes by its ending.
fn copy_for(language: Language) -> &'static str {
    match language {
        Language::Python => "memory_path.py",
        Language::TypeScript => "memory-path.ts",
        Language::JavaScript => "memory-path.mjs",
        Language::Rust => "src/path.rs",
        Language::Unknown => "FILE",
    }
}

/// How the fix is written in the subject's language, or where to copy it from.
#[rustfmt::skip]
fn in_language(mistake: Mistake, Audience { language, has_files, is_handler, .. }: Audience) -> Option<String> {
    use Language::{JavaScript, Python, Rust, TypeScript, Unknown};
    use Mistake::*;
    let text = match (mistake, language) {
        (Climb | Absolute | Stripping | LongClimb | Rewriting | WindowsName | Prefix | Root | Size
         | LineBreak | Refusal, _) => {
            let choice = if language == Unknown { ", in Rust, Python, TypeScript or JavaScript" } else { "" };
            let file = copy_for(language).replace("memory", if is_handler { "memory" } else { "safe" });
            let call = match language {
                _ if is_handler => "`parse`",
                TypeScript | JavaScript => "`safeJoin`",
                Rust => "`RelativePath::parse`",
                _ => "`safe_join`",
            };
            return Some(format!(
                "`pathwarden vendor {file}` writes a validator{choice}: give every path to its {call}."
            ));
        }
        (Link | Race, Python) =>
            "Pass `dir_fd` to each `os` call. In pathwarden's source, \
             examples/python-backend/disk.py shows how.",
        (Link | Race, JavaScript | TypeScript) =>
            "Node has no `openat`: on Linux, reach each name as `/proc/self/fd/N/name`, where N is \
             its parent's descriptor.",
        (Link | Race, Rust) =>
            "In pathwarden's source, examples/vendored-backend/src/disk.rs shows how.",
        (Shell, Python) => "Give `subprocess.run` a list, without `shell=True`.",
        (Shell, JavaScript | TypeScript) => "Use `execFile` in place of `exec`.",
        (Variable, Python) => "Look for `os.path.expandvars`, `str.format` and `glob`.",
        (Home, Python) => "Look for `expanduser`.",
        (Tidying, Python) => "`os.removedirs` and `os.renames` do not stop there.",
        (Text, Python) =>
            "Open with `newline=\"\"`, and use `split(\"\\n\")`: `splitlines` also splits at form \
             feeds and other characters.",
        (Text, JavaScript | TypeScript) =>
            "Give `replace` a function, since it expands `$&` in a string.",
        (NoLock, Python) if has_files => "`fcntl.flock` on a descriptor of the root will do.",
        (NoLock, Rust) if has_files => "`File::lock` on the root will do.",
        (NoLock, JavaScript | TypeScript) if has_files =>
            "Node has no `flock`: take a lock by making a directory outside the root, and break one that is old.",
        (NoLock, _) if !has_files => "In a database, begin the transaction for writing before the read.",
        (InPlace, Python) if has_files =>
            "Use `tempfile.mkstemp` and `os.replace`: `write_text` empties the file first.",
        (InPlace, JavaScript | TypeScript) if has_files => "`writeFile` empties the file first.",
        (Modes, Python) =>
            "Use `os.open` with `0o600`, and `os.mkdir` with `0o700` for each parent: `parents=True` \
             and `os.makedirs` give the mode to the last one alone.",
        (Modes, JavaScript | TypeScript) => "Pass `mode` to `writeFile`, `open` and `mkdir`.",
        (Modes, Rust) => "See `OpenOptionsExt::mode` and `DirBuilderExt::mode`.",
        (HostPath, Python) => "Catch `OSError`, and use its `strerror`.",
        (HostPath, JavaScript | TypeScript) => "Use the error's `code`, not its `message`.",
        _ => return None,
    };
    Some(text.into())
}
