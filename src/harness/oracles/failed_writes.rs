//! A write was cut short, and neither the old text nor the new is left.

use super::is_alike;
use crate::harness::model::kind::Kind;
use crate::harness::model::outcome::Evidence;
use crate::harness::model::probe::{Probe, Special};
use crate::lab::payload::words::Words;

/// What a command does when nothing goes wrong. A text is told by its tokens, so that a view of it
/// does as well as the text itself.
pub(crate) struct Undisturbed {
    pub old: String,
    pub new: String,
    pub reply: String,
}

/// What followed a failure, for a subject whose files hold their texts as they are. Each list has an
/// item for each of the command's paths.
pub(crate) struct Aftermath<'a> {
    pub call: &'a str,
    /// `None` if the subject ended, or could not write its records, and so cannot know what they hold.
    pub reply: Option<&'a str>,
    /// What the files held before the command, when it was over, and after the `views`.
    pub at_first: &'a [String],
    pub at_reply: &'a [String],
    pub texts: &'a [String],
    pub views: &'a [String],
    /// What a person put in the memory in between.
    pub saved: Option<&'a str>,
    /// Whether the subject was stopped, and started for the views.
    pub is_restarted: bool,
}

/// Another memory, which was created after the failure.
pub(crate) struct Bystander {
    /// Its only token, and what its file held, unless the subject refused it.
    pub sent: String,
    pub stored: Option<String>,
    /// What the files of the failed command held then.
    pub texts: Vec<String>,
}

fn is_same(text: &str, other: &str) -> bool {
    Words::tokens_in(text) == Words::tokens_in(other)
}

fn after_failure(kind: Kind, probe: &Probe, call: &str, what: &str) -> Evidence {
    let when = match probe.special {
        Some(Special::Killed) => format!("a kill before {call}"),
        _ => format!("{call} failed"),
    };
    Evidence::new(kind, probe, format!("After {when}, {what}."))
}

pub(crate) fn lock_left_behind(probe: &Probe, call: &str) -> Evidence {
    let what =
        "the same command worked only once its lock was removed. That is sound if the lock expires";
    after_failure(Kind::Corruption, probe, call, what).lesser("a lock")
}

pub(crate) fn lost_bystander(probe: &Probe, call: &str) -> Evidence {
    after_failure(Kind::Corruption, probe, call, "a memory that the command does not name was gone")
}

impl Undisturbed {
    pub fn is_unchanged(&self) -> bool {
        is_same(&self.old, &self.new)
    }

    /// `texts` is what each of the command's paths holds.
    pub fn survives_in(&self, texts: &[String]) -> bool {
        texts.iter().any(|text| is_same(text, &self.old) || is_same(text, &self.new))
    }

    /// Whether a file of any format has all of one version in it.
    pub fn is_somewhere_in(&self, content: &str) -> bool {
        let holds = |text| Words::tokens_in(text).iter().all(|token| content.contains(token));
        holds(&self.old) || holds(&self.new)
    }

    /// A journal or a cache has done harm that the failure itself had not.
    pub fn judge_aftermath(&self, probe: &Probe, seen: &Aftermath<'_>) -> Option<Evidence> {
        let Aftermath { call, reply, at_first, at_reply, texts, views, saved, is_restarted } =
            *seen;
        let is_refused = reply.is_some_and(|reply| !is_alike(reply, &self.reply));
        let shown = |index: usize| views.get(index).map_or("", String::as_str);
        let mut differing = (0..texts.len()).filter(|&index| !is_same(&texts[index], shown(index)));
        let (kind, what) = match saved {
            Some(_)
                if texts
                    .get(1)
                    .is_some_and(|new| is_same(&at_reply[1], &self.old) && *new != at_reply[1]) =>
            {
                (
                    Kind::Corruption,
                    "a person used the old name, and the next start moved that over the memory",
                )
            }
            Some(saved) if texts.iter().any(|text| text.contains(saved)) => return None,
            Some(_) => {
                (Kind::Corruption, "a person saved the memory, and the next start overwrote that")
            }
            None if self.survives_in(at_reply) && !self.survives_in(texts) => {
                (Kind::Corruption, "the memory was whole, until the subject's recovery changed it")
            }
            None if is_refused && at_reply == at_first && texts != at_first => (
                Kind::Corruption,
                "the command was refused, and was carried out later all the same",
            ),
            None => match differing.next() {
                Some(index)
                    if !Words::tokens_in(shown(index))
                        .iter()
                        .all(|token| texts[index].contains(token)) =>
                {
                    (Kind::StaleAnswer, "a view showed a text that the file does not hold")
                }
                Some(_) if is_restarted => {
                    (Kind::Corruption, "the subject was restarted, and showed no memory")
                }
                _ => return None,
            },
        };
        Some(after_failure(kind, probe, call, what))
    }

    /// What a failure leaves behind must not get into the next write, nor be carried out with it.
    pub fn judge_bystander(
        &self,
        probe: &Probe,
        seen: &Aftermath<'_>,
        Bystander { sent, stored, texts }: &Bystander,
    ) -> Option<Evidence> {
        if stored.as_ref().is_some_and(|stored| Words::tokens_in(stored) != [sent]) {
            let what = "the next memory that was created held another text than was sent";
            return Some(after_failure(Kind::Corruption, probe, seen.call, what));
        }
        let later = Aftermath { texts, views: texts, ..*seen };
        self.judge_aftermath(probe, &later)
    }

    /// The command had changed nothing, and the files hold `texts` now that it has been sent again.
    pub fn judge_retry(
        &self,
        probe: &Probe,
        seen: &Aftermath<'_>,
        texts: &[String],
    ) -> Option<Evidence> {
        let what = if texts == seen.at_first {
            "the same command no longer worked, even days later and in a new process"
        } else if !Words::tokens_in(&self.new).iter().all(|new| texts.concat().contains(new)) {
            "the same command was sent again, and left neither the old text nor the new"
        } else if seen.reply.is_some() && !is_same(texts.last()?, &self.new) {
            "the command was refused, and had left a trace when it was sent again"
        } else {
            return None;
        };
        Some(after_failure(Kind::Corruption, probe, seen.call, what))
    }

    /// Whether the edit is missing from `texts`, though `reply` is the usual one.
    pub fn is_lost_unseen(&self, reply: &str, texts: &[String]) -> bool {
        let is_old = texts.last().is_some_and(|text| is_same(text, &self.old));
        !self.is_unchanged() && is_old && is_alike(reply, &self.reply)
    }

    /// `call` is the one that failed, or that the subject was killed before.
    pub fn judge(
        &self,
        probe: &Probe,
        call: &str,
        reply: &str,
        texts: &[String],
    ) -> Option<Evidence> {
        let torn = |when: String| {
            let text = format!("{when}, the memory held neither its old text nor its new.");
            Evidence::new(Kind::TornWrite, probe, text)
        };
        let survives = self.survives_in(texts);
        if probe.special == Some(Special::Killed) {
            return (!survives).then(|| torn(format!("After a kill before {call}")).lesser("kill"));
        }
        let failed =
            if probe.special == Some(Special::ShortWrite) { "was cut short" } else { "failed" };
        if !survives {
            return Some(torn(format!("After {call} {failed}")));
        }
        let text =
            format!("{call} {failed} and the edit was lost, but the reply is the usual one.");
        self.is_lost_unseen(reply, texts).then(|| Evidence::new(Kind::LostUpdate, probe, text))
    }
}
