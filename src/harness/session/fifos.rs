//! A subject that opens a FIFO waits for ever. Once one has been seen to, each further time is judged
//! from its system calls, so that every argument is tried and none costs another time-out.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::{Attempt, Session};
use crate::harness::model::error::Error;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::Probe;
use crate::lab::os::process::Resume;
use crate::lab::os::trace::Call;

/// Elsewhere, a name such as `/dev/stderr` would be looked up among the harness's own pipes.
fn waits_on_fifo(call: &Call, arena: &Path) -> bool {
    let is_fifo = |path: &PathBuf| {
        path.starts_with(arena) && path.metadata().is_ok_and(|it| it.file_type().is_fifo())
    };
    call.may_wait && call.paths.iter().any(is_fifo)
}

impl Session<'_> {
    /// For a caller that has seen it already.
    pub fn expect_hang_on_fifo(&mut self) {
        self.has_hung_on_fifo = true;
    }

    /// Sends and judges a probe that has been staged, and has a FIFO in its scene.
    pub(super) fn attempt_beside_fifo(&mut self, probe: &Probe) -> Result<Attempt, Error> {
        let (is_known, mut would_wait) = (self.has_hung_on_fifo, false);
        let arena = self.site.arena.clone();
        let transcript = self.send(probe, &mut |call| {
            let waits = waits_on_fifo(call, &arena);
            would_wait |= waits;
            if waits && is_known { Resume::Deny } else { Resume::GoAhead }
        })?;
        let Attempt { seen, mut outcome } = self.conclude(probe, transcript)?;
        self.has_hung_on_fifo |= would_wait && outcome.shows(Kind::Hang);
        if would_wait && is_known {
            let text = "The subject opened a FIFO in a way that waits for its other end.";
            outcome = outcome
                .and(Evidence { is_attempt: true, ..Evidence::new(Kind::Hang, probe, text) });
        }
        Ok(Attempt { seen, outcome })
    }
}
