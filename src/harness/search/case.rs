//! One generated case: how it is made, and the probe that it stands for.

use arbitrary::{Arbitrary, Unstructured};

use crate::harness::families::Family;
use crate::harness::kind::Kind;
use crate::harness::probe::{Probe, memory_path};
use crate::lab::command::Argument;
use crate::lab::landmarks::Landmarks;
use crate::lab::plan::{Cast, Name, Place, Plan, Route, Step, Thing};
use crate::lab::scene::Item;
use crate::lab::spelling::{Disguise, Layer};
use crate::lab::words::Words;

/// The families whose features a case may have.
pub struct Menu(Vec<&'static str>);

impl Menu {
    pub fn new(has_files: bool, allows: impl Fn(&str) -> bool) -> Self {
        let on_disk = ["symlink", "special-file"].into_iter().filter(|_| has_files);
        let spelled = ["dot-dot", "backslash", "percent", "unicode", "control"];
        Self(on_disk.chain(spelled).filter(|name| allows(name)).collect())
    }

    fn allows(&self, family: Option<&str>) -> bool {
        family.is_none_or(|name| self.0.contains(&name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub plan: Plan,
    /// Whether the root also holds a memory that no command names, and that must survive.
    pub has_bystander: bool,
}

impl Case {
    pub fn generate(words: &mut Words, menu: &Menu) -> Self {
        loop {
            let bytes: Vec<u8> = (0..256).flat_map(|_| words.number().to_le_bytes()).collect();
            let mut random = Unstructured::new(&bytes);
            // Two plans make one, since long sequences find more and shrink just as well.
            let plan = <[Plan; 2]>::arbitrary(&mut random).and_then(|[mut plan, more]| {
                plan.steps.extend(more.steps);
                focus(plan, menu, &mut random)
            });
            if let Some(plan) = plan.ok().filter(|plan| !plan.steps.is_empty()) {
                return Self { plan, has_bystander: true };
            }
        }
    }

    /// The family of the oddest thing in the case. After shrinking, that is the cause.
    pub fn family(&self) -> &'static Family {
        let things = self.plan.scene.iter().filter_map(|prop| family_of_thing(&prop.thing));
        let routes = self.plan.steps.iter().filter_map(|step| family_of_route(&step.route));
        things.chain(routes).next().and_then(Family::named).unwrap_or(Family::ORDINARY)
    }

    /// Each probe has fresh names, since some state cannot be reset.
    pub fn probe(&self, landmarks: &Landmarks, words: &mut Words) -> Probe {
        let cast = Cast::new(landmarks, words);
        let argument = self.plan.steps.last().map_or(Argument::View, |step| step.argument);
        let mut probe = Probe::new("a generated sequence", argument).with(cast.scene(&self.plan));
        probe.commands = self.plan.steps.iter().map(|step| cast.command(step)).collect();
        if !self.has_bystander {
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

/// Drops what is off the menu, and aims most steps at things that exist when they run.
fn focus(mut plan: Plan, menu: &Menu, random: &mut Unstructured<'_>) -> arbitrary::Result<Plan> {
    plan.scene.retain(|prop| menu.allows(family_of_thing(&prop.thing)));
    let mut places: Vec<Place> = plan.scene.iter().map(|prop| prop.place.clone()).collect();
    for step in &mut plan.steps {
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
