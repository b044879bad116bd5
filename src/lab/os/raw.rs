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
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Pid;

use super::filter::{self, Rule};

/// Makes a child of the calling thread start with the umask `mask`. The thread takes that for its own
/// where it may, since the child can then start without a copy of this process's memory.
pub(super) fn set_umask(command: &mut Command, mask: u32) {
    let set = move || _ = rustix::process::umask(rustix::fs::Mode::from_raw_mode(mask));
    if unshare(libc::CLONE_FS).is_ok() {
        return set();
    }
    before_exec(command, move || {
        set();
        Ok(())
    });
}

/// Has the child do `act` before it becomes its program. `act` must only make system calls: another
/// thread may have held a lock, such as the allocator's, when the child was copied.
pub(super) fn before_exec(
    command: &mut Command,
    act: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) {
    // SAFETY: the callers, all in this module's parent, keep to the rule above.
    unsafe { command.pre_exec(act) };
}

/// Runs `serve` in a copy of this process that has no descriptor but `channel`. As for
/// [`before_exec`], it must only make system calls.
pub(super) fn fork(channel: BorrowedFd<'_>, serve: fn(BorrowedFd<'_>)) -> io::Result<Pid> {
    // SAFETY: the child makes only system calls, and never returns to code that owns a descriptor.
    unsafe {
        let child = libc::fork();
        if child != 0 {
            return Pid::from_raw(child.max(0)).ok_or_else(io::Error::last_os_error);
        }
        libc::dup2(channel.as_raw_fd(), 0);
        // `close_range` came with Linux 5.9.
        if libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) != 0 {
            (1..1 << 16).for_each(|descriptor| _ = libc::close(descriptor));
        }
        serve(BorrowedFd::borrow_raw(0));
        libc::_exit(0)
    }
}

/// Moves this process into new namespaces of the kinds in `flags`.
pub(super) fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: the call touches no memory, and leaves the table of descriptors as it is.
    succeeded(unsafe { libc::unshare(flags & !libc::CLONE_FILES) })
}

/// Turns on the loopback device of the network that `socket` is in.
pub(super) fn raise_loopback(socket: BorrowedFd<'_>) -> io::Result<()> {
    let mut ifr_name = [0; libc::IFNAMSIZ];
    (ifr_name[0], ifr_name[1]) = (b'l' as _, b'o' as _);
    // SAFETY: all zeros are a valid `ifreq`. The request reads one, and is given one.
    unsafe {
        let mut request = libc::ifreq { ifr_name, ..std::mem::zeroed() };
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        succeeded(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request))
    }
}

/// Makes `socket` deaf to every device but loopback, whatever address it is bound to.
pub(super) fn tie_to_loopback(socket: BorrowedFd<'_>) -> io::Result<()> {
    let (socket, name) = (socket.as_raw_fd(), c"lo".as_ptr().cast());
    // SAFETY: the kernel reads the three bytes of the name.
    succeeded(unsafe { libc::setsockopt(socket, libc::SOL_SOCKET, libc::SO_BINDTODEVICE, name, 3) })
}

pub(super) fn is_tied_to_loopback(socket: BorrowedFd<'_>) -> bool {
    let (mut name, mut length) = ([0_u8; libc::IFNAMSIZ], libc::IFNAMSIZ as libc::socklen_t);
    let (socket, buffer) = (socket.as_raw_fd(), name.as_mut_ptr().cast());
    // SAFETY: the kernel writes no more than `length` bytes, which the buffer holds.
    unsafe {
        libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_BINDTODEVICE, buffer, &mut length)
    };
    name.starts_with(b"lo\0")
}

fn succeeded(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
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
pub(crate) struct Listener {
    notices: OwnedFd,
    has_seen_chroot: AtomicBool,
}

/// A thread that waits to make a system call.
#[derive(Debug)]
pub(super) struct Paused {
    id: u64,
    pub thread: u32,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
    /// Whether any thread under the same filter has called `chroot`.
    pub follows_chroot: bool,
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
        Ok(Self {
            notices: unsafe { OwnedFd::from_raw_fd(listener) },
            has_seen_chroot: AtomicBool::default(),
        })
    }

    /// The next paused thread, unless it has died meanwhile.
    pub(super) fn take(&self) -> Option<Paused> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut notice = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: the request writes one `seccomp_notif`, and is given one.
        let result = unsafe {
            libc::ioctl(self.notices.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice)
        };
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        let is_chroot = libc::c_long::from(data.nr) == libc::SYS_chroot;
        (result == 0).then(|| Paused {
            follows_chroot: self.has_seen_chroot.fetch_or(is_chroot, Ordering::Relaxed),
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
        unsafe { libc::ioctl(self.notices.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    /// Gives the paused thread a copy of `file`, and returns its number there.
    pub(super) fn give(
        &self,
        paused: &Paused,
        file: BorrowedFd<'_>,
        closes_on_exec: bool,
    ) -> io::Result<libc::c_int> {
        let request = libc::seccomp_notif_addfd {
            id: paused.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        // SAFETY: the request reads one `seccomp_notif_addfd`, and is given one.
        let number = unsafe {
            libc::ioctl(self.notices.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request)
        };
        succeeded(number).map(|()| number)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.notices.as_fd()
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
