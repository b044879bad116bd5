//! `view` of a text file.

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};

use pathwarden::store::{Entry, Metadata, StoreError};

use super::*;

#[test]
fn lines_end_at_a_line_feed_and_nowhere_else() {
    on_each_store(|bench| {
        for (content, rows) in [
            (&b""[..], ""),
            (b"\n", "     1\t"),
            (b"a", "     1\ta"),
            (b"a\n\n", "     1\ta\n     2\t"),
            (b"\xEF\xBB\xBF", ""),
            (b"\xEF\xBB\xBFa\r\nb\r\n", "     1\ta\n     2\tb"),
            ("a\rb\x0B\x0C\u{85}\u{2028}c".as_bytes(), "     1\ta\rb\x0B\x0C\u{85}\u{2028}c"),
            (b"\xFF\xFEa\0\r\0\n\0\x3D\xD8\0\xDE", "     1\ta\n     2\t😀"),
            (b"\xFE\xFF\0a\xD8\0\0b\0", "     1\ta\u{FFFD}b\u{FFFD}"),
        ] {
            bench.put(FILE, content);
            assert_eq!(body(&bench.ok(view(FILE))), rows);
        }
    });
}

#[test]
fn a_view_says_so_when_bytes_could_not_be_read() {
    let footnote = "\n(This file is not UTF-8 text. What cannot be read is shown as \u{FFFD}.)";
    let bench = Bench::new(MemoryStore::new());
    for (content, rows) in [
        (&b"caf\xE9\nb\xE9"[..], "     1\tcaf\u{FFFD}\n     2\tb\u{FFFD}"),
        (b"\xEF\xBB\xBFa\xFF", "     1\ta\u{FFFD}"),
    ] {
        bench.put(FILE, content);
        assert_eq!(body(&bench.ok(view(FILE))), format!("{rows}{footnote}"));
    }
    for length in 15_600..16_000 {
        bench.put(FILE, [&b"a".repeat(length)[..], b"\n\xE9\n", &b"\xE9".repeat(length)].concat());
        assert_eq!(bench.page_through(FILE, json!([1, u64::MAX])).len(), 3);
    }
    // Only the first bytes of so long a line are read, and they end inside a character.
    bench.put(FILE, "語".repeat(30_000));
    assert!(!bench.ok(view(FILE)).contains('\u{FFFD}'));
}

#[test]
fn a_range_counts_from_one_and_includes_both_ends() {
    on_each_store(|bench| {
        bench.put(FILE, "a\nb\nc\n");
        for range in json!([
            [2, 3],
            [2, -1],
            [2, 99],
            [2, null],
            [2, 1e30],
            [2.0, 3.0],
            ["2", "3"],
            "[2, 3]",
            "[2,-1]",
            "2,3",
            "2-3",
            " [\"2\", \"3\"] ",
        ])
        .as_array()
        .unwrap()
        {
            let reply = bench.ok(view_range(FILE, range.clone()));
            assert_eq!(body(&reply), "     2\tb\n     3\tc", "{range}");
        }
        assert_eq!(body(&bench.ok(view_range(FILE, json!([1, 1])))), "     1\ta");
    });
}

#[test]
fn a_range_deep_in_a_file_starts_at_the_right_line() {
    // Empty lines, short ones, and some that are longer than a read buffer.
    let line = |number: usize| match number % 1000 {
        0 => number.to_string() + &"x".repeat(9000),
        1..400 => String::new(),
        _ => number.to_string(),
    };
    on_each_store(|bench| {
        bench.put(FILE, Vec::from_iter((1..=12_000).map(line)).join("\n"));
        for number in (1..12_000).step_by(199).chain([11_001, 12_000]) {
            let reply = bench.ok(view_range(FILE, json!([number, number])));
            assert_eq!(body(&reply), format!("{number:>6}\t{}", line(number)));
        }
        let past_the_end = bench.refused("out-of-range", view_range(FILE, json!([50_000, -1])));
        assert!(past_the_end.contains("12000"), "{past_the_end}");
    });
}

#[test]
fn a_range_that_holds_no_line_is_an_error() {
    on_each_store(|bench| {
        bench.put(FILE, "a\nb\nc\n");
        for range in [json!([4, 5]), json!([2_000_000, -1]), json!([1e30, -1])] {
            assert!(bench.refused("out-of-range", view_range(FILE, range)).contains("has 3 lines"));
        }
        for range in [json!([0, 2]), json!([-1, -1]), json!([3, 2]), json!([1, -2])] {
            bench.refused("out-of-range", view_range(FILE, range));
        }
        for range in [json!([1]), json!([1, 2, 3]), json!([1.5, 2]), json!("all"), json!(true)] {
            assert!(bench.refused("invalid-field", view_range(FILE, range)).contains("view_range"));
        }
    });
}

#[test]
fn the_line_limit_applies_only_to_lines_that_are_reached() {
    on_each_store(|bench| {
        bench.put(FILE, "\n".repeat(1_000_000));
        assert_eq!(body(&bench.ok(view_range(FILE, json!([999_999, 999_999])))), "999999\t");
        for range in [json!([999_999, -1]), json!([5_000_000, -1])] {
            assert_eq!(
                bench.refused("too-many-lines", view_range(FILE, range)),
                "File /memories/f.md exceeds maximum line limit of 999,999 lines."
            );
        }
    });
}

#[test]
fn following_the_hints_shows_every_line_exactly_once() {
    on_each_store(|bench| {
        let lines: Vec<_> = (0..3000).map(|n| "語x😀".repeat(n * 7 % 40)).collect();
        bench.put(FILE, lines.join("\r\n"));
        let rows: Vec<_> = (1..).zip(&lines).map(|(n, line)| format!("{n:6}\t{line}")).collect();
        assert!(bench.page_through(FILE, Value::Null) == rows);
        assert!(bench.page_through(FILE, json!([10, 2000])) == rows[9..2000]);
        let utf16 = format!("\u{FEFF}{}", lines.join("\r\n"));
        bench.put(FILE, utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert!(bench.page_through(FILE, Value::Null) == rows);
    });
}

#[test]
fn a_reply_is_cut_only_past_16000_characters() {
    on_each_store(|bench| {
        bench.put(FILE, "a\nb");
        let room = 16_000 - bench.ok(view(FILE)).chars().count();
        bench.put(FILE, format!("a\nb{}", "😀".repeat(room)));
        assert_eq!(bench.ok(view(FILE)).chars().count(), 16_000);
        bench.put(FILE, format!("a\nb{}", "😀".repeat(room + 1)));
        assert!(bench.ok(view(FILE)).ends_with("view_range [2, -1].)"));
    });
}

#[test]
fn a_huge_line_is_cut_and_paging_goes_on_after_it() {
    on_each_store(|bench| {
        for length in [15_850, 15_950, 16_000, 70_000] {
            let huge = "😀".repeat(length);
            for content in [format!("a\n{huge}\n{}\n{huge}\n", "b".repeat(300)), huge.clone()] {
                bench.put(FILE, &content);
                let rows = bench.page_through(FILE, Value::Null);
                assert_eq!(rows.len(), content.lines().count());
                for (row, line) in rows.iter().zip(content.lines()) {
                    assert!(line.starts_with(&row[7..]) && row.len() > line.len().min(60_000));
                }
            }
        }
        assert!(bench.ok(view(FILE)).ends_with("Line 1 is too long to show whole.)"));
    });
}

/// One file that repeats a byte for ever, and counts what is read of it.
#[derive(Clone)]
struct Endless(u8, Arc<AtomicUsize>);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.1.fetch_add(buffer.len(), Ordering::Relaxed);
        buffer.fill(self.0);
        Ok(buffer.len())
    }
}

impl Store for Endless {
    fn begin(&self, _: Access) -> Result<Box<dyn Transaction + '_>, StoreError> {
        Ok(Box::new(self.clone()))
    }
}

impl Transaction for Endless {
    fn metadata(&mut self, _: MemoryPath<'_>) -> Result<Metadata, StoreError> {
        Ok(Metadata::new(Kind::File, u64::MAX))
    }

    fn open(&mut self, _: MemoryPath<'_>) -> Result<Box<dyn Read + '_>, StoreError> {
        Ok(Box::new(self))
    }

    fn list(&mut self, _: MemoryPath<'_>) -> Result<Vec<Entry>, StoreError> {
        panic!("a file was listed")
    }

    fn apply(&mut self, _: Change<'_>) -> Result<(), StoreError> {
        panic!("a change reached the store")
    }

    fn commit(self: Box<Self>) -> Result<(), StoreError> {
        Ok(())
    }
}

#[test]
fn no_more_is_read_than_the_reply_needs() {
    for (byte, input, code, most_read) in [
        (b'\n', view_range(FILE, json!([1, 10])), None, 9 << 10),
        (b'\n', view(FILE), None, 9 << 10),
        (b'a', view_range(FILE, json!([1, 1])), None, 80 << 10),
        (b'a', view(FILE), None, 65 << 20),
        (b'a', replace(FILE, "a", "b"), Some("file-too-large"), 0),
        (b'a', insert(FILE, 0, "b"), Some("file-too-large"), 0),
    ] {
        let read = Arc::default();
        let result = Handler::new(Endless(byte, Arc::clone(&read))).handle(&input);
        assert_eq!(result.error_code(), code);
        assert!(read.load(Ordering::Relaxed) <= most_read, "{input}: {read:?}");
    }
}
