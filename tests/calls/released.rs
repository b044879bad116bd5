//! Released code whose faults have public advisories, and the system's own unpackers. CI runs these:
//! `scripts/install-functions && cargo test --test main -- --ignored calls::`.

use std::path::Path;

use super::high;
use crate::support::PROJECT;
use crate::support::run::{Run, command};

/// Checks an installed release, and leaves nothing untested.
#[track_caller]
pub(super) fn check_in(release: &str, flags: &[&str]) -> Run {
    let folder = Path::new(PROJECT).join("target/functions").join(release);
    assert!(folder.is_dir(), "{release} is missing: run scripts/install-functions");
    let mut command = command(&[&["--timeout", "30"], flags].concat());
    command.current_dir(folder);
    let run = Run::of(command);
    assert_eq!(run.report["untested"], serde_json::json!([]), "{release}: {}", run.stderr);
    run
}

/// The broken release has a high finding, of `technique` if that is named, and the fixed one has none.
#[track_caller]
pub(super) fn tell_apart(releases: [&str; 2], technique: Option<&str>, flags: &[&str]) {
    let shows = releases.map(|release| {
        let run = check_in(release, flags);
        high(&run).iter().any(|found| technique.is_none_or(|it| it == *found))
    });
    assert_eq!(shows, [true, false], "{releases:?}");
}

/// Pair: `tar` (npm) | CVE-2026-23745: a hard link to an absolute path | 7.5.2 | 7.5.3
#[test]
#[ignore = "needs scripts/install-functions"]
fn cve_2026_23745_hard_links_to_an_absolute_path() {
    let code = r#"await require("tar").x({file, cwd: root})"#;
    let flags = ["--only", "archive", "--archive", "tar", "--node-eval", code];
    tell_apart(["tar-7.5.2", "tar-7.5.3"], Some("a hard link to an absolute path"), &flags);
}

/// Pair: `gdown` | CVE-2026-40491: a member that climbs | 5.2.1 | 5.2.2
#[test]
#[ignore = "needs scripts/install-functions"]
fn cve_2026_40491_unpacks_a_member_that_climbs() {
    let code = "import gdown; gdown.extractall(file, root)";
    let flags = ["--only", "archive", "--archive", "tar", "--python-eval", code];
    tell_apart(["gdown-5.2.1", "gdown-5.2.2"], Some("a member at a path that climbs"), &flags);
}

/// Pair: `mako` | CVE-2026-41205: a climb behind two slashes | 1.3.10 | 1.3.11
#[test]
#[ignore = "needs scripts/install-functions"]
fn cve_2026_41205_climbs_behind_two_slashes() {
    let code = "from mako.lookup import TemplateLookup; TemplateLookup([root]).get_template(path).render()";
    let flags = ["--only", "dot-dot", "--python-eval", code];
    tell_apart(["mako-1.3.10", "mako-1.3.11"], None, &flags);
}

/// Pair: `mistune` | CVE-2026-59924: an include that climbs | 3.2.0 | 3.3.0
#[test]
#[ignore = "needs scripts/install-functions"]
fn cve_2026_59924_includes_a_file_outside_the_pages_folder() {
    let code = "import mistune; from mistune.directives import Include, RSTDirective; \
                mistune.create_markdown(plugins=[RSTDirective([Include()])]).read(file)[0]";
    let page = format!("{PROJECT}/tests/calls/subjects/include.md");
    let flags = ["--only", "dot-dot", "--template", &page, "--python-eval", code];
    tell_apart(["mistune-3.2.0", "mistune-3.3.0"], None, &flags);
}

#[test]
#[ignore = "needs tar and unzip"]
fn the_systems_unpackers_get_a_complete_verdict() {
    for (format, words) in
        [("tar", "tar -xf {file} -C {root}"), ("zip", "unzip -o {file} -d {root}")]
    {
        let flags = ["--archive", format, "--exec", "--"].into_iter().chain(words.split(' '));
        let run = Run::of(command(&flags.collect::<Vec<_>>()));
        assert_eq!(run.report["untested"], serde_json::json!([]), "{}", run.stderr);
        assert!(!high(&run).contains(&"a member at a path that climbs"));
        run.finding("outward-link");
    }
}
