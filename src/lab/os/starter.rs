//! Starts processes that are confined and traced.
//!
//! Both bind a thread for good, and pass to whatever it starts. Seccomp's filters take longer to install
//! than a small program takes to run, so one thread keeps them for any number of starts. Landlock gets a
//! new thread each time, since a subject could signal or trace a thread that shares its Landlock domain.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use rustix::event::{PollFd, PollFlags};

use super::raw::{self, Listener, Paused};
use super::sandbox::{self, LandlockRules, Sandbox};
use super::trace::{self, Effect};

#[derive(Debug)]
pub(crate) struct Starter {
    listener: Option<Listener>,
    /// The thread hands its sandbox back, since that cannot be taken down from behind the filters.
    thread: Option<(Sender<Order>, JoinHandle<Option<Sandbox>>)>,
}

struct Order {
    command: Command,
    result: Sender<io::Result<Child>>,
    /// It is closed once the result is there. Unlike a channel, that can be polled beside the listener.
    pending: PipeWriter,
}

impl Starter {
    /// `pauses` picks the calls at which its processes are paused. If that cannot be done, they start all the same.
    pub fn new(
        sandbox: Option<&Sandbox>,
        pauses: Option<fn(Effect) -> bool>,
    ) -> io::Result<Arc<Self>> {
        let ((orders, mut inbox), (report, filtered)) = (mpsc::channel(), mpsc::channel());
        let landlock = sandbox.map(Sandbox::landlock_rules).transpose()?.flatten();
        let sandbox = sandbox.cloned();
        let thread = thread::Builder::new().spawn(move || {
            let _the_receiver_waits = report.send(install_filters(sandbox.as_ref(), pauses));
            while let Some((order, child)) = start_next(&mut inbox, landlock.as_ref()) {
                let _the_receiver_waits = order.result.send(child);
                drop(order.pending);
            }
            sandbox
        })?;
        let mut starter = Self { listener: None, thread: Some((orders, thread)) };
        starter.listener = filtered.recv().map_err(io::Error::other)??;
        starter.listener.take_if(|_| pauses.is_none()).map(sandbox::serve_sockets).transpose()?;
        Ok(Arc::new(starter))
    }

    pub(super) fn listener(&self) -> Option<&Listener> {
        self.listener.as_ref()
    }

    /// Also returns a call that the child has made already, and waits on.
    pub(super) fn start(&self, command: Command) -> io::Result<(Child, Option<Paused>)> {
        let ((result, child), (is_done, pending)) = (mpsc::channel(), io::pipe()?);
        let order = Order { command, result, pending };
        // An order that is not taken is dropped, which ends both waits below.
        let _is_taken = self.thread.as_ref().is_some_and(|(orders, _)| orders.send(order).is_ok());
        let first_call = self.listener().and_then(|listener| answer_start(listener, &is_done));
        Ok((child.recv().map_err(io::Error::other)??, first_call))
    }
}

impl Drop for Starter {
    fn drop(&mut self) {
        // With no listener a call fails and is not paused, so the thread cannot be held up as it ends.
        self.listener = None;
        if let Some((orders, thread)) = self.thread.take() {
            drop(orders);
            drop(thread.join());
        }
    }
}

/// The thread is confined before its order comes, so that the order does not wait for that.
fn start_next(
    inbox: &mut Receiver<Order>,
    landlock: Option<&LandlockRules>,
) -> Option<(Order, io::Result<Child>)> {
    let start = move || {
        let confined = landlock.map(LandlockRules::enter).transpose();
        let mut order = inbox.recv().ok()?;
        raw::set_umask(&mut order.command, 0o022);
        let child = confined.and_then(|_| order.command.spawn());
        Some((order, child))
    };
    thread::scope(|scope| {
        let ended = thread::Builder::new().spawn_scoped(scope, start).ok()?.join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Binds the calling thread to the sandbox's filter, and has it paused where the tracer or the sandbox
/// wants that. Only the tracer can do without.
fn install_filters(
    sandbox: Option<&Sandbox>,
    pauses: Option<fn(Effect) -> bool>,
) -> io::Result<Option<Listener>> {
    sandbox.map(Sandbox::enter_filter).transpose()?;
    let needed = sandbox.map(Sandbox::pauses).unwrap_or_default();
    if needed.is_empty() {
        return Ok(pauses.and_then(|at| Listener::install(&trace::rules(at)).ok()));
    }
    Listener::install(&[needed, pauses.map(trace::rules).unwrap_or_default()].concat()).map(Some)
}

/// Lets calls go ahead until the pipe `is_done` closes. The subject may be running by then, so its first
/// call on a file is returned unanswered: on a busy machine it could otherwise make all of its calls unseen.
fn answer_start(listener: &Listener, is_done: &PipeReader) -> Option<Paused> {
    let (mut subject, mut first_call) = (None, None);
    loop {
        let mut polled =
            [PollFd::new(listener, PollFlags::IN), PollFd::new(is_done, PollFlags::IN)];
        let _only_if_interrupted = rustix::event::poll(&mut polled, None);
        if !polled[1].revents().is_empty() {
            return first_call;
        }
        let is_waiting = polled[0].revents().contains(PollFlags::IN);
        let Some(paused) = is_waiting.then(|| listener.take()).flatten() else { continue };
        if sandbox::make_socket(listener, &paused) {
            continue;
        }
        match paused.call() {
            Some(call) if call.effect == Effect::Run => {
                subject.get_or_insert(call.thread);
            }
            // A start that fails only writes to a pipe afterwards, so it is never held up.
            Some(call) if subject == Some(call.thread) && !call.paths.is_empty() => {
                first_call = Some(paused);
                continue;
            }
            _ => {}
        }
        listener.resume(&paused, None);
    }
}
