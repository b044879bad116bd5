//! `--repro`: scripts that show a fault without pathwarden.

mod faults;
mod kinds;
mod nightly;
mod safety;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::run::{Run, command};
use crate::support::{PROJECT, process, scratch};

/// The files of one run.
struct Handed {
    run: Run,
    /// Where `check` ran, and where its scripts do.
    directory: String,
    folder: TempDir,
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

fn hand_over(arguments: &[&str]) -> Handed {
    hand_over_in(PROJECT, arguments)
}

fn hand_over_in(directory: &str, arguments: &[&str]) -> Handed {
    let folder = scratch();
    let mut check = command(&["--jobs", "1", "--repro", folder.path().to_str().unwrap()]);
    check.args(arguments).current_dir(directory);
    Handed { run: Run::of(check), directory: directory.into(), folder }
}

impl Handed {
    /// The file of the worst cause.
    #[track_caller]
    fn file(&self) -> PathBuf {
        let file = self.run.report["causes"][0]["repro"].as_str();
        file.unwrap_or_else(|| panic!("{:#} {}", self.run.report, self.run.stderr)).into()
    }

    #[track_caller]
    fn text(&self) -> String {
        fs::read_to_string(self.file()).unwrap()
    }

    /// What that script prints. With no `command`, it starts the subject that it was made from.
    #[track_caller]
    fn exits(&self, code: i32, command: &[&str]) -> String {
        self.exits_in(&self.directory, code, command)
    }

    #[track_caller]
    fn exits_in(&self, directory: &str, code: i32, command: &[&str]) -> String {
        assert!(self.text().starts_with("#!"), "{}", self.text());
        assert!(!self.text().contains(crate::support::PROGRAM));
        let (mut script, temporary) = (process("python3"), scratch());
        // With these flags, Python finds its standard library and nothing else.
        script.args(["-I", "-S"]).arg(self.file()).args((!command.is_empty()).then_some("--"));
        script.args(command).current_dir(directory).env("TMPDIR", temporary.path());
        let output = script.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{}: {said}", self.file().display());
        assert_eq!(temporary.path().read_dir().unwrap().count(), 0, "it left files");
        said
    }

    /// The script shows the fault, and none once `fixed` starts the subject.
    #[track_caller]
    fn tells_from(&self, fixed: &[&str]) -> String {
        self.exits(0, fixed);
        self.exits(1, &[])
    }
}
