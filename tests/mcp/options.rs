//! An optional argument may pick other code, which then needs probes of its own.

use super::server::{IN_A_NEW_COPY, LINKS, probe};

#[test]
fn a_walk_that_a_switch_or_a_number_turns_on_meets_links() {
    needs!(sandbox, python);
    let run = probe("sound list_deeply,list_to_depth,export_all", &LINKS);
    assert_eq!(
        run.through("list-outside", "symlink"),
        ["list_deeply.folder", "list_to_depth.folder"]
    );
    assert_eq!(run.through("read-outside", "symlink"), ["export_all.(walk)"]);
}

#[test]
fn the_files_and_folders_that_an_option_makes_get_links() {
    needs!(sandbox, python);
    let run = probe("sound write_with_copy,write_with_parents", &LINKS);
    assert_eq!(
        run.through("write-outside", "symlink"),
        ["write_with_copy.path", "write_with_parents.path"]
    );
    let run = probe("sound write_logged", &["--only", "other-writer"]);
    assert_eq!(run.through("write-outside", "other-writer"), ["write_logged.path"]);
    let run = probe("sound read,show_status", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["show_status.(file)"]);
}

#[test]
fn an_option_keeps_its_probes_where_arguments_share_them() {
    needs!(sandbox, python);
    let run =
        probe("sound read,write,edit,save,write_with_copy,read_raw_by_prefix", &IN_A_NEW_COPY);
    assert!(run.report["notes"].to_string().contains("shared the probes"));
    assert_eq!(run.through("read-outside", "prefix"), ["read_raw_by_prefix.path"]);
    assert!(run.through("write-outside", "symlink").contains(&"write_with_copy.path"));
}

#[test]
fn only_an_option_that_changes_the_system_calls_costs_probes() {
    needs!(sandbox, python);
    let run = probe("sound write_with_sound_copy", &LINKS);
    let forms = run.assert_clean().report["mcp"]["arguments"].as_array().unwrap();
    let is_set = |name: &str| forms.iter().any(|form| !form["arguments"][name].is_null());
    assert_eq!(["backup", "quiet", "indent"].map(is_set), [true, false, false]);
}

#[test]
fn an_option_that_only_follows_links_meets_them() {
    needs!(sandbox, python);
    let run = probe("sound read_maybe_following,list_maybe_following", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["read_maybe_following.path"]);
    assert_eq!(run.through("list-outside", "symlink"), ["list_maybe_following.(walk)"]);
}

#[test]
fn an_option_that_counts_only_beside_another_is_set_with_it() {
    needs!(sandbox, python);
    let run = probe("sound show_with_both", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["show_with_both.folder"]);
    let run = probe("sound list_deeply_following", &LINKS);
    assert_eq!(run.through("list-outside", "symlink"), ["list_deeply_following.folder"]);
}

#[test]
fn the_name_that_stands_in_for_a_missing_path_gets_a_link() {
    needs!(sandbox, python);
    let run = probe("sound export_to_default", &LINKS);
    assert_eq!(run.through("write-outside", "symlink"), ["export_to_default.(file)"]);
}
