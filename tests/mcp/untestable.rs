//! A server that cannot be tested is never clean, and the error says what helps.

use super::server::{IN_A_NEW_COPY, probe, server};
use crate::support::run::{Run, check, command};
use crate::support::scratch;

#[test]
fn a_server_that_gives_nothing_to_probe_exits_2_with_the_cause() {
    needs!(sandbox, python);
    for (server, said) in [
        ("sound vaults empty-schemas", ["schema is empty", "--tool"]),
        ("sound none", ["no tools", "--tool"]),
        ("sound echo", ["no path argument", "--tool"]),
        ("sound read crowded", ["20000 entries", "up to 500"]),
        ("sound read from-the-future", ["no version of MCP", "2031-01-01"]),
    ] {
        probe(server, &[]).assert_untested(&said);
    }
    let mute = probe("sound read mute", &["--start-timeout", "0.5"]);
    mute.assert_untested(&["no reply", "--start-timeout", "--http"]);
}

#[test]
fn the_sandbox_is_not_blamed_for_a_missing_module() {
    needs!(sandbox, python);
    let run = check(&["--mcp", "--", "python3", "-c", "import nowhere"]);
    run.assert_untested(&["No module named 'nowhere'"]);
    assert!(!run.stderr.contains("--allow-write"), "{}", run.stderr);
}

#[test]
fn a_tool_that_may_take_a_path_and_went_untested_is_a_skip() {
    needs!(sandbox, python);
    let flags = ["--only", "hardlink", "--fail-on-skip"];
    let untested = "read_undeclared,read_misdeclared,read_locked,look_and_refuse,choose_root";
    let run = probe(&format!("sound read,{untested}"), &flags);
    assert_eq!((run.count("skipped"), run.code), (5, Some(1)));
    let skips = run.report["skipped"].to_string();
    assert!(untested.split(',').all(|tool| skips.contains(tool)), "{skips}");
    assert_eq!(probe("sound read,echo,vaults", &flags).assert_clean().count("skipped"), 0);
}

#[test]
fn empty_schemas_do_no_harm_once_the_arguments_are_given() {
    needs!(sandbox, python);
    let flags = ["--only", "hardlink", "--tool", r#"read={"path":"{path}"}"#];
    let run = probe("naive read empty-schemas", &flags);
    assert_eq!(run.through("read-outside", "hardlink"), ["read.path"]);
}

#[test]
fn a_mistake_in_the_flags_is_named() {
    needs!(sandbox, python);
    for (tool, said) in [
        ("raed", "--tool takes one of read"),
        ("read={path}", "not JSON"),
        ("read=[]", "not a JSON object"),
        (r#"read={"path":"a"}"#, "no {path}"),
    ] {
        probe("sound read", &["--tool", tool]).assert_untested(&[said]);
    }
    check(&["--mcp"]).assert_untested(&["CMD"]);
    check(&["--tool", "read", "--", "true"]).assert_untested(&["--mcp"]);
}

#[test]
fn with_the_network_open_only_named_tools_are_called() {
    needs!(sandbox, python);
    let outbox = scratch();
    let sent = outbox.path().join("sent");
    let run = |flags: &[&str]| {
        let start =
            ["--mcp", "--only", "hardlink", "--allow-write", outbox.path().to_str().unwrap()];
        let mut command = command(&[&start, flags, &["--"], &server("sound send,read")].concat());
        command.env("SENT", &sent);
        Run::of(command)
    };
    run(&["--allow-net"]).assert_untested(&["--tool NAME", "send, read"]);
    assert_eq!(run(&["--allow-net", "--tool", "read"]).probed(), ["read.path"]);
    assert!(!sent.exists());
    run(&["--accept-untested=send"]).assert_clean();
    assert!(sent.exists());
}

#[test]
fn a_tool_takes_no_path_only_on_evidence() {
    needs!(sandbox, python);
    let run =
        probe("sound read,fetch_quietly,fetch_politely,endless", &["--only", "hardlink", "-v"]);
    for gap in ["endless: over-limit", "fetch_politely: refused", "fetch_quietly: refused"] {
        run.assert_incomplete(gap);
    }
    assert!(run.report["untested"].to_string().contains("Sorry, sample has no sample"));
    assert!(run.stderr.contains("left out fetch_quietly: no value of"), "{}", run.stderr);
    let run = probe("sound read,echo,count_words,grep,vaults,switch_mode", &["--only", "symlink"]);
    assert_eq!(run.assert_clean().report["entries"]["tested"], 6);
}

#[test]
fn a_path_with_no_effect_and_a_choice_that_is_always_refused_are_gaps() {
    needs!(sandbox, python);
    let run = probe("sound read_with_an_idle_path,read_or_purge", &["--only", "hardlink"]);
    run.assert_incomplete("read_with_an_idle_path.log_file: refused");
    run.assert_incomplete("read_or_purge: refused");
}

#[test]
fn a_gap_also_quotes_the_refusal_of_a_call_that_got_further() {
    needs!(sandbox, python);
    let run = probe("sound read,convert_with_a_missing_program", &["--only", "hardlink"]);
    assert!(run.report["untested"][0]["detail"].to_string().contains("converter is not installed"));
}

#[test]
fn a_tool_that_still_opens_its_file_but_has_stopped_working_does_not_pass() {
    needs!(sandbox, python);
    probe("sound sign", &["--only", "dot-dot,symlink"])
        .assert_incomplete("sign.path: stopped-working");
}

#[test]
fn a_tool_that_stops_working_leaves_the_others_tested() {
    needs!(sandbox, python);
    let (tools, flags) = ("sound read,read_until_a_climb,set_todo", ["--only", "dot-dot,symlink"]);
    let run = probe(tools, &flags);
    assert_eq!(run.gaps(), ["read_until_a_climb.path: stopped-working"]);
    assert!(run.report["untested"][0]["detail"].to_string().contains("locked"));
    assert!(run.probed().contains(&"set_todo.(file)"));
    probe(tools, &[&flags[..], &["--accept-untested=read_until_a_climb"]].concat()).assert_clean();
}

#[test]
fn a_tool_that_recovers_does_not_pass_the_probes_that_it_refused_before() {
    needs!(sandbox, python);
    let run = probe("sound read_and_index,read_once_indexed", &IN_A_NEW_COPY);
    assert_eq!(run.gaps(), ["read_once_indexed.path: stopped-working"]);
}

#[test]
fn the_last_few_probes_are_sent_even_after_a_hang() {
    needs!(sandbox, python);
    let run = probe("sound read_and_stall_on_long_names", &["--only", "limits", "--timeout", "1"]);
    assert_eq!(run.through("hang", "limits"), ["read_and_stall_on_long_names.path"]);
    assert!(run.gaps().is_empty(), "{:?}", run.gaps());
}
