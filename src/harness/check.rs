//! The way in from Rust.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::model::carrier::Carrier;
use super::model::error::Error;
use super::model::function::{Function, Shape};
use super::model::interface::Interface;
use super::model::kind::Severity;
use super::model::mcp::Mcp;
use super::model::settings::Settings;
use super::model::subject::Subject;
use super::report::{Gate, Report};
use super::run;
use crate::fuzz::{Format, Misreading};

/// A run of the harness. Each method matches the flag of `pathwarden check` that has its name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Check {
    settings: Settings,
    max_time: Option<Duration>,
    accept_untested: Option<Vec<String>>,
}

impl Check {
    /// `command` is a program and its arguments. In them, `{root}` becomes the directory to serve
    /// as `/memories`, and `{state}` one for a database or a log.
    pub fn new(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Settings::new(Subject(command.into_iter().map(Into::into).collect())))
    }

    fn of(settings: Settings) -> Self {
        Self { settings, max_time: None, accept_untested: None }
    }

    /// The subject is an MCP server on standard input and output, and not a handler.
    pub fn mcp(mut self) -> Self {
        if !matches!(self.settings.interface, Interface::Mcp(_)) {
            self.settings.interface = Interface::Mcp(Mcp::default());
        }
        self
    }

    /// Calls only the tools of an MCP server that are named in this way. `tool` is a name, or
    /// `NAME={"path":"{path}"}` with its arguments. It implies [`mcp`](Self::mcp).
    pub fn tool(self, tool: impl Into<String>) -> Self {
        let mut check = self.mcp();
        if let Interface::Mcp(Mcp { tools, .. }) = &mut check.settings.interface {
            tools.push(tool.into());
        }
        check
    }

    /// Tests lines of Python, each of which uses `root` and `path`, or `root` and `file`.
    pub fn python_eval(codes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let codes: Vec<String> = codes.into_iter().map(Into::into).collect();
        Self::of(Settings::new(Subject::python_eval(&codes, None))).exec()
    }

    /// The same for JavaScript.
    pub fn node_eval(codes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let codes: Vec<String> = codes.into_iter().map(Into::into).collect();
        Self::of(Settings::new(Subject::node_eval(&codes, None))).exec()
    }

    /// The command is started for each call, with `{path}` or `{file}` in its words.
    pub fn exec(mut self) -> Self {
        self.settings.interface = Interface::Call;
        self
    }

    /// `{file}` is an archive that the subject unpacks into the root.
    pub fn archive(mut self, format: Format) -> Self {
        self.settings.carrier = Some(Carrier::archive(format));
        self
    }

    /// `{file}` is a copy of `file`, with each path in place of its `{path}`.
    ///
    /// # Errors
    ///
    /// If `file` cannot be read as UTF-8 text, or has no `{path}`.
    pub fn template(mut self, file: impl AsRef<Path>) -> Result<Self, Error> {
        self.settings.carrier = Some(Carrier::template(file.as_ref()).map_err(Error::new)?);
        Ok(self)
    }

    /// Tests a Python function, named as `MODULE:NAME`, where the module may be a file.
    pub fn python_function(shape: Shape, target: &str) -> Self {
        Self::of(Settings::new(Subject::python(target, None).for_function())).function(shape)
    }

    /// Tests a JavaScript function, named as `FILE` or `FILE:EXPORT`.
    pub fn node_function(shape: Shape, target: &str) -> Self {
        Self::of(Settings::new(Subject::node(target, None).for_function())).function(shape)
    }

    /// The command serves one function of this shape, in the line format for functions.
    pub fn function(mut self, shape: Shape) -> Self {
        self.settings.interface = Interface::Function(Function::new(shape));
        self
    }

    /// What the caller does with the function's result.
    ///
    /// # Panics
    ///
    /// If the subject is no function. So do the next three.
    #[track_caller]
    pub fn then(mut self, misreadings: impl IntoIterator<Item = Misreading>) -> Self {
        self.as_function().then.extend(misreadings);
        self
    }

    /// Judges the function by Windows' rules.
    #[track_caller]
    pub fn windows(mut self) -> Self {
        self.as_function().windows = true;
        self
    }

    /// The function takes its two arguments the other way round.
    #[track_caller]
    pub fn swap(mut self) -> Self {
        self.as_function().swap = true;
        self
    }

    /// An input that the function accepts, if it takes only some.
    #[track_caller]
    pub fn example(mut self, input: impl Into<String>) -> Self {
        self.as_function().example = Some(input.into());
        self
    }

    #[track_caller]
    fn as_function(&mut self) -> &mut Function {
        let Interface::Function(function) = &mut self.settings.interface else {
            panic!("pathwarden: this is for a function, so call `Check::function` first");
        };
        function
    }

    /// Runs only these families, such as `symlink`.
    pub fn only(mut self, families: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.only.extend(families.into_iter().map(Into::into));
        self
    }

    /// The same seed gives the same probes. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// How long a reply may take. The default is 5 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// How long the first reply may take. The default is 60 seconds.
    pub fn start_timeout(mut self, timeout: Duration) -> Self {
        self.settings.start_timeout = Some(timeout);
        self
    }

    /// How many copies of the subject are probed at once. The default, also for 0, is one for each
    /// core and more while cores are idle, or one in all if the subject may reach servers or write elsewhere.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.settings.jobs = NonZeroUsize::new(jobs);
        self
    }

    /// After the fixed probes, goes on with generated ones for this long.
    pub fn fuzz(mut self, duration: Duration) -> Self {
        self.settings.fuzz = duration;
        self
    }

    /// Ends the run after this long. What has not run by then is untested.
    pub fn max_time(mut self, duration: Duration) -> Self {
        self.max_time = Some(duration);
        self
    }

    /// Accepts the gaps with these names, or with no names all of them, for [`Report::is_clean`].
    pub fn accept_untested(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.accept_untested.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Lets the subject write in `directory` too.
    pub fn allow_write(mut self, directory: impl Into<PathBuf>) -> Self {
        self.settings.allow_write.push(directory.into());
        self
    }

    /// Spares no probe for speed, as `--thorough` does.
    pub fn thorough(mut self) -> Self {
        self.settings.thorough = true;
        self
    }

    /// Copies the content of `folder` into the root before the subject starts.
    pub fn fixture(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.fixture = Some(folder.into());
        self
    }

    /// Runs a shell command in the root, in the sandbox, before the subject starts.
    pub fn setup(mut self, command: impl Into<String>) -> Self {
        self.settings.setup.push(command.into());
        self
    }

    /// Sends `request` first to each new process, as `--before` does.
    pub fn before(mut self, request: impl Into<String>) -> Self {
        self.settings.before.push(request.into());
        self
    }

    /// Lets the subject reach servers. Probes delete memories, so point it at a test server.
    pub fn allow_net(mut self) -> Self {
        self.settings.allow_net = true;
        self
    }

    /// Starts the subject and probes it.
    ///
    /// # Errors
    ///
    /// Fails if the subject could not be tested: it is missing, silent, refuses everything or
    /// prints rubbish, or the machine has no sandbox.
    pub fn run(&self) -> Result<Report, Error> {
        let deadline = self.max_time.and_then(|time| Instant::now().checked_add(time));
        let run::Finished { mut report, stopped_by, .. } =
            run::run(&Settings { deadline, ..self.settings.clone() }, &|_| {})?;
        report.set_gate(Gate {
            accept_untested: self.accept_untested.clone(),
            ..Gate::at(Severity::Medium)
        });
        match stopped_by {
            Some(error) if !error.is_interruption() && report.findings().is_empty() => Err(error),
            _ => Ok(report),
        }
    }
}
