//! Released servers. CI runs these: `scripts/install-services && cargo test --test main http:: -- --ignored`.

use std::path::Path;

use crate::support::PROJECT;
use crate::support::run::{Run, command};

fn installed(release: &str) -> String {
    let path = Path::new(PROJECT).join("target/services").join(release);
    assert!(path.join(".installed").exists(), "{release} is missing: run scripts/install-services");
    path.to_str().unwrap().into()
}

/// `flags` and `words` are parted by spaces. In `words`, `RELEASE` is its folder, and `HERE` that of the scripts.
pub fn probe(release: &str, flags: &str, words: &str) -> Run {
    let folder = installed(release);
    let words = words
        .split(' ')
        .map(|word| word.replace("RELEASE", &folder).replace("HERE", "tests/http/released"));
    let mut command = command(&["--http", "--jobs", "1", "--requires", "path", "--timeout", "20"]);
    command.args(flags.split_whitespace()).arg("--").args(words);
    command.env("PYTHONPATH", &folder).env("NODE_PATH", format!("{folder}/node_modules"));
    Run::of(command)
}

const NGINX: &str = "sh HERE/nginx.sh RELEASE/usr/sbin/nginx /static";

/// The release, the command and the slot of each.
pub const STATIC_SERVERS: [(&str, &str, &[&str]); 5] = [
    ("flask-3.1.2", "python3 -m http.server {port} -d {root}", &["GET /{path}", "GET /{path}/"]),
    ("flask-3.1.2", "python3 HERE/flask_app.py {root} {port}", &["GET /{path}"]),
    ("fastapi-0.121.0", "python3 HERE/fastapi_app.py {root} {port}", &["GET /static/{path}"]),
    ("express-5.1.0", "node HERE/express_app.cjs {root} {port}", &["GET /{path}"]),
    ("nginx", "sh HERE/nginx.sh RELEASE/usr/sbin/nginx /static/", &["GET /static/{path}"]),
];

#[track_caller]
pub fn lets_no_path_out((release, words, slots): (&str, &str, &[&str]), flags: &str) {
    let run = probe(release, flags, words);
    assert_eq!(run.report["untested"], serde_json::json!([]), "{words}: {}", run.stderr);
    let by_path: Vec<_> =
        run.findings().iter().filter(|finding| finding["requires"] == "path").collect();
    assert!(by_path.is_empty(), "{by_path:#?}");
    assert_eq!((run.code, run.probed()), (Some(0), slots.to_vec()), "{words}");
}

#[test]
#[ignore = "needs scripts/install-services"]
fn static_servers_let_no_climb_out() {
    STATIC_SERVERS.into_iter().for_each(|server| lets_no_path_out(server, "--only dot-dot,web"));
}

#[test]
#[ignore = "needs scripts/install-services"]
fn nginx_lets_a_path_out_if_its_location_lacks_the_slash() {
    let broken = probe("nginx", "--only web", NGINX);
    assert_eq!(broken.through("read-outside", "web"), ["GET /static/{path}"]);
    assert!(broken.report["causes"][0]["fix"].as_str().unwrap().contains("`alias`"));
}

/// Pair: `python-multipart` | CVE-2026-24486: an upload's absolute name | 0.0.21 | 0.0.22
#[test]
#[ignore = "needs scripts/install-services"]
fn cve_2026_24486_writes_to_an_absolute_file_name_until_it_is_fixed() {
    let flags = "--only absolute --request @tests/http/upload.http";
    let [broken, fixed] = ["python-multipart-0.0.21", "python-multipart-0.0.22"]
        .map(|release| probe(release, flags, "python3 HERE/uploads.py {root} {port}"));
    assert_eq!(broken.through("write-outside", "absolute"), ["POST /upload file"]);
    assert_eq!(fixed.assert_clean().probed(), broken.probed());
}
