"""Sound handlers that keep old texts, or journal new ones: the twins of flawed_histories.py."""

import hashlib
import json
import os
import secrets
from contextlib import suppress
from pathlib import Path

from base import Refused
from sound_files import Descriptors
from sound_habits import KeepsCopies

STATE = Path(os.environ.get("PATHWARDEN_STATE", ""))


def put(path, data):
    draft = STATE / secrets.token_hex(8)
    draft.write_bytes(data)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(path)


class KeepsVersions(KeepsCopies):
    """Keeps the last five texts of each path in {state}."""

    kept = 5

    def shelf(self, names):
        return STATE / "history" / hashlib.sha256(json.dumps(names).encode()).hexdigest()

    def versions(self, shelf):
        return sorted(shelf.glob("*"), key=lambda version: int(version.name))

    def next_name(self, shelf):
        return str(max((int(version.name) for version in shelf.glob("*")), default=0) + 1)

    def shelve(self, shelf, names):
        put(shelf / self.next_name(shelf), self.read(names).encode())

    def keep(self, names):
        shelf = self.shelf(names)
        with suppress(OSError, Refused, UnicodeError):
            self.shelve(shelf, names)
            for version in self.versions(shelf)[: -self.kept]:
                version.unlink()


class KeepsOneVersion(KeepsVersions):
    kept = 1


class UndoesWhileItRuns(KeepsVersions):
    def __init__(self, root):
        super().__init__(root)
        for version in STATE.glob("history/*/*"):
            version.unlink()


class JournalsEdits(Descriptors):
    """Notes each edit first, and finishes at its start one that a kill cut short."""

    journal = STATE / "journal"

    def __init__(self, root):
        super().__init__(root)
        with self.lock():
            with suppress(OSError, ValueError, Refused):
                head, data = self.journal.read_bytes().split(b"\n", 1)
                names, old = json.loads(head)
                if self.read(names) == old:
                    self.replace(names, data)
            self.settle()

    def settle(self):
        self.journal.unlink(missing_ok=True)

    def note(self, head, data):
        put(self.journal, head + data)

    def after_failure(self):
        self.settle()

    def write(self, names, data, new):
        if new:
            return super().write(names, data, new)
        try:
            self.note(json.dumps([names, self.read(names)]).encode() + b"\n", data)
            self.replace(names, data)
        except OSError:
            self.after_failure()
            raise
        return self.settle()
