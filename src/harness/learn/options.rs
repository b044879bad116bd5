//! Finds the values of other arguments that pick code of their own, such as `recursive`, `backup` or a
//! `depth` of 3. The system calls show which do. A call with one gets each probe that aims outside.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{distinct, is_named_as_duration};
use super::found::{Found, Learnt};
use super::learner::Learner;
use super::schema::{Field, Filling, Sort};
use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{NAME, PATH};
use crate::harness::session::experiment::{Experiment, Fate, Footprint, MARKER, Target};

/// More than one level, line or page.
const SEVERAL: u8 = 3;
/// How many values of one argument are tried.
const MAX_VALUES: usize = 32;
/// Beside how many settings that change the calls the rest are tried again.
const MAX_FIRSTS: usize = 8;

/// Values for some fields, by their indexes.
#[derive(Clone, PartialEq)]
pub(super) struct Setting(Vec<(usize, Value)>);

impl Setting {
    fn in_call(&self, call: &Candidate) -> Candidate {
        Candidate { filling: self.in_job(&call.filling), ..call.clone() }
    }

    fn in_job(&self, fixed: &Filling) -> Filling {
        let mut fixed = fixed.clone();
        self.0.iter().for_each(|(field, value)| fixed[*field] = Some(value.clone()));
        fixed
    }
}

/// What `field` may hold in place of `held`, within one job.
fn other_values(field: &Field, held: Option<&Value>) -> Vec<Value> {
    let values = match field.sort {
        Sort::Number if is_named_as_duration(field) => Vec::new(),
        Sort::Number => [&field.values[..], &[json!(SEVERAL)]].concat(),
        Sort::Switch => field.values.clone(),
        Sort::String | Sort::Choice if !field.is_required && held.is_none() => field.values.clone(),
        _ => Vec::new(),
    };
    let held = held.or(field.is_required.then(|| &field.values[0]));
    distinct(values.into_iter().filter(|value| Some(value) != held), MAX_VALUES)
}

impl Learner<'_, '_, '_> {
    /// One setting for each way in which the job that `fixed` picks can be made to use the disk. `calls` are its paths.
    pub fn telling_settings(
        &mut self,
        fixed: &Filling,
        calls: &[Candidate],
        is_first_job: bool,
    ) -> Result<Vec<Setting>, Error> {
        let is_path =
            |at: &usize| calls.iter().any(|it| it.holds(*at, PATH) || it.holds(*at, NAME));
        let signature = self.signature;
        let call = match calls.first() {
            _ if signature.given.is_some() => None,
            _ if !is_first_job && !signature.picks_own_code(fixed) => None,
            Some(call) => Some(call.clone()),
            None => self.working_call_with_no_path(fixed)?,
        };
        let Some(call) = call else { return Ok(Vec::new()) };
        let mut settings = Vec::new();
        for field in (0..signature.fields.len()).filter(|at| !is_path(at)) {
            let values = other_values(&signature.fields[field], call.filling[field].as_ref());
            settings.extend(values.into_iter().map(|value| Setting(vec![(field, value)])));
        }
        // Two may be needed together, as `force` and `recursive` are.
        let all_on = Vec::from_iter(signature.switches().map(|switch| (switch, json!(true))));
        settings.extend((all_on.len() > 1).then_some(Setting(all_on)));

        let (mut telling, idle) = self.sort_out(&call, settings)?;
        for first in telling.clone().into_iter().take(MAX_FIRSTS) {
            let is_apart = |other: &&Setting| other.0.len() == 1 && other.0[0].0 != first.0[0].0;
            let others = idle.iter().filter(is_apart).cloned().collect();
            let (seconds, _) = self.sort_out(&first.in_call(&call), others)?;
            telling.extend(seconds.into_iter().map(|it| Setting([first.0.clone(), it.0].concat())));
        }
        for setting in telling.iter().filter(|_| calls.is_empty()) {
            // This notes the fixed names that it uses.
            self.repeat(&setting.in_call(&call))?;
        }
        Ok(telling)
    }

    /// The first of `settings` for each change that they make to `call`, and those that make none.
    fn sort_out(
        &mut self,
        call: &Candidate,
        settings: Vec<Setting>,
    ) -> Result<(Vec<Setting>, Vec<Setting>), Error> {
        let targets: &[_] = match call.behaviour.directory {
            _ if settings.is_empty() => &[],
            _ if call.field.is_none() => &[Target::File],
            Fate::Untouched => &[Target::File, Target::Missing],
            _ => &[Target::File, Target::Missing, Target::Directory],
        };
        let mut changes = vec![Vec::new(); settings.len()];
        for &target in targets {
            for (all, change) in changes.iter_mut().zip(self.changes(call, &settings, target)?) {
                all.push(change);
            }
        }
        let (mut telling, mut idle, mut known) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (setting, change) in settings.into_iter().zip(changes) {
            if change.iter().all(Footprint::is_empty) {
                idle.push(setting);
            } else if known.insert(change) {
                telling.push(setting);
            }
        }
        Ok((telling, idle))
    }

    /// What each of `settings` adds to the system calls of `call`, or takes from them. What does not come
    /// twice, such as the name of a temporary file, is left out.
    fn changes(
        &mut self,
        call: &Candidate,
        settings: &[Setting],
        target: Target,
    ) -> Result<Vec<Footprint>, Error> {
        let before = self.footprint(call, target)?.unwrap_or_default();
        let mut pairs = Vec::new();
        for other in settings.iter().map(|setting| setting.in_call(call)) {
            let first = self.footprint(&other, target)?.filter(|first| *first != before);
            let second = if first.is_some() { self.footprint(&other, target)? } else { None };
            pairs.push(first.zip(second));
        }
        let is_any = pairs.iter().any(Option::is_some);
        let after =
            if is_any { self.footprint(call, target)?.unwrap_or_default() } else { before.clone() };
        let (always, ever) = (&before & &after, &before | &after);
        let change = |(first, second): (Footprint, Footprint)| {
            &(&(&first & &second) - &ever) | &(&always - &(&first | &second))
        };
        Ok(pairs.into_iter().map(|pair| pair.map(change).unwrap_or_default()).collect())
    }

    /// `None` if the call is refused.
    fn footprint(&mut self, call: &Candidate, target: Target) -> Result<Option<Footprint>, Error> {
        let (slot, bases) =
            (self.slot(call), if call.field.is_none() { self.bases() } else { Vec::new() });
        let inside = [format!("{MARKER}/{MARKER}/{MARKER}{}", call.spelling.extension)];
        let experiment =
            Experiment { bases: &bases, inside: &inside, ..Experiment::new(&slot, target) };
        let seen = self.run_apart(call, &experiment)?;
        Ok((!seen.is_refusal()).then_some(seen.footprint))
    }

    /// The walks that the job makes with each of `settings`.
    pub fn walks_with(
        &mut self,
        settings: &[Setting],
        fixed: &Filling,
        calls: &[Candidate],
    ) -> Result<Vec<Found>, Error> {
        let mut walks = Vec::new();
        for setting in settings {
            let calls = Vec::from_iter(calls.iter().map(|call| setting.in_call(call)));
            walks.extend(self.walk(&setting.in_job(fixed), &calls)?);
        }
        Ok(walks)
    }

    /// Adds `call` with `setting` to the slot that `call` has.
    pub fn add_setting(
        &mut self,
        call: &Candidate,
        setting: &Setting,
        learnt: &mut Learnt,
    ) -> Result<(), Error> {
        let other = self.measure(setting.in_call(call))?;
        if other.behaviour.succeeds {
            let slot = self.slot_with_own_code(&other)?;
            let mut all = learnt.found.iter_mut();
            if let Some(found) = all.find(|found| found.control.slot.name == slot.name) {
                found.take_in(slot, other.behaviour);
            }
        }
        Ok(())
    }

    /// Its variations are its switches, since one such as `follow_links` may count only there.
    pub fn slot_with_own_code(&mut self, call: &Candidate) -> Result<Slot, Error> {
        let signature = self.signature;
        let flipped = signature
            .switches()
            .flat_map(|at| [true, false].map(|on| call.with(at, Some(json!(on)))));
        let mut slot =
            Slot { has_own_code: true, link_places: self.link_places(call)?, ..self.slot(call) };
        slot.variations = flipped.map(|other| signature.arguments(&other.filling)).collect();
        slot.variations.retain(|arguments| *arguments != slot.arguments);
        Ok(slot)
    }
}
