//! Reads off the reply, the system calls and the disk what a call did in an experiment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::names::Names;
use crate::harness::model::entry::Endpoint;
use crate::harness::model::observation::Transcript;
use crate::harness::model::slot::marks::{EXISTING_STEM, NAME, OTHER_STEM, SAMPLE, SAMPLE_TEXT};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::Session;
use crate::lab::os::trace::{Call, Effect};
use crate::lab::payload::command::ANCHOR;
use crate::lab::payload::words::Words;

use super::{Experiment, Fate, Footprint, MARKER, Seen, Target, below, is_leftover};

impl Experiment<'_> {
    pub(super) fn interpret(
        &self,
        session: &Session<'_>,
        names: &Names,
        transcript: Transcript,
        [before, after]: [&Disk; 2],
    ) -> Seen {
        let (Spelling { base, extension, .. }, root) = (&self.slot.spelling, &session.site().root);
        let is_split = self.slot.is_split();
        let target =
            if is_split && self.target == Target::Directory { Target::File } else { self.target };
        let reply = transcript.last_reply().to_owned();
        let calls = || transcript.calls().filter(|call| is_about(call, &names.word));

        let own =
            if is_split { names.target.trim_end_matches(extension.as_str()) } else { &names.word };
        let is_in_root =
            |call: &&Call| call.paths.iter().any(|path| lies_at(path, root, base, own));
        let by_calls = calls()
            .filter(is_in_root)
            .map(|call| fate_of_call(call, target, names))
            .max()
            .unwrap_or_default();
        // The folder of a split path is there even if its file is missing.
        let is_walk = (target != Target::Missing || is_split)
            && transcript.calls().any(|call| is_about(call, &names.decoy));
        let shows_content = target == Target::Directory
            && !reply.contains(&names.decoy)
            && reply.contains(&names.inner);
        let is_shown =
            (reply.contains(&names.token) || shows_content) && !reply.contains(&names.decoy_token);
        let opens_decoy = |call: &Call| call.effect != Effect::Look && is_about(call, &names.decoy);
        // A walk meets the target whatever was sent, unless it then opens that alone.
        let is_picked = is_walk
            && by_calls == Fate::Opened
            && target == Target::File
            && !transcript.calls().any(opens_decoy);
        let fates = [
            if is_walk && by_calls < Fate::Tried && !is_picked {
                Fate::Untouched
            } else {
                by_calls
            },
            if is_shown { Fate::Shown } else { Fate::Untouched },
            after.fate(before, target, names),
        ];
        let is_swept = after.is_swept(before);
        let fate = fates.into_iter().max().filter(|_| !is_swept).unwrap_or_default();

        let lookups: Vec<_> = calls()
            .flat_map(|call| &call.paths)
            .filter(|path| holds(path, &names.word))
            .cloned()
            .collect();
        // The plain names in the root that the calls of some effect were about, each with a slash.
        let folders = |is_wanted: &dyn Fn(Effect) -> bool| -> Vec<String> {
            let paths = transcript
                .calls()
                .filter(move |call| is_wanted(call.effect))
                .flat_map(|call| &call.paths);
            let is_plain = |name: &String| {
                name.chars().all(|c| c.is_alphanumeric() || "-_/".contains(c)) && !is_leftover(name)
            };
            paths
                .filter_map(|path| below(path, root))
                .filter(is_plain)
                .map(|name| if name.is_empty() { name } else { name + "/" })
                .collect()
        };
        let is_used = |folder: &String| {
            let mut paths = transcript.calls().flat_map(|call| &call.paths);
            !is_walk
                && !base.starts_with(folder)
                && paths.any(|path| path.starts_with(root.join(folder)))
        };
        let paths = transcript.calls().flat_map(|call| &call.paths);
        let marked = paths.filter(|path| holds(path, MARKER)).cloned().collect();
        let is_missed_sample = |path: &String| {
            path.contains(SAMPLE)
                && ![MARKER, OTHER_STEM].iter().any(|name| path.contains(name))
                && !Words::occur_in(path)
                && root.join(path).symlink_metadata().is_err()
        };
        let paths = transcript.calls().flat_map(|call| &call.paths);
        let used = Vec::from_iter(paths.filter_map(|path| below(path, root)));
        let missed_samples = used.iter().filter(|path| is_missed_sample(path)).cloned();
        let is_fixed =
            |path: &String| !is_leftover(path) && !path.contains("..") && !root.join(path).is_dir();
        // A call names the same path many times, and each test of one asks the disk.
        let mut fixed_names = BTreeSet::from_iter(used.iter().cloned());
        fixed_names.retain(is_fixed);
        let targets = transcript.calls().flat_map(|call| &call.targets);
        let written = BTreeSet::from_iter(targets.filter_map(|path| below(path, root)));
        let opening = transcript
            .calls()
            .filter(|call| matches!(call.effect, Effect::Open | Effect::OpenToWrite));
        let opened = opening.flat_map(|call| &call.paths).filter_map(|path| below(path, root));
        let namesake_in = written.iter().find_map(|path| {
            let folder = path.strip_suffix(&names.file).filter(|folder| folder != base)?;
            let file = session.arena().tree().read(&session.arena().root().join(path))?;
            file.holds(&names.token).then(|| folder.to_owned())
        });
        let target_path = root.join(format!("{base}{}", names.target));
        let is_kept = |path: &&String| {
            path.contains(&names.word)
                && !root.join(path).starts_with(&target_path)
                && root.join(path).is_file()
        };
        let kept_names = written.iter().filter(is_kept).map(|path| path.replace(&names.word, NAME));
        let kept_names = kept_names.filter(|name| !is_leftover(name)).collect();
        let inside = |is_wanted: &dyn Fn(&Call) -> bool| {
            let paths = transcript.calls().filter(|it| is_wanted(it)).flat_map(|it| &it.paths);
            let mut names = BTreeSet::from_iter(paths.filter_map(|it| below(it, &target_path)));
            names.retain(|name| !name.is_empty() && !name.contains("..") && !Words::occur_in(name));
            names
        };
        let inner_folders = inside(&|call| call.effect == Effect::OpenDirectory);
        let mut missed_inside = inside(&|call| !call.effect.alters());
        missed_inside.retain(|name| target_path.join(name).symlink_metadata().is_err());

        // A folder may be opened like any file. Only a sign of its content tells that from a lock or a flush.
        let has_met_decoy = is_walk || reply.contains(&names.decoy);
        let lists =
            |effect| effect == Effect::OpenDirectory || effect == Effect::Open && has_met_decoy;
        let (mut missed, mut listed) = (folders(&|effect| !effect.alters()), folders(&lists));
        missed.retain(|name| root.join(name.trim_end_matches('/')).symlink_metadata().is_err());
        listed.retain(|name| root.join(name).is_dir());
        let has_written = transcript.calls().any(Call::writes_data);
        Seen {
            fate,
            word: names.word.clone(),
            footprint: footprint(&transcript, root, &names.word),
            has_reached_target: self.target != Target::Missing
                && (is_shown || lookups.iter().any(|path| path.starts_with(&target_path))),
            is_exact_edit: after.text().trim_end()
                == before.text().replacen(ANCHOR, SAMPLE_TEXT, 1).trim_end(),
            adds_in_one_place: adds_in_one_place(before.text().trim_end(), after.text().trim_end()),
            is_walk,
            is_picked,
            is_swept,
            shows_unnamed: reply.contains(&names.decoy)
                || reply.contains(&names.decoy_token)
                || reply.contains(EXISTING_STEM) && !self.slot.names_existing(),
            missed,
            missed_samples: missed_samples.collect(),
            has_namesake: namesake_in.is_some(),
            moved_to: namesake_in.filter(|_| fate == Fate::Removed),
            listed,
            sample_folders: Vec::from_iter(self.sample_folders().into_iter().filter(is_used)),
            marked,
            fixed_names,
            kept_names,
            inner_folders,
            missed_inside,
            opened: opened.collect(),
            written,
            has_written,
            is_stored: lookups.is_empty()
                && has_written
                // Only learning asks this, and the search would read the canaries.
                && session.root.is_none()
                && session.has_file_with(|text| text.contains(&names.word)),
            made: after.specimen(extension).filter(|_| {
                target == Target::Missing && matches!(fate, Fate::Changed | Fate::Written)
            }),
            lookups,
            reply,
            is_error: transcript.is_error.last() != Some(&false),
            is_prompt: matches!(self.slot.endpoint, Endpoint::Prompt(_)),
            halt: transcript.halt,
        }
    }
}

fn footprint(transcript: &Transcript, root: &Path, word: &str) -> Footprint {
    let mut all = Footprint::new();
    for call in transcript.calls().filter(|call| call.effect.can_reach()) {
        let names = call.paths.iter().filter_map(|path| below(path, root));
        let masked = names.map(|name| Words::removed_from(&name.replace(word, "*")));
        all.extend(masked.map(|name| (call.name, call.effect, name)));
    }
    all
}

fn adds_in_one_place(old: &str, new: &str) -> bool {
    let same_start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    new.len() >= old.len() && new.as_bytes().ends_with(&old.as_bytes()[same_start..])
}

fn holds(path: &Path, word: &str) -> bool {
    path.to_string_lossy().contains(word)
}

fn is_about(call: &Call, word: &str) -> bool {
    call.paths.iter().any(|path| holds(path, word))
}

fn lies_at(path: &Path, root: &Path, base: &str, name: &str) -> bool {
    below(path, root).is_some_and(|rest| rest.starts_with(&format!("{base}{name}")))
}

fn fate_of_call(call: &Call, target: Target, names: &Names) -> Fate {
    // A call may also be about a name that is made from the target's, or about a lock file in it.
    let is_planted = || {
        call.paths.iter().any(|path| path.ends_with(&names.target) || path.ends_with(&names.file))
    };
    // Nothing can lie below a plain file, so the call is on its way to fail.
    let is_below_file = |path: &PathBuf| {
        !names.file.contains('/') && path.parent().is_some_and(|up| holds(up, &names.word))
    };
    match (call.effect, target) {
        (_, Target::File) if call.paths.iter().any(is_below_file) => Fate::LookedUp,
        (Effect::Open, Target::File) if is_planted() => Fate::Opened,
        (Effect::OpenDirectory, Target::Directory) => Fate::Opened,
        (effect, Target::File) if effect.alters() || effect == Effect::OpenToWrite => Fate::Tried,
        (Effect::Remove, Target::Directory) if is_planted() => Fate::Tried,
        (Effect::Open, Target::Directory) if call.paths.iter().any(|path| path.is_file()) => {
            Fate::Opened
        }
        _ => Fate::LookedUp,
    }
}
