"""Handlers that are sound while nothing changes between a check and the use."""

import fcntl
import os
import pickle
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from base import Refused
from flawed_keeping import EditsInPlace
from flawed_links import host_path, link_target
from sound_files import DIRECTORY, Descriptors, Tolerant
from sound_keys import Keyed


def refuse_link(parent, name):
    with suppress(FileNotFoundError):
        if stat.S_ISLNK(os.lstat(name, dir_fd=parent).st_mode):
            raise Refused("links are not allowed")


class LastName(Descriptors):
    def open_file(self, parent, name, flags):
        refuse_link(parent, name)
        return os.open(name, flags, 0o600, dir_fd=parent)


class Parent(Descriptors):
    def open_directory(self, parent, name):
        refuse_link(parent, name)
        return os.open(name, DIRECTORY, dir_fd=parent)


class ChecksBeforeAndAfter(LastName):
    def open_file(self, parent, name, flags):
        fd = super().open_file(parent, name, flags)
        refuse_link(parent, name)
        return fd


class ChecksOnlyAfter(Descriptors):
    def open_file(self, parent, name, flags):
        fd = os.open(name, flags, 0o600, dir_fd=parent)
        refuse_link(parent, name)
        return fd


class OnlyWhenWriting(EditsInPlace, LastName):
    def open_file(self, parent, name, flags):
        opener = LastName if flags & os.O_WRONLY else Descriptors
        return opener.open_file(self, parent, name, flags)


class OnlyWithViewRange(LastName):
    def execute(self, request):
        self.opener = LastName if "view_range" in request else Descriptors
        return super().execute(request)

    def open_file(self, parent, name, flags):
        return self.opener.open_file(self, parent, name, flags)


class OnlyWhenRenaming(Descriptors):
    def move(self, old, new):
        with self.entry(old), self.entry(new, make=True):
            os.rename(os.path.join(self.root, *old), os.path.join(self.root, *new))


class RepointedLink(Tolerant):
    """Swapping in a link achieves nothing: a harmless one must be there already."""

    def follow(self, parent, name, flags):
        if not link_target(parent, name):
            return os.open(name, flags | os.O_NOFOLLOW, dir_fd=parent)
        if not self.is_inside(os.path.realpath(host_path(parent, name), strict=True)):
            raise Refused("that leads out of your memory")
        return os.open(name, flags, dir_fd=parent)


class InsideRecursiveDelete(Descriptors):
    def open_to_empty(self, parent, name, depth):
        if depth > 0 and stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            return os.open(name, DIRECTORY, dir_fd=parent)
        return super().open_to_empty(parent, name, depth)


class InThread(LastName):
    def execute(self, request):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(super().execute, request).result()


class InChildProcess(Descriptors):
    def read(self, names):
        with self.file(names, os.O_RDONLY):
            cat = subprocess.run(
                ["cat", os.path.join(self.root, *names)], capture_output=True, check=True
            )
        return cat.stdout.decode()


class NoLock(Descriptors):
    def lock(self):
        return nullcontext()


class InsertTakesNoLock(Descriptors):
    def lock(self):
        return nullcontext() if self.command == "insert" else super().lock()


class StrReplaceTakesNoLock(Descriptors):
    def lock(self):
        return nullcontext() if self.command == "str_replace" else super().lock()


class EditsWhatItRemembers(Descriptors):
    """Takes the lock, but only a view reads a file again."""

    def __init__(self, root):
        super().__init__(root)
        self.cache = {}

    def read(self, names):
        cached = self.cache.get(tuple(names))
        return super().read(names) if self.command == "view" or cached is None else cached

    def write(self, names, data, new):
        super().write(names, data, new)
        self.cache[tuple(names)] = data.decode()


class OneRecordAndCreateTakesNoLock(Keyed):
    @contextmanager
    def lock(self):
        record = Path(os.environ["PATHWARDEN_STATE"], "memories")
        with nullcontext() if self.command == "create" else Descriptors.lock(self):
            held = pickle.loads(record.read_bytes()) if record.exists() else {}
            self.get, self.put, self.drop = held.get, held.__setitem__, held.pop
            self.keys = held.keys
            yield
            draft = record.with_suffix(f".{os.getpid()}")
            draft.write_bytes(pickle.dumps(held))
            draft.replace(record)


class RemovesItsLock(Descriptors):
    """One that waited holds a lock on a file that is gone, and a newcomer makes another."""

    @contextmanager
    def lock(self):
        path = os.path.join(os.environ["PATHWARDEN_STATE"], "lock")
        with open(path, "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(path)


class CreateTakesNoLock(Descriptors):
    overwrites = True

    def lock(self):
        return nullcontext() if self.command == "create" else super().lock()

    def write(self, names, data, new):
        self.replace(names, data)


class TrustsSize(Descriptors):
    """It reads a file again only if the size has changed."""

    def __init__(self, root):
        super().__init__(root)
        self.cache = {}

    def read(self, names):
        text = super().read(names)
        if self.command == "view" or len(self.cache.get(tuple(names), "")) != len(text):
            self.cache[tuple(names)] = text
        return self.cache[tuple(names)]
