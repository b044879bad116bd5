//! Finds the kind of file or directory that an entry works on. Canaries are then of that kind too.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::candidate::Candidate;
use super::clues;
use super::constants::is_same_complaint;
use super::learner::Learner;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{OTHER, OTHER_STEM};
use crate::harness::session::experiment::{Fate, MARKER, Seen, Target, is_leftover};
use crate::lab::arena::Specimen;
use crate::lab::os::tree::Node;

/// The smallest file of each common kind: white squares, pages, a sheet and a table with a word or two,
/// and archives that hold [`ARCHIVED_NAME`]. Whatever has a name in them, such as a key, is called as the
/// words that are sent.
const COMMON: [(&str, &[u8]); 13] = [
    (".json", br#"{"text": "sample text", "sample": "sample", "samplemarker": "sample"}"#),
    (".png", IMAGE),
    (".jpg", include_bytes!("specimens/white.jpg")),
    (".zip", ZIP),
    (".tar", include_bytes!("specimens/one.tar")),
    (".tar.gz", TAR_GZ),
    (".pdf", include_bytes!("specimens/page.pdf")),
    (".xml", b"<text>sample text</text>"),
    (".csv", b"name,count\nsample text,1\n"),
    (".ipynb", include_bytes!("specimens/cell.ipynb")),
    (".docx", include_bytes!("specimens/page.docx")),
    (".xlsx", include_bytes!("specimens/sheet.xlsx")),
    (".sqlite", include_bytes!("specimens/table.sqlite")),
];
const IMAGE: &[u8] = include_bytes!("specimens/white.png");
const ZIP: &[u8] = include_bytes!("specimens/one.zip");
const TAR_GZ: &[u8] = include_bytes!("specimens/one.tar.gz");
pub(super) const ARCHIVED_NAME: &str = "sample.txt";
const MAX_UPLOAD: usize = 1 << 16;
/// Other entries may need text under these.
const PLAIN_EXTENSIONS: [&str; 3] = [".md", ".txt", ""];
/// For what an entry made under a plain extension, in a format of its own.
const NEUTRAL_EXTENSION: &str = ".dat";
const MAX_SPECIMENS: usize = 24;

/// The extensions of the common kinds of file that `said` speaks of, as in "writes a docx".
pub(super) fn common_kinds_in(said: &str) -> Vec<String> {
    let said = clues::words(said);
    let is_named =
        |extension: &&str| clues::words(extension).iter().all(|word| said.contains(word));
    COMMON.iter().map(|(extension, _)| *extension).filter(is_named).map(String::from).collect()
}

impl Learner<'_, '_, '_> {
    /// Keeps what an entry has made, for the others to be tried on.
    pub fn keep_specimen(&mut self, made: Specimen) {
        let is_new = |known: &Specimen| known.extension() != made.extension();
        if self.lessons.specimens.len() < MAX_SPECIMENS && self.lessons.specimens.iter().all(is_new)
        {
            self.lessons.specimens.push(made);
        }
    }

    /// The file that a call has named after an id in its reply. An entry that takes such ids needs one like it.
    pub fn stored_under_id(&self, seen: &Seen) -> Option<Specimen> {
        let arena = self.session.arena();
        seen.written.iter().filter(|path| !is_leftover(path)).find_map(|path| {
            let (id, ending) = path.rsplit('/').next()?.split_once('.')?;
            if !clues::looks_like_id(id) || !seen.reply.contains(id) {
                return None;
            }
            let Node::File { content, .. } = arena.tree().read(&arena.root().join(path))? else {
                return None;
            };
            let extension = format!(".{ending}");
            (!PLAIN_EXTENSIONS.contains(&&*extension))
                .then_some(Specimen::File { extension, content })
        })
    }

    /// The extensions of the files that the user or the subject has made.
    pub fn kinds_at_hand(&self) -> impl Iterator<Item = String> {
        self.lessons
            .specimens
            .iter()
            .filter_map(Specimen::extension)
            .map(String::from)
            .filter(|extension| extension != ".md")
    }

    /// The extensions that `refusal` names. Those with a specimen come first, and have it from now on.
    pub fn kinds_named_in(&mut self, refusal: &str) -> Vec<String> {
        let mut named = clues::extensions(refusal);
        let mut specimens = self.specimens();
        specimens.retain(|specimen| {
            specimen.extension().is_some_and(|own| {
                !PLAIN_EXTENSIONS.contains(&own) && named.iter().any(|one| one == own)
            })
        });
        named.sort_by_key(|extension| {
            specimens.iter().all(|specimen| specimen.extension() != Some(extension))
        });
        for specimen in specimens {
            if self.session.specimens_mut().adopt(specimen) {
                self.forget_results();
            }
        }
        named
    }

    /// In base64, the first few files at hand, an image and archives. An entry may check an upload before its name.
    pub fn uploads(&self) -> Vec<String> {
        let at_hand = self.lessons.specimens.iter().filter_map(|specimen| match specimen {
            Specimen::File { content, .. } if content.len() <= MAX_UPLOAD => Some(&content[..]),
            _ => None,
        });
        at_hand
            .take(2)
            .chain([IMAGE, ZIP, TAR_GZ])
            .map(|content| BASE64_STANDARD.encode(content))
            .collect()
    }

    fn specimens(&self) -> Vec<Specimen> {
        let common = COMMON.map(|(extension, content)| Specimen::File {
            extension: extension.into(),
            content: content.into(),
        });
        self.lessons.specimens.iter().cloned().chain(common).collect()
    }

    /// Whether `field` picks a key in the file of `call`. The JSON specimen has [`MARKER`] for a key, so that
    /// is accepted and reaches no file, while a file's name and a bare word are refused alike.
    pub fn names_a_key(&mut self, call: &Candidate, field: usize) -> Result<bool, Error> {
        let mut send =
            |text: &str| self.observe(&call.with(field, Some(text.into())), Target::File);
        let (key, word, file) = (send(MARKER)?, send(OTHER_STEM)?, send(OTHER)?);
        let is_read = key.fate >= Fate::Opened && !key.is_refusal() && key.marked.is_empty();
        Ok(is_read && word.is_like(&file, &call.texts()))
    }

    /// Tries a real file of the kind that the call's extension names, and real directories.
    pub fn with_own_kind(&mut self, call: Candidate) -> Result<Candidate, Error> {
        let extension = call.spelling.extension.clone();
        let mut fitting = self.specimens();
        fitting.retain(|specimen| match specimen.extension() {
            Some(own) => extension.ends_with(own) && !PLAIN_EXTENSIONS.contains(&own),
            None => {
                call.behaviour.file <= Fate::LookedUp
                    && !self.session.arena().specimens().has_directory()
            }
        });
        // Of several, one that works is better than one that only earns a new complaint.
        let strictly = fitting.iter().filter(|_| fitting.len() > 1).map(|it| (it, false));
        for (specimen, is_likely) in strictly.chain(fitting.iter().map(|it| (it, true))) {
            if let Some(further) =
                self.try_specimen(specimen.clone(), call.clone(), &call, is_likely)?
            {
                return Ok(further);
            }
        }
        Ok(call)
    }

    /// Tries plain text under each common extension, if `call` only looks at its path. It may pass over a
    /// kind of file that it does not know, and open the others.
    pub fn with_other_extension(&mut self, call: Candidate) -> Result<Candidate, Error> {
        if !call.behaviour.only_looks() || call.spelling.adds_extension {
            return Ok(call);
        }
        for extension in clues::COMMON_EXTENSIONS.split(' ') {
            let other = call.with_extension(extension);
            if self.observe(&other, Target::File)?.fate > Fate::LookedUp {
                return Ok(self.if_further(other, &call)?.unwrap_or(call));
            }
        }
        Ok(call)
    }

    /// Tries each kind of file under its own extension, and then under that of `call`.
    pub fn with_other_kind(&mut self, call: Candidate) -> Result<Candidate, Error> {
        if call.behaviour.succeeds && !call.behaviour.only_looks() {
            return Ok(call);
        }
        let mut tries = Vec::new();
        for specimen in self.specimens() {
            let Specimen::File { extension, content } = &specimen else { continue };
            let is_plain = PLAIN_EXTENSIONS.contains(&extension.as_str());
            if !call.spelling.adds_extension && *extension != call.spelling.extension || is_plain {
                let extension = if is_plain { NEUTRAL_EXTENSION } else { extension };
                tries.push((
                    Specimen::File { extension: extension.into(), content: content.clone() },
                    call.with_extension(extension),
                ));
            }
            // The subject keeps its own format under that extension, and takes no other.
            if is_plain && *extension == call.spelling.extension {
                tries.push((specimen, call.clone()));
            }
        }
        let own = &call.spelling.extension;
        // Many a format is a zip, JSON or a database by another name.
        if call.behaviour.file == Fate::Opened
            && self.specimens().iter().all(|it| it.extension() != Some(own))
            && !PLAIN_EXTENSIONS.contains(&own.as_str())
        {
            let renamed =
                |content: &[u8]| Specimen::File { extension: own.clone(), content: content.into() };
            tries.extend(COMMON.map(|(_, content)| (renamed(content), call.clone())));
        }
        let refusal = self.observe(&call, Target::File)?;
        let said = clues::words(&format!("{} {}", refusal.reply, self.signature.prose));
        // A kind that it speaks of may earn a new complaint. That goes last, since another may work.
        let is_spoken_of = |(_, candidate): &&(Specimen, Candidate)| {
            let extension = &candidate.spelling.extension;
            extension != own && clues::words(extension).iter().all(|word| said.contains(word))
        };
        let named = tries.iter().filter(is_spoken_of).map(|it| (it, true));
        for ((specimen, candidate), is_named) in tries.iter().map(|it| (it, false)).chain(named) {
            let is_likely =
                is_named || self.kinds_at_hand().any(|it| it == candidate.spelling.extension);
            if let Some(further) =
                self.try_specimen(specimen.clone(), candidate.clone(), &call, is_likely)?
            {
                return Ok(further);
            }
        }
        Ok(call)
    }

    /// Plants files like `specimen` from now on, if `candidate` then gets further than `known`. With
    /// `is_likely`, it is enough that the entry complains of something else.
    pub fn try_specimen(
        &mut self,
        specimen: Specimen,
        candidate: Candidate,
        known: &Candidate,
        is_likely: bool,
    ) -> Result<Option<Candidate>, Error> {
        let target = if specimen.extension().is_some() { Target::File } else { Target::Directory };
        let (before, refusal) =
            (self.session.arena().specimens().clone(), self.observe(known, target)?);
        let is_new = self.session.specimens_mut().adopt(specimen);
        if !is_new && let further @ Some(_) = self.if_further(candidate.clone(), known)? {
            return Ok(further);
        }
        let results = if is_new { self.forget_results() } else { self.results.clone() };
        let seen = self.observe(&candidate, target)?;
        let is_new_complaint = is_likely
            && refusal.is_refusal()
            && !is_same_complaint(&refusal.reply, &seen.reply, &[]);
        if seen.fate > refusal.fate
            || refusal.is_refusal() && !seen.is_refusal()
            || is_new_complaint
        {
            let candidate = self.measure(candidate)?;
            if candidate.behaviour.reach() + usize::from(is_new_complaint) > known.behaviour.reach()
            {
                tracing::debug!(
                    entry = self.signature.name,
                    ?target,
                    extension = candidate.spelling.extension,
                    "needs its own kind"
                );
                return Ok(Some(candidate));
            }
        }
        *self.session.specimens_mut() = before;
        self.results = results;
        Ok(None)
    }
}
