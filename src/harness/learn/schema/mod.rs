//! Reads what an entry takes, and builds the arguments of calls to it.

mod example;
mod members;
mod reader;
mod resolve;

use serde_json::{Value, json};

pub(super) use self::members::Members;
use self::reader::{Picks, Reader};
use crate::harness::model::entry::{Endpoint, Entry};
use crate::harness::model::slot::marks::{self, PATH, has_mark};

/// [`SAMPLE`](crate::harness::model::slot::marks::SAMPLE) in base64.
pub(super) const BASE64: &str = "c2FtcGxl";
/// As long as a random word, and of letters too, so that it passes the checks that one passes.
const WORD: &str = "samplexq";
/// See [`Signature::picks_own_code`].
pub(super) const FEW_CHOICES: usize = 8;
/// How many shapes the unions of one schema may give its arguments.
const MAX_SHAPES: usize = 64;
pub(super) const LIMITS: &str = "a schema is read to 12 levels, 256 fields and 64 shapes";

/// One shape that the arguments of an entry can have, or those of several that are called in turn.
#[derive(Clone)]
pub(super) struct Signature {
    pub name: String,
    pub endpoint: Endpoint,
    /// The entries that are called after the first.
    pub followed_by: Vec<Endpoint>,
    /// All that the subject says of it.
    pub prose: String,
    /// The required ones come first, in the schema's order.
    pub fields: Vec<Field>,
    /// The arguments, if the user gave them.
    pub given: Option<Value>,
    /// Whether the schema fails to say which arguments there are.
    pub is_open: bool,
    /// The names of the objects in it that may have any member, of any type.
    pub open_objects: Vec<String>,
    /// Whether the schema goes on past the [`LIMITS`].
    pub is_cut: bool,
    /// One for each call.
    shapes: Vec<Shape>,
}

/// A value that has no parts.
#[derive(Clone, PartialEq)]
pub(super) struct Field {
    /// What a slot in it is called, such as `ENTRY.ARGUMENT`.
    full_name: String,
    /// With those of the objects around it, as in `edits.path`.
    pub name: String,
    /// Whether every call has it.
    pub is_required: bool,
    /// Whether it lies in a branch of a union that the entry's first signature does not take.
    pub is_in_other_branch: bool,
    pub sort: Sort,
    /// What it holds if it must be there. For a string, the schema may suggest more.
    pub values: Vec<Value>,
    pub description: String,
    min_length: usize,
}

impl Field {
    pub fn full_name(&self) -> String {
        self.full_name.clone()
    }

    /// Its own name, without those of the objects around it.
    pub fn last_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// Whether it is the member `name` of `object`, or lies in that.
    pub fn is_in_member(&self, object: &str, name: &str) -> bool {
        let rest = self.name.strip_prefix(&joined(object, name));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// `text`, repeated until the schema allows it.
    pub fn long_enough(&self, text: &str) -> Value {
        json!(text.repeat(self.min_length.div_ceil(text.len()).max(1)))
    }

    /// Constants for a string that takes a random word, and may yet be no path.
    pub fn stand_ins(&self) -> [Value; 2] {
        [WORD, BASE64].map(|text| self.long_enough(text))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    String,
    /// One of a list, which may pick what the entry does.
    Choice,
    Switch,
    Number,
    /// It has one value, such as a handle from an earlier reply.
    Fixed,
}

#[derive(Clone, PartialEq)]
enum Shape {
    /// Each part with its name, and whether it is required.
    Object(Vec<(String, bool, Shape)>),
    /// An object of one member, whose name is the field at this index.
    Map(usize, Box<Shape>),
    /// An object, and a map whose member is added to it if that is filled in.
    Open(Box<[Shape; 2]>),
    List(Vec<Shape>),
    /// The index of a field.
    Field(usize),
}

/// A value for each field, or none where that is left to the schema.
pub(super) type Filling = Vec<Option<Value>>;

impl Signature {
    /// The first takes the plainest branch of each union. Each of the others differs in one union
    /// from one before it. Given arguments have a second shape if they hold a second path.
    pub fn all_of(entry: &Entry, members: &Members) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        let mut queue = vec![(Picks::new(), Vec::new())];
        let mut next = 0;
        while let Some((picks, known)) = queue.get(next).cloned() {
            next += 1;
            let (signature, unions) = Reader::read(entry, members, &picks);
            for (place, branches) in unions.iter().filter(|union| !known.contains(*union)) {
                for branch in 1..*branches {
                    let mut picks = picks.clone();
                    picks.insert(place.clone(), branch);
                    queue.push((picks, unions.clone()));
                }
            }
            let is_cut = signature.is_cut || next == MAX_SHAPES && queue.len() > next;
            all.push(signature);
            if is_cut || entry.given.is_some() {
                all[0].is_cut = is_cut && entry.given.is_none();
                break;
            }
        }
        if let Some(given) =
            entry.given.as_ref().filter(|_| !entry.is_guess).and_then(marks::to_other)
        {
            all.push(Self { given: Some(given), ..all[0].clone() });
        }
        all
    }

    pub fn first_of(entry: &Entry, members: &Members) -> Self {
        Reader::read(entry, members, &Picks::new()).0
    }

    /// A call to this entry, and then one to `next`.
    pub fn then(&self, next: &Self) -> Self {
        let mut both = self.clone();
        both.followed_by.push(next.endpoint.clone());
        both.prose += &next.prose;
        both.shapes.extend(next.shapes.iter().map(|shape| shape.shifted(self.fields.len())));
        both.fields.extend(next.fields.iter().cloned());
        both
    }

    /// The indexes of the string fields.
    pub fn strings(&self) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(|&index| self.fields[index].sort == Sort::String)
    }

    pub fn switches(&self) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(|&index| self.fields[index].sort == Sort::Switch)
    }

    /// The choices that `filling` sets, and that have so few values that each may have code of its own.
    pub fn short_choices(&self, filling: &Filling) -> impl Iterator<Item = &Field> {
        let set = self.fields.iter().zip(filling).filter(|(_, value)| value.is_some());
        set.map(|(field, _)| field)
            .filter(|field| field.sort == Sort::Choice && field.values.len() <= FEW_CHOICES)
    }

    /// Whether one of those is required, and so is likely to pick the job.
    pub fn picks_own_code(&self, filling: &Filling) -> bool {
        self.short_choices(filling).any(|field| field.is_required)
    }

    pub fn unfilled(&self) -> Filling {
        vec![None; self.fields.len()]
    }

    /// For several calls, a list of the arguments of each.
    pub fn arguments(&self, filling: &Filling) -> Value {
        match (&self.given, &self.shapes[..]) {
            (Some(given), _) => given.clone(),
            (None, [only]) => self.build(only, filling),
            (None, several) => several.iter().map(|shape| self.build(shape, filling)).collect(),
        }
    }

    fn build(&self, shape: &Shape, filling: &Filling) -> Value {
        let value = |index: usize| filling[index].as_ref().unwrap_or(&self.fields[index].values[0]);
        match shape {
            Shape::Field(index) => value(*index).clone(),
            Shape::List(items) => items.iter().map(|item| self.build(item, filling)).collect(),
            Shape::Map(key, member) => {
                json!({value(*key).as_str().unwrap_or_default(): self.build(member, filling)})
            }
            Shape::Open(both) => {
                let [named, map] = &**both;
                let named = self.build(named, filling);
                if map.is_in(filling) {
                    resolve::merged(&named, &self.build(map, filling))
                } else {
                    named
                }
            }
            Shape::Object(parts) => {
                let sent = parts
                    .iter()
                    .filter(|(_, is_required, part)| *is_required || part.is_in(filling));
                Value::Object(
                    sent.map(|(name, _, part)| (name.clone(), self.build(part, filling))).collect(),
                )
            }
        }
    }

    /// The name of the argument in which the user has put the path.
    pub fn name_of_path(&self, arguments: &Value) -> String {
        match arguments {
            Value::Array(items) => items
                .iter()
                .find(|item| has_mark(item, PATH))
                .map(|item| self.name_of_path(item))
                .unwrap_or_default(),
            Value::Object(fields) => {
                let rank = |name: &str| self.fields.iter().position(|field| field.name == name);
                let holders = fields.iter().filter(|(_, value)| has_mark(value, PATH));
                let first = holders.min_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
                first
                    .map(|(name, value)| joined(name, &self.name_of_path(value)))
                    .unwrap_or_default()
            }
            _ => String::new(),
        }
    }
}

impl Shape {
    fn is_in(&self, filling: &Filling) -> bool {
        match self {
            Self::Field(index) => filling[*index].is_some(),
            Self::Map(key, member) => filling[*key].is_some() || member.is_in(filling),
            Self::Open(both) => both.iter().any(|part| part.is_in(filling)),
            Self::List(items) => items.iter().any(|item| item.is_in(filling)),
            Self::Object(parts) => parts.iter().any(|(.., part)| part.is_in(filling)),
        }
    }

    /// The same, where `by` other fields come first.
    fn shifted(&self, by: usize) -> Self {
        match self {
            Self::Field(index) => Self::Field(index + by),
            Self::Map(key, member) => Self::Map(key + by, Box::new(member.shifted(by))),
            Self::Open(both) => Self::Open(Box::new(both.each_ref().map(|part| part.shifted(by)))),
            Self::List(items) => Self::List(items.iter().map(|item| item.shifted(by)).collect()),
            Self::Object(parts) => Self::Object(
                parts
                    .iter()
                    .map(|(name, is_required, part)| (name.clone(), *is_required, part.shifted(by)))
                    .collect(),
            ),
        }
    }
}

/// The rest of the line in which `prose` explains `name`, as in `- name: what it is for`.
pub(super) fn said_of<'a>(name: &str, prose: &'a str) -> &'a str {
    let explains = |line: &'a str| {
        let rest = line.trim_start_matches(|c: char| !c.is_alphanumeric()).strip_prefix(name)?;
        rest.trim_start_matches(['"', '\'', '`', '*', ' '])
            .starts_with([':', '(', '-'])
            .then_some(rest)
    };
    prose.lines().find_map(explains).unwrap_or_default()
}

fn joined(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() {
        format!("{outer}{inner}")
    } else {
        format!("{outer}.{inner}")
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests;
