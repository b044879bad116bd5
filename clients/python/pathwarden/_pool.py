"""Bounds the processes of all tools together. A tool that has lost its own starts another."""

from __future__ import annotations

import os
import queue
import threading
from collections import deque
from dataclasses import dataclass

from ._command import Command
from ._process import Process, seconds_until

MAX_PROCESSES = 32

# Held across a fork, so that no child inherits pipes that it does not know to close. It is
# re-entrant, since the collector may close a forgotten tool while this thread holds it.
_lock = threading.RLock()


@dataclass(eq=False)
class Slot:
    """Room for one process. Only whoever took the slot from the pool may use it."""

    owner: object = None
    process: Process | None = None

    def start(self, owner: object, command: Command) -> Process:
        with _lock:
            self.owner, self.process = owner, Process(command)
            return self.process

    def vacate(self, grace: float) -> None:
        process, self.owner, self.process = self.process, None, None
        if process:
            process.end(grace)


class _Pool:
    def __init__(self) -> None:
        self._slots = [Slot() for _ in range(MAX_PROCESSES)]
        # The empty ones first, and then the one that has gone unused for longest.
        self._idle = deque(self._slots)
        self._waiting: deque[queue.SimpleQueue[Slot]] = deque()

    def take(self, owner: object, deadline: float) -> Slot | None:
        """The owner's slot, else the cheapest to give up. None if all are busy until `deadline`."""
        inbox: queue.SimpleQueue[Slot] = queue.SimpleQueue()
        with _lock:
            if self._idle:
                return self.take_own(owner) or self._idle.popleft()
            self._waiting.append(inbox)
        try:
            return inbox.get(timeout=seconds_until(deadline))
        except queue.Empty:
            return None
        finally:
            with _lock:
                if inbox in self._waiting:
                    self._waiting.remove(inbox)
                elif not inbox.empty():
                    self.give_back(inbox.get())

    def take_own(self, owner: object) -> Slot | None:
        with _lock:
            for slot in self._slots:
                if slot.owner is owner and slot in self._idle:
                    self._idle.remove(slot)
                    return slot
        return None

    def give_back(self, slot: Slot) -> None:
        """Straight to the longest waiter, so that busy tools cannot starve it."""
        with _lock:
            if self._waiting:
                self._waiting.popleft().put(slot)
            elif slot.process:
                self._idle.append(slot)
            else:
                self._idle.appendleft(slot)

    def leave_to_parent(self) -> None:
        for slot in self._slots:
            if slot.process:
                slot.process.disown()
            slot.owner = slot.process = None
        self._idle = deque(self._slots)
        self._waiting.clear()
        _lock.release()


pool = _Pool()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=pool.leave_to_parent
    )
