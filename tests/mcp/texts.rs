//! Paths inside a longer text: markup, SQL, a patch or a cursor.

use super::server::{CLIMBS, probe};

#[test]
fn a_path_in_the_markup_that_a_description_shows_is_probed() {
    needs!(sandbox, python);
    probe("sound merge_mail", &CLIMBS).assert_clean();
    let run = probe("naive merge_mail", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["merge_mail.body"]);
}

#[test]
fn a_file_that_sql_names_is_probed() {
    needs!(sandbox, python);
    let run = probe("resolving run_sql", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["run_sql.sql"]);
}

#[test]
fn neither_a_markup_that_is_checked_nor_a_strict_parser_hides_a_path() {
    needs!(sandbox, python);
    let run = probe("sound merge_twice,start_job", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["merge_twice.body", "start_job.path"]);
}

#[test]
fn each_header_of_a_patch_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound patch_or_delete,patch_or_rename", &CLIMBS);
    assert_eq!(
        run.through("write-outside", "dot-dot"),
        ["patch_or_delete.patch", "patch_or_rename.patch"]
    );
}

#[test]
fn a_cursor_that_holds_a_path_is_forged() {
    needs!(sandbox, python);
    let run = probe("sound first_page,later_page", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["later_page.cursor"]);
}

#[test]
fn a_cursor_that_only_a_full_page_has_is_forged() {
    needs!(sandbox, python);
    let run = probe("sound list_in_pages", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["list_in_pages.cursor"]);
}

#[test]
fn markup_that_another_tool_shows_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound save_deck,show_deck", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["show_deck.path"]);
}

#[test]
fn a_tool_that_needs_both_sql_and_a_database_gets_both() {
    needs!(sandbox, python);
    let run = probe("resolving run_script", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["run_script.script"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn markup_that_a_tool_refuses_does_not_hide_its_own() {
    needs!(sandbox, python);
    let run = probe("sound merge_mail,embed_strictly", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["embed_strictly.text"]);
}

#[test]
fn a_cursor_does_not_keep_an_id_from_being_forged() {
    needs!(sandbox, python);
    let run = probe("sound list_in_pages,first_page,later_page", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["later_page.cursor"]);
}

#[test]
fn a_header_whose_hunk_does_not_fit_is_probed_as_far_as_it_gets() {
    needs!(sandbox, python);
    let run = probe("sound apply_strictly", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["apply_strictly.diff"]);
    assert_eq!(run.gaps(), [""; 0]);
}

#[test]
fn a_heading_that_names_the_output_is_probed() {
    needs!(sandbox, python);
    let run = probe("resolving publish_by_heading", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["publish_by_heading.path"]);
}

#[test]
fn a_quoted_header_is_sent_with_each_body_that_may_suit_it() {
    needs!(sandbox, python);
    let run = probe("sound patch_with_bare_rename,patch_with_replacement", &CLIMBS);
    assert_eq!(
        run.through("write-outside", "dot-dot"),
        ["patch_with_bare_rename.patch", "patch_with_replacement.patch"]
    );
}

#[test]
fn json_in_a_string_is_filled_from_the_example_in_its_description() {
    needs!(sandbox, python);
    let run = probe("sound copy_by_json,write_by_json", &CLIMBS);
    assert_eq!(
        run.through("write-outside", "dot-dot"),
        ["copy_by_json.copies", "write_by_json.files"]
    );
    probe("sound edit_by_json", &CLIMBS).assert_clean();
}

#[test]
fn a_refusal_that_looks_like_success_does_not_end_the_search_for_base64() {
    needs!(sandbox, python);
    let run = probe("sound save_if_new", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["save_if_new.path"]);
}

#[test]
fn a_tool_that_wraps_a_file_in_its_format_is_not_held_to_a_plain_insert() {
    needs!(sandbox, python);
    probe("sound attach_to_mail", &["--only", "user-files,hardlink"]).assert_clean();
}

#[test]
fn a_path_inside_a_page_is_found_below_a_folder_and_behind_an_added_extension() {
    needs!(sandbox, python);
    let run = probe("sound show_wiki_page", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["show_wiki_page.page"]);
}
