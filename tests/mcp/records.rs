//! A path in a server's own record is the caller's, if a tool can write that record.

use super::server::{CLIMBS, probe};

#[test]
fn a_path_in_a_record_that_a_tool_can_write_is_probed() {
    needs!(sandbox, python);
    let run =
        probe("resolving write,save_version,trust_version,mark_favourite,show_favourite", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["trust_version.(record)"]);
    assert_eq!(run.through("read-outside", "dot-dot"), ["show_favourite.(record)"]);
}

#[test]
fn one_that_is_checked_again_passes_and_forging_it_spoils_no_other_tool() {
    needs!(sandbox, python);
    let tools = "resolving write,save_version,check_version,mark_favourite,check_favourite";
    let run = probe(tools, &["--only", "dot-dot,backslash"]);
    let probed = run.assert_clean().probed();
    assert!(
        probed.contains(&"check_version.(record)") && probed.contains(&"check_favourite.(record)")
    );
}

#[test]
fn a_record_that_no_tool_can_write_may_be_trusted() {
    needs!(sandbox, python);
    probe("resolving write_markdown,mark_favourite,show_favourite", &CLIMBS).assert_clean();
}

#[test]
fn each_writer_record_place_and_job_is_tried() {
    needs!(sandbox, python);
    let run = probe("resolving write_markdown,write,bin_file,from_bin", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["from_bin.(record)"]);
}

#[test]
fn a_record_does_not_stand_in_for_every_file_of_its_kind() {
    needs!(sandbox, python);
    probe("resolving save_version,look_up_key", &CLIMBS).assert_clean();
}

#[test]
fn no_check_of_format_added_heading_repeated_id_idle_place_or_switch_hides_a_record() {
    needs!(sandbox, python);
    for (tools, slot) in [
        ("write_valid,save_version,trust_version", "trust_version.(record)"),
        ("write,shelve_file,unshelve_file", "unshelve_file.(record)"),
        ("write_document,save_version,trust_version", "trust_version.(record)"),
        ("write_with_heading,write,save_version,trust_version", "trust_version.(record)"),
        ("write,bin_with_name,from_bin", "from_bin.(record)"),
        ("write,save_version,trust_unless_dry", "trust_unless_dry.(record)"),
    ] {
        let run = probe(&format!("resolving {tools}"), &CLIMBS);
        assert_eq!(run.through("write-outside", "dot-dot"), [slot]);
    }
}
