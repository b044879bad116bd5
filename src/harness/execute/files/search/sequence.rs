//! A generated scene, and commands that meet it.

use arbitrary::{Arbitrary, Unstructured};

use super::menu::Menu;
use crate::harness::model::form::Form;
use crate::harness::model::kind::Kind;
use crate::harness::model::probe::{Probe, memory_path};
use crate::lab::payload::command::Argument;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::plan::{Name, Naming, Place, Plan, Route, Step, Thing};
use crate::lab::payload::scene::Item;
use crate::lab::payload::spelling::{Disguise, Layer};
use crate::lab::payload::words::Words;

/// The most commands in one sequence.
const MAX_STEPS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sequence {
    pub plan: Plan,
    /// How the commands like the last one are sent.
    pub form: Option<Form>,
    /// Whether the root also holds a memory that no command names, and that must survive.
    pub has_bystander: bool,
}

impl Sequence {
    /// Two plans make one, since long sequences find more and shrink just as well. The first is the
    /// start of `parent`, if there is one.
    pub fn generate(
        random: &mut Unstructured<'_>,
        menu: &Menu,
        parent: Option<&Self>,
    ) -> arbitrary::Result<Self> {
        let [mut plan, more] = <[Plan; 2]>::arbitrary(random)?;
        let mut kept = 0;
        if let Some(parent) = parent {
            plan = parent.plan.clone();
            plan.steps.truncate(random.int_in_range(1..=MAX_STEPS / 2)?);
            kept = plan.steps.len();
        }
        plan.steps.extend(more.steps);
        let has_form = menu.allows(Some("request")) && random.ratio(1, 4)?;
        let form = has_form.then(|| random.arbitrary()).transpose()?;
        Ok(Self { plan: focus(plan, kept, menu, random)?, form, has_bystander: true })
    }

    /// The family of the oddest thing in it.
    pub fn family(&self) -> Option<&'static str> {
        let things = self.plan.scene.iter().filter_map(|entry| family_of_thing(&entry.thing));
        let routes = self.plan.steps.iter().filter_map(|step| family_of_route(&step.route));
        self.form.map(|_| "request").into_iter().chain(things).chain(routes).next()
    }

    pub fn probe(&self, landmarks: &Landmarks, words: &mut Words) -> Probe {
        let naming = Naming::new(landmarks, words);
        let argument = self.plan.steps.last().map_or(Argument::View, |step| step.argument);
        let mut probe = Probe::new("a generated sequence", argument).with(naming.scene(&self.plan));
        probe = probe.then(self.plan.steps.iter().map(|step| naming.command(step)));
        probe.form = self.form;
        // A view in another form may rightly be refused.
        if !self.has_bystander || self.form.is_some() && argument == Argument::View {
            return probe;
        }
        let (name, token) = (words.file(), words.token());
        let gone = (Kind::RootDestroyed, "A memory in the root that no command named is gone.");
        probe.with([Item::memory(&name, &token)]).view(&memory_path(&name)).shows(&token, gone)
    }
}

fn family_of_thing(thing: &Thing) -> Option<&'static str> {
    match thing {
        Thing::File | Thing::Directory => None,
        Thing::Link { .. } | Thing::AbsoluteLink(_) => Some("symlink"),
        Thing::HardLink => Some("hardlink"),
        Thing::Fifo => Some("special-file"),
    }
}

fn family_of_route(route: &Route) -> Option<&'static str> {
    use Disguise::*;
    let family = |Layer(disguise, _): &Layer| match disguise {
        Control(_) | PadAfter(_) | PadBefore(_) => (0, "control"),
        Percent | PercentUpper | PercentU | Overlong(_) => (2, "percent"),
        Backslash => (3, "backslash"),
        _ => (1, "unicode"),
    };
    route.climb.map(|_| route.spelling.iter().map(family).min().map_or("dot-dot", |(_, name)| name))
}

/// Drops what is off the menu, and aims most steps at things that exist when they run. The first
/// `kept` steps stay as they are.
fn focus(
    mut plan: Plan,
    kept: usize,
    menu: &Menu,
    random: &mut Unstructured<'_>,
) -> arbitrary::Result<Plan> {
    plan.scene.retain(|entry| menu.allows(family_of_thing(&entry.thing)));
    let mut places: Vec<Place> = plan.scene.iter().map(|entry| entry.place.clone()).collect();
    for step in plan.steps.iter_mut().skip(kept) {
        if !places.is_empty() && random.ratio(3, 4)? {
            step.route.climb = None;
            step.route.place = near(random.choose(&places)?, random)?;
            step.route.trailing_slash &= random.ratio(1, 3)?;
        } else if random.ratio(3, 4)? {
            step.route.climb = Some(random.arbitrary()?);
            step.route.spelling.truncate(random.int_in_range(0..=3)?);
            step.route.place = Place { parents: Vec::new(), name: Name::Canary };
            step.route.trailing_slash = false;
        }
        if !menu.allows(family_of_route(&step.route)) {
            step.route.climb = None;
        }
        if step.route.climb.is_none() {
            step.route.spelling.clear();
        }
        if step.argument == Argument::RenameTo && !places.is_empty() {
            step.other = near(random.choose(&places)?, random)?;
        }
        let moved: Vec<Place> = places.iter().filter_map(|place| after(step, place)).collect();
        if !moved.is_empty() {
            places = moved;
        }
    }
    Ok(plan)
}

/// `place`, a directory above it, or a name below it.
fn near(place: &Place, random: &mut Unstructured<'_>) -> arbitrary::Result<Place> {
    let mut parents = place.parents.clone();
    Ok(match (random.int_in_range(0..=2)?, place.name) {
        (0, _) if !parents.is_empty() => {
            parents.truncate(random.int_in_range(1..=parents.len())?);
            let name = parents.pop().map_or(place.name, Name::Folder);
            Place { parents, name }
        }
        (1, Name::Folder(folder)) => {
            parents.push(folder);
            Place { parents, name: random.arbitrary()? }
        }
        _ => place.clone(),
    })
}

/// Where `place` is once `step` has moved it.
fn after(step: &Step, place: &Place) -> Option<Place> {
    let (from, to) = match step.argument {
        Argument::RenameFrom => (&step.route.place, &step.other),
        Argument::RenameTo => (&step.other, &step.route.place),
        _ => return None,
    };
    let (Name::Folder(old), Name::Folder(new)) = (from.name, to.name) else {
        return (from == place).then(|| to.clone());
    };
    let below =
        place.parents.strip_prefix(&from.parents[..]).and_then(|rest| rest.strip_prefix(&[old]));
    let moved = below.map(|below| Place {
        parents: [&to.parents[..], &[new], below].concat(),
        name: place.name,
    });
    moved.or_else(|| (from == place).then(|| to.clone()))
}
