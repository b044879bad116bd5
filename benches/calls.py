"""What `--python-eval` and `--exec` cost.

Usage: python3 benches/calls.py PROGRAM [ROUNDS]

The two sides of a row take turns within each round, so that a busy machine slows both.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import checking

FAMILIES = "dot-dot,absolute"
LIBRARY = """
import os, sys

def read(root, path):
    real = os.path.realpath(os.path.join(root, path))
    if not real.startswith(root + "/"):
        raise PermissionError("outside the root")
    with open(real) as file:
        return file.read()

class Handler:
    def __init__(self, root):
        self.root = root

    def view(self, path):
        return read(self.root, path.removeprefix("/memories/"))

if __name__ == "__main__":
    print(read(*sys.argv[1:]))
"""

Timed = Callable[[], float]


def check(program: str, folder: Path, flags: list[str]) -> checking.Run:
    return checking.check(program, ["--jobs", "1", "--only", FAMILIES, *flags], folder)


def each_probe(program: str, folder: Path, flags: list[str]) -> Timed:
    def timed() -> float:
        run = check(program, folder, flags)
        return run.seconds / run.probes

    return timed


def each_start(program: str, folder: Path, words: list[str]) -> tuple[Timed, Timed]:
    """A whole run and a bare loop, each divided by how often the run starts `words`."""
    tally = folder / "starts"
    tally.write_text("")
    counting = ["sh", "-c", 'echo >>starts; exec "$@"', "sh", *words]
    check(program, folder, ["--allow-write", str(tally), "--exec", "--", *counting])
    starts = len(tally.read_text())
    bare = [word.format(root=folder, path="library.py") for word in words]

    def alone() -> float:
        start = time.perf_counter()
        for _ in range(starts):
            subprocess.run(bare, capture_output=True, cwd=folder, check=True)
        return (time.perf_counter() - start) / starts

    return lambda: check(program, folder, ["--exec", "--", *words]).seconds / starts, alone


def row(name: str, beside: str, sides: tuple[Timed, Timed], rounds: int) -> None:
    pairs = [(sides[0](), sides[1]()) for _ in range(rounds)]
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = (f"{median(side) * 1000:.2f} ms" for side in zip(*pairs, strict=True))
    ratio = f"**{median(ratios):.1f}\N{MULTIPLICATION SIGN}**"
    spread = f"({min(ratios):.1f} to {max(ratios):.1f})"
    print(f"| {name} | {ours} | {beside} | {theirs} | {ratio} {spread} |", flush=True)


def main(program: str, rounds: str = "5") -> None:
    program = str(Path(program).resolve())
    print("| For each | Time | Beside | Time | Ratio |\n| --- | ---: | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "library.py").write_text(LIBRARY)
        code = ["--python-eval", "from library import read; read(root, path)"]
        handler = ["--python", "library.py:Handler"]
        sides = each_probe(program, folder, code), each_probe(program, folder, handler)
        row("probe of a line of Python", "the same code as a handler", sides, int(rounds))
        for title, words in {
            "a Python program": [sys.executable, "library.py", "{root}", "{path}"],
            "`cat`": ["cat", "{root}/{path}"],
        }.items():
            sides = each_start(program, folder, words)
            row(f"start of {title}", "a bare start", sides, int(rounds))


if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
main(*sys.argv[1:])
