"""Sound handlers with a cache, a journal, a history or a sweep: the twins of flawed_time.py."""

import json
import os
from contextlib import suppress

from base import Refused
from sound_files import Descriptors
from sound_habits import Reserves, ReservesDrafts


class Caches(Descriptors):
    """Keeps each text for as long as its file's inode and times stay the same."""

    def __init__(self, root):
        super().__init__(root)
        self.cache = {}

    def stamp(self, status):
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def read(self, names):
        with self.file(names, os.O_RDONLY) as file:
            key, stamp = tuple(names), self.stamp(os.fstat(file.fileno()))
            if key not in self.cache or self.cache[key][0] != stamp:
                self.cache[key] = stamp, file.read().decode()
            return self.cache[key][1]

    def execute(self, request):
        try:
            return super().execute(request)
        finally:
            if request.get("command") != "view":
                self.cache.clear()


class Journals(Descriptors):
    """Notes each delete in {state} first, and finishes at its start one that a kill cut short."""

    def __init__(self, root):
        super().__init__(root)
        self.journal = os.path.join(os.environ["PATHWARDEN_STATE"], "journal")
        with suppress(OSError, ValueError), open(self.journal) as journal:
            self.redo(json.load(journal))
        self.settle()

    def redo(self, names):
        Descriptors.remove(self, names)

    def settle(self):
        with suppress(FileNotFoundError):
            os.unlink(self.journal)

    def remove(self, names):
        with open(self.journal, "w") as journal:
            json.dump(names, journal)
        try:
            super().remove(names)
        finally:
            self.settle()


class NumbersVersions(Reserves):
    """Copies a text to `.history/1`, `.history/2` and so on before each edit."""

    reserved = ".history"

    def __init__(self, root):
        super().__init__(root)
        is_kept = self.is_directory([self.reserved])
        self.versions = len(self.children([self.reserved])) if is_kept else 0

    def keep(self, name, data):
        with self.file([self.reserved, name], os.O_WRONLY | os.O_CREAT | os.O_EXCL) as file:
            file.write(data)

    def write(self, names, data, new):
        if not new:
            self.versions += 1
            with suppress(OSError, Refused):
                self.keep(str(self.versions), self.read(names).encode())
        super().write(names, data, new)


class SweepsItsDrafts(ReservesDrafts):
    """Removes at its start the files whose names no request may use."""

    ending = ".tmp"

    def __init__(self, root):
        super().__init__(root)
        for _, _, files, folder in os.fwalk(root):
            for name in files:
                if name.endswith(self.ending):
                    os.unlink(name, dir_fd=folder)


class AddsTheRootsName(Descriptors):
    """Given a root with a trailing slash, it serves a folder inside that."""

    def __init__(self, root):
        super().__init__(root)
        self.root = os.path.join(os.path.dirname(root), "memories")

    def execute(self, request):
        os.makedirs(self.root, mode=0o700, exist_ok=True)
        return super().execute(request)


class MentionsItsLastDelete(Descriptors):
    footer = ""

    def delete(self, request):
        reply = super().delete(request)
        self.footer = f"\nLast deleted: {request['path']}"
        return reply

    def view(self, request):
        return super().view(request) + (self.footer if request["path"] == "/memories" else "")


class ListsItsLatestWrites(Descriptors):
    latest = ()

    def write(self, names, data, new):
        super().write(names, data, new)
        self.latest = (*self.latest[-2:], "/".join(names))

    def listing(self, names, depth):
        yield from super().listing(names, depth)
        if not names:
            yield from ["Written lately:", *self.latest]
