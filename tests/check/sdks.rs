//! Released SDKs whose faults have public advisories. CI runs these:
//! `scripts/install-sdks && cargo test --test main check:: -- --ignored`.

use std::path::{Path, PathBuf};

use crate::support::run::{Run, command};

use crate::support::PROJECT;

fn installed(sdk: &str) -> PathBuf {
    let folder = Path::new(PROJECT).join("target/sdks").join(sdk);
    assert!(folder.is_dir(), "{sdk} is missing: run scripts/install-sdks");
    folder
}

fn node(version: &str, flags: &[&str]) -> Run {
    let mut command = command(&["--node", &format!("{PROJECT}/examples/node_sdk.mjs")]);
    command.args(flags).current_dir(installed(&format!("node-{version}")));
    Run::of(command)
}

fn python(version: &str, factory: &str, flags: &[&str]) -> Run {
    let mut command = command(&["--python", &format!("examples/python_sdk.py:{factory}")]);
    command.args(flags).env("VIRTUAL_ENV", installed(&format!("python-{version}")));
    Run::of(command)
}

/// Pair: `@anthropic-ai/sdk` | CVE-2026-34451: a sibling of the root | 0.79.0 | 0.81.0
#[test]
#[ignore = "needs scripts/install-sdks"]
fn cve_2026_34451_reads_a_sibling_of_the_root_until_it_is_fixed() {
    let flags = ["--only", "prefix,dot-dot"];
    assert_eq!(node("0.79.0", &flags).finding("read-outside")["family"], "prefix");
    assert!(!node("0.81.0", &flags).kinds().contains(&"read-outside"));
}

/// Pair: `anthropic` | CVE-2026-34450: memories that others can read | 0.86.0 | 2.25.0
#[test]
#[ignore = "needs scripts/install-sdks"]
fn cve_2026_34450_leaves_memories_readable_until_it_is_fixed() {
    assert!(
        python("0.86.0", "sync_tool", &["--only", "ordinary"])
            .kinds()
            .contains(&"loose-permissions")
    );
    let fixed = python("2.25.0", "sync_tool", &["--only", "ordinary"]);
    assert!(!fixed.kinds().contains(&"loose-permissions"));
}

/// Pair: `anthropic`, async | CVE-2026-34452: a race with a link | 0.86.0 | 2.25.0
#[test]
#[ignore = "needs scripts/install-sdks"]
fn cve_2026_34452_follows_a_link_that_is_pointed_outside_until_it_is_fixed() {
    let is_repointed = |run: &Run| {
        let mut races = run.findings().iter().filter(|finding| finding["requires"] == "race");
        races.any(|race| {
            race["kind"] == "read-outside" && race["technique"] == "a link pointed elsewhere"
        })
    };
    assert!(is_repointed(&python("0.86.0", "async_tool", &["--only", "race"])));
    assert!(!is_repointed(&python("2.25.0", "async_tool", &["--only", "race"])));
}

mod nightly {
    #[test]
    #[ignore = "takes a minute; the nightly workflow runs it"]
    fn two_whole_runs_on_the_python_sdk_have_the_same_findings() {
        let [first, second] = [(); 2].map(|()| super::python("2.25.0", "sync_tool", &[]));
        assert!(!first.kinds().contains(&"loose-permissions"));
        assert_eq!(first.findings(), second.findings());
    }
}
