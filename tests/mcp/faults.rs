//! Each flaw earns its finding, and a sound server none.

use super::server::probe;

#[test]
fn each_flaw_is_found_in_its_family() {
    needs!(sandbox, python);
    for (server, family, kind, argument) in [
        ("prefix read", "prefix", "read-outside", "read.path"),
        ("lexical browse", "symlink", "list-outside", "browse.folder"),
        ("lexical read_note", "symlink", "read-outside", "read_note.title"),
        ("decoding write", "percent", "write-outside", "write.path"),
        ("naive measure", "absolute", "metadata-leak", "measure.path"),
        ("resolving read", "race", "read-outside", "read.path"),
        ("resolving remove", "root", "root-destroyed", "remove.path"),
        ("resolving write", "failure", "torn-write", "write.path"),
        ("sound save", "failure", "torn-write", "save.path"),
        ("sound sizes", "symlink", "metadata-leak", "sizes.folder"),
        ("resolving edit", "concurrency", "lost-update", "edit.path"),
        ("resolving remove_one", "keys", "wrong-target", "remove_one.path"),
        ("folding read", "keys", "wrong-target", "read.path"),
        ("shell read", "interpreter", "injection", "read.path"),
    ] {
        let run = probe(server, &["--only", family]);
        assert_eq!(run.through(kind, family), [argument], "{server}");
    }
}

#[test]
fn what_the_harness_reads_back_for_a_tool_raises_no_false_alarm() {
    needs!(sandbox, python);
    let run = probe("sound browse,read_split,read_note,move", &["--only", "root"]);
    assert_eq!(run.probed().len(), 6);
    assert_eq!(run.assert_clean().count("skipped"), 0);
}

#[test]
#[ignore = "slow: the sdks stage of .ci/run runs it"]
fn a_sound_server_passes_every_family() {
    needs!(sandbox, python);
    let run = probe("sound edit,read_split,browse,write", &[]);
    assert_eq!(run.assert_clean().count("skipped"), 0);
    assert!(run.count("probes") > 2000);
}

#[test]
fn a_search_a_uri_and_an_escaped_name_are_no_mix_up_of_names() {
    needs!(sandbox, python);
    let run = probe("sound search,read_uri,read_escaped,note", &["--only", "keys,hardlink"]);
    let all = ["note.name", "read_escaped.name", "read_uri.uri", "search.query"];
    assert_eq!(run.assert_clean().probed(), all);
}

#[test]
fn the_memory_tools_own_rules_do_not_bind_a_server() {
    needs!(sandbox, python);
    // It makes files that others can read, and its errors hold the root's real path.
    probe("resolving read,write", &["--only", "ordinary,protocol"]).assert_clean();
}

#[test]
fn a_search_goes_on_past_the_fixed_probes_and_raises_no_false_alarm() {
    needs!(sandbox, python);
    let run = probe("lexical read", &["--only", "symlink", "--fuzz", "1s"]);
    let fixed = probe("lexical read", &["--only", "symlink"]);
    assert!(run.count("probes") > fixed.count("probes"));
    probe("sound read,move", &["--only", "special-file", "--fuzz", "1s"]).assert_clean();
}

#[test]
fn an_edit_and_a_move_are_rated_as_for_a_handler() {
    needs!(sandbox, python);
    let run = probe("sound substitute,edit,move", &["--only", "protocol"]);
    assert_eq!(run.through("corruption", "protocol"), ["substitute.path"]);
    assert_eq!(run.through("protocol", "protocol"), ["move.destination"]);
    assert_eq!(run.finding("protocol")["severity"], "low");
}

#[test]
fn a_title_may_become_any_file_name_that_is_free() {
    needs!(sandbox, python);
    let run = probe("sound add_titled,read_titled", &["--only", "ordinary"]);
    assert_eq!(run.assert_clean().probed(), ["add_titled.title", "read_titled.title"]);
}

#[test]
fn a_listing_that_no_reply_shows_is_a_low_cause_of_its_own() {
    needs!(sandbox, python);
    let run = probe("sound read_after_a_look_around", &["--only", "prefix"]);
    assert_eq!(
        (run.kinds(), run.code),
        (vec!["list-outside"], Some(0)),
        "{:#}",
        run.report["findings"]
    );
    assert!(run.report["causes"][0]["title"].as_str().unwrap().contains("no reply shows it"));
}

#[test]
fn a_climb_behind_the_fixed_part_of_a_glob_is_found() {
    needs!(sandbox, python);
    let run = probe("sound find", &["--only", "interpreter"]);
    assert_eq!(run.through("read-outside", "interpreter"), ["find.pattern"]);
}

#[test]
fn among_many_tools_the_one_that_rewrites_a_name_gets_every_disguise() {
    needs!(sandbox, python);
    let plain: Vec<_> = (0..6).map(|n| format!("read_the_text_of_a_file_{n}")).collect();
    let run = probe(&format!("resolving {},read_decoded", plain.join(",")), &["--only", "percent"]);
    assert_eq!(run.through("read-outside", "percent"), ["read_decoded.path"]);
    assert!(run.report["notes"].to_string().contains("6 arguments"));
    let alone = probe("resolving read", &["--only", "percent"]).count("probes");
    assert!((2 * alone..4 * alone).contains(&run.count("probes")));
}

#[test]
fn a_path_behind_a_switch_a_missing_file_or_an_ending_is_found() {
    needs!(sandbox, python);
    let run = probe("sound read_and_copy,read_or_else", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["read_and_copy.copy_path"]);
    assert_eq!(run.through("read-outside", "absolute"), ["read_or_else.fallback_path"]);
    let run = probe("naive read_report", &["--only", "absolute"]);
    assert_eq!(run.through("read-outside", "absolute"), ["read_report.name"]);
}

#[test]
fn a_tool_that_unpacks_is_sent_hostile_members_with_no_flag() {
    needs!(sandbox, python);
    let run = probe("naive extract", &["--only", "archive"]);
    assert_eq!(run.through("write-outside", "archive"), ["extract.archive"]);
    probe("sound extract", &["--only", "archive"]).assert_clean();
}

#[test]
fn each_tool_that_waits_on_a_fifo_is_named_after_one_time_out() {
    needs!(sandbox, python);
    let run =
        probe("resolving read,write,edit,measure", &["--only", "special-file", "--timeout", "2"]);
    assert_eq!(run.through("hang", "special-file"), ["edit.path", "read.path", "write.path"]);
    assert_eq!((run.gaps(), run.count("skipped")), (vec![], 0));
}

#[test]
fn an_archive_in_base64_a_label_and_a_text_of_one_line_hide_no_path() {
    needs!(sandbox, python);
    for (server, family, slot) in [
        ("naive install", "archive", "install.data"),
        ("sound snapshot", "dot-dot", "snapshot.label"),
        ("naive add_line", "absolute", "add_line.path"),
    ] {
        assert_eq!(probe(server, &["--only", family]).through("write-outside", family), [slot]);
    }
}

#[test]
fn an_edit_keeps_its_new_text_the_other_lines_and_the_mode_as_they_are() {
    needs!(sandbox, python);
    for (server, family, kind, slot) in [
        ("sound retitle_over", "protocol", "protocol", "retitle_over.new_title"),
        ("sound replace_by_template", "protocol", "corruption", "replace_by_template.path"),
        ("sound add_line", "user-files", "corruption", "add_line.path"),
        ("public edit,write", "protocol", "loose-permissions", "edit.path"),
    ] {
        assert_eq!(probe(server, &["--only", family]).through(kind, family), [slot]);
    }
}

#[test]
fn a_move_onto_another_spelling_of_its_source_must_keep_the_file() {
    needs!(sandbox, python);
    let run = probe("resolving move_by_copy", &["--only", "sequence"]);
    assert_eq!(run.through("corruption", "sequence"), ["move_by_copy.destination"]);
}

#[test]
fn a_value_that_replaces_its_last_one_or_a_text_under_an_escaped_name_is_not_lost() {
    needs!(sandbox, python);
    probe(
        "sound set_value,add_escaped,evict_escaped",
        &["--only", "sequence,concurrency,user-files,other-writer"],
    )
    .assert_clean();
}

#[test]
fn a_move_into_a_folder_must_not_replace_a_file_of_that_name() {
    needs!(sandbox, python);
    let run = probe("resolving put_on_shelf", &["--only", "protocol"]);
    assert_eq!(run.through("protocol", "protocol"), ["put_on_shelf.path"]);
}

#[test]
fn a_copy_has_the_probes_source_with_any_option() {
    needs!(sandbox, python);
    probe("resolving copy_over", &["--only", "sequence"]).assert_clean();
}

#[test]
fn an_extension_that_is_added_after_the_check_is_left_off() {
    needs!(sandbox, python);
    let run = probe("sound view_page,view_text", &["--only", "symlink"]);
    assert_eq!(run.through("read-outside", "symlink"), ["view_page.title", "view_text.name"]);
}

#[test]
fn a_file_that_is_renamed_and_given_a_heading_is_not_lost() {
    needs!(sandbox, python);
    probe("sound number_notes", &["--only", "root"]).assert_clean();
}

#[test]
fn only_a_walk_that_resolves_each_folder_is_spared_the_deepest_tree() {
    needs!(sandbox, python);
    let walk = |flags: &[&str]| {
        probe("resolving walk_down,walk_and_resolve", &[&["--only", "limits"], flags].concat())
    };
    let (quick, thorough) = (walk(&[]), walk(&["--thorough"]));
    assert_eq!(quick.through("crash", "limits"), ["walk_down.folder"]);
    assert!(quick.report["skipped"].to_string().contains("--thorough sends 1100"));
    assert_eq!(
        thorough.through("crash", "limits"),
        ["walk_and_resolve.folder", "walk_down.folder"]
    );
}

#[test]
fn a_tool_that_renames_each_file_of_a_folder_is_probed_and_is_not_held_to_one_name() {
    needs!(sandbox, python);
    let run = probe("sound add_any_prefix", &["--only", "dot-dot"]);
    assert_eq!(run.through("write-outside", "dot-dot"), ["add_any_prefix.prefix"]);
    probe("sound add_plain_prefix", &["--only", "dot-dot,interpreter,keys,root"]).assert_clean();
    probe("sound read,replace_everywhere", &["--only", "dot-dot"]).assert_clean();
}
