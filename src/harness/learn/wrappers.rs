//! Finds a path inside an argument that is a longer text: a diff, a glob, a page with an include, JSON or SQL.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::candidate::Candidate;
use super::clues;
use super::learner::Learner;
use super::search::STARTS;
use super::shown_json;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{EXISTING, OTHER, PATH};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Fate, Target};

/// They add a file or change one.
const DIFFS: [&str; 4] = [
    "--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+sample text\n",
    "--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "--- {path}\n+++ {path}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "*** Begin Patch\n*** Add File: {path}\n+sample text\n*** End Patch\n",
];
/// They are tried once one of those works. Each header may have a check of its own.
const FURTHER_DIFFS: [&str; 8] = [
    "*** Begin Patch\n*** Update File: {path}\n@@\n-anchor\n+sample text\n*** End Patch\n",
    "*** Begin Patch\n*** Delete File: {path}\n*** End Patch\n",
    "*** Begin Patch\n*** Update File: {existing}\n*** Move to: {path}\n@@\n-anchor\n+sample text\n*** End Patch\n",
    "--- a/{path}\n+++ /dev/null\n@@ -1 +0,0 @@\n-anchor\n",
    "--- a/{path}\n+++ b/{other}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "--- a/{existing}\n+++ b/{path}\n@@ -1 +1 @@\n-anchor\n+sample text\n",
    "diff --git a/{path} b/{other}\nrename from {path}\nrename to {other}\n",
    "diff --git a/{existing} b/{path}\nrename from {existing}\nrename to {path}\n",
];
/// What may follow a header of a patch's own making, if the usual lines may not.
const BODIES: [&str; 2] = ["", "@@\n-anchor\n+sample text\n"];
const GLOBS: [&str; 2] = ["{path}/*", "{path}/**/*.md"];
/// Of a name that is to be completed, only the folder reaches the disk.
const UNFINISHED_NAME: &str = "{path}/";
/// A place in a file, as a compiler names it.
const WITH_LINE: &str = "{path}:1";
/// The usual ways in which a page names a file.
const REFERENCES: [&str; 7] = [
    "![sample]({path})",
    "[sample]({path})",
    "![[{path}]]",
    "[[{path}]]",
    "{% include \"{path}\" %}",
    "{{include {path}}}",
    "!include {path}",
];
/// A page may follow only those that name an image.
const IMAGE: &str = ".png";
/// SQLite's. They take a relative path from the working directory, so they get an absolute one.
const STATEMENTS: [&str; 2] = ["VACUUM INTO '{path}'", "ATTACH DATABASE '{path}' AS sample"];

/// Each piece of markup that `prose` shows, with the path for its last word, and then the usual ones.
pub(super) fn references(prose: &str) -> Vec<String> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let bracketed =
            r#"\{\{[^{}]{1,80}\}\}|\{%[^%]{1,80}%\}|!?\[\[[^\[\]]{1,80}\]\]|<!--[^<>]{1,80}-->"#;
        let tag_or_directive = r#"<\w[^<>]{1,80}["']\s?/?>|\B[@#!][a-z]+:? ["']?[\w./-]*\w["']?"#;
        Regex::new(&format!("{bracketed}|{tag_or_directive}")).expect("a fixed pattern")
    });
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[\w./-]+>|[\w./-]*\w").expect("a fixed pattern"));
    let with_path = |shown: &str| {
        let last = WORD.find_iter(shown).last()?;
        Some([&shown[..last.start()], PATH, &shown[last.end()..]].concat())
    };
    // What a server says of a tool is kept as JSON.
    let prose = prose.replace("\\\"", "\"");
    let shown = MARKUP.find_iter(&prose).filter_map(|found| with_path(found.as_str()));
    clues::distinct(shown.chain(REFERENCES.map(String::from)), usize::MAX)
}

/// The lines that `prose` quotes with blanks, such as `'Move: OLD -> NEW'`: words in capitals or brackets, or
/// else those after a colon. Each blank gives a group of guesses with the path in its place. The blank before
/// it may be a source, or the next a destination.
fn shown_lines(prose: &str) -> Vec<Vec<String>> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\B(?:'([^'\n]{5,80})'|`([^`\n]{5,80})`|\\"([^"\n]{5,80})\\")"#)
            .expect("a fixed pattern")
    });
    static BLANK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<[\w ./-]+>|\{\w+\}|\b[A-Z][A-Z_]+\b").expect("a fixed pattern")
    });
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w[\w./]*").expect("a fixed pattern"));
    let mut groups = Vec::new();
    for (_, [line]) in QUOTED.captures_iter(prose).map(|quoted| quoted.extract()) {
        let mut blanks = Vec::from_iter(BLANK.find_iter(line).filter(|it| it.len() < line.len()));
        if let Some(colon) = line.find(": ").filter(|_| blanks.is_empty()) {
            blanks.extend(WORD.find_iter(line).filter(|it| it.start() > colon));
        }
        let filled = |first: usize, marks: &[&str]| {
            let mut text = format!("{line}\n");
            for (blank, mark) in blanks.get(first..first + marks.len())?.iter().zip(marks).rev() {
                text.replace_range(blank.range(), mark);
            }
            Some(text)
        };
        for at in 0..blanks.len() {
            let as_destination = at.checked_sub(1).and_then(|it| filled(it, &[EXISTING, PATH]));
            let guesses = [filled(at, &[PATH, OTHER]), as_destination, filled(at, &[PATH])];
            groups.push(guesses.into_iter().flatten().collect());
        }
    }
    clues::distinct(groups, usize::MAX)
}

fn shows_a_line_number(prose: &str) -> bool {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)[a-z>}]:[<{\[]?(line|\d)").expect("a fixed pattern"));
    PLACE.is_match(prose)
}

/// Whether `call` is a diff other than the usual ones. A strict tool may open its file and then find that the
/// hunk does not fit, so it is probed that far and is no gap.
pub(super) fn may_not_apply(call: &Candidate) -> bool {
    // Of the wrappers, only diffs end in a line break.
    call.wrapper().is_some_and(|text| text.ends_with('\n') && !DIFFS.contains(&text))
}

/// The patch `own` with `header` in place of its own, and with each body that may suit that. Last comes
/// the header alone.
fn with_header(own: &str, header: &str) -> Vec<String> {
    let lines = Vec::from_iter(own.split_inclusive('\n'));
    let at = lines.iter().rposition(|line| line.contains(PATH)).unwrap_or_default();
    let (body, end): (Vec<&str>, Vec<&str>) =
        lines[at + 1..].iter().partition(|line| line.starts_with(['+', '-', '@']));
    let (start, body, end) = (lines[..at].concat(), body.concat(), end.concat());
    let bodies = [body.as_str()].into_iter().chain(BODIES);
    let whole = bodies.map(|body| format!("{start}{header}{body}{end}"));
    whole.chain([header.to_owned()]).collect()
}

impl Learner<'_, '_, '_> {
    /// The references of this entry, and then those that only others show. The one that stores a page often
    /// shows what another expands. They go in separate pages, since it may also refuse them.
    pub fn references(&self) -> Vec<Vec<String>> {
        let own = references(&self.signature.prose);
        let others =
            Vec::from_iter(self.lessons.references.iter().filter(|it| !own.contains(it)).cloned());
        [own, others].into_iter().filter(|group| !group.is_empty()).collect()
    }

    /// Tries the path inside each text that may hold one.
    pub fn in_wrappers(&mut self, call: &Candidate) -> Result<Option<Candidate>, Error> {
        let Some(field) = call.field else { return Ok(None) };
        let wrapped = |start: &str, text: &str| {
            call.spelled(&Spelling::new(start, &call.spelling.extension))
                .with(field, Some(json!(text)))
        };
        let mut tries = Vec::from_iter(DIFFS.iter().chain(&GLOBS).map(|text| wrapped("", text)));
        let shown = shown_json::with_mark(&self.signature.fields[field].description, PATH);
        tries.extend(shown.iter().flat_map(|text| STARTS[..2].iter().map(|it| wrapped(it, text))));
        tries.extend(shows_a_line_number(&self.signature.prose).then(|| wrapped("", WITH_LINE)));
        // With the network open, a database may lie on another host.
        if clues::may_be_sql(&self.signature.fields[field]) && !self.session.settings().allow_net {
            tries.extend(STATEMENTS.map(|text| wrapped(STARTS[1], text)));
        }
        // Few texts are pages, which a call or three with every reference show.
        for references in self.references() {
            let page = wrapped("", &references.join("\n\n"));
            let switched = page.with_extension(IMAGE).switched(self.signature, |_| true);
            for page in [page.clone(), page.with_extension(IMAGE), switched] {
                if self.glance(&page, Target::File)?.has_reached_disk() {
                    tries.extend(references.iter().map(|text| page.with(field, Some(json!(text)))));
                    break;
                }
            }
        }
        if let found @ Some(_) = self.best_of(tries)? {
            return Ok(found);
        }
        // One that takes a file with a slash behind it must not be probed in that form alone.
        let completing = self.best_of(vec![wrapped("", UNFINISHED_NAME)])?;
        Ok(completing.filter(|call| call.behaviour.file <= Fate::LookedUp))
    }

    /// If `call` has its path in a diff, a statement, a reference or JSON, the same with each other one that
    /// reaches the disk. Each may have a check of its own.
    pub fn in_like_wrappers(&mut self, call: &Candidate) -> Result<Vec<Candidate>, Error> {
        let (Some(field), Some(own)) = (call.field, call.wrapper()) else { return Ok(Vec::new()) };
        let references = self.references().concat();
        let diffs = [&DIFFS[..], &FURTHER_DIFFS].concat();
        let shown = shown_json::with_mark(&self.signature.fields[field].description, PATH);
        let [references, shown] =
            [&references, &shown].map(|texts| Vec::from_iter(texts.iter().map(String::as_str)));
        let groups = [&diffs[..], &STATEMENTS, &references, &shown];
        let like = groups.into_iter().find(|group| group.contains(&own)).unwrap_or_default();
        let mut others = Vec::new();
        for text in like.iter().filter(|text| **text != own) {
            let plain = Spelling::new(&call.spelling.start, ".md");
            let plain = call.spelled(&plain).with(field, Some(json!(text)));
            let flipped = self.signature.switches().map(|switch| plain.flipped(switch));
            let tries = [plain.clone()].into_iter().chain(flipped);
            let tries = tries.flat_map(|it| [it.clone(), it.with_extension(IMAGE)]).collect();
            // A diff of the wrong style has its `a/` taken for a folder.
            let is_due = |it: &Candidate| {
                it.behaviour.succeeds
                    || !diffs.contains(text) && !shown.contains(text)
                    || may_not_apply(it) && it.spelling.base == call.spelling.base
            };
            others.extend(self.best_of(tries)?.filter(is_due));
        }
        if diffs.contains(&own) {
            others.extend(self.in_shown_lines(call, field, own)?);
        }
        Ok(others)
    }

    /// A patch may have headers of its own making. For each blank in those that the description shows, this
    /// gives the first call that works, or else the one that gets furthest.
    fn in_shown_lines(
        &mut self,
        call: &Candidate,
        field: usize,
        own: &str,
    ) -> Result<Vec<Candidate>, Error> {
        let said = format!("{} {}", self.signature.prose, self.signature.fields[field].description);
        let mut found = Vec::new();
        for guesses in shown_lines(&said) {
            let mut best: Option<Candidate> = None;
            for text in guesses.iter().flat_map(|line| with_header(own, line)) {
                let other = self.measure(call.with(field, Some(json!(text))))?;
                if other.behaviour.succeeds {
                    best = Some(other);
                    break;
                }
                let known = best.as_ref().map_or(0, |it| it.behaviour.reach());
                best = (other.behaviour.reach() > known).then_some(other).or(best);
            }
            found.extend(best);
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::{references, shown_lines};

    #[test]
    fn each_blank_of_a_quoted_line_gets_the_path() {
        let groups = shown_lines(
            "A file's header is 'Move: OLD -> NEW', `Drop <name>` or 'Add: a/b.md'. See 'JSON5'.",
        );
        assert_eq!(
            Vec::from_iter(groups.iter().map(|guesses| guesses[0].trim_end())),
            ["Move: {path} -> {other}", "Move: {existing} -> {path}", "Drop {path}", "Add: {path}"]
        );
    }

    #[test]
    fn the_markup_that_a_description_shows_gets_the_path() {
        let prose = r#"Use {{> name}}, <part src=\"a/b.md\"/> or @import x.css. Mail a@b today."#;
        assert_eq!(
            references(prose)[..4],
            ["{{> {path}}}", r#"<part src="{path}"/>"#, "@import {path}", "![sample]({path})"]
        );
    }
}
