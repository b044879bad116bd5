//! Whole runs on released servers, which take minutes. `.github/workflows/servers.yml` runs these.

use super::released::{STATIC_SERVERS, lets_no_path_out, probe};
use crate::support::{PROJECT, process};

#[test]
#[ignore = "slow, and needs scripts/install-services"]
fn static_servers_get_a_complete_verdict_with_no_finding_by_a_path_alone() {
    STATIC_SERVERS.into_iter().for_each(|server| lets_no_path_out(server, ""));
}

#[test]
#[ignore = "slow, and needs Go and scripts/install-services"]
fn so_does_the_file_server_of_go() {
    let mut build = process("go");
    build.args([
        "build",
        "-o",
        "target/services/file_server",
        "tests/http/released/file_server.go",
    ]);
    assert!(build.current_dir(PROJECT).status().unwrap().success());
    lets_no_path_out(
        ("nginx", "target/services/file_server {root} {port}", &["GET /{path}", "GET /{path}/"]),
        "",
    );
}

#[track_caller]
fn serves_a_file_outside_until_it_is_fixed(name: &str, versions: [&str; 2]) {
    let words = format!("python3 HERE/{name}_app.py {{root}} {{port}}");
    let [broken, fixed] =
        versions.map(|version| probe(&format!("{name}-{version}"), "--only web", &words));
    assert_eq!(broken.through("read-outside", "web").len(), 1);
    fixed.assert_clean();
}

/// Pair: `aiohttp` | CVE-2024-23334: a climb, with `follow_symlinks` | 3.9.1 | 3.9.2
#[test]
#[ignore = "needs scripts/install-services --all"]
fn cve_2024_23334_in_aiohttp() {
    serves_a_file_outside_until_it_is_fixed("aiohttp", ["3.9.1", "3.9.2"]);
}

/// Pair: `starlette`, over HTTP | CVE-2023-29159: a sibling of the root | 0.26.1 | 0.27.0
#[test]
#[ignore = "needs scripts/install-services --all"]
fn cve_2023_29159_in_starlette() {
    serves_a_file_outside_until_it_is_fixed("starlette", ["0.26.1", "0.27.0"]);
}

/// Pair: `sanic` | CVE-2022-35920: an encoded climb to a sibling | 22.6.0 | 22.6.1
#[test]
#[ignore = "needs scripts/install-services --all"]
fn cve_2022_35920_in_sanic() {
    serves_a_file_outside_until_it_is_fixed("sanic", ["22.6.0", "22.6.1"]);
}

/// Pair: `excel-mcp-server`, over HTTP | CVE-2026-40576: a workbook outside | 0.1.7 | 0.1.8
#[test]
#[ignore = "slow, and needs scripts/install-services --all"]
fn cve_2026_40576_leaves_the_folder_of_workbooks_until_it_is_fixed() {
    // It keeps its log beside the folder that it is installed in.
    std::fs::write(format!("{PROJECT}/target/services/excel-mcp.log"), "").unwrap();
    let flags =
        "--mcp --only absolute --tool create_workbook --allow-write target/services/excel-mcp.log";
    let server =
        "env EXCEL_FILES_PATH={root} FASTMCP_PORT={port} python3 -m excel_mcp streamable-http";
    let [broken, fixed] = ["excel-mcp-server-0.1.7", "excel-mcp-server-0.1.8"]
        .map(|release| probe(release, flags, server));
    assert_eq!(broken.through("write-outside", "absolute"), ["create_workbook.filepath"]);
    assert_eq!(fixed.assert_clean().probed(), broken.probed());
}

/// Pair: `wsgidav` | CVE-2026-48099: an encoded climb to a sibling | 4.3.3 | 4.3.4
#[test]
#[ignore = "slow, and needs scripts/install-services --all"]
fn cve_2026_48099_reaches_a_sibling_of_the_share_until_it_is_fixed() {
    let server = "python3 -m wsgidav.server.server_cli --no-config --auth anonymous -q --host 127.0.0.1 --port {port} --root {root}";
    let [broken, fixed] =
        ["wsgidav-4.3.3", "wsgidav-4.3.4"].map(|release| probe(release, "--only web", server));
    assert!(broken.through("read-outside", "web").contains(&"GET /{path}"));
    assert!(broken.through("write-outside", "web").contains(&"MOVE /{path} Destination"));
    assert_eq!(broken.through("list-outside", "web"), ["PROPFIND /{path}"]);
    assert_eq!(fixed.assert_clean().probed(), broken.probed());
}
