//! The product's own handler, on each store and route, and under each policy.

use pathwarden::harness::Check;

use crate::support::run::{Run, check};
use crate::support::{PROGRAM, pathwarden};

#[rustfmt::skip]
const POLICIES: [&str; 10] = [
    "--tenant", "../ann@example.com",
    "--max-files", "50",
    "--max-store-bytes", "20000",
    "--secrets", "redact",
    "--audit", "{state}/audit.jsonl",
];

fn serve(store: &[&str], flags: &[&str]) -> Run {
    check(&[&["--", PROGRAM, "serve"], store, flags].concat())
}

#[test]
fn the_built_in_handler_passes_over_2000_probes_and_skips_none() {
    needs!(sandbox);
    let run = check(&[]);
    assert!(run.assert_clean().count("probes") > 2000);
    assert_eq!(run.count("skipped"), 0);
    assert_eq!(run.report["notes"], serde_json::json!([]));
    assert_eq!(run.report["sandbox"]["enabled"], true);
}

/// This is the README's first command, which must work with no sandbox too.
#[test]
fn the_built_in_handler_is_clean_on_any_machine() {
    check(&["--only", "dot-dot,symlink,root"]).assert_clean();
}

#[test]
#[ignore = "sends every family; CI runs it"]
fn serve_is_clean_on_the_route_without_openat2() {
    needs!(sandbox);
    assert_eq!(
        serve(&["--root", "{root}"], &["--no-openat2", "--overwrite"])
            .assert_clean()
            .count("skipped"),
        0
    );
}

#[test]
#[ignore = "sends every family; CI runs it"]
fn serve_is_clean_under_every_policy_and_skips_nothing() {
    needs!(sandbox);
    assert_eq!(serve(&["--root", "{root}"], &POLICIES).assert_clean().count("skipped"), 0);
}

#[test]
fn sqlite_is_clean_where_names_are_keys() {
    needs!(sandbox);
    let only = ["--only", "dot-dot,keys,protocol,sequence,concurrency,failure", "--"];
    check(&[&only[..], &[PROGRAM, "serve", "--sqlite", "{state}/store.db"]].concat())
        .assert_clean();
}

#[test]
fn a_clean_text_report_is_a_verdict_and_families_against_arguments() {
    let output = pathwarden().args(["check", "--only", "hardlink,root"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("Passed"), "{text}");
    let rows: Vec<Vec<&str>> =
        text.lines().skip(2).map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(
        rows[0],
        ["family", "view", "create", "str_replace", "insert", "delete", "rename_from", "rename_to"]
    );
    assert_eq!([&rows[1][..2], &rows[2][..2]], [["hardlink", "ok"], ["root", "ok"]]);
    assert!(output.stderr.is_empty(), "progress belongs on a terminal");
}

#[test]
fn a_rust_test_can_assert_on_the_report() {
    needs!(sandbox);
    let check = Check::new([PROGRAM, "serve", "--root={root}"]);
    let report = check.clone().only(["hardlink"]).seed(7).run().unwrap();
    assert!(report.is_clean() && report.probes() > 0, "{report}");
    assert!(check.only(["hardlinks"]).run().unwrap_err().to_string().contains("no family"));
    assert!(Check::new([""; 0]).run().is_err());
}

mod nightly {
    use super::{POLICIES, serve};

    #[test]
    #[ignore = "takes minutes; the nightly workflow runs it"]
    fn sqlite_is_clean_and_skips_no_more_under_every_policy() {
        needs!(sandbox);
        let [plain, policed] =
            [&[][..], &POLICIES].map(|flags| serve(&["--sqlite", "{state}/store.db"], flags));
        assert!(plain.assert_clean().count("probes") > 2000);
        assert_eq!(policed.assert_clean().report["skipped"], plain.report["skipped"]);
        for skip in plain.report["skipped"].as_array().unwrap() {
            assert!(skip["reason"].as_str().unwrap().contains("no files by name"), "{skip}");
        }
    }
}
