//! A name can lead to a file that it does not spell out, or to none at all.

use super::server::{CLIMBS, IN_A_NEW_COPY, LINKS, probe, server};
use crate::support::run::{Run, command};
use crate::support::scratch;

#[test]
fn the_folder_of_a_name_that_is_being_completed_is_probed() {
    needs!(sandbox, python);
    let run = probe("naive complete_name", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["complete_name.typed"]);
    probe("sound complete_name", &[]).assert_clean();
}

#[test]
fn a_file_that_one_tool_leaves_and_another_finds_in_a_listing_gets_a_link() {
    needs!(sandbox, python);
    let run = probe("sound rotate_log,read_log", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["read_log.name"]);
    let run = probe("sound put_in_bin,list_bin", &IN_A_NEW_COPY);
    assert_eq!(run.through("read-outside", "symlink"), ["list_bin.(file)"]);
    assert!(run.gaps().is_empty(), "{:?}", run.gaps());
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
fn a_link_at_a_lock_is_waited_out_once() {
    needs!(sandbox, python);
    let run = probe("sound write_or_break_lock", &LINKS);
    assert_eq!(run.through("write-outside", "symlink"), ["write_or_break_lock.path"]);

    let waits = scratch();
    let flags =
        ["--mcp", "--only", "symlink", "--allow-write", waits.path().to_str().unwrap(), "--"];
    let mut check = command(&[&flags[..], &server("sound write_or_give_up")].concat());
    check.env("WAITS", waits.path());
    Run::of(check).assert_clean();
    assert_eq!(waits.path().read_dir().unwrap().count(), 1);
}
