//! Turns a call that reaches the disk into one that does its work there.

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues::{self, Suspicion};
use super::kinds::ARCHIVED_NAME;
use super::learner::Learner;
use super::schema::Sort;
use super::search::{FEW_STRINGS, HARMLESS_SQL};
use super::shown_json;
use crate::harness::model::error::Error;
use crate::harness::model::slot::marks::{
    EXISTING, EXISTING_STEM, KEEPER, NAME, OLD, OTHER, OTHER_STEM, PATH, ROOT, TEXT, has_mark,
};
use crate::harness::model::slot::spelling::Spelling;
use crate::harness::session::experiment::{Fate, Target};
use crate::lab::payload::words::Words;

/// One argument may work only once another does.
const MAX_CHANGES: usize = 10;
const MAX_MISSED_LEVELS: usize = 3;

impl Learner<'_, '_, '_> {
    /// Takes the first way to get further that changes the call, until it does its work or none does.
    pub fn refine(&mut self, mut call: Candidate) -> Result<Candidate, Error> {
        let steps = [
            Self::with_own_kind,
            Self::with_missed_sample,
            Self::answer_refusals,
            Self::improve,
            Self::with_full_note,
            Self::with_other_kind,
            Self::with_other_extension,
            Self::with_any_constant,
            Self::with_inner_file,
        ];
        for _ in 0..MAX_CHANGES {
            let before = call.clone();
            for step in steps {
                if call == before && !self.is_settled(&call) {
                    call = step(self, call)?;
                }
            }
            if call == before {
                break;
            }
        }
        let mut call = self.simplify(call)?;
        let (target, fate) = call.behaviour.control();
        if let Some(field) =
            call.field.filter(|_| target == Target::Directory && fate <= Fate::Shown)
        {
            let on_root = self.observe(&call.with(field, Some(json!(ROOT))), Target::Directory)?;
            call.refuses_root = call.behaviour.succeeds && on_root.is_refusal();
        }
        Ok(call)
    }

    /// Whether no other argument could show more of what the entry does.
    fn is_settled(&self, call: &Candidate) -> bool {
        let (target, fate) = call.behaviour.control();
        let specimens = self.session.arena().specimens();
        let is_opaque = if target == Target::Directory {
            specimens.has_directory()
        } else {
            specimens.is_opaque(&call.spelling.extension)
        };
        call.behaviour.succeeds && (fate >= Fate::Copied || is_opaque && fate >= Fate::Opened)
    }

    /// Plants a file or a folder that another argument names, where the subject looked for it in vain. One
    /// that opens a name at a time misses each folder on the way first.
    fn with_missed_sample(&mut self, call: Candidate) -> Result<Candidate, Error> {
        let with = |path: String| Candidate {
            companions: [&call.companions[..], &[path]].concat(),
            ..call.clone()
        };
        let mut next = call.clone();
        for _ in 0..if call.behaviour.succeeds { 0 } else { MAX_MISSED_LEVELS } {
            let seen = self.observe(&next, call.behaviour.control().0)?;
            let Some(folder) = seen.missed_samples.last().or(seen.missed.last()) else { break };
            next = with(format!("{}/{KEEPER}", folder.trim_end_matches('/')));
            for tried in
                seen.missed_samples.last().cloned().map(with).into_iter().chain([next.clone()])
            {
                if let Some(further) = self.if_further(tried, &call)? {
                    return Ok(further);
                }
            }
        }
        Ok(call)
    }

    /// Changes one other argument at a time. Of the values that get equally far, the first is kept.
    fn improve(&mut self, mut call: Candidate) -> Result<Candidate, Error> {
        let Some(own) = call.field else { return Ok(call) };
        let fields = &self.signature.fields;
        let mut others: Vec<_> = (0..fields.len())
            .filter(|&index| {
                index != own && !matches!(fields[index].sort, Sort::Choice | Sort::Fixed)
            })
            .collect();
        others.sort_by_key(|&index| !fields[index].is_required);
        for index in others.into_iter().take(FEW_STRINGS) {
            let field = &fields[index];
            let mut may_be_ignored = field.sort == Sort::String
                && !field.is_required
                && call.filling[index].is_none()
                && clues::suspicion(field) < Suspicion::Named;
            for value in self.values(index, &call) {
                if self.is_settled(&call) {
                    return Ok(call);
                }
                let is_repetition = value == PATH;
                let mut changed = call.with(index, Some(value));
                if changed.holds(index, NAME)
                    && let Some(extension) = self.added_extension(&changed)?
                {
                    changed.spelling =
                        Spelling { extension, adds_extension: true, ..changed.spelling };
                }
                // A path that is repeated in another path may get further by that one's work alone.
                if let Some(further) = self.if_further(changed.clone(), &call)?
                    && (!is_repetition || self.needs_field(&further)?)
                {
                    call = further;
                } else if may_be_ignored && self.is_no_different(&changed, &call) {
                    break;
                }
                may_be_ignored = false;
            }
        }
        Ok(call)
    }

    /// What the subject puts after the last name of a split path, which has an extension already.
    fn added_extension(&mut self, call: &Candidate) -> Result<Option<String>, Error> {
        let (seen, sent) = (self.observe(call, Target::File)?, &call.spelling.extension);
        if call.spelling.adds_extension && !sent.is_empty()
            || seen.has_reached_target && seen.fate > Fate::LookedUp
        {
            return Ok(None);
        }
        Ok(seen.lookups.iter().find_map(|path| {
            let name = path.file_name()?.to_str().filter(|name| !name.contains(&seen.word))?;
            let added = name.strip_prefix(Words::runs_in(name).next()?)?.strip_prefix(sent)?;
            added.starts_with('.').then(|| added.into())
        }))
    }

    /// `candidate`, if it gets further than `known`. Most do not, which a call or two shows.
    pub fn if_further(
        &mut self,
        candidate: Candidate,
        known: &Candidate,
    ) -> Result<Option<Candidate>, Error> {
        let old = known.behaviour;
        let stops_at_file = old.file <= Fate::LookedUp;
        let is_split = self.slot(&candidate).is_split();
        let mut may_be = false;
        for (target, fate, matters) in [
            (Target::File, old.file, true),
            (Target::Missing, old.missing, stops_at_file || old.missing >= Fate::Changed),
            (Target::Directory, old.directory, stops_at_file && !is_split),
        ] {
            if matters && !may_be {
                let seen = self.observe(&candidate, target)?;
                let gains_otherwise =
                    !old.succeeds && !seen.is_refusal() || is_split && !old.joins_parts;
                may_be = seen.fate > fate || seen.fate != Fate::Untouched && gains_otherwise;
            }
        }
        if !may_be {
            return Ok(None);
        }
        let candidate = self.measure(candidate)?;
        Ok((candidate.behaviour.reach() > old.reach()).then_some(candidate))
    }

    /// What the field may hold, the likeliest first.
    fn values(&self, index: usize, call: &Candidate) -> Vec<Value> {
        let field = &self.signature.fields[index];
        if field.sort != Sort::String {
            return field.values.clone();
        }
        let is_split =
            self.signature.strings().any(|other| other != index && call.holds(other, NAME));
        let marks = clues::likely_mark(field).into_iter().chain([TEXT, OLD, OTHER, EXISTING]);
        let mut values: Vec<_> = marks.map(|mark| json!(mark)).collect();
        let needs_more = !call.behaviour.succeeds
            && (field.is_required || self.signature.fields.len() <= FEW_STRINGS);
        if needs_more {
            let extension = &call.spelling.extension;
            values.extend(field.values.iter().take(3).cloned());
            values.extend(self.text_with_front_matter());
            // The two paths of a call need not be spelled alike.
            values.extend(
                [
                    ROOT,
                    ".",
                    "1",
                    "{}",
                    &format!("{OTHER_STEM}{extension}"),
                    &format!("{ROOT}/{EXISTING_STEM}{extension}"),
                ]
                .map(Value::from),
            );
            values.extend(field.stand_ins());
            let is_archive = self.session.arena().specimens().is_archive(extension);
            values.extend(is_archive.then(|| json!(ARCHIVED_NAME)));
            values.extend(clues::may_be_sql(field).then(|| json!(HARMLESS_SQL)));
            values.extend(
                shown_json::with_mark(&field.description, OLD).into_iter().map(Value::from),
            );
        }
        // A call that only looks at its file may have been refused in words that do not show it.
        let may_be_refused = !call.behaviour.succeeds || call.behaviour.only_looks();
        if may_be_refused && clues::asks_for_base64(field) {
            values.extend(self.uploads().into_iter().map(Value::from));
        }
        // The path comes last: a string that only happens to take a name would refuse each probe.
        values.extend(needs_more.then(|| json!(PATH)));
        values.extend((!is_split).then(|| json!(NAME)));
        clues::distinct(values, usize::MAX)
    }

    /// `call` without the guesses that it can do without.
    fn simplify(&mut self, mut call: Candidate) -> Result<Candidate, Error> {
        let (target, fate) = call.behaviour.control();
        for (index, field) in self.signature.fields.iter().enumerate() {
            // A sequence may seem to do without the root only since an earlier call has opened that.
            let has_spare_root = call.holds(index, ROOT) && self.signature.followed_by.is_empty();
            let is_guess = !field.is_required
                || has_spare_root
                || call.holds(index, PATH)
                || call.holds(index, NAME);
            let is_changeable = call.field.is_some_and(|own| own != index)
                && !matches!(field.sort, Sort::Choice | Sort::Fixed);
            let plainer = call.with(index, None);
            if is_guess
                && is_changeable
                && call.filling[index].is_some()
                && self.observe(&plainer, target)?.fate >= fate
            {
                let plainer = self.measure(plainer)?;
                if plainer.behaviour.reach() >= call.behaviour.reach() {
                    call = plainer;
                }
            }
        }
        Ok(call)
    }

    /// `call`, and the same with each switch that gives it another job. An entry that appends if
    /// told to may otherwise overwrite.
    pub fn with_switches(&mut self, mut call: Candidate) -> Result<Vec<Candidate>, Error> {
        let mut others = Vec::new();
        let (signature, has_field) = (self.signature, call.field.is_some());
        let is_due = |&switch: &usize| has_field && !signature.fields[switch].name.contains('.');
        for switch in signature.switches().filter(is_due) {
            let other = call.flipped(switch);
            let (fate, own) = (self.observe(&other, Target::File)?.fate, call.behaviour.file);
            if fate == own || fate < Fate::Changed {
                continue;
            }
            let other = self.measure(other)?;
            if own >= Fate::Changed {
                others.push(other);
            } else if other.behaviour.reach() > call.behaviour.reach() {
                call = other;
            }
        }
        others.insert(0, call);
        Ok(others)
    }

    /// Where the path is in several fields, the one that is being tried may have no part in it.
    pub fn needs_field(&mut self, call: &Candidate) -> Result<bool, Error> {
        let Some(field) = call.field else { return Ok(true) };
        let own = &self.signature.fields[field];
        for text in
            [json!(TEXT), json!(OLD), own.values[0].clone()].into_iter().chain(own.stand_ins())
        {
            let without = call.with(field, Some(text));
            if has_mark(&self.slot(&without).arguments, PATH)
                && self.measure(without)?.behaviour.reach() >= call.behaviour.reach()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
