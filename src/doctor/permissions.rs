//! Modes that let others in. One `umask` or one `git clone` loosens every file, so a folder gets
//! one finding for them all.

use super::report::{Fault, Findings};
use crate::path::MemoryPath;
use crate::store::Kind;

#[derive(Default)]
pub(super) struct LooseModes {
    /// The first path in order, with its mode.
    first: Option<(String, u32)>,
    count: usize,
}

pub(super) fn is_loose(mode: u32) -> bool {
    mode & 0o066 != 0
}

impl LooseModes {
    pub fn note(&mut self, path: &str, kind: Kind, mode: Option<u32>) {
        if let Some(mode) = mode.filter(|&mode| is_loose(mode) && kind != Kind::Link) {
            self.count += 1;
            self.first = self.first.take().into_iter().chain([(path.into(), mode)]).min();
        }
    }

    pub fn report(self, findings: &mut Findings) {
        let Some((first, mode)) = &self.first else { return };
        let (path, message) = match self.count {
            1 => (
                &**first,
                format!("Mode {mode:04o} lets others read or write it. Run `chmod go=` on it."),
            ),
            count => (
                MemoryPath::ROOT.as_str(),
                format!(
                    "The modes of {count} files and directories let others read or write them, \
                     such as {mode:04o} of {first}. Run `chmod -R go=` on the folder."
                ),
            ),
        };
        findings.add(Fault::LoosePermissions, path, None, &message);
    }
}
