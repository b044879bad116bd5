//! However a service answers, it is judged by what it does.

use super::{DOWNLOAD, probe};

#[test]
fn a_reply_is_read_through_chunks_and_compression_and_after_a_closed_connection() {
    needs!(sandbox, python);
    let run = probe("packed hangs-up", &DOWNLOAD);
    assert!(run.finding("read-outside").to_string().contains("A reply holds the content"));
    probe("packed hangs-up sound", &DOWNLOAD).assert_clean();
}

#[test]
fn work_that_follows_the_reply_is_seen() {
    needs!(sandbox, python);
    let run = probe("flawed", &["--request", "POST /later name={path}"]);
    assert_eq!(run.through("write-outside", "dot-dot"), ["POST /later name"]);
}

#[test]
fn a_string_that_reaches_the_disk_long_after_the_reply_does_not_pass_for_data() {
    needs!(sandbox, python);
    let run = probe("described sound reminds", &[]);
    let gaps = run.report["untested"].to_string();
    assert_eq!(run.code, Some(2));
    assert!(gaps.contains("GET /remind topic reached the disk only after the reply"), "{gaps}");
}

#[test]
fn a_reply_that_never_ends_is_a_hang_and_an_exit_is_a_crash() {
    needs!(sandbox, python);
    let flags = [&DOWNLOAD[..], &["--only", "prefix", "--timeout", "1"]].concat();
    assert_eq!(probe("sound endless", &flags).kinds(), ["hang"]);
    assert_eq!(probe("sound dies", &flags[..4]).kinds(), ["crash"]);
}

#[test]
fn a_service_on_another_port_is_told_of_the_right_one() {
    needs!(sandbox, python);
    probe("elsewhere", &DOWNLOAD).assert_untested(&["listens on 127.0.0.1:", "PATHWARDEN_PORT"]);
}

#[test]
fn a_method_that_is_never_answered_is_taken_not_to_exist() {
    needs!(sandbox, python);
    let run = probe("linked sound ignores", &[]);
    assert!(run.assert_clean().probed().contains(&"PUT /assets/{path}"));
}
