//! Ordinary life, and bad input.

use std::collections::HashSet;
use std::fs;

use super::*;

#[test]
fn a_block_is_answered_at_once_and_the_end_of_input_exits_0() {
    let parent = tempfile::tempdir().unwrap();
    let root = parent.path().join("new/memories");
    let mut server = Piped::serve(&root, &[]);
    assert_eq!(
        server
            .ask(&json!({"type": "tool_use", "id": "t1", "name": "memory", "input": create("x")})),
        json!({
            "type": "tool_result", "tool_use_id": "t1", "is_error": false,
            "content": "File created successfully at: /memories/f.md",
        })
    );
    assert_eq!(server.ask(&create("y"))["is_error"], true);
    assert_eq!(server.exit_code(), Some(0));
    assert_eq!(fs::read(root.join("f.md")).unwrap(), b"x");
}

#[test]
fn the_flags_reach_the_handler() {
    let root = tempfile::tempdir().unwrap();
    let flags = ["--overwrite", "--max-file-bytes", "3", "--rules", "portable"];
    let mut server = Piped::serve(root.path(), &flags);
    let device = json!({"command": "create", "path": "/memories/nul", "file_text": ""});
    for (request, is_error) in
        [(create("a"), false), (create("abc"), false), (create("abcd"), true), (device, true)]
    {
        assert_eq!(server.ask(&request)["is_error"], is_error, "{request}");
    }
}

#[test]
fn four_processes_that_insert_200_lines_each_leave_all_800() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("f.md"), "").unwrap();
    std::thread::scope(|scope| {
        for process in 0..4 {
            let mut server = Piped::serve(root.path(), &[]);
            scope.spawn(move || {
                for line in 0..200 {
                    let reply = server.ask(&json!({
                        "command": "insert", "path": "/memories/f.md",
                        "insert_line": 0, "insert_text": format!("{process}-{line}"),
                    }));
                    assert_eq!(reply["is_error"], false, "{reply}");
                }
            });
        }
    });
    let text = fs::read_to_string(root.path().join("f.md")).unwrap();
    assert_eq!(text.lines().collect::<HashSet<_>>().len(), 800);
}

#[test]
#[cfg(target_os = "linux")]
fn huge_requests_and_files_take_bounded_memory() {
    let root = tempfile::tempdir().unwrap();
    fs::File::create(root.path().join("one-line.md")).unwrap().set_len(200 << 20).unwrap();
    let mut server = Piped::serve(root.path(), &[]);
    for (line, is_error) in [
        ("x".repeat(80 << 20), true),
        (format!(r#"{{"view_range":[{}0]}}"#, "0,".repeat((8 << 20) - 20)), true),
        (format!(r#"{{{}"a":0}}"#, r#""path":[0,0],"#.repeat(1 << 19)), true),
        (r#"{"command":"view","path":"/memories/one-line.md"}"#.into(), false),
    ] {
        assert!(server.ask_line(line).contains(&format!("\"is_error\":{is_error}")));
    }
    let status = fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_matches([' ', '\t', 'k', 'B']).parse::<u32>().unwrap() < 64 << 10, "{peak}");
}

#[test]
fn a_closed_output_ends_the_program_quietly() {
    let root = tempfile::tempdir().unwrap();
    let serve = ["serve", "--root", root.path().to_str().unwrap()];
    for (arguments, code) in [(&serve[..], 0), (&["validate"], 2)] {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        // Another test's child may hold the pipe for a moment, so write until it breaks.
        while child.stdin.as_mut().unwrap().write_all(b"{}\n").is_ok() {}
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(code), &b""[..]));
    }
}
