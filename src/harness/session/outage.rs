//! Notices when a server starts to refuse everything, as one with a rate limit does. It would pass
//! each probe meanwhile, and might be working again by the next controls.

use std::collections::{HashMap, HashSet};

use super::Session;
use super::experiment::{Control, Experiment, Seen};
use crate::harness::model::error::Error;
use crate::lab::payload::words::Words;

/// A limit may lift just before a look, so no sort of reply is trusted for good.
const FIRST_LOOKS: usize = 4;
const LOOK_EVERY: usize = 32;

#[derive(Default)]
pub(crate) struct OutageWatch {
    /// An ordinary call that is known to work.
    pub witness: Option<Control>,
    /// How often each sort of reply has come.
    sightings: HashMap<String, usize>,
    /// Those that the ordinary call has had too.
    outages: HashSet<String>,
    /// Those that call for a look.
    recent: HashSet<String>,
}

/// Digits may be a time to wait.
fn shape(reply: &str) -> String {
    reply.chars().filter(|c| !c.is_ascii_digit()).take(200).collect()
}

impl OutageWatch {
    /// A reply that quotes a name or a file is about its own request, so it is no sign of an outage.
    pub fn note(&mut self, reply: &str) {
        if self.witness.is_none() || Words::occur_in(reply) {
            return;
        }
        let shape = shape(reply);
        let count = self.sightings.entry(shape.clone()).or_default();
        *count += 1;
        if *count <= FIRST_LOOKS
            || count.is_multiple_of(LOOK_EVERY)
            || self.outages.contains(&shape)
        {
            self.recent.insert(shape);
        }
    }
}

/// Whether the last replies were those of an outage. The server is then stopped, so that what it
/// refused can be sent to a new process.
pub(crate) fn is_out(session: &mut Session<'_>) -> Result<bool, Error> {
    let watch = session.outage_watch();
    let recent = std::mem::take(&mut watch.recent);
    let Some(witness) = watch.witness.clone().filter(|_| !recent.is_empty()) else {
        return Ok(false);
    };
    let seen = Experiment::new(&witness.slot, witness.target).run(session)?;
    session.repair_arena()?;
    let (works, watch) = (witness.is_met_by(&seen), session.outage_watch());
    watch.recent.clear();
    let refusal = shape(&seen.reply);
    let is_out = !works && recent.contains(&refusal);
    if is_out {
        watch.outages.insert(refusal);
        session.stop();
    }
    Ok(is_out)
}

impl Experiment<'_> {
    pub fn run_past_outage(&self, session: &mut Session<'_>) -> Result<Seen, Error> {
        let seen = self.run(session)?;
        if is_out(session)? { self.run(session) } else { Ok(seen) }
    }
}

impl Control {
    pub fn run(&self, session: &mut Session<'_>) -> Result<Seen, Error> {
        let seen = Experiment::new(&self.slot, self.target).run_past_outage(session)?;
        session.repair_arena().map(|()| seen)
    }

    pub fn holds(&self, session: &mut Session<'_>) -> Result<bool, Error> {
        Ok(self.is_met_by(&self.run(session)?))
    }

    /// Whether the `others`, which have just run, have stopped it from working. An outage looks the same, but
    /// would not come back at once in a new process.
    pub fn is_stopped_by(
        &self,
        session: &mut Session<'_>,
        others: &[&Self],
    ) -> Result<bool, Error> {
        if self.holds_at_once(session)? {
            return Ok(false);
        }
        session.stop();
        let works_alone = self.holds_at_once(session)?;
        others.iter().try_for_each(|other| other.run(session).map(drop))?;
        let is_stopped = works_alone && !self.holds_at_once(session)?;
        if is_stopped {
            session.stop();
        }
        Ok(is_stopped)
    }

    fn holds_at_once(&self, session: &mut Session<'_>) -> Result<bool, Error> {
        let seen = Experiment::new(&self.slot, self.target).run(session)?;
        session.repair_arena().map(|()| self.is_met_by(&seen))
    }
}
