//! The hints that follow a documented reply.

use super::*;

/// The text after `Copy it exactly: `.
fn to_copy(reply: &str) -> &str {
    reply
        .split_once("Copy it exactly: ")
        .expect(reply)
        .1
        .strip_suffix(')')
        .unwrap()
        .trim_matches('`')
}

#[test]
fn a_missing_name_that_is_stored_in_another_form_is_named() {
    on_each_store(|bench| {
        for (stored, sent) in [
            ("/memories/cafe\u{301}.md", "/memories/café.md"),
            ("/memories/é/d/が.md", "/memories/e\u{301}/d/か\u{3099}.md"),
            ("/memories/\u{1112}\u{1161}\u{11AB}.md", "/memories/한.md"),
            ("/memories/Ann’s 9\u{202F}AM.md", "/memories/Ann's 9 AM.md"),
        ] {
            bench.put(stored, "a");
            // Some disks take either form.
            if !bench.handler.handle(&view(sent)).is_error() {
                continue;
            }
            let commands = [
                view(sent),
                replace(sent, "a", ""),
                insert(sent, 0, ""),
                delete(sent),
                rename(sent, FILE),
            ];
            for command in commands {
                let reply = bench.refused("not-found", command);
                assert!(reply.lines().next().unwrap().contains(&format!("{sent} does not exist")));
                assert_eq!(to_copy(&reply), stored);
            }
        }
        for unlike in ["/memories/cafe.md", "/memories/e\u{301}/other.md"] {
            assert_eq!(bench.refused("not-found", view(unlike)).lines().count(), 1);
        }
    });
}

#[test]
fn text_that_only_looks_like_old_str_is_shown_as_stored() {
    let bench = Bench::new(MemoryStore::new());
    for (stored, sent, difference) in [
        ("it’s “fine”", "it's \"fine\"", "with U+2019, U+201C, U+201D"),
        ("it's", "it’s", "without U+2019"),
        ("10\u{A0}km\r\nmore", "10 km\nmore", "with U+00A0"),
        ("cafe\u{301}", "café", "with U+0301"),
        ("ệ", "e\u{302}\u{323}", "with U+1EC7"),
        ("好，是", "好,是", "with U+FF0C"),
    ] {
        bench.put(FILE, format!("ﬁrst…\r\n<{stored}>"));
        let reply = bench.refused("no-match", replace(FILE, sent, "new"));
        let documented = format!(
            "No replacement was performed, old_str `{sent}` did not appear verbatim in {FILE}.\n(Line 2 "
        );
        assert!(reply.starts_with(&documented) && reply.contains(difference), "{reply}");
        bench.ok(replace(FILE, to_copy(&reply), "new"));
        assert_eq!(bench.get(FILE), "ﬁrst…\r\n<new>");
    }
    bench.put(FILE, "café");
    assert_eq!(bench.refused("no-match", replace(FILE, "cafe", "")).lines().count(), 1);
}

#[test]
fn a_write_says_so_exactly_when_it_makes_a_line_too_long_to_view() {
    let bench = Bench::new(MemoryStore::new()).with(|handler| handler.with_overwrite(true));
    let mut seen = Vec::new();
    for length in 15_930..15_945 {
        let line = "語".repeat(length);
        let text = format!("a\n{line}\nb\n");
        for command in
            [create(FILE, &text), insert(FILE, 1, &line), replace(FILE, "a", &format!("a\n{line}"))]
        {
            bench.put(FILE, "a\nb\n");
            let is_hinted = body(&bench.ok(command)).starts_with("(Line 2 is too long to view");
            assert_eq!(is_hinted, !bench.ok(view_range(FILE, json!([2, 2]))).contains(&line));
            seen.push(is_hinted);
        }
    }
    assert!(seen.contains(&true) && seen.contains(&false));
    assert_eq!(body(&bench.ok(insert(FILE, 0, "short"))), "");
}
