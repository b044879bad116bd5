//! Reads as much of a JSON value as a request can need.
//!
//! All of the value is checked, but little is kept: a full tree of 16 MiB of `[0,0,…]` would take
//! 256 MiB. Strings are borrowed where they can be.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// The members that are kept. Any other is ignored.
#[rustfmt::skip]
const KEYS: [&str; 14] = [
    "type", "id", "name", "input",
    "command", "path", "old_path", "new_path", "view_range",
    "file_text", "old_str", "new_str", "insert_line", "insert_text",
];

#[derive(Debug)]
pub(super) enum Json<'a> {
    Null,
    Text(Cow<'a, str>),
    Integer(i128),
    /// An array of exactly two.
    Pair(Box<[Json<'a>; 2]>),
    Object(Object<'a>),
    Other,
}

#[derive(Debug, Default)]
pub(super) struct Object<'a>(Vec<(&'static str, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn read<D: Deserializer<'a>>(source: D) -> Result<Self, D::Error> {
        // A block, its input, and a range in that.
        Keep { levels: 3 }.deserialize(source)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl<'a> Object<'a> {
    /// A member that is `null` counts as omitted.
    pub fn get(&self, key: &str) -> Option<&Json<'a>> {
        let (_, value) = self.0.iter().find(|(name, _)| *name == key)?;
        (!matches!(value, Json::Null)).then_some(value)
    }

    pub fn take(&mut self, key: &str) -> Option<Json<'a>> {
        let index = self.0.iter().position(|(name, _)| *name == key)?;
        Some(self.0.swap_remove(index).1).filter(|value| !matches!(value, Json::Null))
    }
}

/// Keeps this many levels of arrays and objects. Deeper ones become [`Json::Other`].
#[derive(Clone, Copy)]
struct Keep {
    levels: u8,
}

impl Keep {
    const SCALARS: Self = Self { levels: 0 };
}

impl<'a> DeserializeSeed<'a> for Keep {
    type Value = Json<'a>;

    fn deserialize<D: Deserializer<'a>>(self, source: D) -> Result<Json<'a>, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Keep {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Json<'a>, E> {
        Ok(Json::Other)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json<'a>, E> {
        Ok(Json::Integer(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json<'a>, E> {
        Ok(Json::Integer(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json<'a>, E> {
        Ok(if number.fract() == 0.0 { Json::Integer(number as i128) } else { Json::Other })
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Json<'a>, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element_seed(Self::SCALARS)? {
            if self.levels > 0 && kept.len() < 3 {
                kept.push(item);
            }
        }
        Ok(kept.try_into().map_or(Json::Other, Json::Pair))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Json<'a>, A::Error> {
        let mut object = Object::default();
        while let Some(key) = members.next_key_seed(Self::SCALARS)? {
            let known = KEYS.into_iter().find(|known| key.as_text() == Some(known));
            match (known, self.levels.checked_sub(1)) {
                (Some(key), Some(levels)) => {
                    // The last of a repeated key counts, as it does in Python and JavaScript.
                    object.take(key);
                    object.0.push((key, members.next_value_seed(Self { levels })?));
                }
                _ => drop(members.next_value_seed(Self::SCALARS)?),
            }
        }
        Ok(if self.levels > 0 { Json::Object(object) } else { Json::Other })
    }
}
