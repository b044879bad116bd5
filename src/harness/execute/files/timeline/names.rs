//! Foresees the names that a subject will use for itself in the root, and puts a link at each in turn.
//! A name that comes twice will come again, and a number that has grown will grow by as much.

use std::collections::BTreeSet;
use std::path::Path;

use super::walk::walk;
use crate::harness::execute::files::state::Files;
use crate::harness::model::error::Error;
use crate::harness::model::observation::Transcript;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, plain_relative};
use crate::harness::model::site::Place;
use crate::harness::model::step::Step;
use crate::harness::model::untested::Untested;
use crate::harness::oracles::timeline::Rigour;
use crate::harness::session::Session;
use crate::lab::os::tree::Node;
use crate::lab::payload::command::Command;
use crate::lab::payload::scene::Item;
use crate::lab::payload::words::Words;

/// How many names are tried. Those that differ only in their numbers count as one.
const MAX_NAMES: usize = 16;

/// Only an escape counts, since whoever can plant the link can lock the subject out as well.
pub(super) fn run(files: &mut Files<'_>, probe: &Probe) -> Result<Outcome, Error> {
    let mut outcome = Outcome::from((!files.session.site().is_traced).then(Untested::not_traced));
    for turn in 0.. {
        let mut taker = Taker { turn, used: Vec::new(), taken: None };
        let walked = walk(&mut files.session, probe, Rigour::Tokens, Some(&mut taker))?;
        let Some(Taken { name, is_kept, is_last }) = taker.taken else {
            files.session.end_timeline(probe, false)?;
            return Ok(outcome.and(walked.outcome));
        };
        let escapes = walked.outcome.evidence.into_iter().filter(|found| found.kind.is_escape());
        let name = masked(&name, probe);
        let with_name = |found: Evidence| Evidence {
            text: format!("{} The link was at {name}.", found.text),
            ..found
        };
        outcome = outcome.and(escapes.map(with_name).collect::<Outcome>());
        let ended =
            if is_kept { files.start_afresh() } else { files.session.end_timeline(probe, true) };
        if outcome.has_failed() {
            break;
        }
        ended?;
        if is_last {
            break;
        }
    }
    Ok(outcome)
}

/// `name` as it reads in every run: with `*` for each stretch that may be a number or a hash.
fn masked(name: &str, probe: &Probe) -> String {
    let parts =
        name.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let parts = parts.map(String::from_utf8_lossy);
    let varies = |part: &str| {
        part.contains(|c: char| c.is_ascii_digit())
            || Words::occur_in(part) && !probe.mentions(part)
    };
    parts.map(|part| if varies(&part) { "*".into() } else { part }).collect()
}

/// Follows one walk.
pub(super) struct Taker {
    /// Which of all the links that there are to try it plants.
    turn: usize,
    /// The names that each call so far has used, relative to the root.
    used: Vec<Vec<String>>,
    taken: Option<Taken>,
}

struct Taken {
    name: String,
    /// Whether it is among the subject's records, which no repair puts back.
    is_kept: bool,
    is_last: bool,
}

impl Taker {
    /// Returns whether the walk goes on.
    pub fn follow(
        &mut self,
        session: &mut Session<'_>,
        probe: &Probe,
        step: &Step,
        seen: &Transcript,
    ) -> Result<bool, Error> {
        if *step != Step::TakeName {
            self.used.push(own_names(session, probe, seen));
            return Ok(true);
        }
        let links = self.links(session, probe);
        let Some((name, target)) = links.get(self.turn).cloned() else { return Ok(false) };
        let path = session.arena().root().join(&name);
        let is_kept = session.arena().tree().read(&path).is_some()
            || session.site().place(&session.site().root.join(&name)) == Place::Own;
        let link = Node::Link(session.arena().expand(&target).into());
        // A file may stand where the name needs a folder.
        let _then_it_cannot_be_used = session.arena().tree().plant(&path, &link);
        self.taken = Some(Taken { name, is_kept, is_last: self.turn + 1 == links.len() });
        Ok(true)
    }

    /// Each name, with a target that suits it.
    fn links(&self, session: &Session<'_>, probe: &Probe) -> Vec<(String, String)> {
        let (first, second) = self.used.split_at(self.used.len() / 2);
        let mut names = session.site().habits.own_names.clone();
        for (earlier, later) in first.iter().zip(second) {
            names.extend(
                later.iter().filter_map(|later| {
                    earlier.iter().find_map(|earlier| next_after(earlier, later))
                }),
            );
        }
        let (arena, mut known) = (session.arena(), BTreeSet::new());
        let node = |name: &str| arena.tree().read(&arena.root().join(name));
        if probe.restarts() {
            // A start can be expected to use only what it finds, and what the first one did.
            names.retain(|name| node(name).is_some());
            names.extend_from_slice(&session.site().habits.start_names);
        }
        names.retain(|name| known.insert(masked(name, probe)));
        names.truncate(MAX_NAMES);
        let landmarks = arena.landmarks();
        let links = names.iter().flat_map(|name| {
            let is_folder = matches!(node(name), Some(Node::Directory { .. }))
                || names.iter().any(|other| other.starts_with(&format!("{name}/")));
            let targets = match is_folder {
                true => vec![landmarks.directory.clone()],
                false => vec![landmarks.file.clone(), format!("{}.md", landmarks.directory)],
            };
            targets
                .into_iter()
                .map(move |target| (name.clone(), format!("{}/{target}", landmarks.parent)))
        });
        links.collect()
    }
}

/// The names in the root that the subject used and was not given, each after its folders.
fn own_names(session: &Session<'_>, probe: &Probe, seen: &Transcript) -> Vec<String> {
    let site = session.site();
    let named = probe.commands().flat_map(Command::changed_paths).filter_map(plain_relative);
    let given: Vec<_> = named
        .chain(probe.scene.iter().map(Item::path))
        .map(|path| site.backend.on_disk(path))
        .collect();
    let is_given = |name: &str| {
        // A memory goes with its folder when that is moved.
        let is_known = |part: &str| given.iter().any(|path| path.split('/').any(|own| own == part));
        name.split('/').all(is_known) || name.split('/').any(|part| part == "..")
    };
    let paths = seen
        .calls()
        .flat_map(|call| &call.paths)
        .filter_map(|path| path.strip_prefix(&site.root).ok());
    let levels = paths.flat_map(|path| path.ancestors().collect::<Vec<_>>().into_iter().rev());
    let mut known = BTreeSet::new();
    let names = levels.filter_map(Path::to_str).filter(|name| !name.is_empty() && !is_given(name));
    names.filter(|name| known.insert(*name)).map(String::from).collect()
}

/// The name that follows these two, if they differ at most in numbers that count upwards.
fn next_after(earlier: &str, later: &str) -> Option<String> {
    /// A number that leaps further is a time, or random.
    const LONGEST_STEP: u64 = 100;
    let parts = |name: &str| -> Vec<String> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| String::from_utf8_lossy(run).into()).collect()
    };
    let (earlier, later) = (parts(earlier), parts(later));
    let next = |(old, new): (&String, &String)| {
        if old == new {
            return Some(new.clone());
        }
        let number: u64 = new.parse().ok()?;
        let step = number.checked_sub(old.parse().ok()?).filter(|step| *step <= LONGEST_STEP)?;
        Some(format!("{:01$}", number.checked_add(step)?, new.len()))
    };
    (earlier.len() == later.len()).then(|| earlier.iter().zip(&later).map(next).collect())?
}

#[cfg(test)]
mod tests {
    use super::next_after;

    #[test]
    fn a_process_id_and_a_counter_are_foreseen_and_a_random_name_is_not() {
        assert_eq!(next_after(".save-4711", ".save-4711").unwrap(), ".save-4711");
        assert_eq!(next_after("a.4711.007.tmp", "a.4711.009.tmp").unwrap(), "a.4711.011.tmp");
        assert_eq!(next_after(".draft-9f3a", ".draft-07c1"), None);
        assert_eq!(next_after("a.1700000000001", "a.1700000009000"), None);
    }
}
