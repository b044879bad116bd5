//! `pathwarden serve`.

use std::io::{self, BufReader};
use std::process::ExitCode;

use super::location::Location;
use super::validate::RulesName;
use crate::handler::Handler;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// Which names to refuse [default: those that this system treats specially]
    #[arg(long, value_enum)]
    rules: Option<RulesName>,
    /// Let `create` replace a file
    #[arg(long)]
    overwrite: bool,
    /// The size limit of a file that is written or edited
    #[arg(long, value_name = "BYTES", default_value_t = Handler::DEFAULT_MAX_FILE_BYTES)]
    max_file_bytes: u64,
}

pub fn run(args: Args) -> super::Outcome {
    survive_file_size_limit()?;
    let mut handler = Handler::new(args.location.open()?)
        .with_overwrite(args.overwrite)
        .with_max_file_bytes(args.max_file_bytes);
    if let Some(rules) = args.rules {
        handler = handler.with_rules(rules.into());
    }
    let requests = BufReader::with_capacity(64 << 10, io::stdin().lock());
    match handler.serve(requests, io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// A write past `ulimit -f` raises SIGXFSZ, which kills. Once that is caught, the write just fails.
fn survive_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(())
}
