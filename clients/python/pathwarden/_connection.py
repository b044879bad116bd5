"""One `pathwarden serve` process at a time, and one request at a time to it."""

from __future__ import annotations

import logging
import os
import subprocess
import threading
import weakref

from anthropic.lib.tools import ToolError

_PING = b'{"type":"ping"}\n'
_SECONDS_TO_EXIT = 5

# The model reads these, so they hold no host path. The cause is on standard error.
_UNAVAILABLE = "Error: The memory store is unavailable. Nothing was changed."
_INTERRUPTED = (
    "Error: The memory store stopped before it replied, so the command may or may not have "
    "taken effect. View the path before you try again."
)

_connections: weakref.WeakSet[Connection] = weakref.WeakSet()
# Held across a fork, so that no child inherits pipes that it does not know to close.
_starting = threading.RLock()


class _Process:
    def __init__(self, command: list[str]) -> None:
        # Unbuffered, since a forked child must be able to close the pipes without flushing them.
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._replies = self._child.stdin, self._child.stdout

    def exchange(self, line: bytes) -> bytes | None:
        """The reply, or None if the process is gone."""
        unsent, reply = memoryview(line), bytearray()
        try:
            while unsent:
                unsent = unsent[self._requests.write(unsent) :]
        except OSError:
            return None
        while not reply.endswith(b"\n"):
            if not (piece := self._replies.read(1 << 16)):
                return None
            reply += piece
        return bytes(reply)

    def end(self, patience: float) -> None:
        self._close_pipes()
        try:
            self._child.wait(patience)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()

    def disown(self) -> None:
        self._close_pipes()
        # Else Popen warns of a process that is not this one's to wait for.
        self._child.returncode = 0

    def _close_pipes(self) -> None:
        self._requests.close()
        self._replies.close()


class Connection:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._turn = threading.Lock()
        self._process: _Process | None = None
        with _starting:
            _connections.add(self)

    def send(self, line: bytes, cancelled: threading.Event | None = None) -> bytes:
        """Sends `line` at most once, and returns the reply."""
        with self._turn:
            if cancelled and cancelled.is_set():
                raise ToolError(_UNAVAILABLE)
            try:
                reply = self._live_process().exchange(line)
                if reply is None:
                    raise ToolError(_INTERRUPTED)
            except BaseException:
                # After KeyboardInterrupt, say, the next caller would get this one's reply.
                self._end(patience=0)
                raise
            return reply

    def close(self, wait_for_turn: bool = True) -> None:
        if self._turn.acquire(blocking=wait_for_turn):
            try:
                self._end(_SECONDS_TO_EXIT)
            finally:
                self._turn.release()

    def leave_to_parent(self) -> None:
        self._turn = threading.Lock()
        if self._process:
            self._process.disown()
        self._process = None

    def _live_process(self) -> _Process:
        # A process that was killed a moment ago still accepts a write. Only a reply proves that
        # it outlived the idle time, and the command itself cannot be risked twice.
        if self._process and self._process.exchange(_PING):
            return self._process
        self._end(patience=0)
        try:
            with _starting:
                self._process = _Process(self._command)
        except OSError as error:
            logging.getLogger("pathwarden").error("cannot start the memory store: %s", error)
            raise ToolError(_UNAVAILABLE) from error
        if not self._process.exchange(_PING):
            raise ToolError(_UNAVAILABLE)
        return self._process

    def _end(self, patience: float) -> None:
        process, self._process = self._process, None
        if process:
            process.end(patience)


def _after_fork_in_child() -> None:
    for connection in _connections:
        connection.leave_to_parent()
    _starting.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_starting.acquire,
        after_in_parent=_starting.release,
        after_in_child=_after_fork_in_child,
    )
