//! `pathwarden serve` beside the file handler of Anthropic's Python SDK, each through a pipe.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use pathwarden_benches::memories::{self, Root, scaled};
use pathwarden_benches::{Comparisons, Side};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use serde_json::{Value, json};

const SDK: &str = "python-2.25.0";

fn main() {
    let mut comparisons = Comparisons::from_args();

    let (root, files) = (Root::temporary(), memories::numbered("/memories/notes", scaled(10_000)));
    let text = memories::prose(2000);
    root.fill(&files, &text);
    for (work, files) in [("view one", &files[..1]), ("view many", &files)] {
        let mut run = |work: &str| {
            let views = files.iter().map(|path| memories::view(path));
            compare(&mut comparisons, work, &root, views, text.lines().last().unwrap());
        };
        run(work);
        on_one_core(|| run(&format!("{work} pinned")));
    }

    let mut server = Server::pathwarden(&root);
    let ping = ["{\"type\":\"ping\"}\n"];
    assert!(server.ask(ping[0]).ends_with(b"\"is_error\":false}\n"));
    comparisons.run("ping", [Side::over("pathwarden", &ping, |ping| server.ask(ping).len())]);

    let root = Root::temporary();
    root.fill(&memories::numbered("/memories", 200), &text);
    compare(&mut comparisons, "listing", &root, [memories::view("/memories")], "/note-99.md");

    let (root, text) = (Root::temporary(), memories::prose(scaled(50_000_000)));
    root.fill(&["/memories/log.md"], &text);
    let head = [memories::view_ten_lines("/memories/log.md", 1)];
    compare(&mut comparisons, "head", &root, head, text.lines().nth(9).unwrap());
}

/// The servers that `work` starts share its core, so neither side waits for an idle one to wake.
fn on_one_core(work: impl FnOnce()) {
    let (all, mut one) = (sched_getaffinity(None).unwrap(), CpuSet::new());
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    work();
    sched_setaffinity(None, &all).unwrap();
}

/// Every reply must hold `expected`, since a refusal would be quick.
fn compare(
    comparisons: &mut Comparisons,
    work: &str,
    root: &Root,
    commands: impl IntoIterator<Item = Value>,
    expected: &str,
) {
    let block = |input| json!({"type": "tool_use", "id": "t1", "name": "memory", "input": input});
    let requests = Vec::from_iter(commands.into_iter().map(|input| format!("{}\n", block(input))));
    let mut servers = [("pathwarden", Server::pathwarden(root)), ("sdk", Server::sdk(root))];
    for (name, server) in &mut servers {
        for request in &requests {
            let reply: Value = serde_json::from_slice(server.ask(request)).expect("a reply");
            let is_right = reply["content"].as_str().is_some_and(|text| text.contains(expected));
            assert!(is_right, "{name} answered {request} with {reply}");
        }
        println!("peak KiB: {work}/{name}: {}", server.peak_kib());
    }
    let sides = servers
        .iter_mut()
        .map(|(name, server)| Side::over(name, &requests, |request| server.ask(request).len()));
    comparisons.run(work, sides);
}

struct Server {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    reply: Vec<u8>,
}

impl Server {
    fn pathwarden(root: &Root) -> Self {
        let program = env!("CARGO_BIN_EXE_benched-pathwarden");
        Self::start(Command::new(program).args(["serve", "--root"]).arg(root.path()))
    }

    fn sdk(root: &Root) -> Self {
        let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let python = project.join("target/sdks").join(SDK).join("bin/python");
        assert!(python.exists(), "the SDK is missing: run scripts/install-sdks {SDK}");
        let adapter = ["adapters/adapter.py", "examples/python_sdk.py:sync_tool"];
        Self::start(Command::new(python).current_dir(project).args(adapter).arg(root.path()))
    }

    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let requests = child.stdin.take().unwrap();
        let replies = BufReader::with_capacity(64 << 10, child.stdout.take().unwrap());
        Self { child, requests, replies, reply: Vec::new() }
    }

    fn ask(&mut self, request: &str) -> &[u8] {
        self.requests.write_all(request.as_bytes()).unwrap();
        self.reply.clear();
        assert!(self.replies.read_until(b'\n', &mut self.reply).unwrap() > 0, "the server ended");
        &self.reply
    }

    /// The most memory that the process has had resident.
    fn peak_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
