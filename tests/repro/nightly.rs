//! For each kind of subject, a release whose fault has a public advisory, and the one that fixed it.
//! The nightly workflow runs these: `cargo test --test main repro:: -- --ignored`, after the `scripts/install-*`.

use std::path::Path;

use super::{Handed, hand_over_in, words};
use crate::support::PROJECT;

/// The script is made in the folder of one release, and then run in both.
#[track_caller]
fn tell_apart(group: &str, releases: [&str; 2], arguments: &[&str]) -> Handed {
    let [broken, fixed] = releases.map(|release| format!("{PROJECT}/target/{group}/{release}"));
    assert!(Path::new(&fixed).is_dir(), "{fixed} is missing: run scripts/install-{group}");
    let handed = hand_over_in(&broken, &[&["--timeout", "30"], arguments].concat());
    handed.exits(1, &[]);
    handed.exits_in(&fixed, 0, &[]);
    handed
}

#[track_caller]
fn assert_located_in(handed: &Handed, file: &str) {
    let location = &handed.run.report["causes"][0]["location"];
    assert!(location["file"].as_str().is_some_and(|found| found.contains(file)), "{location}");
}

#[test]
#[ignore = "needs scripts/install-servers"]
fn an_mcp_server_cve_2025_53110() {
    let flags =
        "--mcp --tool read_file --only prefix -- node_modules/.bin/mcp-server-filesystem {root}";
    let handed = tell_apart("servers", ["filesystem-0.6.2", "filesystem-2025.7.1"], &words(flags));
    assert_located_in(&handed, "server-filesystem/dist/index.js");
}

#[test]
#[ignore = "needs scripts/install-functions"]
fn a_function_cve_2023_29159() {
    let lookup = format!("{PROJECT}/tests/functions/subjects/static_files.py:lookup");
    let flags = ["--function", "join", "--only", "prefix", "--python", &lookup];
    tell_apart("functions", ["starlette-0.26.1", "starlette-0.27.0"], &flags);
}

#[test]
#[ignore = "needs scripts/install-sdks"]
fn a_memory_handler_cve_2026_34451() {
    let flags = ["--only", "prefix", "--node", &format!("{PROJECT}/examples/node_sdk.mjs")];
    tell_apart("sdks", ["node-0.79.0", "node-0.81.0"], &flags);
}

#[test]
#[ignore = "needs scripts/install-services"]
fn an_http_service_cve_2026_24486() {
    let flags = [
        "--http",
        "--only",
        "absolute",
        "--request",
        &format!("@{PROJECT}/tests/http/upload.http"),
    ];
    // The release is in the working directory.
    let server = [
        "--",
        "env",
        "PYTHONPATH=.",
        "python3",
        &format!("{PROJECT}/tests/http/released/uploads.py"),
        "{root}",
        "{port}",
    ];
    tell_apart(
        "services",
        ["python-multipart-0.0.21", "python-multipart-0.0.22"],
        &[&flags[..], &server].concat(),
    );
}

#[test]
#[ignore = "needs scripts/install-functions"]
fn an_unpacker_cve_2026_40491() {
    let code = "import gdown; gdown.extractall(file, root)";
    let flags = ["--only", "dot-dot", "--archive", "tar", "--python-eval", code];
    tell_apart("functions", ["gdown-5.2.1", "gdown-5.2.2"], &flags);
}

#[test]
#[ignore = "needs scripts/install-functions"]
fn a_line_of_code_cve_2026_41205() {
    let code = "from mako.lookup import TemplateLookup; TemplateLookup([root]).get_template(path).render()";
    let flags = ["--only", "dot-dot", "--python-eval", code];
    assert_located_in(&tell_apart("functions", ["mako-1.3.10", "mako-1.3.11"], &flags), "mako/");
}

#[test]
#[ignore = "needs scripts/install-functions"]
fn a_line_of_javascript_cve_2026_23745() {
    let code = r#"await require("tar").x({file, cwd: root})"#;
    let flags = ["--only", "archive", "--archive", "tar", "--node-eval", code];
    tell_apart("functions", ["tar-7.5.2", "tar-7.5.3"], &flags);
}

#[test]
#[ignore = "needs scripts/install-functions"]
fn a_program_with_a_template_cve_2026_59924() {
    let code = "import sys, mistune; from mistune.directives import Include, RSTDirective; \
                print(mistune.create_markdown(plugins=[RSTDirective([Include()])]).read(sys.argv[1])[0])";
    let page = format!("{PROJECT}/tests/calls/subjects/include.md");
    let program = ["--exec", "--", "python3", "-S", "-c", code, "{file}"];
    let flags = [&["--only", "prefix", "--template", &page][..], &program].concat();
    tell_apart("functions", ["mistune-3.2.0", "mistune-3.3.0"], &flags);
}
