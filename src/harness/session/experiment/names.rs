//! The random names and tokens of one experiment.

use super::{Experiment, Target};
use crate::harness::model::slot::marks::{EXISTING_STEM, OTHER_STEM};
use crate::lab::payload::words::Words;

/// The paths start at the slot's base.
pub(super) struct Names {
    pub word: String,
    /// The target's path, and what is sent for it.
    pub target: String,
    pub sent: String,
    /// The file that holds the target's token. In a directory, its stem is `inner`.
    pub file: String,
    pub inner: String,
    pub token: String,
    /// A look-alike of the target, which no call names.
    pub decoy: String,
    pub decoy_file: String,
    pub decoy_token: String,
    /// What the marks `{other}` and `{existing}` name.
    pub other: String,
    pub existing: String,
    pub existing_token: String,
}

impl Names {
    pub fn new(experiment: &Experiment<'_>, words: &mut Words) -> Self {
        let [word, decoy, inner] = [(); 3].map(|()| words.word());
        let [token, decoy_token, existing_token] = [(); 3].map(|()| words.token());
        let (extension, is_split) =
            (&experiment.slot.spelling.extension, experiment.slot.is_split());
        let (planted, sent) = experiment.endings.unwrap_or_default();
        let paths = |word: &str, ending: &str| {
            let nested = format!("{word}{ending}/{inner}{extension}");
            match experiment.target {
                _ if is_split => [nested.clone(), nested],
                Target::Directory => [format!("{word}{ending}"), nested],
                _ => [(); 2].map(|()| format!("{word}{ending}{extension}")),
            }
        };
        let ([target, file], [_, decoy_file]) = (paths(&word, planted), paths(&decoy, ""));
        let [sent, _] = if sent == "-" { paths(&word[1..], "") } else { paths(&word, sent) };
        // The other files of a split path lie in the same folder.
        let folder = if is_split { format!("{word}{planted}/") } else { String::new() };
        let [other, existing] =
            [OTHER_STEM, EXISTING_STEM].map(|stem| format!("{folder}{stem}{extension}"));
        Self {
            word,
            target,
            sent,
            file,
            inner,
            token,
            decoy,
            decoy_file,
            decoy_token,
            other,
            existing,
            existing_token,
        }
    }
}
