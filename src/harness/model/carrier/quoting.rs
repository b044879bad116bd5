//! Fills a template in, so that whatever parses it reads each value as it was.
//!
//! The extension tells the syntax, and the rest of a mark's line tells which quotes it stands in. A
//! value that the syntax has no way to hold goes in as it is, and the subject may refuse the file.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Json,
    Yaml,
    Toml,
    /// Python, JavaScript and the like, whose strings have backslash escapes in either quote.
    Code,
    Markup,
    Csv,
    Plain,
}

impl Syntax {
    fn of(name: &str) -> Self {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "json" | "jsonl" | "jsonc" | "ipynb" | "gltf" | "har" | "map" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "py" | "js" | "mjs" | "cjs" | "ts" | "json5" => Self::Code,
            "xml" | "html" | "htm" | "xhtml" | "svg" | "xsl" | "xslt" | "plist" => Self::Markup,
            "csv" => Self::Csv,
            _ => Self::Plain,
        }
    }

    /// The quote that is open at the end of `line`.
    fn open_quote(self, line: &str) -> Option<char> {
        let (mut open, mut last, mut chars) = (None, ' ', line.chars());
        while let Some(c) = chars.next() {
            let has_escapes = self != Self::Csv && (open == Some('"') || self == Self::Code);
            match (open, c) {
                (Some(_), '\\') if has_escapes => drop(chars.next()),
                (Some(quote), _) if c == quote => open = None,
                // An apostrophe in a word opens nothing, but for one after a prefix such as `b`.
                (None, '\'') if self == Self::Csv => {}
                (None, '\'') if last.is_alphanumeric() && self != Self::Code => {}
                (None, '"' | '\'') => open = Some(c),
                (None, '`') if self == Self::Code => open = Some(c),
                _ => {}
            }
            last = c;
        }
        open
    }

    /// `before` and `after` are the rest of the mark's line.
    fn escape(self, value: &str, before: &str, after: &str) -> String {
        let stands_alone = |starts: &[&str], ends: &[char]| {
            let (before, after) = (before.trim_end(), after.trim_start());
            (before.is_empty() || starts.iter().any(|start| before.ends_with(start)))
                && (after.is_empty() || after.starts_with(ends))
        };
        match (self, self.open_quote(before)) {
            (Self::Code, Some(quote)) if is_raw(before, quote) => value.into(),
            (Self::Code, Some('`')) => {
                with_backslashes(value).replace('`', "\\`").replace('$', "\\$")
            }
            (Self::Markup, _) => value.chars().map(as_markup).collect(),
            (Self::Json | Self::Yaml | Self::Toml | Self::Code, Some('"')) => {
                with_backslashes(value)
            }
            (Self::Code, Some(_)) => with_backslashes(value).replace('\'', "\\'"),
            (Self::Yaml, Some(_)) => value.replace('\'', "''"),
            // Inside a plain scalar, a quote is a character like any other.
            (Self::Yaml, None)
                if before.trim_end().ends_with('=')
                    || before.ends_with([':', '-']) && !before.ends_with("\":") =>
            {
                value.into()
            }
            (Self::Json | Self::Yaml | Self::Toml, None)
                if stands_alone(&[":", "-", "=", "[", ","], &[',', ']', '}', '#']) =>
            {
                format!("\"{}\"", with_backslashes(value))
            }
            (Self::Csv, Some(_)) => value.replace('"', "\"\""),
            (Self::Csv, None)
                if stands_alone(&[","], &[',']) && value.contains(['"', ',', '\n']) =>
            {
                format!("\"{}\"", value.replace('"', "\"\""))
            }
            _ => value.into(),
        }
    }
}

/// Whether the string that is open at the end of `line` is one of Python's without escapes.
fn is_raw(line: &str, quote: char) -> bool {
    let before = line.rsplit_once(quote).map_or("", |(before, _)| before.trim_end_matches(quote));
    let prefix = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    ["r", "rb", "br"].contains(&&*prefix.to_lowercase())
}

/// The escapes that JSON, YAML, TOML, Python and JavaScript share.
fn with_backslashes(value: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}') => {
            format!("\\u{:04x}", c as u32)
        }
        _ => c.into(),
    };
    value.chars().map(escape).collect()
}

fn as_markup(c: char) -> String {
    if "&<>\"'\t\n\r".contains(c) { format!("&#{};", c as u32) } else { c.into() }
}

/// `template`, of a file called `name`, with each mark replaced. A value that reads like a mark stays.
pub(super) fn fill(name: &str, template: &str, marks: &[(&str, &str)]) -> String {
    let (syntax, mut filled) = (Syntax::of(name), String::new());
    for line in template.split_inclusive('\n') {
        let mut done = 0;
        let next = |from: usize| {
            let find = |&(mark, value)| Some((from + line[from..].find(mark)?, mark, value));
            marks.iter().filter_map(find).min()
        };
        while let Some((at, mark, value)) = next(done) {
            filled += &line[done..at];
            done = at + str::len(mark);
            filled += &syntax.escape(value, &line[..at], &line[done..]);
        }
        filled += &line[done..];
    }
    filled
}

#[cfg(test)]
mod tests {
    use yaml_rust2::YamlLoader;

    const VALUE: &str = "../a\\b\"c'd: #&<{path}";

    fn filled(name: &str, template: &str) -> String {
        super::fill(name, template, &[("{path}", VALUE)])
    }

    #[test]
    fn a_parser_reads_the_value_as_it_was() {
        for template in [r#"{"a\"": "{path}"}"#, "{\"a\\\"\": {path}}\r\n"] {
            let json: serde_json::Value =
                serde_json::from_str(&filled("a.JSON", template)).unwrap();
            assert_eq!(json["a\""], VALUE);
        }
        for template in
            ["a: {path}\r\n", "a: '{path}'", "a: \"{path}\" # it's", "{it's: 1, a: {path}}"]
        {
            let yaml = YamlLoader::load_from_str(&filled("a.yml", template)).unwrap();
            assert_eq!(yaml[0]["a"].as_str(), Some(VALUE), "{template}");
        }
        assert_eq!(filled("a.yml", "- --out={path}"), format!("- --out={VALUE}"));
        let xml = filled("a.svg", "<a b='{path}'>{path}</a>");
        let document = roxmltree::Document::parse(&xml).unwrap();
        let element = document.root_element();
        assert_eq!([element.attribute("b"), element.text()], [Some(VALUE); 2]);
    }

    #[test]
    fn each_syntax_has_its_own_escapes() {
        assert_eq!(filled("a.toml", r#"a = "{path}""#), r#"a = "../a\\b\"c'd: #&<{path}""#);
        assert_eq!(filled("a.py", "f('{path}')"), r#"f('../a\\b\"c\'d: #&<{path}')"#);
        assert_eq!(filled("a.py", "f(r'{path}')"), format!("f(r'{VALUE}')"));
        assert_eq!(super::fill("a.js", "`{path}`", &[("{path}", "`${a}\\")]), r"`\`\${a}\\`");
        assert_eq!(filled("a.csv", "1,{path}\n"), "1,\"../a\\b\"\"c'd: #&<{path}\"\n");
        assert_eq!(filled("a.md", "\u{FEFF}\"{path}\"\r\n"), format!("\u{FEFF}\"{VALUE}\"\r\n"));
    }
}
