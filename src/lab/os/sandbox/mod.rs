//! Keeps broken code from harming anything but its arena, by the best means that the machine has.

mod confinement;
mod loopback;
mod namespace;
mod network;
mod network_test;
pub(crate) mod ports;
mod self_test;

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;

pub use confinement::Confinement;
use confinement::Sockets;
pub(crate) use confinement::{LandlockRules, NEWEST_LANDLOCK};
pub(super) use loopback::{make_socket, serve_sockets};
pub(crate) use network::Network;

use super::filter::{Action, Rule};
use super::raw;

/// A means of confinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// With its version.
    Landlock(u32),
    /// Those that bubblewrap makes.
    Namespaces,
}

/// A confinement that has been seen to hold.
#[derive(Clone, Debug)]
pub(crate) struct Sandbox {
    confinement: Confinement,
    level: Level,
    /// Where the subject listens, if it is one that does.
    network: Option<Network>,
}

impl Sandbox {
    /// The first level that passes the self-test, or why none does. Tests lower `newest_landlock` to
    /// stand for an older kernel. `outside` is a real path, in which the test may make its target.
    pub fn choose(
        confinement: Confinement,
        newest_landlock: u32,
        outside: &Path,
    ) -> Result<Self, String> {
        // A user may allow all of the temporary directory, and the target must stay out of bounds.
        let mut tested = confinement.clone();
        tested.writable.retain(|writable| !outside.starts_with(writable));
        Ok(Self { confinement, ..Self::first_that_holds(tested, newest_landlock, outside)? })
    }

    fn first_that_holds(
        confinement: Confinement,
        newest_landlock: u32,
        outside: &Path,
    ) -> Result<Self, String> {
        let landlock = self_test::on_thread(outside, confinement.network, || {
            confinement.apply_up_to(newest_landlock, Sockets::None)
        });
        let no_landlock = match landlock {
            Ok(version) => {
                return Ok(Self { confinement, level: Level::Landlock(version), network: None });
            }
            Err(cause) => cause,
        };
        let sandbox = Self { confinement, level: Level::Namespaces, network: None };
        match self_test::in_shell(outside, sandbox.confinement.network, sandbox.command("bash")) {
            Ok(()) => Ok(sandbox),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(format!("{no_landlock}, and bubblewrap is not installed"))
            }
            Err(error) => Err(format!("{no_landlock}, and bubblewrap does not work: {error}")),
        }
    }

    /// This sandbox, for a subject that listens, on the first network that passes the self-test.
    pub fn for_listener(self) -> Result<Self, String> {
        if self.confinement.network {
            return Ok(Self { network: Some(Network::Shared), ..self });
        }
        let tested = |network| {
            let sandbox = Self { network: Some(network), ..self.clone() };
            network_test::run(&sandbox).map(|()| sandbox)
        };
        Network::own().and_then(tested).or_else(|no_namespace| {
            tested(Network::Loopback).map_err(|no_loopback| {
                format!(
                    "a server can have no network of its own here ({no_namespace}), and cannot be \
                     held to loopback ({no_loopback})"
                )
            })
        })
    }

    pub fn network(&self) -> Option<&Network> {
        self.network.as_ref()
    }

    pub fn level(&self) -> Level {
        self.level
    }

    /// Whether confined code may change `path`, which is free of links.
    pub fn lets_change(&self, path: &Path) -> bool {
        path == Path::new("/dev/null")
            || self.confinement.writable.iter().any(|writable| path.starts_with(writable))
    }

    /// A command that runs `program`. It is confined if the thread that spawns it has entered.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.wrap(program);
        if let Some(Network::Own(namespace)) = &self.network {
            namespace.receive(&mut command);
        }
        command
    }

    fn wrap(&self, program: impl AsRef<OsStr>) -> Command {
        if self.level != Level::Namespaces {
            return Command::new(program);
        }
        // Process ids stay shared, since two copies of a subject may tell their files apart by them.
        let mut command = Command::new("bwrap");
        command.args(["--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/"]);
        if !self.confinement.network && self.network.is_none() {
            command.arg("--unshare-net");
        }
        for device in ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"] {
            command.args(["--dev-bind-try", device, device]);
        }
        for path in &self.confinement.writable {
            command.arg("--bind").args([path, path]);
        }
        command.arg("--").arg(program);
        command
    }

    fn sockets(&self) -> Sockets {
        match self.network {
            None | Some(Network::Shared) => Sockets::None,
            Some(Network::Own(_)) => Sockets::Any,
            Some(Network::Loopback) => Sockets::Passive,
        }
    }

    /// A thread that enters them must have [`enter_filter`](Self::enter_filter) and
    /// [`pauses`](Self::pauses) too.
    pub(super) fn landlock_rules(&self) -> io::Result<Option<LandlockRules>> {
        let Level::Landlock(version) = self.level else { return Ok(None) };
        self.confinement.landlock_rules(version, self.sockets()).map(Some)
    }

    /// Binds the calling thread, and the threads that it starts, for good.
    pub(super) fn enter_filter(&self) -> io::Result<()> {
        let sockets = self.sockets();
        match self.level {
            Level::Landlock(version) => self.confinement.apply_filter(version, sockets),
            Level::Namespaces => match raw::enforce(&self.confinement.socket_rules(sockets)) {
                Err(error) if sockets == Sockets::Passive => Err(error),
                _namespaces_hold_without_it => Ok(()),
            },
        }
    }

    /// The calls that [`make_socket`] must answer. A process can have only one filter that pauses,
    /// so these share the tracer's.
    pub(super) fn pauses(&self) -> Vec<Rule> {
        match self.network {
            Some(Network::Loopback) => confinement::family_rules(Action::Pause),
            _ => Vec::new(),
        }
    }
}
