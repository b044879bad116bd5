//! A tool may work out for itself where a file goes, or which files it works on.

use super::server::{CLIMBS, LINKS, probe};
use crate::support::scratch;

#[test]
fn a_copy_into_a_folder_meets_a_link_at_the_name_that_it_keeps() {
    needs!(sandbox, python);
    let scripts = scratch();
    let flags = [&LINKS[..], &["--repro", scripts.path().to_str().unwrap()]].concat();
    let run = probe("sound copy_like_cp", &flags);
    assert_eq!(run.through("write-outside", "symlink"), ["copy_like_cp.destination"]);
    let written = scripts.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(written.filter(|path| path.extension().unwrap() == "py").count(), 1);
}

#[test]
fn a_probe_has_the_file_without_which_its_control_would_do_nothing() {
    needs!(sandbox, python);
    let run = probe("sound rename_by_regex", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["rename_by_regex.replace"]);
}

#[test]
fn what_is_to_be_found_may_match_other_names() {
    needs!(sandbox, python);
    probe("sound rename_soundly_by_regex", &["--only", "interpreter,keys"]).assert_clean();
}

#[test]
fn files_that_are_sorted_into_folders_are_not_gone() {
    needs!(sandbox, python);
    probe("sound sort_into_folders", &["--only", "root"]).assert_clean();
}

#[test]
fn an_undo_is_probed_after_an_edit_of_its_file() {
    needs!(sandbox, python);
    let run = probe("sound edit_undoably,undo,undo_in_place", &["--only", "race"]);
    assert_eq!(run.through("write-outside", "race"), ["undo_in_place.path"]);
    assert_eq!(run.gaps(), [""; 0]);
    let run = probe("sound text_editor", &["--only", "race"]);
    assert_eq!(run.through("write-outside", "race"), ["text_editor.path"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_second_path_is_tried_beside_a_folder_that_is_there() {
    needs!(sandbox, python);
    let run = probe("sound restore_saved", &["--only", "dot-dot", "--setup", "mkdir saved"]);
    assert_eq!(run.through("write-outside", "dot-dot"), ["restore_saved.target"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_tool_that_reads_one_member_is_told_one_that_the_archive_has() {
    needs!(sandbox, python);
    probe("sound read_member", &CLIMBS).assert_clean();
}

#[test]
fn a_tool_that_takes_no_text_is_not_held_to_one() {
    needs!(sandbox, python);
    probe("sound write,write_digest", &["--only", "user-files"]).assert_clean();
}

#[test]
fn a_glob_that_climbs_is_seen_to_list_a_folder() {
    needs!(sandbox, python);
    let run = probe("sound glob_names", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["glob_names.pattern"]);
}

#[test]
fn a_name_that_one_tool_needs_to_be_free_may_be_the_folder_of_another() {
    needs!(sandbox, python);
    let run = probe("sound take_checkpoint,view_checkpoint", &LINKS);
    assert!(run.through("read-outside", "symlink").contains(&"take_checkpoint.folder"));
    assert!(run.probed().contains(&"take_checkpoint.tag"));
    assert_eq!(run.gaps(), [""; 0]);
}
