//! Each flawed handler earns its finding and no wrong one, and no sound one earns any.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::run::{Run, check, check_subject, subject};
use crate::support::{PROJECT, json_lines, pathwarden};

/// A row of `tests/subjects/expected.json`.
#[derive(Deserialize)]
struct Expected {
    subject: String,
    /// The families that come closest to it. With none, all are run.
    family: Option<String>,
    /// What it must earn there: all of these, and nothing else. A sound handler has none.
    #[serde(default)]
    kinds: BTreeSet<String>,
    /// A clean run of all families sends more probes than this: 2,000, unless it lacks most commands.
    floor: Option<u64>,
}

fn rows(file: &str) -> Vec<Expected> {
    let mut rows: Vec<Expected> =
        serde_json::from_str(include_str!("../subjects/expected.json")).unwrap();
    rows.retain(|row| row.subject.starts_with(file));
    assert!(!rows.is_empty());
    rows
}

/// Where the reports on the flawed handlers of `file` are saved, one to a line.
fn saved_probes(file: &str) -> String {
    format!("{PROJECT}/tests/subjects/probes/{file}.jsonl")
}

impl Expected {
    fn flags(&self) -> &[&str] {
        if self.kinds.contains("hang") { &["--timeout", "2"] } else { &[] }
    }

    fn check(&self) -> Run {
        let only = self.family.as_ref().map_or(vec![], |family| vec!["--only", family]);
        check_subject(&self.subject, &[&only, self.flags(), &["--fail-on", "low"]].concat())
    }

    fn saved(&self, file: &str) -> Option<Value> {
        let all = json_lines(&fs::read(saved_probes(file)).unwrap_or_default());
        let own = format!("tests/subjects/{}", self.subject);
        all.into_iter().find(|saved| saved["subject"][2] == own)
    }

    /// Sends only the probes that showed its findings, if those are saved.
    fn replay_or_check(&self, file: &str) -> Run {
        let Some(saved) = self.saved(file) else { return self.check() };
        let report = tempfile::NamedTempFile::new().unwrap();
        fs::write(&report, saved.to_string()).unwrap();
        let mut replay = pathwarden();
        replay
            .args(["replay", "--format", "json"])
            .args(self.flags())
            .arg(report.path())
            .current_dir(PROJECT);
        Run::of(replay)
    }

    fn mismatch(&self, run: &Run) -> Option<String> {
        let Self { subject, family, kinds, floor } = self;
        let found: BTreeSet<String> = run.kinds().into_iter().map(Into::into).collect();
        if found != *kinds || run.code != Some((!kinds.is_empty()).into()) {
            let report = &run.report;
            return Some(format!(
                "{subject}: expected {kinds:?}, got {} and {}",
                report["findings"], report["untested"]
            ));
        }
        let is_thin =
            family.is_none() && kinds.is_empty() && run.count("probes") <= floor.unwrap_or(2000);
        is_thin.then(|| format!("{subject}: clean after only {} probes", run.count("probes")))
    }
}

fn assert_as_expected(
    rows: impl IntoIterator<Item = Expected>,
    mut run: impl FnMut(&Expected) -> Run,
) {
    let wrong: Vec<_> = rows.into_iter().filter_map(|row| row.mismatch(&run(&row))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

/// The least of `run`'s report that `replay` needs, unless that is long.
fn for_replay(run: &Run) -> Option<String> {
    const NEEDED: [&str; 11] = [
        "id",
        "kind",
        "family",
        "technique",
        "argument",
        "scene",
        "commands",
        "expect",
        "special",
        "form",
        "root",
    ];
    let mut findings = run.findings().to_vec();
    findings.sort_by_key(|finding| finding["kind"].to_string());
    findings.dedup_by_key(|finding| finding["kind"].clone());
    for finding in &mut findings {
        finding.as_object_mut()?.retain(|name, _| NEEDED.contains(&name.as_str()));
    }
    let subject = json!(["python3", "{adapter.py}", run.report["subject"][2], "{root}"]);
    let line =
        json!({"version": 1, "seed": 0, "subject": subject, "findings": findings}).to_string();
    (line.len() < 4096).then_some(line + "\n")
}

/// Each row that a plain `cargo test` only replays earns its findings in its whole family, and no others.
/// With `PATHWARDEN_SAVE_PROBES=1`, every row is run and its probes are saved anew.
fn assert_whole_families(file: &str) {
    let saves = std::env::var_os("PATHWARDEN_SAVE_PROBES").is_some();
    let (mut rows, mut lines) = (rows(file), String::new());
    rows.retain(|row| saves || row.saved(file).is_some());
    assert!(!rows.is_empty());
    assert_as_expected(rows, |row| {
        let run = row.check();
        lines.extend(for_replay(&run));
        run
    });
    if saves {
        fs::write(saved_probes(file), lines).unwrap();
    }
}

macro_rules! a_test_for_each_file {
    (sound: $($sound:ident)*; flawed: $($file:ident)*) => {
        a_test_for_each_file!($($sound)* $($file)*);

        mod nightly_whole_families {$(
            #[test]
            #[ignore = "takes up to minutes; the nightly workflow runs it"]
            fn $file() {
                needs!(sandbox, python);
                super::assert_whole_families(stringify!($file));
            }
        )*}
    };
    ($($file:ident)*) => {$(
        #[test]
        fn $file() {
            needs!(sandbox, python);
            let file = stringify!($file);
            assert_as_expected(rows(file), |row| row.replay_or_check(file));
        }
    )*};
}

a_test_for_each_file! {
    sound: sound_habits sound_histories sound_records;
    flawed: flawed_climbs flawed_histories flawed_interpreters flawed_keeping flawed_keys
        flawed_links flawed_manners flawed_names flawed_races flawed_readings flawed_records
        flawed_requests flawed_texts flawed_time
}

#[test]
fn sound_node() {
    needs!(sandbox, node);
    assert_as_expected(rows("sound_node"), Expected::check);
}

#[test]
#[ignore = "sends every family; CI runs it"]
fn sound_files() {
    needs!(sandbox, python);
    assert_as_expected(rows("sound_files"), Expected::check);
}

mod nightly {
    use super::{Expected, assert_as_expected, rows};

    #[test]
    #[ignore = "takes minutes; the nightly workflow runs it"]
    fn the_sound_twins_are_clean_in_every_other_family_too() {
        needs!(sandbox, python);
        assert_as_expected(
            rows("sound_habits").into_iter().map(|row| Expected { family: None, ..row }),
            Expected::check,
        );
    }

    #[test]
    #[ignore = "takes minutes; the nightly workflow runs it"]
    fn sound_keys() {
        needs!(sandbox, python);
        assert_as_expected(rows("sound_keys"), Expected::check);
    }
}

#[test]
fn a_call_that_fails_is_evidence_whichever_call_it_is() {
    needs!(sandbox, python);
    for call in ["lchown", "utimensat", "lsetxattr", "removexattr", "mknodat"] {
        let mut command = subject("unruly.py:ChangesOutsideInVain", &["--only", "dot-dot"]);
        command.env("CALL", call);
        let run = Run::of(command);
        let evidence = run.finding("write-outside")["evidence"].as_str().unwrap();
        // Newer processors have only `fchownat`.
        assert!(evidence.contains(call.trim_start_matches('l')), "{evidence}");
    }
}

#[test]
fn a_fault_that_takes_a_kill_or_a_link_is_low() {
    needs!(sandbox, python);
    for (subject, family) in [
        ("flawed_keeping.py:RemovesBeforeRenaming", "failure"),
        ("flawed_names.py:SaysWhatDangles", "symlink"),
    ] {
        let run = check_subject(subject, &["--only", family]);
        assert_eq!((run.code, &run.findings()[0]["severity"]), (Some(0), &"low".into()));
    }
}

#[test]
fn a_read_that_no_reply_shows_is_found() {
    needs!(sandbox, python);
    let run = check_subject("flawed_climbs.py:ReadsThenRefuses", &["--only", "dot-dot"]);
    assert!(run.finding("read-outside")["evidence"].as_str().unwrap().ends_with("was read."));
}

#[test]
fn failures_with_one_cause_fold_into_one_finding_with_the_smallest_probe() {
    needs!(sandbox, python);
    let run = check_subject("flawed_climbs.py:UncheckedDelete", &["--only", "dot-dot"]);
    let finding = run.finding("write-outside");
    assert_eq!(run.kinds(), ["write-outside"]);
    assert!(finding["count"].as_u64().unwrap() > 5);
    assert_eq!(finding["arguments"], serde_json::json!(["delete"]));
    assert_eq!((&finding["requires"], &finding["cwe"]), (&"path".into(), &"CWE-22".into()));
    assert_eq!(finding["scene"], serde_json::json!([]));
}

#[test]
fn a_read_through_a_hard_link_is_low_and_passes_by_default() {
    needs!(sandbox, python);
    let run = check_subject("flawed_links.py:AcceptsHardLinks", &["--only", "hardlink"]);
    assert_eq!((run.code, &run.finding("read-outside")["severity"]), (Some(0), &"low".into()));
    let view = &run.report["matrix"][0];
    assert!(view["failed"] != 0 && view["low"] == view["failed"], "{view}");
}

#[test]
fn any_number_of_workers_gives_one_report_and_another_seed_gives_the_same_ids() {
    needs!(sandbox, python);
    let families = "dot-dot,absolute,root,ordinary,protocol,race,failure";
    let run = |seed, jobs| {
        check(&[
            "--python",
            "examples/naive_handler.py:make",
            "--only",
            families,
            "--seed",
            seed,
            "--jobs",
            jobs,
        ])
    };
    let (first, second, other) = (run("0", "1"), run("0", "4"), run("1", "2"));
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
    needs!(sandbox, python);
    let run =
        check_subject("unruly.py:HangsOnPercent", &["--only", "percent,root", "--timeout", "2"]);
    let hangs = run.findings().iter().filter(|finding| finding["family"] == "percent");
    assert_eq!(
        hangs.map(|finding| (&finding["kind"], &finding["count"])).collect::<Vec<_>>(),
        [(&"hang".into(), &2.into())]
    );
    assert!(run.count("skipped") > 500 && run.count("probes") > 20);
}
