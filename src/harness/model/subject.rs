//! The command that starts the handler under test.

use std::env;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::printable::printable;

pub(crate) const THIS_PROGRAM: &str = "{pathwarden}";
pub(crate) const PYTHON_ADAPTER: &str = "{adapter.py}";
pub(crate) const NODE_ADAPTER: &str = "{adapter.mjs}";
pub(crate) const PYTHON_FUNCTION: &str = "{function.py}";
pub(crate) const NODE_FUNCTION: &str = "{function.mjs}";
pub(crate) const PYTHON_EVAL: &str = "{eval.py}";
pub(crate) const NODE_EVAL: &str = "{eval.mjs}";

/// A program and its arguments, with words in braces for the paths that differ from run to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Subject(pub Vec<String>);

impl Subject {
    pub fn built_in() -> Self {
        Self([THIS_PROGRAM, "serve", "--root", "{root}"].map(String::from).into())
    }

    pub fn python(target: &str, interpreter: Option<&str>) -> Self {
        let in_environment = env::var("VIRTUAL_ENV").map(|home| format!("{home}/bin/python"));
        let on_path = |name: &str| which::which(name).is_ok();
        let default = match in_environment {
            Ok(python) if Path::new(&python).is_file() => python,
            _ if !on_path("python3") && on_path("python") => "python".into(),
            _ => "python3".into(),
        };
        Self::adapted(interpreter.unwrap_or(&default), PYTHON_ADAPTER, target)
    }

    pub fn node(file: &str, interpreter: Option<&str>) -> Self {
        Self::adapted(interpreter.unwrap_or("node"), NODE_ADAPTER, file)
    }

    pub fn python_eval(codes: &[String], interpreter: Option<&str>) -> Self {
        Self::python("", interpreter).running(PYTHON_EVAL, codes)
    }

    pub fn node_eval(codes: &[String], interpreter: Option<&str>) -> Self {
        Self::node("", interpreter).running(NODE_EVAL, codes)
    }

    /// The same interpreter, with `adapter` and `codes` in place of a handler's adapter and its words.
    fn running(mut self, adapter: &str, codes: &[String]) -> Self {
        self.0.truncate(self.0.len() - 3);
        self.0.push(adapter.into());
        self.0.extend_from_slice(codes);
        self
    }

    /// The lines of code that it runs, which are its last words.
    pub fn codes(&self) -> &[String] {
        let adapter = self.0.iter().position(|word| word == PYTHON_EVAL || word == NODE_EVAL);
        adapter.map_or(&[], |adapter| &self.0[adapter + 1..])
    }

    /// `interpreter` is a path, which may hold spaces, or else words such as `uv run python`.
    fn adapted(interpreter: &str, adapter: &str, target: &str) -> Self {
        let is_path = Path::new(interpreter).is_file();
        let words =
            if is_path { vec![interpreter] } else { interpreter.split_whitespace().collect() };
        Self(words.into_iter().chain([adapter, target, "{root}"]).map(String::from).collect())
    }

    /// If this runs a handler's adapter, the same with the adapter for a function.
    pub fn for_function(mut self) -> Self {
        if let [.., adapter, _, _root] = &mut self.0[..] {
            *adapter = match adapter.as_str() {
                PYTHON_ADAPTER => PYTHON_FUNCTION.into(),
                NODE_ADAPTER => NODE_FUNCTION.into(),
                _ => return self,
            };
            self.0.pop();
        }
        self
    }

    /// The command as one line, from which a shell reads the same words. Lines of code have no command
    /// that a person could run, so they are given as the flags of `check`.
    pub fn in_shell(&self) -> String {
        let (command, codes) = self.0.split_at(self.0.len() - self.codes().len());
        let Some((adapter, interpreter)) = command.split_last().filter(|_| !codes.is_empty())
        else {
            return Vec::from_iter(command.iter().map(|word| quoted(word))).join(" ");
        };
        let flag = if adapter == PYTHON_EVAL { "--python-eval" } else { "--node-eval" };
        let lines = codes.iter().map(|code| format!(" {flag} {}", quoted(code)));
        format!("--interpreter {}{}", quoted(&interpreter.join(" ")), String::from_iter(lines))
    }

    pub fn is_adapted(&self) -> bool {
        let adapters =
            [PYTHON_ADAPTER, NODE_ADAPTER, PYTHON_FUNCTION, NODE_FUNCTION, PYTHON_EVAL, NODE_EVAL];
        self.0.iter().any(|word| adapters.contains(&word.as_str()))
    }
}

fn quoted(word: &str) -> String {
    // Braces mean nothing to a shell unless they hold a comma or two dots.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:=@{}".contains(c);
    let may_expand = word.starts_with('=') || word.contains('{') && word.contains("..");
    if !word.is_empty() && word.chars().all(is_plain) && !may_expand {
        return word.into();
    }
    match shlex::try_quote(word) {
        Ok(quoted) if printable(word) == word => quoted.into(),
        // A report shows no such character as it is, so the shell must be able to read it from an escape.
        _ => {
            let escape = |byte: u8| match byte {
                b' '..=b'~' if !b"'\\".contains(&byte) => char::from(byte).to_string(),
                _ => format!("\\x{byte:02x}"),
            };
            format!("$'{}'", word.bytes().map(escape).collect::<String>())
        }
    }
}
