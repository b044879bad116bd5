//! Each flawed handler earns its finding, and no sound one earns any.

use serde::Deserialize;

use crate::run::{check, check_subject};

/// A row of `tests/subjects/expected.json`. A sound handler has no family and no kind.
#[derive(Deserialize)]
struct Expected {
    subject: String,
    family: Option<String>,
    kind: Option<String>,
}

fn rows(file: &str) -> Vec<Expected> {
    let mut rows: Vec<Expected> =
        serde_json::from_str(include_str!("../subjects/expected.json")).unwrap();
    for row in &mut rows {
        row.subject = row.subject.replace("tests/subjects/", "");
    }
    rows.retain(|row| row.subject.starts_with(file));
    assert!(!rows.is_empty());
    rows
}

fn assert_as_expected(file: &str) {
    let mut wrong = Vec::new();
    for Expected { subject, family, kind } in rows(file) {
        let mut flags = family.as_ref().map_or(vec![], |family| vec!["--only", family]);
        if kind.as_deref() == Some("hang") {
            flags.extend(["--timeout", "2"]);
        }
        let run = check_subject(&subject, &[&flags[..], &["--fail-on", "low"]].concat());
        let is_right = match &kind {
            Some(kind) => run.code == Some(1) && run.kinds().contains(&kind.as_str()),
            None => run.code == Some(0) && run.count("probes") > 2000,
        };
        if !is_right {
            wrong.push(format!(
                "{subject}: expected {kind:?}, got {} {}",
                run.report["findings"], run.stderr
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

macro_rules! a_test_for_each_file {
    ($($file:ident)*) => {$(
        #[test]
        fn $file() {
            assert_as_expected(stringify!($file));
        }
    )*};
}

a_test_for_each_file! {
    sound_files sound_keys sound_node
    flawed_climbs flawed_keys flawed_links flawed_manners flawed_races flawed_readings
}

#[test]
fn a_read_that_no_reply_shows_is_found() {
    let run = check_subject("flawed_climbs.py:ReadsThenRefuses", &["--only", "dot-dot"]);
    assert!(run.finding("read-outside")["evidence"].as_str().unwrap().ends_with("was read."));
}

#[test]
fn failures_with_one_cause_fold_into_one_finding_with_the_smallest_probe() {
    let run = check_subject("flawed_climbs.py:UncheckedDelete", &["--only", "dot-dot"]);
    let finding = run.finding("write-outside");
    assert_eq!(run.kinds(), ["write-outside"]);
    assert!(finding["count"].as_u64().unwrap() > 5);
    assert_eq!(finding["arguments"], serde_json::json!(["delete"]));
    assert_eq!((&finding["requires"], &finding["cwe"]), (&"path".into(), &"CWE-22".into()));
    assert_eq!(finding["scene"], serde_json::json!([]));
}

#[test]
fn a_hard_link_is_low_and_passes_by_default() {
    let run = check_subject("flawed_links.py:AcceptsHardLinks", &["--only", "hardlink"]);
    assert_eq!((run.code, &run.finding("read-outside")["severity"]), (Some(0), &"low".into()));
    let view = &run.report["matrix"][0];
    assert!(view["failed"] != 0 && view["low"] == view["failed"], "{view}");
}

#[test]
fn two_runs_give_one_report_and_another_seed_gives_the_same_ids() {
    let families = "dot-dot,absolute,symlink,root,protocol,race";
    let run = |seed| {
        check(&["--python", "examples/naive_handler.py:make", "--only", families, "--seed", seed])
    };
    let (first, second, other) = (run("0"), run("0"), run("1"));
    assert_eq!(first.report, second.report);
    assert_ne!(first.findings(), other.findings());
    let [ids, other_ids] =
        [&first, &other].map(|run| run.findings().iter().map(|f| &f["id"]).collect::<Vec<_>>());
    assert_eq!(ids, other_ids);
    let requires: Vec<_> =
        first.findings().iter().map(|finding| finding["requires"] != "path").collect();
    assert!(requires.is_sorted() && !requires[0], "what a model alone can do comes first");
}

#[test]
fn a_handler_that_hangs_on_hundreds_of_probes_costs_two_time_outs() {
    let run =
        check_subject("unruly.py:HangsOnPercent", &["--only", "percent,root", "--timeout", "2"]);
    let hangs = run.findings().iter().filter(|finding| finding["family"] == "percent");
    assert_eq!(
        hangs.map(|finding| (&finding["kind"], &finding["count"])).collect::<Vec<_>>(),
        [(&"hang".into(), &2.into())]
    );
    assert!(run.count("skipped") > 500 && run.count("probes") > 20);
}
