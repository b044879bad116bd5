//! One defect is one cause, however many findings show it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{NAIVE, check, items, run, text};

/// The causes, once each finding is seen to be in exactly one, with the worst first.
#[track_caller]
fn causes(subject: &str, families: &str) -> Vec<Value> {
    let report = check(subject, families, "json", &["--timeout", "60"]).json();
    let causes = items(&report["causes"]);
    let mut grouped: Vec<_> =
        causes.iter().flat_map(|cause| items(&cause["findings"])).map(text).collect();
    let mut ids: Vec<_> = items(&report["findings"]).iter().map(|one| text(&one["id"])).collect();
    grouped.sort_unstable();
    ids.sort_unstable();
    assert_eq!(grouped, ids);
    let rank =
        |cause: &Value| ["high", "medium", "low"].iter().position(|s| cause["severity"] == *s);
    assert!(causes.is_sorted_by_key(rank), "{causes:#?}");
    let titles: BTreeSet<_> = causes.iter().map(|cause| text(&cause["title"])).collect();
    assert_eq!(titles.len(), causes.len());
    causes.to_vec()
}

#[track_caller]
fn assert_titles(causes: &[Value], phrases: &[&str]) {
    let titles: Vec<_> = causes.iter().map(|cause| text(&cause["title"])).collect();
    let fits = titles.iter().zip(phrases).all(|(title, phrase)| title.contains(phrase));
    assert!(fits && titles.len() == phrases.len(), "{titles:?}");
}

#[test]
fn one_defect_that_several_families_show_is_one_cause() {
    needs!(sandbox, python);
    for (subject, families, phrase) in [
        ("subjects/flawed_climbs.py:UncheckedDelete", "dot-dot,prefix", "`..`"),
        ("formats/subjects.py:ClimbsAndDecodesInView", "dot-dot,absolute", "`..`"),
        ("subjects/flawed_readings.py:Backslashes", "backslash,absolute", "backslashes"),
        ("subjects/flawed_readings.py:TrimsNames", "windows,control", "white space"),
        ("subjects/flawed_links.py:FollowsLastName", "symlink,race", "Symbolic links"),
        ("subjects/flawed_manners.py:RewritesTwoDots", "ordinary,windows", "Two different names"),
    ] {
        assert_titles(&causes(&format!("tests/{subject}"), families), &[phrase]);
    }
}

#[test]
fn a_disguised_climb_is_a_cause_only_where_the_plain_one_fails() {
    needs!(sandbox, python);
    let found = |class| causes(&format!("tests/formats/subjects.py:{class}"), "dot-dot,percent");
    assert_titles(&found("ClimbsInViewAndDecodesInAll"), &["`..`", "percent escapes"]);
    let one = found("ClimbsAndDecodesInView");
    assert_titles(&one, &["`..`"]);
    assert!(text(&one[0]["fix"]).contains("spelled with percent escapes works too"));
}

#[test]
fn an_escape_beside_the_root_gets_the_advice_for_a_prefix_in_the_subjects_language() {
    needs!(sandbox, python);
    let causes = causes(NAIVE, "root");
    assert_titles(&causes, &["only starts like", "root can be deleted", "real path"]);
    let fix = text(&causes[0]["fix"]);
    assert!(fix.contains("vendor memory_path.py") && !fix.contains(".rs"), "{fix}");
}

#[test]
fn a_root_that_is_compared_in_any_case_is_told_so() {
    needs!(sandbox, python);
    for (subject, folds) in [
        ("tests/formats/subjects.py:FoldsTheRoot", true),
        ("tests/subjects/flawed_climbs.py:AdmitsSiblings", false),
    ] {
        let causes = causes(subject, "prefix");
        assert_eq!(text(&causes[0]["fix"]).contains("Do not fold case"), folds);
    }
}

#[test]
fn only_a_database_is_told_of_key_ranges() {
    needs!(sandbox, python);
    for (subject, is_database) in [
        ("tests/formats/subjects.py:GlobsNames", false),
        ("tests/subjects/flawed_keys.py:StarIsWildcard", true),
    ] {
        let causes = causes(subject, "keys");
        assert_titles(&causes, &["read as a pattern"]);
        assert_eq!(text(&causes[0]["fix"]).contains("by range"), is_database);
    }
}

#[test]
fn the_text_starts_with_the_verdict_and_the_causes() {
    needs!(sandbox, python);
    let report = check(NAIVE, "root", "text", &[]).exits(1).stdout;
    let lines: Vec<_> = report.lines().collect();
    assert_eq!(lines[0], "Failed: 3 causes (2 high, 1 low); tested 6 of 6 commands.");
    assert!(
        lines[3].contains("2. high    The root can be deleted or moved  (examples/"),
        "{report}"
    );
}

#[test]
fn a_function_has_causes_too() {
    needs!(sandbox, python);
    for (function, phrase) in [("prefix", "only starts like"), ("absolute", "An absolute path")] {
        let subject = format!("tests/functions/subjects/flawed.py:{function}");
        let report =
            run(&["check", "--function", "join", "--python", &subject, "--format", "json"]);
        let mut causes = items(&report.json()["causes"]).to_vec();
        causes.retain(|cause| cause["severity"] == "high");
        assert_titles(&causes, &[phrase]);
        assert!(text(&causes[0]["fix"]).contains("safe_join"));
    }
}

#[test]
fn one_mistake_of_a_server_is_one_cause_in_the_servers_own_words() {
    needs!(sandbox, python);
    for (disk, title) in [("naive", "A `..` in a path"), ("prefix", "only starts like the root's")]
    {
        let line = format!(
            "check --mcp --only dot-dot,absolute,prefix -- python3 -B -S tests/mcp/servers/server.py \
             {{root}} {disk} read,measure"
        );
        let text = super::run(&Vec::from_iter(line.split(' '))).stdout;
        assert!(text.starts_with("Failed: 1 cause") && text.contains(title), "{text}");
        assert!(!text.contains("memor") && !text.contains("handler"), "{text}");
    }
}

#[test]
fn a_link_that_only_a_missing_boundary_lets_through_is_no_cause_of_its_own() {
    needs!(sandbox, python);
    let line = "import os; real = os.path.realpath(root + '/' + path, strict=True); assert real.startswith(root); open(real).read()";
    let report =
        run(&["check", "--only", "prefix,symlink", "--format", "json", "--python-eval", line])
            .json();
    assert!(items(&report["findings"]).iter().any(|finding| finding["family"] == "symlink"));
    let high = items(&report["causes"]).iter().filter(|cause| cause["severity"] == "high");
    assert_titles(&Vec::from_iter(high.cloned()), &["only starts like"]);
}
