//! Landlock, so that broken code can harm nothing but its arena.

use std::io;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, AccessNet, LandlockStatus, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope,
};

/// The newest interface that these rules were written for. Older kernels enforce what they know.
const NEWEST: ABI = ABI::V10;

/// What confined code may do, besides reading.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    /// Directories, or single files, in which it may write and remove.
    pub writable: Vec<PathBuf>,
    /// Whether it may reach servers.
    pub network: bool,
}

impl Confinement {
    /// Confines the calling thread, and whatever it starts, for good. Returns the version of
    /// Landlock that is in force.
    ///
    /// # Errors
    ///
    /// Fails if the kernel cannot keep these promises. Nothing hostile may run then.
    pub fn apply(&self) -> io::Result<u32> {
        let status = self.restrict().map_err(io::Error::other)?;
        let unsupported = |cause| Err(io::Error::new(io::ErrorKind::Unsupported, cause));
        match status {
            // Version 1 refuses every rename between directories, which would hide escapes.
            LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V2 => {
                if effective_abi < ABI::V4 && !self.network {
                    return unsupported("this kernel's Landlock cannot block TCP (Linux 6.7 can)");
                }
                Ok(effective_abi as u32)
            }
            _ => unsupported("this kernel has no Landlock, or one from before Linux 5.19"),
        }
    }

    fn restrict(&self) -> Result<LandlockStatus, Box<dyn std::error::Error + Send + Sync>> {
        let mut writes = AccessFs::from_write(NEWEST) | AccessFs::ResolveUnix;
        let mut ruleset = Ruleset::default().scope(Scope::Signal)?;
        if self.network {
            writes.remove(AccessFs::ResolveUnix);
        } else {
            ruleset = ruleset.handle_access(AccessNet::from_all(NEWEST))?;
            ruleset = ruleset.scope(Scope::AbstractUnixSocket)?;
        }
        let mut ruleset = ruleset.handle_access(writes)?.create()?;
        // A device node in the arena would let root write to the disk itself.
        let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
        for path in self.writable.iter().chain([&PathBuf::from("/dev/null")]) {
            let rights =
                if path.is_dir() { granted } else { granted & AccessFs::from_file(NEWEST) };
            ruleset = ruleset.add_rule(PathBeneath::new(PathFd::new(path)?, rights))?;
        }
        Ok(ruleset.restrict_self()?.landlock)
    }
}
