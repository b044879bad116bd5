"""One `pathwarden serve` process, and its pipes."""

from __future__ import annotations

import contextlib
import os
import select
import subprocess
import sys
import time

from ._command import Command

SECONDS_TO_EXIT = 5


class Process:
    def __init__(self, command: Command) -> None:
        # Unbuffered, since a forked child must be able to close the pipes without flushing them.
        self._child = subprocess.Popen(
            command.arguments,
            env=command.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._replies = self._child.stdin, self._child.stdout
        if sys.platform != "win32":
            os.set_blocking(self._requests.fileno(), False)

    def exchange(self, line: bytes, deadline: float) -> bytes | None:
        """The reply, or None if the process is gone or has not replied by `deadline`."""
        unsent, reply = memoryview(line), bytearray()
        try:
            while unsent:
                if not _is_ready(self._requests.fileno(), deadline, to_write=True):
                    return None
                unsent = unsent[self._requests.write(unsent) or 0 :]
        except OSError:
            return None
        while not reply.endswith(b"\n"):
            if not _is_ready(self._replies.fileno(), deadline, to_write=False):
                return None
            if not (piece := self._replies.read(1 << 16)):
                return None
            reply += piece
        return bytes(reply)

    def end(self, grace: float) -> None:
        """Kills the process if it has not left `grace` seconds after the end of its input."""
        self._close_pipes()
        try:
            self._child.wait(grace)
        except subprocess.TimeoutExpired:
            self._child.kill()
            # A process that waits for a dead network mount cannot even be killed.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(SECONDS_TO_EXIT)

    def disown(self) -> None:
        self._close_pipes()
        # Else Popen warns of a process that is not this one's to wait for.
        self._child.returncode = 0

    def _close_pipes(self) -> None:
        self._requests.close()
        self._replies.close()


def seconds_until(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())


def _is_ready(pipe: int, deadline: float, *, to_write: bool) -> bool:
    if sys.platform == "win32":
        # It cannot poll a pipe.
        return True
    poll = select.poll()
    poll.register(pipe, select.POLLOUT if to_write else select.POLLIN)
    return bool(poll.poll(seconds_until(deadline) * 1000))
