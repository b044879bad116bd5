//! One run of the subject: its pipes, its paused system calls, and its end.
//!
//! Nothing here blocks on the subject, so no subject can stall the harness.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::trace::{Listener, Paused};

/// The longest reply that is read.
pub(crate) const MAX_REPLY: usize = 64 << 20;
/// How much of the subject's standard error is kept.
const STDERR_TAIL: usize = 2000;
/// How long a subject has to end by itself, so that it can release its locks and sockets.
const GRACE: Duration = Duration::from_secs(1);

/// Called while a thread of the subject waits to make a system call.
pub(crate) type OnPause<'a> = &'a mut dyn FnMut(&Paused);

#[derive(Debug)]
pub(crate) struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    listener: Option<Listener>,
    unsent: Vec<u8>,
    received: Vec<u8>,
    /// How much of `received` is known to hold no line break.
    searched: usize,
    complaints: Vec<u8>,
}

/// What a subject's standard output holds now.
pub(crate) enum Output {
    Line(Vec<u8>),
    Pending,
    Closed,
    Overlong,
}

impl Process {
    /// `child` leads its own process group, and its three streams are pipes.
    pub fn new(mut child: Child, listener: Option<Listener>) -> io::Result<Self> {
        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (unsent, received, complaints) = Default::default();
        let process = Self {
            child,
            stdin,
            stdout,
            stderr,
            listener,
            unsent,
            received,
            searched: 0,
            complaints,
        };
        let Self { stdin, stdout, stderr, .. } = &process;
        let pipes = stdin.iter().map(AsFd::as_fd).chain(stdout.iter().map(AsFd::as_fd));
        for pipe in pipes.chain(stderr.iter().map(AsFd::as_fd)) {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(process)
    }

    pub fn send(&mut self, line: &str) {
        self.unsent.extend(line.bytes().chain([b'\n']));
        self.write();
    }

    pub fn output(&mut self) -> Output {
        while let Some(offset) = memchr::memchr(b'\n', &self.received[self.searched..]) {
            let line: Vec<u8> = self.received.drain(..=self.searched + offset).collect();
            self.searched = 0;
            if !line.trim_ascii().is_empty() {
                return Output::Line(line);
            }
        }
        self.searched = self.received.len();
        match self.stdout {
            _ if self.searched > MAX_REPLY => Output::Overlong,
            Some(_) => Output::Pending,
            None => Output::Closed,
        }
    }

    /// Waits up to `longest` for the subject to do something, and deals with that.
    pub fn attend(&mut self, longest: Duration, on_pause: OnPause<'_>) {
        let stdin = self.stdin.as_ref().filter(|_| !self.unsent.is_empty());
        let watched = [
            (self.listener.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (stdin.map(AsFd::as_fd), PollFlags::OUT),
            (self.stdout.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (self.stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
        ];
        let open = watched.iter().filter_map(|&(fd, on)| Some(PollFd::from_borrowed_fd(fd?, on)));
        let mut polled: Vec<_> = open.collect();
        let _only_if_interrupted =
            rustix::event::poll(&mut polled, Timespec::try_from(longest).ok().as_ref());
        let mut results = polled.iter().map(PollFd::revents);
        let [calls, writable, output, errors] =
            watched.map(|(fd, _)| fd.and_then(|_| results.next()).unwrap_or(PollFlags::empty()));

        if let Some(listener) = self.listener.as_ref().filter(|_| calls.contains(PollFlags::IN)) {
            if let Some(paused) = listener.take() {
                on_pause(&paused);
                listener.resume(paused);
            }
        } else if calls.contains(PollFlags::HUP) {
            self.listener = None;
        }
        if !writable.is_empty() {
            self.write();
        }
        if !output.is_empty() {
            read_some(&mut self.stdout, &mut self.received);
        }
        if !errors.is_empty() {
            read_some(&mut self.stderr, &mut self.complaints);
            self.complaints.drain(..self.complaints.len().saturating_sub(STDERR_TAIL));
        }
    }

    fn write(&mut self) {
        match self.stdin.as_mut().map(|stdin| stdin.write(&self.unsent)) {
            Some(Ok(count)) => drop(self.unsent.drain(..count)),
            Some(Err(error)) if is_transient(&error) => {}
            _ => self.stdin = None,
        }
    }

    /// Closes the subject's input and gives it a moment to end. Returns how it did.
    pub fn finish(&mut self) -> String {
        self.stdin = None;
        let deadline = Instant::now() + GRACE;
        while Instant::now() < deadline {
            if let Some(ending) = self.ending() {
                return ending;
            }
            self.attend(Duration::from_millis(2), &mut |_| {});
            self.received.clear();
            self.searched = 0;
        }
        "closed its standard output".into()
    }

    /// How the child ended, if it has.
    pub fn ending(&self) -> Option<String> {
        // It is not reaped yet, so that its number still names its group when that is killed.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status =
            rustix::process::waitid(WaitId::Pid(Pid::from_child(&self.child)), options).ok()??;
        Some(match status.exit_status() {
            Some(code) => format!("exited with code {code}"),
            None => format!("was killed by signal {}", status.terminating_signal().unwrap_or(0)),
        })
    }

    /// While this untraced process is waited for, it lets `other` go on. A traced process moves only
    /// then, and it may have replied with a lock still held.
    pub fn escort(&mut self, other: &Self) {
        self.listener = other.listener.as_ref().and_then(Listener::try_clone);
    }

    /// The end of what the subject has written to its standard error.
    pub fn stderr(&mut self) -> String {
        self.attend(Duration::ZERO, &mut |_| {});
        String::from_utf8_lossy(&self.complaints).into()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _gone_already =
            rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        // It may have left its group.
        let _gone_already = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Sets `pipe` to `None` at its end.
fn read_some(pipe: &mut Option<impl Read>, into: &mut Vec<u8>) {
    let mut buffer = [0; 64 << 10];
    match pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
        Some(Ok(count @ 1..)) => into.extend(&buffer[..count]),
        Some(Err(error)) if is_transient(&error) => {}
        _ => *pipe = None,
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}
