//! One generated case: how it is made, and the probe that it stands for.

use arbitrary::Unstructured;

use super::menu::Menu;
use super::sequence::Sequence;
use super::shrink;
use crate::harness::families::sweep::{self, Position};
use crate::harness::families::text::{self, Use};
use crate::harness::families::{Family, histories, sequence};
use crate::harness::model::probe::Probe;
use crate::lab::payload::landmarks::Landmarks;
use crate::lab::payload::words::Words;

/// The most characters of odd text.
const MAX_ODD: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Sequence(Sequence),
    /// Odd text in a name, whose rewrites are followed up.
    Name(String, Position),
    /// Odd text in a memory, which must come through an edit.
    Text(String, Use),
    /// Ordinary commands that meet each other, made from this seed.
    History(u64),
    /// The same with restarts among them, held against a model of their texts.
    Timeline(u64),
}

impl Case {
    /// Half of the time, it builds on a case of `corpus`.
    pub fn generate(words: &mut Words, menu: &Menu, corpus: &[Self]) -> Self {
        loop {
            let bytes: Vec<u8> = (0..256).flat_map(|_| words.number().to_le_bytes()).collect();
            let case = Self::from_bytes(&mut Unstructured::new(&bytes), menu, corpus);
            let is_allowed = |case: &Self| match case {
                Self::Sequence(sequence) => !sequence.plan.steps.is_empty(),
                _ => menu.allows(Some(case.family().name)),
            };
            if let Some(case) = case.ok().filter(is_allowed) {
                return case;
            }
        }
    }

    fn from_bytes(
        random: &mut Unstructured<'_>,
        menu: &Menu,
        corpus: &[Self],
    ) -> arbitrary::Result<Self> {
        let parent = random.choose(corpus).ok().filter(|_| random.arbitrary().unwrap_or(false));
        Ok(match (parent, random.int_in_range(0..=4)?) {
            (Some(Self::Sequence(parent)), _) => {
                Self::Sequence(Sequence::generate(random, menu, Some(parent))?)
            }
            (Some(Self::Name(odd, _)), _) => {
                Self::Name(more_odd(random, odd)?, random.arbitrary()?)
            }
            (Some(Self::Text(odd, _)), _) => {
                Self::Text(more_odd(random, odd)?, random.arbitrary()?)
            }
            (Some(Self::History(_) | Self::Timeline(_)), _) | (None, 2) => {
                match random.arbitrary()? {
                    seed if seed % 2 == 0 && menu.allows(Some("sequence")) => Self::Timeline(seed),
                    seed => Self::History(seed),
                }
            }
            (None, 0) => Self::Name(more_odd(random, "")?, random.arbitrary()?),
            (None, 1) => Self::Text(more_odd(random, "")?, random.arbitrary()?),
            (None, _) => Self::Sequence(Sequence::generate(random, menu, None)?),
        })
    }

    /// The family of the oddest thing in the case. After shrinking, that is the cause.
    pub fn family(&self) -> &'static Family {
        let name = match self {
            Self::Sequence(sequence) => sequence.family(),
            Self::Name(odd, _) if odd.contains(|c: char| c.is_control() || c == ' ') => {
                Some("control")
            }
            Self::Name(odd, _) => Some(if odd.is_ascii() { "keys" } else { "unicode" }),
            Self::Text(..) => Some("protocol"),
            Self::History(_) => Some("keys"),
            Self::Timeline(_) => Some("sequence"),
        };
        name.and_then(Family::named).unwrap_or(Family::ORDINARY)
    }

    /// Each probe has fresh names, since some state cannot be reset.
    pub fn probe(&self, landmarks: &Landmarks, words: &mut Words) -> Option<Probe> {
        match self {
            Self::Sequence(sequence) => Some(sequence.probe(landmarks, words)),
            Self::History(seed) => Some(histories::probe(&mut Words::new(*seed, "history"))),
            Self::Timeline(seed) => Some(sequence::generated(
                &mut Words::new(*seed, "timeline"),
                landmarks,
                seed % 16 == 0,
            )),
            Self::Name(odd, position) => sweep::probe(words, odd, *position),
            // At an end, a line break would be one with the line's own.
            Self::Text(odd, usage) => Some(text::probe(words, &format!("a{odd}b"), *usage)),
        }
    }

    /// The cases that are one step simpler.
    pub fn smaller(&self) -> Vec<Self> {
        let shorter = |odd: &str| -> Vec<String> {
            let without = |(at, c): (usize, char)| [&odd[..at], &odd[at + c.len_utf8()..]].concat();
            odd.char_indices().map(without).filter(|odd| !odd.is_empty()).collect()
        };
        match self {
            Self::History(_) | Self::Timeline(_) => Vec::new(),
            Self::Sequence(sequence) => {
                shrink::smaller(sequence).into_iter().map(Self::Sequence).collect()
            }
            Self::Name(odd, at) => {
                shorter(odd).into_iter().map(|odd| Self::Name(odd, *at)).collect()
            }
            Self::Text(odd, usage) => {
                shorter(odd).into_iter().map(|odd| Self::Text(odd, *usage)).collect()
            }
        }
    }
}

/// `odd` with another piece before or after it: an ASCII mark or control, an escape, or any character.
fn more_odd(random: &mut Unstructured<'_>, odd: &str) -> arbitrary::Result<String> {
    let piece: String = match random.int_in_range(0..=4)? {
        0 => random.choose(&sweep::SEQUENCES)?.0.into(),
        1 => random.choose_iter(sweep::UNICODE.chars().collect::<Vec<_>>())?.into(),
        2 => char::from_u32(random.int_in_range(0x80..=0x1_FFFF)?).unwrap_or('\u{FFFD}').into(),
        _ => random
            .choose_iter(('\0'..='\u{7F}').filter(|c| !c.is_alphanumeric()).collect::<Vec<_>>())?
            .into(),
    };
    let odd = if odd.chars().count() < MAX_ODD { odd } else { "" };
    Ok(if random.arbitrary()? { piece + odd } else { format!("{odd}{piece}") })
}
