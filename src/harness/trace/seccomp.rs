//! Seccomp user notification, and what a child does between `fork` and `exec`. All of the crate's
//! `unsafe` code is here. The filter only pauses: confinement is Landlock's job.

#![allow(unsafe_code)]

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::{MaybeUninit, offset_of};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{seccomp_data, sock_filter};
use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::calls::{ARCHITECTURE, traced};

type Space = [MaybeUninit<u8>; rustix::cmsg_space!(ScmRights(1))];
const SPACE: Space = [MaybeUninit::uninit(); _];

/// Makes the child start with the umask `mask`.
pub(crate) fn set_umask(command: &mut Command, mask: u32) {
    let set = move || {
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(mask));
        Ok(())
    };
    // SAFETY: the closure makes one system call. It takes no lock and does not allocate.
    unsafe { command.pre_exec(set) };
}

/// The socket on which a child hands its listener to its parent.
pub(crate) struct Handover(UnixDatagram);

impl Handover {
    /// Makes the child install the filter. If it cannot, it starts all the same, untraced.
    pub fn arrange(command: &mut Command) -> io::Result<Self> {
        let (parent, child) = UnixDatagram::pair()?;
        let program = ARCHITECTURE.map(filter);
        let install = move || {
            let _parent_finds_out = program.as_deref().map(|program| install(program, &child));
            Ok(())
        };
        // SAFETY: `install` makes only system calls, on memory that was allocated before the fork.
        unsafe { command.pre_exec(install) };
        Ok(Self(parent))
    }

    /// The listener of a child that has started, or `None` if the kernel gave it none.
    pub fn listener(self) -> Option<Listener> {
        let mut space = SPACE;
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        net::recvmsg(&self.0, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
        match control.drain().next()? {
            RecvAncillaryMessage::ScmRights(mut descriptors) => {
                descriptors.next().map(Listener::new)
            }
            _ => None,
        }
    }
}

fn filter(architecture: u32) -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let compare = |value, skip_if_equal, skip_if_not| {
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, skip_if_equal, skip_if_not)
    };
    let give = |action| step(libc::BPF_RET | libc::BPF_K, action, 0, 0);

    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        compare(architecture, 1, 0),
        give(libc::SECCOMP_RET_ALLOW),
        load(offset_of!(seccomp_data, nr)),
        // Work that goes through io_uring would pass unseen. Runtimes do without it if they must.
        compare(libc::SYS_io_uring_setup as u32, 0, 1),
        give(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ];
    for call in traced() {
        let mut body = Vec::new();
        if let Some((argument, bits)) = call.unless {
            // Both architectures are little-endian, so this loads the argument's low half.
            body.push(load(offset_of!(seccomp_data, args) + argument * size_of::<u64>()));
            body.push(step(libc::BPF_JMP | libc::BPF_JSET | libc::BPF_K, bits, 0, 1));
            body.push(give(libc::SECCOMP_RET_ALLOW));
        }
        body.push(give(libc::SECCOMP_RET_USER_NOTIF));
        program.push(compare(call.number, 0, body.len() as u8));
        program.extend(body);
    }
    program.push(give(libc::SECCOMP_RET_ALLOW));
    program
}

fn install(program: &[sock_filter], parent: &UnixDatagram) -> io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    let program =
        libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    let attempt = |flags: libc::c_ulong| {
        let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: the kernel only reads `program` and the steps that it points to, which are live.
        let result = unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result as i32) }
    };
    // With this flag (Linux 5.19), a signal does not make a paused call fail.
    let listener = attempt(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| attempt(0))?;
    // It is left for `exec` to close: dropping an `OwnedFd` may call `fcntl`, which is now paused.
    // SAFETY: the descriptor is new, and nothing closes it before this function returns.
    let listener = unsafe { BorrowedFd::borrow_raw(listener) };

    let (mut space, descriptors) = (SPACE, [listener]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(parent, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

/// Readable whenever a thread of the subject, or of any process that it started, is paused.
#[derive(Debug)]
pub(crate) struct Listener(OwnedFd);

/// A thread that waits to make a system call.
pub(crate) struct Paused {
    id: u64,
    pub(super) thread: u32,
    pub(super) number: u32,
    pub(super) arguments: [u64; 6],
}

impl Listener {
    fn new(descriptor: OwnedFd) -> Self {
        // Since Linux 6.6, this hands the processor straight from one side to the other.
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: the request takes its flags by value, and touches no memory.
        unsafe {
            libc::ioctl(descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP)
        };
        Self(descriptor)
    }

    pub fn try_clone(&self) -> Option<Self> {
        self.0.try_clone().ok().map(Self)
    }

    /// The next paused thread, unless it has died meanwhile.
    pub fn take(&self) -> Option<Paused> {
        let data = seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut notice = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        // SAFETY: the request writes one `seccomp_notif`, and is given one.
        let result =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) };
        let libc::seccomp_notif { id, pid, data, .. } = notice;
        (result == 0).then_some(Paused {
            id,
            thread: pid,
            number: data.nr as u32,
            arguments: data.args,
        })
    }

    /// Lets the call go ahead. That fails only if the thread has died.
    pub fn resume(&self, paused: Paused) {
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let response = libc::seccomp_notif_resp { id: paused.id, val: 0, error: 0, flags };
        // SAFETY: the request reads one `seccomp_notif_resp`, and is given one.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
