//! The project's own judges. The fuzz target cannot run these cases, since it is kept off the network.

use pathwarden::store::{Key, Store};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use super::*;
use crate::support::PROGRAM;

#[test]
fn the_store_answers_and_holds_what_the_model_does() {
    let Some(url) = new_url() else { return };
    let (whole, key) = (PostgresStore::open(&url).unwrap(), Key::new("case").unwrap());
    let check = |bytes: Vec<u8>| {
        whole.erase_partition(key).unwrap();
        pathwarden::fuzz::store(&bytes, || whole.partition(key).unwrap());
        Ok(())
    };
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/commands")).unwrap()
    {
        check(std::fs::read(file.unwrap().path()).unwrap()).unwrap();
    }
    let config = ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 64..512), check).unwrap();
}

fn check_finds_nothing_and_skips_only_what_needs_files(flags: &[&str], least: u64) {
    needs!(sandbox);
    let Some(url) = new_url() else { return };
    let output = Command::new(PROGRAM)
        .args(["check", "--format", "json", "--allow-net"])
        .args(flags)
        .args(["--", PROGRAM, "serve"])
        .args(["--postgres", "env:MEMORIES", "--tenant", "ann"])
        .env("MEMORIES", url)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).expect("a report");
    assert_eq!((&report["findings"], output.status.code()), (&json!([]), Some(0)));
    assert!(report["summary"]["probes"].as_u64().unwrap() > least);
    for skip in report["skipped"].as_array().unwrap() {
        assert!(skip["reason"].as_str().unwrap().contains("no file"), "{skip}");
    }
}

#[test]
fn check_finds_nothing_in_its_paths_and_its_writers() {
    check_finds_nothing_and_skips_only_what_needs_files(
        &["--only", "dot-dot,protocol,concurrency"],
        400,
    );
}

mod nightly {
    #[test]
    #[ignore = "takes minutes; the nightly workflow runs it"]
    fn check_finds_nothing_in_any_family() {
        super::check_finds_nothing_and_skips_only_what_needs_files(&[], 2000);
    }
}
