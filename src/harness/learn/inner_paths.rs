//! Finds the paths inside a file that a tool reads, such as a page's layout, an include or the lines of
//! a manifest. Each is then probed as if `--template` had given that file.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::clues;
use super::found::Learnt;
use super::learner::Learner;
use super::notes::usual_front_matter;
use crate::harness::model::carrier::{Carrier, Content, Given};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::marks::{PATH, ROOT, SAMPLE};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::experiment::{Fate, MARKER, Seen};

const UNFOLLOWED: &str = "a name inside its file reached the disk, but no file that works with it was \
    found. Give one with --template, and {file} for its path";
const LOOKED_UP_OUTSIDE: &str = "a name inside its file was looked up outside the root";
/// They are tried beside each word of the tool's description.
const USUAL_KEYS: [&str; 10] =
    ["path", "file", "files", "include", "extends", "template", "$ref", "title", "name", "slug"];

/// Places for a path that can stand in one file, and the text around them there.
struct Places {
    each: Vec<String>,
    before: String,
    between: &'static str,
    after: &'static str,
    /// Whether the file is a note, which most tools read without following anything.
    is_in_note: bool,
}

impl Places {
    fn in_file_with(extension: &str, keys: &[&str], references: Vec<Vec<String>>) -> Vec<Self> {
        let places = |each, before: &str, between, after| Self {
            each,
            before: before.into(),
            between,
            after,
            is_in_note: false,
        };
        let in_note = |places| Self { is_in_note: true, ..places };
        let keyed = |line: fn(&str) -> String| Vec::from_iter(keys.iter().map(|key| line(key)));
        let in_yaml = || keyed(|key| format!("{key}: {PATH}"));
        match extension {
            ".json" => vec![
                places(keyed(|key| format!(r#""{key}": "{PATH}""#)), "{", ", ", "}"),
                places(keyed(|key| format!(r#""{key}": ["{PATH}"]"#)), "{", ", ", "}"),
            ],
            ".yaml" | ".yml" => vec![places(in_yaml(), "", "\n", "\n")],
            _ => {
                let line = places(vec![PATH.into()], "", "", "\n");
                let front_matter = in_note(places(in_yaml(), "---\n", "\n", "\n---\nsample\n"));
                let body = |each| in_note(places(each, &usual_front_matter(), "\n\n", "\n"));
                // A tool may name its output after the title.
                let heading = places(vec![format!("# {PATH}")], "", "", "\n\nsample\n");
                [line, heading, front_matter]
                    .into_iter()
                    .chain(references.into_iter().map(body))
                    .collect()
            }
        }
    }

    fn is_bare_line(&self) -> bool {
        self.each == [PATH]
    }

    fn text(&self, some: &[String]) -> String {
        [&self.before, &some.join(self.between), self.after].concat()
    }
}

/// A file with `text`, for a call whose own path has `spelling`.
fn carrier(text: String, spelling: &Spelling) -> Carrier {
    let name = format!("{}{SAMPLE}-outer{}", spelling.base, spelling.extension);
    let is_added_to = !spelling.base.is_empty() || spelling.adds_extension;
    let sent_as = is_added_to.then(|| spelling.spell(&memory_path(&name), ROOT));
    Carrier {
        content: Content::Template { name, text, sent_as },
        given: if spelling.start.is_empty() { Given::Name } else { Given::Path },
    }
}

fn has_bare_marker(path: &Path) -> bool {
    path.iter().any(|name| name.to_string_lossy().starts_with(MARKER))
}

impl Learner<'_, '_, '_> {
    /// Adds a slot for each place in the file of `call` from which a name reaches the disk.
    pub fn add_inner_paths(&mut self, call: &Candidate, learnt: &mut Learnt) -> Result<(), Error> {
        let (signature, spelling) = (self.signature, &call.spelling);
        let is_due = matches!(signature.endpoint, Endpoint::Tool(_))
            && call.behaviour.file >= Fate::Opened
            && call.behaviour.missing < Fate::Changed
            && self.lessons.carrier.is_none()
            && !self.session.arena().specimens().is_opaque(&spelling.extension)
            && !self.slot(call).is_split();
        let Some(field) = call.field.filter(|_| is_due) else { return Ok(()) };
        let keys = USUAL_KEYS.into_iter().chain(clues::identifiers(&signature.prose));
        let all_places = Places::in_file_with(
            &spelling.extension,
            &clues::distinct(keys, usize::MAX),
            self.references(),
        );
        let folders = self.lessons.folders.len();
        // A dry run may stop short of the paths, or only look at them.
        let flipped = signature.switches().map(|switch| call.flipped(switch));
        for call in [call.clone()].into_iter().chain(flipped) {
            let mut takes_any_line = false;
            for places in &all_places {
                let followed = self.followed(&call, field, places)?;
                let is_any = !followed.is_empty();
                for (text, marked) in followed {
                    // To a tool that takes each line for a name, any other syntax is only an odd one.
                    if !takes_any_line || marked.iter().any(|path| has_bare_marker(path)) {
                        self.add_place(&call, field, text, &marked, learnt)?;
                    }
                }
                takes_any_line |= is_any && places.is_bare_line();
            }
        }
        self.lessons.folders.truncate(folders);
        Ok(())
    }

    /// A text for each of `places` from which a name reaches the disk, with the paths that it gave.
    fn followed(
        &mut self,
        call: &Candidate,
        field: usize,
        places: &Places,
    ) -> Result<Vec<(String, Vec<PathBuf>)>, Error> {
        // One note with every place shows whether any is followed. That may be refused for one of them,
        // unless a note with none is refused alike.
        if places.is_in_note {
            let all = self.mark_in(call, field, &places.text(&places.each))?;
            let plain = usual_front_matter() + SAMPLE;
            if all.marked.is_empty()
                && (!all.is_refusal() || all.is_like(&self.mark_in(call, field, &plain)?, &[]))
            {
                return Ok(Vec::new());
            }
        }
        let mut followed = Vec::new();
        for text in places.each.chunks(1).map(|one| places.text(one)) {
            let marked = self.mark_in(call, field, &text)?.marked;
            followed.extend((!marked.is_empty()).then_some((text, marked)));
        }
        Ok(followed)
    }

    /// Sends `text` with [`MARKER`] for its path. Unlike a random name, that is no evidence if the tool
    /// looks for it among its own files.
    fn mark_in(&mut self, call: &Candidate, field: usize, text: &str) -> Result<Seen, Error> {
        let file = carrier(text.replace(PATH, &format!("{MARKER}.md")), &call.spelling);
        let mut seen = self.scout_in(call, field, &file)?;
        seen.missed.retain(|folder| !self.lessons.folders.contains(folder));
        // It may have stopped at a folder of its own that is not there.
        if seen.marked.is_empty() && seen.is_refusal() && !seen.missed.is_empty() {
            self.lessons.folders.append(&mut seen.missed);
            return self.scout_in(call, field, &file);
        }
        Ok(seen)
    }

    fn add_place(
        &mut self,
        call: &Candidate,
        field: usize,
        text: String,
        marked: &[PathBuf],
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        if marked.iter().any(|path| !path.starts_with(&self.session.site().root)) {
            learnt.doubts.push(Untested::new(Reason::OtherRoot, LOOKED_UP_OUTSIDE));
            return Ok(());
        }
        match self.in_carrier(call, field, [carrier(text, &call.spelling)])? {
            None => learnt.doubts.push(Untested::new(Reason::Refused, UNFOLLOWED)),
            Some(new) => learnt.add_unless_alike(new, self.has_own_code(call)),
        }
        Ok(())
    }
}
