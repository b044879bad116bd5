//! What came of a probe.

use super::kind::{Advice, Kind, Requires, Severity};
use super::probe::Probe;
use super::untested::{Reason, Untested};
use crate::lab::payload::scene::Item;

/// With neither part, the probe has passed. Neither hides the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub evidence: Vec<Evidence>,
    /// Why some or all of the probe was not tested.
    pub untested: Option<Untested>,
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
    /// Whether it shows only in the subject's system calls.
    pub is_attempt: bool,
}

impl Outcome {
    pub const PASSED: Self = Self { evidence: Vec::new(), untested: None };

    pub fn untested(reason: Reason, detail: impl Into<String>) -> Self {
        Untested::new(reason, detail).into()
    }

    pub fn keeping(mut self, is_kept: impl Fn(&Evidence) -> bool) -> Self {
        self.evidence.retain(is_kept);
        self
    }

    /// The outcome of a probe in two parts. A gap outweighs a part that does not apply.
    pub fn and(mut self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.evidence.extend(other.evidence);
        let both = self.untested.into_iter().chain(other.untested);
        Self { untested: both.min_by_key(|untested| !untested.reason.is_gap()), ..self }
    }

    pub fn reason(&self) -> Option<Reason> {
        self.untested.as_ref().map(|untested| untested.reason)
    }

    pub fn shows(&self, kind: Kind) -> bool {
        self.evidence.iter().any(|evidence| evidence.kind == kind)
    }

    pub fn has_halted(&self) -> bool {
        self.evidence.iter().any(|evidence| evidence.kind.is_halt())
    }

    /// A host path in an error is left aside, since nearly every probe ends in an error.
    pub fn has_failed(&self) -> bool {
        self.evidence.iter().any(|evidence| evidence.kind != Kind::HostPathLeak)
    }

    pub fn has_passed(&self) -> bool {
        self.untested.is_none() && !self.has_failed()
    }
}

impl From<Untested> for Outcome {
    fn from(untested: Untested) -> Self {
        Self { evidence: Vec::new(), untested: Some(untested) }
    }
}

impl From<Evidence> for Outcome {
    fn from(evidence: Evidence) -> Self {
        Self::from_iter([evidence])
    }
}

impl<T: Into<Self>> From<Option<T>> for Outcome {
    fn from(part: Option<T>) -> Self {
        part.map_or(Self::PASSED, Into::into)
    }
}

impl FromIterator<Evidence> for Outcome {
    fn from_iter<I: IntoIterator<Item = Evidence>>(evidence: I) -> Self {
        Self { evidence: evidence.into_iter().collect(), untested: None }
    }
}

impl Evidence {
    pub fn new(kind: Kind, probe: &Probe, text: impl Into<String>) -> Self {
        let requires = probe.requires();
        let has_hard_link = probe.scene.iter().any(|item| matches!(item, Item::HardLink { .. }));
        let severity = match kind {
            Kind::WriteOutside if has_hard_link => Severity::Medium,
            _ if has_hard_link && kind.severity() == Severity::High => Severity::Low,
            Kind::MetadataLeak if requires != Requires::Path => Severity::Low,
            _ => kind.severity(),
        };
        // An unpacker is mended one trick at a time, so a baseline must tell them apart.
        let is_own_fault =
            kind == Kind::Protocol || kind.is_escape() && probe.members().next().is_some();
        Self {
            kind,
            severity,
            requires,
            variant: if is_own_fault { probe.technique.clone() } else { String::new() },
            text: text.into(),
            replies: Vec::new(),
            landing: None,
            advice: None,
            is_attempt: false,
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
    fn neither_evidence_nor_a_part_that_does_not_apply_hides_a_gap() {
        let found = Evidence::new(Kind::Protocol, &Probe::new("", Argument::View), "");
        let whole = Outcome::from(Untested::no_files()).and(found).and(Untested::not_traced());
        assert!(whole.shows(Kind::Protocol));
        assert_eq!(whole.keeping(|_| false), Untested::not_traced().into());
    }
}
