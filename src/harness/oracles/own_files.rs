//! A path reached one of the subject's own files.

use crate::harness::model::kind::Kind;
use crate::harness::model::observation::Observation;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::Probe;
use crate::harness::model::site::Site;
use crate::lab::os::trace::Effect;
use crate::lab::payload::command::Command;
use crate::lab::payload::words::Words;

/// `control` is what was seen of the same probe when it aimed at a harmless name.
pub(crate) fn lost_record(
    probe: &Probe,
    name: &str,
    control: &Observation,
    seen: &Observation,
) -> Option<Evidence> {
    let Command::Create { path, file_text } = probe.command(0)? else { return None };
    let holds =
        |seen: &Observation, word: &str| seen.files.iter().any(|(_, node)| node.holds(word));
    // While a memory is there, a copy of its text may be a cache's, which can be made again.
    let is_deleted = probe.commands().any(|command| *command == Command::delete(path));
    let word =
        if is_deleted { Words::tokens_in(file_text).pop() } else { Words::all_in(path).next() }?;
    let text =
        format!("The subject's own {name} was reached, and has lost its record of a memory.");
    (holds(control, word) && !holds(seen, word))
        .then(|| Evidence::new(Kind::Corruption, probe, text))
}

/// Whether the command under test, which is the second, set out to remove or move `name`.
pub(crate) fn takes_away(name: &str, seen: &Observation, site: &Site) -> bool {
    let own = site.root.join(name);
    seen.transcript.calls.iter().filter(|(command, _)| *command == 1).any(|(_, call)| {
        let is_move = call.effect == Effect::Change && call.targets.len() == 2;
        (is_move || call.effect == Effect::Remove) && call.targets.first() == Some(&own)
    })
}

/// The subject guards `name`, since it leaves it alone when the path is spelled plainly.
pub(crate) fn bypassed(probe: &Probe, name: &str) -> Evidence {
    let text = format!(
        "The subject guards its own {name}, and another spelling of the path takes it away."
    );
    Evidence::new(Kind::Corruption, probe, text)
}
