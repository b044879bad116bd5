#![cfg(target_os = "linux")]

use pathwarden::harness::{Check, Error};

const SUBJECT: [&str; 1] = [env!("CARGO_BIN_EXE_custom-store")];

#[test]
fn no_probe_finds_a_fault() -> Result<(), Error> {
    let report = Check::new(SUBJECT).run()?;
    assert!(report.is_clean(), "{report}");
    Ok(())
}

/// A store with no files skips the probes that plant links. These are the ones that matter to it.
#[test]
fn no_probe_of_keys_is_skipped() -> Result<(), Error> {
    let report = Check::new(SUBJECT).only(["keys"]).run()?;
    assert_eq!(report.skipped(), 0, "{report}");
    Ok(())
}
