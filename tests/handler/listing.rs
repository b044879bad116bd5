//! `view` of a directory.

use super::*;

#[test]
fn a_listing_goes_two_levels_deep_in_code_point_order() {
    on_each_store(|bench| {
        for name in [
            "😀",
            "ｚ",
            "b.md",
            "a.md",
            "a/z.md",
            "a/deep/unseen.md",
            "B.md",
            ".hidden",
            ".git/unseen",
            "a/.hidden",
            "node_modules/unseen",
            "a/node_modules/unseen",
        ] {
            bench.put(&format!("/memories/{name}"), "x");
        }
        assert_eq!(
            body(&bench.ok(view("/memories/"))).split('\n').collect::<Vec<_>>(),
            [
                "4.0K\t/memories",
                "1B\t/memories/B.md",
                "4.0K\t/memories/a/",
                "4.0K\t/memories/a/deep/",
                "1B\t/memories/a/z.md",
                "1B\t/memories/a.md",
                "1B\t/memories/b.md",
                "1B\t/memories/ｚ",
                "1B\t/memories/😀",
            ]
        );
        assert!(bench.ok(view("/memories/a")).contains("/memories/a/deep/unseen.md"));
        assert!(bench.ok(view("/memories/.git")).contains("/memories/.git/unseen"));
    });
}

#[test]
fn sizes_are_short() {
    on_each_store(|bench| {
        for (bytes, size) in [
            (0, "0B"),
            (38, "38B"),
            (1023, "1023B"),
            (1024, "1.0K"),
            (1536, "1.5K"),
            (2047, "2.0K"),
            ((1 << 20) - 1, "1.0M"),
            (5 << 19, "2.5M"),
        ] {
            bench.put(FILE, vec![0; bytes]);
            assert!(bench.ok(view("/memories")).ends_with(&format!("\n{size}\t{FILE}")), "{size}");
        }
    });
}

#[test]
fn following_the_hints_lists_5000_files_exactly_once() {
    let bench = Bench::new(MemoryStore::new());
    let mut rows = vec!["4.0K\t/memories".to_string(), "4.0K\t/memories/d/".into()];
    for path in (0..5000).map(|n| format!("/memories/d/{n:04}.md")).chain([FILE.into()]) {
        bench.put(&path, "x");
        rows.push(format!("1B\t{path}"));
    }
    assert!(bench.page_through("/memories", Value::Null) == rows);
    assert!(bench.page_through("/memories", json!([3, 1500])) == rows[2..1500]);
    let past = bench.refused("out-of-range", view_range("/memories", json!([6000, -1])));
    assert!(past.contains("has 5003 rows"), "{past}");
}
