use pathwarden::path::PathErrorKind;
use pathwarden::{MemoryPath, PathError, Rules};

const ROOT: MemoryPath<'static> = MemoryPath::ROOT;
const ROOT_TEXT: (&str, bool) = (ROOT.as_str(), ROOT.is_root());
const LIMITS: [usize; 3] =
    [MemoryPath::MAX_BYTES, MemoryPath::MAX_NAME_BYTES, MemoryPath::MAX_DEPTH];

const fn parts(error: &PathError) -> (PathErrorKind, &'static str, usize) {
    (error.kind(), error.code(), error.offset())
}

/// What a path gives borrows from the text, and so outlives the path.
fn take_apart(text: &str) -> Result<(impl Iterator<Item = &str> + Clone, Option<&str>), PathError> {
    let path = MemoryPath::parse(text)?;
    Ok((path.names(), path.parent().map(MemoryPath::as_str)))
}

#[test]
fn a_path_is_taken_apart() {
    assert_eq!((ROOT_TEXT, LIMITS), (("/memories", true), [1024, 255, 32]));
    let (names, parent) = take_apart("/memories/a/b").unwrap();
    assert_eq!((names.collect(), parent), (vec!["a", "b"], Some("/memories/a")));

    let device = MemoryPath::parse_with("/memories/CON", Rules::Unix).unwrap();
    assert!(device.starts_with(ROOT) && !ROOT.starts_with(device));
    assert_eq!(device.to_string(), "/memories/CON");
    assert_eq!(Rules::default(), Rules::Portable);
}

#[test]
fn each_rule_has_its_variant_and_code() {
    use PathErrorKind::*;
    let (long, deep, long_name) = ("a".repeat(1024), "a/".repeat(33), "a".repeat(256));
    let cases = [
        (TooLong, "too-long", &*long),
        (TooDeep, "too-deep", &deep),
        (EmptyName, "empty-name", "a//b"),
        (NameTooLong, "name-too-long", &long_name),
        (DotName, "dot-name", ".."),
        (Backslash, "backslash", "a\\b"),
        (ControlCharacter, "control-character", "a\nb"),
        (DisguisedDots, "disguised-dots", "%2e%2e"),
        (DisguisedAbsolute, "disguised-absolute", "%2fa"),
        (EncodedNul, "encoded-nul", "a%00"),
        (AmbiguousEscape, "ambiguous-escape", "a%c0%ae"),
        (BlankName, "blank-name", " "),
        (ReservedCharacter, "reserved-character", "a?"),
        (TrailingDotOrSpace, "trailing-dot-or-space", "a."),
        (DeviceName, "device-name", "CON"),
        (ShortNameAlias, "short-name-alias", "NOTES~1"),
    ];
    for (kind, code, rest) in cases {
        let error = MemoryPath::parse(&format!("/memories/{rest}")).unwrap_err();
        assert_eq!((error.kind(), error.code()), (kind, code));
    }
    assert_eq!(parts(&MemoryPath::parse("a").unwrap_err()), (OutsideRoot, "outside-root", 0));
}
