//! The sequences that are one step simpler than a given one.

use super::sequence::Sequence;
use crate::lab::payload::grammar::Climb;
use crate::lab::payload::plan::{Folder, Name, Place, Plan, Route, Thing};

/// The boldest cuts come first. Each is strictly simpler, so shrinking ends.
pub(super) fn smaller(case: &Sequence) -> Vec<Sequence> {
    let mut cases = vec![
        Sequence { has_bystander: false, ..case.clone() },
        Sequence { form: None, ..case.clone() },
    ];
    let mut edit = |change: &dyn Fn(&mut Plan)| {
        let mut plan = case.plan.clone();
        change(&mut plan);
        cases.push(Sequence { plan, ..case.clone() });
    };
    let Plan { scene, steps } = &case.plan;
    for index in (0..steps.len()).rev().filter(|_| steps.len() > 1) {
        edit(&|plan| drop(plan.steps.remove(index)));
    }
    for index in 0..scene.len() {
        edit(&|plan| drop(plan.scene.remove(index)));
    }
    for folder in [Folder::Plain, Folder::Landmark] {
        edit(&|plan| drop_outermost(plan, folder));
    }
    for (index, step) in steps.iter().enumerate() {
        for route in simpler_routes(&step.route) {
            edit(&|plan| plan.steps[index].route = route.clone());
        }
        for other in simpler_places(&step.other) {
            edit(&|plan| plan.steps[index].other = other.clone());
        }
    }
    for (index, entry) in scene.iter().enumerate() {
        edit(&|plan| plan.scene[index].thing = Thing::File);
        for place in simpler_places(&entry.place) {
            edit(&|plan| plan.scene[index].place = place.clone());
        }
    }
    cases.retain(|smaller| smaller != case);
    cases
}

/// Lifts all that is in `folder` by one level, in the scene and the commands alike.
fn drop_outermost(plan: &mut Plan, folder: Folder) {
    let lift = |place: &mut Place| {
        (place.parents.first() == Some(&folder)).then(|| place.parents.remove(0))
    };
    for entry in &mut plan.scene {
        if let (Some(_), Thing::Link { ups, .. }) = (lift(&mut entry.place), &mut entry.thing) {
            *ups = ups.saturating_sub(1);
        }
    }
    for step in &mut plan.steps {
        lift(&mut step.route.place);
        lift(&mut step.other);
    }
}

fn simpler_routes(route: &Route) -> Vec<Route> {
    let mut routes = vec![
        Route { climb: None, spelling: Vec::new(), ..route.clone() },
        Route { spelling: Vec::new(), ..route.clone() },
        Route { climb: route.climb.map(|_| Climb::Direct), ..route.clone() },
        Route { trailing_slash: false, ..route.clone() },
    ];
    routes.extend(
        each_without_one(&route.spelling).map(|spelling| Route { spelling, ..route.clone() }),
    );
    routes.extend(
        simpler_places(&route.place).into_iter().map(|place| Route { place, ..route.clone() }),
    );
    routes
}

fn simpler_places(place: &Place) -> Vec<Place> {
    let shallower =
        each_without_one(&place.parents).map(|parents| Place { parents, name: place.name });
    shallower.chain([Place { name: Name::File, ..place.clone() }]).collect()
}

fn each_without_one<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}
