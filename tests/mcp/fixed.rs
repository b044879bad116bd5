//! A file whose name is fixed, or has a format, is reached by no random name.

use super::server::{CLIMBS, LINKS, probe};

const TOOLS: &str = "read_day,write_day,set_todo,show_settings";

#[test]
fn a_link_is_put_at_each_such_name() {
    needs!(sandbox, python);
    let run = probe(&format!("naive {TOOLS},log_in_folder"), &LINKS);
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

#[test]
fn no_changing_name_long_list_missing_file_or_cache_hides_a_link() {
    needs!(sandbox, python);
    for (tools, kind, slots) in [
        (
            "sound save_by_id,save_by_time",
            "write",
            &["save_by_id.(file)", "save_by_time.(file)"][..],
        ),
        ("sound show_many_settings", "read", &["show_many_settings.(file)"]),
        ("sound show_theme", "read", &["show_theme.(file)"]),
        ("naive show_cached_settings", "read", &["show_cached_settings.(file)"]),
        ("sound read_with_cached_settings", "read", &["read_with_cached_settings.(file)"]),
        ("sound read,about", "read", &["about.(file)"]),
    ] {
        let run = probe(tools, &LINKS);
        assert_eq!(run.through(&format!("{kind}-outside"), "symlink"), slots);
    }
    probe("sound read,show_cached_settings", &LINKS).assert_clean();
}

#[test]
fn a_name_that_gets_no_link_and_a_link_that_is_not_met_are_gaps() {
    needs!(sandbox, python);
    let run = probe("sound read,show_countless_settings,show_settings_at_first", &LINKS);
    run.assert_incomplete("show_countless_settings.(file): over-limit");
    run.assert_incomplete("show_settings_at_first.(file): control-failed");
}

#[test]
fn a_name_that_a_new_process_has_forgotten_is_made_again() {
    needs!(sandbox, python);
    let run = probe("sound read,add_ticket,show_first_ticket", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["show_first_ticket.(file)"]);
}

#[test]
fn a_numbered_file_is_whole_again_after_its_probes() {
    needs!(sandbox, python);
    probe("sound add_invoice,show_invoice,print_invoice", &LINKS).assert_clean();
}
