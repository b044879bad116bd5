//! Finds the file of a project on which to report a subject's faults.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::harness::subject::Subject;

const SOURCE_EXTENSIONS: [&str; 13] =
    ["py", "js", "mjs", "cjs", "ts", "mts", "cts", "go", "java", "php", "pl", "rb", "sh"];
/// Where other people's code is installed, interpreters and launchers among it.
const INSTALLED: [&str; 4] = ["node_modules", "site-packages", ".venv", "venv"];
/// These stand for a project whose command names no source, as that of a compiled program does.
const MANIFESTS: [&str; 5] =
    ["Cargo.toml", "go.mod", "pyproject.toml", "package.json", "README.md"];

/// A path relative to the working directory. Only the last resort, the program's name, is no file.
pub(super) fn locate(subject: &Subject) -> PathBuf {
    let words = &subject.0;
    let named: Vec<_> =
        words.iter().flat_map(|word| spellings(word)).filter_map(in_project).collect();
    let source = named.iter().find(|path| has_source_extension(path));
    let source = source.or_else(|| named.iter().find(|path| is_script(path))).cloned();
    source.or_else(|| MANIFESTS.iter().find_map(in_project)).unwrap_or_else(|| {
        let program = words.first().map(|word| Path::new(word.trim_matches(['{', '}'])));
        program.and_then(Path::file_name).unwrap_or("subject".as_ref()).into()
    })
}

/// The files that `word` may name: itself, or the first half of Python's `MODULE:FACTORY`.
fn spellings(word: &str) -> Vec<String> {
    let Some((module, _)) = word.rsplit_once(':') else { return vec![word.into()] };
    let stem = module.replace('.', "/");
    let modules =
        ["", "src/"].map(|top| [format!("{top}{stem}/__init__.py"), format!("{top}{stem}.py")]);
    [word.into(), module.into()].into_iter().chain(modules.into_iter().flatten()).collect()
}

fn in_project(path: impl AsRef<Path>) -> Option<PathBuf> {
    let real = path.as_ref().canonicalize().ok().filter(|real| real.is_file())?;
    let relative = real.strip_prefix(std::env::current_dir().ok()?).ok()?;
    let is_installed = relative.iter().any(|name| INSTALLED.iter().any(|known| name == *known));
    (!is_installed).then(|| relative.into())
}

fn has_source_extension(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SOURCE_EXTENSIONS.iter().any(|known| ending == *known))
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
