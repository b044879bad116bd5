//! Fills a string that holds JSON, from the example in its description. No schema tells what is inside.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Deserializer, Value, json};

use super::clues::distinct;
use crate::harness::model::slot::marks::{EXISTING, OTHER, map_texts};

/// The first list or object in `description` that has a text, once with `mark` in place of each text. Other
/// texts that look like files' names are also made one that is there, and one that is not. A key that looks
/// like one gets the mark too.
pub(super) fn with_mark(description: &str, mark: &str) -> Vec<String> {
    let parse = |(start, _)| {
        Deserializer::from_str(&description[start..]).into_iter::<Value>().next()?.ok()
    };
    let mut examples = description.match_indices(['[', '{']).filter_map(parse);
    examples
        .find_map(|it| Some(variants(&it, mark)).filter(|all| !all.is_empty()))
        .unwrap_or_default()
}

fn variants(example: &Value, mark: &str) -> Vec<String> {
    let mut count = 0;
    map_texts(example, &mut |_| {
        count += 1;
        None
    });
    let mut all = Vec::new();
    for place in 0..count {
        for file in [None, Some(EXISTING), Some(OTHER)] {
            let mut places = 0..;
            let filled = map_texts(example, &mut |text| {
                let other = file.filter(|_| Path::new(text).extension().is_some()).unwrap_or(text);
                Some(json!(if places.next() == Some(place) { mark } else { other }))
            });
            all.push(filled.to_string());
        }
    }
    static FILE_AS_KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*[./][^"]*":"#).expect("a fixed pattern"));
    let text = example.to_string();
    let keys = FILE_AS_KEY.find_iter(&text);
    all.extend(
        keys.map(|key| format!("{}\"{mark}\":{}", &text[..key.start()], &text[key.end()..])),
    );
    distinct(all, usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::with_mark;

    #[test]
    fn each_text_of_the_example_gets_the_mark() {
        let description = r#"A list [of 2], e.g. [{"from": "a.md", "n": 1, "to": "b"}]. See {x}."#;
        assert_eq!(
            with_mark(description, "@"),
            [
                r#"[{"from":"@","n":1,"to":"b"}]"#,
                r#"[{"from":"a.md","n":1,"to":"@"}]"#,
                r#"[{"from":"{existing}","n":1,"to":"@"}]"#,
                r#"[{"from":"{other}","n":1,"to":"@"}]"#,
            ]
        );
    }
}
