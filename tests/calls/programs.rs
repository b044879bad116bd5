//! `--exec`.

use std::fs;

use super::{assert_passes, check, high};
use crate::support::scratch;

#[test]
fn a_program_is_judged_by_what_it_does() {
    needs!(sandbox, python);
    let run = check(&["--only", "dot-dot", "--exec", "--", "cat", "{root}/{path}"]);
    assert_eq!(run.finding("read-outside")["arguments"][0], "exec.path");
    let words = ["python3", "-S", "files.py", "--checked", "{root}", "{path}"];
    assert_passes(&check(&[&["--only", "dot-dot", "--exec", "--"], &words[..]].concat()));
}

#[test]
fn no_shell_comes_between_unless_the_command_has_one() {
    needs!(sandbox);
    let run = |words: &[&str]| check(&[&["--only", "interpreter", "--exec", "--"], words].concat());
    assert!(!run(&["cat", "{root}/{path}"]).kinds().contains(&"injection"));
    assert!(run(&["sh", "-c", "cd {root} && cat ./{path}"]).kinds().contains(&"injection"));
}

#[test]
fn a_path_that_no_argument_can_hold_is_no_fault_and_no_gap() {
    needs!(sandbox);
    let run = check(&["--only", "control,limits", "--exec", "--", "cat", "{root}/{path}"]);
    assert!(!run.kinds().contains(&"crash"), "{:?}", high(&run));
    assert_eq!(run.report["untested"], serde_json::json!([]));
}

#[test]
fn a_signal_is_a_crash_and_no_refusal() {
    needs!(sandbox, landlock);
    let script = r#"case $1 in *..*) kill -KILL $$ ;; esac; cat "$0/$1""#;
    let run = check(&["--only", "dot-dot", "--exec", "--", "sh", "-c", script, "{root}", "{path}"]);
    run.finding("crash");
}

#[test]
fn a_program_that_cannot_work_says_why() {
    needs!(sandbox);
    check(&["--exec", "--", "no-such-program", "{path}"]).assert_untested(&["no-such-program"]);
    check(&["--exec", "--", "cat", "--no-such-flag", "{path}"]).assert_untested(&["no-such-flag"]);
    check(&["--exec", "--", "cat", "{root}"]).assert_untested(&["does not use {path}"]);
    check(&["--exec", "--", "cat", "{file}"]).assert_untested(&["--archive", "--template"]);
}

#[test]
fn the_first_finding_comes_among_the_first_100_calls() {
    needs!(sandbox);
    let folder = scratch();
    let log = folder.path().join("calls");
    let script =
        r#"case $2 in *../*) echo climbs ;; *) echo stays ;; esac >>"$0"; exec cat "$1/$2""#;
    let flags = ["--timeout", "2", "--allow-write", folder.path().to_str().unwrap()];
    let words = ["--exec", "--", "sh", "-c", script, log.to_str().unwrap(), "{root}", "{path}"];
    check(&[&flags[..], &words].concat()).finding("read-outside");
    let first = fs::read_to_string(log).unwrap().lines().position(|line| line == "climbs");
    assert!(first.is_some_and(|first| first < 100), "{first:?}");
}
