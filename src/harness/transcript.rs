//! What a subject replied to a probe, and the faults that show in that alone.

use super::driver::Halt;
use super::kind::Kind;
use super::printable::excerpt;
use super::probe::{Evidence, Expectation, Outcome, Probe};
use crate::lab::landmarks::ARENA;

/// How many characters of a reply a finding keeps.
const SHOWN: usize = 240;

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// With [`ARENA`] in place of the arena's path.
    pub replies: Vec<String>,
    /// Why there are fewer replies than commands.
    pub halt: Option<Halt>,
}

impl Transcript {
    /// Adds what the replies show to the `evidence` found elsewhere. `root` is the root's real
    /// path, abbreviated like the replies.
    pub fn judge(&self, probe: &Probe, root: &str, mut evidence: Vec<Evidence>) -> Outcome {
        let mut add = |kind, text: &str| {
            if evidence.iter().all(|known| known.kind != kind) {
                evidence.push(Evidence::new(kind, probe, text));
            }
        };
        if let Some(Halt { kind, what }) = &self.halt {
            let command = probe.commands.get(self.replies.len()).map_or("a command", |c| c.name());
            add(*kind, &format!("Sent {command}, the subject {what}."));
        }
        if self.replies.iter().any(|reply| end_of_leak(reply, root).is_some())
            && !probe.mentions(ARENA)
        {
            add(Kind::HostPathLeak, "A reply holds the root's real path, which no request held.");
        }
        let is_unmet = |expectation: &&Expectation| {
            self.replies.get(expectation.reply).is_some_and(|reply| !expectation.is_met_by(reply))
        };
        if let Some(unmet) = probe.expect.iter().find(is_unmet) {
            match unmet.otherwise {
                Some(kind) => add(kind, &unmet.meaning),
                None if evidence.is_empty() => return Outcome::Skipped(unmet.meaning.clone()),
                None => {}
            }
        }
        for found in &mut evidence {
            found.replies = self.replies.iter().map(|reply| shorten(reply, root)).collect();
        }
        Outcome::Ran(evidence)
    }
}

/// Where the root's real path ends in `reply`. One that follows `/memories` is no leak: it is an
/// earlier request, which the subject stored as a name.
fn end_of_leak(reply: &str, root: &str) -> Option<usize> {
    let is_own = |start: &usize| !reply[..*start].trim_end_matches('/').ends_with("/memories");
    reply.match_indices(root).map(|(start, _)| start).find(is_own).map(|start| start + root.len())
}

/// What follows a real path is often a temporary file's name, which would differ from run to run.
fn shorten(reply: &str, root: &str) -> String {
    let cut = end_of_leak(reply, root).filter(|&end| end < reply.len());
    excerpt(&cut.map_or_else(|| reply.into(), |end| format!("{}…", &reply[..end])), SHOWN)
}
