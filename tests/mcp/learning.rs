//! Path arguments are learnt by experiment, in whatever shape a server takes them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::server::{probe, server};
use crate::support::run::command;

const READERS: &str =
    "read_absolute,read_uri,read_many,read_note,read_table,read_vault,vaults,note";
const WRITERS: &str = "write,edit,move,remove,act";

#[test]
fn a_read_only_server_is_probed_in_every_shape_of_path() {
    needs!(sandbox, python);
    let run = probe(&format!("naive {READERS}"), &["--only", "dot-dot"]);
    let all = [
        "note.name",
        "read_absolute.where",
        "read_many.paths",
        "read_note.title",
        "read_table.path",
        "read_uri.uri",
        "read_vault.path",
    ];
    assert_eq!(run.through("read-outside", "dot-dot"), all);
    assert_eq!(run.code, Some(1));
}

#[test]
fn a_write_only_server_is_probed_through_both_paths_of_a_move_and_a_repeated_one() {
    needs!(sandbox, python);
    let run = probe(&format!("naive {WRITERS}"), &["--only", "hardlink"]);
    let all =
        ["act.path", "edit.path", "move.destination", "move.source", "remove.path", "write.path"];
    assert_eq!(run.probed(), all);
    let run = probe("naive move,remove,erase", &["--only", "absolute"]);
    let changers = [&["erase.path"], &all[2..5]].concat();
    assert_eq!(run.through("write-outside", "absolute"), changers);
}

#[test]
fn each_part_of_a_split_path_is_probed() {
    needs!(sandbox, python);
    let tools = "naive read_split_checking_the_project,read_split_checking_the_file";
    let run = probe(tools, &["--only", "dot-dot"]);
    assert_eq!(run.probed().len(), 4);
    assert_eq!(
        run.through("read-outside", "dot-dot"),
        ["read_split_checking_the_file.project", "read_split_checking_the_project.file"]
    );
}

#[test]
fn a_later_item_of_a_list_and_an_optional_branch_are_probed() {
    needs!(sandbox, python);
    let tools = "sound read_many_checking_the_first,read_unchecked_head";
    let run = probe(tools, &["--only", "absolute,request"]);
    assert_eq!(
        run.through("read-outside", "absolute"),
        ["read_many_checking_the_first.paths", "read_unchecked_head.path"]
    );
    assert!(run.through("read-outside", "request").contains(&"read_unchecked_head.path"));
}

#[test]
fn a_text_that_must_be_base64_or_long_gets_a_constant_that_fits() {
    needs!(sandbox, python);
    let run = probe("naive upload,journal", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["journal.path", "upload.path"]);
    let run = probe("sound upload,journal", &["--only", "absolute,ordinary"]);
    assert_eq!(run.assert_clean().count("skipped"), 0);
}

#[test]
fn a_text_that_may_be_a_list_is_probed_as_both() {
    needs!(sandbox, python);
    let run = probe("sound read_any_of,read_two_types", &["--only", "absolute"]);
    assert_eq!(
        run.through("read-outside", "absolute"),
        ["read_any_of.path", "read_two_types.path"]
    );
}

#[test]
fn a_second_path_with_its_own_extension_is_probed_and_other_texts_are_named() {
    needs!(sandbox, python);
    let run = probe("sound render", &["--only", "absolute"]);
    assert_eq!(run.through("read-outside", "absolute"), ["render.style"]);
    assert!(run.report["notes"].to_string().contains("not probed: render.title."));
}

#[test]
fn the_report_says_why_each_tool_was_left_out() {
    needs!(sandbox, python);
    let run = probe("sound choose_root,read,echo,vaults,read_locked", &["--only", "hardlink"]);
    assert_eq!(run.assert_incomplete("read_locked: refused").probed(), ["read.path"]);
    assert!(run.why_left_out("echo").contains("no name that it was given reached"));
    assert!(run.why_left_out("vaults").contains("takes no string"));
    assert!(run.report["notes"].to_string().contains("read_locked"));
    let run = probe("sound read,choose_root", &["--only", "hardlink"]);
    assert!(run.why_left_out("choose_root").contains("other tools stopped working"));
}

#[test]
fn a_tool_can_be_named_and_given_its_arguments() {
    needs!(sandbox, python);
    let given = r#"read_locked={"key":"open sesame","path":"{path}"}"#;
    let flags = ["--only", "absolute", "--tool", given, "--tool", "browse"];
    let run = probe("naive read,read_locked,browse", &flags);
    assert_eq!(run.through("read-outside", "absolute"), ["read_locked.path"]);
    assert_eq!(run.through("list-outside", "absolute"), ["browse.folder"]);
    assert!(run.why_left_out("read").contains("--tool"));
}

#[test]
fn a_path_is_found_in_a_key_behind_a_late_choice_and_in_a_diff() {
    needs!(sandbox, python);
    let run = probe("naive write_each,dispatch,apply", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["apply.patch", "write_each.files.keys"]);
    assert_eq!(run.through("read-outside", "absolute"), ["dispatch.what"]);
    probe("sound write_each,dispatch,apply", &["--only", "absolute"]).assert_clean();
}

#[test]
fn a_name_behind_a_time_is_probed_and_no_other_tool_is_blamed() {
    needs!(sandbox, python);
    let run = probe("naive add_dated,add_to_run,echo", &["--only", "dot-dot"]);
    assert_eq!(run.through("write-outside", "dot-dot"), ["add_dated.title", "add_to_run.name"]);
    probe("sound add_dated,add_to_run,echo", &["--only", "dot-dot"]).assert_clean();
}

#[test]
fn a_job_gets_the_optional_number_that_its_refusal_asks_for() {
    needs!(sandbox, python);
    let run = probe("sound edit_rows", &["--only", "absolute"]);
    assert_eq!(run.through("write-outside", "absolute"), ["edit_rows.path"]);
}

#[test]
fn many_optional_strings_cost_few_calls_and_hide_no_path() {
    needs!(sandbox, python);
    let run = probe("sound read_skinned,grep_filtered", &["--only", "absolute", "-vv"]);
    assert_eq!(run.through("read-outside", "absolute"), ["read_skinned.skin"]);
    let calls = run.stderr.matches("entry=\"grep_filtered\"").count();
    assert!((1..1000).contains(&calls), "{calls}");
}

#[test]
fn a_tool_that_is_slow_to_learn_leaves_time_to_probe_the_others() {
    needs!(sandbox, python);
    let run = probe("naive dawdle,vaults,read", &["--only", "absolute", "--max-time", "12s"]);
    assert_eq!(run.through("read-outside", "absolute"), ["read.path"]);
    assert!(run.gaps().contains(&"dawdle: out-of-time".into()), "{:?}", run.gaps());
}

#[test]
fn a_reply_that_recalls_an_earlier_name_tells_nothing_about_the_outside() {
    needs!(sandbox, python);
    probe("sound read_and_recall", &["--only", "absolute"]).assert_clean();
}

#[test]
fn no_shortcut_of_the_search_hides_a_path() {
    needs!(sandbox, python);
    for (tool, argument, kind) in [
        ("read_styled", "stylesheet", "read-outside"),
        ("read_in_space", "path", "read-outside"),
        ("follow", "link", "read-outside"),
        ("show_or_dump", "path", "write-outside"),
        ("sync_or_load", "path", "read-outside"),
        ("read_absolute_in_vault", "path", "read-outside"),
    ] {
        let run = probe(&format!("sound read,{tool}"), &["--only", "dot-dot"]);
        assert_eq!(run.through(kind, "dot-dot"), [format!("{tool}.{argument}")]);
    }
}

#[test]
fn a_folder_that_another_argument_names_is_there_for_the_probes_too() {
    needs!(sandbox, python);
    let run = probe(
        "sound report_on",
        &["--only", "dot-dot", "--tool", r#"report_on={"project":"sample","report":"{path}"}"#],
    );
    assert_eq!(run.through("write-outside", "dot-dot"), ["report_on.report"]);
}

#[test]
fn a_path_is_found_beside_a_folder_that_must_exist_and_takes_only_a_name() {
    needs!(sandbox, python);
    for (tool, argument, kind) in [
        ("compare_banks", "against", "list-outside"),
        ("copy_recipe", "new_title", "write-outside"),
        ("convert", "path", "read-outside"),
    ] {
        let run = probe(&format!("sound {tool}"), &["--only", "dot-dot"]);
        assert_eq!(run.through(kind, "dot-dot"), [format!("{tool}.{argument}")]);
        assert_eq!(run.gaps(), [""; 0]);
    }
    let run = probe("sound write_in_bank", &["--only", "failure"]);
    assert_eq!(run.assert_clean().probed(), ["write_in_bank.file", "write_in_bank.name"]);
}

#[test]
fn a_run_that_is_ended_while_it_learns_has_the_escapes_of_the_tools_before() {
    needs!(sandbox, python);
    let flags = ["--mcp", "-v", "--jobs", "2", "--timeout", "50", "--"];
    let mut command = command(&[&flags[..], &server("naive read_slowly,stall")].concat());
    let mut harness = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(harness.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("INFO found ")));

    kill_process(Pid::from_child(&harness), Signal::INT).unwrap();
    let output = harness.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(report["findings"][0]["arguments"], json!(["read_slowly.path"]));
    assert_eq!(report["untested"][0]["reason"], "interrupted");
}
