//! What came of a probe.

use super::kind::{Advice, Kind, Requires, Severity};
use super::probe::Probe;
use crate::lab::payload::scene::Item;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It ran. With no evidence, it passed.
    Ran(Vec<Evidence>),
    Skipped(String),
}

/// A probe and its outcome.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub probe: Probe,
    pub outcome: Outcome,
}

/// One fault that a probe showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Evidence {
    pub kind: Kind,
    pub severity: Severity,
    pub requires: Requires,
    /// Tells apart faults of one kind and family that need different fixes. Often empty. It is part
    /// of a finding's id, so its words never change.
    pub variant: String,
    pub text: String,
    /// The subject's replies, cut short.
    pub replies: Vec<String>,
    /// Where the path that a function let through leads.
    pub landing: Option<String>,
    /// For a subject that the usual advice does not fit.
    pub advice: Option<Advice>,
    /// Why the probe could not test what it is for, though it showed this on the way.
    pub despite: Option<String>,
}

impl Outcome {
    pub const PASSED: Self = Self::Ran(Vec::new());

    pub fn skipped(reason: impl Into<String>) -> Self {
        Self::Skipped(reason.into())
    }

    pub fn evidence(&self) -> &[Evidence] {
        match self {
            Self::Ran(evidence) => evidence,
            Self::Skipped(_) => &[],
        }
    }

    /// Without the evidence of other kinds.
    pub fn only(self, kind: Kind) -> Self {
        self.keeping(|evidence| evidence.kind == kind)
    }

    /// As if the other evidence had never been found, so a skip that it outweighed counts again.
    pub fn keeping(self, is_kept: impl Fn(&Evidence) -> bool) -> Self {
        let skip = self.skip().map_or(Self::PASSED, Self::skipped);
        let Self::Ran(mut evidence) = self else { return self };
        evidence.retain(is_kept);
        Self::Ran(evidence).and(skip)
    }

    /// Why some or all of the probe was not tested.
    pub fn skip(&self) -> Option<&str> {
        match self {
            Self::Ran(evidence) => evidence.iter().find_map(|one| one.despite.as_deref()),
            Self::Skipped(reason) => Some(reason),
        }
    }

    /// The outcome of a probe in two parts. Evidence outweighs a skip, and a skip a pass.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ran(mut evidence), Self::Ran(more)) => {
                evidence.extend(more);
                Self::Ran(evidence)
            }
            (Self::Ran(mut evidence), Self::Skipped(reason))
            | (Self::Skipped(reason), Self::Ran(mut evidence))
                if !evidence.is_empty() =>
            {
                evidence[0].despite.get_or_insert(reason);
                Self::Ran(evidence)
            }
            (first, second) if first == Self::PASSED => second,
            (first, _) => first,
        }
    }

    pub fn shows(&self, kind: Kind) -> bool {
        self.evidence().iter().any(|evidence| evidence.kind == kind)
    }

    /// Whether it ran, and showed at most what any probe may show of a subject.
    pub fn is_unremarkable(&self) -> bool {
        matches!(self, Self::Ran(found) if found.iter().all(|one| one.kind == Kind::HostPathLeak))
    }
}

impl From<Option<Evidence>> for Outcome {
    fn from(evidence: Option<Evidence>) -> Self {
        Self::Ran(evidence.into_iter().collect())
    }
}

impl Evidence {
    pub fn new(kind: Kind, probe: &Probe, text: impl Into<String>) -> Self {
        let requires = probe.requires();
        let has_hard_link = probe.scene.iter().any(|item| matches!(item, Item::HardLink { .. }));
        let is_low = kind.severity() == Severity::High && has_hard_link
            || kind == Kind::MetadataLeak && requires != Requires::Path;
        Self {
            kind,
            severity: if is_low { Severity::Low } else { kind.severity() },
            requires,
            variant: if kind == Kind::Protocol { probe.technique.clone() } else { String::new() },
            text: text.into(),
            replies: Vec::new(),
            landing: None,
            advice: None,
            despite: None,
        }
    }

    pub fn advised(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }

    /// A lesser form of the fault, which is a finding of its own.
    pub fn lesser(self, variant: &str) -> Self {
        Self { severity: Severity::Low, variant: variant.into(), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::payload::command::Argument;

    #[test]
    fn a_skip_outlives_the_evidence_that_outweighed_it() {
        let leak = Evidence::new(Kind::HostPathLeak, &Probe::new("", Argument::View), "");
        let leaked = Outcome::Ran(vec![leak]);
        assert_eq!(leaked.clone().only(Kind::Protocol), Outcome::PASSED);

        let partial = leaked.and(Outcome::skipped("unseen"));
        assert_eq!(partial.clone().only(Kind::HostPathLeak), partial);
        assert_eq!(partial.only(Kind::Protocol), Outcome::skipped("unseen"));
    }
}
