//! Compares the old texts that a subject keeps after a timeline with those that it keeps after a control.

use std::collections::BTreeSet;

use super::shrink::with_new_names;
use super::walk::{Walked, walk};
use crate::harness::execute::files::Files;
use crate::harness::execute::files::renewal::Renewal;
use crate::harness::model::backend::Backend;
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::{Evidence, Outcome};
use crate::harness::model::probe::{Probe, Special, Watch};
use crate::harness::model::step::Step;
use crate::harness::model::untested::Reason;
use crate::harness::oracles::timeline::Rigour;
use crate::lab::payload::words::Words;

/// A cache or a journal may hold a text by chance, so a loss must show this many times in a row.
const ROUNDS: usize = 3;
const LOST: &str = "The subject keeps copies of the texts that it replaces or deletes. Here it lost one, \
    which it keeps in a plainer case.";

pub(in crate::harness::execute::files) fn run(
    files: &mut Files<'_>,
    probe: &Probe,
    control: &[Step],
) -> Result<Outcome, Error> {
    let site = files.session.site();
    if site.backend != Backend::Files || !site.is_verbatim {
        return Ok(Outcome::untested(Reason::NoFiles, "the memories are no plain files"));
    }
    super::forget_other_families(files)?;
    let is_quick = |step: &&Step| !step.is_restart() && **step != Step::Wait;
    let quick: Vec<_> = control.iter().filter(is_quick).cloned().collect();
    let mut lost = witnesses(probe);
    if kept_after(files, probe, &quick, &lost)?.is_none_or(|kept| kept.is_empty()) {
        return Ok(Outcome::PASSED);
    }
    for _ in 0..ROUNDS {
        for (steps, must_keep) in [(&probe.steps[..], false), (control, true)] {
            // A subject may refuse a name, and what else goes wrong in these commands other probes show.
            let Some(kept) = kept_after(files, probe, steps, &lost)? else {
                return Ok(Outcome::PASSED);
            };
            lost.retain(|token| kept.contains(token) == must_keep);
            if lost.is_empty() {
                return Ok(Outcome::PASSED);
            }
        }
    }
    Ok(Evidence { variant: "copy".into(), ..Evidence::new(Kind::Corruption, probe, LOST) }.into())
}

/// The tokens that a person saves and later replaces or has deleted, and that are in no request.
fn witnesses(probe: &Probe) -> BTreeSet<String> {
    let sent = serde_json::to_string(&Vec::from_iter(probe.commands())).unwrap_or_default();
    let saved = probe.steps.iter().filter_map(|step| match step {
        Step::Save { text, .. } | Step::Rewrite { text, .. } => Words::tokens_in(text).pop(),
        _ => None,
    });
    saved.filter(|token| !sent.contains(token)).map(String::from).collect()
}

/// Those of `tokens` that are in a file other than a memory after `steps`, unless a step went wrong.
fn kept_after(
    files: &mut Files<'_>,
    like: &Probe,
    steps: &[Step],
    tokens: &BTreeSet<String>,
) -> Result<Option<BTreeSet<String>>, Error> {
    let session = &mut files.session;
    let special = Some(Special::Timeline { watch: Watch::Disk });
    let probe = Probe { steps: steps.into(), special, ..like.clone() };
    let renewal = Renewal::of_tokens(session.words(), &probe);
    let probe = with_new_names(session, &renewal.probe(&probe));
    let Walked { outcome, has_refused, .. } = walk(session, &probe, Rigour::Tokens, None)?;
    session.keep_if_grave(&probe, &outcome);

    let mut storage = session.scan_storage();
    for memory in probe.steps.iter().filter_map(Step::path) {
        storage.remove(&session.arena().root().join(memory));
    }
    let is_kept = |token: &&String| storage.values().any(|node| node.holds(&renewal.text(token)));
    let kept = tokens.iter().filter(is_kept).cloned().collect();
    let has_worked = outcome.keeping(|found| found.kind != Kind::HostPathLeak).has_passed();
    session.end_timeline(&probe, !has_worked)?;
    Ok((has_worked && !has_refused).then_some(kept))
}
