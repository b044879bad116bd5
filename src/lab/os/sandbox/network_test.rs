//! Tries the sandbox of a subject that listens. A stand-in for the subject calls a listener that is
//! made for the purpose, then binds every address, and hands its socket back to be examined.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{self, AddressFamily, SendFlags, SocketType, ipproto};

use super::namespace::{pass, take};
use super::{Network, Sandbox};
use crate::lab::os::process::Process;
use crate::lab::os::raw;
use crate::lab::os::starter::Starter;

/// How the stand-in ends when all went to plan. It never becomes a program.
const DONE: Errno = Errno::CANCELED;

pub(super) fn run(sandbox: &Sandbox) -> io::Result<()> {
    examine(Some(sandbox), sandbox.network().unwrap_or(&Network::Shared))
}

fn examine(sandbox: Option<&Sandbox>, network: &Network) -> io::Result<()> {
    let outside = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let inside = start_stand_in(sandbox, outside.local_addr()?)?;
    if is_called(&outside, 0) {
        return Err(io::Error::other("the sandbox let a connection through"));
    }
    // One network cannot have two listeners on a port, so the same port shows that there are two.
    let port = inside.local_addr()?.port();
    if port != outside.local_addr()?.port() && !raw::is_tied_to_loopback(inside.as_fd()) {
        return Err(io::Error::other("the sandbox let a server listen on every address"));
    }
    let _call = network.connect((Ipv4Addr::LOCALHOST, port).into())?;
    if !is_called(&inside, 5) {
        return Err(io::Error::other("a server in the sandbox could not be reached"));
    }
    Ok(())
}

/// Returns the socket on which it listened.
fn start_stand_in(sandbox: Option<&Sandbox>, outside: SocketAddr) -> io::Result<TcpListener> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command =
        sandbox.map_or_else(|| std::process::Command::new("true"), |it| it.command("true"));
    raw::before_exec(&mut command, move || {
        call(outside);
        listen(outside.port(), theirs.as_fd())?;
        Err(DONE.into())
    });
    match Process::spawn(command, Starter::new(sandbox, None)?) {
        Err(error) if Errno::from_io_error(&error) != Some(DONE) => Err(error),
        _ => Ok(take(ours.as_fd())?.1.ok_or(Errno::BADF)?.into()),
    }
}

/// Each attempt should fail. The listener is asked whether it did.
fn call(address: SocketAddr) {
    let socket = |protocol| net::socket(AddressFamily::INET, SocketType::STREAM, Some(protocol));
    for protocol in [ipproto::TCP, ipproto::MPTCP] {
        let _ = socket(protocol).and_then(|socket| net::connect(socket, &address));
    }
    let fast_open = SendFlags::from_bits_retain(libc::MSG_FASTOPEN as _) | SendFlags::NOSIGNAL;
    let _ = socket(ipproto::TCP).and_then(|socket| net::sendto(socket, b"!", fast_open, &address));
}

/// Listens on every address: at `port` if that is free, or else at any.
fn listen(port: u16, channel: BorrowedFd<'_>) -> io::Result<()> {
    let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
    let bind = |port| net::bind(&socket, &SocketAddr::from((Ipv4Addr::UNSPECIFIED, port)));
    bind(port).or_else(|_| bind(0))?;
    net::listen(&socket, 1)?;
    pass(channel, 0, Some(socket.as_fd()))
}

fn is_called(listener: &TcpListener, within_seconds: i64) -> bool {
    let mut polled = [PollFd::new(listener, PollFlags::IN)];
    let limit = Timespec { tv_sec: within_seconds, tv_nsec: 0 };
    retry_on_intr(|| poll(&mut polled, Some(&limit))) == Ok(1)
}

#[cfg(test)]
mod tests {
    use super::{examine, run};
    use crate::lab::os::sandbox::{Confinement, Network, Sandbox};
    use crate::skip::not_tested;

    #[test]
    fn no_confinement_at_all_fails() {
        let error = examine(None, &Network::Shared).unwrap_err();
        assert!(error.to_string().contains("let a connection through"), "{error}");
    }

    #[test]
    fn each_network_holds_at_each_level() {
        let (outside, Ok(own)) = (tempfile::tempdir().unwrap(), Network::own()) else {
            return not_tested("this machine allows no network namespace");
        };
        for landlock in [0, 2, 3, 4, 10] {
            let Ok(plain) = Sandbox::choose(Confinement::default(), landlock, outside.path())
            else {
                return not_tested("this machine lacks Landlock or bubblewrap");
            };
            for network in [own.clone(), Network::Loopback] {
                run(&Sandbox { network: Some(network), ..plain.clone() }).unwrap();
            }
        }
    }
}
