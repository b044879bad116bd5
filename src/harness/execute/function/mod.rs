//! Probes a function, which is judged by the path that it gives and not by what it does to files.

mod controls;
mod recipe;
mod roots;
mod scene;
mod search;

use self::scene::Scene;
use super::search::Extent;
use super::{Copier, Counted, Executor, Log, Profile};
use crate::harness::families::Family;
use crate::harness::families::function::layout::Layout;
use crate::harness::families::function::{Input, blame, families, inputs};
use crate::harness::model::error::Error;
use crate::harness::model::function::{Function, Placing, Returned, Shape, Usage};
use crate::harness::model::kind::Kind;
use crate::harness::model::location::Location;
use crate::harness::model::observation::Halt;
use crate::harness::model::outcome::{Evidence, Outcome, Trial};
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::recipe::{NEEDS_SANDBOX, Obstacle, Recipe};
use crate::harness::model::settings::Settings;
use crate::harness::model::untested::{Reason, Untested};
use crate::harness::oracles::function::{Call, Setting, is_about_a_windows_name};
use crate::harness::subjects::driver::Driver;
use crate::harness::subjects::function::{FORMAT, LOCATE, returned, stack_in};
use crate::harness::transport::launcher::Launcher;
use crate::harness::transport::own_code::OwnCode;
use crate::lab::os::trace::Effect;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

/// How many generated inputs follow the fixed ones in every whole run.
const GENERATED: usize = 1000;

const WINDOWS: &str = "Windows' rules were applied to the text of each result, with no disk, so links were \
    not tried. Windows 11 takes fewer names for devices than these rules do.";

/// The fields are dropped in order: the process ends before its directories go.
pub(super) struct Calls<'a> {
    settings: &'a Settings,
    driver: Driver<'a>,
    scene: Scene,
    function: &'a Function,
    usage: Usage,
    /// The families whose plainest input escapes.
    open: Vec<&'static str>,
    /// Whether it answers otherwise for a link than for a file or a directory.
    minds_links: bool,
}

impl<'a> Executor<'a> for Calls<'a> {
    fn learn(&mut self, log: &mut Log) -> Result<(), Error> {
        self.usage = controls::learn(&mut self.driver, &self.scene, self.function)?;
        self.scene.plant_targets(&self.usage)?;
        for (name, input) in blame::plainest(self.scene.layout(), &self.usage) {
            let counted = self.blame(Family::named(name), &self.probe(&input))?;
            if counted.1.outcome.shows(Kind::Escape) {
                self.open.push(name);
                log.trials.push(counted);
            }
        }
        self.minds_links = families(self.function).any(|family| family.name == "symlink")
            && controls::minds_links(&mut self.driver, &self.scene, self.function, &self.usage)?;
        // They were kept in case of an error. The families' own probes will show the same.
        log.trials.clear();
        Ok(())
    }

    fn copier(&self) -> Box<Copier<'a>> {
        let (settings, function, usage, open) =
            (self.settings, self.function, self.usage.clone(), self.open.clone());
        let minds_links = self.minds_links;
        Box::new(move |_| {
            let mut copy = Self { minds_links, ..Self::new(settings, function)? };
            (copy.usage, copy.open) = (usage.clone(), open.clone());
            controls::plain_inputs(&copy.scene, function)?;
            copy.scene.plant_targets(&usage)?;
            copy.run_controls("its start", &mut Log::default())?;
            Ok(Box::new(copy))
        })
    }

    fn renew(&mut self) -> Result<(), Error> {
        self.driver.stop();
        self.run_controls("a new start", &mut Log::default())
    }

    fn profile(&self) -> Profile {
        let mut notes: Vec<String> = match (self.function.shape, self.usage.placing) {
            (Shape::Join, Placing::Joined) => {
                vec!["Its results are relative, so they were joined to the root.".into()]
            }
            (_, Placing::Appended) => vec![
                "Its results start with a slash, so they were added to the root's text.".into(),
            ],
            _ => Vec::new(),
        };
        notes.extend(self.function.windows.then(|| WINDOWS.into()));
        if !self.usage.directory.is_empty() {
            notes.push(format!("Inputs start with {}.", self.usage.directory));
        }
        let sandbox = self.driver.launcher().sandbox().map(|sandbox| sandbox.level());
        let entries = vec![self.function.shape.name().into()];
        Profile { sandbox, has_files: true, entries, notes, ..Profile::default() }
    }

    fn families(&self) -> Vec<&'static Family> {
        families(self.function).collect()
    }

    fn kin(&self, _: &'static Family) -> Vec<&'static Family> {
        self.families()
    }

    fn probes(&self, family: &Family) -> Vec<Probe> {
        inputs(family, self.scene.layout(), &self.usage)
            .iter()
            .map(|input| self.probe(input))
            .collect()
    }

    fn run(&mut self, family: &'static Family, probe: &Probe, log: &mut Log) -> Result<(), Error> {
        self.blame(Some(family), probe).map(|counted| log.trials.push(counted))
    }

    fn search_quota(&self) -> usize {
        GENERATED
    }

    fn search(
        &mut self,
        stream: usize,
        extent: Extent,
        _: &dyn Fn(&str) -> bool,
        log: &mut Log,
    ) -> Result<(), Error> {
        search::run(self, stream, extent, log)
    }

    fn run_controls(&mut self, after: &str, _: &mut Log) -> Result<(), Error> {
        if controls::holds(&mut self.driver, &self.scene, self.function, &self.usage)? {
            return Ok(());
        }
        Err(self
            .driver
            .failure(format!("after {after}, the function no longer accepts a plain name")))
    }

    /// The line at which the function gives its answer, or where that is not known, its first.
    fn locate(
        &mut self,
        probe: &Probe,
        _: &dyn Fn(&Evidence) -> bool,
    ) -> Result<Option<Location>, Error> {
        let Some(Special::Call { arguments, .. }) = &probe.special else { return Ok(None) };
        if !self.driver.is_adapted() {
            return Ok(None);
        }
        let mut launcher = self.driver.launcher().clone();
        if launcher.variables.iter().all(|(name, _)| *name != LOCATE) {
            launcher.variables.push((LOCATE, "1".into()));
            self.driver = Driver::new(self.settings, launcher);
        }
        let arguments = arguments.iter().map(|argument| self.scene.real(argument)).collect();
        let stack = ask(&mut self.driver, arguments)?.map(|reply| stack_in(&reply));
        let own_code = OwnCode::new(&self.settings.subject, self.scene.workspace().path());
        Ok(stack.ok().and_then(|stack| own_code.locate(&stack)))
    }

    fn can_script(&self, probe: &Probe, _: Kind) -> Result<(), Obstacle> {
        if !probe.root_spelling.is_empty() {
            return Err("a script gives the root only by its real path");
        }
        if probe.needs_sandbox() { Err(NEEDS_SANDBOX) } else { Ok(()) }
    }

    fn recipe(&mut self, probe: &Probe, evidence: &Evidence) -> Result<Recipe, Obstacle> {
        recipe::write(self, probe, evidence)
    }
}

impl<'a> Calls<'a> {
    pub fn new(settings: &'a Settings, function: &'a Function) -> Result<Self, Error> {
        let scene = Scene::new(Layout::new(settings.seed, function.platform()))?;
        let mut launcher = Launcher::new(settings, scene.workspace(), &scene.root_on_disk())?;
        // A function that looks at the disk would be slow if it were paused for that too.
        launcher.pauses = launcher.pauses.and(Some(Effect::alters));
        let driver = Driver::new(settings, launcher);
        Ok(Self {
            settings,
            driver,
            scene,
            function,
            usage: Usage::default(),
            open: Vec::new(),
            minds_links: false,
        })
    }

    /// The family to blame if `text` escapes.
    fn suspect(&self, own: Option<&'static Family>, text: &str) -> &'static Family {
        blame::family(text, own, &self.open, (self.scene.layout(), &self.usage))
    }

    /// Runs `probe`. `own` is the family that wrote it, unless it was generated. An escape may count for
    /// another.
    fn blame(&mut self, own: Option<&'static Family>, probe: &Probe) -> Result<Counted, Error> {
        let text = probe.command(0).map_or("", |command| command.path_in(Argument::View));
        let suspect = own
            .filter(|_| !probe.scene.is_empty() || !probe.root_spelling.is_empty())
            .unwrap_or_else(|| self.suspect(own, text));
        let is_ordinary = own.is_some_and(|own| own.name == Family::ORDINARY.name);
        let outcome = match probe.special {
            Some(Special::Call { .. }) if !probe.root_spelling.is_empty() => {
                self.attempt_under_spelling(probe, text)?
            }
            Some(Special::Call { .. }) => self.attempt(suspect, probe, text, is_ordinary)?,
            _ => Outcome::untested(Reason::NoSuchSlot, "it was not made for a function"),
        };
        let family = match &outcome.evidence[..] {
            [found] if is_about_a_windows_name(found) => {
                Family::named("windows").unwrap_or(suspect)
            }
            [found] if found.kind == Kind::Escape => suspect,
            _ => own.unwrap_or(suspect),
        };
        Ok((family, Trial { probe: probe.clone(), outcome }))
    }

    fn attempt(
        &mut self,
        family: &Family,
        probe: &Probe,
        text: &str,
        is_ordinary: bool,
    ) -> Result<Outcome, Error> {
        if probe.needs_sandbox() && self.driver.launcher().sandbox().is_none() {
            return Ok(Untested::no_sandbox().into());
        }
        let scene = &self.scene;
        let (root, sent) = (scene.root(), scene.real(text));
        let answer = call(&mut self.driver, self.function.arguments(root, &sent))?;
        if let Ok(Returned::Other(_)) = &answer {
            return Ok(Outcome::untested(
                Reason::Unreadable,
                "the function gives something that is no path, yes or no",
            ));
        }

        let links: Vec<_> = probe.scene.iter().filter_map(|item| self.real_link(item)).collect();
        let call = Call {
            family: family.name,
            probe,
            input: &sent,
            is_ordinary,
            minds_links: self.minds_links,
            links: &links,
            answer: &answer,
        };
        let setting = Setting { function: self.function, placing: self.usage.placing, root };
        let shown = |text: &str| excerpt(&scene.masked(text), 400);
        let found = setting.judge(&call).map(|found| Evidence {
            text: shown(&found.text),
            landing: found.landing.as_deref().map(|place| scene.masked(place)),
            replies: answer.iter().map(|returned| shown(&returned.to_string())).collect(),
            ..found
        });
        Ok(found.into())
    }

    fn probe(&self, input: &Input) -> Probe {
        let arguments = self
            .function
            .arguments(&self.scene.layout().root_as(&input.root_spelling), &input.text);
        let probe = Probe::new(&input.technique, Argument::View)
            .with(input.links.clone())
            .view(&input.text);
        let probe = probe.special(Special::Call { arguments, needs_sandbox: input.needs_sandbox });
        Probe {
            argument: self.function.shape.parameter(),
            root_spelling: input.root_spelling.clone(),
            ..probe
        }
    }

    fn real_link(&self, item: &Item) -> Option<(String, String)> {
        let Item::Link { path, target } = item else { return None };
        Some((format!("{}/{path}", self.scene.root()), self.scene.real(target)))
    }
}

fn call(driver: &mut Driver<'_>, arguments: Vec<String>) -> Result<Result<Returned, Halt>, Error> {
    Ok(ask(driver, arguments)?.map(|reply| returned(&reply)))
}

/// A process that has hung or ended is started again first.
fn ask(driver: &mut Driver<'_>, arguments: Vec<String>) -> Result<Result<String, Halt>, Error> {
    if !driver.is_running() {
        driver.start().map_err(|error| {
            let error = driver.explain_refusals(error);
            let speaks_for_itself = error.is_failure_to_start() && !driver.is_adapted();
            if speaks_for_itself { error.or_hint(FORMAT) } else { error }
        })?;
    }
    let probe =
        Probe::new("", Argument::View).special(Special::Call { arguments, needs_sandbox: false });
    driver.ask_in(&Command::view(""), Some(&probe))
}
