"""One request at a time to a tool's process, which is started when it is needed."""

from __future__ import annotations

import logging
import os
import threading
import time
import weakref

from anthropic.lib.tools import ToolError

from ._command import Command
from ._pool import Slot, pool
from ._process import SECONDS_TO_EXIT, Process, seconds_until

_PING = b'{"type":"ping"}\n'

# The model reads these, so they hold no host path. The cause is on standard error.
_UNAVAILABLE = "Error: The memory store is unavailable. Nothing was changed."
_BUSY = "Error: The memory store was not ready in time. Nothing was changed."
_UNKNOWN = "so the command may or may not have taken effect. View the path before you try again."
_INTERRUPTED = f"Error: The memory store stopped before it replied, {_UNKNOWN}"
_UNANSWERED = f"Error: The memory store did not reply in time, {_UNKNOWN}"

_connections: weakref.WeakSet[Connection] = weakref.WeakSet()


class Connection:
    def __init__(self, command: Command) -> None:
        self._command = command
        self._turn = threading.Lock()
        _connections.add(self)

    def deadline(self) -> float:
        return time.monotonic() + self._command.timeout

    def send(self, line: bytes, send_by: float, cancelled: threading.Event | None) -> bytes:
        """Sends `line` at most once, and returns the reply."""
        if not self._turn.acquire(timeout=seconds_until(send_by)):
            raise ToolError(_BUSY)
        try:
            if not seconds_until(send_by) or not (slot := pool.take(self, send_by)):
                raise ToolError(_BUSY)
            try:
                reply = self._exchange(slot, line, send_by, cancelled)
            except BaseException:
                # After KeyboardInterrupt, say, the next caller would get this one's reply.
                slot.vacate(grace=0)
                raise
            finally:
                pool.give_back(slot)
        finally:
            self._turn.release()
        if reply is None:
            raise ToolError(_UNAVAILABLE)
        return reply

    def close(self, wait_for_turn: bool = True) -> None:
        if self._turn.acquire(blocking=wait_for_turn):
            try:
                if slot := pool.take_own(self):
                    try:
                        slot.vacate(SECONDS_TO_EXIT)
                    finally:
                        pool.give_back(slot)
            finally:
                self._turn.release()

    def leave_to_parent(self) -> None:
        self._turn = threading.Lock()

    def _exchange(
        self, slot: Slot, line: bytes, send_by: float, cancelled: threading.Event | None
    ) -> bytes | None:
        """None if the call was cancelled before it was sent."""
        process = self._live_process(slot, send_by)
        if cancelled and cancelled.is_set():
            return None
        # A limit of its own, since cutting a command short leaves its outcome unknown.
        reply_by = self.deadline()
        if reply := process.exchange(line, reply_by):
            return reply
        raise ToolError(_INTERRUPTED if seconds_until(reply_by) else _UNANSWERED)

    def _live_process(self, slot: Slot, deadline: float) -> Process:
        # A process that was killed a moment ago still accepts a write. Only a reply proves that
        # it outlived the idle time, and the command itself cannot be risked twice.
        if slot.owner is self and slot.process and slot.process.exchange(_PING, deadline):
            return slot.process
        slot.vacate(0 if slot.owner is self else min(SECONDS_TO_EXIT, seconds_until(deadline)))
        if not seconds_until(deadline):
            raise ToolError(_BUSY)
        try:
            process = slot.start(self, self._command)
        except OSError as error:
            logging.getLogger("pathwarden").error("cannot start the memory store: %s", error)
            raise ToolError(_UNAVAILABLE) from error
        if not process.exchange(_PING, deadline):
            raise ToolError(_UNAVAILABLE if seconds_until(deadline) else _BUSY)
        return process


def _after_fork_in_child() -> None:
    for connection in _connections:
        connection.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork_in_child)
