//! Finds, for each cause, a probe that is safe without the sandbox and whose script shows the fault.

use std::path::Path;

use crate::harness::execute::{Executor, Log};
use crate::harness::families::Family;
use crate::harness::model::error::Error;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::Probe;
use crate::harness::model::settings::Settings;
use crate::harness::report::{Finding, Handout, Handover, Report, Screen};
use crate::harness::transport::script::{Tried, try_out};

const NOT_SHOWN: &str = "none of the cases that are known to be safe without a sandbox showed it";
/// How many probes of one finding are run in the search for one that shows it.
const MAX_PROBES: usize = 200;
/// How many scripts are tried for one finding, and for one cause.
const MAX_SCRIPTS: (usize, usize) = (2, 6);
/// A longer one could not be read.
const MAX_SCRIPT_BYTES: usize = 512 << 10;

pub(super) fn run(
    settings: &Settings,
    executor: &mut dyn Executor<'_>,
    report: &mut Report,
    folder: &Path,
) -> Vec<Handout> {
    let mut untried = None;
    let handouts = report.hand_over(folder, &Screen::new(settings), |cause| {
        let mut search =
            Search { settings, executor, cause, scripts: 0, obstacle: None, untried: &mut untried };
        for finding in cause.findings() {
            match search.among_probes_of(finding) {
                Ok(Some(script)) => return Ok(script),
                Ok(None) => {}
                Err(error) => return Err(format!("making one failed: {}", error.cause())),
            }
        }
        Err(search.obstacle.unwrap_or_else(|| NOT_SHOWN.into()))
    });
    if let Some(why) = untried {
        report.add_note(format!(
            "The scripts were not tried here, so run each before you send it: {why}."
        ));
    }
    handouts
}

struct Search<'s, 'a> {
    settings: &'s Settings,
    executor: &'s mut dyn Executor<'a>,
    cause: &'s Handover<'s>,
    /// How many have been tried.
    scripts: usize,
    /// Why there is no script so far.
    obstacle: Option<String>,
    /// Why scripts cannot be tried, if they cannot.
    untried: &'s mut Option<String>,
}

impl Search<'_, '_> {
    /// Only the families' own probes are scripted. Nobody has vetted one that was generated, or that
    /// was read from a report.
    fn among_probes_of(&mut self, finding: &Finding) -> Result<Option<String>, Error> {
        let Some(family) = Family::named(finding.family) else { return Ok(None) };
        if let Err(obstacle) = self.executor.can_script(&finding.probe, finding.kind) {
            self.obstacle.get_or_insert(obstacle.into());
        }
        let mut probes = Vec::new();
        let kin = if finding.kind.spans_families() {
            self.executor.families()
        } else {
            self.executor.kin(family)
        };
        for kin in kin {
            probes.extend(self.executor.probes(kin).into_iter().map(|probe| (kin, probe)));
        }
        probes.retain(|(_, probe)| {
            finding.arguments.contains(&probe.argument)
                && probe.requires() == finding.requires
                && self.executor.can_script(probe, finding.kind).is_ok()
        });
        probes.sort_by_cached_key(|(kin, probe)| {
            (*probe != finding.probe, kin.name != family.name, probe.size())
        });
        let most = (self.scripts + MAX_SCRIPTS.0).min(MAX_SCRIPTS.1);
        for (kin, probe) in probes.iter().take(MAX_PROBES) {
            if self.scripts >= most {
                break;
            }
            if let Some((probe, evidence)) = self.effect_of(kin, probe, finding)?
                && let Some(script) = self.script(&probe, finding, &evidence)?
            {
                return Ok(Some(script));
            }
        }
        Ok(None)
    }

    /// The evidence of `finding` that `probe` gives, if a script could see that too. A timeline comes
    /// back cut down to the steps that it needs.
    fn effect_of(
        &mut self,
        family: &'static Family,
        probe: &Probe,
        finding: &Finding,
    ) -> Result<Option<(Probe, Evidence)>, Error> {
        let mut log = Log::default();
        self.executor.begin("scripts");
        self.executor.run(family, probe, &mut log)?;
        let Some((family, trial)) = log.trials.into_iter().next() else { return Ok(None) };
        let mut evidence = trial.outcome.evidence.into_iter();
        let found = evidence.find(|found| Finding::id_of(family, found) == finding.id());
        if found.as_ref().is_some_and(|found| found.is_attempt) {
            self.obstacle = Some("what the subject tried shows only in its system calls".into());
            return Ok(None);
        }
        Ok(found.map(|found| (trial.probe, found)))
    }

    fn script(
        &mut self,
        probe: &Probe,
        finding: &Finding,
        evidence: &Evidence,
    ) -> Result<Option<String>, Error> {
        self.scripts += 1;
        let recipe = match self.executor.recipe(probe, evidence) {
            Ok(recipe) => recipe,
            Err(obstacle) => {
                self.obstacle = Some(obstacle.into());
                return Ok(None);
            }
        };
        for judge in recipe.judges {
            let script =
                self.cause.script(self.settings, (finding, &evidence.text), &recipe, judge);
            if script.to_try.len() > MAX_SCRIPT_BYTES {
                self.obstacle = Some("the case is too large for one".into());
                break;
            }
            match try_out(&script.to_try, self.settings)? {
                Tried::ShowsFault => return Ok(Some(script.to_hand_over)),
                Tried::NotAtAll(why) => {
                    *self.untried = Some(why);
                    return Ok(Some(script.to_hand_over));
                }
                Tried::ShowsNone(said) => {
                    self.obstacle =
                        Some(format!("the one that was tried did not show it (\"{said}\")"));
                    // A script that loses a race has taken long to, and the next would do no better.
                    self.scripts += usize::from(recipe.case.contains_key("swap")) * 2;
                }
            }
        }
        Ok(None)
    }
}
