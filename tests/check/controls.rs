//! What the controls learn about a subject, and what follows from it.

use crate::run::check_subject;

#[test]
fn a_command_that_does_not_work_is_a_finding_and_none_of_its_probes_passes() {
    for subject in ["unruly.py:IgnoresInsert", "unruly.py:InsertWearsOut"] {
        // The second family restarts the subject, which must not hide what came before.
        let run = check_subject(subject, &["--only", "dot-dot,concurrency"]);
        assert_eq!(run.finding("protocol")["arguments"][0], "insert");
        let cells = run.report["matrix"].as_array().unwrap().iter();
        for cell in cells.filter(|cell| cell["family"] == "dot-dot") {
            let is_insert = cell["argument"] == "insert";
            assert_eq!(
                (cell["passed"] == 0, cell["skipped"] != 0),
                (is_insert, is_insert),
                "{cell}"
            );
        }
    }
}

#[test]
fn a_level_that_the_handler_adds_is_the_root_and_its_records_are_no_escape() {
    let flags = ["--only", "dot-dot,symlink,root,ordinary"];
    assert_eq!(
        check_subject("unruly.py:KeepsRecordsAround", &flags).assert_clean().count("skipped"),
        0
    );
    let run = check_subject("unruly.py:ClimbsOneLevel", &["--only", "dot-dot"]);
    assert_eq!(run.finding("read-outside")["requires"], "path");
}

#[test]
fn a_subject_that_holds_a_destroyed_root_open_is_restarted() {
    let run = check_subject("unruly.py:LivesInItsRoot", &["--only", "root,ordinary"]);
    assert_eq!(run.kinds(), ["root-destroyed"]);
    assert_eq!(run.count("skipped"), 0);
}

#[test]
fn a_backend_without_files_must_start_empty() {
    check_subject("unruly.py:HoldsRealMemories", &[])
        .assert_untested(&["already lists", "diary.md"]);
    check_subject("unruly.py:HoldsBareNames", &[]).assert_untested(&["already lists diary"]);
}

#[test]
fn a_run_in_which_no_probe_ran_is_not_clean() {
    check_subject("sound_keys.py:Dictionary", &["--only", "symlink"])
        .assert_untested(&["no probe ran"]);
}

#[test]
fn a_subject_that_stops_working_is_not_clean() {
    check_subject("unruly.py:LocksOutAfterRefusals", &["--only", "dot-dot"])
        .assert_untested(&["after the dot-dot probes"]);
}

#[test]
fn what_was_found_before_a_subject_stopped_working_is_named() {
    let run = check_subject("unruly.py:ClimbsAndLaterGivesUp", &["--only", "dot-dot,backslash"]);
    run.assert_untested(&["after the backslash probes", "write-outside in dot-dot"]);
}

#[test]
fn unusual_but_sound_habits_are_not_accused() {
    for (subject, families) in [
        ("CountsItsFiles", "ordinary,keys"),
        ("PrunesEmptyDirectories", "root,ordinary"),
        ("ShardsByHash", "percent"),
        ("ShowsWhatIsLeft", "keys"),
        ("UnlocksAfterReplying", "concurrency"),
    ] {
        let run = check_subject(&format!("unruly.py:{subject}"), &["--only", families]);
        assert_eq!(run.assert_clean().count("skipped"), 0, "{subject}");
    }
}

#[test]
fn a_backend_that_encodes_its_files_still_meets_links_and_races() {
    let flags = ["--only", "symlink,hardlink,special-file,root,race"];
    assert_eq!(check_subject("unruly.py:Encodes", &flags).assert_clean().count("skipped"), 0);
    for (subject, family) in [("EncodesAndFollowsLinks", "symlink"), ("EncodesAndRaces", "race")] {
        let run = check_subject(&format!("unruly.py:{subject}"), &["--only", family]);
        assert_eq!(run.finding("read-outside")["family"], family);
    }
}
