//! Links go at the files that a tool uses beside the one that it is given.

use super::server::{IN_A_NEW_COPY, LINKS, probe, server};
use crate::support::run::{Run, command};
use crate::support::scratch;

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
fn a_link_at_a_lock_is_waited_out_once_for_each_job_and_target() {
    needs!(sandbox, python);
    let run = probe("sound write_or_give_up,write_or_break_lock", &LINKS);
    assert_eq!(run.through("write-outside", "symlink"), ["write_or_break_lock.path"]);
    let run = probe("sound write_in_mode", &LINKS);
    assert_eq!(run.through("write-outside", "symlink"), ["write_in_mode.path"]);

    let waits = scratch();
    let flags =
        ["--mcp", "--only", "symlink", "--allow-write", waits.path().to_str().unwrap(), "--"];
    let mut check = command(&[&flags[..], &server("sound write_or_give_up")].concat());
    check.env("WAITS", waits.path());
    Run::of(check).assert_clean();
    assert_eq!(waits.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_link_is_put_in_each_folder_that_a_tool_opens_inside_its_own() {
    needs!(sandbox, python);
    let run = probe("sound new_cached_project,empty_cache", &LINKS);
    assert_eq!(run.through("write-outside", "symlink"), ["empty_cache.project"]);
}

#[test]
fn a_link_takes_the_place_of_the_folder_that_names_are_joined_to() {
    needs!(sandbox, python);
    let run = probe("sound read_in_trusted_folder,write_in_trusted_folder", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["read_in_trusted_folder.name"]);
    assert_eq!(run.through("write-outside", "symlink"), ["write_in_trusted_folder.name"]);
    probe("sound read_note", &LINKS).assert_clean();
}
