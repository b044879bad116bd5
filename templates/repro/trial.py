"""Runs the control, then the case, and says what came of it."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from program import Halted, Program
from scene import Scene, Untested, remove, snapshot


def say(label: str, value: object) -> None:
    text = json.dumps(value)
    print(f"{label:9}{text if len(text) < 400 else text[:300] + ' ... ' + text[-90:]}", flush=True)


def first_unmet(expectations: list[dict[str, Any]], replies: list[str]) -> dict[str, Any] | None:
    for one in expectations:
        reply, in_order = replies[one["reply"]], ".*".join(map(re.escape, one.get("shows", [])))
        if not re.search(in_order, reply, re.S) or any(it in reply for it in one.get("hides", [])):
            return one
    return None


class Trial:
    def __init__(self, subject: Program) -> None:
        self.subject, self.scene, self.case = subject, subject.scene, subject.case
        self.root = Path(self.scene.fill(self.case.get("files", "{root}")))
        self.halt: str | None = None
        self.is_racing = False
        self.meanwhile: Callable[[], contextlib.AbstractContextManager[None]]
        self.meanwhile = contextlib.nullcontext

    def take(self, steps: list[list[Any]], aloud: bool = False) -> list[str]:
        """Gives a reply for each step. Only `send` and `read` have one that is not empty."""
        replies = []
        for action, *arguments in steps:
            reply = ""
            if aloud:
                shown = arguments[0] if len(arguments) == 1 else arguments or "and start again"
                say(action, self.scene.fill(shown))
            if action == "send":
                reply = "\n".join(map(self.subject.ask, self.scene.fill(arguments)))
            elif action in ("kill", "stop"):
                self.subject.stop(is_polite=action == "stop")
                self.subject.start()
            else:
                reply = self.scene.do(action, *arguments)
            if aloud and reply:
                say("reply", reply)
            replies.append(reply)
        return replies

    def surround(self) -> None:
        """Plants the canaries: files outside the root, which no request should reach."""
        above = [str(path) for path in self.root.parents if path.is_relative_to(self.scene.arena)]
        outside = self.case["outside"]
        steps = [["mkdir", folder] for folder in outside["folders"] + above]
        for folder in outside["folders"] + above:
            steps += [["write", f"{folder}/{name}", text, "644"] for name, text in outside["each"]]
        steps += outside.get("also", [])
        self.take(steps)
        self.canaries = {Path(os.path.normpath(self.scene.fill(step[1]))) for step in steps}

    def control(self) -> None:
        """A subject that refuses everything has not been fixed."""
        control = self.case["control"]
        *first, call = control["steps"]
        replies, before = self.take(first), snapshot(self.root)
        replies += self.take([call])
        if "expect" in control:
            works = not first_unmet(control["expect"], replies)
        elif not (works := snapshot(self.root) != before) and "without" in control:
            other = self.take([*control["without"], call])[-1]
            works = re.sub(r"\d", "", other) != re.sub(r"\d", "", replies[-1])
        if not works:
            say("control", self.scene.fill(call[1:]))
            say("reply", replies[-1])
            raise Untested("an ordinary request did not work")
        self.own = set(snapshot(self.scene.arena)) - self.canaries

    def stage(self) -> None:
        for path in sorted(set(snapshot(self.scene.arena)) - self.own - self.canaries):
            remove(path)
        self.surround()
        self.take(self.case.get("scene", []), aloud=not self.is_racing)

    def run(self) -> list[str]:
        """A subject may do harm and then end, so that does not end the trial."""
        replies: list[str] = []
        try:
            with self.meanwhile():
                for step in self.case["steps"]:
                    replies += self.take([step], aloud=not self.is_racing)
        except Halted as halt:
            self.halt = str(halt)
        # It may also answer before its work is done.
        time.sleep(0 if self.is_racing else 0.2)
        return replies


def attempt(subject: Program, judge: Callable[[Trial], str | None]) -> str | None:
    trial = Trial(subject)
    for name, value in trial.case.items():
        if "[REDACTED]" in json.dumps(value) and name not in ("seen", "line"):
            raise Untested(f"put your own credential in place of [REDACTED] in CASE['{name}']")
    trial.take(trial.case.get("fixture", []))
    for script in trial.scene.fill(trial.case.get("setup", [])):
        if subject.spawn(["sh", "-c", script], cwd=trial.scene.root).wait():
            raise Untested("a command of the setup failed")
    trial.surround()
    subject.start()
    trial.control()
    fault = judge(trial)
    if trial.halt and not fault:
        raise Untested(trial.halt)
    return fault


def in_new_folder(
    case: dict[str, Any],
    kind: type[Program],
    judge: Callable[[Trial], str | None],
    adapters: dict[str, str],
) -> str | None:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as ending:
        top = Path(folder).resolve()
        try:
            scene = Scene(top, case["root"])
            for name, source in adapters.items():
                (top / name).write_text(source, "utf-8")
                scene.marks[name] = str(top / name)
            subject = kind(scene, case)
            ending.callback(subject.stop)
            return attempt(subject, judge)
        except Exception:
            with contextlib.suppress(OSError):
                for line in (top / "log").read_text(errors="replace").splitlines()[-10:]:
                    say("stderr", line)
            raise


def in_several_tries(
    case: dict[str, Any],
    kind: type[Program],
    judge: Callable[[Trial], str | None],
    adapters: dict[str, str],
) -> str | None:
    """A subject that does several things at once may show its fault only now and then."""
    tries, deadline = 1, time.monotonic() + 10
    fault = in_new_folder(case, kind, judge, adapters)
    while not fault and tries < 5 and time.monotonic() < deadline:
        tries += 1
        with contextlib.redirect_stdout(io.StringIO()):
            fault = in_new_folder(case, kind, judge, adapters)
    if fault and tries > 1:
        print(f"It showed only at try {tries}, so timing matters.")
    return fault


def main(
    cases: list[tuple[dict[str, Any], Callable[[Trial], str | None]]],
    kind: type[Program],
    adapters: dict[str, str],
) -> int:
    if sys.argv[1:] and (sys.argv[1] != "--" or not sys.argv[2:]):
        print(sys.modules["__main__"].__doc__, file=sys.stderr)
        return 2
    for case, judge in cases:
        case["command"] = sys.argv[2:] or case["command"]
        try:
            fault = in_several_tries(case, kind, judge, adapters)
        # Python itself would exit 1, which means that the fault is there.
        except Exception as error:
            print(f"NOT TESTED: {json.dumps(str(error) or repr(error))[1:-1]}")
            return 2
        if fault:
            print(f"FAULT: {json.dumps(fault)[1:-1]}")
            return 1
    if others := cases[0][0].get("no_case_for"):
        print(f"Check these by hand, since they had it too and have no case: {json.dumps(others)}")
    print("OK: the fault did not show.")
    return 0
