//! Each sort of fault that a script can see, on memory handlers.

use super::{Handed, hand_over, words};

const SOUND: &str = "python3 {adapter.py} tests/subjects/sound_files.py:Descriptors {root}";

fn flawed(subject: &str, family: &str) -> Handed {
    hand_over(&["--only", family, "--python", &format!("tests/subjects/flawed_{subject}")])
}

#[test]
fn each_way_out_of_the_root_is_shown_until_it_is_closed() {
    needs!(sandbox, python);
    for (subject, family, said) in [
        ("climbs.py:ReadsThenRefuses", "dot-dot", "outside the root, was read"),
        ("climbs.py:UncheckedDelete", "dot-dot", "outside the root, was removed"),
        ("links.py:ListsThroughLinks", "symlink", "FAULT"),
        ("links.py:AcceptsHardLinks", "hardlink", "holds the content of a file outside"),
    ] {
        let printed = flawed(subject, family).tells_from(&words(SOUND));
        assert!(printed.contains(said), "{subject}: {printed}");
    }
}

#[test]
fn a_fix_of_one_argument_or_of_one_spelling_is_not_enough() {
    needs!(sandbox, python);
    let project = crate::support::scratch();
    let write = |read: &str, save: &str| {
        let source = format!(
            "import os\nfrom os.path import join\n\
             def dots(root, path):\n assert '..' not in path; return join(root, path)\n\
             def sound(root, path):\n \
              if '..' in path or path[0] == '/' and not path.startswith(root + '/'): open(root + '.log', 'a'); raise OSError\n \
              return join(root, path)\n\
             def read(root, path): return open({read}(root, path)).read()\n\
             def save(root, path): open({save}(root, path), 'w').close()\n"
        );
        std::fs::write(project.path().join("app.py"), source).unwrap();
    };
    write("join", "join");
    let lines = ["import app; app.read(root, path)", "import app; app.save(root, path)"];
    let flags =
        ["--only", "dot-dot,absolute", "--python-eval", lines[0], "--python-eval", lines[1]];
    let handed = super::hand_over_in(project.path().to_str().unwrap(), &flags);
    for (read, save, code) in
        [("sound", "join", 1), ("join", "sound", 1), ("dots", "dots", 1), ("sound", "sound", 0)]
    {
        write(read, save);
        handed.exits(code, &[]);
    }
}

#[test]
fn a_new_file_outside_with_a_fixed_name_is_no_log_if_it_holds_the_text() {
    needs!(sandbox, python);
    let saves = "import os; file = os.path.join(root, path); os.path.exists(file); \
        open(os.path.dirname(file) + '/saved.json', 'w').write(text)";
    let handed = hand_over(&["--only", "dot-dot", "--python-eval", saves]);
    assert!(handed.exits(1, &[]).contains("saved.json, outside the root, was"));
}

#[test]
fn a_script_names_the_arguments_that_it_does_not_try() {
    needs!(sandbox, python);
    let printed = flawed("manners.py:HostPathInSystemErrors", "protocol").exits(0, &words(SOUND));
    assert!(printed.contains("Check these by hand"), "{printed}");
}

#[test]
fn faults_inside_the_root_are_shown_too() {
    needs!(sandbox, python);
    for (subject, family, said) in [
        ("manners.py:RefusesPercent", "ordinary", "FAULT"),
        ("manners.py:LooseFiles", "ordinary", "was given mode 0644"),
        ("manners.py:CrashesOnLongPath", "limits", "the subject ended"),
        ("manners.py:HostPathInSystemErrors", "protocol", "the root's real path"),
        ("keys.py:FoldsCase", "keys", "FAULT"),
    ] {
        let printed = flawed(subject, family).tells_from(&words(SOUND));
        assert!(printed.contains(said), "{subject}: {printed}");
    }
}

#[test]
fn a_script_for_a_race_says_how_often_it_won() {
    needs!(sandbox, python);
    let slow = "--mcp --timeout 30 --only race -- python3 -B tests/repro/slow_server.py {root}";
    let printed = hand_over(&words(slow)).exits(1, &[]);
    assert!(printed.contains("The race was won "), "{printed}");

    let slow = slow.replace("race", "concurrency");
    let printed = hand_over(&words(&slow)).exits(1, &[]);
    assert!(printed.contains("acknowledged, and then lost"), "{printed}");
}

#[test]
fn a_write_that_is_cut_short_is_shown() {
    needs!(sandbox, python);
    let handed = flawed("keeping.py:EditsInPlace", "failure");
    assert!(handed.tells_from(&words(SOUND)).contains("has lost its old text"));
}

#[test]
fn a_fault_that_needs_a_past_is_shown() {
    needs!(sandbox, python);
    for (subject, family, said) in [
        ("SweepsBackups", "start-up", "and None after it"),
        ("ReplacesBadBytes", "user-files", "before the last step"),
        ("CachesLargeViews", "user-files", "and is shown as"),
        ("IndexesThroughLinks", "start-up", "outside the root, was read"),
    ] {
        let printed = flawed(&format!("time.py:{subject}"), family).tells_from(&words(SOUND));
        assert!(printed.contains(said), "{subject}: {printed}");
    }
}
