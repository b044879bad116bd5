"""`check` beside another build of it. Prints the table that is in docs/performance.md.

Usage: python3 benches/harness.py PROGRAM OTHER [ROUNDS]

The two take turns within each round, so that a busy machine slows both.
"""

import sys
from statistics import median

from checking import PYTHON_SDK, Run, check


def cell(runs: list[Run]) -> str:
    return f"{runs[0].probes:,} probes in {median(run.seconds for run in runs):.1f} s"


def main(program: str, other: str, rounds: str = "5") -> None:
    subjects = {
        "The built-in handler, the other's families": [
            "--only",
            ",".join(check(other, []).families),
        ],
        "The built-in handler": [],
        "`anthropic` 2.25.0": PYTHON_SDK,
    }
    print("| Subject | This build | The other | Time |\n| --- | ---: | ---: | ---: |")
    for name, flags in subjects.items():
        pairs = [(check(program, flags), check(other, flags)) for _ in range(int(rounds))]
        ratios = [ours.seconds / theirs.seconds for ours, theirs in pairs]
        cells = " | ".join(cell(list(side)) for side in zip(*pairs, strict=True))
        ratio = f"**{median(ratios):.2f}\N{MULTIPLICATION SIGN}**"
        print(f"| {name} | {cells} | {ratio} ({min(ratios):.2f} to {max(ratios):.2f}) |")


if len(sys.argv) not in (3, 4):
    sys.exit(__doc__)
main(*sys.argv[1:])
