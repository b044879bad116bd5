//! A relative path is judged as what follows `/memories/`.

use pathwarden::{MemoryPath, RelativePath, Rules};

fn refusal(text: &str) -> Option<(&'static str, usize)> {
    RelativePath::parse(text).err().map(|error| (error.code(), error.offset()))
}

#[test]
fn it_gets_the_verdict_of_the_whole_path_with_offsets_of_its_own() {
    let rows = include_str!("names.jsonl").lines();
    let rows = rows.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let named =
        rows.filter_map(|row| Some(row["path"].as_str()?.strip_prefix("/memories/")?.into()));
    let long = (1013..=1015).map(|bytes| ("x".repeat(99) + "/").repeat(11)[..bytes].to_owned());
    let deep = (31..=33).map(|depth| "d/".repeat(depth));
    let hostile =
        ["..", "a/../b", "a//", "%2fa", "a/%2fa", "C:a", "a\\b", "é/nul"].map(String::from);
    let is_relative = |text: &String| !text.is_empty() && !text.starts_with('/');
    for text in named.chain(long).chain(deep).chain(hostile).filter(is_relative) {
        for rules in [Rules::Portable, Rules::Unix] {
            let whole = format!("/memories/{text}");
            let expected = MemoryPath::parse_with(&whole, rules).map(|path| &path.as_str()[10..]);
            let found = RelativePath::parse_with(&text, rules).map(RelativePath::as_str);
            assert_eq!(
                found.map_err(|error| (error.code(), error.offset() + 10)),
                expected.map_err(|error| (error.code(), error.offset())),
                "{text:?}"
            );
        }
    }
}

#[test]
fn it_can_neither_name_the_directory_nor_replace_it() {
    for text in ["", "/", "/a", "//a", "/memories/a"] {
        assert_eq!(refusal(text), Some(("not-relative", 0)), "{text:?}");
    }
    assert_eq!(refusal("."), Some(("dot-name", 0)));
    assert_eq!(refusal("C:a"), Some(("reserved-character", 1)));
}
