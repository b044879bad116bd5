//! Tools that say only in their refusals what a call must have, or do not even say that.

use super::server::{CLIMBS, probe};

#[test]
fn a_job_gets_the_optional_arguments_that_its_refusals_name() {
    needs!(sandbox, python);
    let run = probe("sound file_ops", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["file_ops.file_path"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn each_string_of_a_job_is_tried_in_the_call_that_was_accepted() {
    needs!(sandbox, python);
    let run = probe("sound terse_ops", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["terse_ops.at"]);
}

#[test]
fn two_strings_that_earn_one_refusal_get_a_listed_word_together() {
    needs!(sandbox, python);
    assert!(probe("sound recode", &CLIMBS).assert_clean().probed().contains(&"recode.path"));
}

#[test]
fn the_gap_of_a_tool_for_folders_quotes_what_it_said_of_a_folder() {
    needs!(sandbox, python);
    let run = probe("sound read,show_branch", &CLIMBS);
    let gaps = run.assert_incomplete("show_branch.path: refused").report["untested"].to_string();
    assert!(gaps.contains("no repository was found"), "{gaps}");
}

#[test]
fn a_number_that_was_sent_and_a_folder_that_a_refusal_mentions_are_no_gaps() {
    needs!(sandbox, python);
    let run = probe("resolving read_chapter_by_number,show_picture", &CLIMBS);
    assert_eq!(run.gaps(), [""; 0]);
    assert_eq!(run.probed(), ["read_chapter_by_number.slug", "show_picture.path"]);
}

#[test]
fn a_file_that_another_argument_names_is_planted_where_it_is_looked_for() {
    needs!(sandbox, python);
    let run = probe("sound quote_in_card", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["quote_in_card.source_path"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_file_that_a_constant_names_does_not_stop_the_next_call() {
    needs!(sandbox, python);
    let run = probe("resolving read,save_listing", &CLIMBS);
    assert_eq!(
        run.assert_clean().probed(),
        ["read.path", "save_listing.folder", "save_listing.label"]
    );
}

#[test]
fn optional_strings_cost_few_calls_while_each_call_is_refused() {
    needs!(sandbox, python);
    let run = probe("sound read,never_renders", &["--only", "hardlink", "-vv"]);
    run.assert_incomplete("never_renders: refused");
    let calls = run.stderr.matches(r#"entry="never_renders""#).count();
    assert!((20..600).contains(&calls), "{calls}");
}

#[test]
fn a_kind_of_file_that_is_named_with_no_dot_is_tried() {
    needs!(sandbox, python);
    let run = probe("naive make_letter", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["make_letter.path"]);
}

#[test]
fn a_string_that_is_named_as_hex_gets_hex() {
    needs!(sandbox, python);
    assert_eq!(probe("sound poke", &CLIMBS).assert_clean().probed(), ["poke.path"]);
}

#[test]
fn a_type_of_file_that_has_code_of_its_own_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound read_any_type", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read_any_type.path"]);
}

#[test]
fn a_path_may_need_a_line_number_behind_it() {
    needs!(sandbox, python);
    let run = probe("naive show_line", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["show_line.place"]);
    probe("sound show_line", &CLIMBS).assert_clean();
}
