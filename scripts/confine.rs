//! Runs a command that can change nothing outside one directory. The scripts that break the source
//! on purpose run its tests through this.
//!
//! Usage: confine DIRECTORY COMMAND...

#[cfg(target_os = "linux")]
fn main() -> std::io::Result<()> {
    use std::os::unix::process::CommandExt;

    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [directory, program, rest @ ..] = &arguments[..] else {
        return Err(std::io::Error::other("usage: confine DIRECTORY COMMAND..."));
    };
    let writable = vec![directory.into()];
    pathwarden::lab::os::sandbox::Confinement { writable, network: false }.apply()?;
    Err(std::process::Command::new(program).args(rest).env("TMPDIR", directory).exec())
}

#[cfg(not(target_os = "linux"))]
fn main() -> std::io::Result<()> {
    Err(std::io::Error::other("confinement needs Linux"))
}
