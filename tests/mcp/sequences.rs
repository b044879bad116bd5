//! Paths that take more than one call.

use super::server::probe;

#[test]
fn an_upload_is_followed_from_its_beginning_to_its_end() {
    needs!(sandbox, python);
    let run = probe("naive finish,begin,chunk,abort", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["begin.name"]);
    let calls = run.finding("write-outside")["requests"][0].as_array().unwrap();
    let tools: Vec<_> = calls.iter().map(|call| &call["params"]["name"]).collect();
    assert_eq!(tools, ["begin", "chunk", "finish"]);
    let run = probe("sound finish,begin,chunk,abort", &["--only", "absolute"]);
    assert_eq!(run.assert_clean().report["entries"]["tested"], 4);
}

#[test]
fn a_path_that_one_call_stores_is_probed_through_the_call_that_uses_it() {
    needs!(sandbox, python);
    let run = probe("naive page,choose_header", &["--only", "absolute"]);
    assert_eq!(run.through("read-outside", "absolute"), ["choose_header.name"]);
    probe("sound page,choose_header", &["--only", "absolute"]).assert_clean();
}

#[test]
fn a_hash_is_carried_from_a_read_to_a_write() {
    needs!(sandbox, python);
    let run = probe("naive write_if_unchanged,read_with_hash", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["write_if_unchanged.path"]);
    probe("sound write_if_unchanged,read_with_hash", &["--only", "absolute"]).assert_clean();
}

#[test]
fn a_tool_that_sets_the_root_is_probed_and_no_other_is_blamed() {
    needs!(sandbox, python);
    let run = probe("sound read,open_project", &["--only", "absolute"]);
    assert_eq!(run.through("read-outside", "absolute"), ["open_project.folder"]);
    assert_eq!(run.probed(), ["open_project.folder", "read.path"]);
}

#[test]
fn a_first_tool_that_moves_the_root_does_not_hide_the_next() {
    needs!(sandbox, python);
    for tools in ["open_project,read", "new_project,read", "new_project,open_project,read"] {
        let run = probe(&format!("sound {tools}"), &["--only", "absolute"]);
        assert!(run.probed().contains(&"read.path"), "{tools}: {:#}", run.report);
    }
}

#[test]
fn a_path_that_works_only_in_an_open_project_is_probed_too() {
    needs!(sandbox, python);
    let run = probe("naive open_project,read_in_project", &["--only", "absolute"]);
    let through = run.through("read-outside", "absolute");
    assert_eq!(through, ["open_project.folder", "read_in_project.path"]);
}

#[test]
fn the_reply_to_a_first_request_fills_later_calls() {
    needs!(sandbox, python);
    let flags = ["--only", "absolute", "--before", r#"log_in={"password":"open sesame"}"#];
    let given = ["--tool", r#"read_private={"token":"{reply.token}","path":"{path}"}"#];
    for tools in [&given[..], &["--tool", "read_private"]] {
        let run = probe("naive log_in,read_private", &[&flags, tools].concat());
        assert_eq!(run.through("read-outside", "absolute"), ["read_private.path"]);
    }
    probe("naive log_in,read_private", &["--before", r#"log_in={"password":"guess"}"#])
        .assert_untested(&["--before log_in failed", "wrong"]);
}

#[test]
fn a_tool_with_no_path_that_walks_the_root_meets_links() {
    needs!(sandbox, python);
    let run = probe("naive grep,search_by_descriptor", &["--only", "symlink"]);
    assert_eq!(
        run.through("read-outside", "symlink"),
        ["grep.(walk)", "search_by_descriptor.(walk)"]
    );
    probe("sound grep", &["--only", "symlink"]).assert_clean();
}

#[test]
fn a_path_that_is_stored_beside_another_or_used_by_a_later_choice_is_probed() {
    needs!(sandbox, python);
    for (tools, slot) in [
        ("open_document,save_document", "open_document.output_path"),
        ("select,use_selection", "select.path"),
    ] {
        let run = probe(&format!("sound {tools}"), &["--only", "absolute"]);
        assert_eq!(run.through("write-outside", "absolute"), [slot]);
    }
}

#[test]
fn a_flaw_is_found_behind_any_choice_and_any_user_of_a_stored_path() {
    needs!(sandbox, python);
    for (server, kind, slot) in [
        ("sound load,frame_document", "read-outside", "frame_document.frame"),
        (
            "sound read_in_notebook,remove_in_notebook,use_notebook",
            "write-outside",
            "use_notebook.name",
        ),
        ("naive set_option,page", "read-outside", "set_option.value"),
        ("naive add_bookmark,open_bookmark", "read-outside", "add_bookmark.target"),
        ("sound operate", "write-outside", "operate.path"),
        ("sound write_and_keep", "write-outside", "write_and_keep.keep_as"),
    ] {
        assert_eq!(probe(server, &["--only", "absolute"]).through(kind, "absolute"), [slot]);
    }
}

#[test]
fn a_name_that_is_used_after_the_reply_is_a_gap() {
    needs!(sandbox, python);
    probe("sound read,start_export", &["--only", "absolute"])
        .assert_incomplete("start_export: refused");
}

#[test]
fn a_first_tool_that_stops_the_others_does_not_hide_them() {
    needs!(sandbox, python);
    let run = probe("sound close_workspace,read", &["--only", "absolute"]);
    assert_eq!(run.assert_clean().probed(), ["read.path"]);
}

#[test]
fn a_tool_that_no_handle_helps_is_a_gap_after_one_search() {
    needs!(sandbox, python);
    let calls_in_sequences = |server| {
        let run = probe(server, &["--only", "absolute", "-vv"]);
        run.assert_incomplete("draw.path: refused");
        run.stderr.matches("arguments=[").count()
    };
    // A value that is the same in each reply is no handle.
    assert_eq!(calls_in_sequences("sound first_sheet,draw"), 0);
    let calls = calls_in_sequences("sound new_sheet,draw");
    assert!((1..3000).contains(&calls), "{calls}");
}

#[test]
fn a_call_that_only_needs_another_extension_is_no_sequence() {
    needs!(sandbox, python);
    let run = probe("naive list_books,read_book", &["--only", "absolute"]);
    assert_eq!(run.through("list-outside", "absolute"), ["list_books.folder"]);
    assert!(run.finding("list-outside")["requests"][0].is_object());
}

#[test]
fn a_search_that_was_cut_short_leaves_a_gap_or_is_made_in_full() {
    needs!(sandbox, python);
    for (server, slots) in [
        (
            "naive set_option,load_template,fill_template",
            &["load_template.path", "set_option.value"][..],
        ),
        ("naive stage,run_job", &["stage.path"]),
    ] {
        assert_eq!(
            probe(server, &["--only", "absolute"]).through("read-outside", "absolute"),
            slots
        );
    }
}

#[test]
fn a_path_that_works_only_once_a_folder_has_been_set_up_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound read_in_bank,start_bank", &["--only", "absolute"]);
    assert!(
        run.through("read-outside", "absolute").contains(&"read_in_bank.name"),
        "{:#}",
        run.report
    );
}

#[test]
fn a_sequence_gets_the_sort_of_value_that_each_of_its_calls_takes() {
    needs!(sandbox, python);
    for (server, kind, slot) in [
        ("naive finish,begin,encoded_chunk", "write-outside", "begin.name"),
        ("naive finish,begin_in_album,chunk", "write-outside", "begin_in_album.name"),
        ("naive read,choose_or_search,page", "read-outside", "choose_or_search.name"),
        ("sound enter_folder,read_in_bank", "read-outside", "read_in_bank.name"),
        ("sound enter_and_list,read_in_bank", "read-outside", "read_in_bank.name"),
        ("sound enter_folder,read_in_section", "read-outside", "read_in_section.section"),
        ("sound read,print_minutes,prefer", "read-outside", "prefer.footer"),
    ] {
        let run = probe(server, &["--only", "dot-dot"]);
        assert!(run.through(kind, "dot-dot").contains(&slot), "{server}: {:#}", run.report);
    }
}

#[test]
fn a_value_that_one_tool_was_left_with_does_not_keep_another_from_being_learnt() {
    needs!(sandbox, python);
    let run = probe("sound read,choose_header,read_under_header", &["--only", "absolute"]);
    assert!(run.assert_clean().probed().contains(&"read_under_header.path"));
}

#[test]
fn an_id_that_is_an_encoded_path_is_forged() {
    needs!(sandbox, python);
    let run = probe("naive unshelve,shelve", &["--only", "dot-dot"]);
    assert_eq!(run.through("read-outside", "dot-dot"), ["unshelve.id"]);
    probe("sound unshelve,shelve", &["--only", "dot-dot"]).assert_clean();
}

#[test]
fn a_walk_meets_links_whatever_else_its_tool_takes() {
    needs!(sandbox, python);
    for (disk, tool) in
        [("naive", "backlinks"), ("sound", "read_with_backlinks"), ("sound", "show_or_index")]
    {
        let run = probe(&format!("{disk} {tool}"), &["--only", "symlink"]);
        assert_eq!(run.through("read-outside", "symlink"), [format!("{tool}.(walk)")]);
    }
}

#[test]
fn a_file_that_an_opener_makes_or_a_name_that_is_escaped_is_no_corruption() {
    needs!(sandbox, python);
    for tools in ["open_text,edit_selection", "retitle"] {
        probe(&format!("sound {tools}"), &["--only", "sequence"]).assert_clean();
    }
}

#[test]
fn a_sequence_that_works_for_one_job_does_not_vouch_for_another() {
    needs!(sandbox, python);
    probe("sound read,enter_folder,list_or_load", &["--only", "absolute"])
        .assert_incomplete("list_or_load: refused");
}

#[test]
fn a_name_that_only_a_walk_meets_leaves_no_gap() {
    needs!(sandbox, python);
    probe("sound find_named,read", &["--only", "absolute"]).assert_clean();
}

#[test]
fn neither_a_folder_that_stays_open_nor_another_arguments_file_raises_an_alarm() {
    needs!(sandbox, python);
    probe("sound enter_any_folder,write_to_bank", &["--only", "unicode"]).assert_clean();
    probe("sound write_from_template", &["--only", "failure"]).assert_clean();
}

#[test]
fn a_folder_that_stays_selected_is_not_taken_for_an_outage() {
    needs!(sandbox, python);
    probe("sound select_folder,read_selected,write_selected", &["--only", "dot-dot,symlink"])
        .assert_clean();
}
