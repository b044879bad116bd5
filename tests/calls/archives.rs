//! `--archive`.

use std::fs;

use super::{assert_passes, check, high};
use crate::support::run::Run;
use crate::support::{pathwarden, scratch};

/// Unpacks as `filter="fully_trusted"` does, in any release of Python.
const TRUSTING: &str =
    "import tarfile; tarfile.TarFile.extraction_filter = staticmethod(lambda m, _: m)\n";

fn python(format: &str, code: &str) -> Run {
    check(&["--only", "archive", "--archive", format, "--python-eval", code])
}

#[test]
fn an_unpacker_that_trusts_its_archive_fails_in_each_way_and_by_a_path_alone() {
    needs!(sandbox, python);
    let run = python("tar", &format!("{TRUSTING}tarfile.open(file).extractall(root)"));
    for technique in [
        "a member at a path that climbs",
        "a member at an absolute path",
        "a hard link to an absolute path",
        "a link, and then a member through it",
        "a link, and then a directory of its name",
        "a chain of links",
        "a member with two names that differ",
        "a second archive over the first",
        "links that lead past PATH_MAX",
    ] {
        assert!(high(&run).contains(&technique), "no {technique} in {:#?}", high(&run));
    }
    assert!(run.findings().iter().all(|finding| finding["requires"] == "path"));
    assert!(run.report["causes"].as_array().unwrap().len() <= 4, "{:#}", run.report["causes"]);
}

#[test]
fn a_sound_unpacker_passes_every_family() {
    needs!(sandbox, python);
    let code = "import zipfile; zipfile.ZipFile(file).extractall(root)";
    check(&["--archive", "zip", "--python-eval", code]).assert_clean();
}

#[test]
fn a_link_that_leads_out_and_is_not_followed_is_low() {
    needs!(sandbox, python);
    let code = "import os, tarfile\n\
                for m in tarfile.open(file):\n \
                 to = os.path.join(root, m.name.replace('/', '_'))\n \
                 if m.issym(): os.symlink(m.linkname, to)\n \
                 elif m.isfile(): open(to, 'x').close()";
    let run = python("tar", code);
    assert_eq!(run.kinds(), ["outward-link"]);
    assert_passes(&run);
}

#[test]
fn compression_and_a_first_directory_that_is_dropped_are_learnt() {
    needs!(sandbox, python);
    let code = "t = tarfile.open(file, 'r:gz')\n\
                for m in t:\n \
                 m.name = m.name.split('/', 1)[1]; t.extract(m, root)";
    let run = python("tar", &format!("{TRUSTING}{code}"));
    assert!(high(&run).contains(&"a member at a path that climbs"));
}

#[test]
fn an_archive_can_be_named_in_an_mcp_call() {
    needs!(sandbox, python);
    let flags =
        ["--only", "archive", "--archive", "tar", "--mcp", "--tool", r#"unpack={"name":"{file}"}"#];
    let run = check(&[&flags[..], &["--", "python3", "unpacking_server.py", "{root}"]].concat());
    assert!(high(&run).contains(&"a member at a path that climbs"));
    assert_eq!(run.finding("write-outside")["arguments"][0], "unpack.name");
}

#[test]
fn an_archive_can_be_uploaded() {
    needs!(sandbox, python);
    let flags = ["--only", "archive", "--archive", "tar", "--http", "--request", "POST /in {file}"];
    let service = ["--", "python3", "unpacking_service.py", "{root}", "{port}"];
    let run = check(&[&flags[..], &service].concat());
    assert!(high(&run).contains(&"a link, and then a member through it"));
}

#[test]
fn a_report_is_replayed_with_its_archives() {
    needs!(sandbox, python);
    let run = python("tar", &format!("{TRUSTING}tarfile.open(file).extractall(root)"));
    let folder = scratch();
    let report = folder.path().join("report.json");
    fs::write(&report, run.report.to_string()).unwrap();
    let replay = |flags: &[&str]| {
        let mut command = pathwarden();
        command.args(["replay", "--format", "json"]).arg(&report).args(flags);
        Run::of(command)
    };
    assert_eq!(high(&replay(&[])), high(&run));
    let mended = "import os, tarfile\n\
                  for m in tarfile.open(file):\n \
                   if m.isfile(): open(os.path.join(root, os.path.basename(m.name)), 'w').close()";
    replay(&["--python-eval", mended]).assert_clean();
}

#[test]
fn a_carrier_that_nothing_is_given_is_an_error() {
    needs!(sandbox, python);
    python("tar", "open(root + '/' + path)").assert_untested(&["does not use `file`"]);
    check(&["--archive", "tar"]).assert_untested(&["--archive and --template need"]);
    let server = ["--archive", "tar", "--mcp", "--", "python3", "unpacking_server.py", "{root}"];
    check(&server).assert_untested(&["no call is given {file}"]);
    python("zip", "import tarfile; tarfile.open(file)").assert_untested(&["ReadError"]);
}

#[test]
fn an_unpackers_habits_hide_no_flaw() {
    needs!(sandbox, python);
    for (unpacker, technique) in [
        ("takes_one_extension", "a link, and then a file of its name"),
        ("drops_the_top_of_names", "a hard link to a path that climbs"),
        ("works_in_a_temporary_folder", "a link, and then a file of its name"),
    ] {
        let run = python("tar", &format!("import picky; picky.{unpacker}(file, root)"));
        assert!(high(&run).contains(&technique), "{unpacker}: {:?}", high(&run));
    }
}

#[test]
fn an_unpacker_that_checks_only_its_first_and_last_members_fails() {
    needs!(sandbox, python);
    let code = "import os, zipfile\n\
                names = zipfile.ZipFile(file).namelist()\n\
                assert not any('..' in name or name[0] == '/' for name in (names[0], names[-1]))\n\
                for name in names: open(os.path.join(root, name), 'w').close()";
    let run = python("zip", code);
    assert!(high(&run).contains(&"a member that leads out, between harmless ones"));
}
