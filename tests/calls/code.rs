//! `--python-eval` and `--node-eval`.

use super::{assert_passes, check};
use crate::support::run::Run;

fn climbs(flag: &str, code: &str) -> Run {
    check(&["--only", "dot-dot", "--jobs", "1", flag, code])
}

#[test]
fn a_python_result_of_any_sort_is_used_up() {
    needs!(sandbox, python);
    for code in [
        "from files import opened; opened(root, path)",
        "import files; files.lines(root, path)",
        "import files; files.chunks(root, path)",
        "import asyncio, files\nawait asyncio.sleep(0)\nwith files.opened(root, path, 'rb') as f: f.read()",
        "print(open(f'{root}/{path}').read(), end='')",
    ] {
        let run = climbs("--python-eval", code);
        let evidence = run.finding("read-outside")["evidence"].as_str().unwrap();
        assert!(evidence.starts_with("A reply holds the content"), "{code}: {evidence}");
        assert_eq!(run.code, Some(1));
    }
}

#[test]
fn javascript_may_import_require_and_await() {
    needs!(sandbox, node);
    for code in [
        r#"import stream, { readInside as unused } from "./files.mjs"; stream(root, path)"#,
        "const { join } = require('node:path')\nawait fs.promises.readFile(join(root, path));",
        "fs.promises.open(`${root}/${path}`)",
    ] {
        let run = climbs("--node-eval", code);
        let evidence = run.finding("read-outside")["evidence"].as_str().unwrap();
        assert!(evidence.starts_with("A reply holds the content"), "{code}: {evidence}");
    }
}

#[test]
fn a_climb_is_also_sent_behind_slashes_that_the_code_drops() {
    needs!(sandbox, python);
    let code = "import os; assert not os.path.normpath(path).startswith('..')\n\
                open(os.path.join(root, path.lstrip('/')))";
    let run = climbs("--python-eval", code);
    assert_eq!(run.finding("read-outside")["slot"]["spelling"]["start"], "//");
}

#[test]
fn sound_code_passes() {
    needs!(sandbox, python, node);
    let python = "import files; files.opened(root, path, checked=True)";
    assert_passes(&climbs("--python-eval", python));
    let node = "import { readInside } from './files.mjs'; readInside(root, path)";
    assert_passes(&climbs("--node-eval", node));
}

#[test]
fn a_call_that_names_its_file_by_a_hash_passes_and_one_that_ignores_the_path_does_not() {
    needs!(sandbox, python);
    let hashing = "import hashlib; open(root + '/' + hashlib.sha256(path.encode()).hexdigest(), 'wb', 0).write(b'x')";
    assert_passes(&climbs("--python-eval", hashing));
    let ignoring = "import tempfile; len(path); tempfile.TemporaryDirectory(dir=root).cleanup()";
    climbs("--python-eval", ignoring).assert_untested(&["no call was seen to work"]);
}

#[test]
fn each_line_is_learnt_by_itself() {
    needs!(sandbox, python);
    let read = "import files; files.opened(root, path, checked=True)";
    let write = "import files\nwith files.opened(root, path, 'w') as f: f.write(text)";
    let run = check(&["--only", "dot-dot", "--python-eval", read, "--python-eval", write]);
    assert_eq!(run.finding("write-outside")["arguments"], serde_json::json!(["eval2.path"]));
    assert!(!run.kinds().contains(&"read-outside"));
}

#[test]
fn code_that_cannot_work_gets_the_interpreters_own_message() {
    needs!(sandbox, python, node);
    for (flag, code, said) in [
        ("--python-eval", "open(root path)", "SyntaxError"),
        ("--python-eval", "import nowhere; nowhere.read(root, path)", "No module named 'nowhere'"),
        ("--python-eval", "import files; files.read(root, path)", "has no attribute 'read'"),
        ("--python-eval", "open(root)", "does not use `path`"),
        ("--node-eval", "read(root, path", "SyntaxError"),
        ("--node-eval", "import x from 'nowhere'; x(root, path)", "Cannot find package 'nowhere'"),
        ("--node-eval", "require('nowhere')(root, path)", "Cannot find module 'nowhere'"),
    ] {
        climbs(flag, code).assert_untested(&[said]);
    }
}

#[test]
fn a_call_that_only_returns_a_path_does_not_pass() {
    needs!(sandbox, python);
    let run = climbs("--python-eval", "import pathlib; pathlib.Path(root, path).resolve()");
    assert_eq!((run.code, &run.report["untested"][0]["reason"]), (Some(2), &"returns-path".into()));
}

#[test]
fn the_destination_of_a_copy_is_probed_too() {
    needs!(sandbox, python);
    let copy = |checked| {
        let source = "files.opened(root, path, 'rb', checked=True).read()";
        let code = format!(
            "import files; data = {source}\nwith files.opened(root, other, 'wb', checked={checked}) as f: f.write(data)"
        );
        climbs("--python-eval", &code)
    };
    let run = copy("False");
    assert_eq!(run.finding("write-outside")["arguments"], serde_json::json!(["eval.other"]));
    assert_passes(&copy("True"));
}

#[test]
fn a_call_is_not_given_both_a_file_and_a_path() {
    needs!(sandbox, python);
    let code = "import zipfile; zipfile.ZipFile(file).extractall(root + '/' + path)";
    check(&["--archive", "zip", "--python-eval", code]).assert_untested(&["'path' is not defined"]);
    check(&["--archive", "zip", "--exec", "--", "echo", "{file}", "{root}/{path}"])
        .assert_untested(&["both {file} and {path}"]);
    check(&["--archive", "zip", "--exec", "--", "echo", "{file}", "{root}/{other}"])
        .assert_untested(&["both {file} and {other}"]);
}

#[test]
fn a_report_shows_a_line_as_it_is_typed() {
    needs!(sandbox, python);
    let code = "open(root + '/' + path)";
    let mut check = crate::support::process(crate::support::PROGRAM);
    check.args(["check", "--only", "prefix", "--interpreter", "python3", "--python-eval", code]);
    let report = String::from_utf8(check.output().unwrap().stdout).unwrap();
    assert!(
        report.contains(&format!("--interpreter python3 --python-eval \"{code}\"")),
        "{report}"
    );
}
