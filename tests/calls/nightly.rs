//! Released programs that are too slow to start for each change.

use super::released::{check_in, tell_apart};

/// Pair: `black` | CVE-2026-32274: a climb in a cache file's name | 26.3.0 | 26.3.1
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2026_32274_climbs_in_the_name_of_a_cache_file() {
    let flags =
        ["--only", "dot-dot", "--jobs", "1", "--setup", "echo 'x = 1' > a.py", "--exec", "--"];
    let black =
        "env BLACK_CACHE_DIR={root} python3 -m black -q --python-cell-magics {path} {root}/a.py";
    let flags: Vec<_> = flags.into_iter().chain(black.split(' ')).collect();
    tell_apart(["black-26.3.0", "black-26.3.1"], None, &flags);
}

/// Pair: `tar-fs` | CVE-2025-48387: a hard link through a link | 3.0.8 | 3.0.9
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2025_48387_in_tar_fs() {
    let code = r#"fs.createReadStream(file).pipe(require("tar-fs").extract(root))"#;
    let flags = ["--only", "archive", "--archive", "tar", "--node-eval", code];
    tell_apart(["tar-fs-3.0.8", "tar-fs-3.0.9"], Some("a hard link through a link"), &flags);
}

/// Pair: `compressing` | CVE-2026-24884: a member through a link | 2.0.0 | 2.1.0
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2026_24884_in_compressing() {
    let code = r#"await require("compressing").tar.uncompress(file, root)"#;
    let flags = ["--only", "archive", "--archive", "tar", "--node-eval", code];
    tell_apart(
        ["compressing-2.0.0", "compressing-2.1.0"],
        Some("a link, and then a member through it"),
        &flags,
    );
}

/// Pair: `adm-zip` | CVE-2018-1002204: a member that climbs | 0.4.7 | 0.4.11
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2018_1002204_in_adm_zip() {
    let code = r#"new (require("adm-zip"))(file).extractAllTo(root, true)"#;
    let flags = ["--only", "archive", "--archive", "zip", "--node-eval", code];
    tell_apart(["adm-zip-0.4.7", "adm-zip-0.4.11"], Some("a member at a path that climbs"), &flags);
}

/// Pair: `jaraco.context` | CVE-2026-23949: a member that climbs | 6.0.1 | 6.1.0
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2026_23949_in_jaraco_context() {
    let code = r#"import shutil; from jaraco.context import tarball; out = root + "/out"
shutil.rmtree(out, True); tarball("file://" + file, out).__enter__()"#;
    let flags = ["--only", "archive", "--archive", "tar", "--python-eval", code];
    tell_apart(
        ["jaraco.context-6.0.1", "jaraco.context-6.1.0"],
        Some("a member at a path that climbs"),
        &flags,
    );
}

/// Pair: `pymdown-extensions` | CVE-2023-32309: a snippet that climbs | 9.11 | 10.0
#[test]
#[ignore = "needs scripts/install-functions --all"]
fn cve_2023_32309_in_pymdown_extensions() {
    let code = r#"import markdown; name = "pymdownx.snippets"
markdown.markdown(open(file).read(), extensions=[name], extension_configs={name: {"base_path": [root]}})"#;
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/calls/subjects/snippet.md");
    let flags = ["--only", "dot-dot", "--template", page, "--python-eval", code];
    tell_apart(["pymdown-extensions-9.11", "pymdown-extensions-10.0"], None, &flags);
}

#[test]
#[ignore = "needs scripts/install-functions --all"]
fn the_file_tools_of_agent_frameworks_are_tested_in_a_line_each() {
    let langchain =
        "from langchain_community.tools import ReadFileTool as T; T(root_dir=root).invoke(path)";
    let agno = "from agno.tools.file import FileTools; import pathlib; FileTools(pathlib.Path(root)).save_file(text, path)";
    for (release, line) in [("langchain-community-0.4.2", langchain), ("agno-3.1.10", agno)] {
        let run = check_in(release, &["--requires", "path", "--python-eval", line]);
        assert!(run.count("probes") > 500, "{release}");
    }
}
