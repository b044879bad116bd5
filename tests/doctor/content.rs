//! Front matter, duplicates, names and secrets.

use super::*;

#[test]
fn ordinary_front_matter_and_none_at_all_pass() {
    for text in [
        "No front matter.\n---\nname: [\n---\n",
        "---\n\nA rule, then prose: like this: see.\n\n---\n",
        "---\n# A heading\nProse.\n",
        "---\n---\nEmpty.",
        "---\nname: 偏好\ndescription: \"a: b\"\nmetadata:\n  type: user\n  modified: 2026-01-02T03:04:05Z\n---\n",
        "\u{FEFF}--- \r\nname: a\r\ntype: 'feedback' # older\r\n---\r\nBody",
        "---\nmetadata: {type: project, more: {type: other}}\ntags: [{type: x}]\n...\n",
        "---\nx: &t reference\ntype: *t\ndescription: |\n  ---\n  type: other\n---",
        "---\ntitle: From another tool\nmetadata:\n---\n",
    ] {
        assert_eq!(faults(&[("a.md", format!("{text}\nText"))]), NONE, "{text}");
    }
    assert_eq!(faults(&[("a.yaml", "---\na: 1\n")]), NONE);
}

#[test]
fn broken_front_matter_and_unknown_types_are_reported() {
    for (text, fault) in [
        ("---\nname: a\nBody", "broken-front-matter a.md:1"),
        ("---\nname: a\ndescription: b: c\n---\n", "broken-front-matter a.md:3"),
        ("---\nname: a\nname: b\n---\n", "broken-front-matter a.md:3"),
        ("---\n- a\n---\n", "broken-front-matter a.md:2"),
        ("---\nmetadata: user\n---\n", "broken-front-matter a.md:2"),
        ("---\ntype: [user]\n---\n", "broken-front-matter a.md:2"),
        ("---\ntype: *nowhere\n---\n", "broken-front-matter a.md:2"),
        ("---\ntype: note\n---\n", "unknown-type a.md:2"),
        ("\u{FEFF}---\r\ntype: user\r\nmetadata:\r\n  type: User\r\n---", "unknown-type a.md:4"),
    ] {
        assert_eq!(faults(&[("a.md", format!("{text}\nText"))]), [fault], "{text}");
    }
}

#[test]
fn yaml_bombs_cost_no_more_than_their_length() {
    let levels = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let aliases = format!("---\na0: &a0 x\n{}type: bomb\n---\nText", levels.collect::<String>());
    assert_eq!(faults(&[("a.md", aliases)]), ["unknown-type a.md:62"]);
    for opening in ["[", "{a: ", "- ", "? "] {
        let nested = format!("---\na:\n  {}\n---\n", opening.repeat(50_000));
        assert_eq!(faults(&[("a.md", nested)]), ["broken-front-matter a.md:3"]);
    }
}

#[test]
fn a_repeated_name_or_body_is_reported() {
    let found = faults(&[
        ("a.md", "---\nname: café\n---\nOne.\nTwo.\n"),
        ("b.md", "---\nname: \"cafe\u{301}\"\n---\nOther."),
        ("c.md", "\u{FEFF}---\r\nname: c\r\n---\r\n\r\nOne.\r\nTwo."),
        ("d.txt", "One.\nTwo."),
        ("e.md", "One.Two."),
        ("N.md", "upper"),
        ("n.md", "lower"),
        ("sub/n.md", "elsewhere"),
        ("empty.txt", ""),
        ("empty-too.txt", "\n"),
        (".git/copy", "lower"),
    ]);
    assert_eq!(
        found,
        [
            "duplicate-name b.md:2",
            "duplicate-content c.md",
            "duplicate-content d.txt",
            "duplicate-name n.md"
        ]
    );
}

#[test]
fn a_name_is_reported_once_and_by_the_chosen_rules() {
    let files = [("aux/a.md", "a"), ("aux/b?.md", "b")];
    assert_eq!(faults(&files), ["refused-name aux", "refused-name aux/b?.md"]);
    let store = MemoryStore::new();
    fill(&store, &files);
    assert!(Doctor::new().with_rules(Rules::Unix).examine(&store).unwrap().findings().is_empty());
}

#[test]
fn a_secret_is_found_once_wherever_it_lies() {
    let secret = format!("key {}\n", token());
    assert_eq!(faults(&[(".env", &secret)]), ["secret .env:1"]);
    assert_eq!(faults(&[("a.md", utf16(&format!("\n{secret}")))]), ["secret a.md:2"]);
    // On both sides of each edge of the first window, and across them.
    for edge in [(1 << 20) - (32 << 10), 1 << 20] {
        for lines in [edge - 20, edge - 5, edge - 4, edge] {
            let text = "\n".repeat(lines) + &secret + &"\n".repeat(40_000);
            assert_eq!(faults(&[(".big", text)]), [format!("secret .big:{}", lines + 1)]);
        }
    }
}

#[test]
fn no_report_repeats_a_secret() {
    let token = token();
    let report = examine(&[
        ("MEMORY.md", format!("[a](../{token}) [b]({}/{token})", "x".repeat(170))),
        (&format!("{token}.md"), format!("---\nname: {token}\ntype: {token}\n---\nsame")),
        ("z.md", format!("---\nname: {token}\n---\nsame")),
        ("y.md", format!("---\n{token}: 1\n{token}: 2\n---\n")),
    ]);
    assert!(report.findings().len() > 10);
    for printed in [report.to_string(), serde_json::to_string(&report).unwrap()] {
        assert!(!printed.contains(&token[4..12]), "{printed}");
    }
}

#[test]
fn front_matter_is_read_with_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = ["---", "name: a", "type: habit", "---", "Text"].join(ending);
        assert_eq!(faults(&[("a.md", text)]), ["unknown-type a.md:3"], "{ending:?}");
    }
}
