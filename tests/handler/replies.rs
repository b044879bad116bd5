//! The documented replies, to the letter.

use super::*;

#[test]
fn successes_use_the_documented_words() {
    on_each_store(|bench| {
        for (input, reply) in [
            (
                create("/memories/a/b.md", "one\ntwo\n"),
                "File created successfully at: /memories/a/b.md",
            ),
            (
                view("/memories/a/b.md"),
                "Here's the content of /memories/a/b.md with line numbers:\n     1\tone\n     2\ttwo",
            ),
            (
                replace("/memories/a/b.md", "two", "2"),
                "The memory file has been edited.\n     1\tone\n     2\t2",
            ),
            (insert("/memories/a/b.md", 0, "zero\n"), "The file /memories/a/b.md has been edited."),
            (
                rename("/memories/a", "/memories/c"),
                "Successfully renamed /memories/a to /memories/c",
            ),
            (delete("/memories/c"), "Successfully deleted /memories/c"),
            (
                view("/memories"),
                "Here're the files and directories up to 2 levels deep in /memories, \
                 excluding hidden items and node_modules:\n4.0K\t/memories",
            ),
        ] {
            assert_eq!(bench.ok(input), reply);
        }
    });
}

#[test]
#[rustfmt::skip]
fn failures_use_the_documented_words() {
    on_each_store(|bench| {
        let (none, directory) = ("/memories/none", "/memories/d");
        bench.put(FILE, "a\nb\na\n");
        bench.put("/memories/d/x.md", "x");
        for (code, input, reply) in [
            ("not-found", view(none), "The path /memories/none does not exist. Please provide a valid path."),
            ("not-found", view("/memories/f.md/x"), "The path /memories/f.md/x does not exist. Please provide a valid path."),
            ("already-exists", create(FILE, "x"), "Error: File /memories/f.md already exists"),
            ("already-exists", create(directory, "x"), "Error: File /memories/d already exists"),
            ("not-found", replace(none, "a", "b"), "Error: The path /memories/none does not exist. Please provide a valid path."),
            ("not-found", replace(directory, "a", "b"), "Error: The path /memories/d does not exist. Please provide a valid path."),
            ("no-match", replace(FILE, "z\nz", "b"), "No replacement was performed, old_str `z\nz` did not appear verbatim in /memories/f.md."),
            ("several-matches", replace(FILE, "a", "b"), "No replacement was performed. Multiple occurrences of old_str `a` in lines: 1, 3. Please ensure it is unique"),
            ("not-found", insert(none, 0, "x"), "Error: The path /memories/none does not exist"),
            ("not-found", insert(directory, 0, "x"), "Error: The path /memories/d does not exist"),
            ("not-found", delete(none), "Error: The path /memories/none does not exist"),
            ("not-found", rename(none, "/memories/new/y"), "Error: The path /memories/none does not exist"),
            ("out-of-range", insert(FILE, 4, "x"), "Error: Invalid `insert_line` parameter: 4. It should be within the range of lines of the file: [0, 3]"),
            ("out-of-range", insert(FILE, -1, "x"), "Error: Invalid `insert_line` parameter: -1. It should be within the range of lines of the file: [0, 3]"),
            ("already-exists", rename(FILE, directory), "Error: The destination /memories/d already exists"),
            ("already-exists", rename(FILE, FILE), "Error: The destination /memories/f.md already exists"),
        ] {
            assert_eq!(bench.refused(code, input), reply);
        }
    });
}

#[test]
fn a_result_holds_only_the_fields_of_the_api() {
    let handler = Handler::new(MemoryStore::new());
    let block = json!({"type": "tool_use", "id": "t1", "name": "memory", "input": delete(FILE)});
    let content = "Error: The path /memories/f.md does not exist";
    assert_eq!(
        json!(handler.handle(&block)),
        json!({"type": "tool_result", "tool_use_id": "t1", "content": content, "is_error": true})
    );
    assert_eq!(
        json!(handler.handle(&delete(FILE))),
        json!({"type": "tool_result", "content": content, "is_error": true})
    );
}

#[test]
fn create_replaces_a_file_only_when_allowed_and_never_a_directory() {
    on_each_store(|bench| {
        let bench = bench.with(|handler| handler.with_overwrite(true));
        bench.ok(create("/memories/d/x.md", "old"));
        bench.ok(create("/memories/d/x.md", "new"));
        assert_eq!(bench.get("/memories/d/x.md"), "new");
        bench.refused("is-directory", create("/memories/d", "x"));
        bench.refused("root", create("/memories", "x"));
    });
}
