//! For each kind of subject, a script exits 1 on the flawed one and 0 on the fixed one.

use super::{hand_over, words};

pub const SERVER: &str = "python3 -B -S tests/mcp/servers/server.py {root}";

#[test]
fn an_mcp_server_in_each_generation_and_through_a_resource() {
    needs!(sandbox, python);
    for offer in ["read", "write stateless", "note", "read asks-for-roots"] {
        let handed = hand_over(&words(&format!("--mcp --only dot-dot -- {SERVER} naive {offer}")));
        handed.tells_from(&words(&format!("{SERVER} sound {offer}")));
    }
}

#[test]
fn a_function_in_python_with_the_line_that_let_the_path_through() {
    needs!(sandbox, python);
    let flawed = "--function join --python tests/functions/subjects/flawed.py:prefix";
    let handed = hand_over(&words(flawed));
    let sound = "python3 {function.py} tests/functions/subjects/sound.py:resolving";
    assert!(handed.tells_from(&words(sound)).contains("outside the root"));
    let line = &handed.run.report["causes"][0]["location"];
    assert_eq!(line["code"], "return path if path.startswith(root) else None");
}

#[test]
fn a_function_in_javascript_with_its_first_line() {
    needs!(sandbox, python, node);
    let project = crate::support::scratch();
    let (directory, file) = (project.path().to_str().unwrap(), project.path().join("join.mjs"));
    let source =
        |body| format!("import path from 'path';\nexport default (root, name) => {body};\n");
    std::fs::write(&file, source("path.join(root, name)")).unwrap();
    let handed = super::hand_over_in(directory, &words("--function join --node join.mjs"));
    let line = &handed.run.report["causes"][0]["location"];
    assert_eq!((&line["file"], &line["line"]), (&"join.mjs".into(), &2.into()));
    handed.exits(1, &[]);
    std::fs::write(&file, source("path.join(root, path.join('/', name))")).unwrap();
    handed.exits(0, &[]);
}

#[test]
fn a_fixture_a_setup_and_an_earlier_request_are_in_the_script() {
    needs!(sandbox, python);
    let fixture = crate::support::scratch();
    std::fs::write(fixture.path().join("given.bin"), [0xFF; 300]).unwrap();
    let server =
        |disk| format!("[ $(wc -c < {{root}}/made.md) = 300 ] && exec {SERVER} {disk} read,write");
    let handed = hand_over(
        &[
            &words("--mcp --only dot-dot --tool read --fixture")[..],
            &[fixture.path().to_str().unwrap(), "--setup", "cp given.bin made.md"],
            &["--before", r#"write={"path":"first.md","content":"hello"}"#],
            &["--", "sh", "-c", &server("naive")],
        ]
        .concat(),
    );
    drop(fixture);
    assert!(handed.text().contains("first.md"));
    handed.tells_from(&["sh", "-c", &server("sound")]);
}

#[test]
fn a_folder_that_the_server_made_under_an_id_is_in_the_script() {
    needs!(sandbox, python);
    let server = |disk| format!("{SERVER} {disk} new_case,read_exhibit");
    let handed = hand_over(&words(&format!("--mcp --only symlink -- {}", server("naive"))));
    assert!(handed.text().contains("1111/title"));
    handed.tells_from(&words(&server("sound")));
}

#[test]
fn a_tool_that_takes_no_path() {
    needs!(sandbox, python);
    for tool in ["set_todo", "show_settings", "grep"] {
        let handed = hand_over(&words(&format!("--mcp --only symlink -- {SERVER} naive {tool}")));
        handed.tells_from(&words(&format!("{SERVER} sound {tool}")));
    }
    hand_over(&words(&format!("--mcp --only symlink -- {SERVER} sound show_theme"))).exits(1, &[]);
}

/// Does what the reader of a script must, for a subject that wants a header.
fn put_in_key(handed: &super::Handed) {
    assert!(!handed.text().contains("4d1f09b7"));
    handed.exits(2, &[]);
    let text = handed.text().replacen("\"[REDACTED]\"]", "\"key-4d1f09b7\"]", 1);
    std::fs::write(handed.file(), text).unwrap();
}

const SERVICE: &str = "python3 -B -S tests/http/services/service.py {root} {port}";

#[test]
fn an_http_service_through_a_query_and_a_body() {
    needs!(sandbox, python);
    let save = r#"POST /save {"name":"{path}","text":"{text}"}"#;
    for request in ["GET /download?name={path}", save] {
        let flags = ["--http", "--only", "dot-dot", "--request", request, "--"];
        let handed = hand_over(&[&flags[..], &words(SERVICE)].concat());
        handed.tells_from(&words(&format!("{SERVICE} sound")));
    }
}

#[test]
fn an_http_service_behind_a_login_whose_key_stays_out_of_the_script() {
    needs!(sandbox, python);
    let flags = [
        &["--http", "--only", "dot-dot", "--request", "GET /download?name={path}"][..],
        &[
            "--before",
            r#"POST /login {"user":"ann"}"#,
            "--header",
            "Authorization: Bearer {reply.token}",
        ],
        &["--header", "X-Key: key-4d1f09b7", "--"],
    ];
    let handed = hand_over(&[&flags.concat()[..], &words(SERVICE), &["login"]].concat());
    put_in_key(&handed);
    handed.tells_from(&words(&format!("{SERVICE} login sound")));
}

#[test]
fn an_mcp_server_over_streamable_http() {
    needs!(sandbox, python);
    let server = "python3 -B -S tests/http/services/streamable.py {port}";
    let flags = ["--mcp", "--http", "--endpoint", "/rpc", "--only", "dot-dot"];
    let handed = hand_over(
        &[&flags[..], &["--header", "X-Key: key-4d1f09b7", "--"], &words(server)].concat(),
    );
    put_in_key(&handed);
    handed.tells_from(&words(&format!("{server} sound")));
}

/// `module` is in the working directory, and is fixed in place.
fn fixed_in_place(arguments: &[&str], [flawed, fixed]: [&str; 2]) -> String {
    let project = crate::support::scratch();
    std::fs::write(project.path().join("page.txt"), "{path}").unwrap();
    let write = |source| std::fs::write(project.path().join("module.py"), source).unwrap();
    write(flawed);
    let handed = super::hand_over_in(project.path().to_str().unwrap(), arguments);
    let printed = handed.exits(1, &[]);
    write(fixed);
    handed.exits(0, &[]);
    printed
}

#[test]
fn a_line_of_code_a_program_and_a_template() {
    needs!(sandbox, python);
    let reads = |check| {
        format!(
            "import os, sys\ndef read(root, path):\n    assert {check}\n    return open(os.path.join(root, path)).read()\n\
             if __name__ == '__main__':\n    print(read(*sys.argv[1:]))\n"
        )
    };
    for flags in [
        &["--python-eval", "import module; {'text': module.read(root, path)}"][..],
        &[
            "--template",
            "page.txt",
            "--python-eval",
            "import module; module.read(root, open(file).read())",
        ],
        &words("--exec -- python3 -B -S module.py {root} {path}"),
    ] {
        fixed_in_place(
            &[&["--only", "prefix"], flags].concat(),
            [&reads("path"), &reads("'/' not in path")],
        );
    }
}

#[test]
fn a_fault_that_shows_only_now_and_then_is_not_called_fixed() {
    needs!(sandbox, python);
    let project = crate::support::scratch();
    let write = |source: &str| std::fs::write(project.path().join("module.py"), source).unwrap();
    let reads = "def read(root, path):\n    assert is_lax or '/' not in path\n    return open(f'{root}/{path}').read()\n";
    write(&format!("is_lax = True\n{reads}"));
    let flags = ["--only", "prefix", "--python-eval", "import module; module.read(root, path)"];
    let handed = super::hand_over_in(project.path().to_str().unwrap(), &flags);
    write(&format!("import os\nis_lax = os.path.exists('started')\nopen('started', 'w')\n{reads}"));
    assert!(handed.exits(1, &[]).contains("only at try 2"));
}

#[test]
fn an_unpacker_of_each_format() {
    needs!(sandbox, python);
    let unpacks = |name| {
        format!(
            "import os, tarfile, zipfile\ndef unpack(file, root):\n    \
             names = zipfile.ZipFile(file).namelist() if file.endswith('zip') else tarfile.open(file).getnames()\n    \
             for name in names:\n        read = zipfile.ZipFile(file).open if file.endswith('zip') else tarfile.open(file).extractfile\n        \
             with open(os.path.join(root, {name}), 'wb') as out:\n            out.write(read(name).read())\n"
        )
    };
    for format in ["tar", "zip"] {
        let code = "import module; module.unpack(file, root)";
        let flags = ["--only", "dot-dot", "--archive", format, "--python-eval", code];
        let printed =
            fixed_in_place(&flags, [&unpacks("name"), &unpacks("os.path.basename(name)")]);
        assert!(printed.contains("outside the root, was"), "{printed}");
    }
}

#[test]
fn an_unpacker_that_writes_through_a_link_of_its_archive() {
    needs!(sandbox, python);
    let unpacks = |kinds| {
        format!(
            "import tarfile\ndef unpack(file, root):\n    archive = tarfile.open(file)\n    \
             is_plain = lambda one: '..' not in one.name and one.name[0] != '/' and one.type in {kinds}\n    \
             archive.extractall(root, filter(is_plain, archive))\n"
        )
    };
    let flags = [
        "--only",
        "archive",
        "--archive",
        "tar",
        "--python-eval",
        "import module; module.unpack(file, root)",
    ];
    let printed = fixed_in_place(&flags, [&unpacks("b'025'"), &unpacks("b'05'")]);
    assert!(printed.contains("\"link\""), "{printed}");
}
