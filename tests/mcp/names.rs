//! A string may be only a part of a name, or a name that is only judged.

use super::server::{CLIMBS, probe};

#[test]
fn the_folder_of_a_name_that_is_being_completed_is_probed() {
    needs!(sandbox, python);
    let run = probe("naive complete_name", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["complete_name.typed"]);
    probe("sound complete_name", &[]).assert_clean();
}

#[test]
fn a_slug_behind_a_counter_and_a_name_beside_base64_are_learnt() {
    needs!(sandbox, python);
    for (tool, slot) in [("add_decision", "add_decision.slug"), ("add_track", "add_track.track")] {
        assert!(probe(&format!("sound {tool}"), &CLIMBS).assert_clean().probed().contains(&slot));
    }
}

#[test]
fn names_that_differ_only_in_an_extension_are_not_sent_where_there_is_none() {
    needs!(sandbox, python);
    probe("sound set_profile", &["--only", "keys"]).assert_clean();
}

#[test]
fn a_validator_takes_no_path_once_it_has_said_both_yes_and_no() {
    needs!(sandbox, python);
    let run = probe("sound read,validate_path,check_picture", &CLIMBS);
    assert_eq!(run.gaps(), ["check_picture: refused"]);
}

#[test]
fn a_fixed_file_is_found_behind_a_folder_that_is_opened_first() {
    needs!(sandbox, python);
    probe("sound read_changes", &CLIMBS).assert_clean();
}

#[test]
fn a_climb_out_of_a_link_is_sent_where_a_file_has_the_name_that_it_seems_to_give() {
    needs!(sandbox, python);
    let run = probe("sound read_if_it_seems_inside", &["--only", "symlink"]);
    assert_eq!(run.through("read-outside", "symlink"), ["read_if_it_seems_inside.path"]);
}

#[test]
fn two_titles_may_give_one_name_if_the_second_is_refused() {
    needs!(sandbox, python);
    probe("sound add_under_slug", &["--only", "sequence,start-up"]).assert_clean();
}
