//! Seccomp, and the few other calls that no safe library offers us. All of the crate's `unsafe` code
//! is here.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::filter::{self, Rule};

/// Makes the child start with the umask `mask`.
pub(super) fn set_umask(command: &mut Command, mask: u32) {
    let set = move || {
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(mask));
        Ok(())
    };
    // SAFETY: the closure makes one system call. It takes no lock and does not allocate.
    unsafe { command.pre_exec(set) };
}

/// Tries to empty a file by its path alone.
pub(super) fn truncate(path: &Path) {
    if let Ok(path) = CString::new(path.as_os_str().as_bytes()) {
        // SAFETY: the path is live, and ends in a NUL.
        unsafe { libc::truncate(path.as_ptr(), 0) };
    }
}

/// Binds the calling thread, and whatever it starts, to `rules` for good.
pub(super) fn enforce(rules: &[Rule]) -> io::Result<()> {
    install(rules, 0).map(drop)
}

fn install(rules: &[Rule], flags: libc::c_ulong) -> io::Result<libc::c_int> {
    let steps = filter::compile(rules).ok_or(io::ErrorKind::Unsupported)?;
    rustix::thread::set_no_new_privs(true)?;
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_ptr().cast_mut() };
    // SAFETY: the kernel only reads `program` and the steps that it points to, which are live.
    let result =
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result as libc::c_int) }
}

/// Readable whenever a thread that the filter binds is paused.
#[derive(Debug)]
pub(crate) struct Listener(OwnedFd);

/// A thread that waits to make a system call.
#[derive(Debug)]
pub(super) struct Paused {
    id: u64,
    pub thread: u32,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

impl Listener {
    /// Like [`enforce`], for rules that pause. Another thread must answer from now on.
    pub(super) fn install(rules: &[Rule]) -> io::Result<Self> {
        let listening = |flags| install(rules, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | flags);
        // With this flag (Linux 5.19), a signal does not make a paused call fail.
        let listener =
            listening(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| listening(0))?;
        // Since Linux 6.6, this hands the processor straight from one side to the other.
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: the request takes its flags by value, and touches no memory.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        // SAFETY: the descriptor is new, and nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(listener) }))
    }

    pub(super) fn try_clone(&self) -> Option<Self> {
        self.0.try_clone().ok().map(Self)
    }

    /// The next paused thread, unless it has died meanwhile.
    pub(super) fn take(&self) -> Option<Paused> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut notice = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: the request writes one `seccomp_notif`, and is given one.
        let result =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) };
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        (result == 0).then(|| Paused {
            id,
            thread: pid,
            number: data.nr.into(),
            arguments: data.args,
        })
    }

    /// Lets the call go ahead, or has it return `result` unmade. A thread that has died needs neither.
    pub(super) fn resume(&self, paused: &Paused, result: Option<Result<i64, libc::c_int>>) {
        let (val, error, flags) = match result {
            None => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Some(Ok(value)) => (value, 0, 0),
            Some(Err(errno)) => (0, -errno, 0),
        };
        let response = libc::seccomp_notif_resp { id: paused.id, val, error, flags };
        // SAFETY: the request reads one `seccomp_notif_resp`, and is given one.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Paused {
    /// Fills `buffer` from the thread's memory, if all of that range can be read.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> Option<()> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
        // SAFETY: the kernel writes no more than `buffer` holds, and checks the other address itself.
        let count = unsafe { libc::process_vm_readv(self.thread as _, &local, 1, &remote, 1, 0) };
        (usize::try_from(count) == Ok(buffer.len())).then_some(())
    }
}
