//! The YAML at the top of a memory.
//!
//! It is read as a stream of events. No tree is built and no alias is expanded, so a bomb of
//! aliases or of nesting costs no more than its length.

use std::collections::{HashMap, HashSet};

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::report::quote;

/// Front matter must end within this much of a file.
const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;

pub(super) struct Document<'a> {
    front: Front<'a>,
    /// The offset past the BOM and the front matter.
    pub body_start: usize,
}

enum Front<'a> {
    None,
    Unclosed,
    Yaml(&'a [u8]),
}

#[derive(Default)]
pub(super) struct Fields {
    pub name: Option<Field>,
    /// `metadata.type`, or in older files `type`.
    pub kind: Option<Field>,
    /// The line at which YAML takes the rest of the description for a comment.
    pub description_cut: Option<usize>,
}

pub(super) struct Field {
    pub text: String,
    pub line: usize,
}

pub(super) struct Broken {
    pub message: String,
    pub line: usize,
}

impl<'a> Document<'a> {
    pub fn split(file: &'a [u8]) -> Self {
        let text = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file);
        let bom = file.len() - text.len();
        let text = &text[..text.len().min(MAX_BYTES)];
        let line_end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut lines = text.split_inclusive(|&byte| byte == line_end);
        let Some(opening) = lines.next().filter(|line| line.trim_ascii_end() == b"---") else {
            return Self { front: Front::None, body_start: bom };
        };
        let is_closing = |line: &&[u8]| matches!(line.trim_ascii_end(), b"---" | b"...");
        let block: Vec<_> = lines.clone().take_while(|line| !is_closing(line)).collect();
        let closing = lines.find(is_closing);

        // Markdown may also start with `---` as a rule, and then prose or a heading follows.
        let is_filler = |line: &[u8]| matches!(line.trim_ascii(), [] | [b'#', ..]);
        let starts_with_key = block.iter().find(|line| !is_filler(line)).is_some_and(|l| is_key(l));
        let starts_at_once = block.first().is_none_or(|line| !is_filler(line));
        match closing {
            Some(closing) if starts_with_key || starts_at_once => {
                let start = bom + opening.len();
                let end = start + block.iter().map(|line| line.len()).sum::<usize>();
                Self { front: Front::Yaml(&file[start..end]), body_start: end + closing.len() }
            }
            None if starts_with_key => Self { front: Front::Unclosed, body_start: bom },
            _ => Self { front: Front::None, body_start: bom },
        }
    }

    pub fn has_front_matter(&self) -> bool {
        !matches!(self.front, Front::None)
    }

    pub fn fields(&self) -> Result<Fields, Broken> {
        match self.front {
            Front::None => Ok(Fields::default()),
            Front::Unclosed => {
                Err(broken(1, &format!("has no closing `---` within {} KiB", MAX_BYTES >> 10)))
            }
            Front::Yaml(yaml) => read_fields(&String::from_utf8_lossy(yaml)),
        }
    }
}

fn is_key(line: &[u8]) -> bool {
    let key = line.iter().position(|&byte| byte == b':').map(|colon| line[..colon].trim_ascii());
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-\"'".contains(byte);
    key.is_some_and(|key| !matches!(key, b"" | b"http" | b"https") && key.iter().all(is_word))
}

fn broken(line: usize, fault: &str) -> Broken {
    Broken { message: format!("The front matter {fault}."), line }
}

fn read_fields(yaml: &str) -> Result<Fields, Broken> {
    let mut parser = Parser::new_from_str(yaml);
    let mut reader = Reader::default();
    loop {
        // The opening `---` is line 1 of the file.
        let (event, mark) = parser.next_token().map_err(|error| {
            broken(error.marker().line() + 1, &format!("is not valid YAML: {}", error.info()))
        })?;
        if event == Event::StreamEnd {
            let description_cut = reader.description_line.and_then(|line| find_cut(yaml, line));
            let (name, kind) = (reader.name, reader.kind.or(reader.older_kind));
            return Ok(Fields { name, kind, description_cut });
        }
        reader.take(event, mark.line() + 1)?;
    }
}

/// The line, from `key_line` on, at which a value with no quotes meets ` #`.
fn find_cut(yaml: &str, key_line: usize) -> Option<usize> {
    let mut lines = (2..).zip(yaml.lines()).skip(key_line - 2);
    let (key, value) = lines.next()?.1.split_once(':')?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let continuation = lines.take_while(|(_, line)| indent(line) > indent(key));
    let mut lines = std::iter::once((key_line, value))
        .chain(continuation)
        .skip_while(|(_, line)| line.trim().is_empty())
        .peekable();
    lines.peek().filter(|(_, line)| {
        !line.trim_start().starts_with(['"', '\'', '|', '>', '[', '{', '&', '!'])
    })?;
    lines.find(|(_, line)| line.contains(" #") || line.contains("\t#")).map(|(number, _)| number)
}

#[derive(Default)]
struct Reader {
    description_line: Option<usize>,
    open: Vec<Collection>,
    anchored_text: HashMap<usize, String>,
    name: Option<Field>,
    kind: Option<Field>,
    older_kind: Option<Field>,
}

/// A sequence or a mapping that has not ended yet.
#[derive(Default)]
struct Collection {
    is_mapping: bool,
    keys: HashSet<String>,
    /// The latest key, which is empty unless it is plain text.
    key: String,
    key_line: usize,
    is_in_value: bool,
}

enum Node {
    Null,
    Text(String),
    Alias(usize),
    Sequence,
    Mapping,
}

impl Reader {
    fn take(&mut self, event: Event, line: usize) -> Result<(), Broken> {
        let node = match event {
            Event::Scalar(text, TScalarStyle::Plain, ..)
                if matches!(&*text, "" | "~" | "null" | "Null" | "NULL") =>
            {
                Node::Null
            }
            Event::Scalar(text, _, anchor, _) => {
                if anchor != 0 {
                    self.anchored_text.insert(anchor, text.clone());
                }
                Node::Text(text)
            }
            Event::Alias(anchor) => Node::Alias(anchor),
            Event::SequenceStart(..) => Node::Sequence,
            Event::MappingStart(..) => Node::Mapping,
            Event::SequenceEnd | Event::MappingEnd => {
                self.open.pop();
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.place(&node, line)?;
        if matches!(node, Node::Sequence | Node::Mapping) {
            if self.open.len() == MAX_DEPTH {
                return Err(broken(line, &format!("nests over {MAX_DEPTH} levels deep")));
            }
            let is_mapping = matches!(node, Node::Mapping);
            self.open.push(Collection { is_mapping, ..Collection::default() });
        }
        Ok(())
    }

    /// Takes `node` as the next key, value or item of whatever is open.
    fn place(&mut self, node: &Node, line: usize) -> Result<(), Broken> {
        let parent = match (self.open.last_mut(), node) {
            (Some(parent), _) if parent.is_mapping => parent,
            (Some(_), _) | (None, Node::Mapping | Node::Null) => return Ok(()),
            (None, _) => return Err(broken(line, "is not made of `key: value` lines")),
        };
        parent.is_in_value = !parent.is_in_value;
        if !parent.is_in_value {
            // The parser places a missing value at whatever comes next.
            let line = if matches!(node, Node::Null) { parent.key_line } else { line };
            return self.take_value(node, line);
        }
        parent.key_line = line;
        parent.key.clear();
        if let Node::Text(key) = node {
            if !parent.keys.insert(key.clone()) {
                return Err(broken(line, &format!("has the key {} twice", quote(key))));
            }
            parent.key.clone_from(key);
            if key == "description" && self.open.len() == 1 {
                self.description_line = Some(line);
            }
        }
        Ok(())
    }

    fn take_value(&mut self, node: &Node, line: usize) -> Result<(), Broken> {
        let keys: Vec<_> = self.open.iter().take(3).map(|open| open.key.as_str()).collect();
        let field = match (&keys[..], node) {
            (["metadata"], Node::Text(_) | Node::Sequence) => {
                return Err(broken(line, "has a `metadata` that is not `key: value` lines"));
            }
            (["name"], _) => &mut self.name,
            (["type"], _) => &mut self.older_kind,
            (["metadata", "type"], _) => &mut self.kind,
            _ => return Ok(()),
        };
        let text = match node {
            Node::Null if keys == ["name"] => Some(&String::new()),
            Node::Null => return Ok(()),
            Node::Text(text) => Some(text),
            Node::Alias(anchor) => self.anchored_text.get(anchor),
            Node::Sequence | Node::Mapping => None,
        };
        let not_text = || broken(line, &format!("has a `{}` that is not text", keys.join(".")));
        *field = Some(Field { text: text.ok_or_else(not_text)?.clone(), line });
        Ok(())
    }
}
