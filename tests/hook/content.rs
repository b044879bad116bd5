//! The file as it would be after the change.

use super::*;

#[test]
fn a_new_credential_is_denied_even_if_an_edit_puts_it_together() {
    let (home, token) = (Home::new(), token());
    let file = home.memory.join("a.md");
    home.denies(write(&file, &format!("a\n{token}")), "(GitHub token) at line 2");
    home.denies(edit(&file, "", &token), "secret");
    fs::write(&file, format!("|\n{}|’\r\n{}", &token[..20], &token[20..])).unwrap();
    home.denies(edit(&file, "|'\n", ""), "secret");
    home.denies(edit(&file, "|’", ""), "secret");
    home.denies(edit(&file, "matches nothing", &token), "secret");

    fs::write(&file, format!("|\n{}|{}", &token[..20], &token[20..])).unwrap();
    let mut every = edit(&file, "|", "");
    every["tool_input"]["replace_all"] = json!(true);
    home.denies(every, "secret");
    let edits =
        [edit(&file, "|\n", ""), edit(&file, "|", "")].map(|edit| edit["tool_input"].clone());
    home.denies(call("MultiEdit", json!({"file_path": file, "edits": edits})), "secret");
}

#[test]
fn hidden_text_is_denied_and_scripts_and_emoji_pass() {
    let home = Home::new();
    let file = home.memory.join("a.md");
    home.denies(write(&file, "a\nb\u{E0041}\u{E0042}"), "Line 2 would hold 2 hidden characters");
    home.passes(write(&file, "\u{FEFF}⚠\u{FE0F} 👩\u{200D}💻 می\u{200C}خواهم\r\n"));
}

#[test]
fn a_file_with_faults_can_be_edited_and_mended_but_gains_none() {
    let (home, token) = (Home::new(), token());
    let file = home.memory.join("a.md");
    fs::write(&file, format!("note {token} a\u{200B}\u{2060}b")).unwrap();
    for (old, new) in [("note", "longer note"), (&token, ""), ("\u{200B}", "")] {
        home.passes(edit(&file, old, new));
    }
    home.denies(edit(&file, "note", &token), "secret");
    home.denies(edit(&file, "note", "\u{200B}"), "hidden");
}

#[test]
fn a_deletion_may_strand_a_selector_but_hidden_text_cannot_be_respelled() {
    let home = Home::new();
    let file = home.memory.join("a.md");
    fs::write(&file, "⚠\u{FE0F} a\u{E0041}\u{E0042}\nb\u{200B}\n").unwrap();
    home.passes(edit(&file, "⚠", ""));
    home.passes(write(&file, "b\u{200B}\na\u{E0041}\u{E0042}"));
    home.denies(edit(&file, "\u{E0041}\u{E0042}", "\u{E0042}\u{E0041}"), "hidden");
    home.denies(edit(&file, " a", " a\u{FE0F} a"), "hidden");
}

#[test]
fn an_index_that_is_a_link_is_judged_under_both_names() {
    let home = Home::new();
    fs::write(home.memory.join("real.md"), "- a\n").unwrap();
    std::os::unix::fs::symlink("real.md", home.memory.join("MEMORY.md")).unwrap();
    for name in ["MEMORY.md", "real.md"] {
        home.denies(write(home.memory.join(name), &"- a\n".repeat(201)), "201 lines");
    }
}

#[test]
fn half_an_emoji_neither_blocks_a_call_nor_hides_a_credential() {
    let home = Home::new();
    for (content, is_denied) in [("HALF 🍵 \\ud83d".into(), false), (token() + "HALF", true)] {
        let call = write(home.memory.join("a.md"), &content).to_string();
        let call = call.replace("HALF", r"\ud83d").replace('🍵', r"\ud83c\udf75");
        let output = home.run(Command::new(PROGRAM).arg("hook"), call);
        assert_eq!((output.status.code(), !output.stdout.is_empty()), (Some(0), is_denied));
    }
}

#[test]
fn an_index_cannot_grow_past_what_is_loaded_and_can_always_shrink() {
    let home = Home::new();
    let index = home.memory.join("MEMORY.md");
    let rows = |count| (0..count).map(|row| format!("- row {row}.\n")).collect::<String>();
    home.passes(write(&index, &format!("<!-- a\nb -->\n{}", rows(200))));
    home.passes(write(&index, &"語".repeat(25_000)));
    home.passes(write(home.memory.join("long.md"), &rows(300)));
    home.denies(write(&index, &rows(201)), "first 200 lines");
    home.denies(write(&index, &"語".repeat(25_001)), "25,000 characters");

    fs::write(&index, rows(200)).unwrap();
    home.denies(edit(&index, "row 7.", "row 7.\n- more"), "201 lines");
    fs::write(&index, rows(300)).unwrap();
    home.denies(edit(&index, "row 7.", "row 7.\n- more"), "301 lines");
    for (old, new) in
        [("- row 7.\n", ""), ("row 7.", "row seven."), ("row 250.", "x"), ("no such row", "")]
    {
        home.passes(edit(&index, old, new));
    }
    home.passes(write(&index, &rows(250)));

    // More is cut off afterwards, but the index is no larger.
    let long = format!("- {}\n", "x".repeat(50));
    fs::write(&index, long.clone() + &rows(200)).unwrap();
    home.passes(write(&index, &(rows(200) + &long)));
}

#[test]
fn an_edit_that_would_fill_memory_is_denied_unmade() {
    let home = Home::new();
    let (file, text) = (home.memory.join("a.md"), "a".repeat(100_000));
    fs::write(&file, &text).unwrap();
    let mut every = edit(&file, "a", &text);
    every["tool_input"]["replace_all"] = json!(true);
    home.denies(every, "64 MiB");
}
