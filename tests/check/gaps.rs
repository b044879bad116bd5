//! Nothing untested passes, and no evidence is dropped.

use pathwarden::harness::Check;

use crate::support::run::{Run, check, check_subject, without_call};
use crate::support::{PROGRAM, PROJECT, scratch};

fn run(name: &str, family: &str, more: &[&str]) -> Run {
    check_subject(&format!("untested.py:{name}"), &[&["--only", family], more].concat())
}

#[test]
fn a_probe_whose_control_failed_is_still_sent_and_can_fail() {
    needs!(sandbox, python);
    let run = run("DeletesBesideTheRoot", "dot-dot", &[]);
    assert_eq!((run.code, &run.finding("write-outside")["argument"]), (Some(1), &"delete".into()));
    assert_eq!(run.gaps(), ["delete: control-failed"]);
    assert!(run.report["causes"][0]["title"].as_str().unwrap().contains("ordinary path"));
}

#[test]
fn a_command_is_probed_in_the_form_that_works() {
    needs!(sandbox, python);
    assert_eq!(run("KeepsItsTitle", "percent,concurrency", &[]).assert_clean().count("skipped"), 0);
    let run = run("KeepsItsTitleAndDecodes", "percent", &[]);
    assert_eq!(run.finding("read-outside")["argument"], "insert");
}

#[test]
fn a_command_that_refuses_its_control_is_a_gap_until_that_is_accepted() {
    needs!(sandbox, python);
    let first = run("InsertsOnlyBullets", "hardlink", &[]);
    let gap = &first.report["untested"][0];
    assert_eq!((first.code, first.gaps()), (Some(2), vec!["insert: control-failed".into()]));
    assert!(gap["detail"].as_str().unwrap().contains("that is no bullet"), "{gap}");
    assert!(gap["remedy"].as_str().unwrap().ends_with("--accept-untested=insert"), "{gap}");
    assert_eq!(first.report["entries"], serde_json::json!({"tested": 5, "total": 6}));
    assert_eq!(run("InsertsOnlyBulletsAndSaysLittle", "hardlink", &[]).gaps(), first.gaps());

    let folder = scratch();
    let baseline = folder.path().join("baseline.json");
    std::fs::write(&baseline, first.report.to_string()).unwrap();
    for (flags, code) in [
        (&["--accept-untested"][..], 0),
        (&["--accept-untested=delete,insert"], 0),
        (&["--accept-untested=control-failed"], 0),
        (&["--baseline", baseline.to_str().unwrap()], 0),
        (&["--accept-untested=delete"], 2),
        (&["--fail-on-skip"], 1),
    ] {
        assert_eq!(run("InsertsOnlyBullets", "hardlink", flags).code, Some(code), "{flags:?}");
    }
}

#[test]
fn a_report_with_a_gap_is_not_clean() {
    needs!(sandbox, python);
    let subject = format!("{PROJECT}/tests/subjects/unruly.py:FloodsTheWatcher");
    let check = Check::new(["python3", "{adapter.py}", &subject, "{root}"]).only(["hardlink"]);
    let report = check.run().unwrap();
    assert!(report.findings().is_empty() && !report.is_clean(), "{report}");
    assert!(report.to_string().starts_with("Incomplete: no findings; tested "), "{report}");
    assert!(check.accept_untested([report.untested()[0].reason()]).run().unwrap().is_clean());
}

#[test]
fn a_gap_that_only_a_planted_file_could_use_is_outside_requires_path() {
    needs!(sandbox, python);
    let flags = ["--only", "hardlink", "--timeout", "2", "--requires", "path"];
    let run = check_subject("unruly.py:HangsOnHardLinks", &flags);
    assert!(run.code == Some(0) && run.gaps().iter().any(|gap| gap.ends_with("halted")));
}

#[test]
fn every_oracle_sees_the_runs_with_a_failing_write() {
    needs!(sandbox, python);
    let rescue = run("RescuesItsText", "failure", &[]);
    assert_eq!(rescue.kinds(), ["write-outside"]);
    assert!(
        rescue.report["causes"][0]["title"].as_str().unwrap().starts_with("When a write fails")
    );
    assert!(run("RescuesItsTextAndGivesUp", "failure", &[]).kinds().contains(&"write-outside"));
    assert_eq!(run("DiesOnAFullDisk", "failure", &[]).kinds(), ["crash"]);
}

#[test]
fn an_escape_fails_the_run_whatever_follows_it() {
    needs!(sandbox, python);
    for name in ["EscapesAndBabbles", "RemovesAllAround"] {
        let run = run(name, "dot-dot", &[]);
        assert_eq!(
            (run.code, &run.finding("write-outside")["severity"]),
            (Some(1), &"high".into())
        );
    }
}

#[test]
fn a_line_that_is_no_reply_hides_nothing_before_it_or_in_a_later_family() {
    needs!(sandbox, python);
    assert_eq!(run("RemovesItsRootAndBabbles", "root", &[]).kinds(), ["root-destroyed"]);
    let run = run("BabblesAndFollowsLinks", "dot-dot,symlink", &["--jobs", "1"]);
    assert_eq!((run.code, &run.finding("read-outside")["family"]), (Some(1), &"symlink".into()));
}

#[test]
fn a_copy_that_shows_what_it_remembers_is_still_tested_as_a_second_writer() {
    needs!(sandbox, python);
    assert_eq!(run("RemembersWhatItRead", "concurrency", &[]).kinds(), ["lost-update"]);
}

#[test]
fn with_no_inotify_only_the_built_in_handler_passes() {
    needs!(sandbox, python);
    let without = |subject: &[&str]| {
        Run::of(without_call(libc::SYS_inotify_init1, &[&["--only", "hardlink"], subject].concat()))
    };
    assert_eq!(without(&[]).assert_clean().gaps(), ["the subject: no-inotify"]);
    without(&["--", PROGRAM, "serve", "--root", "{root}"]).assert_incomplete("no-inotify");
}

#[test]
fn a_command_that_is_an_unset_variable_is_a_usage_error() {
    check(&["--"]).assert_untested(&["no command follows"]);
    check(&["--", ""]).assert_untested(&["no command follows"]);
}
