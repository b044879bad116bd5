//! `str_replace` and `insert`.

use proptest::prelude::*;

use super::*;

#[test]
fn a_replacement_changes_no_other_byte() {
    on_each_store(|bench| {
        for (before, old, new, after) in [
            ("a.c abc", "a.c", "$0\\1", "$0\\1 abc"),
            ("a\nb\nc", "a\nb", "x", "x\nc"),
            ("a\tb  \n\n", "b", "c", "a\tc  \n\n"),
            ("日本語\n", "本", "é", "日é語\n"),
            ("all", "all", "", ""),
            ("a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"),
            ("a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"),
            ("a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"),
            ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
            ("a\r\nb\r\n", "a\r\nb", "x\r\ny\nz", "x\r\ny\r\nz\r\n"),
            ("\u{FEFF}a\r\n", "a", "b", "\u{FEFF}b\r\n"),
            ("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nb\nC\nd", "a\r\nb\nC\r\nd\n"),
            ("a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"),
            ("a\r\nb\r\nc\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\r\nc\nD\n"),
            ("a\rb\r\nc", "a\rb\nc", "x", "x"),
            ("a\nb\n", "b", "x\r\ny", "a\nx\r\ny\n"),
        ] {
            bench.put(FILE, before);
            bench.ok(replace(FILE, old, new));
            assert_eq!(bench.get(FILE), after, "{old:?} to {new:?} in {before:?}");
        }
    });
}

#[test]
fn an_insertion_adds_whole_lines_and_joins_none() {
    on_each_store(|bench| {
        for (before, line, text, after) in [
            ("", 0, "x", "x\n"),
            ("a\nb\n", 0, "x", "x\na\nb\n"),
            ("a\nb\n", 1, "x\ny\n", "a\nx\ny\nb\n"),
            ("a\nb\n", 2, "x\n\n", "a\nb\nx\n\n"),
            ("a\nb", 1, "x", "a\nx\nb"),
            ("a\nb", 2, "x", "a\nb\nx\n"),
            ("a\nb\n", 1, "", "a\n\nb\n"),
            ("a\r\nb", 2, "x\ny", "a\r\nb\r\nx\r\ny\r\n"),
            ("a\r\nb\n", 1, "x\r\n", "a\r\nx\r\nb\n"),
            ("a\r\nb\n", 2, "x", "a\r\nb\nx\n"),
            ("\u{FEFF}a\r\n", 0, "x", "\u{FEFF}x\r\na\r\n"),
            ("\u{FEFF}", 0, "x", "\u{FEFF}x\n"),
            ("a\rb\u{2028}c\x0Cd\ne\n", 1, "x", "a\rb\u{2028}c\x0Cd\nx\ne\n"),
        ] {
            bench.put(FILE, before);
            bench.ok(insert(FILE, line, text));
            assert_eq!(bench.get(FILE), after, "{text:?} after {line} in {before:?}");
        }
    });
}

#[test]
fn a_replacement_needs_exactly_one_match() {
    on_each_store(|bench| {
        for (content, old, code) in [
            ("aaa", "aa", "several-matches"),
            ("ééé", "éé", "several-matches"),
            ("a\nb a\r\nb", "a\nb", "several-matches"),
            ("a\nb", "a\r\nb", "no-match"),
            ("a", "A", "no-match"),
            ("a", "", "invalid-field"),
            ("", "", "invalid-field"),
        ] {
            bench.put(FILE, content);
            bench.refused(code, replace(FILE, old, "x"));
        }
    });
}

#[test]
fn an_omitted_new_str_deletes() {
    on_each_store(|bench| {
        bench.put(FILE, "abc");
        bench.ok(json!({"command": "str_replace", "path": FILE, "old_str": "a"}));
        bench.ok(json!({"command": "str_replace", "path": FILE, "old_str": "c", "new_str": null}));
        assert_eq!(bench.get(FILE), "b");
    });
}

#[test]
fn a_replacement_shows_the_lines_around_it() {
    on_each_store(|bench| {
        bench.put(FILE, (1..=30).map(|n| format!("<{n}>\r\n")).collect::<String>());
        let reply = bench.ok(replace(FILE, "<15>", "x\ny"));
        let rows: Vec<_> = body(&reply).split('\n').collect();
        assert_eq!((rows[0], rows[4], rows[5]), ("    11\t<11>", "    15\tx", "    16\ty"));
        assert_eq!(rows[9..], ["    20\t<19>"]);
    });
}

#[test]
fn a_huge_line_nearby_does_not_hide_the_replacement() {
    on_each_store(|bench| {
        bench.put(FILE, "x".repeat(20_000) + "\nnear\nold\n");
        assert_eq!(body(&bench.ok(replace(FILE, "old", "new"))), "     2\tnear\n     3\tnew");
    });
}

#[test]
fn a_file_that_is_not_utf8_is_never_rewritten() {
    on_each_store(|bench| {
        for content in [&b"caf\xE9 a\n"[..], b"\xFF\xFEa\0\n\0"] {
            bench.put(FILE, content);
            bench.refused("not-utf8", replace(FILE, "a", "b"));
            bench.refused("not-utf8", insert(FILE, 0, "b"));
        }
    });
}

/// Each of these would take hours if matching were quadratic.
#[test]
fn hostile_needles_get_short_replies() {
    let bench = Bench::new(MemoryStore::new());
    for (content, old, code) in [
        ("a".repeat(4 << 20), "a".repeat(1 << 20), "several-matches"),
        ("a".repeat(4 << 20), "a".repeat(1 << 20) + "b", "no-match"),
        ("a\n".repeat(1 << 19), "a\n".repeat(1 << 15), "several-matches"),
    ] {
        bench.put(FILE, content);
        assert!(bench.refused(code, replace(FILE, &old, "x")).chars().count() < 16_000);
    }
    assert!(bench.refused("several-matches", replace(FILE, "a", "x")).contains("49, 50 and more."));
    bench.put(FILE, "a");
    assert!(bench.ok(replace(FILE, "a", &"b\n".repeat(100_000))).chars().count() <= 16_000);
}

#[test]
fn the_size_limit_stops_writes_and_edits_but_not_views() {
    on_each_store(|bench| {
        let bench = bench.with(|handler| handler.with_max_file_bytes(10));
        let reply = bench.refused("file-too-large", create("/memories/d/x", "0123456789a"));
        assert!(reply.contains("limit of 10 bytes"), "{reply}");
        bench.ok(create(FILE, "0123456789"));
        bench.refused("file-too-large", replace(FILE, "0", "00"));
        bench.refused("file-too-large", insert(FILE, 0, ""));
        bench.put(FILE, "0123456789a");
        bench.refused("file-too-large", replace(FILE, "0123", ""));
        assert!(bench.ok(view(FILE)).ends_with("0123456789a"));
    });
}

#[test]
fn the_size_limit_is_4_mib_by_default() {
    let bench = Bench::new(MemoryStore::new());
    let reply = bench.refused("file-too-large", create(FILE, &"a".repeat((4 << 20) + 1)));
    assert!(reply.contains("4 MiB"), "{reply}");
    bench.ok(create(FILE, &"a".repeat(4 << 20)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        rng_seed: prop::test_runner::RngSeed::Fixed(0),
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn line_endings_never_change_what_a_replacement_means(
        text in "(a|b|é|\n|\r\n){0,12}", old in "[abé\n]{1,4}", new in "[abé\n]{0,4}",
    ) {
        let bench = Bench::new(MemoryStore::new());
        bench.put(FILE, &text);
        let folded = text.replace("\r\n", "\n");
        let matches = folded.char_indices().filter(|(at, _)| folded[*at..].starts_with(&old)).count();
        prop_assert_eq!(bench.handler.handle(&replace(FILE, &old, &new)).is_error(), matches != 1);
        let expected = if matches == 1 { folded.replacen(&old, &new, 1) } else { folded };
        prop_assert_eq!(bench.get(FILE).replace("\r\n", "\n"), expected);
    }
}
