//! The flags that name a subject, and say how it is run.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::harness::settings::Settings;
use crate::harness::subject::Subject;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("adapter").args(["python", "node"]).conflicts_with("command"))]
pub struct SubjectFlags {
    /// Test a Python handler. FACTORY takes the root; MODULE may be a file
    #[arg(long, value_name = "MODULE:FACTORY")]
    python: Option<String>,
    /// Test a JavaScript handler. The file's default export takes the root
    #[arg(long, value_name = "FILE")]
    node: Option<String>,
    /// What runs --python or --node, such as tsx [default: the virtual environment's, or PATH's]
    #[arg(long, value_name = "CMD", requires = "adapter")]
    interpreter: Option<String>,
    /// How long a reply may take. The first gets 10 s more
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "5")]
    timeout: Duration,
    /// Let the subject write in this directory too
    #[arg(long, value_name = "DIR")]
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
    /// A handler that speaks JSON Lines. {root} becomes the directory to serve as /memories, and
    /// {state} one for a database or a log
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

impl SubjectFlags {
    /// From now on, Ctrl-C ends the run cleanly. `default` is the subject if the flags name none.
    pub fn settings(self, default: Subject) -> Result<Settings, Box<dyn Error>> {
        let interpreter = self.interpreter.as_deref();
        let subject = match (&self.python, &self.node) {
            (Some(target), _) => Subject::python(target, interpreter),
            (_, Some(file)) => Subject::node(file, interpreter),
            _ if self.command.is_empty() => default,
            _ => Subject(self.command),
        };
        let settings = Settings {
            timeout: self.timeout,
            allow_write: self.allow_write,
            allow_net: self.allow_net,
            sandbox: !self.no_sandbox,
            seccomp: !self.no_seccomp,
            ..Settings::new(subject)
        };
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, settings.interrupted.clone())?;
        }
        Ok(settings)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
