//! Starts the subject, confined.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::workspace::{STATE_VARIABLE, Workspace};
use super::{home, seed};
use crate::harness::model::error::{Error, Stage};
use crate::harness::model::http::PORT;
use crate::harness::model::settings::Settings;
use crate::harness::model::subject::{
    NODE_ADAPTER, NODE_EVAL, NODE_FUNCTION, PYTHON_ADAPTER, PYTHON_EVAL, PYTHON_FUNCTION, Subject,
    THIS_PROGRAM,
};
use crate::lab::os::process::Process;
use crate::lab::os::sandbox::{Confinement, Sandbox};
use crate::lab::os::starter::Starter;
use crate::lab::os::trace::Effect;
use crate::lab::payload::landmarks::CLIMB_VARIABLE;

const NO_SANDBOX: &str = "install bubblewrap (apt install bubblewrap), or use Linux 5.19 or later \
                          with Landlock. --no-sandbox runs the subject unconfined, so that a broken \
                          one can change your files: use it only in a container that you throw away.";
/// The subject's home, in `{state}`.
const HOME: &str = "home";
/// The word that stands for each adapter, and its source.
const ADAPTERS: [(&str, &str); 2] = [
    (PYTHON_ADAPTER, include_str!("../../../adapters/adapter.py")),
    (NODE_ADAPTER, include_str!("../../../adapters/adapter.mjs")),
];
/// The same for a function and for lines of code. These import the others.
const FURTHER_ADAPTERS: [(&str, &str); 5] = [
    (PYTHON_EVAL, include_str!("../../../adapters/eval.py")),
    (NODE_EVAL, include_str!("../../../adapters/eval.mjs")),
    (PYTHON_FUNCTION, include_str!("../../../adapters/function.py")),
    (NODE_FUNCTION, include_str!("../../../adapters/function.mjs")),
    ("{windows.py}", include_str!("../../../adapters/windows.py")),
];

#[derive(Clone, Debug)]
pub(crate) struct Launcher {
    words: Vec<OsString>,
    arena: PathBuf,
    root: PathBuf,
    state: PathBuf,
    /// The variables that give it a home of its own.
    private_home: Vec<(&'static str, OsString)>,
    /// Its home directory, if that is not the private one.
    pub(crate) home: Option<PathBuf>,
    /// What stands for the root in its arguments and its environment, if not the real path.
    pub(crate) spelled_root: Option<String>,
    /// Further variables of its environment.
    pub(crate) variables: Vec<(&'static str, OsString)>,
    /// Picks the system calls at which it is paused, if it is paused at all.
    pub(crate) pauses: Option<fn(Effect) -> bool>,
    /// Whether its calls through a descriptor go unseen, which spares about a third of the pauses.
    pub(crate) hides_writes: bool,
    /// The sandbox, or why the machine has none. `None` if none was wanted.
    sandbox: Option<Result<Sandbox, String>>,
}

impl Launcher {
    /// This also fills the root, as `--fixture` and `--setup` say.
    pub fn new(settings: &Settings, workspace: &Workspace, root: &Path) -> Result<Self, Error> {
        let mut writable = vec![workspace.writable()];
        writable.extend(allowed_directories(settings)?);
        let confinement = Confinement { writable, network: settings.allow_net };
        let choose = || {
            let sandbox = Sandbox::choose(confinement, settings.newest_landlock, workspace.path())?;
            if settings.interface.listens() { sandbox.for_listener() } else { Ok(sandbox) }
        };
        let sandbox = settings.sandbox.then(choose);
        // Our own handler is known to do no harm.
        if let Some(Err(cause)) = &sandbox
            && settings.subject != Subject::built_in()
        {
            return Err(Error::new(format!("no sandbox: {cause}")).or_hint(NO_SANDBOX));
        }
        let words = resolve(&settings.subject, workspace, root)?;
        let (arena, state, variables) = (workspace.arena(), workspace.state(), Vec::new());
        let pauses = settings.tracing.then_some((|_| true) as fn(Effect) -> bool);
        let private_home = home::provide(&state.join(HOME))?;
        let launcher = Self {
            words,
            arena,
            root: root.into(),
            state,
            private_home,
            home: None,
            spelled_root: None,
            variables,
            pauses,
            hides_writes: false,
            sandbox,
        };
        seed::plant(settings, &launcher).map(|()| launcher)
    }

    pub fn private_home(&self) -> PathBuf {
        self.state.join(HOME)
    }

    pub(crate) fn arena(&self) -> &Path {
        &self.arena
    }

    /// The root that the subject is given.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref()?.as_ref().ok()
    }

    /// Why there is no sandbox, if one was wanted.
    pub fn lack_of_sandbox(&self) -> Option<&str> {
        self.sandbox.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// Starts a shell that runs `script` in the root, with no input.
    pub(super) fn launch_shell(&self, script: &str) -> Result<Process, Error> {
        let script = script
            .replace("{root}", &self.root.to_string_lossy())
            .replace("{state}", &self.state.to_string_lossy());
        let words = ["sh", "-c", r#"cd "$PATHWARDEN_ROOT" && eval "$0" </dev/null"#, &script];
        Self { words: words.map(OsString::from).into(), pauses: None, ..self.clone() }.launch()
    }

    /// The same subject, told to listen on `port`.
    pub(crate) fn on_port(&self, port: u16) -> Self {
        let (mut launcher, port) = (self.clone(), port.to_string());
        for word in &mut launcher.words {
            if let Some(text) = word.to_str() {
                *word = text.replace(PORT, &port).into();
            }
        }
        launcher.variables.push(("PATHWARDEN_PORT", port.into()));
        launcher
    }

    /// Puts `item` before the others in a variable, also where the command sets that, as `env` does.
    pub(crate) fn put_first(&mut self, variable: &'static str, item: &OsStr, separator: &str) {
        let before = |others: &OsStr| match others.is_empty() {
            true => item.to_owned(),
            false => [item, others].join(separator.as_ref()),
        };
        let assignment = format!("{variable}=");
        for word in &mut self.words {
            if let Some(others) = word.to_str().and_then(|text| text.strip_prefix(&assignment)) {
                *word = OsString::from_iter([assignment.as_ref(), &*before(others.as_ref())]);
            }
        }
        self.variables.push((variable, before(&env::var_os(variable).unwrap_or_default())));
    }

    pub(super) fn words(&self) -> &[OsString] {
        &self.words
    }

    fn respelled(&self, word: &OsStr) -> OsString {
        match (&self.spelled_root, word.to_str()) {
            (Some(spelled), Some(text)) => {
                text.replace(&*self.root.to_string_lossy(), spelled).into()
            }
            _ => word.into(),
        }
    }

    pub(crate) fn launch(&self) -> Result<Process, Error> {
        self.launch_words(&self.words, self.starter()?)
    }

    pub(super) fn starter(&self) -> Result<Arc<Starter>, Error> {
        let pauses = self.pauses.map(|all| if self.hides_writes { Effect::can_reach } else { all });
        Starter::new(self.sandbox(), pauses).map_err(|error| {
            Error::new(format!("cannot confine the subject: {error}")).at(Stage::Spawning)
        })
    }

    /// A bare name is looked up here, since the child would be paused at each directory that it tries.
    fn command(&self, program: &OsStr) -> Command {
        let is_bare = !program.as_encoded_bytes().contains(&b'/');
        let found = is_bare.then(|| which::which(program).ok()).flatten();
        let file = found.as_deref().map_or(program, Path::as_os_str);
        let mut command = self.sandbox().map_or_else(|| Command::new(file), |it| it.command(file));
        if command.get_program() == file {
            command.arg0(program);
        }
        command
    }

    pub(super) fn launch_words(
        &self,
        words: &[OsString],
        starter: Arc<Starter>,
    ) -> Result<Process, Error> {
        let (program, arguments) =
            words.split_first().ok_or(Error::new("the subject's command is empty"))?;
        let mut command = self.command(program);
        command
            .args(arguments.iter().map(|word| self.respelled(word)))
            .env(CLIMB_VARIABLE, "..")
            .env("TMPDIR", &self.state);
        command
            .env("PATHWARDEN_ROOT", self.respelled(self.root.as_os_str()))
            .env(STATE_VARIABLE, &self.state);
        command.envs(self.private_home.iter().cloned());
        command.envs(self.home.iter().map(|home| ("HOME", home)));
        command.envs(self.variables.iter().cloned());
        Process::spawn(command, starter).map_err(|error| {
            Error::new(format!("cannot start {}: {error}", program.display())).at(Stage::Spawning)
        })
    }
}

/// The real paths of what `--allow-write` names.
pub(crate) fn allowed_directories(settings: &Settings) -> Result<Vec<PathBuf>, Error> {
    let real = |path: &PathBuf| {
        let refuse = |error| Error::new(format!("--allow-write {}: {error}", path.display()));
        path.canonicalize().map_err(refuse)
    };
    settings.allow_write.iter().map(real).collect()
}

/// The subject's real words. An adapter that they name is written to the workspace.
fn resolve(subject: &Subject, workspace: &Workspace, root: &Path) -> Result<Vec<OsString>, Error> {
    let (root, state) = (root.to_string_lossy(), workspace.state());
    let resolve = |word: &String| -> Result<OsString, Error> {
        if word == THIS_PROGRAM {
            return Ok(env::current_exe()?.into());
        }
        if let Some((_, source)) = ADAPTERS.iter().find(|(adapter, _)| word == adapter) {
            return Ok(workspace.provide(word.trim_matches(['{', '}']), source)?.into());
        }
        if FURTHER_ADAPTERS.iter().any(|(adapter, _)| word == adapter) {
            for (name, source) in ADAPTERS.iter().chain(&FURTHER_ADAPTERS) {
                workspace.provide(name.trim_matches(['{', '}']), source)?;
            }
            return Ok(workspace.path().join(word.trim_matches(['{', '}'])).into());
        }
        Ok(word.replace("{root}", &root).replace("{state}", &state.to_string_lossy()).into())
    };
    // Braces in code are its own.
    let (words, codes) = subject.0.split_at(subject.0.len() - subject.codes().len());
    words.iter().map(resolve).chain(codes.iter().map(|code| Ok(code.into()))).collect()
}

/// The file name and the source of the adapter that `subject` names, and of those which that imports.
pub(crate) fn adapters_of(subject: &Subject) -> Vec<(&'static str, &'static str)> {
    let all = || ADAPTERS.into_iter().chain(FURTHER_ADAPTERS);
    let named = all().find(|(word, _)| subject.0.iter().any(|own| own == word));
    let Some((named, source)) = named else { return Vec::new() };
    let is_imported = |name: &str| match name.strip_suffix(".py") {
        Some(module) => {
            ["import", "from"].iter().any(|verb| source.contains(&format!("\n{verb} {module}")))
        }
        None => source.contains(&format!("\"./{name}\"")),
    };
    let files = all().map(|(word, source)| (word.trim_matches(['{', '}']), source));
    files.filter(|(name, _)| *name == named.trim_matches(['{', '}']) || is_imported(name)).collect()
}
