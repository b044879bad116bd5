//! The flags that name a subject, and say how it is run.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::call::CallFlags;
use super::function::FunctionFlags;
use super::http::HttpFlags;
use super::preparation::PreparationFlags;
use super::verbosity::Verbosity;
use crate::cli::stray_url::path_but_no_url;
use crate::harness::model::interface::Interface;
use crate::harness::model::mcp::Mcp;
use crate::harness::model::settings::Settings;
use crate::harness::model::subject::Subject;
use crate::lab::os::sandbox::NEWEST_LANDLOCK;

const NO_COMMAND: &str = "no command follows `--`. Is a variable unset?";
const NO_FUNCTION: &str =
    "--function needs the function: --python MODULE:NAME, --node FILE[:EXPORT] or -- CMD";

#[derive(clap::Args)]
#[command(next_help_heading = "MCP servers and memory handlers")]
#[command(group = clap::ArgGroup::new("adapter").args(["python", "node"]).conflicts_with("command"))]
pub struct SubjectFlags {
    /// Test an MCP server that CMD starts on standard input and output, and not a handler
    #[arg(long, group = "interface", requires = "command", conflicts_with = "adapter")]
    mcp: bool,
    /// Call only these tools of the server. NAME={"path":"{path}"} gives a tool's arguments
    #[arg(long, value_name = "NAME[=JSON]", requires = "mcp")]
    tool: Vec<String>,
    /// Test a Python handler. FACTORY takes the root; MODULE may be a file
    #[arg(long, value_name = "MODULE:FACTORY")]
    python: Option<String>,
    /// Test a JavaScript handler. The file's default export takes the root
    #[arg(long, value_name = "FILE")]
    node: Option<String>,
    /// What runs --python, --node or a line of code, such as tsx [default: the virtual environment's, or PATH's]
    #[arg(long, value_name = "CMD", requires = "adapter")]
    interpreter: Option<String>,
    #[command(flatten, next_help_heading = "Web services")]
    http: HttpFlags,
    #[command(flatten, next_help_heading = "Calls, programs and archives")]
    call: CallFlags,
    #[command(flatten, next_help_heading = "One function")]
    function: FunctionFlags,
    #[command(flatten, next_help_heading = "Running the subject")]
    preparation: PreparationFlags,
    #[command(flatten)]
    verbosity: Verbosity,
    /// How long a reply may take
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "5")]
    timeout: Duration,
    /// How long the first reply may take [default: 60, or 10 more than a longer --timeout]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start_timeout: Option<Duration>,
    /// Let the subject write in this directory too
    #[arg(long, value_name = "DIR", value_parser = path_but_no_url())]
    allow_write: Vec<PathBuf>,
    /// Let the subject reach servers. Probes delete memories, so point it at a test server
    #[arg(long)]
    allow_net: bool,
    /// Run the subject unconfined, and skip the probes that delete or move the root
    #[arg(long)]
    no_sandbox: bool,
    /// Behave as on a kernel without seccomp, so that tests reach that fallback
    #[arg(long, hide = true)]
    no_seccomp: bool,
    /// Use no more of Landlock than this version has, so that tests stand for older kernels. 0 is none
    #[arg(long, hide = true, default_value_t = NEWEST_LANDLOCK)]
    landlock: u32,
    /// What starts the server or the program. With no flag for its kind, a memory handler that speaks
    /// JSON Lines. {root} becomes the directory to stay in, and {state} one for a database or a log
    #[arg(last = true, value_name = "CMD", help_heading = None)]
    command: Vec<String>,
}

impl SubjectFlags {
    /// From now on, Ctrl-C ends the run cleanly. `default` is the subject if the flags name none,
    /// and `interface` its kind if they name none.
    pub fn settings(
        self,
        default: Subject,
        interface: Interface,
    ) -> Result<Settings, Box<dyn Error>> {
        let interface = match self.function.function(&interface) {
            Some(function) => Interface::Function(function),
            None if self.call.names_a_call() => Interface::Call,
            // A report's own tools hold for `replay`, unless others are named.
            None if self.mcp
                && !(self.tool.is_empty() && matches!(interface, Interface::Mcp(_))) =>
            {
                Interface::Mcp(Mcp { tools: self.tool, http: None })
            }
            None => interface,
        };
        let interface = self.http.apply(interface, self.mcp)?;
        let interpreter = self.interpreter.as_deref();
        let subject = match (&self.python, &self.node) {
            (Some(target), _) => Subject::python(target, interpreter),
            (_, Some(file)) => Subject::node(file, interpreter),
            _ if let Some(code) = self.call.code(interpreter) => code,
            // `-- $UNSET` must not pass for a run with no subject.
            _ if self.command.is_empty()
                && default == Subject::built_in()
                && std::env::args_os().any(|word| word == "--") =>
            {
                return Err(NO_COMMAND.into());
            }
            _ if self.command.first().is_some_and(String::is_empty) => {
                return Err(NO_COMMAND.into());
            }
            _ if self.command.is_empty() => default,
            _ => Subject(self.command),
        };
        let subject = match &interface {
            Interface::Function(_) if subject == Subject::built_in() => {
                return Err(NO_FUNCTION.into());
            }
            Interface::Function(_) => subject.for_function(),
            _ => subject,
        };
        self.verbosity.start_logging();
        let PreparationFlags { fixture, setup, before } = self.preparation;
        let settings = Settings {
            carrier: self.call.carrier()?,
            interface,
            fixture,
            setup,
            before,
            timeout: self.timeout,
            start_timeout: self.start_timeout,
            allow_write: self.allow_write,
            allow_net: self.allow_net,
            sandbox: !self.no_sandbox,
            tracing: !self.no_seccomp,
            newest_landlock: self.landlock.min(NEWEST_LANDLOCK),
            ..Settings::new(subject)
        };
        for signal in [SIGINT, SIGQUIT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, settings.interrupted.clone())?;
        }
        Ok(settings)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
