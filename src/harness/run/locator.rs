//! Gives findings their lines. That takes a copy of the subject with a hook, which is started while the
//! probes still run, so that the run does not end by waiting for it.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::harness::execute::{Boxed, Copier, Executor, Purpose};
use crate::harness::families::Family;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::Special;
use crate::harness::oracles::blame;
use crate::harness::report::Finding;

enum Order {
    /// There is a finding that may have a line.
    Expect,
    /// A second copy has started, so a further one takes nothing from the first.
    Allow,
    Locate(Vec<Finding>),
}

/// A thread that has such a copy, once there is a finding for it.
pub(super) struct Locator<'scope> {
    orders: Sender<Order>,
    thread: ScopedJoinHandle<'scope, Option<Vec<Finding>>>,
}

impl<'scope> Locator<'scope> {
    pub fn spawn(scope: &'scope Scope<'scope, '_>, copier: &'scope Copier<'_>) -> Option<Self> {
        let (orders, inbox) = mpsc::channel();
        let work = move || {
            let (mut is_expected, mut is_allowed, mut copy) = (false, false, None);
            for order in inbox {
                match order {
                    Order::Expect => is_expected = true,
                    Order::Allow => is_allowed = true,
                    Order::Locate(mut findings) => {
                        let mut copy: Boxed<'_> = copy?;
                        locate(&mut findings, &mut *copy);
                        return Some(findings);
                    }
                }
                if is_expected && is_allowed && copy.is_none() {
                    copy = Some(copier(Purpose::Locating).ok()?);
                }
            }
            None
        };
        Some(Self { orders, thread: thread::Builder::new().spawn_scoped(scope, work).ok()? })
    }

    pub fn expect(&self, finding: &Finding) {
        if has_line(finding) {
            let _its_copy_may_have_failed = self.orders.send(Order::Expect);
        }
    }

    pub fn allow(&self) {
        let _its_copy_may_have_failed = self.orders.send(Order::Allow);
    }

    /// `None` if it has no copy.
    pub fn locate(self, findings: &[Finding]) -> Option<Vec<Finding>> {
        self.orders.send(Order::Locate(findings.into())).ok()?;
        self.thread.join().ok()?
    }
}

fn has_line(finding: &Finding) -> bool {
    match finding.probe.special {
        Some(Special::Call { .. }) => !finding.kind.is_halt(),
        _ => blame::is_made_by_a_call(finding.kind, &finding.probe),
    }
}

/// The findings stand without a line, so an error only ends this.
pub(super) fn locate(findings: &mut [Finding], executor: &mut dyn Executor<'_>) {
    executor.begin("locations");
    for finding in findings.iter_mut().filter(|finding| has_line(finding)) {
        let Some(family) = Family::named(finding.family) else { continue };
        let is_same = |seen: &Evidence| Finding::id_of(family, seen) == finding.id();
        let Ok(location) = executor.locate(&finding.probe, &is_same) else { return };
        finding.location = location;
    }
}
