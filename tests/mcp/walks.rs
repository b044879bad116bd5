//! A walk meets only the links that lie where it goes, and are of a kind that it heeds.

use super::server::{CLIMBS, IN_A_NEW_COPY, LINKS, probe};

#[test]
fn a_link_is_put_for_each_extension_that_a_walk_has_code_for() {
    needs!(sandbox, python);
    let run = probe("sound count_log_lines,count_code_lines", &IN_A_NEW_COPY);
    assert_eq!(
        run.through("read-outside", "symlink"),
        ["count_code_lines.(walk)", "count_log_lines.folder"]
    );
}

#[test]
fn a_file_that_a_walk_cannot_parse_hides_no_other_kind() {
    needs!(sandbox, python);
    let run = probe("sound count_events_and_logs", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["count_events_and_logs.folder"]);
}

#[test]
fn a_link_is_put_in_each_folder_that_a_walk_lists_or_looks_for() {
    needs!(sandbox, python);
    let run = probe("sound count_reports,count_mail,count_migrations", &LINKS);
    assert_eq!(
        run.through("read-outside", "symlink"),
        ["count_mail.(walk)", "count_migrations.project", "count_reports.(walk)"]
    );
}

#[test]
fn a_link_takes_the_place_of_such_a_folder() {
    needs!(sandbox, python);
    let run = probe("sound list_drafts", &LINKS);
    assert_eq!(run.through("list-outside", "symlink"), ["list_drafts.(walk)"]);
}

#[test]
fn sound_walks_pass() {
    needs!(sandbox, python);
    probe("sound count_sound_log_lines,count_sound_reports", &LINKS).assert_clean();
}

#[test]
fn a_folder_with_a_link_in_it_is_of_the_kind_that_the_tool_needs() {
    needs!(sandbox, python);
    let run = probe("sound new_workspace,count_in_workspace", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["count_in_workspace.folder"]);
}

#[test]
fn so_is_a_folder_that_another_path_starts_in() {
    needs!(sandbox, python);
    let run = probe("sound new_workspace,stage_any,stage_inside", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["stage_any.paths"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_walk_that_heeds_only_what_is_in_subfolders_meets_links_there() {
    needs!(sandbox, python);
    let run = probe("sound describe_projects,count_project_notes,count_project_logs", &LINKS);
    assert_eq!(
        run.through("read-outside", "symlink"),
        ["count_project_logs.(walk)", "count_project_notes.(walk)", "describe_projects.(file)"]
    );
}
