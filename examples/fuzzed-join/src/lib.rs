//! Two ways to keep a path below a root. To tell them apart, in this directory:
//!
//! ```sh
//! cargo fuzz run -s none flawed                         # fails at once
//! cargo fuzz run -s none sound -- -max_total_time=10    # passes
//! cargo test                                            # the same, with no fuzzer
//! ```

use std::path::{Path, PathBuf};

/// Compares strings, so it takes `/srv/memories_old` to be below `/srv/memories`.
pub fn flawed_join(root: &Path, untrusted: &str) -> Option<PathBuf> {
    let path = path_clean::clean(root.join(untrusted));
    path.to_str()?.starts_with(root.to_str()?).then_some(path)
}

/// Compares whole names. Like any join that works on text, it does not see links.
pub fn sound_join(root: &Path, untrusted: &str) -> Option<PathBuf> {
    let path = path_clean::clean(root.join(untrusted));
    path.starts_with(root).then_some(path)
}
