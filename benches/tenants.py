"""Busy tenants on PostgreSQL beside SQLite. Prints the table that is in docs/stores.md.

Usage: scripts/with-postgres python3 benches/tenants.py PROGRAM [SECONDS [ROUNDS]]

Each tenant has a `serve` of its own, and edits one file as fast as it is answered. The two stores
take turns within each round, so that a busy machine slows both.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field

PATH = "/memories/notes.md"
TEXT = "The user prefers green tea, without sugar.\n" * 47 + "Edit 0.\n"


class Tenant:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process
        self._edits = 0
        self._ask(command="create", file_text=TEXT)

    def edit_until(self, deadline: float) -> list[float]:
        """How long each edit took."""
        latencies = []
        while (start := time.perf_counter()) < deadline:
            old, new = (f"Edit {self._edits + step}." for step in (0, 1))
            self._ask(command="str_replace", old_str=old, new_str=new)
            self._edits += 1
            latencies.append(time.perf_counter() - start)
        return latencies

    def _ask(self, **command: str) -> None:
        assert self._process.stdin and self._process.stdout
        print(json.dumps({"path": PATH, **command}), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if reply["is_error"]:
            raise RuntimeError(reply["content"])


@dataclass
class Side:
    tenants: list[Tenant]
    rates: list[float] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)

    def run(self, seconds: float) -> None:
        start = time.perf_counter()
        with ThreadPoolExecutor(len(self.tenants)) as threads:
            each = threads.map(lambda tenant: tenant.edit_until(start + seconds), self.tenants)
            latencies = [latency for tenant in each for latency in tenant]
        self.rates.append(len(latencies) / (time.perf_counter() - start))
        self.latencies += latencies

    def cells(self) -> str:
        slow = sorted(self.latencies)[len(self.latencies) * 99 // 100]
        return f"{statistics.median(self.rates):,.0f} | {slow * 1000:,.0f} ms"


def start(stack: ExitStack, program: str, location: str, count: int) -> Side:
    def tenant() -> Tenant:
        command = [program, "serve", location, f"--tenant={uuid.uuid4()}"]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        return Tenant(stack.enter_context(process))

    return Side([tenant() for _ in range(count)])


def main(program: str, seconds: str = "3", rounds: str = "7") -> None:
    print("| Tenants | SQLite: edits a second | 99% within | PostgreSQL: edits a second ", end="")
    print("| 99% within | PostgreSQL ÷ SQLite |\n" + "| --- " * 6 + "|")
    for count in (1, 24):
        with ExitStack() as stack:
            database = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "store.db")
            sqlite = start(stack, program, f"--sqlite={database}", count)
            postgres = start(stack, program, "--postgres=env:PATHWARDEN_TEST_POSTGRES", count)
            for _ in range(int(rounds)):
                sqlite.run(float(seconds))
                postgres.run(float(seconds))
        ratios = [ours / theirs for ours, theirs in zip(postgres.rates, sqlite.rates, strict=True)]
        ratio = f"**{statistics.median(ratios):.1f}** ({min(ratios):.1f} to {max(ratios):.1f})"
        print(f"| {count} | {sqlite.cells()} | {postgres.cells()} | {ratio} |")


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
