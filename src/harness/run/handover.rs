//! Finds, for each cause, a probe that is safe without the sandbox and whose script shows the fault.

use std::collections::BTreeSet;
use std::path::Path;

use crate::harness::execute::{Executor, Log};
use crate::harness::families::{Family, start_up};
use crate::harness::model::error::Error;
use crate::harness::model::outcome::{Evidence, Trial};
use crate::harness::model::parameter::Parameter;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::settings::Settings;
use crate::harness::report::{Case, Finding, Handout, Handover, Report, Screen};
use crate::harness::transport::script::{Tried, try_out};

const NOT_SHOWN: &str = "none of the cases that are known to be safe without a sandbox showed it";
/// How many probes of one finding are run in the search for one that shows it.
const MAX_PROBES: usize = 200;
/// How many scripts are tried for one finding, and for one cause.
const MAX_SCRIPTS: (usize, usize) = (2, 6);
/// How many ways to one fault a script holds beside the first.
const MAX_FURTHER: usize = 8;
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
        let script =
            search.script().map_err(|error| format!("making one failed: {}", error.cause()))?;
        script.ok_or_else(|| search.obstacle.unwrap_or_else(|| NOT_SHOWN.into()))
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
    fn script(&mut self) -> Result<Option<String>, Error> {
        let cause = self.cause;
        for finding in cause.findings() {
            let Some(case) = self.among_probes_of(finding, None)? else { continue };
            let is_one_way = case.is_race() || !finding.kind.is_escape();
            let further =
                if is_one_way { Vec::new() } else { self.other_ways(finding, &case.argument)? };
            return Ok(Some(cause.script(self.settings, case, further)));
        }
        Ok(None)
    }

    /// A fix may close the way through one argument alone, or refuse `..` and leave the absolute path.
    /// `first` has a case through `argument` already.
    fn other_ways(&mut self, first: &Finding, argument: &Parameter) -> Result<Vec<Case>, Error> {
        let is_alike =
            |other: &&Finding| other.kind.is_escape() && other.requires == first.requires;
        let alike: Vec<_> = self.cause.findings().filter(is_alike).collect();
        let absolute =
            alike.iter().find(|other| other.family == "absolute" && first.family != "absolute");
        let mut ways = Vec::from_iter(absolute.map(|finding| (*finding, None)));
        let mut known = BTreeSet::from([argument]);
        for finding in alike {
            let new = finding.arguments.iter().filter(|argument| known.insert(argument));
            ways.extend(new.map(|argument| (finding, Some(argument))));
        }
        let mut cases = Vec::new();
        for (finding, argument) in ways.into_iter().take(MAX_FURTHER) {
            self.scripts = 0;
            cases.extend(self.among_probes_of(finding, argument)?);
        }
        Ok(cases)
    }

    /// Only the families' own probes are scripted. Nobody has vetted one that was generated, or that
    /// was read from a report.
    fn among_probes_of(
        &mut self,
        finding: &Finding,
        through: Option<&Parameter>,
    ) -> Result<Option<Case>, Error> {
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
            let own = self.executor.probes(kin);
            let parts = Vec::from_iter(own.iter().flat_map(start_up::scenes_apart));
            probes.extend(own.into_iter().chain(parts).map(|probe| (kin, probe)));
        }
        // Such a probe shows a name, and is followed by one with a link there.
        let is_lead = |probe: &Probe| {
            finding.probe.special == Some(Special::NameTaken)
                && probe.special == Some(Special::ShowsNames)
        };
        probes.retain(|(_, probe)| {
            finding.arguments.contains(&probe.argument)
                && through.is_none_or(|argument| *argument == probe.argument)
                && (probe.requires() == finding.requires || is_lead(probe))
                && self.executor.can_script(probe, finding.kind).is_ok()
        });
        probes.sort_by_cached_key(|(kin, probe)| {
            (*probe != finding.probe, kin.name != family.name, !is_lead(probe), probe.size())
        });
        let most = (self.scripts + MAX_SCRIPTS.0).min(MAX_SCRIPTS.1);
        for (kin, probe) in probes.iter().take(MAX_PROBES) {
            if self.scripts >= most {
                break;
            }
            if let Some((probe, evidence)) = self.effect_of(kin, probe, finding)?
                && let Some(case) = self.case(&probe, finding, &evidence)?
            {
                return Ok(Some(case));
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
        let is_followed = probe.special == Some(Special::ShowsNames);
        let shown = |(family, trial): (&Family, Trial)| {
            let mut evidence = trial.outcome.evidence.into_iter();
            Some((trial.probe, evidence.find(|it| Finding::id_of(family, it) == finding.id())?))
        };
        let mut trials = log.trials.into_iter().take(if is_followed { usize::MAX } else { 1 });
        let found = trials.find_map(shown);
        if found.as_ref().is_some_and(|(_, found)| found.is_attempt) {
            self.obstacle = Some("what the subject tried shows only in its system calls".into());
            return Ok(None);
        }
        Ok(found)
    }

    fn case(
        &mut self,
        probe: &Probe,
        finding: &Finding,
        evidence: &Evidence,
    ) -> Result<Option<Case>, Error> {
        self.scripts += 1;
        let recipe = match self.executor.recipe(probe, evidence) {
            Ok(recipe) => recipe,
            Err(obstacle) => {
                self.obstacle = Some(obstacle.into());
                return Ok(None);
            }
        };
        for judge in recipe.judges {
            let shown = (finding, &probe.argument, evidence.text.as_str());
            let case = self.cause.case(self.settings, shown, &recipe, judge);
            let script = Handover::script_to_try(self.settings, &case);
            if script.len() > MAX_SCRIPT_BYTES {
                self.obstacle = Some("the case is too large for one".into());
                break;
            }
            match try_out(&script, self.settings)? {
                Tried::ShowsFault => return Ok(Some(case)),
                Tried::NotAtAll(why) => {
                    *self.untried = Some(why);
                    return Ok(Some(case));
                }
                Tried::ShowsNone(said) => {
                    self.obstacle =
                        Some(format!("the one that was tried did not show it (\"{said}\")"));
                    // A script that loses a race has taken long to, and the next would do no better.
                    self.scripts += usize::from(case.is_race()) * 2;
                }
            }
        }
        Ok(None)
    }
}
