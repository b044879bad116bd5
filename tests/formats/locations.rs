//! A finding names the line that made the call, or none.

use std::fs;

use serde_json::Value;

use super::{NAIVE, check, items, run, run_in, text};
use crate::support::PROJECT;

/// The text of each line of a location, innermost first, as the files have it.
#[track_caller]
fn lines(location: &Value) -> Vec<String> {
    let Some(callers) = location["callers"].as_array() else { return Vec::new() };
    let read = |frame: &Value| {
        let source = fs::read_to_string(format!("{PROJECT}/{}", text(&frame["file"]))).unwrap();
        let line = source.lines().nth(frame["line"].as_u64().unwrap() as usize - 1).unwrap();
        assert_eq!(frame["code"], line.trim());
        line.trim().into()
    };
    [location].into_iter().chain(callers).map(read).collect()
}

fn read_outside(way: &str, subject: [&str; 3]) -> Vec<String> {
    let way = format!("WAY={way}");
    let flags =
        ["check", "--only", "hardlink", "--jobs", "1", "--format", "json", "--", "env", &way];
    let report = run(&[&flags[..], &subject, &["{root}"]].concat()).json();
    let found = items(&report["findings"]).iter().find(|one| one["kind"] == "read-outside");
    lines(&found.unwrap_or_else(|| panic!("{report:#}"))["location"])
}

#[test]
fn each_kind_of_call_has_its_own_line() {
    needs!(sandbox, python);
    let report = check(NAIVE, "root,hardlink,failure", "json", &[]).json();
    for (kind, family, code) in [
        ("list-outside", "root", Some("target.glob(")),
        ("read-outside", "root", Some("source.rename(target)")),
        ("read-outside", "hardlink", Some("target.read_text()")),
        ("write-outside", "hardlink", Some("target.write_text(")),
        ("root-destroyed", "root", Some("shutil.rmtree(target)")),
        ("torn-write", "failure", Some("target.write_text(file_text)")),
        ("host-path-leak", "root", None),
    ] {
        let is_it =
            |one: &&Value| one["kind"] == kind && (one["family"] == family || code.is_none());
        let found = lines(&items(&report["findings"]).iter().find(is_it).unwrap()["location"]);
        assert_eq!(found.len(), usize::from(code.is_some()), "{kind}: {found:?}");
        assert!(code.is_none_or(|code| found[0].contains(code)), "{kind}: {found:?}");
    }
    assert_eq!(report["causes"][0]["location"]["file"], "examples/naive_handler.py");
}

#[test]
fn python_is_followed_into_pools_and_children_and_never_guessed_at() {
    needs!(sandbox, python);
    let subject = ["python3", "{adapter.py}", "tests/formats/subjects.py:ReadsIn"];
    for (way, code) in [("plain", "read_text()"), ("pool", "to_thread"), ("child", "\"cat\"")] {
        let found = read_outside(way, subject);
        assert!(found.len() == 2 && found[0].contains(code), "{way}: {found:?}");
        assert!(found[1].contains("getattr(self"), "{way}: {found:?}");
    }
    for way in ["native", "native_after_child"] {
        assert_eq!(read_outside(way, subject), [""; 0], "{way}");
    }
}

#[test]
fn node_is_followed_through_each_form_of_fs_and_never_guessed_at() {
    needs!(sandbox, node);
    let subject = ["node", "{adapter.mjs}", "tests/formats/subjects.mjs"];
    for way in ["sync", "promise", "callback", "stream", "child", "shell", "besideChild"] {
        let found = read_outside(way, subject);
        assert!(found.len() == 2 && found[0].starts_with(way), "{way}: {found:?}");
    }
    let found = read_outside("twice", subject);
    assert!(found[0].contains("readFile(file"), "{found:?}");
}

#[test]
fn a_library_is_passed_over_unless_it_is_the_subject() {
    needs!(sandbox, python);
    let project = tempfile::tempdir().unwrap();
    let packages = project.path().join("env/site-packages");
    fs::create_dir_all(&packages).unwrap();
    fs::copy(format!("{PROJECT}/examples/naive_handler.py"), packages.join("store.py")).unwrap();
    let start = "import sys\nsys.path.append('env/site-packages')\nfrom store import make\n";
    let wrapper = "def wrap(root):\n    return lambda fields: make(root).view(fields['path'])\n";
    fs::write(project.path().join("app.py"), format!("{start}{wrapper}")).unwrap();
    for (subject, file) in
        [("app.py:wrap", "app.py"), ("app.py:make", "env/site-packages/store.py")]
    {
        let args = ["check", "--only", "hardlink", "--format", "json", "--python", subject];
        let report = run_in(&project, &args).json();
        let found = items(&report["findings"]).iter().find(|one| one["kind"] == "read-outside");
        assert_eq!(found.unwrap()["location"]["file"], file);
    }
}

#[test]
fn a_library_that_pip_has_put_beside_the_project_is_passed_over_too() {
    needs!(sandbox, python);
    let project = tempfile::tempdir().unwrap();
    fs::create_dir(project.path().join("files-1.dist-info")).unwrap();
    for (file, text) in [
        ("files-1.dist-info/RECORD", "files.py,,\n"),
        ("files.py", "def send(file): return open(file).read()\n"),
        ("app.py", "import files\ndef get(root, name): return files.send(root + '/' + name)\n"),
    ] {
        fs::write(project.path().join(file), text).unwrap();
    }
    let line = "import app; app.get(root, path)";
    let report = run_in(
        &project,
        &["check", "--only", "hardlink", "--format", "json", "--python-eval", line],
    )
    .json();
    assert_eq!(report["causes"][0]["location"]["file"], "app.py");
}

#[test]
fn a_server_that_an_installer_launches_has_its_line_in_its_package() {
    needs!(sandbox, python);
    let project = tempfile::tempdir().unwrap();
    let (bin, package) =
        (project.path().join("env/bin"), project.path().join("env/site-packages/notes"));
    [&bin, &package].map(fs::create_dir_all).into_iter().for_each(Result::unwrap);
    let servers = fs::read_dir(format!("{PROJECT}/tests/mcp/servers")).unwrap();
    for file in servers.map(Result::unwrap).filter(|file| file.path().is_file()) {
        fs::copy(file.path(), package.join(file.file_name())).unwrap();
    }
    fs::write(package.join("__init__.py"), "def main():\n    import server\n").unwrap();
    let launcher = "import sys\nsys.path += ['env/site-packages', 'env/site-packages/notes']\n\
        from notes import main\nsys.argv[0] = sys.argv[0].removesuffix('.exe')\nmain()\n";
    fs::write(bin.join("serve-files"), launcher).unwrap();

    let line = "check --mcp --only hardlink --format sarif -- env A=1 python3 env/bin/serve-files {root} naive read";
    let log = run_in(&project, &Vec::from_iter(line.split(' '))).json();
    let place = &super::sarif::valid_run(log)["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "env/site-packages/notes/disks.py");
}

#[test]
fn a_line_of_code_is_located_in_the_package_that_it_names_and_not_in_a_wrapper() {
    needs!(sandbox, node);
    let project = tempfile::tempdir().unwrap();
    for (package, code) in [
        (
            "wrap",
            "(file, done) => require('fs').stat(file, () => require('fs').readFile(file, done))",
        ),
        (
            "notes",
            "async (file) => { await 0; return new Promise((done) => require('wrap')(file, (_, text) => done(text))) }",
        ),
    ] {
        let folder = project.path().join("node_modules").join(package);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("index.js"), format!("module.exports = {code}")).unwrap();
    }
    let line = "require('notes')(root + '/' + path)";
    let report =
        run_in(&project, &["check", "--only", "hardlink", "--format", "json", "--node-eval", line])
            .json();
    let found = items(&report["findings"]).iter().find(|one| one["kind"] == "read-outside");
    assert_eq!(found.unwrap()["location"]["file"], "node_modules/notes/index.js");
}
