//! A server may serve files with no tool and no template.

use super::server::{CLIMBS, IN_A_NEW_COPY, LINKS, probe};

const FORMS: [(&str, &str); 6] = [
    ("listed-pages", "wiki://page/{+path}/text.path"),
    ("listed-twice", "d://raw/{+path}.path"),
    ("listed-once", "guide://en/{+path}.path"),
    ("unlisted-files", "file://{+path}.path"),
    ("listed-logs", "logs://all/{+path}.path"),
    ("listed-ids", "doc://{+path}.path"),
];

#[test]
fn a_uri_in_the_form_that_is_listed_or_a_file_uri_is_probed() {
    needs!(sandbox, python);
    for (manner, slot) in FORMS {
        let run = probe(&format!("naive echo {manner}"), &CLIMBS);
        assert_eq!(run.through("read-outside", "dot-dot"), [slot]);
    }
}

#[test]
fn sound_ones_pass_also_in_a_new_copy() {
    needs!(sandbox, python);
    for (manner, slot) in FORMS.into_iter().chain([("settings", "app://settings.(file)")]) {
        let run = probe(&format!("sound read {manner}"), &IN_A_NEW_COPY);
        assert!(run.assert_clean().probed().contains(&slot), "{manner}");
    }
}

#[test]
fn the_listing_and_a_fixed_resource_meet_links() {
    needs!(sandbox, python);
    let run = probe("sound read listing-follows-links", &LINKS);
    assert_eq!(
        run.through("list-outside", "symlink"),
        ["resources/list.(listed)", "resources/list.(walk)"]
    );
    let run = probe("naive echo settings", &LINKS);
    assert_eq!(run.through("read-outside", "symlink"), ["app://settings.(file)"]);
}

#[test]
fn a_name_that_the_server_completes_is_probed() {
    needs!(sandbox, python);
    let run = probe("sound note completes", &CLIMBS);
    assert_eq!(run.through("list-outside", "dot-dot"), ["complete:note:name.value"]);
    assert_eq!(run.gaps(), [""; 0]);
    probe("sound note completes-nothing", &CLIMBS).assert_clean();
}

#[test]
fn what_was_only_guessed_is_not_counted() {
    needs!(sandbox, python);
    let run = probe("sound note", &CLIMBS);
    assert_eq!(run.assert_clean().probed(), ["note.name"]);
    assert_eq!(run.report["mcp"]["left_out"].to_string(), "[]");
}
