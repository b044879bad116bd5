use pathwarden::{MemoryPath, Rules};

fn path(text: &str) -> MemoryPath<'_> {
    MemoryPath::parse(text).unwrap()
}

#[test]
fn one_trailing_slash_is_cut_and_nothing_else() {
    assert_eq!(path("/memories/notes/").as_str(), "/memories/notes");
    assert_eq!(path("/memories/a%20b/ c").to_string(), "/memories/a%20b/ c");
    assert_eq!(path("/memories/"), MemoryPath::ROOT);
}

#[test]
fn only_the_root_has_no_names_and_no_parent() {
    let root = path("/memories");
    assert_eq!((root.is_root(), root.names().count(), root.parent()), (true, 0, None));
    let deep = path("/memories/a/輸入／輸出.md");
    assert!(!deep.is_root());
    assert_eq!(deep.names().collect::<Vec<_>>(), ["a", "輸入／輸出.md"]);
    assert_eq!(deep.parent(), Some(path("/memories/a")));
    assert_eq!(path("/memories/a").parent(), Some(root));
}

#[test]
fn an_ancestor_ends_at_a_boundary() {
    let a = path("/memories/a");
    assert!(a.starts_with(a) && a.starts_with(MemoryPath::ROOT));
    assert!(path("/memories/a/b").starts_with(a));
    assert!(!path("/memories/ab").starts_with(a));
    assert!(!path("/memories/b").starts_with(a) && !MemoryPath::ROOT.starts_with(a));
}

#[test]
fn the_default_rules_are_the_portable_ones() {
    assert_eq!(Rules::default(), Rules::Portable);
    assert!(MemoryPath::parse("/memories/CON").is_err());
}
