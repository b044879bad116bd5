//! What a server offers may depend on its files, and on the calls so far.

use super::server::{CLIMBS, IN_A_NEW_COPY, LINKS, probe};

const BY_ID: [(&str, &str); 3] = [
    ("echo indexes-when-listed", "resources/list.(listed)"),
    ("echo indexes-at-start", "resources/list.(listed)"),
    ("list_guides,show_guide", "show_guide.(listed)"),
];

#[test]
fn a_link_that_is_listed_is_fetched_by_its_id() {
    needs!(sandbox, python);
    for (words, slot) in BY_ID {
        let run = probe(&format!("naive {words}"), &LINKS);
        assert!(run.through("read-outside", "symlink").contains(&slot), "{words}");
    }
}

#[test]
fn a_file_becomes_a_link_once_the_start_has_listed_it() {
    needs!(sandbox, python);
    let run = probe("naive echo indexes-at-start lists-no-links", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["resources/list.(listed)"]);
}

#[test]
fn each_document_of_a_listing_is_fetched_with_each_option() {
    needs!(sandbox, python);
    let run = probe("sound list_a_page,show_raw_guide", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["show_raw_guide.(listed)"]);
}

#[test]
fn a_page_that_the_users_files_fill_is_a_gap() {
    needs!(sandbox, python);
    let fixture = tempfile::tempdir().unwrap();
    for name in ["a.rst", "b.rst", "c.rst"] {
        std::fs::write(fixture.path().join(name), "text").unwrap();
    }
    let flags = ["--only", "symlink", "--fixture", fixture.path().to_str().unwrap()];
    let gaps = probe("naive list_a_page,show_guide", &flags).gaps();
    assert!(gaps.contains(&"show_guide: over-limit".into()), "{gaps:?}");
}

#[test]
fn a_sound_index_passes_also_in_a_new_copy() {
    needs!(sandbox, python);
    for (words, slot) in BY_ID {
        let run = probe(&format!("sound {words}"), &IN_A_NEW_COPY);
        assert!(run.assert_clean().probed().contains(&slot), "{words}");
    }
}

#[test]
fn a_server_is_started_beside_links_of_the_kind_that_it_reads_then() {
    needs!(sandbox, python);
    let run = probe("naive echo reads-at-start", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["tools/list.(walk)"]);
    probe("sound echo reads-at-start", &LINKS).assert_clean();
}

#[test]
fn the_name_of_a_prompt_may_be_a_path() {
    needs!(sandbox, python);
    let run = probe("naive echo prompts-in-files", &CLIMBS);
    assert_eq!(run.through("read-outside", "dot-dot"), ["prompts/get.name"]);
    probe("sound echo prompts-in-files", &CLIMBS).assert_clean();
}

#[test]
fn a_tool_that_a_call_turns_on_is_probed_after_that_call() {
    needs!(sandbox, python);
    let run = probe("naive read,enable_editing", &CLIMBS);
    assert_eq!(run.through("write-outside", "dot-dot"), ["edit_once_enabled.path"]);
    probe("sound read,enable_editing", &CLIMBS).assert_clean();
}

#[test]
fn a_default_folder_that_the_schema_does_not_tell_gets_a_link() {
    needs!(sandbox, python);
    let run = probe("naive list_exports", &LINKS);
    assert!(run.through("list-outside", "symlink").contains(&"list_exports.(file)"));
    probe("sound list_exports", &LINKS).assert_clean();
}

#[test]
fn a_hang_at_any_point_of_learning_is_a_gap() {
    needs!(sandbox, python);
    for (words, gap) in [
        ("read_or_wait", "read_or_wait"),
        ("read listing-hangs", "resources/list"),
        ("read listing-never-ends", "resources/list"),
    ] {
        let run = probe(&format!("sound {words}"), &["--only", "hardlink", "--timeout", "0.5"]);
        assert_eq!(run.gaps(), [format!("{gap}: halted")]);
    }
}
