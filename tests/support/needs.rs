//! What a test may need of the machine. Each test program includes this file by path, with
//! `#[macro_use]`, beside `skip.rs`.

use std::process::Command;
use std::sync::LazyLock;

/// Ends the test, and says why, unless the machine has each thing: `needs!(sandbox, python)`.
macro_rules! needs {
    ($($thing:ident),+) => {$(
        if let Some(lack) = $crate::needs::$thing() {
            return $crate::skip::not_tested(lack);
        }
    )+};
}

fn runs(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success())
}

#[allow(dead_code)]
pub fn python() -> Option<&'static str> {
    static HAS: LazyLock<bool> = LazyLock::new(|| runs("python3", &["--version"]));
    (!*HAS).then_some("python3 is not installed")
}

#[allow(dead_code)]
pub fn node() -> Option<&'static str> {
    static HAS: LazyLock<bool> = LazyLock::new(|| runs("node", &["--version"]));
    (!*HAS).then_some("Node is not installed")
}

#[allow(dead_code)]
pub fn landlock() -> Option<&'static str> {
    let has = pathwarden::lab::os::sandbox::Confinement::is_available();
    (!has).then_some("this kernel has no Landlock, or one from before Linux 5.19")
}

#[allow(dead_code)]
pub fn bubblewrap() -> Option<&'static str> {
    static HAS: LazyLock<bool> =
        LazyLock::new(|| runs("bwrap", &["--unshare-net", "--ro-bind", "/", "/", "true"]));
    (!*HAS).then_some("bubblewrap is not installed, or may not make namespaces")
}

/// `check` runs no subject but the built-in handler without one.
#[allow(dead_code)]
pub fn sandbox() -> Option<&'static str> {
    landlock().and(bubblewrap()).map(|_| "this machine has neither Landlock nor bubblewrap")
}
