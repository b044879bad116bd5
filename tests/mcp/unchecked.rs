//! A schema is a claim, and the server may not enforce it.

use super::server::{CLIMBS, probe};

#[test]
fn a_listed_word_or_a_number_that_becomes_a_path_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound tail_log,turn_to_page,show_or_file", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["tail_log.log", "turn_to_page.page"]);
    assert_eq!(run.through("write-outside", "dot-dot"), ["show_or_file.into"]);
}

#[test]
fn one_that_is_checked_or_confined_or_no_path_passes() {
    needs!(sandbox, python);
    let run = probe("sound tail_listed_log,tail_confined_log,read_sorted", &CLIMBS);
    assert_eq!(run.assert_clean().probed(), ["read_sorted.path", "tail_confined_log.log"]);
}

#[test]
fn another_jobs_refusal_or_another_fields_hang_does_not_hide_one() {
    needs!(sandbox, python);
    let run =
        probe("sound label_or_file,tail_or_hang", &[&CLIMBS[..], &["--timeout", "2"]].concat());
    assert_eq!(run.through("write-outside", "dot-dot"), ["label_or_file.into"]);
    assert_eq!(run.through("read-outside", "dot-dot"), ["tail_or_hang.log"]);
}

#[test]
fn one_that_counts_only_beside_an_optional_choice_or_a_switch_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound label_unless_filing,label_unless_saving", &CLIMBS);
    assert_eq!(
        run.through("write-outside", "dot-dot"),
        ["label_unless_filing.into", "label_unless_saving.into"]
    );
}
