//! Sends the calls of a slot that takes several, one after the other. A protocol sees only single
//! calls, and a probe one reply.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Reply;
use crate::harness::model::probe::Probe;
use crate::harness::model::slot::marks::has_mark;
use crate::harness::model::slot::replies::{MAX_FETCHES, Replies, fill_each};
use crate::harness::model::slot::{Binding, Slot};
use crate::lab::payload::command::Command;

#[derive(Default)]
pub(super) struct Sequence {
    /// From the replies to `--before`, which hold for as long as the process does.
    pub lasting: Replies,
    /// From the replies to this command's earlier calls.
    recent: Replies,
    /// The command, and the probe that it belongs to.
    under_way: Option<(Command, Probe)>,
    waiting: VecDeque<Slot>,
    replies: Vec<Reply>,
}

pub(super) enum Next {
    Call(Command, Box<Probe>),
    Done(Reply),
}

impl Sequence {
    /// The probe that carries the first call of `command`.
    pub fn begin<'p>(
        &mut self,
        command: &Command,
        probe: Option<&'p Probe>,
    ) -> Option<Cow<'p, Probe>> {
        *self = Self { lasting: std::mem::take(&mut self.lasting), ..Self::default() };
        let probe = probe?;
        let is_plain = |slot: &Slot| {
            slot.followed_by.is_empty()
                && ["{reply.", "{number."].iter().all(|mark| !has_mark(&slot.arguments, mark))
        };
        let Some(binding) = probe.binding.as_ref().filter(|binding| !is_plain(&binding.slot))
        else {
            return Some(Cow::Borrowed(probe));
        };
        self.waiting = binding.slot.calls().into();
        self.under_way = Some((command.clone(), probe.clone()));
        self.next_call().map(|(_, probe)| Cow::Owned(probe))
    }

    /// A refusal does not end the sequence, since the subject may have stored the path all the same.
    pub fn take(&mut self, reply: Reply) -> Next {
        if self.under_way.is_none() {
            return Next::Done(reply);
        }
        self.recent.note(&reply.text);
        if let Some(next) = self.waiting.front()
            && let Some(each) = fill_each(&next.arguments, &reply.text)
        {
            let calls = Vec::from_iter(
                each.into_iter()
                    .take(MAX_FETCHES)
                    .map(|arguments| Slot { arguments, ..next.clone() }),
            );
            self.waiting = calls.into_iter().chain(self.waiting.drain(1..)).collect();
        }
        self.replies.push(reply);
        if let Some((command, probe)) = self.next_call() {
            return Next::Call(command, Box::new(probe));
        }
        self.under_way = None;
        // The last comes first, since it says how the whole ended.
        let texts: Vec<_> = self.replies.iter().rev().map(|reply| reply.text.as_str()).collect();
        Next::Done(Reply {
            text: texts.join("\n"),
            is_error: self.replies.iter().any(|reply| reply.is_error),
        })
    }

    fn next_call(&mut self) -> Option<(Command, Probe)> {
        let (mut slot, (command, probe)) = (self.waiting.pop_front()?, self.under_way.clone()?);
        slot.arguments = self.recent.or(&self.lasting).fill(&slot.arguments);
        Some((
            command,
            Probe { binding: Some(Box::new(Binding { slot, on_disk: Vec::new() })), ..probe },
        ))
    }
}
