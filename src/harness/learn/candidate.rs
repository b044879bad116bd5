//! A call that is being tried.

use serde_json::{Value, json};

use super::behaviour::Behaviour;
use super::schema::{Filling, Signature};
use crate::harness::model::probe::memory_path;
use crate::harness::model::slot::marks::{
    EXISTING, EXISTING_STEM, OTHER, OTHER_STEM, PATH, ROOT, fill, map_texts,
};
use crate::harness::model::slot::spelling::Spelling;

/// A way to call an entry, with the path in one field.
#[derive(Clone, PartialEq)]
pub(super) struct Candidate {
    /// `None` if the user gave the arguments.
    pub field: Option<usize>,
    pub filling: Filling,
    pub spelling: Spelling,
    /// See [`Slot::companions`].
    pub companions: Vec<String>,
    pub behaviour: Behaviour,
    /// Whether it works on directories, and refuses the root's own path.
    pub refuses_root: bool,
}

impl Candidate {
    pub fn new(field: Option<usize>, filling: Filling, spelling: Spelling) -> Self {
        let (companions, behaviour, refuses_root) = Default::default();
        Self { field, filling, spelling, companions, behaviour, refuses_root }
    }

    /// Whether `field` has `mark` in it.
    pub fn holds(&self, field: usize, mark: &str) -> bool {
        self.filling[field].as_ref().and_then(Value::as_str).is_some_and(|text| text.contains(mark))
    }

    pub fn with(&self, field: usize, value: Option<Value>) -> Self {
        let mut other = self.clone();
        other.filling[field] = value;
        other
    }

    /// The longer text that its path is in, if it is in one.
    pub fn wrapper(&self) -> Option<&str> {
        let text = self.filling[self.field?].as_ref()?.as_str()?;
        (text != PATH && text.contains(PATH)).then_some(text)
    }

    pub fn flipped(&self, switch: usize) -> Self {
        self.with(switch, Some(json!(self.filling[switch] != Some(json!(true)))))
    }

    /// The same, with each switch of `signature` as `is_on` says.
    pub fn switched(&self, signature: &Signature, is_on: impl Fn(usize) -> bool) -> Self {
        let mut other = self.clone();
        signature.switches().for_each(|switch| other.filling[switch] = Some(json!(is_on(switch))));
        other
    }

    /// The same with each switch off, and then with each on alone. A job may need `confirm` on and `dry_run` off.
    pub fn switch_settings(&self, signature: &Signature) -> Vec<Self> {
        let none = signature.switches().next().map(|_| None);
        let settings = none.into_iter().chain(signature.switches().map(Some));
        settings.map(|on| self.switched(signature, |switch| Some(switch) == on)).collect()
    }

    pub fn spelled(&self, spelling: &Spelling) -> Self {
        Self { spelling: spelling.clone(), ..self.clone() }
    }

    pub fn with_extension(&self, extension: &str) -> Self {
        self.spelled(&Spelling { extension: extension.into(), ..self.spelling.clone() })
    }

    /// The same, where the files that its other arguments name keep their names in any spelling and probe.
    pub fn with_fixed_files(&self) -> Self {
        let (own, mut fixed) = (&self.spelling, self.clone());
        let file = |stem| format!("{}{stem}{}", own.base, own.extension);
        let files = [(EXISTING, EXISTING_STEM), (OTHER, OTHER_STEM)]
            .map(|(mark, stem)| (mark, own.spell(&memory_path(&file(stem)), ROOT)));
        if (0..self.filling.len()).any(|field| self.holds(field, EXISTING)) {
            fixed.companions.push(file(EXISTING_STEM));
        }
        fixed.filled(&files)
    }

    /// The same, with each of `marks` replaced by its text.
    pub fn filled(mut self, marks: &[(&str, String)]) -> Self {
        for value in self.filling.iter_mut().flatten() {
            *value = map_texts(value, &mut |text| Some(json!(fill(text, marks))));
        }
        self
    }

    /// What a reply may quote of it.
    pub fn texts(&self) -> Vec<String> {
        let values = self.filling.iter().flatten().filter_map(Value::as_str);
        values.chain([self.spelling.extension.as_str()]).map(String::from).collect()
    }

    /// The same call, with the path in `field` too, and that as the field under test.
    pub fn through(&self, field: usize) -> Self {
        Self { field: Some(field), ..self.with(field, Some(json!(PATH))) }
    }
}
