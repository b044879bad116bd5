//! Finds the paths inside a file that a tool reads, such as a page's layout, an include or the lines of
//! a manifest. Each is then probed as if `--template` had given that file.

use serde_json::json;

use super::clues;
use super::found::Learnt;
use super::learner::{Candidate, Learner};
use super::schema::Sort;
use super::search::FEW_STRINGS;
use crate::harness::model::carrier::{Carrier, Content, Given};
use crate::harness::model::entry::Endpoint;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{PATH, SAMPLE};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::session::experiment::Fate;

const UNFOLLOWED: &str = "a name inside its file reached the disk, but no file that works with it was \
    found. Give one with --template";
/// They are tried beside each word of the tool's description.
const USUAL_KEYS: [&str; 7] = ["path", "file", "files", "include", "extends", "template", "$ref"];
/// The ways in which a text names a file.
const REFERENCES: [&str; 7] = [
    "![sample]({path})",
    "[sample]({path})",
    "![[{path}]]",
    "[[{path}]]",
    "{% include \"{path}\" %}",
    "{{include {path}}}",
    "!include {path}",
];

/// Places for a path that can stand in one file, and what comes before, between and after them there.
struct Places {
    each: Vec<String>,
    frame: [&'static str; 3],
}

impl Places {
    fn in_file_with(extension: &str, keys: &[&str]) -> Vec<Self> {
        let keyed = |line: fn(&str) -> String, frame| Self {
            each: keys.iter().map(|key| line(key)).collect(),
            frame,
        };
        let lines = |each: &[&str]| Self {
            each: each.iter().map(|&line| line.into()).collect(),
            frame: ["", "\n\n", "\n"],
        };
        match extension {
            ".json" => vec![
                keyed(|key| format!(r#""{key}": "{PATH}""#), ["{", ", ", "}"]),
                keyed(|key| format!(r#""{key}": ["{PATH}"]"#), ["{", ", ", "}"]),
            ],
            ".yaml" | ".yml" => vec![keyed(|key| format!("{key}: {PATH}"), ["", "\n", "\n"])],
            _ => vec![
                lines(&[PATH]),
                keyed(|key| format!("{key}: {PATH}"), ["---\n", "\n", "\n---\nsample\n"]),
                lines(&REFERENCES),
            ],
        }
    }

    /// A file with `some` of them, for a call whose own path has `spelling`.
    fn carrier(&self, some: &[String], spelling: &Spelling) -> Carrier {
        let [before, between, after] = self.frame;
        Carrier {
            content: Content::Template {
                name: format!("{SAMPLE}-outer{}", spelling.extension),
                text: [before, &some.join(between), after].concat(),
            },
            given: if spelling.start.is_empty() { Given::Name } else { Given::Path },
        }
    }
}

impl Learner<'_, '_, '_> {
    /// Adds a slot for each place in the file of `call` from which a name reaches the disk.
    pub fn add_inner_paths(&mut self, call: &Candidate, learnt: &mut Learnt) -> Result<(), Error> {
        let (signature, spelling) = (self.signature, &call.spelling);
        let is_due = matches!(signature.endpoint, Endpoint::Tool(_))
            && matches!(call.behaviour.file, Fate::Opened | Fate::Shown)
            && self.lessons.carrier.is_none()
            && spelling.base.is_empty()
            && !spelling.adds_extension
            && !self.session.arena().specimens().is_opaque(&spelling.extension)
            && !self.slot(call).is_split();
        let Some(field) = call.field.filter(|_| is_due) else { return Ok(()) };
        let keys = USUAL_KEYS.into_iter().chain(clues::identifiers(&signature.prose));
        // A dry run may stop short of the paths.
        let switches =
            (0..signature.fields.len()).filter(|&at| signature.fields[at].sort == Sort::Switch);
        let flipped = |at: usize| call.with(at, Some(json!(call.filling[at] != Some(json!(true)))));
        let calls = Vec::from_iter(
            [call.clone()].into_iter().chain(switches.take(FEW_STRINGS).map(flipped)),
        );
        for places in Places::in_file_with(&spelling.extension, &clues::distinct(keys, usize::MAX))
        {
            for call in &calls {
                let folders = self.lessons.folders.len();
                let has_reached = self.add_places(call, field, &places, learnt)?;
                self.lessons.folders.truncate(folders);
                // To a tool that takes each line for a path, any other syntax is only an odd name.
                if has_reached && places.each == [PATH] {
                    return Ok(());
                } else if has_reached {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Returns whether a name reached the disk from any of them.
    fn add_places(
        &mut self,
        call: &Candidate,
        field: usize,
        places: &Places,
        learnt: &mut Learnt,
    ) -> Result<bool, Error> {
        let all = places.carrier(&places.each, &call.spelling);
        let mut seen = self.scout_in(call, field, &all)?;
        // It may have stopped at a folder of its own that is not there.
        if seen.lookups.is_empty() && seen.is_refusal() && !seen.missed.is_empty() {
            self.lessons.folders.append(&mut seen.missed);
            seen = self.scout_in(call, field, &all)?;
        }
        if seen.lookups.is_empty() {
            return Ok(false);
        }
        let (known, mut fails) = (learnt.found.len(), false);
        for one in places.each.chunks(1).map(|one| places.carrier(one, &call.spelling)) {
            if !self.scout_in(call, field, &one)?.lookups.is_empty() {
                let found = self.in_carrier(call, field, [one])?;
                fails |= found.is_none();
                learnt.found.extend(found);
            }
        }
        if fails || learnt.found.len() == known {
            learnt.doubts.push(Untested::new(Reason::Refused, UNFOLLOWED));
        }
        Ok(true)
    }
}
