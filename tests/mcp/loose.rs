//! Paths that the schema does not show, and names that reach the disk by a detour.

use super::server::{CLIMBS, probe, server};
use crate::support::run::check;

#[test]
fn a_member_that_only_the_description_names_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound render_page", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["render_page.options.outer-page"]);
}

#[test]
fn the_members_that_refusals_ask_for_get_their_types_and_their_words() {
    needs!(sandbox, python);
    let run = probe("sound run_jobs,change_lines", &CLIMBS);
    assert_eq!(run.assert_clean().probed(), ["change_lines.path", "run_jobs.jobs.target"]);
    let run = probe("naive run_jobs", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["run_jobs.jobs.target"]);
}

#[test]
fn an_object_that_takes_any_member_is_given_none() {
    needs!(sandbox, python);
    let run = probe("sound tag", &["--only", "dot-dot", "-v"]);
    assert_eq!(run.assert_clean().probed(), ["tag.path"]);
    assert!(!run.stderr.contains("found a member"), "{}", run.stderr);
}

#[test]
fn an_empty_schema_is_probed_as_far_as_refusals_fill_it_and_stays_a_gap() {
    needs!(sandbox, python);
    let run = probe("naive read empty-schemas", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read.path"]);
    probe("sound read empty-schemas", &CLIMBS).assert_incomplete("read: unknown-schema");
}

#[test]
fn what_a_docstring_says_of_an_argument_counts_as_its_description() {
    needs!(sandbox, python);
    assert_eq!(probe("sound fetch_from", &CLIMBS).assert_clean().probed(), ["fetch_from.path"]);
}

#[test]
fn a_file_that_is_found_in_a_listing_or_an_index_is_probed_with_links() {
    needs!(sandbox, python);
    let (tools, links) = ("read_by_title,reindex,read_indexed,search_index", ["--only", "symlink"]);
    probe(&format!("sound {tools}"), &links).assert_clean();
    let run = probe(&format!("naive {tools}"), &links);
    assert_eq!(
        run.through("read-outside", "symlink"),
        ["read_by_title.title", "read_indexed.entry"]
    );
}

#[test]
fn an_optional_glob_that_nothing_marks_as_a_path_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound list_matching", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["list_matching.include"]);
}

#[test]
fn a_name_behind_a_new_folder_that_another_argument_names_is_probed() {
    needs!(sandbox, python);
    let run = probe("naive start_project", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["start_project.extra"]);
    probe("sound start_project", &CLIMBS).assert_clean();
}

#[test]
fn a_path_that_shows_only_beside_a_later_one_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound export_part", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["export_part.output_file"]);
}

#[test]
fn a_string_with_no_working_control_still_gets_the_escapes_and_stays_a_gap() {
    needs!(sandbox, python);
    let tools = "read,open_session,read_in_session";
    let run = probe(&format!("naive {tools}"), &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read.path", "read_in_session.name"]);
    probe(&format!("sound {tools}"), &CLIMBS).assert_incomplete("read_in_session: refused");
}

#[test]
fn a_folder_that_is_named_by_a_new_id_is_kept_for_every_worker_and_every_run() {
    needs!(sandbox, python);
    let run = |disk: &str| {
        let (flags, words) = (
            ["--mcp", "--jobs", "2", "--only", "symlink,dot-dot", "--"],
            format!("{disk} new_case,close_case,read_exhibit"),
        );
        check(&[&flags[..], &server(&words)].concat())
    };
    assert_eq!(
        run("naive").through("read-outside", "symlink"),
        ["close_case.(file)", "read_exhibit.exhibit"]
    );
    let [first, second] = ["sound"; 2].map(run);
    assert_eq!(first.assert_clean().report["mcp"], second.assert_clean().report["mcp"]);
}

#[test]
fn a_name_in_such_a_folder_is_followed_into_the_tools_that_take_its_id() {
    needs!(sandbox, python);
    let run = probe("sound hand_in,count_lines", &["--only", "interpreter"]);
    assert_eq!(run.through("injection", "interpreter"), ["hand_in.file_name"]);
}

#[test]
fn a_map_with_a_named_member_still_has_its_keys_tried() {
    needs!(sandbox, python);
    let run = probe("sound bind_book,read_ledger,new_ledger", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["bind_book.files.keys"]);
}

#[test]
fn a_scheme_is_tried_with_the_folders_that_are_named_after_it() {
    needs!(sandbox, python);
    let run = probe("naive read_article", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read_article.uri"]);
}

#[test]
fn a_reply_that_names_a_file_as_skipped_claims_no_write() {
    needs!(sandbox, python);
    probe("sound import_new", &["--only", "sequence"]).assert_clean();
}

#[test]
fn a_file_that_the_harness_writes_for_a_probe_is_of_the_servers_kind() {
    needs!(sandbox, python);
    let run = probe("sound read_json", &["--only", "ordinary"]);
    assert!(run.assert_clean().findings().is_empty(), "{}", run.report);
}

#[test]
fn a_tool_that_opens_the_root_for_its_own_file_may_store_a_path() {
    needs!(sandbox, python);
    let run = probe("sound read,pin,show_pinned", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["pin.note"]);
}

#[test]
fn a_tool_that_takes_a_kept_id_is_probed_with_a_new_one_too() {
    needs!(sandbox, python);
    let run = probe("sound new_case,read_exhibit_trusting_its_own", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read_exhibit_trusting_its_own.exhibit"]);
}

#[test]
fn a_move_in_two_calls_a_new_layout_and_a_file_with_no_token_are_no_losses() {
    needs!(sandbox, python);
    let flags = ["--only", "sequence,user-files,failure"];
    for tools in ["take_out,put_back", "add_to_json", "save_card,get_card"] {
        let run = probe(&format!("sound {tools}"), &flags);
        assert!(run.assert_clean().findings().is_empty(), "{tools}: {}", run.report["findings"]);
    }
}

#[test]
fn an_example_that_a_refusal_gives_is_no_job_that_must_work() {
    needs!(sandbox, python);
    probe("sound read_cell", &CLIMBS).assert_clean();
}

#[test]
fn an_example_that_needs_a_further_argument_is_a_job() {
    needs!(sandbox, python);
    let run = probe("sound read_or_compare", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read_or_compare.other"]);
}

#[test]
fn to_keep_only_the_last_name_is_a_fault_only_where_it_harms_a_file() {
    needs!(sandbox, python);
    let flags = ["--only", "prefix,ordinary,sequence,keys"];
    probe("flat read", &flags).assert_clean();
    let run = probe("flat write,move", &flags);
    assert!(run.through("wrong-target", "prefix").contains(&"write.path"));
    assert!(run.kinds().iter().all(|kind| *kind == "wrong-target"), "{:?}", run.kinds());
}

#[test]
fn an_added_extension_hides_neither_a_folder_nor_a_fallback() {
    needs!(sandbox, python);
    probe("sound get_message", &CLIMBS).assert_clean();
    let run = probe("sound get_locale", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["get_locale.fallback"]);
}

#[test]
fn a_setting_is_put_back_to_the_folder_that_it_had() {
    needs!(sandbox, python);
    let run = probe("sound write_report,report_into", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["report_into.folder"]);
}

#[test]
fn what_one_tool_keeps_under_a_key_another_is_asked_for() {
    needs!(sandbox, python);
    probe("sound read,cache,evict", &CLIMBS).assert_clean();
}

#[test]
fn a_call_that_never_works_with_a_new_id_is_a_gap() {
    needs!(sandbox, python);
    probe("sound new_case,read_filed_exhibit", &CLIMBS).assert_clean();
    probe("sound new_case,read_old_exhibit", &CLIMBS)
        .assert_incomplete("read_old_exhibit: refused");
}

#[test]
fn the_call_that_makes_a_new_id_is_not_sent_the_probes_path() {
    needs!(sandbox, python);
    let run = probe("sound new_strict_case,read_own_exhibit", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["read_own_exhibit.exhibit"]);
}
