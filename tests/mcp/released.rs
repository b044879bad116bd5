//! Released servers whose faults have public advisories, and servers on the official SDK. CI runs
//! these: `scripts/install-servers && cargo test --test main mcp:: -- --ignored`.

use std::path::Path;

use crate::support::PROJECT;
use crate::support::run::{Run, check};

pub fn installed(release: &str, file: &str) -> String {
    let path = Path::new(PROJECT).join("target/servers").join(release).join(file);
    assert!(path.exists(), "{release} is missing: run scripts/install-servers");
    path.to_str().unwrap().into()
}

pub fn filesystem(version: &str, flags: &[&str]) -> Run {
    let script = "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";
    let script = installed(&format!("filesystem-{version}"), script);
    check(&[&["--mcp"], flags, &["--", "node", &script, "{root}"]].concat())
}

/// Pair: `server-filesystem` | CVE-2025-53109, -53110: a link, and a sibling of the root | 0.6.2 | 2025.7.1
#[test]
#[ignore = "needs scripts/install-servers"]
fn cve_2025_53109_and_53110_leave_the_root_until_they_are_fixed() {
    let [broken, fixed] =
        ["0.6.2", "2025.7.1"].map(|version| filesystem(version, &["--only", "prefix,symlink"]));
    assert!(
        fixed.probed().contains(&"read_file.path") && fixed.probed().contains(&"write_file.path")
    );
    for (kind, family, argument) in [
        ("read-outside", "prefix", "read_file.path"),
        ("write-outside", "symlink", "write_file.path"),
    ] {
        assert!(broken.through(kind, family).contains(&argument), "{kind} in {family}");
        assert!(!fixed.through(kind, family).contains(&argument), "{kind} in {family}");
    }
}

#[test]
#[ignore = "needs scripts/install-servers"]
fn a_server_on_the_official_sdk_is_probed_in_each_generation() {
    for (version, protocol) in [("1.30.0", "2025-11-25"), ("2.4.1", "2026-07-28")] {
        let python = installed(&format!("sdk-{version}"), "bin/python");
        let [flawed, sound] = ["lexical", "sound"].map(|disk| {
            let server = [&python, "-B", "tests/mcp/servers/on_sdk.py", "{root}", disk];
            check(&[&["--mcp", "--only", "symlink", "--"], &server[..]].concat())
        });
        assert_eq!(flawed.through("read-outside", "symlink"), ["note.name", "read.paths"]);
        assert_eq!(flawed.through("write-outside", "symlink"), ["write.path"]);
        assert_eq!(sound.assert_clean().probed(), flawed.probed());
        assert_eq!(sound.report["mcp"]["protocol"], protocol);
    }
}

#[test]
#[ignore = "needs scripts/install-servers"]
fn a_path_is_found_in_every_shape_of_schema_that_the_sdks_write() {
    let python = installed("sdk-2.4.1", "bin/python");
    let modules = installed("typescript-1.32.3", "node_modules");
    let in_both = [
        "by_filter.filter.all.file",
        "by_filter.filter.file",
        "by_step.step.source",
        "by_values.files.values",
        "from_pair.pair",
        "from_two.names",
        "latest_or.name",
        "page.name",
        "summary.name",
        "with_siblings.name",
    ];
    for (server, own) in [
        ([&python, "-B", "tests/mcp/servers/shapes.py", "{root}"], "by_keys.files.keys"),
        (["node", "tests/mcp/servers/shapes.mjs", &modules, "{root}"], "as_task.name"),
    ] {
        let run =
            check(&[&["--mcp", "--jobs", "1", "--only", "absolute", "--"], &server[..]].concat());
        let found = run.through("read-outside", "absolute");
        assert!(in_both.iter().chain([&own]).all(|name| found.contains(name)), "{found:?}");
        assert!(run.gaps().is_empty(), "{:#}", run.report["untested"]);
    }
}
