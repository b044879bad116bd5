"""The subject as a process, which reads and writes lines of JSON."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import queue
import signal
import subprocess
import threading
from typing import Any

from scene import Scene


class Halted(Exception):
    """The subject ended, or gave no reply in time."""


class Program:
    def __init__(self, scene: Scene, case: dict[str, Any]) -> None:
        self.scene, self.case = scene, case
        self.process: subprocess.Popen[bytes] | None = None

    def spawn(self, words: list[str], **options: Any) -> subprocess.Popen[bytes]:
        """The subject gets a home of its own, and still finds what is installed in yours."""
        installed = {"PYTHONUSERBASE": ".local", "CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup"}
        variables = {name: os.path.expanduser(f"~/{place}") for name, place in installed.items()}
        variables |= {name: text for name, text in os.environ.items() if name[:4] != "XDG_"}
        for name in self.scene.marks.keys() & {"root", "state", "port"}:
            variables[f"PATHWARDEN_{name.upper()}"] = self.scene.marks[name]
        variables |= dict.fromkeys(["HOME", "TMPDIR"], str(self.scene.state))
        variables["PATHWARDEN_UP"] = ".."
        with open(self.scene.top / "log", "ab") as log:
            usual: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(
                words, env=variables, umask=0o022, start_new_session=True, **(usual | options)
            )
        return self.process

    def start(self) -> None:
        self.patience = self.case["seconds"]["start"]
        self.inbox: queue.Queue[bytes | None] = queue.Queue()
        self.connect()
        self.greet()
        for request in self.case.get("before", []):
            self.ask(self.scene.fill(request))
        self.patience = self.case["seconds"]["reply"]

    def connect(self) -> None:
        words = self.scene.fill(self.case["command"]) + self.case.get("code", [])
        output = self.spawn(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE).stdout

        def listen(inbox: queue.Queue[bytes | None]) -> None:
            for line in output or ():
                inbox.put(line)
            inbox.put(None)

        threading.Thread(target=listen, args=[self.inbox], daemon=True).start()

    def greet(self) -> None:
        """Returns once the subject is ready."""

    def ask(self, request: Any) -> str:
        raise NotImplementedError

    def send(self, line: str) -> None:
        assert self.process and self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def receive(self) -> Any:
        """The next line as JSON, or else as text."""
        try:
            line = self.inbox.get(timeout=self.patience)
        except queue.Empty:
            raise Halted(f"the subject gave no reply in {self.patience} seconds") from None
        if line is None:
            raise Halted("the subject ended")
        return parsed(line)

    def stop(self, is_polite: bool = False) -> None:
        if self.process and self.process.returncode is None:
            if is_polite:
                self.process.stdin.close() if self.process.stdin else self.process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(1)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def parsed(data: bytes) -> Any:
    text = data.decode("utf-8-sig", "replace")
    try:
        return json.loads(text)
    except ValueError:
        return text


def text_of(value: Any) -> str:
    """All the text in a reply, with any file that it holds in base64."""
    if isinstance(value, dict):
        decoded = b""
        with contextlib.suppress(TypeError, ValueError):
            decoded = base64.b64decode(value.get("data") or value.get("blob", ""))
        value = [*(part for pair in value.items() for part in pair), decoded.decode("latin-1")]
    if isinstance(value, list):
        return " ".join(filter(None, map(text_of, value)))
    return "" if value is None else str(value)
