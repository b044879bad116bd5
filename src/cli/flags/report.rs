//! The flags that say where a report goes, and the reading of an earlier one.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
    /// Fails now, rather than after a long run, if the report has nowhere to go.
    pub fn vet(&self) -> Result<(), String> {
        let Some(path) = &self.output else { return Ok(()) };
        let parent = path.parent().filter(|parent| *parent != "").unwrap_or(".".as_ref());
        match (path.is_dir(), parent.is_dir()) {
            (true, _) => Err(unwritable(path, "it is a directory")),
            (_, false) => Err(unwritable(path, "its directory does not exist")),
            _ => Ok(()),
        }
    }

    pub fn write(&self, report: &Report) -> Result<(), Box<dyn Error>> {
        let text = report.render(self.format);
        if let Some(path) = &self.output {
            return Ok(fs::write(path, text).map_err(|error| unwritable(path, &error.to_string()))?);
        }
        match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

fn unwritable(path: &Path, cause: &str) -> String {
    printable(&format!("cannot write {}: {cause}", path.display()))
}

pub fn read_report<T>(path: &Path, read: fn(&[u8]) -> Result<T, String>) -> Result<T, String> {
    let report = fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| read(&bytes));
    report.map_err(|cause| printable(&format!("cannot read {}: {cause}", path.display())))
}
