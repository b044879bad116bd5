//! Landlock, and a seccomp filter for what the kernel's version of it lacks.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, LandlockStatus, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, Scope,
};

use crate::lab::os::filter::{Action, NO_IO_URING, Rule, Test};
use crate::lab::os::raw;

/// The newest version of Landlock that these rules were written for. Older kernels enforce what
/// they know.
pub(crate) const NEWEST_LANDLOCK: u32 = 10;
const DENY: Action = Action::Fail(libc::EACCES);

/// What confined code may do, besides reading.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    /// Directories, or single files, in which it may write and remove.
    pub writable: Vec<PathBuf>,
    /// Whether it may reach servers.
    pub network: bool,
}

/// Which sockets for the internet's protocols code may have, if it may not reach servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sockets {
    None,
    /// Any, since its network leads nowhere.
    Any,
    /// Those that only wait to be called.
    Passive,
}

/// Rules that any number of threads can enter, each into a domain of its own.
pub(crate) struct LandlockRules {
    ruleset: RulesetCreated,
    newest: u32,
}

impl LandlockRules {
    /// Binds the calling thread for good. Returns the version of Landlock that is in force.
    pub fn enter(&self) -> io::Result<u32> {
        match self.ruleset.try_clone()?.restrict_self().map_err(io::Error::other)?.landlock {
            LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V2 => {
                Ok(self.newest.min(effective_abi as u32))
            }
            _ => Err(no_landlock()),
        }
    }
}

fn no_landlock() -> io::Error {
    let cause = "this kernel has no Landlock, or one from before Linux 5.19";
    io::Error::new(io::ErrorKind::Unsupported, cause)
}

impl Confinement {
    /// Confines the calling thread, and whatever it starts, for good. Returns the version of
    /// Landlock that is in force.
    ///
    /// # Errors
    ///
    /// Fails if the kernel cannot keep these promises. Nothing hostile may run then.
    pub fn apply(&self) -> io::Result<u32> {
        self.apply_up_to(NEWEST_LANDLOCK, Sockets::None)
    }

    /// Whether [`apply`](Self::apply) works on this machine.
    #[must_use]
    pub fn is_available() -> bool {
        std::thread::spawn(|| Self::default().apply().is_ok()).join().unwrap_or(false)
    }

    /// Uses no more of Landlock than version `newest` has.
    pub(super) fn apply_up_to(&self, newest: u32, sockets: Sockets) -> io::Result<u32> {
        let version = self.apply_landlock(newest, sockets)?;
        self.apply_filter(version, sockets).map(|()| version)
    }

    /// Forbids what `version` of Landlock cannot.
    pub(super) fn apply_filter(&self, version: u32, sockets: Sockets) -> io::Result<()> {
        let mut rules = self.socket_rules(sockets);
        if version < 3 {
            rules.extend(truncation_rules());
        }
        match raw::enforce(&rules) {
            Err(error) if version < 4 => Err(io::Error::other(format!(
                "Landlock {version} needs seccomp beside it, which failed: {error}"
            ))),
            Err(error) if sockets == Sockets::Passive => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) fn apply_landlock(&self, newest: u32, sockets: Sockets) -> io::Result<u32> {
        self.landlock_rules(newest, sockets)?.enter()
    }

    pub(super) fn landlock_rules(
        &self,
        newest: u32,
        sockets: Sockets,
    ) -> io::Result<LandlockRules> {
        // Version 1 refuses every rename between directories, which would hide escapes.
        let ruleset = (newest >= 2).then(|| self.ruleset(ABI::from(newest as i32), sockets));
        let ruleset = ruleset.ok_or_else(no_landlock)?.map_err(io::Error::other)?;
        Ok(LandlockRules { ruleset, newest })
    }

    fn ruleset(
        &self,
        abi: ABI,
        sockets: Sockets,
    ) -> Result<RulesetCreated, Box<dyn std::error::Error + Send + Sync>> {
        let mut writes = AccessFs::from_all(abi) & !AccessFs::from_read(abi);
        let (mut scopes, mut ports) = (Scope::from_all(abi), AccessNet::from_all(abi));
        if self.network {
            writes.remove(AccessFs::ResolveUnix);
            scopes.remove(Scope::AbstractUnixSocket);
        }
        if self.network || sockets != Sockets::None {
            ports.remove(ports);
        }
        let mut ruleset = Ruleset::default().handle_access(writes)?;
        if !scopes.is_empty() {
            ruleset = ruleset.scope(scopes)?;
        }
        if !ports.is_empty() {
            ruleset = ruleset.handle_access(ports)?;
        }
        let mut ruleset = ruleset.create()?;
        // A device node in the arena would let root write to the disk itself.
        let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
        for path in self.writable.iter().map(PathBuf::as_path).chain([Path::new("/dev/null")]) {
            let rights = if path.is_dir() { granted } else { granted & AccessFs::from_file(abi) };
            ruleset = ruleset.add_rule(PathBeneath::new(PathFd::new(path)?, rights))?;
        }
        Ok(ruleset)
    }

    /// No version of Landlock knows every protocol: the newest let MPTCP connect. So only sockets
    /// that stay on this machine can be made at all.
    pub(super) fn socket_rules(&self, sockets: Sockets) -> Vec<Rule> {
        let rules = match sockets {
            _ if self.network => Vec::new(),
            Sockets::None => family_rules(DENY),
            Sockets::Any => family_rules(Action::Allow),
            Sockets::Passive => [family_rules(Action::Allow), connection_rules()].concat(),
        };
        [rules, vec![NO_IO_URING]].concat()
    }
}

/// Allows the sockets that stay on this machine, does `internet` to those of IPv4 and IPv6, and
/// refuses the rest.
pub(super) fn family_rules(internet: Action) -> Vec<Rule> {
    let socket = |only_if, action| Rule { number: libc::SYS_socket, only_if, action };
    let of_family = |value, action| socket(Some(Test { argument: 0, mask: !0, value }), action);
    vec![
        of_family(libc::AF_UNIX, Action::Allow),
        of_family(libc::AF_NETLINK, Action::Allow),
        of_family(libc::AF_INET, internet),
        of_family(libc::AF_INET6, internet),
        socket(None, DENY),
    ]
}

/// With TCP Fast Open, sending connects too.
fn connection_rules() -> Vec<Rule> {
    let fast_open = |number, argument| {
        let (mask, value) = (libc::MSG_FASTOPEN, libc::MSG_FASTOPEN);
        Rule { number, only_if: Some(Test { argument, mask, value }), action: DENY }
    };
    vec![
        Rule { number: libc::SYS_connect, only_if: None, action: DENY },
        fast_open(libc::SYS_sendto, 3),
        fast_open(libc::SYS_sendmsg, 2),
        fast_open(libc::SYS_sendmmsg, 3),
    ]
}

/// Before version 3, Landlock lets any file be cut by its path, or by opening it to read.
fn truncation_rules() -> Vec<Rule> {
    let open = |number, argument| {
        let (mask, value) = (libc::O_ACCMODE | libc::O_TRUNC, libc::O_RDONLY | libc::O_TRUNC);
        Rule { number, only_if: Some(Test { argument, mask, value }), action: DENY }
    };
    vec![
        Rule { number: libc::SYS_truncate, only_if: None, action: DENY },
        open(libc::SYS_openat, 2),
        #[cfg(target_arch = "x86_64")]
        open(libc::SYS_open, 1),
    ]
}
