//! The command that starts the handler under test.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::Error;
use super::workspace::Workspace;

const THIS_PROGRAM: &str = "{pathwarden}";
/// The word that stands for each adapter, its file name, and its source.
const ADAPTERS: [(&str, &str, &str); 2] = [
    ("{adapter.py}", "adapter.py", include_str!("../../adapters/adapter.py")),
    ("{adapter.mjs}", "adapter.mjs", include_str!("../../adapters/adapter.mjs")),
];

/// A program and its arguments, with words in braces for the paths that differ from run to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Subject(pub Vec<String>);

impl Subject {
    pub fn built_in() -> Self {
        Self([THIS_PROGRAM, "serve", "--root", "{root}"].map(String::from).into())
    }

    pub fn python(target: &str, interpreter: Option<&str>) -> Self {
        let in_environment = env::var("VIRTUAL_ENV").map(|home| format!("{home}/bin/python"));
        let on_path = |name: &str| {
            env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .any(|dir| dir.join(name).is_file())
        };
        let default = match in_environment {
            Ok(python) if Path::new(&python).is_file() => python,
            _ if !on_path("python3") && on_path("python") => "python".into(),
            _ => "python3".into(),
        };
        Self::adapted(interpreter.unwrap_or(&default), ADAPTERS[0].0, target)
    }

    pub fn node(file: &str, interpreter: Option<&str>) -> Self {
        Self::adapted(interpreter.unwrap_or("node"), ADAPTERS[1].0, file)
    }

    /// `interpreter` is a path, which may hold spaces, or else words such as `uv run python`.
    fn adapted(interpreter: &str, adapter: &str, target: &str) -> Self {
        let is_path = Path::new(interpreter).is_file();
        let words =
            if is_path { vec![interpreter] } else { interpreter.split_whitespace().collect() };
        Self(words.into_iter().chain([adapter, target, "{root}"]).map(String::from).collect())
    }

    pub fn is_adapted(&self) -> bool {
        self.0.iter().any(|word| ADAPTERS.iter().any(|(adapter, ..)| word == adapter))
    }

    /// The real words. An adapter that they name is written to the workspace.
    pub fn resolve(&self, workspace: &Workspace, root: &Path) -> Result<Vec<OsString>, Error> {
        let (root, state) = (root.to_string_lossy(), workspace.state());
        let resolve = |word: &String| -> Result<OsString, Error> {
            if word == THIS_PROGRAM {
                return Ok(env::current_exe()?.into());
            }
            if let Some((_, name, source)) = ADAPTERS.iter().find(|(adapter, ..)| word == adapter) {
                return Ok(workspace.provide(name, source)?.into());
            }
            Ok(word.replace("{root}", &root).replace("{state}", &state.to_string_lossy()).into())
        };
        self.0.iter().map(resolve).collect()
    }
}
