//! Tells a subject's own lines in a stack from those of its libraries, and reads their text.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::harness::model::location::{Frame, Location};
use crate::harness::model::printable::excerpt;
use crate::harness::model::subject::Subject;

/// The directories that packages are installed in.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];
const MAX_CALLERS: usize = 4;
const MAX_LAUNCHER_BYTES: u64 = 4096;
const MAX_SOURCE_BYTES: u64 = 16 << 20;

pub(crate) struct OwnCode<'a> {
    /// The names that the subject's command gives to installed packages.
    named: Vec<String>,
    /// It holds the adapters.
    workspace: &'a Path,
}

/// A frame as a hook sends it. One at line 0 stands for an event loop.
struct Entry<'a> {
    line: usize,
    function: &'a str,
    file: &'a Path,
}

impl<'a> OwnCode<'a> {
    pub fn new(subject: &Subject, workspace: &'a Path) -> Self {
        // What comes before an application of the user's, as in `SERVER app:app`, only runs it.
        let is_application = |word: &String| {
            word.split_once(':')
                .is_some_and(|(module, _)| Path::new(&(module.replace('.', "/") + ".py")).is_file())
        };
        let words = subject.0.iter().rev().take_while(|word| !is_application(word));
        Self {
            named: words.flat_map(|word| packages_in(word)).map(|name| plain(&name)).collect(),
            workspace,
        }
    }

    /// Own code is what is not installed, and a package that the subject's command names or starts.
    /// Failing both, it is the package that an adapter calls, or else the one that made the call.
    pub fn locate(&self, stack: &str) -> Option<Location> {
        let mut entries: Vec<_> = stack.split_inclusive('\n').filter_map(Entry::parse).collect();
        let adapter = entries.iter().position(|entry| entry.file.starts_with(self.workspace));
        let event_loop = entries.iter().position(|entry| entry.line == 0);
        entries.truncate(adapter.into_iter().chain(event_loop).min().unwrap_or(entries.len()));

        let is_own = |entry: &&Entry<'_>| match package(entry.file) {
            Some(package) => self.named.contains(&plain(&package)),
            None => launched_by(entry.file).is_none(),
        };
        let mut own: Vec<_> = entries.iter().filter(is_own).collect();
        if own.is_empty() {
            let chosen = if adapter.is_some() { entries.last() } else { entries.first() };
            let chosen = Some(package(chosen?.file)?);
            own.extend(entries.iter().filter(|entry| package(entry.file) == chosen));
        }
        own.dedup_by_key(|entry| (entry.file, entry.line));
        let (innermost, callers) = own.split_first()?;
        let callers = callers.iter().take(MAX_CALLERS).map_while(|entry| entry.read()).collect();
        Some(Location { innermost: innermost.read()?, callers })
    }
}

fn plain(name: &str) -> String {
    name.trim_end_matches(".py").replace('_', "-")
}

/// The packages that one word of a command, or a line of code, may name. The directories of a file name none.
fn packages_in(word: &str) -> Vec<String> {
    let places = [word.into()].into_iter().chain(which::which(word));
    let file =
        places.filter_map(|place: PathBuf| place.canonicalize().ok()).find(|file| file.is_file());
    let is_punctuation = |mark: char| !mark.is_alphanumeric() && !"-_".contains(mark);
    match file.map(|file| package(&file).or_else(|| launched_by(&file))) {
        Some(Some(package)) => vec![package],
        Some(None) if word.contains('/') => Vec::new(),
        _ => word.split(is_punctuation).map(String::from).collect(),
    }
}

/// The installed package that `file` belongs to, without npm's scope.
fn package(file: &Path) -> Option<String> {
    let names: Vec<_> = file.iter().map(|name| name.to_string_lossy()).collect();
    let Some(top) = names.iter().rposition(|name| INSTALLED.contains(&&**name)) else {
        return file.ancestors().find_map(recorded_by_pip);
    };
    names[top + 1..].iter().find(|name| !name.starts_with('@')).map(|name| name.to_string())
}

/// The name of `top`, if pip has put it where it is, as `--target` does in any folder.
fn recorded_by_pip(top: &Path) -> Option<String> {
    let name = top.file_name()?.to_str()?;
    let beside = fs::read_dir(top.parent()?).ok()?.flatten().map(|entry| entry.path());
    let infos = beside.filter(|path| path.extension().is_some_and(|it| it == "dist-info"));
    let mut records = infos.flat_map(|info| fs::read_to_string(info.join("RECORD")));
    let lists_it = |line: &str| line.split(['/', ',']).next() == Some(name);
    records.any(|record| record.lines().any(lists_it)).then(|| name.into())
}

/// The package that `file` starts, if it is the script that an installer of Python packages writes.
fn launched_by(file: &Path) -> Option<String> {
    let is_small =
        file.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_LAUNCHER_BYTES);
    if !is_small || !file.parent()?.ends_with("bin") {
        return None;
    }
    let script = fs::read_to_string(file).ok().filter(|script| script.contains("sys.argv[0]"))?;
    let module = script.lines().rev().find_map(|line| line.strip_prefix("from "))?;
    module.split(['.', ' ']).next().map(String::from)
}

impl<'a> Entry<'a> {
    /// A row that was cut short has no line feed.
    fn parse(row: &'a str) -> Option<Self> {
        let (line, rest) = row.strip_suffix('\n')?.split_once('\t')?;
        let (function, file) = rest.split_once('\t')?;
        Some(Self { line: line.parse().ok()?, function, file: Path::new(file) })
    }

    /// `None` if there is no such line, as in code that was generated.
    fn read(&self) -> Option<Frame> {
        let real: PathBuf = self.file.canonicalize().ok()?;
        real.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
        let source = fs::read(&real).ok()?;
        let source = String::from_utf8_lossy(&source);
        let code = source.lines().nth(self.line.checked_sub(1)?)?.trim();
        let here = env::current_dir().unwrap_or_default();
        Some(Frame {
            file: real.strip_prefix(here).unwrap_or(&real).to_string_lossy().into(),
            line: self.line,
            function: excerpt(self.function, 80),
            code: excerpt(code, 160),
        })
    }
}
