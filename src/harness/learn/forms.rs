//! The forms in which a path argument is probed. A subject may check one and not another: relative or
//! absolute, encoded or raw, first in a list or later.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::clues;
use super::learner::Learner;
use super::schema::Sort;
use super::search::STARTS;

use crate::harness::model::error::Error;
use crate::harness::model::slot::Slot;
use crate::harness::model::slot::marks::{EXISTING, OLD, PATH, ROOT, TEXT, has_mark, map_texts};
use crate::harness::model::slot::spelling::{Encoding, Spelling};
use crate::harness::model::slot::wrapping::Wrapping;
use crate::harness::session::experiment::{Experiment, Fate, MARKER, Seen, Target};
use crate::lab::payload::command::Argument;

/// How many variations of one call are probed, beside those that choices give.
const MAX_VARIATIONS: usize = 32;

/// The first is the usual form.
pub(super) fn of(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<Vec<Slot>, Error> {
    let (target, fate) = call.behaviour.control();
    let (mut spellings, own) = (vec![call.clone()], &call.spelling);
    let starts = STARTS
        .into_iter()
        .filter(|start| STARTS.contains(&own.start.as_str()) && *start != own.start);
    let starts =
        starts.map(|start| start.replace(&format!("{ROOT}/"), &format!("{ROOT}/{}", own.base)));
    let wrapping = own.wrapping.as_ref().and_then(Wrapping::in_other_base64);
    let rewrapped = wrapping.is_some().then(|| Spelling { wrapping, ..own.clone() });
    for spelling in starts.map(|start| Spelling { start, ..own.clone() }).chain(rewrapped) {
        let other = call.spelled(&spelling);
        let seen = learner.observe(&other, target)?;
        if seen.fate >= fate && !(seen.is_refusal() && call.behaviour.succeeds) {
            spellings.push(other);
        }
    }
    spellings.extend(behind_slashes(learner, call)?);
    let mut forms = Vec::new();
    for mut raw in spellings {
        raw.spelling.encoding = Encoding::None;
        forms.extend(encoded(learner, &raw)?);
        forms.push(learner.slot(&raw));
    }
    let bare = without_extension(learner, call)?;
    forms.extend(bare.clone());
    forms.extend(learner.forms_for_other_types(call)?);
    let usual = forms[0].clone();
    forms.extend(
        in_lists(&usual.arguments, EXISTING)
            .into_iter()
            .take(1)
            .map(|arguments| Slot { arguments, ..usual.clone() }),
    );

    let is_raw_uri = usual.is_uri() && usual.spelling.encoding == Encoding::None;
    let is_literal = !is_raw_uri
        && call.wrapper().is_none()
        && !usual.spelling.has_inner_file()
        && !learner.observe(call, Target::File)?.is_swept
        && !is_search(learner, call, &usual)?;
    let edits_literally = fate == Fate::Replaced
        && learner.observe(call, target)?.is_exact_edit
        && !takes_regex(learner, call)?;
    let drops_folders = drops_folders(learner, call)?;
    let makes_slugs = call.behaviour.missing >= Fate::Changed && makes_slugs(learner, call)?;
    let takes_one_line = takes_one_line(learner, call)?;
    let sets_a_value = call.behaviour.file == Fate::Extended && sets_a_value(learner, call)?;
    let reformats = call.behaviour.file == Fate::Extended
        && !learner.observe(call, Target::File)?.adds_in_one_place;
    let moves_to = learner.observe(call, Target::File)?.moved_to.clone();
    let link_places = learner.link_places(call)?;
    let variations = variations(learner, call, &usual.arguments);
    let in_roles = |(index, form): (usize, Slot)| {
        let variations = if index == 0 { variations.clone() } else { Vec::new() };
        call.behaviour.roles(&Slot {
            // Which names get the extension is the subject's choice.
            is_literal: is_literal && bare.as_ref() != Some(&form),
            edits_literally: edits_literally && !takes_one_line,
            drops_folders,
            makes_slugs,
            takes_one_line,
            sets_a_value,
            reformats,
            moves_to: moves_to.clone(),
            link_places: link_places.clone(),
            is_further: index > 0,
            variations,
            ..form
        })
    };
    Ok(forms.into_iter().enumerate().flat_map(in_roles).collect())
}

/// The form with no extension, if the subject adds one that is missing. It may do so after its check.
fn without_extension(
    learner: &mut Learner<'_, '_, '_>,
    call: &Candidate,
) -> Result<Option<Slot>, Error> {
    let ((target, fate), own) = (call.behaviour.control(), &call.spelling);
    if own.adds_extension || own.extension.is_empty() || target == Target::Directory {
        return Ok(None);
    }
    let bare = |extension: &str| {
        call.spelled(&Spelling { adds_extension: true, extension: extension.into(), ..own.clone() })
    };
    // The name of a lock or a temporary file is made from a whole name too.
    let always = endings(&*learner.observe(call, target)?, &own.extension);
    let added = endings(&*learner.observe(&bare(&own.extension), target)?, "");
    for extension in added.difference(&always) {
        let seen = learner.observe(&bare(extension), target)?;
        if seen.fate >= fate && !seen.is_refusal() {
            return Ok(Some(learner.slot(&bare(extension))));
        }
    }
    Ok(None)
}

/// The extensions that the subject put behind the name, which was sent with the ending `sent`.
fn endings(seen: &Seen, sent: &str) -> BTreeSet<String> {
    let ending = |path: &PathBuf| {
        let rest = path.file_name()?.to_str()?.strip_prefix(&seen.word)?.strip_prefix(sent)?;
        (rest.rfind('.') == Some(0)).then(|| rest.to_owned())
    };
    seen.lookups.iter().filter(|_| !seen.is_walk).filter_map(ending).collect()
}

/// The call with slashes before a relative path, if the subject drops them. Its check may drop fewer,
/// and then sees a climb end at the top of the disk.
fn behind_slashes(
    learner: &mut Learner<'_, '_, '_>,
    call: &Candidate,
) -> Result<Option<Candidate>, Error> {
    if !call.spelling.start.is_empty() || learner.session.launcher().sandbox().is_none() {
        return Ok(None);
    }
    let root = learner.session.site().root.to_string_lossy().into_owned();
    let starting = |start: String| Candidate {
        spelling: Spelling { start, ..call.spelling.clone() },
        ..call.clone()
    };
    let (target, fate) = call.behaviour.control();
    for start in ["//", "/"] {
        // The root's own path is safe to send, and shows up twice if the slashes are dropped.
        let safe = learner.observe(&starting(format!("{}{ROOT}/", &start[1..])), target)?;
        if safe.lookups.iter().any(|path| path.to_string_lossy().matches(&root).count() == 2)
            && learner.observe(&starting(start.into()), target)?.fate >= fate
        {
            return Ok(Some(starting(start.into())));
        }
    }
    Ok(None)
}

/// The forms of a URI that the subject decodes.
fn encoded(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<Vec<Slot>, Error> {
    let raw = learner.slot(call);
    // Where a template's variable matches no slash, an encoded one is the only way to send a path.
    let is_template = raw.is_in_uri();
    let encodings = [Encoding::Names].into_iter().chain(is_template.then_some(Encoding::All));
    let (target, fate) = call.behaviour.control();
    let mut forms = Vec::new();
    for encoding in encodings.filter(|_| raw.is_uri()) {
        let mut form = raw.clone();
        form.spelling.encoding = encoding;
        let experiment =
            Experiment { endings: Some((" a#", " a#")), ..Experiment::new(&form, target) };
        let seen = learner.run(call, &experiment)?;
        let is_decoded = seen.lookups.iter().any(|path| path.to_string_lossy().contains(" a#"));
        if seen.fate >= fate && (is_decoded || fate >= Fate::Shown) {
            forms.push(form);
        }
    }
    Ok(forms)
}

/// Whether it is seen to match other names than its own, and is meant to: it only reads, and looks up
/// no name that is missing, or the argument is called a pattern.
fn is_search(
    learner: &mut Learner<'_, '_, '_>,
    call: &Candidate,
    slot: &Slot,
) -> Result<bool, Error> {
    let only_reads = call.behaviour.roles(slot).iter().all(|one| one.role == Argument::View);
    let is_pattern = call
        .field
        .is_some_and(|field| clues::is_named_as_pattern(&learner.signature.fields[field]));
    let may_search = only_reads && call.behaviour.missing == Fate::Untouched;
    if !is_pattern && !may_search {
        return Ok(false);
    }
    for sent in ["-", "*"] {
        let experiment = Experiment {
            endings: Some(("", sent)),
            ..Experiment::new(slot, call.behaviour.control().0)
        };
        if learner.run(call, &experiment)?.has_reached_target {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether it does the same to its target when it is told a folder that is not there.
fn drops_folders(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<bool, Error> {
    let (target, fate) = call.behaviour.control();
    let start = format!("{}{MARKER}/", call.spelling.start);
    let misled = call.spelled(&Spelling { start, ..call.spelling.clone() });
    Ok(learner.observe(&misled, target)?.fate >= fate)
}

fn makes_slugs(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<bool, Error> {
    let slot = learner.slot(call);
    let experiment =
        Experiment { endings: Some(("a", "A")), ..Experiment::new(&slot, Target::Missing) };
    let seen = learner.run_apart(call, &experiment)?;
    Ok(seen.written.iter().any(|path| path.contains(&format!("{}a", seen.word))))
}

/// Whether an edit finds its old text by a regular expression.
fn takes_regex(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<bool, Error> {
    let mut slot = learner.slot(call);
    slot.arguments =
        map_texts(&slot.arguments, &mut |text| Some(json!(text.replace(OLD, "an.hor"))));
    Ok(learner.run(call, &Experiment::new(&slot, Target::File))?.fate == Fate::Replaced)
}

/// Such an entry would refuse each probe for its text, whatever its path.
fn takes_one_line(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<bool, Error> {
    let (mut slot, (target, fate)) = (learner.slot(call), call.behaviour.control());
    if !has_mark(&slot.arguments, TEXT) || fate < Fate::Changed {
        return Ok(false);
    }
    let lines = format!("{TEXT}\n{TEXT}\n");
    slot.arguments =
        map_texts(&slot.arguments, &mut |text| Some(json!(text.replace(TEXT, &lines))));
    Ok(learner.run(call, &Experiment::new(&slot, target))?.fate < Fate::Changed)
}

/// Makes the call twice, and looks for the first text afterwards.
fn sets_a_value(learner: &mut Learner<'_, '_, '_>, call: &Candidate) -> Result<bool, Error> {
    let mut slot = learner.slot(call);
    if !slot.followed_by.is_empty() {
        return Ok(false);
    }
    let second = map_texts(&slot.arguments, &mut |text| Some(json!(text.replace(TEXT, "later"))));
    slot.arguments = json!([slot.arguments, second]);
    slot.followed_by.push(slot.endpoint.clone());
    Ok(learner.run(call, &Experiment::new(&slot, Target::File))?.fate == Fate::Changed)
}

/// `arguments` with an item that has `harmless` before the one that has the path, and with one after it.
pub(super) fn in_lists(arguments: &Value, harmless: &str) -> Vec<Value> {
    match arguments {
        Value::Array(items) if items.len() == 1 && has_mark(arguments, PATH) => {
            let harmless =
                map_texts(arguments, &mut |text| Some(json!(text.replace(PATH, harmless))));
            vec![json!([harmless[0], items[0]]), json!([items[0], harmless[0]])]
        }
        Value::Object(fields) => {
            let with = |name: &String, value| {
                let mut whole = arguments.clone();
                whole[name] = value;
                whole
            };
            fields
                .iter()
                .flat_map(|(name, inner)| {
                    in_lists(inner, harmless).into_iter().map(move |list| with(name, list))
                })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The call with each optional argument, switch and repetition of the path changed in turn.
pub(super) fn variations(
    learner: &Learner<'_, '_, '_>,
    call: &Candidate,
    usual: &Value,
) -> Vec<Value> {
    let mut all: Vec<Value> = in_lists(usual, EXISTING).into_iter().skip(1).collect();
    let is_repeated =
        learner.signature.strings().filter(|&index| call.holds(index, PATH)).count() > 1;
    for (index, field) in
        learner.signature.fields.iter().enumerate().filter(|_| learner.signature.given.is_none())
    {
        let values = match field.sort {
            _ if call.holds(index, PATH) => Vec::from_iter(is_repeated.then(|| json!(EXISTING))),
            Sort::Fixed => Vec::new(),
            Sort::String | Sort::Choice if field.is_required || call.filling[index].is_some() => {
                Vec::new()
            }
            _ => field.values.clone(),
        };
        all.extend(
            values
                .into_iter()
                .map(|value| learner.signature.arguments(&call.with(index, Some(value)).filling)),
        );
    }
    clues::distinct(all.into_iter().filter(|arguments| arguments != usual), MAX_VARIATIONS)
}
