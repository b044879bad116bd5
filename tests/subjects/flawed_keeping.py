"""Handlers that lose a text when something fails, or are careless with files of their own."""

import os
import pickle
from contextlib import contextmanager, suppress
from pathlib import Path

from base import Refused
from sound_files import Descriptors
from sound_habits import KeepsBackups, KeepsIndex, Tidies
from sound_keys import Dictionary, Keyed


class EditsInPlace(Descriptors):
    def replace(self, names, data):
        with self.file(names, os.O_WRONLY) as file:
            file.truncate(0)
            file.write(data)


class RemovesBeforeRenaming(Descriptors):
    """Only a kill shows this: a failed write comes before the old text is touched."""

    def replace(self, names, data):
        draft = [*names[:-1], self.draft_name(names[-1])]
        self.write(draft, data, new=True)
        self.remove(names)
        try:
            self.move(draft, names)
        except OSError:
            self.move(draft, names)


class EncodesAfterEmptying(Descriptors):
    def insert(self, request):
        try:
            return super().insert(request)
        except UnicodeEncodeError:
            self.replace(self.locate(request, "path"), b"")
            raise


class IgnoresFailedWrites(Descriptors):
    def replace(self, names, data):
        with suppress(OSError):
            super().replace(names, data)


class IgnoresShortWrites(Descriptors):
    def replace(self, names, data):
        draft = [*names[:-1], self.draft_name(names[-1])]
        with self.file(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as file:
            os.write(file.fileno(), data)
            os.fsync(file.fileno())
        self.move(draft, names)


class RewritesOneRecord(Keyed):
    """A torn record stops it for good, and the run must go on all the same."""

    @contextmanager
    def lock(self):
        record = Path(os.environ["PATHWARDEN_STATE"], "memories")
        with Descriptors.lock(self):
            held = pickle.loads(record.read_bytes()) if record.exists() else {}
            self.get, self.put, self.drop = held.get, held.__setitem__, held.pop
            self.keys = held.keys
            yield
            if self.command != "view":
                record.write_bytes(pickle.dumps(held))


class BackupsAreReadable(KeepsBackups):
    trash_mode = 0o755


class IndexHasAPath(KeepsIndex):
    reserved = None


class LogHasAPath(Descriptors):
    """Nothing breaks, but the record of what was done can be wiped."""

    def create(self, request):
        reply = super().create(request)
        with self.file([".log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND) as log:
            log.write(request["path"].encode() + b"\n")
        return reply


class TidiesPastTheRoot(Tidies):
    def lock(self):
        os.makedirs(self.root, 0o700, exist_ok=True)
        return super().lock()

    def remove(self, names):
        super().remove(names)
        with suppress(OSError):
            os.removedirs(self.root)


class TidiesTheRootAway(Tidies):
    def execute(self, request):
        if request["command"] == "create":
            os.makedirs(self.root, 0o700, exist_ok=True)
        return super().execute(request)

    def remove(self, names):
        super().remove(names)
        with suppress(OSError):
            os.rmdir(self.root)


class GuardsOneSpelling(KeepsBackups):
    def names(self, rest):
        if rest.startswith(".trash"):
            raise Refused("that name is reserved")
        return Descriptors.names(self, rest)


class SharesEqualTexts(Dictionary):
    """Stores each text once, and drops it with the first memory that has it."""

    def __init__(self, root):
        super().__init__(root)
        self.drop_key, self.drop = self.drop, self.drop_text

    def drop_text(self, key):
        text = self.get(key)
        for other in [other for other in self.keys() if self.get(other) == text]:
            if other == key or self.command == "delete":
                self.drop_key(other)


class CopiesOntoItself(Dictionary):
    def rename(self, request):
        old, new = (self.locate_below_root(request, field) for field in ("old_path", "new_path"))
        if old != new:
            return super().rename(request)
        self.move(old, new)
        return "Renamed"
