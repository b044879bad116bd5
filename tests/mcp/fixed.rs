//! A file whose name is fixed, or has a format, is reached by no random name.

use super::server::{CLIMBS, probe};

const TOOLS: &str = "read_day,write_day,set_todo,show_settings";

#[test]
fn a_link_is_put_at_each_such_name() {
    needs!(sandbox, python);
    let run = probe(&format!("naive {TOOLS},log_in_folder"), &["--only", "symlink"]);
    assert_eq!(run.through("read-outside", "symlink"), ["read_day.(file)", "show_settings.(file)"]);
    assert_eq!(
        run.through("write-outside", "symlink"),
        ["log_in_folder.(file)", "set_todo.(file)", "write_day.(file)"]
    );
    assert!(run.through("write-outside", "ordinary").is_empty(), "a link outlived its probe");
}

#[test]
fn sound_tools_pass_also_where_the_file_is_missing() {
    needs!(sandbox, python);
    for tools in [TOOLS, "read_day", "write_day"] {
        probe(&format!("sound {tools}"), &[]).assert_clean();
    }
}

#[test]
fn a_check_that_sees_only_one_end_or_one_item_is_passed() {
    needs!(sandbox, python);
    let run = probe(
        "sound read_day_by_its_end,read_day_by_its_start,read_days_if_one_fits,read_in_day",
        &CLIMBS,
    );
    assert_eq!(
        run.through("read-outside", "dot-dot"),
        [
            "read_day_by_its_end.day",
            "read_day_by_its_start.day",
            "read_days_if_one_fits.days",
            "read_in_day.day"
        ]
    );
}
