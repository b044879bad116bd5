"""Times a run of `check`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
PYTHON_SDK = [
    *("--python", str(PROJECT / "examples/python_sdk.py:sync_tool")),
    *("--interpreter", str(PROJECT / "target/sdks/python-2.25.0/bin/python")),
]


class Run(NamedTuple):
    probes: int
    seconds: float
    families: list[str]


def check(program: str, flags: list[str], folder: Path | None = None) -> Run:
    command = [program, "check", "--format", "json", *flags]
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, cwd=folder, check=False)
    seconds = time.perf_counter() - start
    # A run that could not test would be quick.
    if done.returncode not in (0, 1):
        sys.exit(f"{command} exited with {done.returncode}. Did the install scripts run?")
    report = json.loads(done.stdout)
    families = sorted({cell["family"] for cell in report["matrix"]})
    return Run(report["summary"]["probes"], seconds, families)
