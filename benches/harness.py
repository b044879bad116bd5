"""`check` beside another build of it. Prints the table that is in docs/performance.md.

Usage: python3 benches/harness.py PROGRAM OTHER [ROUNDS]

The two take turns within each round, so that a busy machine slows both.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parent.parent
SDK = "python-2.25.0"
SUBJECTS = {
    "The built-in handler": [],
    "`anthropic` 2.25.0": [
        *("--python", str(PROJECT / "examples/python_sdk.py:sync_tool")),
        *("--interpreter", str(PROJECT / "target/sdks" / SDK / "bin/python")),
    ],
}


class Run(NamedTuple):
    probes: int
    seconds: float


def check(program: str, flags: list[str]) -> Run:
    start = time.perf_counter()
    command = [program, "check", "--format", "json", *flags]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    # A run that could not test would be quick.
    if done.returncode not in (0, 1):
        sys.exit(f"{program} exited with {done.returncode}. Did scripts/install-sdks {SDK} run?")
    return Run(json.loads(done.stdout)["summary"]["probes"], seconds)


def cell(runs: list[Run]) -> str:
    return f"{runs[0].probes:,} probes in {median(run.seconds for run in runs):.1f} s"


def main(program: str, other: str, rounds: str = "5") -> None:
    print("| Subject | This build | The other | Probes a second |\n| --- | ---: | ---: | ---: |")
    for name, flags in SUBJECTS.items():
        pairs = [(check(program, flags), check(other, flags)) for _ in range(int(rounds))]
        ratios = [a.probes / a.seconds / (b.probes / b.seconds) for a, b in pairs]
        ours, theirs = (cell(list(side)) for side in zip(*pairs, strict=True))
        gain = f"**{median(ratios):.1f}\N{MULTIPLICATION SIGN}**"
        print(f"| {name} | {ours} | {theirs} | {gain} ({min(ratios):.1f} to {max(ratios):.1f}) |")


if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
main(*sys.argv[1:])
