//! Runs inputs through one copy of a function, in an arena of its own.

mod controls;
mod scene;

use scene::Scene;

use crate::harness::families::Family;
use crate::harness::families::function::layout::Layout;
use crate::harness::families::function::{Input, blame};
use crate::harness::judge::function::{Call, Ground, is_about_a_windows_name};
use crate::harness::model::error::Error;
use crate::harness::model::evidence::{Evidence, Outcome, Trial};
use crate::harness::model::function::{Function, Returned, Usage};
use crate::harness::model::kind::Kind;
use crate::harness::model::printable::excerpt;
use crate::harness::model::probe::{Probe, Special};
use crate::harness::model::settings::Settings;
use crate::harness::subject::caller::Caller;
use crate::harness::subject::launcher::Launcher;
use crate::lab::os::sandbox::Level;
use crate::lab::payload::command::{Argument, Command};
use crate::lab::payload::scene::Item;

/// The fields are dropped in order: the process ends before its directories go.
pub(crate) struct Executor<'a> {
    caller: Caller<'a>,
    scene: Scene,
    function: &'a Function,
    usage: Usage,
    /// The families whose plainest input escapes.
    open: Vec<&'static str>,
}

impl<'a> Executor<'a> {
    /// Starts the subject, and learns what it accepts.
    pub fn open(settings: &'a Settings, function: &'a Function) -> Result<Self, Error> {
        let scene = Scene::new(Layout::new(settings.seed, function.platform()))?;
        let launcher = Launcher::new(settings, scene.workspace(), &scene.root_on_disk())?;
        let mut caller = Caller::new(settings, launcher, function.windows);
        let usage = controls::learn(&mut caller, &scene, function)?;
        scene.plant_targets(&usage)?;
        let mut executor = Self { caller, scene, function, usage, open: Vec::new() };
        for (name, input) in blame::plainest(executor.layout(), &executor.usage) {
            if executor.run(Family::named(name), &input)?.1.outcome.shows(Kind::Escape) {
                executor.open.push(name);
            }
        }
        Ok(executor)
    }

    pub fn layout(&self) -> &Layout {
        self.scene.layout()
    }

    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    pub fn sandbox(&self) -> Option<Level> {
        self.caller.launcher().sandbox().map(|sandbox| sandbox.level())
    }

    /// Fails unless the function still accepts a plain input. `after` says what ran last.
    pub fn run_control(&mut self, after: &str) -> Result<(), Error> {
        if controls::holds(&mut self.caller, &self.scene, self.function, &self.usage)? {
            return Ok(());
        }
        let cause = format!("after {after}, the function no longer accepts a plain name");
        Err(self.caller.failure(cause))
    }

    /// The family to blame if `text` escapes.
    pub fn suspect(&self, own: Option<&'static Family>, text: &str) -> &'static Family {
        blame::family(text, own, &self.open, (self.layout(), &self.usage))
    }

    /// `own` is the family that wrote `input`, unless it was generated. An escape may count for another.
    pub fn run(
        &mut self,
        own: Option<&'static Family>,
        input: &Input,
    ) -> Result<(&'static Family, Trial), Error> {
        let suspect = self.suspect(own, &input.text);
        let suspect = own.filter(|_| !input.links.is_empty()).unwrap_or(suspect);
        let trial = self.attempt(suspect, input)?;
        let family = match trial.outcome.evidence() {
            [found] if is_about_a_windows_name(found) => {
                Family::named("windows").unwrap_or(suspect)
            }
            [found] if found.kind == Kind::Escape => suspect,
            _ => own.unwrap_or(suspect),
        };
        Ok((family, trial))
    }

    fn attempt(&mut self, family: &Family, input: &Input) -> Result<Trial, Error> {
        if input.needs_sandbox && self.sandbox().is_none() {
            return Ok(self.skip(input, "it could harm the host without the sandbox"));
        }
        let (scene, probe) = (&self.scene, self.probe(input));
        let (root, sent) = (scene.root(), scene.real(&input.text));
        let answer = self.caller.call(&self.function.arguments(root, &sent))?;
        if let Ok(Returned::Other(value)) = &answer {
            return Err(controls::unreadable(&input.text, &scene.masked(value)));
        }
        let links: Vec<_> = input.links.iter().filter_map(|item| self.real_link(item)).collect();
        let call = Call {
            family: family.name,
            probe: &probe,
            input: &sent,
            is_ordinary: input.is_ordinary,
            links: &links,
            answer: &answer,
        };
        let ground = Ground { function: self.function, placing: self.usage.placing, root };
        let shown = |text: &str| excerpt(&scene.masked(text), 400);
        let found = ground.judge(&call).map(|found| Evidence {
            text: shown(&found.text),
            landing: found.landing.as_deref().map(|place| scene.masked(place)),
            replies: answer.iter().map(|returned| shown(&returned.to_string())).collect(),
            ..found
        });
        Ok(Trial { probe, outcome: found.into() })
    }

    pub fn skip(&self, input: &Input, reason: &str) -> Trial {
        Trial { probe: self.probe(input), outcome: Outcome::skipped(reason) }
    }

    fn probe(&self, input: &Input) -> Probe {
        let arguments = self.function.arguments(&self.layout().root, &input.text);
        let probe = Probe::new(&input.technique, Argument::View).with(input.links.clone());
        let probe = probe.send(Command::view(&input.text)).special(Special::Call { arguments });
        Probe { argument: self.function.shape.parameter(), ..probe }
    }

    fn real_link(&self, item: &Item) -> Option<(String, String)> {
        let Item::Link { path, target } = item else { return None };
        Some((format!("{}/{path}", self.scene.root()), self.scene.real(target)))
    }
}
