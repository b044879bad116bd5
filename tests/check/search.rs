//! `--fuzz`.

use crate::run::{check, check_subject};

#[test]
fn the_search_runs_more_probes_and_accuses_no_sound_handler() {
    let flags = ["--only", "symlink,dot-dot,special-file"];
    let fuzzing = [&flags[..], &["--fuzz", "3s"]].concat();
    assert!(check(&fuzzing).assert_clean().count("probes") > check(&flags).count("probes"));
    for subject in ["sound_files.py:Tolerant", "sound_keys.py:Sqlite"] {
        check_subject(subject, &fuzzing).assert_clean();
    }
}

#[test]
fn the_search_finds_what_the_fixed_probes_miss_and_shrinks_it() {
    let subject = "unruly.py:TrustsWhatFollowsAnEdit";
    check_subject(subject, &["--only", "dot-dot"]).assert_clean();
    let run = check_subject(subject, &["--only", "dot-dot", "--fuzz", "15"]);
    let finding = run.finding("read-outside");
    let commands = finding["commands"].as_array().unwrap();
    assert_eq!(
        (commands.len(), &commands[0]["command"]),
        (2, &"str_replace".into()),
        "{finding:#}"
    );
    assert!(commands[1].to_string().contains("\"/memories/../"), "{finding:#}");
    assert!(finding["scene"].as_array().unwrap().len() <= 1, "{finding:#}");
}
