//! Finds the folders that a call goes through, and the kinds of file that it has code for there. One that
//! counts the lines of each `*.py` in `src` meets no link but one of that kind, in that place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::clues::{self, COMMON_EXTENSIONS};
use super::learner::Learner;
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::link_places::LinkPlaces;
use crate::harness::model::slot::marks::SAMPLE;
use crate::harness::session::Session;
use crate::harness::session::experiment::{
    Experiment, Fate, Footprint, MARKER, Seen, Target, is_leftover,
};
use crate::lab::os::trace::Effect;
use crate::lab::payload::scene::Item;

/// Those that a walk may look for, beside the common ones and those that the subject names.
const MORE_EXTENSIONS: &str = ".md .txt .json .jsonl .tsv .rst .org .tex .conf .env .eml .ipynb .db .gz .bak \
    .c .h .cpp .cs .go .java .jsx .php .rb .rs .tsx .mp3 .mp4 .docx .xlsx";

pub(super) fn usual_extensions() -> impl Iterator<Item = &'static str> {
    [COMMON_EXTENSIONS, MORE_EXTENSIONS].into_iter().flat_map(str::split_whitespace)
}

/// See [`LinkPlaces::walked`].
pub(super) type Walked = BTreeMap<String, BTreeSet<String>>;

impl Learner<'_, '_, '_> {
    /// For a call that has a path.
    pub fn link_places(&mut self, call: &Candidate) -> Result<LinkPlaces, Error> {
        Ok(LinkPlaces {
            kept_names: self.observe(call, Target::File)?.kept_names.clone(),
            walked: self.walked_in_target(call)?,
            needs_specimen: call.behaviour.directory >= Fate::Opened
                && self.session.arena().specimens().has_directory(),
            ..LinkPlaces::default()
        })
    }

    fn walked_in_target(&mut self, call: &Candidate) -> Result<Walked, Error> {
        let own = || BTreeSet::from([call.spelling.extension.clone()]);
        let control = self.observe(call, call.behaviour.control().0)?;
        let mut walked =
            Walked::from_iter(control.inner_folders.iter().map(|it| (format!("{it}/"), own())));
        let slot = self.slot(call);
        if call.behaviour.directory == Fate::Untouched || slot.is_split() || slot.carrier.is_some()
        {
            return Ok(walked);
        }
        let usual = self.observe(call, Target::Directory)?;
        let missed = usual.missed_inside.iter().filter(|it| Path::new(it).extension().is_none());
        let inner = BTreeSet::from_iter(usual.inner_folders.iter().chain(missed));
        let top = (call.behaviour.directory >= Fate::Opened).then(String::new);
        for folder in top.into_iter().chain(inner.into_iter().map(|it| format!("{it}/"))) {
            let inside = self.one_of_each_kind(call, &folder);
            let seen = past_refusals(&inside, |inside| {
                self.run_apart(
                    call,
                    &Experiment { inside, ..Experiment::new(&slot, Target::Directory) },
                )
            })?;
            let mut heeded = heeded(&seen, &inside);
            let is_listed = seen.inner_folders.contains(folder.trim_end_matches('/'));
            heeded.extend(own().into_iter().filter(|_| is_listed));
            walked.entry(folder).or_default().extend(heeded);
        }
        walked.retain(|_, extensions| !extensions.is_empty());
        Ok(walked)
    }

    /// For a call that names no folder, and has listed some in the root or looked for them in vain. With that
    /// come the files that it looks for in each folder that it finds there.
    pub fn walked_in_root(
        &mut self,
        call: &Candidate,
        usual: &Seen,
    ) -> Result<(Walked, Vec<String>), Error> {
        let (mut walked, mut sought) = (Walked::new(), Vec::new());
        let (slot, own) = (self.slot(call), BTreeSet::from([call.spelling.extension.clone()]));
        for folder in BTreeSet::from_iter(usual.listed.iter().chain(&usual.missed)) {
            let nested = format!("{folder}{MARKER}-folder/");
            let files = self.one_of_each_kind(call, folder);
            let inner = self.one_of_each_kind(call, &format!("{nested}inner-"));
            let both = [&files[..], &inner[..]].concat();
            let seen = past_refusals(&both, |files| self.beside_files(call, &slot, files))?;
            let used = Vec::from_iter(seen.footprint.iter().map(|(_, _, path)| path));
            if !seen.listed.contains(folder) && seen.marked.is_empty() {
                continue;
            }
            let at_top = heeded(&seen, &files);
            let is_entered = seen.footprint.iter().any(|(_, effect, path)| {
                *effect == Effect::OpenDirectory && nested.strip_suffix('/') == Some(path)
            });
            if is_entered {
                walked.insert(nested.clone(), &(&heeded(&seen, &inner) - &at_top) | &own);
            }
            walked.insert(folder.clone(), &at_top | &own);
            let is_sought =
                |path: &&String| path.strip_prefix(&nested).is_some_and(|it| !is_leftover(it));
            sought.extend(used.into_iter().filter(is_sought).cloned());
        }
        Ok((walked, clues::distinct(sought, usize::MAX)))
    }

    /// `slot` is that of `call`, or starts with it.
    pub fn beside_files(
        &mut self,
        call: &Candidate,
        slot: &Slot,
        files: &[String],
    ) -> Result<Seen, Error> {
        let beside = Vec::from_iter(files.iter().map(|name| Item::memory(name, SAMPLE)));
        let experiment = Experiment { beside: &beside, ..Experiment::new(slot, Target::File) };
        let missing =
            BTreeSet::from_iter(files.iter().filter_map(|it| highest_missing(self.session, it)));
        let seen = self.run_apart(call, &experiment)?;
        missing.iter().try_for_each(|it| self.session.arena().tree().remove(it))?;
        Ok(seen)
    }

    /// The paths of files in `folder`.
    pub fn one_of_each_kind(&self, call: &Candidate, folder: &str) -> Vec<String> {
        let Self { signature, lessons, .. } = self;
        let of_fields =
            signature.fields.iter().map(|it| format!("{} {}", it.description, it.values[0]));
        let said = of_fields.chain([signature.prose.clone()]).flat_map(|it| clues::extensions(&it));
        let used = lessons.spellings.iter().chain([&call.spelling]).map(|it| it.extension.clone());
        let mut all =
            BTreeSet::from_iter(usual_extensions().map(String::from).chain(said).chain(used));
        all.extend(self.kinds_at_hand());
        all.iter()
            .filter(|it| !it.contains('/'))
            .map(|it| format!("{folder}{MARKER}{it}"))
            .collect()
    }
}

/// What planting `folder` would add to the root. It must go again, since a file of that name may be wanted.
pub(super) fn highest_missing(session: &Session<'_>, folder: &str) -> Option<PathBuf> {
    let (arena, place) = (session.arena(), session.arena().root().join(folder));
    place.ancestors().take_while(|it| arena.tree().read(it).is_none()).last().map(PathBuf::from)
}

/// What `run` shows beside `files`. If it gives up at one that it cannot parse, it is run again without that.
fn past_refusals(
    files: &[String],
    mut run: impl FnMut(&[String]) -> Result<Seen, Error>,
) -> Result<Seen, Error> {
    let (mut rest, mut marked, mut footprint) = (files.to_vec(), Vec::new(), Footprint::new());
    loop {
        let mut seen = run(&rest)?;
        footprint.append(&mut seen.footprint);
        let is_opened = |file: &String| seen.opened.iter().any(|it| Path::new(it).ends_with(file));
        let opened =
            |path: &PathBuf| rest.iter().position(|it| path.ends_with(it) && is_opened(it));
        let Some(last) = seen.marked.iter().rev().find_map(opened).filter(|_| seen.is_refusal())
        else {
            seen.marked.append(&mut marked);
            return Ok(Seen { footprint, ..seen });
        };
        let last = rest.remove(last);
        marked.extend(seen.marked.into_iter().filter(|path| path.ends_with(&last)));
    }
}

/// The extensions of those `files` that got more system calls than some other did.
pub(super) fn heeded(seen: &Seen, files: &[String]) -> BTreeSet<String> {
    let count = |file: &String| seen.marked.iter().filter(|path| path.ends_with(file)).count();
    let least = files.iter().map(count).min().unwrap_or_default();
    let heeded = files.iter().filter(|file| count(file) > least);
    heeded.filter_map(|file| Some(file.rsplit_once(MARKER)?.1.into())).collect()
}
