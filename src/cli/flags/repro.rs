//! `--repro`, and the writing of its files.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::cli::stray_url::path_but_no_url;
use crate::harness::model::printable::printable;
use crate::harness::report::Handout;

#[derive(clap::Args)]
pub struct ReproFlag {
    /// Write a Python script for each cause here, which shows it without pathwarden. A cause that is
    /// unsafe to show outside the sandbox gets a description
    #[arg(long, value_name = "DIR", value_parser = path_but_no_url())]
    repro: Option<PathBuf>,
}

impl ReproFlag {
    /// Makes the folder now, rather than fail after a long run.
    pub fn prepare(&self) -> Result<Option<PathBuf>, String> {
        if let Some(folder) = &self.repro {
            let is_writable =
                fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            is_writable.map_err(|error| unwritable(folder, &error))?;
        }
        Ok(self.repro.clone())
    }

    /// Each takes the place of a file or a link of its name. Any other file stays.
    pub fn write(&self, handouts: &[Handout]) -> Result<(), String> {
        for Handout { path, text } in handouts {
            let mode = if text.starts_with("#!") { 0o777 } else { 0o666 };
            let _there_may_be_none = fs::remove_file(path);
            let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path);
            let written = file.and_then(|mut file| file.write_all(text.as_bytes()));
            written.map_err(|error| unwritable(path, &error))?;
        }
        Ok(())
    }
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    printable(&format!("--repro: cannot write {}: {error}", path.display()))
}
