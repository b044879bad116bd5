//! The flags that say where a report goes, and the reading of an earlier one.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::cli::ignore_closed_pipe;
use crate::harness::printable::printable;
use crate::harness::{Format, Report};

#[derive(clap::Args)]
pub struct ReportFlags {
    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write the report here instead of to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl ReportFlags {
    /// Fails now, rather than after a long run, if the report has nowhere to go. An older report
    /// there is emptied, so that it cannot pass for this run's, unless it is this run's `input`.
    pub fn prepare(&self, input: Option<&Path>) -> Result<(), String> {
        let Some(path) = &self.output else { return Ok(()) };
        let parent = path.parent().filter(|parent| *parent != "").unwrap_or(".".as_ref());
        match (path.is_dir(), parent.is_dir()) {
            (true, _) => Err(unwritable(path, "it is a directory")),
            (_, false) => Err(unwritable(path, "its directory does not exist")),
            _ if !path.is_file() || input.is_some_and(|input| is_same_file(input, path)) => Ok(()),
            _ => fs::write(path, "").map_err(|error| unwritable(path, &error.to_string())),
        }
    }

    pub fn write(&self, report: &Report) -> Result<(), Box<dyn Error>> {
        let text = report.render(self.format);
        if let Some(path) = &self.output {
            return Ok(fs::write(path, text).map_err(|error| unwritable(path, &error.to_string()))?);
        }
        Ok(ignore_closed_pipe(io::stdout().write_all(text.as_bytes()))?)
    }
}

fn unwritable(path: &Path, cause: &str) -> String {
    printable(&format!("cannot write {}: {cause}", path.display()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one) == identity(other)
}

pub fn read_report<T>(path: &Path, read: fn(&[u8]) -> Result<T, String>) -> Result<T, String> {
    let report = fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| read(&bytes));
    report.map_err(|cause| printable(&format!("cannot read {}: {cause}", path.display())))
}
