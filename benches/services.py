"""`check --http` beside a bare client of the same server.

Usage: python3 benches/services.py PROGRAM [ROUNDS]

All take turns within each round, so that a busy machine slows all alike.
"""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from checking import PROJECT, PYTHON_SDK, check

SERVICES = PROJECT / "target/services"
SCRIPTS = PROJECT / "tests/http/released"
SERVERS = {
    "Python's `http.server`": [
        *(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "{port}", "-d", "{root}"),
    ],
    "Flask 3.1.2": [
        *("env", f"PYTHONPATH={SERVICES / 'flask-3.1.2'}", sys.executable),
        *(str(SCRIPTS / "flask_app.py"), "{root}", "{port}"),
    ],
    "Express 5.1.0": [
        *("env", f"NODE_PATH={SERVICES / 'express-5.1.0/node_modules'}", "node"),
        *(str(SCRIPTS / "express_app.cjs"), "{root}", "{port}"),
    ],
}
# The families that only send paths. The others also wait for a time-out, or restart the server.
SPELLINGS = "dot-dot,prefix,absolute,backslash,percent,unicode,control,windows,web"


@contextmanager
def serving(words: list[str]) -> Iterator[HTTPConnection]:
    """A connection to the server, whose root holds `a.md`."""
    with tempfile.TemporaryDirectory() as root:
        Path(root, "a.md").write_text("text")
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            port = placeholder.getsockname()[1]
        command = [word.replace("{port}", str(port)).replace("{root}", root) for word in words]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as server:
            try:
                connection = HTTPConnection("127.0.0.1", port)
                while connection.sock is None and server.poll() is None:
                    try:
                        connection.connect()
                    except ConnectionRefusedError:
                        time.sleep(0.02)
                yield connection
            finally:
                server.kill()


def bare_rate(words: list[str], calls: int) -> float:
    """Calls a second, for a file and for a missing name in turn."""
    with serving(words) as connection:
        start = time.perf_counter()
        for number in range(calls):
            connection.request("GET", "/missing.md" if number % 2 else "/a.md")
            connection.getresponse().read()
        return calls / (time.perf_counter() - start)


def main(program: str, rounds: str = "3") -> None:
    print("| Server | Spellings | A bare client | Probes for each of its calls | A whole run |")
    print("| --- | ---: | ---: | ---: | ---: |")
    handler = check(program, PYTHON_SDK).seconds
    for name, words in SERVERS.items():
        flags, times, rates = ["--http", "--requires", "path", "--", *words], [], []
        for _ in range(int(rounds)):
            probes, seconds, _families = check(program, ["--only", SPELLINGS, *flags])
            times.append(seconds)
            rates.append(bare_rate(words, probes))
        ratios = [probes / seconds / rate for seconds, rate in zip(times, rates, strict=True)]
        print(
            f"| {name} | {probes:,} probes in {median(times):.1f} s | {median(rates):,.0f} a second"
            f" | **{median(ratios):.2f}** ({min(ratios):.2f} to {max(ratios):.2f})"
            f" | {check(program, flags).seconds / handler:.2f} of the SDK's |"
        )


if len(sys.argv) not in (2, 3):
    sys.exit(__doc__)
main(*sys.argv[1:])
