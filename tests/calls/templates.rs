//! `--template`.

use std::fs;

use super::{assert_passes, check};
use crate::support::scratch;

fn include(checked: &str) -> String {
    let path = "json.load(open(file))['include']";
    format!("import files, json; files.opened(root, {path}, checked={checked})")
}

#[test]
fn the_path_is_carried_in_a_copy_of_the_template() {
    needs!(sandbox, python);
    let run = |code: &str| {
        check(&["--only", "dot-dot", "--template", "page.json", "--python-eval", code])
    };
    run(&include("False")).finding("read-outside");
    assert_passes(&run(&include("True")));
}

#[test]
fn a_path_is_escaped_so_that_it_arrives_as_it_was() {
    needs!(sandbox, python);
    let code = "import json; path = json.load(open(file))['include']\n\
                assert '..' not in path.split('/'); open(root + '/' + path.replace('\\\\', '/'))";
    let run = check(&["--only", "backslash", "--template", "page.json", "--python-eval", code]);
    run.finding("read-outside");
}

#[test]
fn a_template_that_cannot_carry_a_path_is_an_error() {
    let folder = scratch();
    for (content, said) in [(&b"no mark"[..], "has no {path}"), (b"\xFF\xFE{\0p\0", "not UTF-8")] {
        let file = folder.path().join("page.md");
        fs::write(&file, content).unwrap();
        let run = check(&["--template", file.to_str().unwrap(), "--exec", "--", "cat", "{file}"]);
        run.assert_untested(&[said]);
    }
    check(&["--template", "none.md", "--exec", "--", "cat", "{file}"])
        .assert_untested(&["none.md"]);
}

#[test]
fn a_check_of_one_mark_does_not_vouch_for_a_second() {
    needs!(sandbox, python);
    let folder = scratch();
    let file = folder.path().join("page.json");
    fs::write(&file, r#"{"include": "{path}", "logo": "{path}"}"#).unwrap();
    let flags = ["--only", "dot-dot", "--template", file.to_str().unwrap()];
    let run = check(&[&flags[..], &["--python-eval", &include("True")]].concat());
    assert_eq!(
        (run.code, &run.report["untested"][0]["reason"]),
        (Some(2), &"several-paths".into())
    );
}
