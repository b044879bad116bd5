//! Routes that a start page offers, and the usual shapes of what lies behind them.

use crate::support::run::{Run, check};

fn probe(words: &str, flags: &[&str]) -> Run {
    let service = ["--", "python3", "-B", "tests/http/services/pages.py", "{root}", "{port}"];
    let only: &[&str] = if flags.contains(&"--only") { &[] } else { &["--only", "dot-dot"] };
    let words = Vec::from_iter(words.split(' '));
    check(&[&["--http", "--jobs", "1"], only, flags, &service, &words].concat())
}

#[track_caller]
fn tell_apart(way: &str, kind: &str, slot: &str) {
    assert_eq!(probe(way, &[]).through(kind, "dot-dot"), [slot], "{way}");
    assert!(probe(&format!("{way} sound"), &[]).assert_clean().probed().contains(&slot), "{way}");
}

#[test]
fn a_route_is_found_in_a_form_an_escaped_link_or_a_list_of_the_files() {
    needs!(sandbox, python);
    for way in ["form", "escaped", "listed", "lazy"] {
        assert_eq!(probe(way, &[]).through("read-outside", "dot-dot"), ["GET /download name"]);
    }
}

#[test]
fn each_name_in_a_link_may_be_a_path() {
    needs!(sandbox, python);
    tell_apart("middle", "read-outside", "GET /files/{path}/raw");
    tell_apart("mounted", "read-outside", "GET /files/{path}/raw");
    tell_apart("listing", "list-outside", "GET /files/{path}/list");
    tell_apart("folder", "read-outside", "GET /u/{path}/notes.txt");
}

#[test]
fn a_folder_that_another_route_looks_in_is_not_excused_if_the_slot_serves_it() {
    needs!(sandbox, python);
    let run = probe("fallback", &["--only", "ordinary"]);
    assert_eq!(run.through("read-outside", "ordinary"), ["GET /files/{path}"]);
}

#[test]
fn a_form_may_have_the_path_in_its_action() {
    needs!(sandbox, python);
    tell_apart("buttons", "write-outside", "POST /delete/{path}");
    tell_apart("button", "write-outside", "POST /delete/{name}");
    tell_apart("chosen", "write-outside", "POST /delete/{name}");
    tell_apart("queried", "write-outside", "POST /delete name");
}

#[test]
fn a_form_that_names_a_folder_and_asks_for_a_login_is_a_gap() {
    needs!(sandbox, python);
    probe("locked 403", &[]).assert_incomplete("POST /save: refused");
}

#[test]
fn an_upload_that_only_leaves_a_temporary_file_is_a_gap() {
    needs!(sandbox, python);
    probe("staged", &[]).assert_incomplete("POST /upload: refused");
}

#[test]
fn a_path_may_name_the_folder_of_a_fixed_file() {
    needs!(sandbox, python);
    tell_apart("language", "read-outside", "GET /greeting language");
    // It refuses slashes, so only `..` alone gets out.
    tell_apart("project", "write-outside", "POST /save project");
    let links = ["--only", "symlink", "--request", "POST /save project={path}&text={text}"];
    probe("project", &links).finding("write-outside");
    probe("project sound", &links).assert_clean();
}

#[test]
fn an_upload_that_gets_a_random_name_passes() {
    needs!(sandbox, python);
    tell_apart("upload", "write-outside", "POST /upload file");
}

#[test]
fn an_upload_is_also_tried_as_an_archive() {
    needs!(sandbox, python);
    probe("unpack", &["--only", "archive"]).finding("write-outside");
}

#[test]
fn a_get_that_works_only_after_its_reply_is_waited_for() {
    needs!(sandbox, python);
    assert_eq!(probe("late", &[]).through("write-outside", "dot-dot"), ["GET /touch name"]);
}

#[test]
fn a_start_page_or_a_description_that_is_withheld_is_a_gap() {
    needs!(sandbox, python);
    probe("barred 401", &[]).assert_incomplete("GET /: refused");
    probe("undescribed 403", &[]).assert_incomplete("GET /openapi.json: refused");
    // That is how a static server says that it has no index.
    probe("barred 403", &[]).assert_clean();
}

#[test]
fn a_key_that_names_a_folder_stays_out_of_the_report() {
    needs!(sandbox, python);
    let run = probe("form", &["--header", "X-Key: key-4d1f09b7"]);
    run.finding("read-outside");
    assert!(!run.report.to_string().contains("4d1f09b7"), "{:#}", run.report);
}
