//! Slots are found wherever a request can hold a path.

use super::probe;
use crate::support::run::check;

#[test]
fn a_path_is_probed_in_each_place_of_a_request() {
    needs!(sandbox, python);
    let requests = [
        "GET /download?name={path}",
        "GET /moved?name={path}",
        r#"POST /save {"name":"{path}","text":"{text}"}"#,
        "@tests/http/services/header.http",
        "@tests/http/services/cookie.http",
    ];
    let flags = requests.map(|request| ["--request", request]).concat();
    let (flawed, sound) = (probe("flawed", &flags), probe("sound", &flags));
    let reads = ["GET /cookie file", "GET /download name", "GET /header X-File", "GET /moved name"];
    assert_eq!(flawed.through("read-outside", "dot-dot"), reads);
    assert_eq!(flawed.through("write-outside", "dot-dot"), ["POST /save name"]);
    assert_eq!(sound.assert_clean().probed(), flawed.probed());
}

#[test]
fn an_upload_is_also_named_by_its_extended_file_name() {
    needs!(sandbox, python);
    let flags = ["--request", "@tests/http/upload.http", "--only", "dot-dot,web"];
    let flawed = probe("flawed", &flags);
    assert_eq!(flawed.through("write-outside", "web"), ["POST /upload file"]);
    assert!(flawed.through("write-outside", "dot-dot").is_empty());
    probe("sound", &flags).assert_clean();
}

#[test]
fn the_links_of_the_start_page_lead_to_a_mount_and_its_methods() {
    needs!(sandbox, python);
    let (flawed, sound) = (probe("linked", &[]), probe("linked sound", &[]));
    assert_eq!(
        flawed.through("read-outside", "dot-dot"),
        ["GET /assets/{path}", "GET /download name"]
    );
    let writers = flawed.through("write-outside", "dot-dot");
    assert_eq!(
        writers,
        ["DELETE /assets/{path}", "MOVE /assets/{path} Destination", "PUT /assets/{path}"]
    );
    assert!(sound.assert_clean().probed().contains(&"DELETE /assets/{path}"));
    assert_eq!(sound.report["entries"]["tested"], sound.report["entries"]["total"]);
}

#[test]
fn a_mount_behind_a_login_is_a_gap() {
    needs!(sandbox, python);
    for manner in ["forbids", "redirects"] {
        probe(&format!("linked sound {manner}"), &[])
            .assert_incomplete("GET /assets/{path}: refused");
    }
}

#[test]
fn the_routes_of_an_openapi_description_are_learnt() {
    needs!(sandbox, python);
    let (flawed, sound) = (probe("described", &[]), probe("described sound", &[]));
    assert_eq!(flawed.through("read-outside", "dot-dot"), ["GET /download name"]);
    assert_eq!(flawed.through("write-outside", "dot-dot"), ["POST /save name"]);
    assert_eq!(
        sound.assert_clean().probed(),
        ["GET /download name", "POST /save name", "POST /upload file"]
    );
    probe("sound", &["--openapi", "/nothing.json"]).assert_untested(&["/nothing.json", "HTTP 404"]);
}

#[test]
fn with_no_slot_it_shows_a_request_to_try() {
    needs!(sandbox, python);
    let run = probe("sound", &[]);
    assert_eq!(run.code, Some(2));
    assert!(run.stderr.contains("--request 'GET "), "{}", run.stderr);
}

#[test]
fn a_request_that_cannot_be_probed_is_refused_before_anything_starts() {
    for (flags, said) in [
        (&["--http", "--request", "GET /download"][..], "it has no {path}"),
        (&["--http", "--request", "/{path}"], "expected a method and a target"),
        (&["--http", "--request", "@no-such-file"], "cannot be read"),
        (&["--http", "--header", "no colon"], "as in 'Name: value'"),
        (&["--request", "GET /{path}"], "need --http"),
    ] {
        check(&[flags, &["--", "no-such-program"]].concat()).assert_untested(&[said]);
    }
}

#[test]
fn mcp_is_spoken_over_streamable_http() {
    needs!(sandbox, python);
    let run = |flags: &[&str], word| {
        let server =
            ["--", "python3", "-B", "-S", "tests/http/services/streamable.py", "{port}", word];
        let own = [
            "--mcp",
            "--http",
            "--jobs",
            "1",
            "--only",
            "dot-dot",
            "--header",
            "X-Key: key-4d1f09b7",
        ];
        check(&[&own, flags, &server].concat())
    };
    let flawed = run(&["--endpoint", "/rpc"], "flawed");
    assert_eq!(flawed.through("read-outside", "dot-dot"), ["read.path"]);
    assert!(!flawed.report.to_string().contains("4d1f09b7"));
    run(&["--endpoint", "/rpc"], "sound").assert_clean();
    run(&[], "sound").assert_untested(&["HTTP 404", "--endpoint"]);
}
